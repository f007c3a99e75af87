//! A table of each document's entities, for people to read in a terminal.

use std::io::{self, Write};

use dateline_document::{Document, Linking, Mention};

use crate::rows::one_line;

const HEADINGS: [&str; 6] = ["MENTION", "TYPE", "LINK", "ENTITY", "CONFIDENCE", "BOXES (page: x,y,w,h)"];
/// A longer cell pushes the rest of its own row aside, and no other.
const WIDEST: usize = 40;

pub(crate) fn write(document: &Document, out: &mut dyn Write) -> io::Result<()> {
    let date = document.date.map(|date| date.to_string());
    let title = [Some(&document.id), document.headline.as_ref(), date.as_ref(), document.language.as_ref()];
    writeln!(out, "{}", title.into_iter().flatten().map(|part| one_line(part)).collect::<Vec<_>>().join("  ·  "))?;
    if document.mentions.is_empty() {
        return writeln!(out, "  no entities\n");
    }
    let rows: Vec<_> = [HEADINGS.map(String::from)].into_iter().chain(document.mentions.iter().map(row)).collect();
    // A column that is empty in every row is left out.
    let used = (0..HEADINGS.len()).filter(|&column| rows[1..].iter().any(|row| !row[column].is_empty()));
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(WIDEST);
    let columns: Vec<_> = used.map(|column| (column, width(column))).collect();
    for row in &rows {
        let line: String =
            columns.iter().map(|&(column, width)| format!("  {:width$}", one_line(&row[column]))).collect();
        writeln!(out, "{}", line.trim_end())?;
    }
    writeln!(out)
}

fn row(mention: &Mention) -> [String; HEADINGS.len()] {
    let (id, label, confidence) = match &mention.link {
        Linking::Linked(link) => (link.id.as_str(), link.label.as_str(), link.confidence),
        Linking::Nil => ("NIL", "", mention.confidence),
        Linking::Pending => ("", "", mention.confidence),
    };
    let boxes =
        mention.boxes.iter().map(|it| format!("{}: {},{},{},{}", it.page, it.rect.x, it.rect.y, it.rect.w, it.rect.h));
    let boxes = boxes.collect::<Vec<_>>().join(" + ");
    [mention.surface.clone(), mention.kind.clone(), id.into(), label.into(), format!("{confidence:.2}"), boxes]
}
