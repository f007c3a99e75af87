//! The six layers of labels, and where each lives in a mention.

use std::ops::Range;

use dateline_document::{Mention, Part, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layer {
    Coarse,
    Fine,
    Metonymic,
    MetonymicFine,
    Components,
    Nested,
}

impl Layer {
    pub const ALL: [Self; 6] =
        [Self::Coarse, Self::Fine, Self::Metonymic, Self::MetonymicFine, Self::Components, Self::Nested];

    /// Its name in a model's manifest.
    pub fn name(self) -> &'static str {
        match self {
            Self::Coarse => "coarse",
            Self::Fine => "fine",
            Self::Metonymic => "metonymic",
            Self::MetonymicFine => "metonymic_fine",
            Self::Components => "components",
            Self::Nested => "nested",
        }
    }

    /// The typed spans that a mention has on this layer.
    pub fn labels(self, mention: &Mention) -> Vec<(Span, &str)> {
        fn parts(parts: &[Part]) -> Vec<(Span, &str)> {
            parts.iter().map(|part| (part.span, part.kind.as_str())).collect()
        }
        let metonymic = mention.metonymic.as_ref();
        let kind = match self {
            Self::Coarse => Some(&mention.kind),
            Self::Fine => mention.fine_type.as_ref(),
            Self::Metonymic => metonymic.map(|reading| &reading.kind),
            Self::MetonymicFine => metonymic.and_then(|reading| reading.fine_type.as_ref()),
            Self::Components => return parts(&mention.components),
            Self::Nested => return parts(&mention.nested),
        };
        kind.map(|kind| (mention.span, kind.as_str())).into_iter().collect()
    }
}

/// Copies one layer's scores for some words out of rows that are `width` wide and hold all layers.
pub fn layer_scores(rows: &[f32], width: usize, words: Range<usize>, columns: &Range<usize>) -> Vec<f32> {
    let rows = rows[words.start * width..words.end * width].chunks_exact(width);
    rows.flat_map(|row| &row[columns.clone()]).copied().collect()
}
