//! Loads the stages that the options ask for, and wires them together.

use std::{cell::OnceCell, path::PathBuf, sync::Arc};

use anyhow::{Context, Result, ensure};
use dateline_candidates::Candidates;
use dateline_document::{Document, Stage, StageName, StageResult};
use dateline_filter::Filter;
use dateline_kb::{KnowledgeBase, sparql::Remote};
use dateline_neural::{Runtime, Usage};
use dateline_rank::{Corrections, Rank, RankOptions, Ranker};
use dateline_recognize::Recognize;
use dateline_segment::Segment;
use dateline_stream::{Failure, Outcomes, Stages};

use crate::{
    apart::TaughtApart,
    bundled,
    packs::{Adapter, NamedModel, TypePacks, start_adapters},
};

/// What to run, and with what. The default is every stage with the embedded model and knowledge base.
#[derive(Clone, Debug)]
pub struct Options {
    /// They run in the order of [`StageName::ALL`], whatever their order here.
    pub stages: Vec<StageName>,
    /// `compact`, `large`, a model's folder, or a checkpoint's name on the Hugging Face Hub.
    pub model: Option<PathBuf>,
    /// A knowledge base's folder.
    pub kb: Option<PathBuf>,
    pub link: LinkOptions,
    /// The SPARQL endpoints that `filter` asks for facts.
    pub remote: Remote,
    /// The folders of packs that `teach` wrote.
    pub types: Vec<PathBuf>,
    pub adapters: Vec<Adapter>,
    pub runtime: Runtime,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            stages: StageName::ALL.into(),
            model: None,
            kb: None,
            link: LinkOptions::default(),
            remote: Remote::default(),
            types: Vec::new(),
            adapters: Vec::new(),
            runtime: Runtime::default(),
        }
    }
}

impl Options {
    /// A user's knowledge base also gets the counts that the starter learned from the training corpora.
    pub fn open_kb(&self) -> Result<KnowledgeBase> {
        let Some(folder) = &self.kb else { return bundled::starter() };
        let kb = KnowledgeBase::open(folder)?;
        Ok(if cfg!(feature = "bundled") { kb.with_counts_of(&bundled::starter()?) } else { kb })
    }
}

/// How `rank` decides.
#[derive(Clone, Debug, Default)]
pub struct LinkOptions {
    /// A ranker's folder, or `paper` for the order of paper 001.
    pub ranker: Option<PathBuf>,
    /// A link that is less likely than this gives way to NIL.
    pub min_confidence: Option<f32>,
    /// A table of a curator's fixes.
    pub corrections: Option<PathBuf>,
}

/// Loaded stages. Any number of threads may use one pipeline at once.
pub struct Pipeline {
    stages: Stages,
    recognize: Option<Arc<Recognize>>,
    candidates: Option<Arc<Candidates>>,
    filter: Option<Arc<Filter>>,
    rank: Option<Arc<Rank>>,
    threads: usize,
}

impl Pipeline {
    /// Loads only what the chosen stages need.
    pub fn new(options: &Options) -> Result<Self> {
        ensure!(!options.stages.is_empty(), "there is no stage to run");
        let opened = OnceCell::new();
        let kb = || match opened.get() {
            Some(kb) => Ok(KnowledgeBase::clone(kb)),
            None => options.open_kb().map(|kb| opened.get_or_init(|| kb).clone()),
        };

        let (runtime, runs) = (options.runtime, |name| options.stages.contains(&name));
        let types = if runs(StageName::Fewshot) { &options.types[..] } else { &[] };
        let adapters = if runs(StageName::Adapt) { &options.adapters[..] } else { &[] };
        // A pack whose model has moved finds it under `--model`. Otherwise the first model is that of `recognize`.
        let mut models = Vec::new();
        if runs(StageName::Recognize) || (options.model.is_some() && types.len() + adapters.len() > 0) {
            runtime.device.resolve()?;
            models.push(NamedModel::find(options.model.as_deref())?);
        }
        let mut type_packs = TypePacks::open(types, &mut models, runtime)?;

        let (mut stages, mut recognize) = (Vec::<Arc<dyn Stage>>::new(), None);
        let (mut candidates, mut filter, mut rank) = (None, None, None);
        for name in StageName::ALL.into_iter().filter(|name| options.stages.contains(name)) {
            stages.push(match name {
                StageName::Segment => Arc::new(Segment::new()),
                StageName::Recognize => {
                    let NamedModel { name, model } = &models[0];
                    let started =
                        type_packs.board(&name.hash, |probes| Recognize::start(model, &name.hash, probes, runtime));
                    recognize.insert(Arc::new(started.with_context(|| format!("the model {}", name.name))?)).clone()
                }
                StageName::Fewshot if !types.is_empty() => Arc::new(type_packs.start(runtime)?),
                StageName::Adapt if !adapters.is_empty() => Arc::new(start_adapters(adapters, &mut models, runtime)?),
                StageName::Fewshot | StageName::Adapt => Arc::new(PassOn(name)),
                StageName::Candidates => {
                    Arc::new(TaughtApart(candidates.insert(Arc::new(Candidates::new(kb()?))).clone()))
                }
                StageName::Filter => filter.insert(Arc::new(Filter::with_remote(kb()?, &options.remote)?)).clone(),
                StageName::Rank => {
                    Arc::new(TaughtApart(rank.insert(Arc::new(open_rank(kb()?, &options.link)?)).clone()))
                }
            });
        }
        Ok(Self { stages: Stages::new(stages), recognize, candidates, filter, rank, threads: options.runtime.threads })
    }

    /// Adds a stage of your own. It runs after the stages that are named as it is, and before those that come later.
    ///
    /// ```
    /// use dateline::{Document, Options, Pipeline, Stage, StageName, StageResult};
    ///
    /// /// Keeps only places, so that nothing else is looked up.
    /// struct PlacesOnly;
    ///
    /// impl Stage for PlacesOnly {
    ///     fn name(&self) -> StageName {
    ///         StageName::Recognize
    ///     }
    ///
    ///     fn process(&self, documents: &mut [Document]) -> Vec<StageResult> {
    ///         documents.iter_mut().for_each(|document| document.mentions.retain(|mention| mention.kind == "loc"));
    ///         vec![Ok(()); documents.len()]
    ///     }
    /// }
    ///
    /// let pipeline = Pipeline::new(&Options::default())?.with_stage(PlacesOnly);
    /// let document = pipeline.annotate(Document::from_text("note", "Mr. Brown has arrived from Paris."))?;
    ///
    /// let [mention] = &document.mentions[..] else { panic!("there is one place") };
    /// assert_eq!(mention.link.link().map(|link| link.id.as_str()), Some("Q90"));
    /// # anyhow::Ok(())
    /// ```
    #[must_use]
    pub fn with_stage(self, stage: impl Stage + 'static) -> Self {
        Self { stages: self.stages.with(Arc::new(stage)), ..self }
    }

    pub fn stages(&self) -> &Stages {
        &self.stages
    }

    /// What the model has computed so far, if one is loaded.
    pub fn usage(&self) -> Option<Usage> {
        self.recognize.as_ref().map(|recognize| recognize.usage())
    }

    /// How often a name's candidates or an endpoint's answer were in a cache, and how often not.
    pub fn cache_usage(&self) -> (u64, u64) {
        let names = self.candidates.as_ref().map(|candidates| candidates.cache_usage()).unwrap_or_default();
        let facts = self.filter.as_ref().map(|filter| filter.cache_usage()).unwrap_or_default();
        (names.0 + facts.0, names.1 + facts.1)
    }

    /// A line for each correction that has matched no mention so far.
    pub fn unmatched_corrections(&self) -> Vec<String> {
        self.rank.as_ref().map(|rank| rank.corrections().unmatched()).unwrap_or_default()
    }

    /// Whether `rank` runs, and would have to do without this place of publication.
    pub fn lacks_place(&self, place: &str) -> bool {
        self.rank.as_ref().is_some_and(|rank| !rank.can_locate(place))
    }

    /// Takes a sentence through the stages that hold a model, since a device's first batch is slow. Gives the name and
    /// hash of the recognition model, if that has run.
    pub fn warm_up(&self) -> Result<Option<String>, Failure> {
        let stages = self.stages.starting_at(StageName::Recognize).ending_at(StageName::Adapt);
        let sample = Document::from_text("warm-up", "Mr. Brown left Paris for London on Monday.");
        Ok(stages.run_one(sample)?.provenance.model)
    }

    /// Takes one document through the stages.
    pub fn annotate(&self, document: Document) -> Result<Document> {
        document.validate()?;
        Ok(self.stages.run_one(document)?)
    }

    /// Gives one outcome for each item of `input`, in order, holding only a few documents at a time.
    ///
    /// Documents that do not come from a reader must pass [`Document::validate`].
    pub fn stream<E: Send + 'static>(
        &self,
        input: impl Iterator<Item = Result<Document, E>> + Send + 'static,
    ) -> Outcomes<E> {
        self.stages.stream(input, self.threads)
    }
}

fn open_rank(kb: KnowledgeBase, options: &LinkOptions) -> Result<Rank> {
    let paper_order = options.ranker.as_deref().is_some_and(|ranker| ranker == "paper");
    let folder = options.ranker.as_deref().filter(|_| !paper_order);
    let ranker = folder.map_or_else(|| Ok(Ranker::bundled()), Ranker::open)?;
    let min_confidence = options.min_confidence.unwrap_or(if paper_order { 0.0 } else { RankOptions::MIN_CONFIDENCE });
    ensure!((0.0..=1.0).contains(&min_confidence), "--min-confidence is {min_confidence}, and must be from 0 to 1");
    let corrections = options.corrections.as_deref().map(|path| Corrections::read(path, &kb)).transpose()?;
    Ok(Rank::new(kb, RankOptions { ranker, paper_order, min_confidence })
        .with_corrections(corrections.unwrap_or_default()))
}

/// A stage that has no pack to apply. It keeps its place, so that the topics are the same with and without one.
struct PassOn(StageName);

impl Stage for PassOn {
    fn name(&self) -> StageName {
        self.0
    }

    fn process(&self, documents: &mut [Document]) -> Vec<StageResult> {
        vec![Ok(()); documents.len()]
    }
}
