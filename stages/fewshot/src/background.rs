//! Ordinary newspaper sentences, from which a pack learns what is not one of its types.
//!
//! A handful of examples shows few of the names, figures and debris that fill a page.

use std::collections::HashSet;

use anyhow::Result;
use dateline_packs::{Example, parse_marked};

const SENTENCES: &str = include_str!("../background.txt");

/// The types that are marked in the sentences, and other names that a user might give them.
const NAMES: [(&str, &str); 8] = [
    ("person", "per pers persons people name personne"),
    ("place", "loc location places city town gpe toponym ort stadt lieu ville"),
    ("country", "loc location place places gpe toponym state land staat pays"),
    ("street", "loc location address building strasse straße adresse rue"),
    ("body", "org organisation organization corporation company firm group institution firma"),
    ("date", "time year day datum zeit"),
    ("sum", "money price amount currency quantity number preis geld prix"),
    ("paper", "prod newspaper periodical publication journal zeitung"),
];

/// The sentences that are unlikely to hold any of the examples' types: none that has a name of such a type, and none
/// that has a marked mention's words.
pub fn background(examples: &[Example]) -> Result<Vec<Example>> {
    let taught: Vec<_> = Example::types(examples).iter().map(|kind| kind.to_lowercase()).collect();
    let is_taught = |name: &str| taught.iter().any(|kind| kind.split('.').next() == Some(name));
    let barred = NAMES.iter().filter(|(kind, names)| is_taught(kind) || names.split(' ').any(is_taught));
    let barred: Vec<_> = barred.map(|&(kind, _)| kind).collect();
    let marked = examples.iter().flat_map(|it| it.marks.iter().map(|mark| &it.words[mark.words.clone()]));
    let marked: HashSet<_> = marked.collect();

    let mut sentences = parse_marked(SENTENCES)?;
    sentences.retain(|sentence| {
        sentence.marks.iter().all(|mark| !barred.contains(&mark.kind.as_str()))
            && (1..=4).flat_map(|length| sentence.words.windows(length)).all(|words| !marked.contains(words))
    });
    Ok(sentences.iter().map(Example::unmarked).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn has(examples: &str, word: &str) -> bool {
        let sentences = background(&parse_marked(examples).unwrap()).unwrap();
        sentences.iter().any(|sentence| sentence.words.iter().any(|it| it == word))
    }

    #[test]
    fn a_sentence_that_may_hold_a_taught_type_is_left_out() {
        let lessons = ["the [Elbe](ship) sank", "in [Chile](Country)", "the [Portugal](ship) sank"];

        assert_eq!(lessons.map(|lesson| has(lesson, "Portugal")), [true, false, false]);
    }

    #[test]
    fn every_marked_type_has_its_other_names() {
        let mut known = NAMES.map(|(kind, _)| kind);
        known.sort_unstable();

        assert_eq!(Example::types(&parse_marked(SENTENCES).unwrap()), known);
    }
}
