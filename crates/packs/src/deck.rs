//! Deals examples out into windows for training, varied so that a few go a long way.

use std::{collections::BTreeMap, ops::Range};

use anyhow::Result;
use dateline_neural::{Model, TypedSpan, Window, WindowSize, WordEncoder, train::misread};
use rand::{
    RngExt,
    rngs::StdRng,
    seq::{IndexedRandom, SliceRandom},
};
use serde::{Deserialize, Serialize};

use crate::{Example, Mark, ensure_share};

/// No more examples are added to a sheet of this size, so that a batch has several sheets.
const SHEET_SUBWORDS: usize = 160;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Augmentation {
    /// The share of mentions that are replaced by another of their type.
    pub swap: f64,
    /// The share of capitalised words that are replaced by another from the model's vocabulary. Numbers change at its
    /// square root.
    pub disguise: f64,
    /// The share of letters that are misread as OCR would.
    pub noise: f64,
}

impl Augmentation {
    pub fn check(self) -> Result<()> {
        let shares = [("swap", self.swap), ("disguise", self.disguise), ("noise", self.noise)];
        shares.into_iter().try_for_each(|(name, share)| ensure_share(name, share))
    }
}

/// Whole examples that fill one window, as sentences fill one on a page.
#[derive(Clone)]
pub struct Sheet {
    pub window: Window,
    pub words: Vec<String>,
    pub spans: Vec<TypedSpan>,
}

impl Sheet {
    pub fn lengths(sheets: &[Self]) -> Vec<usize> {
        sheets.iter().map(|sheet| sheet.words.len()).collect()
    }

    /// Runs of sheets that each hold about `words` words.
    pub fn batches(sheets: &[Self], words: usize) -> Vec<&[Self]> {
        pieces(&Self::lengths(sheets), words).into_iter().map(|piece| &sheets[piece]).collect()
    }
}

/// The places of things of these lengths when they are laid end to end.
pub fn end_to_end(lengths: impl IntoIterator<Item = usize>) -> Vec<Range<usize>> {
    let mut end = 0;
    Vec::from_iter(lengths.into_iter().map(|length| {
        end += length;
        end - length..end
    }))
}

/// Cuts a list into runs whose `sizes` add up to about `size`. None is empty.
pub(crate) fn pieces(sizes: &[usize], size: usize) -> Vec<Range<usize>> {
    let places = end_to_end(sizes.iter().copied());
    let piece = |place: &Range<usize>| place.start.midpoint(place.end) / size;
    end_to_end(places.chunk_by(|a, b| piece(a) == piece(b)).map(<[_]>::len))
}

pub struct Dealer {
    encoder: WordEncoder,
    window: WindowSize,
    /// Whether the model reads each paragraph in a window of its own.
    alone: bool,
    names: Vec<String>,
}

impl Dealer {
    pub fn new(model: &Model) -> Result<Self> {
        let encoder = model.word_encoder()?;
        Ok(Self {
            names: encoder.capitalized_words(),
            encoder,
            window: model.manifest.window,
            alone: model.manifest.is_foreign(),
        })
    }

    /// The windows in which a page of these sentences would be read.
    pub(crate) fn windows(&self, examples: &[Example]) -> Result<Vec<Window>> {
        let subwords = self.encoder.encode(examples.iter().flat_map(|example| &example.words).map(String::as_str))?;
        let sentences = end_to_end(examples.iter().map(|example| example.words.len()));
        let starts: Vec<_> = sentences.iter().map(|sentence| sentence.start).collect();
        let cut = |words| self.window.cut(&subwords, &starts, words);
        Ok(if self.alone {
            sentences.into_iter().flat_map(cut).collect()
        } else {
            cut(0..subwords.capitals.len()).collect()
        })
    }

    /// Lays the examples out in order. Only one that is longer than a window is cut, and its marks with it.
    pub fn lay_out(&self, examples: &[Example], types: &[String]) -> Result<Vec<Sheet>> {
        let words: Vec<_> = examples.iter().flat_map(|example| &example.words).collect();
        let subwords = self.encoder.encode(words.iter().map(|word| word.as_str()))?;
        let (mut groups, mut spans, mut start) = (Vec::<Range<usize>>::new(), Vec::new(), 0);
        let room = self.window.subwords.min(SHEET_SUBWORDS);
        for example in examples {
            let end = start + example.words.len();
            match groups.last_mut() {
                Some(group) if !self.alone && subwords.starts[end] - subwords.starts[group.start] + 2 <= room => {
                    group.end = end
                }
                _ => groups.push(start..end),
            }
            let moved = |span: TypedSpan| TypedSpan { words: start + span.words.start..start + span.words.end, ..span };
            spans.extend(example.spans(types).into_iter().map(moved));
            start = end;
        }

        let size = WindowSize { context: 0, ..self.window };
        let mut spans = spans.into_iter().peekable();
        let sheet = |mut window: Window| {
            let Range { start, end } = window.core;
            window.core = 0..end - start;
            let inside = std::iter::from_fn(|| spans.next_if(|span| span.words.start < end));
            let moved = |span: TypedSpan| TypedSpan {
                words: span.words.start - start..span.words.end.min(end) - start,
                ..span
            };
            let words = words[start..end].iter().map(|&word| word.clone()).collect();
            Sheet { window, words, spans: inside.map(moved).collect() }
        };
        Ok(groups.into_iter().flat_map(|group| size.cut(&subwords, &[], group)).map(sheet).collect())
    }

    /// Goes through the examples again and again, each time shuffled and varied, until it has `words` words.
    pub fn vary(&self, examples: &[Example], words: usize, by: Augmentation, rng: &mut StdRng) -> Vec<Example> {
        let mut mentions = BTreeMap::<&str, Vec<&[String]>>::new();
        for example in examples {
            for mark in &example.marks {
                mentions.entry(&mark.kind).or_default().push(&example.words[mark.words.clone()]);
            }
        }
        let (mut varied, mut count, mut waiting) = (Vec::new(), 0, Vec::new());
        while count < words && !examples.is_empty() {
            if waiting.is_empty() {
                waiting.extend(examples);
                waiting.shuffle(rng);
            }
            let Some(example) = waiting.pop() else { break };
            let mut example = swap_mentions(example, &mentions, by.swap, rng);
            self.disguise(&mut example, by, rng);
            count += example.words.len().max(1);
            varied.push(example);
        }
        varied
    }

    fn disguise(&self, example: &mut Example, by: Augmentation, rng: &mut StdRng) {
        for (place, word) in example.words.iter_mut().enumerate() {
            let is_name = place > 0 && word.starts_with(char::is_uppercase) && word.chars().count() > 2;
            if is_name
                && rng.random_bool(by.disguise)
                && let Some(name) = self.names.choose(rng)
            {
                word.clone_from(name);
            }
            if word.bytes().all(|byte| byte.is_ascii_digit()) && rng.random_bool(by.disguise.sqrt()) {
                // A long number keeps its first digit, so that a year stays one.
                *word = word
                    .chars()
                    .enumerate()
                    .map(|(at, old)| if at == 0 && word.len() > 2 { old } else { rng.random_range('1'..='9') })
                    .collect();
            }
            misread(word, by.noise, rng);
        }
    }
}

/// Nested marks would be lost with the mention around them, so such an example stays as it is.
fn swap_mentions(
    example: &Example,
    mentions: &BTreeMap<&str, Vec<&[String]>>,
    share: f64,
    rng: &mut StdRng,
) -> Example {
    if example.has_nested_marks() {
        return example.clone();
    }
    let (mut swapped, mut read) = (Example::default(), 0);
    for mark in &example.marks {
        swapped.words.extend_from_slice(&example.words[read..mark.words.start]);
        let other = mentions[mark.kind.as_str()].choose(rng).copied().filter(|_| rng.random_bool(share));
        let start = swapped.words.len();
        swapped.words.extend_from_slice(other.unwrap_or(&example.words[mark.words.clone()]));
        swapped.marks.push(Mark { words: start..swapped.words.len(), kind: mark.kind.clone() });
        read = mark.words.end;
    }
    swapped.words.extend_from_slice(&example.words[read..]);
    swapped
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn a_swapped_mention_takes_its_mark_along_and_moves_the_later_ones() {
        let words = |text: &str| Vec::from_iter(text.split(' ').map(str::to_owned));
        let mark = |words, kind: &str| Mark { words, kind: kind.to_owned() };
        let example =
            Example { words: words("the Elbe left Kiel ."), marks: vec![mark(1..2, "ship"), mark(3..4, "port")] };
        let (ship, port) = (words("Queen of Spain"), words("Le Havre"));
        let mentions = BTreeMap::from([("ship", vec![&ship[..]]), ("port", vec![&port[..]])]);

        let swapped = swap_mentions(&example, &mentions, 1.0, &mut StdRng::seed_from_u64(0));

        let marks = vec![mark(1..4, "ship"), mark(5..7, "port")];
        assert_eq!(swapped, Example { words: words("the Queen of Spain left Le Havre ."), marks });
    }
}
