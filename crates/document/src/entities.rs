//! A document's entities without its text: what a catalogue or a search index loads.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Date, Document, Page, PageBox, Provenance, Schema};

/// The entities of one document. A later record with the same id replaces this one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Entities {
    pub schema: Schema,
    /// The document's id.
    pub id: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub collection: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub issue_id: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub newspaper: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub headline: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub language: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub date: Option<Date>,
    /// The unit, size and image of the pages that the boxes are on.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pages: Vec<Page>,
    /// In the order of their first mentions.
    pub entities: Vec<Entity>,
    pub provenance: Provenance,
}

/// The mentions of one type that share a link or, having none, a spelling.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Entity {
    /// A Wikidata QID or an id of the user's own authority file; `null` for a name without a link.
    pub id: Option<String>,
    /// The knowledge base's label, else the name as the page has it.
    pub label: String,
    #[serde(rename = "type")]
    pub kind: String,
    /// How many mentions it has.
    pub count: u32,
    /// The highest confidence of their links or, without a link, of the mentions themselves.
    pub confidence: f32,
    /// Each spelling once, with line breaks as spaces.
    pub surfaces: Vec<String>,
    pub boxes: Vec<PageBox>,
}

impl Entities {
    pub fn of(document: &Document) -> Self {
        let (mut entities, mut places) = (Vec::new(), HashMap::new());
        for mention in &document.mentions {
            let surface = mention.surface.split_whitespace().collect::<Vec<_>>().join(" ");
            let link = mention.link.link();
            let key = (&mention.kind, link.map(|link| &link.id).ok_or_else(|| surface.clone()));
            let place = *places.entry(key).or_insert_with(|| {
                entities.push(Entity {
                    id: link.map(|link| link.id.clone()),
                    label: link.map(|link| &link.label).filter(|label| !label.is_empty()).unwrap_or(&surface).clone(),
                    kind: mention.kind.clone(),
                    count: 0,
                    confidence: 0.0,
                    surfaces: Vec::new(),
                    boxes: Vec::new(),
                });
                entities.len() - 1
            });
            let entity = &mut entities[place];
            entity.count += 1;
            entity.confidence = entity.confidence.max(link.map_or(mention.confidence, |link| link.confidence));
            entity.boxes.extend(&mention.boxes);
            if !entity.surfaces.contains(&surface) {
                entity.surfaces.push(surface);
            }
        }
        Self {
            schema: Schema,
            id: document.id.clone(),
            collection: document.collection.clone(),
            issue_id: document.issue_id.clone(),
            newspaper: document.newspaper.clone(),
            headline: document.headline.clone(),
            language: document.language.clone(),
            date: document.date,
            pages: document.source.iter().flat_map(|source| source.pages.clone()).collect(),
            entities,
            provenance: document.provenance.clone(),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn mentions_are_counted_by_link_or_else_by_spelling() {
        let place = |x: i32| json!({"page": 1, "x": x, "y": 0, "w": 9, "h": 9});
        let geneva = |confidence: f32| json!({"id": "Q71", "label": "Geneva", "confidence": confidence});
        let document = json!({"id": "a", "text": "Genf, Jean\nRoux, Genève, Jean Roux", "mentions": [
            {"start": 0, "end": 4, "surface": "Genf", "type": "loc", "link": geneva(0.5), "boxes": [place(1)]},
            {"start": 6, "end": 15, "surface": "Jean\nRoux", "type": "pers", "link": null, "confidence": 0.25},
            {"start": 17, "end": 23, "surface": "Genève", "type": "loc", "link": geneva(0.75), "boxes": [place(2)]},
            {"start": 25, "end": 34, "surface": "Jean Roux", "type": "pers", "link": null},
        ]});

        let entities = Entities::of(&serde_json::from_value(document).unwrap()).entities;

        assert_eq!(
            serde_json::to_value(entities).unwrap(),
            json!([
                {"id": "Q71", "label": "Geneva", "type": "loc", "count": 2, "confidence": 0.75,
                 "surfaces": ["Genf", "Genève"], "boxes": [place(1), place(2)]},
                {"id": null, "label": "Jean Roux", "type": "pers", "count": 2, "confidence": 0.25,
                 "surfaces": ["Jean Roux"], "boxes": []},
            ])
        );
    }
}
