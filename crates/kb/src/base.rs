//! An open knowledge base: look-ups by id and by name.

use std::{path::Path, sync::Arc};

use dateline_document::{NameRole, Spelling};

use crate::{
    Class, Entity, Info, KbError, Kind, fuzzy,
    index::{Extent, Index, Posting},
    name,
    store::{FORMAT, Store},
};

/// Cheap to clone, and shared by any number of threads and processes.
#[derive(Clone)]
pub struct KnowledgeBase {
    main: Arc<Index>,
    /// Another one, of which only the corpus counts are used.
    learned: Option<Arc<Index>>,
    id: Arc<str>,
}

/// One use of a name. An entity has several if a table and a corpus both know the name, or in several spellings.
#[derive(Clone, Debug, PartialEq)]
pub struct Hit<'a> {
    /// `None` stands for the mentions that a corpus left without a link.
    pub entity: Option<Entity<&'a str>>,
    pub spelling: Spelling,
    pub role: NameRole,
    /// How often a corpus has it; 0 for a name from a table.
    pub count: u32,
    /// How often Wikipedia has it as the text of a link.
    pub anchors: u32,
    /// The type that the corpus gave those mentions.
    pub kind: Option<Kind>,
}

impl KnowledgeBase {
    /// The file in a knowledge base's folder.
    pub const FILE: &str = "kb.bin";
    pub const FORMAT: u32 = FORMAT;

    /// Maps the folder's file. Damage deep in a file of over 64 MiB is reported by the look-up that meets it.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self, KbError> {
        let folder = folder.as_ref();
        let file = folder.join(Self::FILE);
        if !file.is_file() {
            let cause = match folder.metadata() {
                Err(error) => error.to_string(),
                Ok(metadata) if metadata.is_dir() => format!("it holds no {}", Self::FILE),
                Ok(_) => "it is not a folder".to_owned(),
            };
            return Err(KbError::Missing { path: folder.to_owned(), cause });
        }
        Self::new(Store::map(&file)?)
    }

    /// Reads the bytes of a folder's [`Self::FILE`], such as `include_bytes!` gives.
    pub fn embedded(bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Result<Self, KbError> {
        Self::new(Store::new(bytes, format!("the embedded {}", Self::FILE))?)
    }

    fn new(store: Store) -> Result<Self, KbError> {
        let main = Index::new(store)?;
        Ok(Self { id: main.id().into(), main: Arc::new(main), learned: None })
    }

    /// Adds the p(e|m) counts of `other`, and the entities that they link to, if both have Wikidata's ids.
    pub fn with_counts_of(self, other: &Self) -> Self {
        let (ours, theirs) = (self.main.id(), other.main.id());
        if !self.info().wikidata || !other.info().wikidata || ours == theirs {
            return self;
        }
        Self { main: self.main, learned: Some(other.main.clone()), id: format!("{ours}+{theirs}").into() }
    }

    /// `NAME@HASH`, for a record's provenance. Counts from another one follow after a `+`.
    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn info(&self) -> &Info {
        &self.main.footer.info
    }

    /// The size of its file in bytes.
    pub fn size(&self) -> usize {
        self.main.store.size()
    }

    /// Checks every byte.
    pub fn verify(&self) -> Result<(), KbError> {
        self.main.store.verify()
    }

    /// The entity that has `id`, or that it was merged into.
    pub fn entity(&self, id: &str) -> Result<Option<Entity<&str>>, KbError> {
        let mut entity = self.main.entity(id)?.map(|(entity, _)| entity);
        let learned = self.learned.as_ref().map(|index| index.entity(id)).transpose()?.flatten();
        if let Some(learned) = learned.map(|(entity, _)| entity).filter(|learned| learned.links > 0) {
            match &mut entity {
                Some(entity) => entity.fill_from(learned),
                None => entity = Some(learned),
            }
        }
        Ok(entity)
    }

    /// The entity's vector, of length 127, in the space of the word vectors that [`Info::vectors`] names.
    pub fn vector(&self, id: &str) -> Result<Option<&[i8]>, KbError> {
        for index in self.indexes() {
            if let Some((_, vector @ [_, ..])) = index.entity(id)? {
                return Ok(Some(bytemuck::cast_slice(vector)));
            }
        }
        Ok(None)
    }

    /// The entity's classes in Wikidata and DBpedia, with all their ancestors. One from a table has none.
    pub fn classes(&self, id: &str) -> Result<Vec<Class>, KbError> {
        self.main.classes(id)
    }

    /// The uses of `name`, whatever their case, spaces, punctuation, accents and old spellings.
    pub fn lookup(&self, name: &str) -> Result<Vec<Hit<'_>>, KbError> {
        let (key, fingerprint) = (name::key(name), name::fingerprint(name));
        let spelling =
            |posting: &Posting| if posting.spelling == fingerprint { Spelling::Same } else { Spelling::Variant };
        let mut hits = Vec::new();
        for index in self.indexes() {
            if let Some(list) = index.names()?.get(&key)? {
                self.collect(index, list, spelling, &mut hits)?;
            }
        }
        Ok(hits)
    }

    /// The uses of the names that are an edit or two from `name`. Far slower than [`Self::lookup`].
    pub fn lookup_near(&self, name: &str) -> Result<Vec<Hit<'_>>, KbError> {
        let key = name::key(name);
        let mut hits = Vec::new();
        for index in self.indexes() {
            for (list, spelling) in fuzzy::near(&index.names()?, key.as_bytes())? {
                self.collect(index, list, |_| spelling, &mut hits)?;
            }
        }
        Ok(hits)
    }

    fn indexes(&self) -> impl Iterator<Item = &Arc<Index>> {
        [&self.main].into_iter().chain(&self.learned)
    }

    fn collect<'a>(
        &'a self,
        index: &'a Arc<Index>,
        list: u64,
        spelling: impl Fn(&Posting) -> Spelling,
        hits: &mut Vec<Hit<'a>>,
    ) -> Result<(), KbError> {
        let postings: Vec<Posting> = index.record(Extent(list))?;
        for posting in postings.iter().filter(|posting| posting.count > 0 || Arc::ptr_eq(index, &self.main)) {
            let mut entity: Option<Entity<&str>> = posting.entity.map(|extent| index.record(extent)).transpose()?;
            if let (Some(found), Some(_)) = (&entity, &self.learned) {
                entity = self.entity(found.id)?;
            }
            let Posting { role, count, anchors, kind, .. } = *posting;
            hits.push(Hit { entity, spelling: spelling(posting), role, count, anchors, kind });
        }
        Ok(())
    }
}
