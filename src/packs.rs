//! Loads the packs of `fewshot` and `adapt`, and starts them on their models.

mod workshop;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use dateline_adapt::Adapt;
use dateline_document::StageName;
use dateline_fewshot::Fewshot;
use dateline_neural::{Probe, Runtime, Seat, start_probes};
use dateline_packs::{Applied, Finder, Lesson, Pack, Settings};
pub use workshop::{NamedModel, Workshop};

/// A pack of `adapt`, and the documents that it is for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Adapter {
    /// `None` for every document whose collection has no adapter of its own.
    pub collection: Option<String>,
    pub pack: PathBuf,
}

impl From<&str> for Adapter {
    /// Reads `PACK` or `COLLECTION=PACK`. A folder whose name has an equals sign is a pack.
    fn from(text: &str) -> Self {
        match text.split_once('=').filter(|_| !Path::new(text).is_dir()) {
            Some((collection, pack)) => Self { collection: Some(collection.trim().to_owned()), pack: pack.into() },
            None => Self { collection: None, pack: text.into() },
        }
    }
}

/// A pack with its model, ready to start.
struct Opened<R, F> {
    pack: Pack<R>,
    finder: F,
    model: NamedModel,
}

impl<R: Settings, F: Finder> Opened<R, F> {
    /// Rebuilds the pack if its model has changed. One of the `known` models is used if it is the pack's.
    fn new(
        (folder, stage): (&Path, StageName),
        known: &mut Vec<NamedModel>,
        runtime: Runtime,
        finder: impl Fn(&Lesson<R>) -> F,
        rebuild: impl Fn(&mut Workshop, &Lesson<R>) -> Result<dateline_neural::Weights>,
    ) -> Result<Self> {
        let (mut pack, place) = (Pack::<R>::open(folder, stage)?, folder.display());
        let model = match known.iter().find(|model| model.name.hash == pack.model.hash) {
            Some(model) => model.clone(),
            None => NamedModel::find(Some(pack.model.name.as_ref()))
                .with_context(|| format!("the pack {place} needs its model; if that has moved, give it to --model"))?,
        };
        known.push(model.clone());
        if model.name.hash != pack.model.hash {
            eprintln!(
                "note: the model {} has changed, so the pack {place} is rebuilt from its examples",
                model.name.name
            );
            let weights = Workshop::new(model.clone(), runtime).and_then(|mut it| rebuild(&mut it, &pack.lesson));
            (pack.weights, pack.model) =
                (weights.with_context(|| format!("cannot rebuild {place}"))?, model.name.clone());
            if let Err(error) = pack.save(folder, stage) {
                eprintln!("note: it will be rebuilt at each start: {error:#}");
            }
        }
        Ok(Self { finder: finder(&pack.lesson), pack, model })
    }

    fn probe(&self) -> Result<Probe> {
        Applied::probe(&self.pack, &self.finder, &self.model.model)
    }

    /// Without a `seat`, the pack gets an encoder of its own.
    fn start(self, seat: Option<Seat>, runtime: Runtime) -> Result<Applied<F>> {
        let seat = match seat {
            Some(seat) => seat,
            None => start_probes(&self.model.model, &[self.probe()?], runtime)?.remove(0),
        };
        Applied::new(&self.pack, self.finder, &self.model.model, seat)
    }
}

/// The packs of `fewshot`, before it is known which of them can share the pass of `recognize`.
pub(crate) struct TypePacks(Vec<(Opened<dateline_fewshot::Recipe, dateline_fewshot::Head>, Option<Seat>)>);

impl TypePacks {
    pub fn open(folders: &[PathBuf], known: &mut Vec<NamedModel>, runtime: Runtime) -> Result<Self> {
        let open = |folder: &PathBuf| {
            let head = |lesson: &Lesson<_>| dateline_fewshot::Head::new(lesson.recipe, &lesson.examples);
            let rebuild = |workshop: &mut Workshop, lesson: &Lesson<_>| {
                let teacher = workshop.teacher(lesson)?;
                Ok(teacher.trunk.export(&teacher.teach(&lesson.examples)?.arrays))
            };
            Ok((Opened::new((folder, StageName::Fewshot), known, runtime, head, rebuild)?, None))
        };
        folders.iter().map(open).collect::<Result<_>>().map(Self)
    }

    /// Hands `start` the probes of the packs on the model with this hash, and seats those packs as it answers.
    pub fn board<T>(&mut self, hash: &str, start: impl FnOnce(&[Probe]) -> Result<(T, Vec<Seat>)>) -> Result<T> {
        let riders: Vec<_> = self.0.iter_mut().filter(|(opened, _)| opened.model.name.hash == hash).collect();
        let (started, seats) = start(&riders.iter().map(|(opened, _)| opened.probe()).collect::<Result<Vec<_>>>()?)?;
        riders.into_iter().zip(seats).for_each(|((_, place), seat)| *place = Some(seat));
        Ok(started)
    }

    /// Packs on one model share one pass over the text.
    pub fn start(&mut self, runtime: Runtime) -> Result<Fewshot> {
        while let Some(model) = self.0.iter().find(|(_, seat)| seat.is_none()).map(|(opened, _)| opened.model.clone()) {
            self.board(&model.name.hash, |probes| Ok(((), start_probes(&model.model, probes, runtime)?)))?;
        }
        Fewshot::new(self.0.drain(..).map(|(opened, seat)| opened.start(seat, runtime)).collect::<Result<_>>()?)
    }
}

pub(crate) fn start_adapters(adapters: &[Adapter], known: &mut Vec<NamedModel>, runtime: Runtime) -> Result<Adapt> {
    let start = |(place, Adapter { collection, pack }): (usize, &Adapter)| {
        ensure!(
            adapters[..place].iter().all(|earlier| earlier.collection != *collection),
            "two adapters are given for {}\nhelp: give each a collection of its own, as --adapter COLLECTION=PACK",
            collection.as_ref().map_or("every document".to_owned(), |name| format!("the collection `{name}`"))
        );
        let head = |lesson: &Lesson<_>| dateline_adapt::Head::new(lesson.recipe, &lesson.examples);
        let rebuild = |workshop: &mut Workshop, lesson: &Lesson<_>| {
            workshop.adapt(lesson).map(|(trunk, adapted)| trunk.export(&adapted.arrays))
        };
        let opened = Opened::new((pack, StageName::Adapt), known, runtime, head, rebuild)?;
        Ok((collection.clone(), opened.start(None, runtime)?))
    };
    adapters.iter().enumerate().map(start).collect::<Result<_>>().map(Adapt::new)
}
