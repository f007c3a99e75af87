//! The text to train on, word by word with its gold tags, and the passages that each epoch cuts it into.

use std::{array, collections::BTreeSet, ops::Range};

use anyhow::{Result, bail};
use dateline_document::{Document, Mention, Span, words};
use dateline_neural::{Tag, TagSet, TypedSpan, sentence_starts, words_in};
use rand::{RngExt, rngs::StdRng, seq::SliceRandom};

use crate::layer::Layer;

pub const LAYERS: usize = Layer::ALL.len();
/// The share of passages that are a few words with nothing around them, as headlines and notices are.
const SHORT_PASSAGES: f64 = 0.2;

/// The documents of one file, segmented, with their gold mentions if they have any.
pub struct Corpus {
    pub name: String,
    pub documents: Vec<Document>,
}

/// The files of a recipe.
pub struct Corpora {
    pub train: Vec<Corpus>,
    pub dev: Vec<Corpus>,
    pub auxiliary: Vec<Vec<Corpus>>,
    pub unlabelled: Vec<Corpus>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Token {
    pub text: String,
    /// In the order of [`Layer::ALL`].
    pub tags: [Tag; LAYERS],
    pub opens_sentence: bool,
}

/// For each of a token's tags, the model's layer that it trains; `None` where the corpus has no such labels.
pub type Labelling = [Option<usize>; LAYERS];

pub struct Text {
    pub tokens: Vec<Token>,
    pub labelling: Labelling,
    /// Which file it comes from.
    pub file: usize,
}

/// Words of one text. No mention runs over either end.
#[derive(Clone, Debug)]
pub struct Passage {
    pub text: usize,
    pub words: Range<usize>,
}

pub struct Material {
    pub texts: Vec<Text>,
    /// How many of the texts, at the start, come from `train`.
    main: usize,
}

impl Corpus {
    fn labels(&self, layer: Layer) -> impl Iterator<Item = (Span, &str)> {
        self.documents.iter().flat_map(|document| &document.mentions).flat_map(move |mention| layer.labels(mention))
    }
}

impl Corpora {
    /// The types of `train` on each layer. A layer that `train` does not label keeps those that `base` has.
    pub(super) fn tag_sets(&self, base: &[TagSet]) -> Vec<TagSet> {
        let tag_set = |layer: Layer| {
            let own = tag_set(layer.name().to_owned(), &self.train, layer);
            base.get(layer as usize).filter(|_| own.types.is_empty()).cloned().unwrap_or(own)
        };
        Layer::ALL.map(tag_set).into()
    }

    pub(super) fn auxiliary_tag_sets(&self) -> impl Iterator<Item = TagSet> {
        self.auxiliary
            .iter()
            .zip(1..)
            .map(|(group, number)| tag_set(format!("auxiliary{number}"), group, Layer::Coarse))
    }

    /// Each file but those of `dev`, with the model's layers that its labels could train.
    pub(super) fn files(&self) -> impl Iterator<Item = (&Corpus, Labelling)> {
        let auxiliary = self.auxiliary.iter().zip(LAYERS..).flat_map(|(group, layer)| {
            group.iter().map(move |corpus| (corpus, array::from_fn(|slot| (slot == 0).then_some(layer))))
        });
        let train = self.train.iter().map(|corpus| (corpus, array::from_fn(Some)));
        train.chain(auxiliary).chain(self.unlabelled.iter().map(|corpus| (corpus, [None; LAYERS])))
    }
}

fn tag_set(name: String, corpora: &[Corpus], layer: Layer) -> TagSet {
    let types: BTreeSet<_> = corpora.iter().flat_map(|corpus| corpus.labels(layer)).map(|(_, kind)| kind).collect();
    TagSet { name, types: types.into_iter().map(str::to_owned).collect() }
}

impl Token {
    pub fn outside(text: String) -> Self {
        Self { text, tags: [Tag::OUTSIDE; LAYERS], opens_sentence: false }
    }

    pub fn coarse(&self) -> Tag {
        self.tags[Layer::Coarse as usize]
    }
}

/// The gold mentions among the tokens.
pub fn mentions(tokens: &[Token]) -> Vec<TypedSpan> {
    TypedSpan::read(&Vec::from_iter(tokens.iter().map(Token::coarse)))
}

impl Material {
    /// A file labels a layer if it has any label there.
    pub fn new(corpora: &Corpora, layers: &[TagSet]) -> Result<Self> {
        let mut texts = Vec::new();
        for (file, (corpus, possible)) in corpora.files().enumerate() {
            let labelling = Layer::ALL.map(|it| possible[it as usize].filter(|_| corpus.labels(it).next().is_some()));
            for document in &corpus.documents {
                let tokens = tokens(document, labelling.map(|layer| Some(&layers[layer?])));
                texts.push(Text {
                    tokens: tokens.map_err(|error| error.context(corpus.name.clone()))?,
                    labelling,
                    file,
                });
            }
        }
        Ok(Self { texts, main: corpora.train.iter().map(|corpus| corpus.documents.len()).sum() })
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.texts.iter().flat_map(|text| &text.tokens).map(|token| token.text.as_str())
    }

    pub fn tokens(&self, passage: &Passage) -> &[Token] {
        &self.texts[passage.text].tokens[passage.words.clone()]
    }

    /// The passages of every epoch, in order. An epoch is all of `train`, and `mix` times as many passages of the
    /// other texts, which take turns. `window` is in subwords.
    pub fn plan(&self, epochs: f64, mix: f64, window: usize, rng: &mut StdRng) -> Vec<Passage> {
        let (mut plan, mut others) = (Vec::new(), Vec::new());
        for done in 0..epochs.ceil() as usize {
            let mut epoch = self.cut(0..self.main, window, rng);
            for _ in 0..(epoch.len() as f64 * mix) as usize {
                if others.is_empty() {
                    others = self.cut(self.main..self.texts.len(), window, rng);
                }
                epoch.extend(others.pop());
            }
            epoch.shuffle(rng);
            epoch.truncate((epoch.len() as f64 * (epochs - done as f64)).ceil() as usize);
            plan.append(&mut epoch);
        }
        plan
    }

    /// Shuffled passages that cover the texts once, most of them about a window long.
    fn cut(&self, texts: Range<usize>, window: usize, rng: &mut StdRng) -> Vec<Passage> {
        let mut passages = Vec::new();
        for text in texts {
            let (tokens, mut start) = (&self.texts[text].tokens, 0);
            while start < tokens.len() {
                let share = if rng.random_bool(SHORT_PASSAGES) { 0.0..0.15 } else { 0.5..0.75 };
                let length = 1 + (rng.random_range(share) * window as f64) as usize;
                let may_end = |&end: &usize| tokens.get(end).is_none_or(|token| !token.coarse().continues());
                let ends_sentence = |&end: &usize| tokens.get(end).is_none_or(|token| token.opens_sentence);
                let sentence_end = (start + 1 + length / 2..=start + length).rev().filter(may_end).find(ends_sentence);
                let end =
                    sentence_end.or_else(|| (start + length..).find(may_end)).unwrap_or_default().min(tokens.len());
                passages.push(Passage { text, words: start..end });
                start = end;
            }
        }
        passages.shuffle(rng);
        passages
    }
}

/// Of two mentions that share a word, the first is kept.
fn tokens(document: &Document, tag_sets: [Option<&TagSet>; LAYERS]) -> Result<Vec<Token>> {
    let words = words(&document.text);
    let spans = Vec::from_iter(words.iter().map(|word| word.span));
    let mut tokens = Vec::from_iter(words.iter().map(|word| Token::outside(word.text.to_owned())));
    for start in sentence_starts(document, &words) {
        tokens.get_mut(start).into_iter().for_each(|token| token.opens_sentence = true);
    }
    for mention @ Mention { span, .. } in &document.mentions {
        let whole = words_in(&spans, *span);
        if whole.is_empty() || tokens[whole.clone()].iter().any(|token| token.coarse() != Tag::OUTSIDE) {
            continue;
        }
        for (layer, tag_set) in Layer::ALL.into_iter().zip(tag_sets).filter_map(|(layer, set)| Some((layer, set?))) {
            for (span, name) in layer.labels(mention) {
                let Some(kind) = tag_set.types.iter().position(|known| known == name) else {
                    bail!("the teachers do not know the type `{name}` of the {} layer", layer.name());
                };
                let part = words_in(&spans, span);
                let words = part.start.max(whole.start)..part.end.min(whole.end);
                let free = tokens.get_mut(words.clone()).unwrap_or_default();
                if free.iter().all(|token| token.tags[layer as usize] == Tag::OUTSIDE) {
                    let tags = TypedSpan { words, kind }.tags();
                    free.iter_mut().zip(tags).for_each(|(token, tag)| token.tags[layer as usize] = tag);
                }
            }
        }
    }
    Ok(tokens)
}
