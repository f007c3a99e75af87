//! Trains a head: first on a source corpus, then on the user's examples.

use anyhow::{Result, ensure};
use dateline_neural::{
    Weights,
    train::{Rates, Schedule, fit},
};
use dateline_packs::{Arrays, Example, Finder, Sheet, Tally, Trunk, sample};
use rand::{
    RngExt, SeedableRng,
    rngs::StdRng,
    seq::{IndexedRandom, SliceRandom},
};
use tch::Tensor;

use crate::{
    Head, Picture, Prototypes, Recipe,
    episode::{Episode, Episodes, Labelled},
    head::{SPANS, SUPPORT},
    picture::Point,
    prototypes::Support,
};

/// The share of a source corpus's types that an episode treats as none of its types, which trains rejection.
const HIDDEN_SHARE: f64 = 0.3;
const SOURCE_BATCH: usize = 600;
const SOURCE_RATE: f64 = 1e-3;
/// The most words of examples. More would not fit among the features that the trunk keeps.
const MOST_WORDS: usize = 40_000;
/// A span of the background counts as a mistake from this share of the threshold on.
const DOUBT: f64 = 0.3;
/// The most spans of no type that a pack keeps.
const NEGATIVES: usize = 128;
/// The most spans in a picture.
const POINTS: usize = 600;

pub struct Teacher<'a> {
    pub trunk: &'a Trunk,
    pub recipe: Recipe,
    /// What [`prime`] gave, or nothing.
    pub prior: &'a Weights,
    /// Text that has none of the types.
    pub background: Vec<Example>,
}

pub struct Taught {
    pub head: Head,
    pub arrays: Arrays,
    support: Support,
    points: Vec<Point>,
}

/// Trains the extractor and the classifier's embedding in episodes drawn from a source corpus.
pub fn prime(trunk: &Trunk, recipe: Recipe, source: &[Example]) -> Result<Weights> {
    let recipe = recipe.for_source();
    let head = Head::new(recipe, source);
    ensure!(!head.types().is_empty(), "the source corpus has no marked mention");
    let rng = &mut StdRng::seed_from_u64(recipe.seed);
    let mut source = source.to_vec();
    source.shuffle(rng);
    let sheets = trunk.dealer.lay_out(&source, head.types())?;

    let mut arrays = trunk.restore(&Weights::default())?;
    trunk.measure(&mut arrays, &sheets, None);
    head.initialize(&mut arrays, trunk.width(), rng);
    let source_recipe = Recipe { steps: recipe.source_steps, batch: SOURCE_BATCH, rate: SOURCE_RATE, ..recipe };
    train(trunk, &head, &arrays, &sheets, source_recipe, HIDDEN_SHARE)?;
    Ok(trunk.snapshot(&arrays))
}

fn train(trunk: &Trunk, head: &Head, arrays: &Arrays, sheets: &[Sheet], recipe: Recipe, hidden: f64) -> Result<()> {
    let count = (recipe.batch * sheets.len()).div_ceil(Sheet::lengths(sheets).iter().sum());
    let episode = |_, rng: &mut StdRng| {
        Ok(Episode {
            sheets: sheets.sample(rng, count).cloned().collect(),
            hidden: head.types().iter().map(|_| rng.random_bool(hidden)).collect(),
        })
    };
    let rates = Rates { embeddings: 0.0, encoder: recipe.encoder_rate, head: recipe.rate };
    let schedule = Schedule { steps: recipe.steps, rates, seed: recipe.seed, evaluations: 0 };
    fit(&Episodes { trunk, head, arrays, parameters: trunk.parameters(arrays) }, episode, schedule, None)
}

impl Teacher<'_> {
    /// The trunk stays tuned to these examples until it is used for something else.
    ///
    /// Of a background that is too long to train on whole, it learns the sentences that a first pack gets wrong.
    pub fn teach(&self, examples: &[Example]) -> Result<Taught> {
        Example::ensure_learnable(examples)?;
        let words = Example::count_words(examples);
        ensure!(
            words <= MOST_WORDS,
            "the examples have {words} words, and teach takes at most {MOST_WORDS}\nhelp: use `dateline adapt`"
        );
        let first = self.learn(examples, &self.background)?;
        let room = self.recipe.background_words(words);
        if room == 0 || Example::count_words(&self.background) <= room {
            return Ok(first);
        }
        let eager = Head::new(Recipe { threshold: self.recipe.threshold * DOUBT, ..self.recipe }, examples);
        let labelled = self.trunk.label(&first.arrays, &eager, &self.background)?;
        let mistaken: Vec<_> = labelled.iter().filter(|it| !it.marks.is_empty()).map(Example::unmarked).collect();
        let mistaken = sample(&mistaken, room * 2 / 3);
        let others = sample(&self.background, room.saturating_sub(Example::count_words(&mistaken)));
        self.learn(examples, &[mistaken, others].concat())
    }

    fn learn(&self, examples: &[Example], background: &[Example]) -> Result<Taught> {
        let Self { trunk, recipe, .. } = *self;
        let head = Head::new(recipe, examples);
        let rng = &mut StdRng::seed_from_u64(recipe.seed);
        let words = recipe.words.max(Example::count_words(examples));
        let background_words = recipe.background_words(words);
        // Mixed into the same windows, so that a window's other sentences do not give away which are examples.
        let mut pool = trunk.dealer.vary(examples, words, recipe.augmentation, rng);
        pool.extend(trunk.dealer.vary(background, background_words, recipe.augmentation, rng));
        pool.shuffle(rng);
        let sheets = trunk.dealer.lay_out(&pool, head.types())?;

        let mut prior = self.prior.clone();
        // Every parameter must have a part in the loss.
        prior.retain(|name| match name.split('.').next() {
            Some("extractor") => recipe.extractor,
            Some("convolution") => recipe.extractor && recipe.convolution,
            _ => true,
        });
        let mut arrays = trunk.restore(&prior)?;
        trunk.measure(&mut arrays, &sheets, Some(SPANS));
        head.initialize(&mut arrays, trunk.width(), rng);
        // Many examples need more steps than a few.
        let steps = (recipe.steps as f64 * (words as f64 / recipe.words as f64)) as usize;
        train(trunk, &head, &arrays, &sheets, Recipe { steps, ..recipe }, 0.0)?;

        let known = [examples, &sample(background, background_words)].concat();
        let (support, points) = self.support(&head, &arrays, &trunk.dealer.lay_out(&known, head.types())?);
        let kept = support.reduced(recipe.prototypes);
        SUPPORT.iter().zip([&kept.spans, &kept.kinds]).for_each(|(name, values)| arrays.set(name, values));
        Ok(Taught { head, arrays, support, points })
    }

    /// Every marked span of the sheets, and some that are none of the types.
    fn support(&self, head: &Head, arrays: &Arrays, sheets: &[Sheet]) -> (Support, Vec<Point>) {
        let _no_grad = tch::no_grad_guard();
        let (mut embeddings, mut points) = (Vec::new(), Vec::new());
        for sheets in Sheet::batches(sheets, self.recipe.batch) {
            let windows: Vec<_> = sheets.iter().map(|sheet| sheet.window.clone()).collect();
            let rows = self.trunk.read(arrays, &[SPANS], &windows);
            let band = self.recipe.extractor.then(|| head.band(arrays, &rows, &Sheet::lengths(sheets)));
            let Labelled { spans, kinds } = Labelled::new(head, sheets, band.as_ref());
            embeddings.push(head.embed(arrays, &rows, &spans));
            let words: Vec<_> = sheets.iter().flat_map(|sheet| &sheet.words).map(String::as_str).collect();
            let point = |(span, kind): (std::ops::Range<usize>, _)| Point {
                label: words[span].join(" "),
                kind,
                is_prototype: false,
            };
            points.extend(spans.into_iter().zip(kinds).map(point));
        }
        let (marked, negatives): (Vec<_>, Vec<_>) =
            points.into_iter().enumerate().partition(|(_, it)| it.kind.is_some());
        let stride = negatives.len().div_ceil(NEGATIVES).max(1);
        let (rows, points): (Vec<_>, Vec<Point>) =
            marked.into_iter().chain(negatives.into_iter().step_by(stride)).unzip();
        let kinds: Vec<_> = points.iter().map(|point| point.kind).collect();
        let spans = Tensor::cat(&embeddings, 0).index_select(0, &arrays.indices(rows));
        (Support::new(spans, &kinds, head.types().len()), points)
    }

    /// Scores each example by a head that was taught without its fold. `None` if the examples are too few for that.
    pub fn cross_validate(&self, examples: &[Example], folds: usize) -> Result<Option<Tally>> {
        let folds = folds.min(examples.iter().filter(|example| !example.marks.is_empty()).count());
        if folds < 2 {
            return Ok(None);
        }
        let (parts, mut tally) = (Example::folds(examples, folds), Tally::default());
        for fold in 0..folds {
            let [seen, held] = Example::hold_out(examples, &parts, fold);
            let taught = self.teach(&seen)?;
            self.trunk.score(&taught.arrays, &taught.head, &held, &mut tally)?;
        }
        Ok(Some(tally))
    }
}

impl Taught {
    pub fn into_picture(self) -> Picture {
        let types = self.head.types();
        let method = if self.head.recipe.prototypes == Prototypes::Kl { Prototypes::Kl } else { Prototypes::Mean };
        let stride = self.points.len().div_ceil(POINTS);
        let spans = self.support.spans.slice(0, 0, i64::MAX, stride as i64);
        let prototype =
            |(kind, name): (usize, &String)| Point { label: name.clone(), kind: Some(kind), is_prototype: true };
        let points = self.points.into_iter().step_by(stride).chain(types.iter().enumerate().map(prototype));
        Picture::new(types.to_vec(), points.collect(), &Tensor::cat(&[spans, self.support.prototypes(method)], 0))
    }
}
