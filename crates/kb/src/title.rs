//! The title of a Wikipedia article, by which Wikipedia, Wikidata's sitelinks and DBpedia are joined.

use serde::{Deserialize, Serialize};

/// MediaWiki's limit, in bytes.
const LONGEST: usize = 255;

/// Written `dewiki:Genf`, which is also the id of an article without a QID.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Title(pub String);

impl Title {
    /// Spells `text` as MediaWiki does. `None` for a section, and for a page such as `File:X.png` or `fr:Genève`.
    pub fn new(language: &str, text: &str) -> Option<Self> {
        let is_invalid = |c: char| c.is_control() || "#<>[]{}|".contains(c);
        if text.len() > LONGEST || text.contains(is_invalid) || Self::is_prefixed(text) {
            return None;
        }
        let words: Vec<_> =
            text.split(|c: char| c == '_' || c.is_whitespace()).filter(|word| !word.is_empty()).collect();
        let text = words.join("_");
        let mut letters = text.chars();
        Some(Self(format!("{language}wiki:{}{}", letters.next()?.to_uppercase(), letters.as_str())))
    }

    /// In any language, a namespace's colon has no space after it, and an article's nearly always has.
    pub fn is_prefixed(text: &str) -> bool {
        text.split_once(':').is_some_and(|(_, rest)| !rest.starts_with([' ', '_']))
    }

    pub fn is_id(id: &str) -> bool {
        id.split_once("wiki:")
            .is_some_and(|(language, _)| language.bytes().all(|c| c.is_ascii_lowercase() || c == b'-'))
    }

    pub fn language(&self) -> &str {
        self.0.split_once("wiki:").unwrap_or_default().0
    }

    /// A title without the words in brackets that tell namesakes apart.
    pub fn plain(text: &str) -> &str {
        text.strip_suffix(')').and_then(|text| text.rsplit_once(" (")).map_or(text, |(plain, _)| plain)
    }

    /// Its language, and the name that it gives its subject.
    pub fn name(&self) -> (&str, String) {
        let (language, text) = self.0.split_once("wiki:").unwrap_or_default();
        (language, Self::plain(&text.replace('_', " ")).to_owned())
    }
}
