//! The record: a text, where it came from, and what the stages found in it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Date, Mention, Source, Span, TextIndex};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Document {
    #[serde(default)]
    pub schema: Schema,
    /// A later record with the same id replaces this one.
    #[serde(default)]
    pub id: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub collection: Option<String>,
    /// The id of the issue that it was cut from. An issue's documents are read together, and their ids start with this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub issue_id: Option<String>,
    /// The title of the newspaper.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub newspaper: Option<String>,
    /// The place of publication.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub place: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub headline: Option<String>,
    /// What the issue's metadata calls it, in lower case: `article`, `advertisement` and so on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub genre: Option<String>,
    /// An ISO 639 code, of two letters where the language has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub language: Option<String>,
    /// The date of publication.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub date: Option<Date>,
    /// In the page's own spelling. Every offset in the record counts code points of this text.
    pub text: String,
    #[serde(default)]
    pub sentences: Vec<Span>,
    /// In the order of the text.
    #[serde(default)]
    pub mentions: Vec<Mention>,
    #[serde(default)]
    pub provenance: Provenance,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<Source>,
    /// Fields that this version does not know, passed on as they came.
    #[serde(flatten)]
    pub extra: Map<String, Value>,
}

/// The version of the record format, written `dateline/1`. A record of a later major version is refused by name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(into = "String", try_from = "String")]
pub struct Schema;

impl Schema {
    pub const NAME: &str = "dateline/1";
}

impl From<Schema> for String {
    fn from(_: Schema) -> Self {
        Schema::NAME.to_owned()
    }
}

impl TryFrom<String> for Schema {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        if name.split('.').next() == Some(Self::NAME) {
            return Ok(Self);
        }
        Err(format!("the record's schema is `{name}`, and this version of dateline reads `{}`", Self::NAME))
    }
}

/// What produced the record. Models and knowledge bases are named `NAME@HASH`, by a hash of their content.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Provenance {
    /// The file or message that it was read from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub language: Option<LanguageOrigin>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// Whether the model was run on a language that it was not trained for.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unsupported_language: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kb: Option<String>,
    /// Whether it was just cut from an issue of which nothing was missing. Never part of a record.
    #[serde(skip)]
    pub whole_issue: bool,
    /// Fields that this version does not know, passed on as they came.
    #[serde(flatten)]
    pub extra: Map<String, Value>,
}

/// Where a document's language comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum LanguageOrigin {
    /// Set by the user, and never changed.
    Given,
    /// Stated in the file, and kept while it fits the text.
    Metadata,
    Detected,
}

/// Each mention holds a copy of its text, so a small record could otherwise fill the memory.
const MOST_COVERINGS: usize = 16;

/// Offsets that do not fit the document's text.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}; offsets count code points of `text`")]
pub struct InvalidDocument(String);

impl Document {
    pub fn from_text(id: impl Into<String>, text: impl Into<String>) -> Self {
        Self { id: id.into(), text: text.into(), ..Self::default() }
    }

    /// A document whose text is the source's tokens: a line to a line, and an empty line between blocks.
    pub fn from_source(id: impl Into<String>, mut source: Source) -> Self {
        let text = source.tokens.lay_out();
        Self { source: Some(source), ..Self::from_text(id, text) }
    }

    /// Checks what stages rely on: every span lies in the text, and a stated `surface` is the text at its span.
    pub fn validate(&self) -> Result<(), InvalidDocument> {
        let index = TextIndex::new(&self.text);
        let check = |what: &str, span: Span, surface: &str| {
            let place = || format!("the {what} at {}..{}", span.start.0, span.end.0);
            match index.slice(span) {
                None => Err(InvalidDocument(format!("{} is not inside the text", place()))),
                Some(text) if !surface.is_empty() && text != surface => {
                    Err(InvalidDocument(format!("{} is `{surface}`, but the text there is `{text}`", place())))
                }
                Some(_) => Ok(()),
            }
        };
        self.sentences.iter().try_for_each(|&sentence| check("sentence", sentence, ""))?;
        let mut covered = 0;
        for mention in &self.mentions {
            check("mention", mention.span, &mention.surface)?;
            covered += mention.span.len();
            for part in mention.components.iter().chain(&mention.nested) {
                check("part of a mention", part.span, &part.surface)?;
                covered += part.span.len();
            }
        }
        if covered > MOST_COVERINGS * index.end().0.max(1000) {
            return Err(InvalidDocument(format!("the mentions cover the text more than {MOST_COVERINGS} times over")));
        }
        if self.source.as_ref().is_some_and(|source| !source.tokens.fit(index.end())) {
            return Err(InvalidDocument("the source's tokens are out of order or not inside the text".to_owned()));
        }
        Ok(())
    }

    /// Sorts the mentions, and sets their surfaces and boxes from their spans. Call it after adding mentions.
    pub fn anchor_mentions(&mut self) {
        if self.mentions.is_empty() {
            return;
        }
        let index = TextIndex::new(&self.text);
        let surface = |span| index.slice(span).unwrap_or_default().to_owned();
        self.mentions.sort_by_key(|mention| mention.span);
        for mention in &mut self.mentions {
            mention.surface = surface(mention.span);
            for part in mention.components.iter_mut().chain(&mut mention.nested) {
                part.surface = surface(part.span);
            }
            if let Some(source) = &self.source {
                mention.boxes = source.tokens.boxes(mention.span);
            }
        }
    }
}
