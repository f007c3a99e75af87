//! hOCR, as XHTML or HTML.

use std::borrow::Cow;

use dateline_document::{Page, Rect, Token, Unit};

use crate::{
    ReadError,
    sheet::{Sheet, between_corners, coordinates},
    xml::{Content, Element},
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Level {
    Page,
    Block,
    Line,
    Word,
    /// Markup that does not divide the text.
    Inline,
}

pub(crate) fn read(root: Element) -> Result<Sheet, ReadError> {
    let mut sheet = Sheet::default();
    visit(root, &mut sheet, None, None)?;
    if sheet.pages.is_empty() {
        return Err(ReadError::new("the HTML has no element of the class ocr_page", "export the page as hOCR"));
    }
    Ok(sheet)
}

fn level(classes: &str) -> Level {
    let level = |class| match class {
        "ocr_page" => Some(Level::Page),
        "ocrx_word" | "ocr_word" => Some(Level::Word),
        "ocr_line" | "ocrx_line" | "ocr_header" | "ocr_footer" | "ocr_caption" | "ocr_textfloat" => Some(Level::Line),
        "ocr_cinfo" | "ocrx_cinfo" | "ocr_glyph" | "ocr_dropcap" => Some(Level::Inline),
        _ => class.starts_with("ocr").then_some(Level::Block),
    };
    classes.split_ascii_whitespace().find_map(level).unwrap_or(Level::Inline)
}

/// The value of `bbox` in `bbox 1 2 3 4; x_wconf 90`.
fn property<'a>(title: &'a str, name: &str) -> Option<&'a str> {
    let mut properties = title.split(';').filter_map(|it| it.trim_start().split_once(char::is_whitespace));
    properties.find(|&(key, _)| key == name).map(|(_, value)| value.trim())
}

fn visit(element: Element, sheet: &mut Sheet, outer: Option<Rect>, language: Option<&str>) -> Result<(), ReadError> {
    if ["head", "script", "style", "del"].into_iter().any(|name| element.is(name)) {
        return Ok(());
    }
    let [classes, title, id, own_language] = element.attributes(["class", "title", "id", "lang"]);
    let (level, title) = (level(&classes.unwrap_or_default()), title.unwrap_or_default());
    let mut corners = property(&title, "bbox").unwrap_or_default().split_ascii_whitespace();
    let own_rect = coordinates([(); 4].map(|()| corners.next())).map(between_corners);
    let (start, rect) = (sheet.tokens.len(), own_rect.or(outer));
    // The `lang` of the root is that of the HTML template, whatever the page is in.
    let language = own_language.as_deref().filter(|_| !element.is("html")).or(language);
    match level {
        Level::Word => {
            sheet.push(Token { text: word_text(element), id: id.map(Cow::into_owned), rect, ..Token::default() })?;
            sheet.note_language(language, start);
            return Ok(());
        }
        Level::Page => sheet.open_page(Page {
            id: id.as_deref().map(Into::into),
            image: property(&title, "image").map(|name| name.trim_matches('"').to_owned()),
            unit: Some(Unit::Pixel),
            width: own_rect.map(|rect| rect.x.saturating_add(rect.w)),
            height: own_rect.map(|rect| rect.y.saturating_add(rect.h)),
            ..Page::default()
        }),
        _ => {}
    }
    if level == Level::Line && !element.descendants().any(has_level) {
        sheet.push_text(&element.words().unwrap_or_default(), rect)?;
        sheet.note_language(language, start);
    } else {
        let mut after_word = false;
        for content in element.content() {
            match content {
                Content::Element(child) => {
                    let before = sheet.tokens.len();
                    visit(child, sheet, rect, language)?;
                    after_word = level == Level::Line && sheet.tokens.len() > before;
                }
                Content::Text(text) if !sheet.pages.is_empty() => loose_text(&text, after_word, sheet, rect)?,
                Content::Text(_) => {}
            }
        }
    }
    match level {
        Level::Page | Level::Block => sheet.end_block(),
        Level::Line => sheet.end_line(),
        _ if element.is("br") => sheet.end_line(),
        _ => {}
    }
    sheet.name_region(id, start);
    Ok(())
}

fn has_level(element: Element) -> bool {
    element.attribute("class").is_some_and(|classes| level(&classes) != Level::Inline)
}

/// Text outside any word element. What touches the word before it, as a hyphen does, belongs to that word.
fn loose_text(text: &str, after_word: bool, sheet: &mut Sheet, rect: Option<Rect>) -> Result<(), ReadError> {
    let touching = if after_word { text.find(char::is_whitespace).unwrap_or(text.len()) } else { 0 };
    if let Some(last) = sheet.tokens.last_mut() {
        last.text.push_str(&text[..touching]);
    }
    sheet.push_text(&text[touching..], rect)
}

/// Leaves out rejected readings, and the indentation between elements that hold one letter each.
fn word_text(word: Element) -> String {
    let is_alternative = |element: Element| {
        element.is("del")
            || element.attribute("id").is_some_and(|id| id.starts_with("lstm_choices") || id.starts_with("timestep"))
    };
    let part = |content| match content {
        Content::Text(text) => text.trim().to_owned(),
        Content::Element(element) if is_alternative(element) => String::new(),
        Content::Element(element) => word_text(element),
    };
    word.content().map(part).collect()
}
