//! Trains an adapter: on the examples, and then once more with the held-out ones and the unlabelled text.

use anyhow::{Context, Result, ensure};
use dateline_neural::{
    Weights,
    train::{Rates, Schedule, fit},
};
use dateline_packs::{Arrays, Example, Finder, Lesson, Sheet, Tally, Trunk};
use rand::{SeedableRng, rngs::StdRng, seq::SliceRandom};

use crate::{
    Head, Recipe,
    causal::CausalGraph,
    joint::{Best, Joint, Progress, is_level},
    roles::{NODES, Roles, SAMPLE_FEATURES},
};

/// Without development data, one part in so many of the examples stands in for them.
const HELD_OUT: usize = 8;
const EVALUATIONS: usize = 6;
/// The recipe's steps are for up to this many words. Above that they grow with the square root.
const FEW_WORDS: f64 = 10_000.0;
/// The causal graph's gradient is clipped together with the tagger's, and must not drown it.
const LARGEST_PENALTY: f64 = 1e4;

pub struct Adapted {
    pub head: Head,
    /// The trunk stays tuned with these until it is used for something else.
    pub arrays: Arrays,
    /// The development data, or the held-out examples.
    pub dev: Vec<Example>,
    /// The scores on those, before the held-out examples were trained on too.
    pub tally: Tally,
}

struct Trainer<'a> {
    trunk: &'a Trunk,
    head: &'a Head,
    roles: Option<Roles>,
    graph: Option<CausalGraph>,
}

/// `source` is what [`source_graph`](crate::source_graph) gave, if the recipe needs it.
pub fn adapt(trunk: &Trunk, lesson: &Lesson<Recipe>, source: &Weights) -> Result<Adapted> {
    let recipe = lesson.recipe;
    let head = Head::new(recipe, &lesson.examples);
    let marked = lesson.examples.iter().filter(|example| !example.marks.is_empty()).count();
    Example::ensure_learnable(&lesson.examples)?;
    ensure!(
        marked >= HELD_OUT || !lesson.dev.is_empty(),
        "only {marked} sentences have a mark, too few to hold some out\nhelp: give --dev, or use `dateline teach`"
    );
    let [examples, dev] = match lesson.dev.is_empty() {
        true => Example::hold_out(&lesson.examples, &Example::folds(&lesson.examples, HELD_OUT), HELD_OUT - 1),
        false => [lesson.examples.clone(), lesson.dev.clone()],
    };

    let rng = &mut StdRng::seed_from_u64(recipe.seed);
    let mut arrays = trunk.restore(source)?;
    let mut shuffled = examples.clone();
    shuffled.shuffle(rng);
    let sheets = trunk.dealer.lay_out(&shuffled, head.types())?;
    trunk.measure(&mut arrays, &sheets, None);
    head.initialize(&mut arrays, trunk.width(), rng);
    let trainer = Trainer {
        trunk,
        head: &head,
        roles: (recipe.causal || recipe.transport).then(|| Roles::new(&trunk.sample(&sheets), &sheets)),
        graph: recipe.causal.then(|| CausalGraph::new(&mut arrays, NODES, SAMPLE_FEATURES, LARGEST_PENALTY)),
    };

    let steps = (recipe.steps as f64 * (Example::count_words(&examples) as f64 / FEW_WORDS).sqrt().max(1.0)) as usize;
    let (_, best) = trainer.run(&arrays, [&examples, &[]], &dev, steps, 1.0)?;
    let Best { mut tally, weights } = best.context("training ended before it was scored")?;
    arrays = trunk.restore(&weights)?;

    if !lesson.unlabelled.is_empty() {
        eprintln!("learning from the unlabelled text");
        let guessed = trunk.label(&arrays, &head, &lesson.unlabelled)?;
        let (_, later) = trainer.run(&arrays, [&examples, &guessed], &dev, steps.div_ceil(2), 1.0)?;
        let better = later.filter(|later| is_level(&later.tally, tally.total().f1()));
        arrays = trunk.restore(better.as_ref().map_or(&weights, |later| &later.weights))?;
        tally = better.map_or(tally, |later| later.tally);
    }
    if lesson.dev.is_empty() {
        eprintln!("learning from the held-out examples too");
        (arrays, _) = trainer.run(&arrays, [&lesson.examples, &dev], &[], steps.div_ceil(4), 0.5)?;
    }
    Ok(Adapted { head, arrays, dev, tally })
}

impl Trainer<'_> {
    /// Trains on `examples`, mixed with `more` of up to twice as many words. Returns the last head and the best state.
    fn run(
        &self,
        arrays: &Arrays,
        [examples, more]: [&[Example]; 2],
        dev: &[Example],
        steps: usize,
        rate_share: f64,
    ) -> Result<(Arrays, Option<Best>)> {
        let (Self { trunk, head, .. }, recipe) = (self, self.head.recipe);
        let rng = &mut StdRng::seed_from_u64(recipe.seed);
        let (own_words, more_words) = (Example::count_words(examples), Example::count_words(more));
        let mut batches: Vec<Vec<Sheet>> = Vec::new();
        while batches.len() < steps {
            let mut epoch = trunk.dealer.vary(examples, own_words, recipe.augmentation, rng);
            epoch.extend(trunk.dealer.vary(more, more_words.min(2 * own_words), recipe.augmentation, rng));
            epoch.shuffle(rng);
            let sheets = trunk.dealer.lay_out(&epoch, head.types())?;
            batches.extend(Sheet::batches(&sheets, recipe.batch).into_iter().map(<[_]>::to_vec));
        }

        let task = Joint {
            trunk,
            head,
            arrays,
            roles: self.roles.as_ref(),
            graph: self.graph.as_ref(),
            dev,
            parameters: trunk.parameters(arrays),
            progress: Progress::default(),
        };
        let rates =
            Rates { embeddings: 0.0, encoder: rate_share * recipe.encoder_rate, head: rate_share * recipe.rate };
        let evaluations = if dev.is_empty() { 0 } else { EVALUATIONS };
        let batch = |step: usize, _: &mut StdRng| Ok(batches[step].clone());
        fit(&task, batch, Schedule { steps, rates, seed: recipe.seed, evaluations }, None)?;
        Ok((task.finished_head(), task.progress.best.take()))
    }
}
