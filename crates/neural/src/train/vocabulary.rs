//! Fits a WordPiece vocabulary of a hundred languages to European newspapers: drops what they never need, and adds
//! the words that they use most.

use std::{cmp::Reverse, collections::HashMap};

use anyhow::{Context, Result, ensure};
use serde_json::{Map, Value, json};

use crate::{
    Model, Stored,
    network::{POSITION_TABLE, SUBWORD_TABLE},
};

/// A rarer word gives training too little to learn its embedding from.
const LEAST_SIGHTINGS: usize = 4;

/// Why a subword is worth keeping, best first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Merit {
    /// A special token, or a letter or sign without which a whole word would be unknown.
    Needed,
    Seen(Reverse<usize>),
    /// Perhaps a name. The original vocabulary is ordered by frequency, which decides among these.
    Capitalized,
    Latin,
    Foreign,
}

fn merit(subword: &str, count: usize) -> Merit {
    let letters = subword.strip_prefix("##").unwrap_or(subword);
    let is_european = |c| matches!(c, ..'\u{530}' | '\u{1e00}'..'\u{2800}');
    let is_letter = letters.chars().count() == 1 && letters.chars().all(is_european);
    if is_letter || ["[UNK]", "[CLS]", "[SEP]"].contains(&subword) {
        Merit::Needed
    } else if count > 0 {
        Merit::Seen(Reverse(count))
    } else if !letters.chars().all(|c| c.is_ascii_alphabetic() || "ÄÖÜÉäöüßàâçèéêëîïôùû".contains(c))
    {
        Merit::Foreign
    } else if subword.starts_with(char::is_uppercase) {
        Merit::Capitalized
    } else {
        Merit::Latin
    }
}

impl Model {
    /// Adds the `count` words of `text` that save the most subwords. Each starts from the embeddings of its subwords.
    pub fn enrich_vocabulary<'a>(&mut self, text: impl Iterator<Item = &'a str>, count: usize) -> Result<()> {
        let encoder = self.word_encoder()?;
        let mut sightings = HashMap::<_, usize>::new();
        text.for_each(|word| *sightings.entry(encoder.spell(word).0).or_default() += 1);
        let mut words = Vec::new();
        for (word, seen) in sightings.into_iter().filter(|(_, seen)| *seen >= LEAST_SIGHTINGS) {
            let ids = encoder.encode([&*word])?.ids;
            if ids.len() > 1 && word.chars().all(char::is_alphabetic) {
                words.push((Reverse(seen * (ids.len() - 1)), word, ids));
            }
        }
        words.sort_unstable();
        words.truncate(count);

        let mut json: Value = serde_json::from_str(&self.tokenizer)?;
        let vocabulary = word_pieces(&mut json)?;
        let table = self.weights.get(SUBWORD_TABLE)?;
        let mut rows = table.floats().into_owned();
        for ((_, word, ids), id) in words.iter().zip(table.rows..) {
            let mut sum = vec![0.0; table.columns];
            ids.iter().for_each(|&id| table.add_row_to(id as usize, &mut sum));
            rows.extend(sum.iter().map(|value| value / (ids.len() as f32).powf(0.75)));
            vocabulary.insert(word.to_string(), id.into());
        }
        self.set_vocabulary(&json, Stored::new(table.columns, rows));
        Ok(())
    }

    /// Keeps `size` subwords: letters and signs, then those of `text`, then those that could be names.
    pub fn cut_vocabulary<'a>(&mut self, text: impl Iterator<Item = &'a str>, size: usize) -> Result<()> {
        let mut counts = HashMap::<u64, usize>::new();
        self.word_encoder()?.encode(text)?.ids.into_iter().for_each(|id| *counts.entry(id.into()).or_default() += 1);
        let mut json: Value = serde_json::from_str(&self.tokenizer)?;
        let rank = |(subword, id): (&String, &Value)| {
            let count = counts.get(&id.as_u64()?).copied().unwrap_or(0);
            Some((merit(subword, count), id.as_u64()? as usize, subword.clone()))
        };
        let mut kept: Vec<_> = word_pieces(&mut json)?.iter().filter_map(rank).collect();
        kept.sort_unstable();
        let needed = kept.partition_point(|(merit, ..)| *merit == Merit::Needed);
        ensure!(size >= needed, "a vocabulary of {size} has no room for the {needed} letters and special tokens");
        kept.truncate(size);
        kept.sort_unstable_by_key(|&(_, id, _)| id);

        let old_ids: Vec<_> = kept.iter().map(|&(_, id, _)| id).collect();
        let vocabulary: Value = kept.into_iter().zip(0_u64..).map(|((.., subword), id)| (subword, id)).collect();
        let framing = |token: &str| json!([token, vocabulary[token]]);
        json["post_processor"] = json!({ "type": "BertProcessing", "cls": framing("[CLS]"), "sep": framing("[SEP]") });
        (json["added_tokens"], json["model"]["vocab"]) = (json!([]), vocabulary);
        self.set_vocabulary(&json, self.weights.get(SUBWORD_TABLE)?.select_rows(&old_ids));
        Ok(())
    }

    /// Moves the mean of the subword embeddings into the positions. No sum changes, and rounding loses less.
    pub fn center_embeddings(&mut self) -> Result<()> {
        let table = self.weights.get(SUBWORD_TABLE)?;
        let mut mean = vec![0.0; table.columns];
        (0..table.rows).for_each(|row| table.add_row_to(row, &mut mean));
        let share = (table.rows as f32).recip();
        for (name, factor) in [(SUBWORD_TABLE, -share), (POSITION_TABLE, share)] {
            let mut values = self.weights.get(name)?.floats().into_owned();
            values.iter_mut().zip(mean.iter().cycle()).for_each(|(value, sum)| *value += factor * sum);
            self.weights.insert(name, Stored::new(mean.len(), values));
        }
        Ok(())
    }

    /// Stores the subword embeddings in two bits.
    pub fn round_embeddings(&mut self) -> Result<()> {
        self.weights.insert(SUBWORD_TABLE, self.weights.get(SUBWORD_TABLE)?.to_int2()?);
        Ok(())
    }

    fn set_vocabulary(&mut self, tokenizer: &Value, table: Stored) {
        (self.tokenizer, self.manifest.shape.vocabulary) = (tokenizer.to_string(), table.rows);
        self.weights.insert(SUBWORD_TABLE, table);
    }
}

fn word_pieces(tokenizer: &mut Value) -> Result<&mut Map<String, Value>> {
    let model = &mut tokenizer["model"];
    ensure!(model["continuing_subword_prefix"] == "##", "only a WordPiece vocabulary, such as BERT's, can be changed");
    model["vocab"].as_object_mut().context("the tokenizer has no vocabulary")
}
