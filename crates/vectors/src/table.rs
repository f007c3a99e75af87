//! The table from words to vectors.
//!
//! ```text
//! header line | number of words | a weight and a packed vector for each | FST from word to row
//! ```

use std::{collections::BTreeMap, sync::LazyLock};

use fst::raw::{Fst, Output};
use unicode_normalization::UnicodeNormalization;

use crate::{DIMENSIONS, Vector, vector::Packed};

const HEADER: &[u8] = b"dateline-vectors/1\n";
const ROW: usize = 1 + DIMENSIONS / 2;
/// A word that the table lacks is taken for the longest one that begins it, if that has this many bytes.
const SHORTEST_STEM: usize = 6;

pub struct WordVectors<'a> {
    rows: &'a [[u8; ROW]],
    words: Fst<&'a [u8]>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Word {
    /// Of length 1.
    pub vector: Vector,
    /// From 0 for the commonest words to 1 for rare ones.
    pub weight: f32,
}

/// The form in which the table holds a word: in lower case, with long s and ligatures spelt out.
pub fn key(word: &str) -> String {
    if word.is_ascii() { word.to_ascii_lowercase() } else { word.nfkc().flat_map(char::to_lowercase).collect() }
}

impl WordVectors<'static> {
    /// Names the bundled table. A knowledge base records it, as its entity vectors mean nothing with another.
    pub const ID: &'static str = "minilm-64/1";

    pub fn bundled() -> &'static Self {
        static TABLE: LazyLock<WordVectors<'static>> = LazyLock::new(|| {
            WordVectors::read(include_bytes!("../../../models/vectors/words.bin")).expect("a test reads it")
        });
        &TABLE
    }
}

impl<'a> WordVectors<'a> {
    fn read(bytes: &'a [u8]) -> Option<Self> {
        let (count, rest) = bytes.strip_prefix(HEADER)?.split_first_chunk()?;
        let (rows, words) = rest.split_at_checked(u32::from_le_bytes(*count) as usize * ROW)?;
        Some(Self { rows: rows.as_chunks().0, words: Fst::new(words).ok()? })
    }

    /// The bytes of a table of these words, each under its [`key`].
    pub fn write(words: &BTreeMap<String, Word>) -> Vec<u8> {
        let packed = words.iter().filter_map(|(key, word)| Some((key, word.weight, word.vector.pack()?)));
        let (mut keys, mut rows) = (Vec::new(), Vec::new());
        for (key, weight, Packed(bytes)) in packed {
            keys.push(key);
            rows.extend([(weight * 255.0).round() as u8].into_iter().chain(bytes));
        }
        let count = (keys.len() as u32).to_le_bytes();
        let keys = Fst::from_iter_map(keys.into_iter().zip(0..)).expect("a BTreeMap's keys are sorted");
        [HEADER, &count, &rows, keys.as_bytes()].concat()
    }

    /// Looks up a word as it is printed. Inflected and compound words fall back on their beginning.
    pub fn word(&self, word: &str) -> Option<Word> {
        let key = key(word);
        let (mut node, mut output, mut row) = (self.words.root(), Output::zero(), None);
        for (byte, length) in key.bytes().zip(1..) {
            let Some(position) = node.find_input(byte) else { break };
            let transition = node.transition(position);
            (node, output) = (self.words.node(transition.addr), output.cat(transition.out));
            if node.is_final() && (length >= SHORTEST_STEM || length == key.len()) {
                row = Some(output.cat(node.final_output()).value());
            }
        }
        let [weight, bytes @ ..] = self.rows[row? as usize];
        Some(Word { vector: Packed(bytes).unpack(), weight: f32::from(weight) / 255.0 })
    }

    /// The weighted sum of a text's words, at length 1; zero if it has none that the table knows.
    ///
    /// Ganea and Hofmann draw an entity's vector towards the words around it and away from random ones. The table is
    /// centred, so random words sum to zero, and this is the direction in which that objective rises fastest.
    pub fn embed(&self, text: &str) -> Vector {
        let mut sum = Vector::default();
        for word in text.split(|c: char| !c.is_alphabetic()).filter_map(|word| self.word(word)) {
            sum.add(&word.vector, word.weight);
        }
        sum.unit()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_is_found_in_any_case_and_by_a_long_stem_but_not_a_short_one() {
        let word = |axis: usize| Word { vector: Vector(std::array::from_fn(|at| f32::from(at == axis))), weight: 1.0 };
        let bytes = WordVectors::write(&[("kaiser".to_owned(), word(1)), ("rat".to_owned(), word(40))].into());
        let table = WordVectors::read(&bytes).unwrap();

        let found = ["Kaiſer", "Kaiserreich", "RAT", "Ratte", "Kais", ""].map(|text| table.word(text));

        assert_eq!(found, [Some(word(1)), Some(word(1)), Some(word(40)), None, None, None]);
    }

    #[test]
    fn in_the_bundled_table_a_word_is_nearest_to_its_translations() {
        let vector = |word| WordVectors::bundled().word(word).unwrap().vector;
        let english = ["king", "river", "army", "railway", "music"];
        let nearest = |word| {
            english.into_iter().max_by(|a, b| vector(a).dot(&vector(word)).total_cmp(&vector(b).dot(&vector(word))))
        };

        assert_eq!(["König", "Fluß", "Armee", "Eisenbahn", "Musik"].map(nearest), english.map(Some));
        assert_eq!(["roi", "rivière", "armée", "trains", "musique"].map(nearest), english.map(Some));
    }
}
