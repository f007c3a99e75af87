//! METS: an issue's pages, and which of their words make up each article.

mod assemble;
mod description;
mod structure;

use dateline_document::Date;

/// What a METS file says of an issue. It holds no text yet.
#[derive(Debug, Default)]
pub(crate) struct Issue {
    /// An identifier that is the same wherever the file lies.
    pub persistent_id: Option<String>,
    description: Description,
    /// In the order of the pages.
    pub pages: Vec<PageFile>,
    articles: Vec<Article>,
}

#[derive(Clone, Debug, Default)]
struct Description {
    title: Option<String>,
    /// The title of the newspaper, where `title` is that of one issue.
    host: Option<String>,
    place: Option<String>,
    language: Option<String>,
    date: Option<Date>,
}

#[derive(Debug)]
pub(crate) struct PageFile {
    id: String,
    /// The address of its OCR.
    pub address: String,
    /// The addresses of its other files: images, and other versions of its text.
    pub others: Vec<String>,
}

#[derive(Debug)]
struct Article {
    id: String,
    genre: String,
    description: Description,
    areas: Vec<Area>,
}

/// The words from the element `begin` through the element `end` of one file.
#[derive(Clone, Debug)]
struct Area {
    file: String,
    begin: String,
    end: Option<String>,
}
