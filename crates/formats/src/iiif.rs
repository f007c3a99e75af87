//! IIIF Presentation 3: an annotation for each mention, on its canvas.

mod canvases;

use std::collections::BTreeMap;

pub use canvases::Canvases;
use dateline_document::{Document, Mention, Page};
use serde_json::{Value, json};

use crate::{
    IdSet,
    write::{Unwritable, entity_url},
};

const CONTEXT: &str = "http://iiif.io/api/presentation/3/context.json";

/// An annotation page up to its first item.
pub(crate) fn header(id: &str) -> String {
    format!(r#"{{"@context":"{CONTEXT}","id":{},"type":"AnnotationPage","items":["#, json!(id))
}

/// One page's share of a document's annotations.
pub(crate) struct Share {
    /// Names the page among all pages.
    pub name: String,
    /// The id of the page's annotation page.
    id: String,
    /// How the ids of the document's annotations on this page begin.
    stem: String,
    pub annotations: Vec<Value>,
}

impl Share {
    /// The page's annotation page: what other documents have on it in `earlier`, and then this share.
    pub fn merge(self, earlier: Option<&[u8]>) -> serde_json::Result<Vec<u8>> {
        let earlier: Value = earlier.map_or(Ok(Value::Null), serde_json::from_slice)?;
        let is_other = |item: &&Value| item["id"].as_str().is_some_and(|id| !id.starts_with(&self.stem));
        let items = earlier["items"].as_array().into_iter().flatten().filter(is_other).chain(&self.annotations);
        let items: Vec<_> = items.map(|item| format!("\n{item}")).collect();
        Ok(format!("{}{}\n]}}\n", header(&self.id), items.join(",")).into_bytes())
    }
}

pub(crate) struct Annotator {
    pub canvases: Canvases,
    /// The page that each canvas has been given to.
    pub owners: IdSet,
}

impl Annotator {
    /// A mention that runs over two pages has an annotation on each.
    pub fn annotate(&mut self, document: &Document) -> std::io::Result<Vec<Share>> {
        let pages = document.source.as_ref().map_or(&[][..], |source| &source.pages);
        if pages.is_empty() {
            return Err(Unwritable::error(
                document,
                "it has no page, so there is no canvas",
                "choose another --format",
            ));
        }
        let mut shares = BTreeMap::new();
        for page in pages {
            let canvas = self
                .canvases
                .find(document, page)
                .map_err(|(cause, help)| Unwritable::error(document, &cause, help))?;
            let name = page_name(document, page);
            match self.owners.get(&canvas.id)? {
                None => self.owners.insert(&canvas.id, &name)?,
                Some(owner) if owner == name => {}
                Some(owner) => {
                    let help = "annotate one issue for each --manifest, or put {file} in the --canvas template";
                    return Err(Unwritable::error(
                        document,
                        &format!("{} is already the canvas of {owner}", canvas.id),
                        help,
                    ));
                }
            }
            let id = format!("{}/entities", canvas.id.trim_end_matches('/'));
            let stem = format!("{id}/{:.16}-", blake3::hash(document.id.as_bytes()).to_hex().as_str());
            shares.insert(page.number, (canvas, Share { name, id, stem, annotations: Vec::new() }));
        }
        for (mention, number) in document.mentions.iter().zip(1..) {
            for boxes in mention.boxes.chunk_by(|a, b| a.page == b.page) {
                let Some((canvas, share)) = shares.get_mut(&boxes[0].page) else { continue };
                let targets: Vec<_> = boxes.iter().map(|place| canvas.target(place.rect)).collect();
                share.annotations.push(json!({
                    "id": format!("{}{number}", share.stem),
                    "type": "Annotation",
                    "motivation": "tagging",
                    "body": bodies(mention, document.language.as_deref()),
                    "target": if let [target] = &targets[..] { json!(target) } else { json!(targets) },
                }));
            }
        }
        Ok(shares.into_values().map(|(_, share)| share).collect())
    }
}

fn page_name(document: &Document, page: &Page) -> String {
    match (&page.file, &page.id) {
        (Some(file), _) => format!("{file}.p{}", page.number),
        (None, Some(id)) => id.clone(),
        (None, None) => format!("{}.p{}", document.id, page.number),
    }
}

/// The entity comes first, as in the IIIF cookbook's recipe for tagging with an external resource.
fn bodies(mention: &Mention, language: Option<&str>) -> Vec<Value> {
    let text = |purpose, value: &str| json!({"type": "TextualBody", "purpose": purpose, "format": "text/plain", "value": value});
    let mut name = text("tagging", &mention.surface);
    if let Some(language) = language {
        name["language"] = language.into();
    }
    let entity = mention.link.link().map(|link| match entity_url(&link.id) {
        Some(url) => json!({"type": "SpecificResource", "purpose": "identifying", "source": url}),
        None => text("identifying", &link.id),
    });
    entity.into_iter().chain([name, text("classifying", &mention.kind)]).collect()
}
