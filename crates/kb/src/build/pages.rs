//! What the sources say under the title of an article, until redirects have been followed and its QID is known.

use serde::{Deserialize, Serialize};

use super::{
    BuildOptions, Draft,
    spool::{Merge, Spool},
};
use crate::{KbError, title::Title};

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Page {
    pub item: Option<u32>,
    pub redirect: Option<Title>,
    /// Whether a Wikipedia dump has an article of this title.
    pub is_article: bool,
    /// Whether it is a disambiguation page, or about something that no newspaper names.
    pub is_unwanted: bool,
    pub draft: Draft,
}

impl Merge for Page {
    /// The last QID wins: Wikidata's own sitelinks are read last.
    fn merge(&mut self, later: Self) {
        self.item = later.item.or(self.item);
        self.redirect = self.redirect.take().or(later.redirect);
        self.is_article |= later.is_article;
        self.is_unwanted |= later.is_unwanted;
        self.draft.merge(later.draft);
    }
}

/// Hands each page's draft over under its QID, else under its title. Links to pages that nobody knows are dropped.
pub(super) fn file(pages: Spool<Page>, drafts: &mut Spool<Draft>, options: &BuildOptions) -> Result<(), KbError> {
    let mut followed = Spool::new(options);
    let mut steps = options.steps("following redirects");
    pages.drain(|title, mut page| {
        steps.count();
        // An item may have a redirect as its sitelink, and is then not the target's subject.
        match page.redirect.take().filter(|_| page.item.is_none() && !page.is_article) {
            Some(target) => {
                let title = Title(title.to_owned());
                let Draft { mut aliases, anchors, contexts, .. } = page.draft;
                let (language, name) = title.name();
                aliases.push(language, &name);
                let draft = Draft { aliases, anchors, contexts, ..Draft::default() };
                followed.push(&target.0, &Page { draft, ..Page::default() })
            }
            None => followed.push(title, &page),
        }
    })?;
    let mut steps = options.steps("joining articles to items");
    followed.drain(|title, Page { item, is_article, is_unwanted, mut draft, .. }| {
        steps.count();
        let is_named = item.is_some() && (!draft.anchors.is_empty() || draft.aliases.iter().next().is_some());
        if is_unwanted || !(is_article || is_named || draft.resource.is_some()) {
            return Ok(());
        }
        let title = Title(title.to_owned());
        let (language, name) = title.name();
        draft.titles.push(language, &name);
        drafts.push(&item.map_or(title.0, |number| format!("Q{number}")), &draft)
    })
}
