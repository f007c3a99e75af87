//! Reads a Wikipedia's pages: titles, redirects, disambiguation pages, and the text and context of each link.

mod markup;
mod properties;
mod xml;

use std::{collections::BTreeMap, path::Path};

pub(crate) use self::properties::PageItems;
use self::{
    markup::{Article, Link},
    xml::{Export, RawPage},
};
use super::pipe;
use crate::{
    Builder, Embedder, KbError,
    build::{Note, Page, Sum},
    title::Title,
};

/// How many bytes of an article go into its entity's vector.
const PAGE_BYTES: usize = 4000;
/// The bytes on each side of a link that count as its context: about ten words.
const CONTEXT_BYTES: usize = 70;
const LONGEST_ANCHOR: usize = 100;
/// The headings after which a disambiguation page lists related names, not meanings.
const SEE_ALSO: [&str; 7] =
    ["See also", "Siehe auch", "Voir aussi", "Zie ook", "Katso myös", "Se även", "Voci correlate"];

/// Returns the dump's language.
pub(crate) fn read(builder: &mut Builder, path: &Path, items: &PageItems) -> Result<String, KbError> {
    let mut export = Export::open(path)?;
    let language = match language_of_file(path) {
        Some(named) if named != export.language => {
            tracing::warn!(
                "{}: read as `{named}` by its name, though its header says `{}`",
                path.display(),
                export.language
            );
            named.to_owned()
        }
        _ => export.language.clone(),
    };
    let embedder = builder.embedder();
    let wiki = Wiki { language: &language, items, embedder: embedder.as_ref() };
    let next = || Ok(export.next_page()?.map(|page| page.sized()));
    pipe(next, |page| Ok(wiki.notes(&page.unescaped(path)?)), |notes| builder.take(notes))?;
    Ok(language)
}

/// Wikimedia's files are named like `dewiki-20240301-pages-articles.xml.bz2`.
fn language_of_file(path: &Path) -> Option<&str> {
    let (code, _) = path.file_name()?.to_str()?.split_once("wiki-")?;
    (code.len() == 2 && code.bytes().all(|c| c.is_ascii_lowercase())).then_some(code)
}

struct Wiki<'a> {
    language: &'a str,
    items: &'a PageItems,
    embedder: Option<&'a Embedder>,
}

impl Wiki<'_> {
    fn notes(&self, raw: &RawPage) -> Vec<Note> {
        let Some(title) = Title::new(self.language, &raw.title).filter(|_| raw.is_article) else { return Vec::new() };
        let article = Article::parse(&raw.text);
        let target = |link: &Link<'_>| Title::new(self.language, &link.target.replace("&nbsp;", " "));
        let mut page = Page { item: raw.id.and_then(|id| self.items.get(self.language, id)), ..Page::default() };
        let mut targets: BTreeMap<String, Page> = BTreeMap::new();

        if raw.is_redirect {
            // A redirect to a section names something other than the article's subject.
            page.redirect = article.links.first().and_then(target);
            page.is_unwanted = page.redirect.is_none();
        } else if article.is_disambiguation {
            page.is_unwanted = true;
            let (language, name) = title.name();
            for meaning in meanings(&article).filter_map(target) {
                targets.entry(meaning.0).or_default().draft.aliases.push(language, &name);
            }
        } else {
            page.is_article = true;
            page.draft.page_words =
                Sum::of(self.embedder, &article.text[..article.text.floor_char_boundary(PAGE_BYTES)]);
            for link in article.links.iter().filter(|link| (1..=LONGEST_ANCHOR).contains(&link.text.len())) {
                let Some(target) = target(link) else { continue };
                let draft = &mut targets.entry(target.0).or_default().draft;
                *draft.anchors.entry(article.text[link.text.clone()].to_owned()).or_default() += 1;
                draft.contexts.add(&Sum::of(self.embedder, &context(&article.text, link)));
            }
        }
        let targets = targets.into_iter().map(|(target, page)| Note::page(Title(target), page));
        targets.chain([Note::page(title, page)]).collect()
    }
}

/// The links that begin the entries of a list.
fn meanings<'a>(article: &'a Article<'a>) -> impl Iterator<Item = &'a Link<'a>> {
    let end = SEE_ALSO.iter().filter_map(|heading| article.text.find(heading)).min().unwrap_or(usize::MAX);
    article.links.iter().filter(move |link| {
        let before = article.text[..link.text.start].trim_end_matches([' ', '"', '«', '„']);
        link.text.start < end && before.ends_with(['*', '#'])
    })
}

/// The whole words on both sides of a link, without its own.
fn context(text: &str, link: &Link<'_>) -> String {
    let start = text.floor_char_boundary(link.text.start.saturating_sub(CONTEXT_BYTES));
    let end = text.floor_char_boundary(link.text.end + CONTEXT_BYTES);
    let (before, after) = (&text[start..link.text.start], &text[link.text.end..end]);
    let before = if start > 0 { before.trim_start_matches(char::is_alphabetic) } else { before };
    let after = if end < text.len() { after.trim_end_matches(char::is_alphabetic) } else { after };
    format!("{before} {after}")
}
