//! Cuts a text into the windows that the encoder reads, and packs windows into a batch.

use std::{iter::repeat_n, ops::Range};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::{Subwords, subwords::MAX_SUBWORDS_A_WORD};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct WindowSize {
    /// The most that a window holds, with its context and its two framing tokens.
    pub subwords: usize,
    /// The most subwords of context on a side where a window cuts a sentence.
    pub context: usize,
}

/// A run of words to label, with the words around it as context.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Window {
    /// The words to label, counted from the start of the text.
    pub core: Range<usize>,
    /// How many words of context come before them.
    pub lead: usize,
    pub subwords: Vec<u32>,
    /// For each subword, 1 if its word was in capitals.
    pub casings: Vec<u32>,
    /// The place in `subwords` at which each word starts, context included.
    pub word_starts: Vec<u32>,
}

impl WindowSize {
    pub(crate) fn check(self) -> Result<()> {
        let least = self.context.saturating_mul(2).saturating_add(2 + MAX_SUBWORDS_A_WORD);
        ensure!(self.subwords >= least, "a window with that much context needs at least {least} subwords");
        Ok(())
    }

    /// Cuts `words` into windows whose cores cover each of them once. No window sees a word outside them.
    ///
    /// A window ends where a sentence does, unless that would leave it less than half full. It then has no context on
    /// that side, which would cost time and gain nothing. `sentence_starts` are ascending word positions.
    pub fn cut(self, text: &Subwords, sentence_starts: &[usize], words: Range<usize>) -> impl Iterator<Item = Window> {
        let starts = &text.starts;
        // The most words that end within the given subword position.
        let words_before = move |position: usize| starts.partition_point(|&start| start <= position) - 1;
        let mut first = words.start;
        std::iter::from_fn(move || {
            if first >= words.end {
                return None;
            }
            let lead = if sentence_starts.binary_search(&first).is_ok() { 0 } else { self.context };
            let left = starts.partition_point(|&start| start + lead < starts[first]).max(words.start);
            let limit = starts[left] + self.subwords - 2;
            let right = words_before(limit).min(words.end);
            let sentence = sentence_starts[..sentence_starts.partition_point(|&start| start <= right)].last();
            let (end, right) = match sentence.filter(|&start| 2 * start > first + right) {
                _ if right == words.end => (right, right),
                Some(&start) => (start, start),
                None => (words_before(limit - self.context), right),
            };
            let window = Window::new(text, left..right, first..end);
            first = end;
            Some(window)
        })
    }
}

impl Window {
    fn new(text: &Subwords, words: Range<usize>, core: Range<usize>) -> Self {
        let first = text.starts[words.start];
        let casing = |word: usize| repeat_n(u32::from(text.capitals[word]), text.starts[word + 1] - text.starts[word]);
        Self {
            lead: core.start - words.start,
            core,
            subwords: [&text.frame[..1], text.of(&words), &text.frame[1..]].concat(),
            casings: [0].into_iter().chain(words.clone().flat_map(casing)).chain([0]).collect(),
            word_starts: text.starts[words].iter().map(|start| (start - first + 1) as u32).collect(),
        }
    }
}

/// Windows laid end to end, with no padding.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Batch {
    pub subwords: Vec<u32>,
    pub casings: Vec<u32>,
    /// For each window.
    pub subword_counts: Vec<usize>,
    /// For each window, context included.
    pub word_counts: Vec<usize>,
    /// The place in `subwords` at which each word starts.
    pub word_rows: Vec<u32>,
    /// The places in `word_rows` of the words to label.
    pub core_words: Vec<u32>,
}

impl<'a> FromIterator<&'a Window> for Batch {
    fn from_iter<I: IntoIterator<Item = &'a Window>>(windows: I) -> Self {
        let mut batch = Self::default();
        for window in windows {
            let (first_subword, first_core) = (batch.subwords.len() as u32, batch.word_rows.len() + window.lead);
            batch.core_words.extend((first_core as u32..).take(window.core.len()));
            batch.word_rows.extend(window.word_starts.iter().map(|start| first_subword + start));
            batch.subwords.extend(&window.subwords);
            batch.casings.extend(&window.casings);
            batch.subword_counts.push(window.subwords.len());
            batch.word_counts.push(window.word_starts.len());
        }
        batch
    }
}

/// The words of a batch, with the two framing tokens of each window.
pub(crate) struct FramedWords {
    /// Their places among the subwords.
    pub rows: Vec<u32>,
    /// For each window.
    pub counts: Vec<usize>,
    /// The places of the words in `rows`.
    pub words: Vec<u32>,
}

impl Batch {
    pub(crate) fn framed_words(&self) -> FramedWords {
        let mut framed = FramedWords { rows: Vec::new(), counts: Vec::new(), words: Vec::new() };
        let mut first = 0;
        for (&subwords, &words) in self.subword_counts.iter().zip(&self.word_counts) {
            let starts = &self.word_rows[framed.words.len()..][..words];
            framed.words.extend((framed.rows.len() as u32 + 1..).take(words));
            framed.rows.extend([first].iter().chain(starts).chain(&[first + subwords as u32 - 1]));
            framed.counts.push(words + 2);
            first += subwords as u32;
        }
        framed
    }
}
