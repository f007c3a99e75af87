//! Changes a passage as other names, printers and OCR engines would, keeping its tags true.

use std::collections::HashMap;

use dateline_neural::{Tag, TypedSpan, train::misread};
use rand::{RngExt, rngs::StdRng, seq::IndexedRandom};

use super::{
    material::{LAYERS, Labelling, Material, Passage, Token, mentions},
    recipe::Augment,
};
use crate::layer::Layer;

/// The most characters that are misread in a noisy passage, as a share.
const WORST_NOISE: f64 = 0.07;
const JUNK_SIGNS: [char; 16] = ['.', ',', '-', '\'', '*', '|', '^', '«', '»', '■', '•', '/', '(', ':', ';', '!'];

/// A passage made ready for one step.
pub struct Sample {
    /// What the teachers read.
    pub tokens: Vec<Token>,
    /// What the model in training reads in their place.
    pub printed: Vec<String>,
    pub labelling: Labelling,
}

/// Mentions that can stand in for each other: those with these tags on their first word, on this coarse layer.
type Likeness = (Option<usize>, usize, usize);

pub struct Augmenter<'a> {
    material: &'a Material,
    shares: Augment,
    /// By likeness, within a file and within all of them.
    mentions: HashMap<(Likeness, Option<usize>), Vec<&'a [Token]>>,
    /// Capitalised entries of the vocabulary, most of which no corpus has.
    names: Vec<String>,
}

fn likeness(first: &Token, labelling: &Labelling) -> Likeness {
    (labelling[Layer::Coarse as usize], first.coarse().0, first.tags[Layer::Fine as usize].0)
}

impl<'a> Augmenter<'a> {
    pub fn new(material: &'a Material, shares: Augment, names: Vec<String>) -> Self {
        let mut pools = HashMap::<_, Vec<_>>::new();
        for text in &material.texts {
            for mention in mentions(&text.tokens).into_iter().map(|span| &text.tokens[span.words]) {
                for file in [Some(text.file), None] {
                    pools.entry((likeness(&mention[0], &text.labelling), file)).or_default().push(mention);
                }
            }
        }
        Self { material, shares, mentions: pools, names }
    }

    pub fn sample(&self, passage: &Passage, rng: &mut StdRng) -> Sample {
        let (mut tokens, mut labelling) = (self.swap(passage, rng), self.material.texts[passage.text].labelling);
        if rng.random_bool(self.shares.invent) {
            self.invent(&mut tokens, rng);
            labelling = [None; LAYERS];
        }
        if rng.random_bool(self.shares.breaks) {
            break_words(&mut tokens, rng);
        }
        if rng.random_bool(self.shares.junk) {
            insert_junk(&mut tokens, rng);
        }
        let mut printed = Vec::from_iter(tokens.iter().map(|token| token.text.clone()));
        if rng.random_bool(self.shares.capitals) {
            let start = rng.random_range(0..printed.len());
            printed.iter_mut().skip(start).take(rng.random_range(1..25)).for_each(|word| *word = word.to_uppercase());
        }
        if rng.random_bool(self.shares.noise) {
            let rate = rng.random_range(0.0..WORST_NOISE);
            printed.iter_mut().for_each(|word| misread(word, rate, rng));
        }
        Sample { tokens, printed, labelling }
    }

    /// Replaces some mentions by others of their kind, a quarter of them from any file and so any language.
    fn swap(&self, passage: &Passage, rng: &mut StdRng) -> Vec<Token> {
        let (text, mut tokens) = (&self.material.texts[passage.text], self.material.tokens(passage).to_vec());
        for TypedSpan { words, .. } in mentions(&tokens).into_iter().rev() {
            if !rng.random_bool(self.shares.swap) {
                continue;
            }
            let (old, file) = (tokens[words.start].clone(), rng.random_bool(0.75).then_some(text.file));
            let pool = self.mentions.get(&(likeness(&old, &text.labelling), file));
            let Some(mut new) = pool.and_then(|pool| pool.choose(rng)).map(|mention| mention.to_vec()) else {
                continue;
            };
            for (place, token) in new.iter_mut().enumerate() {
                token.opens_sentence = place == 0 && old.opens_sentence;
                // A metonymic reading comes from the context, so it stays with the place.
                for layer in [Layer::Metonymic as usize, Layer::MetonymicFine as usize] {
                    token.tags[layer] = if place == 0 { old.tags[layer] } else { continuation(old.tags[layer]) };
                }
            }
            tokens.splice(words, new);
        }
        tokens
    }

    /// Puts names from the vocabulary in place of capitalised words, so that the teachers pass on what they know of
    /// names that no corpus has.
    fn invent(&self, tokens: &mut [Token], rng: &mut StdRng) {
        for token in tokens.iter_mut().filter(|it| it.text.starts_with(char::is_uppercase) && it.text.len() > 3) {
            let share = if token.coarse() == Tag::OUTSIDE { 0.1 } else { 0.6 };
            if rng.random_bool(share)
                && let Some(name) = self.names.choose(rng)
            {
                // Some keep their ending, which gives names of several subwords.
                let ending = token.text.char_indices().nth_back(rng.random_range(1..16)).filter(|&(at, _)| at > 2);
                token.text = format!("{name}{}", ending.map_or("", |(at, _)| &token.text[at..]));
            }
        }
    }
}

/// The tag of a word that belongs with the one before it.
fn continuation(tag: Tag) -> Tag {
    tag.kind().map_or(Tag::OUTSIDE, Tag::inside)
}

/// Leaves some words in two halves, as when a line-end hyphen was misread or lost.
fn break_words(tokens: &mut Vec<Token>, rng: &mut StdRng) {
    for place in (0..tokens.len()).rev() {
        let token = &mut tokens[place];
        let length = token.text.chars().count();
        if length < 6 || !token.text.chars().all(char::is_alphabetic) || !rng.random_bool(0.1) {
            continue;
        }
        let Some((at, _)) = token.text.char_indices().nth(rng.random_range(2..length - 1)) else { continue };
        let half = Token { text: token.text.split_off(at), tags: token.tags.map(continuation), opens_sentence: false };
        let mark = ["-", "-", ".", ""].choose(rng).filter(|mark| !mark.is_empty());
        let mark = mark.map(|&mark| Token { text: mark.to_owned(), ..half.clone() });
        tokens.splice(place + 1..place + 1, mark.into_iter().chain([half]));
    }
}

/// Adds what OCR makes of a picture, a rule or a table, outside any mention.
fn insert_junk(tokens: &mut Vec<Token>, rng: &mut StdRng) {
    let letters: Vec<_> = tokens.iter().flat_map(|token| token.text.chars()).filter(|c| c.is_alphanumeric()).collect();
    let (place, count) = (rng.random_range(0..tokens.len()), rng.random_range(3..30));
    if tokens[place].coarse().continues() {
        return;
    }
    let mut word = || match rng.random_range(0..10) {
        0..4 => String::from_iter(JUNK_SIGNS.choose(rng)),
        4 => rng.random_range(0..300).to_string(),
        _ => {
            let (length, capitals) = (rng.random_range(1..7), rng.random_range(0.0..0.7));
            let letter = |_| match letters.choose(rng).unwrap_or(&'i') {
                letter if rng.random_bool(capitals) => letter.to_ascii_uppercase(),
                &letter => letter,
            };
            (0..length).map(letter).collect()
        }
    };
    tokens.splice(place..place, (0..count).map(|_| Token::outside(word())));
}
