//! What the user says about the input.

use std::path::PathBuf;

use dateline_document::Date;

#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// Overrides the language that the input states, and is never changed by detection.
    pub language: Option<String>,
    /// Overrides the date that the input or its path states.
    pub date: Option<Date>,
    /// Overrides the place of publication that the input states.
    pub place: Option<String>,
    /// The collection of every document, and the first part of each id that is made from a path.
    pub collection: Option<String>,
    /// Keeps the labels of HIPE and CoNLL input, as mentions of the stage `input`.
    pub mentions: bool,
    /// With `mentions`: keeps each type's name as the input spells it, where `PER` would become `pers`.
    pub own_types: bool,
    /// With `mentions`: a row whose tag is missing or malformed is an error, where it would count as `O`.
    pub strict_tags: bool,
    /// Keeps the text of each ALTO file with its pages, which the ALTO writer needs.
    pub keep_alto: bool,
    /// Keeps each page's image with it, where one that a browser shows lies beside the OCR.
    pub keep_scans: bool,
    /// Files and folders to leave out of the folders that are read, such as the run's own output.
    pub exclude: Vec<PathBuf>,
}
