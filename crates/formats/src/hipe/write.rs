//! Writes documents as a HIPE table with all ten columns.

use std::{
    borrow::Cow,
    io::{self, Write},
};

use dateline_document::{Document, Linking, Mention, Part, Table};

use super::{COLUMNS, NIL, NO_SPACE_AFTER};
use crate::rows::{Rows, one_line};

/// The scorer reads this many ranked links.
const RANKS: usize = 5;

pub(crate) fn header() -> String {
    COLUMNS.join("\t") + "\n"
}

pub(crate) fn write(document: &Document, out: &mut dyn Write) -> io::Result<()> {
    let (rows, mentions) = (Rows::of(document), &document.mentions);
    let layer = |label: fn(&Mention) -> Option<&String>| {
        rows.tags(mentions.iter().filter_map(|mention| Some((mention.span, label(mention)?.as_str()))))
    };
    let parts = |parts: fn(&Mention) -> &Vec<Part>| {
        rows.tags(mentions.iter().flat_map(parts).map(|part| (part.span, part.kind.as_str())))
    };
    let links = |cell: fn(&Mention) -> Option<String>| {
        let mut column = vec![Cow::from("_"); rows.tokens.len()];
        for (rows, mention) in rows.cover(mentions.iter().map(|mention| (mention.span, mention))) {
            column[rows].fill(cell(mention).map_or("_".into(), Cow::from));
        }
        column
    };
    let columns = [
        layer(|mention| Some(&mention.kind)),
        layer(|mention| Some(&mention.metonymic.as_ref()?.kind)),
        layer(|mention| mention.fine_type.as_ref()),
        layer(|mention| mention.metonymic.as_ref()?.fine_type.as_ref()),
        parts(|mention| &mention.components),
        parts(|mention| &mention.nested),
        links(ranked_links),
        links(|mention| link_id(&mention.metonymic.as_ref()?.link).map(Into::into)),
    ];

    let own = rows.table == Some(Table::Hipe);
    if !own {
        let date = document.date.map(|date| date.to_string());
        let stated =
            [("document_id", Some(&document.id)), ("date", date.as_ref()), ("language", document.language.as_ref())];
        for (key, value) in stated {
            value.map_or(Ok(()), |value| writeln!(out, "# hipe2022:{key} = {}", one_line(value)))?;
        }
    }
    for (position, token) in rows.tokens.iter().enumerate() {
        if own {
            rows.write_others(position, out)?;
        }
        write!(out, "{}", token.text.replace(['\t', '\n', '\r'], " "))?;
        columns.iter().try_for_each(|column| write!(out, "\t{}", one_line(&column[position])))?;
        let flags = match (token.flags.as_deref().filter(|_| own), token.glued, rows.ends_sentence(position)) {
            (Some(""), ..) | (None, false, false) => "_".into(),
            (Some(flags), ..) => one_line(flags),
            (None, true, false) => NO_SPACE_AFTER.into(),
            (None, false, true) => "EndOfSentence".into(),
            (None, true, true) => format!("{NO_SPACE_AFTER}|EndOfSentence").into(),
        };
        writeln!(out, "\t{flags}")?;
    }
    if own { rows.write_others(rows.tokens.len(), out) } else { writeln!(out) }
}

fn link_id(linking: &Linking) -> Option<&str> {
    (!linking.is_pending()).then(|| linking.link().map_or(NIL, |link| &link.id))
}

/// The link, then the other candidates in their order.
fn ranked_links(mention: &Mention) -> Option<String> {
    let best = link_id(&mention.link)?;
    let others = mention.candidates.iter().map(|candidate| candidate.id.as_str()).filter(|&id| id != best);
    Some([best].into_iter().chain(others).take(RANKS).collect::<Vec<_>>().join("|"))
}
