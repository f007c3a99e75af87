//! Trains the stage's model: fine-tunes a base, and prunes it and has it imitate teachers if the recipe says so.
//!
//! Unfinished work is kept under `work/` in the output folder, named by a hash of the settings and data behind it, so
//! the same command resumes and a changed recipe starts afresh.

mod augment;
mod feed;
mod loss;
mod material;
mod recipe;
mod task;
mod teacher;

use std::{fs, path::Path};

use anyhow::{Context, Result, ensure};
use dateline_neural::{
    Manifest, Model, ModelFiles, Origin, Runtime, Source,
    train::{Importance, Schedule, Task, fit, prepare_process},
};
pub use material::{Corpora, Corpus};
use rand::{SeedableRng, rngs::StdRng};
pub use recipe::Recipe;
use tch::Device;

use self::{
    feed::{Feed, batches},
    material::{LAYERS, Material, Passage},
    task::Tagging,
    teacher::Teachers,
};

/// How many batches decide which heads and units are pruned.
const IMPORTANCE_BATCHES: usize = 30;
/// The length of a round of pruning, as a share of the training that follows it.
const ROUND_SHARE: f64 = 0.06;
const EVALUATIONS: usize = 4;

/// Writes the finished model into `output`. `base` and `teachers` are the models that the recipe names.
pub fn train(
    recipe: &Recipe,
    corpora: &Corpora,
    base: &Source,
    teachers: &[Source],
    runtime: Runtime,
    output: &Path,
) -> Result<()> {
    recipe.check()?;
    for corpus in corpora.train.iter().chain(&corpora.dev).chain(corpora.auxiliary.iter().flatten()) {
        let labelled = corpus.documents.iter().any(|document| !document.mentions.is_empty());
        ensure!(labelled, "{} has no labelled mention\nhelp: text without labels goes under `unlabelled`", corpus.name);
    }
    let device = runtime.device.resolve()?;
    prepare_process(runtime.threads);
    let work = output.join("work").join(fingerprint(recipe, corpora, [base].into_iter().chain(teachers))?);
    fs::create_dir_all(&work).with_context(|| format!("cannot create {}", work.display()))?;

    let mut model = base.load()?;
    let origin = (recipe.network.low_rank > 0).then(|| Origin::new(&recipe.base, base, &model)).transpose()?;
    let quantize = origin.is_some() || recipe.prune.is_some() || model.weights.is_quantized();
    let teacher_models = teachers.iter().map(Source::load).collect::<Result<Vec<_>>>()?;
    let teachers = Teachers::new(&teacher_models, recipe.training.temperature, device)?;
    let material = prepare(&mut model, recipe, corpora, teacher_models.first())?;
    let feed = Feed::new(&material, recipe.augment, &model, &teacher_models)?;
    drop(teacher_models);

    let trainer = Trainer { recipe, material: &material, feed, teachers, dev: &corpora.dev, device, work: &work };
    let mut model = trainer.run(model)?;
    let (stack, layers) = (recipe.network.stack(&model.manifest), model.manifest.layers[..LAYERS].to_vec());
    model.set_head(stack, layers, &mut StdRng::seed_from_u64(0))?;
    if let Some(origin) = origin {
        model = model.into_update_of(origin);
    }
    if recipe.vocabulary.is_some() {
        model.round_embeddings()?;
    }
    if quantize {
        model.weights.quantize_linear_layers();
    }
    model.save(output)?;
    fs::remove_dir_all(&work).with_context(|| format!("cannot remove {}", work.display()))?;
    // Other recipes may have left work of their own.
    drop(fs::remove_dir(output.join("work")));
    Ok(())
}

/// Gives the base the recipe's name, window, head, depth and vocabulary, and tags the text with its types.
fn prepare(model: &mut Model, recipe: &Recipe, corpora: &Corpora, teacher: Option<&Model>) -> Result<Material> {
    let mut layers = teacher.map_or_else(|| corpora.tag_sets(&model.manifest.layers), |it| it.manifest.layers.clone());
    layers.extend(corpora.auxiliary_tag_sets());
    let material = Material::new(corpora, &layers)?;
    model.resize_window(recipe.network.window(&model.manifest))?;
    model.set_head(recipe.network.stack(&model.manifest), layers, &mut StdRng::seed_from_u64(recipe.training.seed))?;
    let manifest = &mut model.manifest;
    (manifest.name, manifest.languages) = (recipe.name.clone(), recipe.languages.clone());
    manifest.calibration = Manifest::UNCALIBRATED;
    let same_width =
        teacher.is_some_and(|teacher| teacher.manifest.shape.encoder.width == manifest.shape.encoder.width);
    ensure!(recipe.training.states == 0.0 || same_width, "`states` needs a first teacher as wide as the base");

    if let Some(prune) = recipe.prune {
        manifest.shape.encoder.check_pruning(prune.layers, prune.heads, prune.inner)?;
    }
    let layers = recipe.prune.map_or(manifest.shape.encoder.blocks, |prune| prune.layers);
    let subword_layers = recipe.network.subword_layers.unwrap_or(manifest.shape.subword_blocks);
    model.keep_blocks(layers, subword_layers);
    if let Some(vocabulary) = recipe.vocabulary {
        model.cut_vocabulary(material.words(), vocabulary.size.saturating_sub(vocabulary.new_words))?;
        model.center_embeddings()?;
        model.enrich_vocabulary(material.words(), vocabulary.new_words)?;
    }
    Ok(material)
}

struct Trainer<'a> {
    recipe: &'a Recipe,
    material: &'a Material,
    feed: Feed<'a>,
    teachers: Option<Teachers>,
    dev: &'a [Corpus],
    device: Device,
    work: &'a Path,
}

impl Trainer<'_> {
    fn run(&self, mut model: Model) -> Result<Model> {
        let (training, window) = (self.recipe.training, model.manifest.window.subwords);
        let plan = self.material.plan(training.epochs, training.mix, window, &mut StdRng::seed_from_u64(training.seed));
        let batches = batches(&plan, training.batch);
        ensure!(!batches.is_empty(), "the files have no words");

        if let Some(prune) = self.recipe.prune {
            let (whole, spell) = (model.manifest.shape.encoder, (batches.len() as f64 * ROUND_SHARE).ceil() as usize);
            for round in 1..=prune.rounds {
                let saved = self.work.join(format!("round{round}"));
                if ModelFiles::exist_in(&saved) {
                    model = ModelFiles::open(&saved)?.load()?;
                    continue;
                }
                // Each round keeps the same share of what the last one left.
                let done = round as f64 / prune.rounds as f64;
                let size =
                    |from: usize, to: usize| (from as f64 * (to as f64 / from as f64).powf(done)).round() as usize;
                let own = Vec::from_iter(batches.iter().copied().cycle().skip(round * spell).take(spell));
                let trained = self.fit(model, &own, 0, &saved)?.into_model();
                model = self.prune(trained, &own, size(whole.heads, prune.heads), size(whole.inner, prune.inner))?;
                model.save(&saved)?;
            }
            if prune.rounds == 0 {
                model = self.prune(model, &batches, prune.heads, prune.inner)?;
            }
        }
        let mut task = self.fit(model, &batches, EVALUATIONS, self.work)?;
        task.calibrate()?;
        Ok(task.into_model())
    }

    fn task(&self, model: Model) -> Result<Tagging<'_>> {
        Tagging::new(model, self.recipe, self.teachers.as_ref(), self.dev, self.device)
    }

    fn fit(&self, model: Model, batches: &[&[Passage]], evaluations: usize, folder: &Path) -> Result<Tagging<'_>> {
        let (task, feed, training) = (self.task(model)?, &self.feed, self.recipe.training);
        let schedule = Schedule { steps: batches.len(), rates: training.rates(), seed: training.seed, evaluations };
        let checkpoint = folder.join("checkpoint.safetensors");
        fit(&task, |step, rng| feed.step(batches[step], rng), schedule, Some(&checkpoint))?;
        Ok(task)
    }

    fn prune(&self, mut model: Model, batches: &[&[Passage]], heads: usize, inner: usize) -> Result<Model> {
        eprintln!("pruning each layer to {heads} heads and {inner} inner units");
        let (task, mut importance) = (self.task(model.clone())?, Importance::new(&model));
        let rng = &mut StdRng::seed_from_u64(self.recipe.training.seed);
        for passages in batches.iter().take(IMPORTANCE_BATCHES) {
            let step = self.feed.step(passages, rng)?;
            importance.add(task.backend(), || task.loss(&step).objective);
        }
        importance.prune(&mut model, heads, inner)?;
        Ok(model)
    }
}

/// A hash of all that training depends on, without the names and places of the files.
fn fingerprint<'a>(recipe: &Recipe, corpora: &Corpora, models: impl Iterator<Item = &'a Source>) -> Result<String> {
    let mut hasher = blake3::Hasher::new();
    hasher.update(&serde_json::to_vec(&(recipe, models.map(Source::content_hash).collect::<Result<Vec<_>>>()?))?);
    for (corpus, labelling) in corpora.files() {
        for document in &corpus.documents {
            hasher.update(&serde_json::to_vec(&(labelling, &document.text, &document.sentences, &document.mentions))?);
        }
    }
    Ok(hasher.finalize().to_hex()[..16].to_owned())
}
