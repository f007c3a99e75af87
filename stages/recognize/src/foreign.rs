//! Reads the scores of a checkpoint from elsewhere as its own pipeline would: the best label of each word.

use anyhow::{Result, ensure};
use dateline_document::{Mention, StageName};
use dateline_formats::coarse_type;
use dateline_neural::{Input, Tag, TypedSpan};

use crate::calibration;

pub struct ForeignDecoder {
    types: Vec<String>,
    /// For each column of scores.
    tags: Vec<Tag>,
}

impl ForeignDecoder {
    /// Takes labels of the IO, IOB, IOBES and BILOU schemes.
    pub fn new(labels: &[String]) -> Result<Self> {
        ensure!(
            labels.iter().any(|label| label == "O"),
            "it was not trained to tag names: it has no label `O`\nhelp: `dateline train` fine-tunes it on your files"
        );
        let mut types = Vec::<String>::new();
        let tag = |label: &String| {
            let (begins, name) = match label.split_once(['-', '_']) {
                _ if label == "O" => return Tag::OUTSIDE,
                Some(("B" | "S" | "U", name)) => (true, coarse_type(name)),
                Some(("I" | "E" | "L", name)) => (false, coarse_type(name)),
                _ => (false, coarse_type(label)),
            };
            let kind = types.iter().position(|known| known == name).unwrap_or_else(|| {
                types.push(name.to_owned());
                types.len() - 1
            });
            if begins { Tag::begin(kind) } else { Tag::inside(kind) }
        };
        let tags = labels.iter().map(tag).collect();
        Ok(Self { types, tags })
    }

    /// A mention's confidence is the product of its words' probabilities.
    pub fn mentions(&self, input: &Input, rows: &[f32]) -> Vec<Mention> {
        let best = |row: &[f32]| {
            let column = (0..row.len()).rev().max_by(|&a, &b| row[a].total_cmp(&row[b])).unwrap_or(0);
            (self.tags[column], row.iter().map(|score| (score - row[column]).exp()).sum::<f32>().recip())
        };
        let (tags, probabilities): (Vec<_>, Vec<_>) = rows.chunks_exact(self.tags.len()).map(best).unzip();
        let mut mentions = Vec::new();
        for paragraph in &input.paragraphs {
            for span in TypedSpan::read(&tags[paragraph.clone()]) {
                let words = paragraph.start + span.words.start..paragraph.start + span.words.end;
                mentions.push(Mention {
                    confidence: calibration::round(probabilities[words.clone()].iter().product()),
                    span: input.span(words),
                    kind: self.types[span.kind].clone(),
                    stage: StageName::Recognize.to_string(),
                    ..Mention::default()
                });
            }
        }
        mentions
    }
}
