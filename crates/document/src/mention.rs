//! A name in the text, with all six layers of the HIPE scheme.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Candidate, Linking, Rect, Span};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Mention {
    #[serde(flatten)]
    pub span: Span,
    /// The document's text from `start` to `end`.
    #[serde(default)]
    pub surface: String,
    /// The literal type: `pers`, `loc`, `org`, `prod`, `time`, or one of the model's own.
    #[serde(rename = "type")]
    pub kind: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fine_type: Option<String>,
    /// The probability that this span and type are both right.
    #[serde(default)]
    pub confidence: f32,
    /// The stage that found it, or `input` for a mention that came with the document.
    #[serde(default = "Mention::input_stage")]
    pub stage: String,
    /// Where it stands on the page: one box for each line that it touches.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub boxes: Vec<PageBox>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub metonymic: Option<Metonymy>,
    /// Its name, title, function and so on.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub components: Vec<Part>,
    /// Other names inside it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub nested: Vec<Part>,
    /// `null` when the knowledge base has no entity for it; absent before `rank`.
    #[serde(default, skip_serializing_if = "Linking::is_pending")]
    pub link: Linking,
    /// After `rank`, the five best at most, the best first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub candidates: Vec<Candidate>,
    /// The candidates that `filter` removed or `rank` placed below the five best.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub dropped: Vec<Candidate>,
    /// Fields that this version does not know, passed on as they came.
    #[serde(flatten)]
    pub extra: Map<String, Value>,
}

impl Mention {
    /// The `stage` of a mention that came with the document.
    pub const INPUT: &str = "input";

    fn input_stage() -> String {
        Self::INPUT.to_owned()
    }
}

/// What a name stands for when that is not what it literally names, as a capital stands for its government.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Metonymy {
    #[serde(rename = "type")]
    pub kind: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fine_type: Option<String>,
    #[serde(default, skip_serializing_if = "Linking::is_pending")]
    pub link: Linking,
}

/// A typed span inside a mention.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Part {
    #[serde(flatten)]
    pub span: Span,
    #[serde(default)]
    pub surface: String,
    #[serde(rename = "type")]
    pub kind: String,
}

/// A rectangle on one page, in that page's unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct PageBox {
    /// The `number` of the page.
    pub page: u32,
    #[serde(flatten)]
    pub rect: Rect,
}
