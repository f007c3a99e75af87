//! Lays entities and the name index out in a store.

use std::{
    cmp::Reverse,
    collections::HashMap,
    fs::File,
    io::{self, BufWriter},
    ops::Range,
    path::Path,
};

use serde::{Deserialize, Serialize};

use super::{
    BuildOptions,
    entry::Entry,
    sightings::Use,
    spool::{Merge, Spool, failed},
};
use crate::{
    Class, Info, KbError, Kind,
    class::Lineage,
    index::{Extent, Footer, Posting},
    store::StoreWriter,
};

/// A name keeps this many uses: the most often counted, then labels, then the best known. It bounds every look-up.
const POSTINGS: usize = 128;

/// Sitelinks and population.
type Fame = (Option<u32>, Option<u64>);

/// The best uses of one name.
#[derive(Serialize, Deserialize)]
struct Uses(Vec<(Posting, Fame)>);

impl Uses {
    fn keep_best(&mut self) {
        self.0.sort_unstable_by_key(|&(posting, fame)| {
            (Reverse((posting.count, posting.anchors)), posting.role, Reverse(fame), posting)
        });
        self.0.truncate(POSTINGS);
    }
}

impl Merge for Uses {
    fn merge(&mut self, later: Self) {
        self.0.extend(later.0);
        if self.0.len() > 2 * POSTINGS {
            self.keep_best();
        }
    }
}

/// An FST that grows in a temporary file, beside the records that it points to.
type Map = fst::MapBuilder<BufWriter<File>>;

pub(super) struct Writer<'a> {
    options: &'a BuildOptions,
    path: &'a Path,
    store: StoreWriter<&'a File>,
    ids: Map,
    names: Spool<Uses>,
    /// Where the ancestors of each class are listed.
    lineages: HashMap<Class, Extent>,
    pub info: Info,
}

impl<'a> Writer<'a> {
    pub fn new(file: &'a File, path: &'a Path, options: &'a BuildOptions, info: Info) -> Result<Self, KbError> {
        let (store, ids, names) = (StoreWriter::new(file), new_map(options)?, Spool::new(options));
        Ok(Self { options, path, store, ids, names, lineages: HashMap::new(), info })
    }

    /// Entities must come in the order of their ids.
    pub fn add_entity(&mut self, entry: &Entry) -> Result<Extent, KbError> {
        let Entry { entity, vector, classes, postings } = entry;
        let classes: io::Result<Vec<_>> = classes.iter().map(|lineage| self.add_lineage(lineage)).collect();
        let extent = classes.and_then(|classes| append(&mut self.store, &(entity, vector, classes)));
        let extent = extent.map_err(KbError::io(self.path))?;
        self.ids.insert(&entity.id, extent.0).map_err(failed(&self.options.scratch))?;
        for (key, posting) in postings {
            let posting = Posting { entity: Some(extent), ..*posting };
            self.names.push(key, &Uses(vec![(posting, (entity.sitelinks, entity.population))]))?;
            self.info.anchors += u64::from(posting.anchors);
        }

        let info = &mut self.info;
        info.entities += 1;
        info.persons += usize::from(entity.kind == Some(Kind::Person));
        info.places += usize::from(entity.kind == Some(Kind::Place));
        info.organizations += usize::from(entity.kind == Some(Kind::Organization));
        info.popularity |= entity.sitelinks.is_some() || entity.population.is_some();
        Ok(extent)
    }

    fn add_lineage(&mut self, lineage: &Lineage) -> io::Result<Extent> {
        if let Some(&extent) = self.lineages.get(&lineage.ancestors[0]) {
            return Ok(extent);
        }
        let extent = append(&mut self.store, &lineage.ancestors)?;
        self.lineages.insert(lineage.ancestors[0], extent);
        Ok(extent)
    }

    pub fn add_use(&mut self, used: &Use, entity: Option<Extent>, count: u32) -> Result<(), KbError> {
        let posting = Posting { entity, spelling: used.spelling, count, anchors: 0, kind: used.kind, role: used.role };
        self.names.push(&used.key, &Uses(vec![(posting, Fame::default())]))
    }

    /// `former_ids` must be sorted.
    pub fn finish<'i>(self, former_ids: impl Iterator<Item = (&'i String, Extent)>) -> Result<(), KbError> {
        let Self { options, path, mut store, ids, names: uses, mut info, .. } = self;
        let mut steps = options.steps("indexing names");
        let mut names = new_map(options)?;
        uses.drain(|key, mut uses| {
            steps.count();
            uses.keep_best();
            let list: Vec<Posting> = uses.0.iter().map(|&(posting, _)| posting).collect();
            info.names += 1;
            let extent = append(&mut store, &list).map_err(KbError::io(path))?;
            names.insert(key, extent.0).map_err(failed(&options.scratch))
        })?;
        let mut former = new_map(options)?;
        let former_ids = former_ids.map(|(id, extent)| (id, extent.0));
        former.extend_iter(former_ids).map_err(failed(&options.scratch))?;

        let finish = || {
            let ids = append_map(&mut store, ids)?;
            let (former_ids, names) = (append_map(&mut store, former)?, append_map(&mut store, names)?);
            store.finish(&serde_json::to_vec(&Footer { info, ids, former_ids, names, has_classes: true })?)
        };
        finish().map_err(KbError::io(path))
    }
}

fn new_map(options: &BuildOptions) -> Result<Map, KbError> {
    let file = tempfile::tempfile_in(&options.scratch).map_err(failed(&options.scratch))?;
    Map::new(BufWriter::new(file)).map_err(failed(&options.scratch))
}

fn append_map(store: &mut StoreWriter<&File>, map: Map) -> io::Result<Range<usize>> {
    store.append_file(map.into_inner().map_err(io::Error::other)?.into_inner()?)
}

fn append(store: &mut StoreWriter<&File>, record: &impl Serialize) -> io::Result<Extent> {
    Extent::new(store.append(&postcard::to_vec(record).map_err(io::Error::other)?)?)
}
