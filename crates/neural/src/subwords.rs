//! The model's own view of a word: modern letters, cut into subwords.

use std::{borrow::Cow, ops::Range};

use anyhow::{Context, Result, anyhow, bail};
use serde::Deserialize;
use tokenizers::{EncodeOptions, Override, Tokenizer};
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

/// A word is either as the encoder reads it, or was in capitals on the page.
pub(crate) const CASINGS: usize = 2;

/// Only OCR debris is longer, and what follows its first subwords says nothing.
pub(crate) const MAX_SUBWORDS_A_WORD: usize = 12;

/// The subwords of a text's words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Subwords {
    pub ids: Vec<u32>,
    /// For each word, the place of its first subword in `ids`; then the length of `ids`.
    pub starts: Vec<usize>,
    /// For each word, whether it was in capitals.
    pub capitals: Vec<bool>,
    /// The ids that open and close a window.
    pub frame: [u32; 2],
}

impl Subwords {
    /// The ids of a run of words.
    pub fn of(&self, words: &Range<usize>) -> &[u32] {
        &self.ids[self.starts[words.start]..self.starts[words.end]]
    }
}

/// Encodes each word alone, so that no subword straddles two words.
pub struct WordEncoder {
    tokenizer: Tokenizer,
    options: EncodeOptions,
    frame: [u32; 2],
    unknown: u32,
    spelling: Spelling,
    /// What stands before each word: a byte-level vocabulary tells the start of a word by its space.
    prefix: &'static str,
}

/// How a word is spelt for the encoder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Spelling {
    /// In modern letters, with headline capitals folded. Our models are trained so.
    Modern,
    /// As on the page but for the long s, for a model that was trained elsewhere.
    Printed,
}

/// What dateline itself reads of a `tokenizer.json`.
#[derive(Deserialize)]
struct Parts {
    #[serde(default)]
    pre_tokenizer: serde_json::Value,
}

impl WordEncoder {
    /// Reads a `tokenizer.json`.
    pub(crate) fn new(json: &str, spelling: Spelling) -> Result<Self> {
        let tokenizer = tokenizers::from_str(json).map_err(|error| anyhow!(error))?;
        let mut options = EncodeOptions::default();
        (options.padding, options.truncation) = (Override::Off, Override::Off);
        let mut frame = Vec::new();
        tokenizer.encode_into("", &options, &mut frame).map_err(|error| anyhow!(error))?;
        let [open, close] = frame[..] else { bail!("the tokenizer does not put one token at each end of a text") };
        let unknown = ["[UNK]", "<unk>"].into_iter().find_map(|token| tokenizer.token_to_id(token));
        let unknown = unknown.context("the tokenizer has no token for the unknown")?;
        let parts: Parts = serde_json::from_str(json)?;
        let prefix = if parts.pre_tokenizer["type"] == "ByteLevel" { " " } else { "" };
        (options.add_special_tokens, options.encode_special_tokens) = (false, true);
        Ok(Self { tokenizer, options, frame: [open.id(), close.id()], unknown, spelling, prefix })
    }

    /// One more than the largest id.
    pub fn vocabulary_size(&self) -> usize {
        self.tokenizer.get_vocab_size(true)
    }

    /// The entries of the vocabulary that could be names.
    pub fn capitalized_words(&self) -> Vec<String> {
        let tokens = (0..self.vocabulary_size() as u32).filter_map(|id| self.tokenizer.id_to_token(id));
        let is_name = |token: &String| token.starts_with(char::is_uppercase) && token.chars().count() > 2;
        tokens.map(|token| token.to_string()).filter(is_name).collect()
    }

    /// The word as the vocabulary would hold it, and whether it was in capitals.
    pub(crate) fn spell<'a>(&self, word: &'a str) -> (Cow<'a, str>, bool) {
        if self.spelling == Spelling::Printed {
            return (word.replace('ſ', "s").into(), false);
        }
        let word = modernize(word);
        if is_in_capitals(&word) { (title_case(&word).into(), true) } else { (word, false) }
    }

    /// Every word gets at least one subword.
    pub fn encode<'a>(&self, words: impl IntoIterator<Item = &'a str>) -> Result<Subwords> {
        let mut subwords = Subwords { ids: Vec::new(), starts: vec![0], capitals: Vec::new(), frame: self.frame };
        let mut tokens = Vec::new();
        for word in words {
            let (mut word, capitals) = self.spell(word);
            if !self.prefix.is_empty() {
                word.to_mut().insert_str(0, self.prefix);
            }
            tokens.clear();
            self.tokenizer.encode_into(&word, &self.options, &mut tokens).map_err(|error| anyhow!(error))?;
            subwords.ids.extend(tokens.iter().take(MAX_SUBWORDS_A_WORD).map(|token| token.id()));
            subwords.ids.extend(tokens.is_empty().then_some(self.unknown));
            subwords.starts.push(subwords.ids.len());
            subwords.capitals.push(capitals);
        }
        Ok(subwords)
    }
}

/// Replaces what encoders trained on modern text have never seen: long s, ligatures, old umlauts, printers' marks.
fn modernize(word: &str) -> Cow<'_, str> {
    if word.is_ascii() {
        return word.into();
    }
    let plain = word.chars().map(|c| match c {
        '\u{364}' => '\u{308}',
        'ꝛ' => 'r',
        '‘' | '’' | '‚' | 'ʼ' | '´' | '′' => '\'',
        '“' | '”' | '‟' => '"',
        '‐'..='―' | '−' | '⸗' | '¬' => '-',
        other => other,
    });
    plain.nfkc().filter(|&c| !is_combining_mark(c)).collect()
}

/// Headlines and datelines are set in capitals, which cut into many meaningless subwords. Acronyms and Roman numerals
/// are left as they are.
fn is_in_capitals(word: &str) -> bool {
    word.chars().all(char::is_uppercase) && word.chars().count() >= 4 && !word.chars().all(|c| "IVX".contains(c))
}

fn title_case(word: &str) -> String {
    let mut chars = word.chars();
    chars.next().into_iter().chain(chars.flat_map(char::to_lowercase)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn old_letter_forms_become_modern_ones() {
        let words = ["Preuſſen", "Zu\u{364}rich", "Zu\u{308}rich", "Shefﬁeld", "’", "⸗", "𝔄"];

        assert_eq!(words.map(modernize), ["Preussen", "Zürich", "Zürich", "Sheffield", "'", "-", "A"]);
    }

    #[test]
    fn headline_capitals_are_folded_but_acronyms_and_numerals_are_not() {
        let words = ["GENÈVE", "USA", "XVIII", "Bern", "1848"];

        assert_eq!(words.map(is_in_capitals), [true, false, false, false, false]);
        assert_eq!(title_case("GENÈVE"), "Genève");
    }
}
