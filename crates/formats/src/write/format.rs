//! The names of the output formats.

use std::{fmt, str::FromStr};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Jsonl,
    Table,
    Hipe,
    Conll,
    Csv,
    Entities,
    Impresso,
    Iiif,
    Alto,
    Html,
}

impl Format {
    pub const ALL: [Self; 10] = [
        Self::Jsonl,
        Self::Table,
        Self::Hipe,
        Self::Conll,
        Self::Csv,
        Self::Entities,
        Self::Impresso,
        Self::Iiif,
        Self::Alto,
        Self::Html,
    ];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Jsonl => "jsonl",
            Self::Table => "table",
            Self::Hipe => "hipe",
            Self::Conll => "conll",
            Self::Csv => "csv",
            Self::Entities => "entities",
            Self::Impresso => "impresso",
            Self::Iiif => "iiif",
            Self::Alto => "alto",
            Self::Html => "html",
        }
    }

    /// Whether it can be written as a folder with a file for each page.
    pub fn has_page_files(self) -> bool {
        matches!(self, Self::Alto | Self::Iiif)
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl FromStr for Format {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let known = Self::ALL.into_iter().find(|format| format.as_str().eq_ignore_ascii_case(name.trim()));
        known.ok_or_else(|| {
            format!("`{name}` is not a format; the formats are {}", Self::ALL.map(Self::as_str).join(", "))
        })
    }
}
