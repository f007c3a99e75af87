//! Gathers what the sources say of each entity, sorting on disk, and writes it out as a knowledge base.

mod draft;
mod entry;
mod names;
mod options;
mod pages;
mod partial;
mod sightings;
mod spool;
mod vector;
mod write;

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    mem,
    path::{Path, PathBuf},
};

use dateline_document::qid;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub(crate) use self::{draft::Draft, pages::Page, vector::Sum};
use self::{draft::Settled, entry::Entry, options::Steps, sightings::Sightings, spool::Spool, write::Writer};
pub use self::{
    options::{BuildOptions, Progress, Selection},
    sightings::Sighting,
    vector::Embedder,
};
use crate::{
    Entity, Info, KbError, KnowledgeBase,
    class::{Lesson, Taxonomy},
    dump::{self, wikipedia::PageItems},
    table,
    title::Title,
};

/// How many entities have their vectors and keys computed at once, on all cores.
const BATCH: usize = 2048;
/// An id is followed through this many merges at most.
const MERGES: usize = 8;

/// Files, each plain or compressed with gzip or bzip2.
#[derive(Clone, Debug, Default)]
pub struct Dumps {
    /// Wikidata's JSON.
    pub wikidata: Vec<PathBuf>,
    /// The XML of any language's Wikipedia, and the SQL of its table `page_props`.
    pub wikipedia: Vec<PathBuf>,
    /// RDF: DBpedia's data sets and ontology, and `owl:sameAs` between Wikidata's merged items.
    pub rdf: Vec<PathBuf>,
}

/// One thing that a dump or an endpoint says.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Note {
    Draft(String, Box<Draft>),
    Page(Title, Box<Page>),
    Lesson(Lesson),
    /// A former id and the survivor's.
    Merge(String, String),
}

impl Note {
    pub fn draft(id: String, draft: Draft) -> Self {
        Self::Draft(id, Box::new(draft))
    }

    pub fn page(title: Title, page: Page) -> Self {
        Self::Page(title, Box::new(page))
    }
}

/// The same sources, added in the same order, give the same bytes.
///
/// A fact comes from the first of these that has it: tables, DBpedia, Wikidata, corpora.
pub struct Builder {
    options: BuildOptions,
    drafts: Spool<Draft>,
    pages: Spool<Page>,
    taxonomy: Taxonomy,
    reading: Steps,
    /// The survivor of each id that was merged into another.
    merges: BTreeMap<String, String>,
    sightings: Sightings,
    contexts: HashMap<String, Sum>,
    sources: Vec<String>,
}

impl Default for Builder {
    fn default() -> Self {
        Self::new(BuildOptions::default())
    }
}

impl Builder {
    pub fn new(options: BuildOptions) -> Self {
        Self {
            drafts: Spool::new(&options),
            pages: Spool::new(&options),
            taxonomy: Taxonomy::default(),
            reading: options.steps("reading"),
            merges: BTreeMap::new(),
            sightings: Sightings::default(),
            contexts: HashMap::new(),
            sources: Vec::new(),
            options,
        }
    }

    /// An id that comes again gains the new names, and the facts that it lacked.
    pub fn add_entity(&mut self, entity: Entity) -> Result<(), KbError> {
        self.reading.count();
        self.drafts.push(&entity.id.clone(), &Draft { listed: Some(entity), ..Draft::default() })
    }

    /// Notes that the entity `former` has become part of `survivor`.
    pub fn add_merge(&mut self, former: String, survivor: &str) {
        if former != survivor {
            self.merges.entry(former).or_insert_with(|| survivor.to_owned());
        }
    }

    pub fn add_table(&mut self, path: &Path) -> Result<(), KbError> {
        self.add_source(path);
        table::read(path, |row| {
            row.former_ids.into_iter().for_each(|former| self.add_merge(former, &row.entity.id));
            self.add_entity(row.entity)
        })
    }

    /// Takes all the dumps in one call, since what is needed of Wikidata depends on the others.
    pub fn add_dumps(&mut self, dumps: &Dumps) -> Result<(), KbError> {
        // A mistyped name must not show only after hours of reading.
        for path in dumps.wikidata.iter().chain(&dumps.wikipedia).chain(&dumps.rdf) {
            path.metadata().map_err(KbError::io(path))?;
        }
        let (mut selection, mut items, mut wikis) = (self.options.selection.clone(), PageItems::default(), Vec::new());
        let (tables, exports): (Vec<_>, Vec<_>) = dumps.wikipedia.iter().partition(|path| PageItems::is_sql(path));
        for path in tables {
            self.add_source(path);
            items.read(path)?;
        }
        for path in exports {
            self.add_source(path);
            wikis.push(dump::wikipedia::read(self, path, &items)?);
        }
        drop(items);
        for language in &wikis {
            if !selection.languages.contains(language) {
                selection.languages.push(language.clone());
            }
        }
        for path in &dumps.rdf {
            self.add_source(path);
            wikis.extend(dump::dbpedia::read(self, path, &selection)?);
        }
        wikis.sort_unstable();
        wikis.dedup();
        dumps.wikidata.iter().try_for_each(|path| {
            self.add_source(path);
            dump::wikidata::read(self, path, &selection, &wikis)
        })
    }

    /// Takes in what one record says.
    pub(crate) fn take(&mut self, notes: Vec<Note>) -> Result<(), KbError> {
        self.reading.count();
        for note in notes {
            match note {
                Note::Draft(id, draft) => self.drafts.push(&id, &draft)?,
                Note::Page(title, page) => self.pages.push(&title.0, &page)?,
                Note::Lesson(lesson) => self.taxonomy.learn(lesson),
                Note::Merge(former, survivor) => self.add_merge(former, &survivor),
            }
        }
        Ok(())
    }

    pub(crate) fn embedder(&self) -> Option<Embedder> {
        self.options.embedder.clone()
    }

    /// Counts one mention of a linked corpus.
    pub fn add_sighting(&mut self, sighting: &Sighting<'_>) {
        self.sightings.add(sighting);
        if let Some(id) = sighting.id {
            let context = Sum::of(self.options.embedder.as_ref(), sighting.context);
            self.contexts.entry(id.to_owned()).or_default().add(&context);
        }
    }

    /// Notes a file's name, without its folder, among the sources.
    pub fn add_source(&mut self, path: &Path) {
        let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned();
        self.reading = self.options.steps(&format!("reading {name}"));
        self.sources.push(name);
    }

    /// Writes the knowledge base into `folder`, whose name it takes.
    ///
    /// One that is already there is replaced in a single step, once the new one is whole. Those who have it open keep
    /// the old one, and other files in the folder stay.
    pub fn write(self, folder: &Path) -> Result<KnowledgeBase, KbError> {
        let Self { options, mut drafts, pages, mut taxonomy, merges, sightings, mut contexts, sources, .. } = self;
        pages::file(pages, &mut drafts, &options)?;
        for entity in sightings.entities() {
            let (id, contexts) = (entity.id.clone(), contexts.remove(&entity.id).unwrap_or_default());
            drafts.push(&id, &Draft { sighted: Some(entity), contexts, ..Draft::default() })?;
        }
        if drafts.is_empty() {
            return Err(KbError::Empty);
        }
        let drafts = apply_merges(drafts, &merges, &options)?;

        let file = partial::create(folder).map_err(KbError::io(folder))?;
        let name = folder.canonicalize().map_err(KbError::io(folder))?;
        let name = name.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let vectors = options.embedder.as_ref().map(|embedder| embedder.id.clone());
        let info =
            Info { name, sources, vectors, mentions: sightings.mentions, own_ids: options.own_ids, ..Info::default() };
        let mut writer = Writer::new(file.as_file(), file.path(), &options, info)?;
        let survivors: HashSet<&str> = merges.values().map(String::as_str).collect();
        let (mut extents, mut qids) = (HashMap::new(), 0);
        let mut write_all = |batch: Vec<Settled>| -> Result<(), KbError> {
            let entries: Vec<_> = batch.into_par_iter().map(|it| Entry::new(it, options.embedder.as_ref())).collect();
            for entry in entries {
                let (extent, Entity { id, links, .. }) = (writer.add_entity(&entry)?, entry.entity);
                qids += usize::from(qid(&id).is_some());
                writer.info.articles_without_qid += usize::from(Title::is_id(&id));
                if links > 0 || survivors.contains(&*id) {
                    extents.insert(id, extent);
                }
            }
            Ok(())
        };
        let (mut batch, mut steps) = (Vec::new(), options.steps("writing entities"));
        drafts.drain(|id, draft| {
            steps.count();
            batch.extend(draft.settle(id, &mut taxonomy, &options.selection.keep));
            if batch.len() < BATCH { Ok(()) } else { write_all(mem::take(&mut batch)) }
        })?;
        write_all(batch)?;
        let info = &mut writer.info;
        if info.entities == 0 {
            return Err(KbError::Empty);
        }
        info.wikidata = !options.own_ids && qids > 0 && qids + info.articles_without_qid == info.entities;

        let extent = |id: &str| extents.get(survivor(&merges, id)).copied();
        for (used, &count) in &sightings.uses {
            writer.add_use(used, used.id.as_deref().and_then(extent), count)?;
        }
        writer.finish(merges.keys().filter_map(|former| Some((former, extent(former)?))))?;
        partial::commit(file, folder).map_err(KbError::io(folder))?;
        KnowledgeBase::open(folder)
    }
}

/// Ids that were merged into each other in a circle stay apart.
fn survivor<'a>(merges: &'a BTreeMap<String, String>, id: &'a str) -> &'a str {
    let chain = std::iter::successors(Some(id), |id| merges.get(*id).map(String::as_str));
    chain.take(MERGES).find(|id| !merges.contains_key(*id)).unwrap_or(id)
}

fn apply_merges(
    drafts: Spool<Draft>,
    merges: &BTreeMap<String, String>,
    options: &BuildOptions,
) -> Result<Spool<Draft>, KbError> {
    if merges.is_empty() {
        return Ok(drafts);
    }
    let mut merged = Spool::new(options);
    drafts.drain(|id, draft| {
        let survivor = survivor(merges, id);
        merged.push(survivor, &Draft { is_former: survivor != id, ..draft })
    })?;
    Ok(merged)
}
