//! The QIDs of a Wikipedia's pages, from the dump of its table `page_props`. They save reading Wikidata's dump.

use std::{
    collections::HashMap,
    io::{BufRead, Read},
    path::Path,
};

use dateline_document::qid;

use crate::{KbError, dump::LONGEST_RECORD, input};

const FORM: &str =
    "of Wikipedia's SQL dumps only page_props is read, under a name like dewiki-latest-page_props.sql.gz";

/// For each language, sorted pairs of page id and item number.
#[derive(Default)]
pub(crate) struct PageItems(HashMap<String, Vec<(u32, u32)>>);

impl PageItems {
    pub fn is_sql(path: &Path) -> bool {
        path.file_name().is_some_and(|name| name.to_string_lossy().to_lowercase().contains(".sql"))
    }

    pub fn read(&mut self, path: &Path) -> Result<(), KbError> {
        let language =
            super::language_of_file(path).ok_or_else(|| KbError::content(path, "its name has no language", FORM))?;
        let (mut input, mut line) = (input::open(path)?, Vec::new());
        let pairs = self.0.entry(language.to_owned()).or_default();
        let known = pairs.len();
        while input.by_ref().take(LONGEST_RECORD).read_until(b'\n', &mut line).map_err(KbError::io(path))? > 0 {
            pairs.extend(line.split(|&byte| byte == b'(').filter_map(pair));
            line.clear();
        }
        pairs.sort_unstable();
        if pairs.len() == known { Err(KbError::content(path, "it gives no page a QID", FORM)) } else { Ok(()) }
    }

    pub(super) fn get(&self, language: &str, page: u32) -> Option<u32> {
        let pairs = self.0.get(language)?;
        pairs.binary_search_by_key(&page, |&(page, _)| page).ok().map(|at| pairs[at].1)
    }
}

/// Reads `799,'wikibase_item','Q72',NULL)`. Inside another value those quotes would be escaped.
fn pair(row: &[u8]) -> Option<(u32, u32)> {
    let (page, rest) = str::from_utf8(row).ok()?.split_once(",'wikibase_item','")?;
    Some((page.parse().ok()?, qid(rest.split_once('\'')?.0)?))
}
