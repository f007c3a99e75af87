//! The parts of Wikibase's JSON that are read. The rest, which is most of it, is skipped unparsed.

use std::{borrow::Cow, fmt, marker::PhantomData};

use serde::{
    Deserialize, Deserializer,
    de::{self, IgnoredAny, MapAccess, SeqAccess, Visitor},
};

use crate::{
    time::Years,
    wikidata::{self, Claim, Item, Range, Rank, Term, Value, in_order},
};

const EARTH: &str = "/Q2";
const JULIAN: &str = "/Q1985786";

#[derive(Default, Deserialize)]
#[serde(default, expecting = "an item")]
pub(super) struct Record<'a> {
    #[serde(borrow)]
    pub id: Cow<'a, str>,
    /// Set by the API when the item was asked for under an id that has been merged into it.
    pub redirects: Option<Redirect>,
    labels: Map<'a, Text<'a>>,
    descriptions: Map<'a, Text<'a>>,
    aliases: Map<'a, Vec<Text<'a>>>,
    claims: Map<'a, Vec<Statement<'a>>>,
    sitelinks: Map<'a, Sitelink<'a>>,
    /// The items of an API reply.
    entities: Option<Map<'a, Record<'a>>>,
}

#[derive(Deserialize)]
pub(super) struct Redirect {
    pub from: String,
}

#[derive(Deserialize)]
struct Text<'a> {
    #[serde(borrow)]
    value: Cow<'a, str>,
}

#[derive(Deserialize)]
struct Sitelink<'a> {
    #[serde(borrow)]
    title: Cow<'a, str>,
}

#[derive(Deserialize)]
struct Statement<'a> {
    #[serde(default)]
    rank: &'a str,
    mainsnak: Snak,
}

#[derive(Deserialize)]
struct Snak {
    /// Absent for "unknown value" and "no value".
    datavalue: Option<DataValue>,
}

#[derive(Deserialize)]
struct DataValue {
    value: serde_json::Value,
}

/// An item, a list of them, or an API reply.
pub(super) fn parse(bytes: &[u8]) -> serde_json::Result<Vec<Record<'_>>> {
    if bytes.trim_ascii_start().starts_with(b"[") {
        return serde_json::from_slice(bytes);
    }
    let mut record: Record<'_> = serde_json::from_slice(bytes)?;
    match record.entities.take() {
        Some(entities) => Ok(entities.0.into_iter().map(|(_, record)| record).collect()),
        None if record.id.is_empty() => Err(de::Error::missing_field("id")),
        None => Ok(vec![record]),
    }
}

impl Record<'_> {
    pub fn item(&self, languages: &[String]) -> Item {
        let term = |language: &str, text: &Text<'_>| -> Option<Term> {
            in_order(languages).any(|known| known == language).then(|| (language.to_owned(), text.value.to_string()))
        };
        let terms =
            |map: &Map<'_, Text<'_>>| map.0.iter().filter_map(|(language, text)| term(language, text)).collect();
        let aliases =
            self.aliases.0.iter().flat_map(|(language, texts)| texts.iter().filter_map(|text| term(language, text)));
        let claims = self.claims.0.iter().flat_map(|(id, statements)| statements.iter().filter_map(|it| it.claim(id)));
        Item {
            labels: terms(&self.labels),
            aliases: aliases.collect(),
            descriptions: terms(&self.descriptions),
            claims: claims.collect(),
            sitelinks: Some(self.sitelinks.0.len() as u32),
        }
    }

    /// The title of its article in one language's Wikipedia.
    pub fn title(&self, language: &str) -> Option<&str> {
        let sitelink = self.sitelinks.0.iter().find(|(site, _)| site.strip_suffix("wiki") == Some(language));
        sitelink.map(|(_, sitelink)| &*sitelink.title)
    }
}

impl Statement<'_> {
    fn claim(&self, property: &str) -> Option<Claim> {
        let rank = match self.rank {
            "deprecated" => return None,
            "preferred" => Rank::Preferred,
            _ => Rank::Normal,
        };
        let (property, range) = wikidata::property(property)?;
        let json = &self.mainsnak.datavalue.as_ref()?.value;
        let text = |field: &str| json[field].as_str();
        let value = match range {
            Range::Item => {
                let number = json["numeric-id"].as_u64().and_then(|number| number.try_into().ok());
                Value::Item(number.or_else(|| dateline_document::qid(text("id")?))?)
            }
            Range::Time => {
                let is_julian = text("calendarmodel").is_some_and(|calendar| calendar.ends_with(JULIAN));
                Value::Time(Years::of_json(text("time")?, json["precision"].as_u64()?.try_into().ok()?, is_julian)?)
            }
            Range::Position if text("globe").is_some_and(|globe| !globe.ends_with(EARTH)) => return None,
            Range::Position => Value::position(json["latitude"].as_f64()?, json["longitude"].as_f64()?)?,
            Range::Amount => Value::amount(text("amount")?)?,
            Range::Text => Value::Text(json.as_str()?.to_owned()),
            Range::Name => Value::Name((text("language")?.to_owned(), text("text")?.to_owned())),
        };
        Some(Claim { property, rank, value })
    }
}

/// The value of a [`Map`].
trait Entry {
    fn is_read(_key: &str) -> bool {
        true
    }
}

impl Entry for Text<'_> {}
impl Entry for Vec<Text<'_>> {}
impl Entry for Sitelink<'_> {}
impl Entry for Record<'_> {}

impl Entry for Vec<Statement<'_>> {
    fn is_read(key: &str) -> bool {
        wikidata::property(key).is_some()
    }
}

/// A JSON object, or the `[]` that PHP writes for an empty one.
struct Map<'a, T>(Vec<(&'a str, T)>);

impl<T> Default for Map<'_, T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de: 'a, 'a, T: Entry + Deserialize<'de>> Deserialize<'de> for Map<'a, T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(MapVisitor(PhantomData)).map(Self)
    }
}

struct MapVisitor<T>(PhantomData<T>);

impl<'de, T: Entry + Deserialize<'de>> Visitor<'de> for MapVisitor<T> {
    type Value = Vec<(&'de str, T)>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, _: A) -> Result<Self::Value, A::Error> {
        Ok(Vec::new())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut entries = Vec::new();
        while let Some(key) = map.next_key()? {
            if T::is_read(key) {
                entries.push((key, map.next_value()?));
            } else {
                map.next_value::<IgnoredAny>()?;
            }
        }
        Ok(entries)
    }
}
