//! Trains packs for one model. It keeps the encoder and what it learns from source corpora between lessons.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use dateline_adapt::{self as adapt, Adapted};
use dateline_fewshot::{self as fewshot, Teacher};
use dateline_neural::{Model, Runtime, Weights, train::prepare_process};
use dateline_packs::{Example, Lesson, ModelName, Prior, Reader, Trunk, Tuning, sample};
use dateline_segment::Segment;

use crate::bundled;

/// The names of the two priors, in `models/priors` and in the program.
const EXTRACTOR: &str = "extractor";
const GRAPH: &str = "graph";

#[derive(Clone)]
pub struct NamedModel {
    pub name: ModelName,
    pub model: Model,
}

impl NamedModel {
    /// Takes what `--model` does.
    pub fn find(name: Option<&Path>) -> Result<Self> {
        let name = name.unwrap_or(bundled::COMPACT.as_ref());
        let source = bundled::find_model(name)?;
        let name = if source.folder() == name && name.is_dir() { name.canonicalize()? } else { name.to_owned() };
        Ok(Self {
            name: ModelName { name: name.display().to_string(), hash: source.content_hash()? },
            model: source.load()?,
        })
    }
}

pub struct Workshop {
    pub model: NamedModel,
    runtime: Runtime,
    trunk: Option<Trunk>,
    /// By the source and the settings that they were learned with.
    priors: HashMap<String, Weights>,
}

impl Workshop {
    pub fn new(model: NamedModel, runtime: Runtime) -> Result<Self> {
        runtime.device.resolve()?;
        prepare_process(runtime.threads);
        Ok(Self { model, runtime, trunk: None, priors: HashMap::new() })
    }

    /// The trunk, and the prior that `learn` gives on it unless `key` has given one before.
    fn prepare(
        &mut self,
        tuning: Tuning,
        key: String,
        learn: impl FnOnce(&Trunk, Option<Weights>) -> Result<Weights>,
        shipped: &str,
    ) -> Result<(&Trunk, &Weights)> {
        let trunk = match self.trunk.take().filter(|trunk| trunk.tuning() == tuning) {
            Some(trunk) => trunk,
            None => Trunk::new(&self.model.model, tuning, self.runtime.device.resolve()?)?,
        };
        if !self.priors.contains_key(&key) {
            let prior = learn(&trunk, shipped_prior(shipped, &self.model.name)?)?;
            self.priors.insert(key.clone(), prior);
        }
        Ok((self.trunk.insert(trunk), &self.priors[&key]))
    }

    /// Starts from the lesson's source corpus, or else from the extractor that is shipped for the model.
    pub fn teacher(&mut self, lesson: &Lesson<fewshot::Recipe>) -> Result<Teacher<'_>> {
        let Lesson { recipe, source, .. } = lesson;
        let learn = |trunk: &Trunk, shipped: Option<Weights>| {
            if !source.is_empty() {
                eprintln!("training the extractor on the source corpus");
                return fewshot::prime(trunk, *recipe, &read_source(source, recipe.source_words)?);
            }
            Ok(shipped.filter(|_| recipe.fits(&fewshot::Recipe::default())).unwrap_or_else(|| {
                eprintln!("note: no extractor is shipped for this model and these sizes; --source trains one");
                Weights::default()
            }))
        };
        let key = serde_json::to_string(&(EXTRACTOR, source, recipe.for_source()))?;
        let (trunk, prior) = self.prepare(recipe.tuning, key, learn, EXTRACTOR)?;
        let background = [fewshot::background(&lesson.examples)?, lesson.unlabelled.clone()].concat();
        Ok(Teacher { trunk, recipe: *recipe, prior, background })
    }

    /// Whether the source domain's graph is shipped for the model and the recipe.
    pub fn has_graph(&self, recipe: &adapt::Recipe) -> Result<bool> {
        Ok(shipped_prior(GRAPH, &self.model.name)?
            .is_some_and(|graph| adapt::graph_for(&graph, &self.model.model, recipe).is_some()))
    }

    /// Takes the source domain's graph from the lesson's source corpus, or else the one shipped for the model.
    pub fn adapt(&mut self, lesson: &Lesson<adapt::Recipe>) -> Result<(&Trunk, Adapted)> {
        let (Lesson { recipe, source, .. }, model) = (lesson, self.model.model.clone());
        let learn = |trunk: &Trunk, shipped: Option<Weights>| match shipped
            .and_then(|it| adapt::graph_for(&it, &model, recipe))
        {
            _ if !recipe.needs_source() => Ok(Weights::default()),
            _ if !source.is_empty() => {
                eprintln!("learning the source corpus's graph");
                adapt::source_graph(trunk, &read_source(source, adapt::SOURCE_WORDS)?)
            }
            Some(graph) => Ok(graph),
            None => bail!("this recipe needs the text that the model was trained on\nhelp: give it to --source"),
        };
        let key = serde_json::to_string(&(GRAPH, source, recipe.needs_source(), recipe.tuning.taps))?;
        let (trunk, graph) = self.prepare(recipe.tuning, key, learn, GRAPH)?;
        Ok((trunk, adapt::adapt(trunk, lesson, graph)?))
    }

    /// Writes the priors that the program embeds: the extractor and the graph, for the default recipes.
    pub fn write_priors(&self, source: &[PathBuf], folder: &Path) -> Result<()> {
        let (recipe, model_hash) = (fewshot::Recipe::default(), self.model.name.hash.clone());
        let trunk = Trunk::new(&self.model.model, recipe.tuning, self.runtime.device.resolve()?)?;
        let source = read_source(source, recipe.source_words)?;
        let mut extractor = fewshot::prime(&trunk, recipe, &source)?;
        extractor.quantize_linear_layers();
        let graph = adapt::source_graph(&trunk, &sample(&source, adapt::SOURCE_WORDS))?;
        [(EXTRACTOR, extractor), (GRAPH, graph)]
            .into_iter()
            .try_for_each(|(name, weights)| Prior { model_hash: model_hash.clone(), weights }.save(folder, name))
    }
}

fn read_source(paths: &[PathBuf], words: usize) -> Result<Vec<Example>> {
    Reader::new(&Segment::new(), &[]).source(paths, words).context("cannot read the source corpus")
}

/// `None` for any model but the one that the priors were learned for.
fn shipped_prior(name: &str, model: &ModelName) -> Result<Option<Weights>> {
    macro_rules! embedded {
        ($name:literal) => {
            Prior::from_bytes(
                include_bytes!(concat!("../../models/priors/", $name, ".json")),
                include_bytes!(concat!("../../models/priors/", $name, ".safetensors")),
            )
        };
    }
    let prior = if name == EXTRACTOR { embedded!("extractor") } else { embedded!("graph") }?;
    Ok((prior.model_hash == model.hash).then_some(prior.weights))
}
