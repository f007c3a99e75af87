//! Label Studio's exports `JSON` and `JSON-MIN`.

use dateline_document::{Document, Span};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::{Mistake, mention};

const HELP: &str = "export the project from Label Studio as JSON, with its texts in the tasks";

#[derive(Deserialize)]
struct Region {
    start: usize,
    end: usize,
    text: Option<String>,
    labels: Vec<String>,
}

/// Whether the text is a JSON list of objects, or one exported task.
pub(super) fn is_export(text: &str) -> bool {
    let opening = String::from_iter(text.chars().filter(|c| !c.is_whitespace()).take(3));
    let is_task = || serde_json::from_str::<Value>(text).is_ok_and(|task| task["annotations"].is_array());
    opening == "[{\"" || opening == "[]" || (opening.starts_with('{') && is_task())
}

/// Gives a document for each task that has been labelled. The others say nothing about their text.
pub(super) fn read(text: &str) -> Result<Vec<Document>, Mistake> {
    let json = serde_json::from_str(text).map_err(|error| Mistake {
        line: Some(error.line()),
        cause: format!("the JSON is broken: {error}"),
        help: HELP,
    })?;
    let tasks = match json {
        Value::Array(tasks) => tasks,
        task => vec![task],
    };
    let document = |(task, number): (&Value, usize)| {
        let name = task.get("id").map_or_else(|| format!("task number {number}"), |id| format!("task {id}"));
        document(task).map_err(|cause| Mistake { line: None, cause: format!("{name}: {cause}"), help: HELP })
    };
    tasks.iter().zip(1..).map(document).filter_map(Result::transpose).collect()
}

fn document(task: &Value) -> Result<Option<Document>, String> {
    let fields = task.get("data").unwrap_or(task).as_object().ok_or("it is not an object")?;
    let regions: Vec<&Value> = if task.get("data").is_some() {
        let done = list(&task["annotations"]).iter().filter(|it| it["was_cancelled"] != true);
        let Some(annotation) = done.max_by_key(|it| it["ground_truth"] == true) else { return Ok(None) };
        list(&annotation["result"]).iter().map(|result| &result["value"]).collect()
    } else {
        fields.values().flat_map(list).collect()
    };
    let regions = regions.into_iter().filter(|region| region.get("labels").is_some()).map(Region::deserialize);
    let regions = regions.collect::<Result<Vec<_>, _>>().map_err(|error| format!("a label is broken: {error}"))?;
    if regions.is_empty() && task.get("data").is_none() && task["annotation_id"].is_null() {
        return Ok(None);
    }

    let mut document = Document::from_text("", text(fields).ok_or("it has no text")?);
    let chars: Vec<_> = document.text.chars().collect();
    for region in &regions {
        let span = region.span(&chars)?;
        document.mentions.extend(region.labels.iter().map(|label| mention(span, label)));
    }
    document.anchor_mentions();
    Ok(Some(document))
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The export does not say which field the project shows: it is `text`, or else the longest.
fn text(fields: &Map<String, Value>) -> Option<&str> {
    let is_data = |name: &str| !name.ends_with("_at") && name != "annotator";
    let texts = fields.iter().filter(|(name, _)| is_data(name)).filter_map(|(name, it)| Some((name, it.as_str()?)));
    texts.max_by_key(|(name, text)| (*name == "text", text.len())).map(|(_, text)| text)
}

impl Region {
    /// Versions differ in whether they count code points or UTF-16 units; the region's own text decides.
    fn span(&self, chars: &[char]) -> Result<Span, String> {
        let from_utf16 = |offset: usize| {
            let mut units = 0;
            let before = chars.iter().take_while(|c| {
                units += c.len_utf16();
                units <= offset
            });
            before.count()
        };
        // Label Studio writes a line break in a region's text as a backslash and an n.
        let bare = |text: &str| String::from_iter(text.replace("\\n", "").split_whitespace());
        let fits = |start: usize, end: usize| {
            let found = String::from_iter(chars.get(start..end).filter(|found| !found.is_empty())?);
            self.text.as_ref().is_none_or(|text| bare(text) == bare(&found)).then_some(Span::new(start, end))
        };
        let in_utf16 = || self.text.as_ref().and_then(|_| fits(from_utf16(self.start), from_utf16(self.end)));
        fits(self.start, self.end).or_else(in_utf16).ok_or_else(|| {
            let place = format!("{}..{}", self.start, self.end);
            match &self.text {
                Some(text) => format!("the label `{text}` is said to be at {place}, but is not there in the text"),
                None => format!("the label at {place} is not inside the text"),
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn surfaces(export: Value) -> Result<Vec<Vec<String>>, String> {
        let export = export.to_string();
        assert!(is_export(&export));
        let documents = read(&export).map_err(|mistake| mistake.cause)?;
        Ok(documents.into_iter().map(|it| it.mentions.into_iter().map(|it| it.surface).collect()).collect())
    }

    fn labelled(start: usize, end: usize, text: &str) -> Value {
        json!({"result": [{"type": "labels", "value": {"start": start, "end": end, "text": text, "labels": ["ship"]}}]})
    }

    #[test]
    fn an_empty_annotation_is_a_negative_but_a_task_without_one_is_left_out() {
        let export = json!([
            {"data": {"body": "the Elbe sank", "page": "4"}, "annotations": [labelled(0, 3, "the"), labelled(4, 8, "Elbe")]},
            {"data": {"text": "calm sea"}, "annotations": [{"result": []}]},
            {"data": {"text": "the Oder left"}, "annotations": []},
            {"data": {"text": "the Ems left"}, "annotations": [{"result": [], "was_cancelled": true}]},
        ]);

        assert_eq!(surfaces(export), Ok(vec![vec!["Elbe".to_owned()], vec![]]));
    }

    #[test]
    fn the_short_export_and_either_way_of_counting_give_the_same_mark() {
        let region = |start: usize| json!([{"start": start, "end": start + 4, "text": "Elbe", "labels": ["ship"]}]);
        let export = json!([{"text": "𝔄 Elbe", "label": region(2)}, {"text": "𝔄 Elbe", "label": region(3)}]);

        assert_eq!(surfaces(export), Ok(vec![vec!["Elbe".to_owned()]; 2]));
    }

    #[test]
    fn a_label_that_is_not_where_it_says_names_its_task() {
        let export = json!([{"id": 7, "data": {"text": "the Elbe sank"}, "annotations": [labelled(5, 9, "Elbe")]}]);

        assert_eq!(
            surfaces(export),
            Err("task 7: the label `Elbe` is said to be at 5..9, but is not there in the text".to_owned())
        );
    }
}
