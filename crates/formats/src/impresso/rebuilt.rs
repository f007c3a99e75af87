//! impresso's rebuilt content items: running text, with each token's place in it and on the page.

use dateline_document::{CharOffset, Document, Page, Rect, Source, Span, TextIndex, Token, Unit};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::{ReadError, jsonl::invalid, limits};

#[derive(Deserialize)]
struct Item {
    id: String,
    #[serde(rename = "ft")]
    text: Option<String>,
    #[serde(rename = "d")]
    date: Option<String>,
    #[serde(rename = "lg")]
    language: Option<String>,
    #[serde(rename = "tp")]
    genre: Option<String>,
    title: Option<String>,
    #[serde(rename = "t")]
    older_title: Option<String>,
    #[serde(rename = "lb")]
    line_ends: Option<Vec<usize>>,
    #[serde(rename = "ppreb")]
    pages: Option<Vec<ItemPage>>,
}

#[derive(Deserialize)]
struct ItemPage {
    id: Option<String>,
    #[serde(rename = "n")]
    number: Option<u32>,
    #[serde(rename = "t", default)]
    tokens: Vec<ItemToken>,
}

#[derive(Deserialize)]
struct ItemToken {
    #[serde(rename = "c")]
    rect: Option<[i32; 4]>,
    #[serde(rename = "s")]
    start: isize,
    /// Negative for a first half that is only a hyphen.
    #[serde(rename = "l")]
    length: isize,
    /// The first half of a broken word. The second half has the start and length of the whole.
    #[serde(rename = "hy1", default)]
    broken: bool,
}

/// An item that is a picture has no `ft`.
pub(crate) fn is_item(fields: &Map<String, Value>) -> bool {
    let has = |key| fields.contains_key(key);
    !has("text") && has("id") && (has("ft") || has("tp") && has("pp"))
}

/// The text stays as it is, so that offsets in the results are offsets in `ft`.
pub(crate) fn read(fields: Map<String, Value>) -> Result<Document, ReadError> {
    let item: Item = serde_json::from_value(fields.into()).map_err(|error| invalid(&error))?;
    let text = item.text.unwrap_or_default();
    let source = source(&text, item.pages.unwrap_or_default(), &item.line_ends.unwrap_or_default())?;
    let date = item.date.map(|date| date.parse()).transpose().map_err(|error| ReadError::new(error, "correct `d`"))?;
    let genre = item.genre.map(|genre| match &*genre {
        "ar" => "article".to_owned(),
        "ad" => "advertisement".to_owned(),
        _ => genre,
    });
    Ok(Document {
        newspaper: item.id.split_once('-').map(|(alias, _)| alias.to_owned()),
        headline: item.title.or(item.older_title),
        language: item.language,
        genre,
        date,
        source: Some(source),
        // `segment` leaves the text of a document that has sentences alone.
        sentences: vec![Span::new(0, text.chars().count())],
        ..Document::from_text(item.id, text)
    })
}

fn source(text: &str, pages: Vec<ItemPage>, line_ends: &[usize]) -> Result<Source, ReadError> {
    if text.len() > limits::TEXT_BYTES {
        return Err(limits::too_large("the text", limits::TEXT_BYTES));
    }
    let (index, mut source) = (TextIndex::new(text), Source::default());
    let (mut covered, mut line, mut lines_ended) = (CharOffset(0), 0, 0);
    for (page, position) in pages.into_iter().zip(1..) {
        let number = page.number.unwrap_or(position);
        source.pages.push(Page { number, id: page.id, unit: Some(Unit::Pixel), ..Page::default() });
        for token in page.tokens {
            limits::check_words(source.tokens.0.len())?;
            let stated = token.start.max(0).unsigned_abs();
            let start = CharOffset(stated).clamp(covered, index.end());
            covered = CharOffset(stated.saturating_add_signed(token.length)).clamp(start, index.end());
            let ended = line_ends.partition_point(|&end| end <= stated);
            line += u32::from(ended != std::mem::replace(&mut lines_ended, ended));
            let span = Span { start, end: covered };
            source.tokens.0.push(Token {
                text: index.slice(span).unwrap_or_default().to_owned(),
                rect: token.rect.map(|[x, y, w, h]| Rect { x, y, w, h }),
                page: number,
                line,
                span,
                ..Token::default()
            });
            line += u32::from(token.broken);
        }
    }
    Ok(source)
}
