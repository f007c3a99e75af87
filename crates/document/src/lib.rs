//! The document that passes through every stage, and the trait that stages implement.

mod date;
mod document;
mod edit;
mod entities;
mod language;
mod link;
mod mention;
mod offset;
mod source;
mod stage;
mod words;

pub use date::{Date, DateError};
pub use document::{Document, InvalidDocument, LanguageOrigin, Provenance, Schema};
pub use edit::Edit;
pub use entities::{Entities, Entity};
pub use language::language_code;
pub use link::{Candidate, Counts, Evidence, Link, Linking, NameRole, QueryForm, Spelling, Verdicts, qid};
pub use mention::{Mention, Metonymy, PageBox, Part};
pub use offset::{CharOffset, Span, TextIndex};
pub use source::{Hyphenation, Page, Rect, Row, Source, Table, Token, Tokens, Unit};
pub use stage::{Stage, StageError, StageName, StageResult};
pub use words::{Word, words};
