//! HIPE TSV, the token table of the HIPE 2020 and 2022 campaigns.

mod labels;
mod read;
mod write;

pub(crate) use read::read;
pub(crate) use write::{header, write};

/// The columns, in the order of the official files.
const COLUMNS: [&str; 10] = [
    "TOKEN",
    "NE-COARSE-LIT",
    "NE-COARSE-METO",
    "NE-FINE-LIT",
    "NE-FINE-METO",
    "NE-FINE-COMP",
    "NE-NESTED",
    "NEL-LIT",
    "NEL-METO",
    "MISC",
];

/// A position in [`COLUMNS`].
#[derive(Clone, Copy)]
enum Column {
    Token,
    Coarse,
    CoarseMetonymic,
    Fine,
    FineMetonymic,
    Component,
    Nested,
    Link,
    LinkMetonymic,
    Misc,
}

const NO_SPACE_AFTER: &str = "NoSpaceAfter";
const END_OF_LINE: &str = "EndOfLine";
const NIL: &str = "NIL";

/// The position in [`COLUMNS`] of a name such as `NE-COARSE-LIT` or `ne_coarse_lit`.
fn column(name: &str) -> Option<usize> {
    let name = name.trim().replace([' ', '_'], "-");
    COLUMNS.iter().position(|known| known.eq_ignore_ascii_case(&name))
}

/// Whether this is the row that names the columns.
pub(crate) fn is_header(row: &str) -> bool {
    let mut names = row.split('\t');
    names.next().is_some_and(|first| first.trim().eq_ignore_ascii_case(COLUMNS[0]))
        && names.any(|name| column(name).is_some())
}

/// Whether this row names columns of labels, however a spreadsheet has saved it.
pub(crate) fn resembles_header(row: &str) -> bool {
    let names = row.split(['\t', ',', ';']).map(|name| name.trim_matches('"'));
    let columns: Vec<_> = names.map_while(column).collect();
    columns.len() > 1
        && columns.iter().any(|&column| column != Column::Token as usize && column != Column::Misc as usize)
}
