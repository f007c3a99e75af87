//! Finds a page's canvas, and the scale from the page's unit to the canvas's pixels. Neither is ever guessed.

use std::path::Path;

use dateline_document::{Document, Page, Rect, Unit};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

use crate::{ReadError, read_text};

const PLACEHOLDERS: [&str; 5] = ["{page}", "{file}", "{folder}", "{image}", "{date}"];
/// What stays as it is in a URL's path.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~').remove(b'/');
/// How far the scales across and down may differ before the canvas must be another crop of the page.
const DISTORTION: f64 = 0.02;

/// A cause, and what to do about it.
type Refusal = (String, &'static str);

/// Where the canvases of IIIF annotations come from.
#[derive(Clone, Debug)]
pub struct Canvases {
    /// The id of an annotation page that holds the annotations of all canvases.
    pub(crate) id: String,
    origin: Origin,
}

#[derive(Clone, Debug)]
enum Origin {
    Manifest(Vec<Listed>),
    Template { template: String, dpi: Option<f64> },
}

#[derive(Clone, Debug)]
struct Listed {
    id: String,
    size: [f64; 2],
    /// The ids of its images and of the files that it refers to.
    resources: Vec<String>,
}

pub(super) struct Canvas {
    pub id: String,
    scale: [f64; 2],
}

impl Canvas {
    pub fn target(&self, Rect { x, y, w, h }: Rect) -> String {
        let edges = |start: i32, length: i32, scale: f64| {
            let [start, end] =
                [start, start.saturating_add(length)].map(|edge| (f64::from(edge) * scale).round().max(0.0));
            (start, (end - start).max(1.0))
        };
        let ((x, w), (y, h)) = (edges(x, w, self.scale[0]), edges(y, h, self.scale[1]));
        format!("{}#xywh={x},{y},{w},{h}", self.id)
    }
}

impl Canvases {
    /// Reads a manifest of Presentation 2 or 3.
    pub fn from_manifest(path: &Path) -> Result<Self, ReadError> {
        let invalid =
            |cause: &str| ReadError::new(cause, "give the IIIF manifest of one issue, as a file").of(path.display());
        let manifest: Value = serde_json::from_str(&read_text(path)?).map_err(|error| invalid(&error.to_string()))?;
        let id = |value: &Value| value["id"].as_str().or(value["@id"].as_str()).map(str::to_owned);
        let listed = |canvas: &Value| {
            let mut resources = Vec::new();
            ["items", "images", "seeAlso", "rendering"].iter().for_each(|key| strings(&canvas[key], &mut resources));
            Some(Listed { id: id(canvas)?, size: [canvas["width"].as_f64()?, canvas["height"].as_f64()?], resources })
        };
        let canvases = manifest["items"].as_array().or(manifest["sequences"][0]["canvases"].as_array());
        let canvases = canvases.and_then(|canvases| canvases.iter().map(listed).collect::<Option<Vec<_>>>());
        let canvases = canvases
            .filter(|it| !it.is_empty())
            .ok_or_else(|| invalid("it lists no canvases with an id and a size"))?;
        let id = format!("{}/entities", id(&manifest).unwrap_or_else(|| canvases[0].id.clone()));
        Ok(Self { id, origin: Origin::Manifest(canvases) })
    }

    /// Canvases whose ids follow a template, and whose pixels are those of the scans. Pages that are not measured in
    /// pixels need the scans' `dpi`.
    pub fn from_template(template: &str, dpi: Option<f64>) -> Result<Self, String> {
        let rest = PLACEHOLDERS.iter().fold(template.to_owned(), |rest, placeholder| rest.replace(placeholder, ""));
        if !template.starts_with("http") || rest.contains(['{', '}', '#', ' ']) {
            return Err(format!("`{template}` is not an HTTP address in which only {} vary", PLACEHOLDERS.join(", ")));
        }
        let id = format!("{}/entities", template.split('{').next().unwrap_or(template).trim_end_matches('/'));
        Ok(Self { id, origin: Origin::Template { template: template.to_owned(), dpi } })
    }

    pub(super) fn find(&self, document: &Document, page: &Page) -> Result<Canvas, Refusal> {
        match &self.origin {
            Origin::Manifest(canvases) => scaled(listed(canvases, document, page)?, page),
            Origin::Template { template, dpi } => {
                let scale = match (page.unit, dpi) {
                    (Some(Unit::Pixel), _) => 1.0,
                    (Some(Unit::Mm10), Some(dpi)) => dpi / 254.0,
                    (Some(Unit::Inch1200), Some(dpi)) => dpi / 1200.0,
                    (Some(_), None) => {
                        return Err(("its boxes are not in pixels".into(), "give --dpi, or a --manifest"));
                    }
                    (None, _) => {
                        return Err(("its file does not state the unit of its boxes".into(), "give a --manifest"));
                    }
                };
                Ok(Canvas { id: fill(template, document, page)?, scale: [scale; 2] })
            }
        }
    }
}

fn strings(value: &Value, found: &mut Vec<String>) {
    match value {
        Value::String(text) if text.contains('/') => found.push(text.clone()),
        Value::Array(values) => values.iter().for_each(|value| strings(value, found)),
        Value::Object(fields) => fields.values().for_each(|value| strings(value, found)),
        _ => {}
    }
}

/// A file's name without its folder and suffix.
fn stem(path: &str) -> &str {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// The page's place in its issue, where that is known.
fn position(document: &Document, page: &Page) -> Option<u32> {
    let is_alone = document.issue_id.is_none() && page.file.is_some() && document.source.as_ref()?.pages.len() == 1;
    if is_alone { page.sequence } else { Some(page.number) }
}

/// The one canvas that names the page's OCR or image file, or else the one in the page's place.
fn listed<'a>(canvases: &'a [Listed], document: &Document, page: &Page) -> Result<&'a Listed, Refusal> {
    let naming = |name: &str| {
        let stands_alone = |text: &str, start: usize| {
            !text[..start].ends_with(char::is_alphanumeric)
                && !text[start + name.len()..].starts_with(char::is_alphanumeric)
        };
        let names = |text: &String| text.match_indices(name).any(|(start, _)| stands_alone(text, start));
        let mut found = canvases.iter().filter(|canvas| canvas.resources.iter().any(names));
        found.next().filter(|_| name.len() > 3 && found.next().is_none())
    };
    let by_name = [&page.file, &page.image].into_iter().flatten().find_map(|path| naming(stem(path)));
    let by_place = || canvases.get(position(document, page)?.checked_sub(1)? as usize);
    by_name.or_else(by_place).or(canvases.first().filter(|_| canvases.len() == 1)).ok_or_else(|| {
        let cause = format!("no canvas of the manifest names the file of page {} or stands in its place", page.number);
        (cause, "give the issue's METS file, which numbers the pages, or a --canvas template")
    })
}

fn scaled(canvas: &Listed, page: &Page) -> Result<Canvas, Refusal> {
    let (Some(width @ 1..), Some(height @ 1..)) = (page.width, page.height) else {
        let cause = format!("page {} does not state its size, so its scale is unknown", page.number);
        return Err((cause, "if its boxes are in the canvas's pixels, give a --canvas template"));
    };
    let scale = [canvas.size[0] / f64::from(width), canvas.size[1] / f64::from(height)];
    if (scale[0] / scale[1] - 1.0).abs() <= DISTORTION {
        return Ok(Canvas { id: canvas.id.clone(), scale });
    }
    let cause = format!("page {} is {width} by {height}, and {} has another shape", page.number, canvas.id);
    Err((cause, "check that the manifest is of this issue, and of the scans that the OCR was made from"))
}

fn fill(template: &str, document: &Document, page: &Page) -> Result<String, Refusal> {
    let file = page.file.as_deref().or(page.id.as_deref());
    let values = [
        position(document, page).map(|number| number.to_string()),
        file.map(|file| stem(file).to_owned()),
        file.and_then(|file| Some(file.rsplit_once('/')?.0.to_owned())),
        page.image.as_deref().map(|image| stem(image).to_owned()),
        document.date.map(|date| date.to_string()),
    ];
    let mut id = template.to_owned();
    for (placeholder, value) in
        PLACEHOLDERS.into_iter().zip(values).filter(|(placeholder, _)| template.contains(placeholder))
    {
        let value = value
            .ok_or_else(|| (format!("its {placeholder} is not known"), "build the --canvas template from {file}"))?;
        id = id.replace(placeholder, &utf8_percent_encode(&value, ESCAPED).to_string());
    }
    Ok(id)
}
