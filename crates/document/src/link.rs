//! What the linking stages write on a mention.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Document, Mention, StageError, StageName, StageResult};

/// The most candidates that a record may bring for one mention. Each is compared with all the others.
const MOST_CANDIDATES: usize = 500;

/// The number of a Wikidata id such as `Q71`.
pub fn qid(id: &str) -> Option<u32> {
    id.strip_prefix('Q').filter(|digits| digits.starts_with(|c| matches!(c, '1'..='9')))?.parse().ok()
}

impl Document {
    /// Fails if it has mentions for which no candidates were ever sought: ranking them would give false NILs.
    pub fn require_candidates(&self) -> StageResult {
        let crowded = |mention: &&Mention| mention.candidates.len() + mention.dropped.len() > MOST_CANDIDATES;
        if let Some(Mention { surface, .. }) = self.mentions.iter().find(crowded) {
            return Err(StageError::BadDocument(format!(
                "`{surface}` has more than the limit of {MOST_CANDIDATES} candidates"
            )));
        }
        let sought = self.provenance.kb.is_some() || self.mentions.iter().any(|mention| !mention.candidates.is_empty());
        if sought || self.mentions.is_empty() {
            return Ok(());
        }
        let message =
            "its mentions have no candidates yet\nhelp: run the stage `candidates` before `filter` and `rank`";
        Err(StageError::BadDocument(message.to_owned()))
    }

    /// Also fails if its candidates come from another knowledge base than `kb`, which `stage` is about to read.
    pub fn require_candidates_from(&mut self, kb: &str, stage: StageName) -> StageResult {
        self.require_candidates()?;
        match self.provenance.kb.get_or_insert_with(|| kb.to_owned()) {
            theirs if theirs == kb => Ok(()),
            theirs => Err(StageError::BadDocument(format!(
                "its candidates come from the knowledge base {theirs}, and `{stage}` has {kb}\n\
                 help: give both stages the same --kb, or run `candidates` again"
            ))),
        }
    }
}

impl Mention {
    /// Forgets its links, literal and metonymic. Its candidates stay.
    pub fn unlink(&mut self) {
        self.link = Linking::Pending;
        if let Some(metonymy) = &mut self.metonymic {
            metonymy.link = Linking::Pending;
        }
    }

    /// Takes out all its candidates, dropped ones too, for a stage to sort again.
    pub fn take_candidates(&mut self) -> Vec<Candidate> {
        self.candidates.drain(..).chain(self.dropped.drain(..)).collect()
    }
}

/// The outcome of `rank`. In a record: absent, `null` or an object.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(from = "Option<Link>", into = "Option<Link>")]
pub enum Linking {
    /// Not ranked yet.
    #[default]
    Pending,
    /// The knowledge base has no entity for this mention.
    Nil,
    Linked(Link),
}

impl Linking {
    pub fn is_pending(&self) -> bool {
        matches!(self, Self::Pending)
    }

    pub fn link(&self) -> Option<&Link> {
        match self {
            Self::Linked(link) => Some(link),
            Self::Pending | Self::Nil => None,
        }
    }
}

impl From<Option<Link>> for Linking {
    fn from(link: Option<Link>) -> Self {
        link.map_or(Self::Nil, Self::Linked)
    }
}

impl From<Linking> for Option<Link> {
    fn from(linking: Linking) -> Self {
        linking.link().cloned()
    }
}

/// The entity that a mention names.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Link {
    /// A Wikidata QID, or an id of the user's own authority file.
    pub id: String,
    #[serde(default)]
    pub label: String,
    #[serde(default)]
    pub confidence: f32,
}

/// An entity that a mention may name, or NIL.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Candidate {
    /// The entity's id, or `NIL` for "none in the knowledge base".
    pub id: String,
    /// After `rank`, the probability that this is the answer; what a mention's scores leave of 1 is the probability of
    /// an entity that is not among its candidates. Before `rank`, p(e|m).
    pub score: f32,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub label: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Evidence>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verdicts: Option<Verdicts>,
    /// Why `rank` chose it or not, such as `won on prior`, `lost on lifetime` or `born too late`.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub reason: String,
}

impl Candidate {
    pub const NIL: &str = "NIL";

    pub fn is_nil(&self) -> bool {
        self.id == Self::NIL
    }

    /// Whether `filter` has ruled it out.
    pub fn is_removed(&self) -> bool {
        self.verdicts.as_ref().is_some_and(|verdicts| verdicts.born_too_late)
    }
}

/// How `candidates` found an entity, and how well known it is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Evidence {
    /// The text that was looked up.
    pub query: String,
    pub form: QueryForm,
    pub spelling: Spelling,
    pub role: NameRole,
    /// The cost of reading the mention as the name that was found, in edits a letter.
    #[serde(skip_serializing_if = "is_default")]
    pub distance: f32,
    /// Whether the entity fits a place that the mention adds to its name, as in `Dover, Del.`
    #[serde(skip_serializing_if = "is_default")]
    pub qualified: Option<bool>,
    /// How many documents of the linked corpora give this answer for the query, in a mention of this type.
    #[serde(skip_serializing_if = "is_default")]
    pub count: u32,
    /// p(e|m): that count as a share of all their answers for the query.
    #[serde(skip_serializing_if = "is_default")]
    pub prior: f32,
    #[serde(skip_serializing_if = "is_default")]
    pub counts: Counts,
    /// Its share among the entities of that name: of Wikipedia's links, which is their p(e|m), or else by popularity.
    #[serde(skip_serializing_if = "is_default")]
    pub share: f32,
    /// From 0 for an obscure entity to 1 for the best known.
    #[serde(skip_serializing_if = "is_default")]
    pub popularity: f32,
}

/// How many documents of the linked corpora give an answer for a mention's name, under other conditions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Counts {
    /// In a mention of the same fine type.
    #[serde(skip_serializing_if = "is_default")]
    pub fine_type: u32,
    /// In the same language.
    #[serde(skip_serializing_if = "is_default")]
    pub language: u32,
    /// In the same period, for the name of a state.
    #[serde(skip_serializing_if = "is_default")]
    pub period: u32,
    /// In a mention of another type.
    #[serde(skip_serializing_if = "is_default")]
    pub other_types: u32,
    /// As the metonymic reading.
    #[serde(skip_serializing_if = "is_default")]
    pub metonymic: u32,
}

impl Evidence {
    /// What stands in for the evidence of a candidate that came with the record.
    pub fn given(surface: &str, prior: f32) -> Self {
        Self { query: surface.to_owned(), prior, ..Self::default() }
    }
}

/// What a query is to the mention, the closest first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum QueryForm {
    #[default]
    Whole,
    /// Without titles, functions and words such as "canton of".
    Name,
    /// Without a case ending.
    Uninflected,
    /// Another language's or period's name for the same thing, or an abbreviation spelt out.
    Translated,
    /// A person's surname, where a given name agrees with one of the entity's.
    SurnameAndGivenName,
    /// A person's surname, where an initial does.
    SurnameAndInitial,
    Surname,
    /// The name in a mention nearby, of which this one is a misreading or a short form.
    Neighbour,
    /// Some of its words, or the head of a compound.
    Part,
}

/// How a query differs from the name that it found. Letter case, spaces and punctuation never count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Spelling {
    #[default]
    Same,
    /// By accents or an old spelling.
    Variant,
    /// By one letter that OCR often takes for the other.
    Misread,
    OneEdit,
    TwoEdits,
}

/// What a name is to its entity, the closest first. Knowledge bases store the position: add variants at the end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum NameRole {
    /// Its first name in some language.
    #[default]
    Label,
    Alias,
    Surname,
}

/// What `filter` makes of a candidate. A verdict is absent where a fact that it needs is unknown.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Verdicts {
    /// Whether the entity is of the mention's literal or metonymic type.
    #[serde(rename = "type", skip_serializing_if = "is_default")]
    pub kind: Option<bool>,
    /// The weighted fuzzy ratio, from 0 to 1, of the query and the entity's closest name in the document's language.
    pub name: f32,
    /// Whether it is a person born more than ten years after publication, which removes it.
    #[serde(skip_serializing_if = "is_default")]
    pub born_too_late: bool,
    /// The years from its birth or foundation to publication.
    #[serde(skip_serializing_if = "is_default")]
    pub age: Option<i32>,
    /// The years from its death or end to publication.
    #[serde(skip_serializing_if = "is_default")]
    pub years_dead: Option<i32>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
