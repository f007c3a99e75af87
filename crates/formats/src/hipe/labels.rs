//! Turns the label columns of a HIPE table into mentions.

use dateline_document::{Link, Linking, Mention, Metonymy, Part, Token};

use super::{Column, NIL, read::Cells};
use crate::tags::{self, Chunk};

/// One mention for each chunk of the coarse literal layer. The other layers are read within its tokens.
pub(super) fn mentions(table: &[Cells], tokens: &[Token]) -> Vec<Mention> {
    let mention = |chunk: Chunk| {
        let (rows, inside) = (&table[chunk.tokens.clone()], &tokens[chunk.tokens.clone()]);
        let label = |column| cells(rows, column).find_map(tags::split).map(|(_, label)| label);
        let parts = |column| {
            let part =
                |chunk: Chunk| Part { span: chunk.span(inside), kind: chunk.label.to_owned(), ..Part::default() };
            tags::chunks(cells(rows, column)).into_iter().map(part).collect()
        };
        Mention {
            span: chunk.span(tokens),
            kind: chunk.label.to_owned(),
            fine_type: label(Column::Fine).map(str::to_owned),
            confidence: 1.0,
            stage: Mention::INPUT.to_owned(),
            metonymic: label(Column::CoarseMetonymic).map(|kind| Metonymy {
                kind: kind.to_owned(),
                fine_type: label(Column::FineMetonymic).map(str::to_owned),
                link: linking(cells(rows, Column::LinkMetonymic)),
            }),
            components: parts(Column::Component),
            nested: parts(Column::Nested),
            link: linking(cells(rows, Column::Link)),
            ..Mention::default()
        }
    };
    tags::chunks(cells(table, Column::Coarse)).into_iter().map(mention).collect()
}

fn cells<'a>(rows: &[Cells<'a>], column: Column) -> impl Iterator<Item = &'a str> {
    rows.iter().map(move |row| row[column as usize].trim())
}

/// The first link in a mention's cells, and of a ranked list the best.
fn linking<'a>(cells: impl Iterator<Item = &'a str>) -> Linking {
    match cells.filter_map(|cell| cell.split('|').next()).find(|id| !matches!(*id, "" | "_" | "-" | "O")) {
        None => Linking::Pending,
        Some(id) if id.eq_ignore_ascii_case(NIL) => Linking::Nil,
        Some(id) => Linking::Linked(Link { id: id.to_owned(), confidence: 1.0, ..Link::default() }),
    }
}
