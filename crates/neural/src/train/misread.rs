//! Spoils words as OCR does.

use rand::{RngExt, rngs::StdRng, seq::IndexedRandom};

/// Letters, and what OCR of Fraktur and worn roman type reads them as.
const CONFUSIONS: [(char, &[&str]); 36] = [
    ('a', &["n", "o", "u", "à"]),
    ('b', &["h", "d", "v"]),
    ('c', &["e", "o"]),
    ('d', &["b", "cl", "v"]),
    ('e', &["c", "o", "é", "r"]),
    ('f', &["s", "t", "l"]),
    ('h', &["b", "li", "k"]),
    ('i', &["l", "t", "1", "r"]),
    ('k', &["t", "l", "f"]),
    ('l', &["i", "t", "1", "I"]),
    ('m', &["in", "rn", "ni", "w"]),
    ('n', &["u", "ri", "ii", "r"]),
    ('o', &["a", "c", "0", "v"]),
    ('r', &["t", "i", "c", "x"]),
    ('s', &["f", "S", "8", "ß"]),
    ('t', &["l", "i", "k", "r"]),
    ('u', &["n", "ii", "ü", "v"]),
    ('ä', &["a", "ü", "ö"]),
    ('ö', &["o", "ü", "d"]),
    ('ü', &["u", "ii", "ä"]),
    ('é', &["e", "è", "ô"]),
    ('è', &["e", "é"]),
    ('A', &["U", "N", "Ä"]),
    ('B', &["V", "R", "H"]),
    ('C', &["G", "E", "O"]),
    ('E', &["C", "F", "G"]),
    ('G', &["C", "S", "O"]),
    ('I', &["J", "l", "1"]),
    ('J', &["I", "Z"]),
    ('M', &["W", "N", "H"]),
    ('N', &["R", "M"]),
    ('R', &["N", "B", "K"]),
    ('S', &["G", "8", "B"]),
    ('V', &["B", "Y"]),
    ('0', &["O", "o"]),
    ('1', &["I", "l", "i"]),
];

/// Misreads each letter with the probability `rate`.
pub fn misread(word: &mut String, rate: f64, rng: &mut StdRng) {
    let mut read = String::with_capacity(word.len());
    for letter in word.chars() {
        if !letter.is_alphanumeric() || !rng.random_bool(rate) {
            read.push(letter);
            continue;
        }
        let confusions = CONFUSIONS.iter().find(|(known, _)| *known == letter);
        match (rng.random_range(0..10), confusions.and_then(|(_, readings)| readings.choose(rng))) {
            (0..6, Some(reading)) => read.push_str(reading),
            (6, _) if word.len() > 3 => {}
            (7, _) => read.extend([letter, rng.random_range('a'..='z')]),
            _ if letter.is_uppercase() => read.push(rng.random_range('A'..='Z')),
            _ => read.push(rng.random_range('a'..='z')),
        }
    }
    if !read.is_empty() {
        *word = read;
    }
}
