//! impresso's entities JSON: a line for each content item.

use std::{
    io::{self, Write},
    time::SystemTime,
};

use dateline_document::{Document, Mention, qid};
use serde_json::{Value, json};

use crate::jsonl;

/// The types of the HIPE scheme that impresso's schema allows. Any other is `unk`.
const TYPES: &str = "loc loc.add.elec loc.add.phys loc.adm.nat loc.adm.reg loc.adm.sup loc.adm.town loc.fac loc.oro \
    loc.phys.astro loc.phys.geo loc.phys.hydro loc.unk org org.adm org.ent org.ent.pressagency pers pers.coll pers.ind \
    pers.ind.articleauthor prod prod.doctr prod.media time time.date.abs time.hour.abs";

pub(crate) fn write(document: &Document, out: &mut dyn Write) -> io::Result<()> {
    let models = [&document.provenance.model, &document.provenance.kb].into_iter().flatten();
    let model = models.fold("dateline".to_owned(), |names, name| format!("{names}|{name}"));
    let mut record = json!({
        "ci_id": document.id,
        "ts": humantime::format_rfc3339_seconds(SystemTime::now()).to_string(),
        "model_id": model,
        "nes": document.mentions.iter().map(|mention| entity(mention, &document.id, &model)).collect::<Value>(),
    });
    if let Some(genre) = document.genre.as_deref() {
        record["ci_type"] = match genre {
            "article" => "ar",
            "advert" | "advertisement" => "ad",
            other => other,
        }
        .into();
    }
    jsonl::write(&record, out)
}

fn entity(mention: &Mention, document: &str, model: &str) -> Value {
    let kinds = mention.fine_type.iter().chain([&mention.kind]);
    let kind = kinds.map(String::as_str).find(|kind| TYPES.split(' ').any(|known| known == *kind)).unwrap_or("unk");
    let (start, end) = (mention.span.start.0, mention.span.end.0);
    let rounded = |confidence: f32| (f64::from(confidence) * 1e4).round() / 1e4;
    let mut entity = json!({
        "id": format!("{document}:{start}:{end}:{kind}:{model}"),
        "type": kind,
        "surface": mention.surface,
        "lOffset": start,
        "rOffset": end,
        "confidence_ner": rounded(mention.confidence),
    });
    if let Some(link) = mention.link.link().filter(|link| qid(&link.id).is_some()) {
        entity["wkd_id"] = link.id.clone().into();
        entity["confidence_nel"] = rounded(link.confidence).into();
    }
    for field in ["name", "title", "function"] {
        if let Some(part) = mention.components.iter().find(|part| part.kind.strip_prefix("comp.") == Some(field)) {
            entity[field] = part.surface.clone().into();
        }
    }
    entity
}
