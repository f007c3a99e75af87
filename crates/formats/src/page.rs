//! PAGE XML 2010 to 2024: text on glyphs, words, lines or regions, in the stated reading order.

use std::{
    borrow::Cow,
    collections::{HashMap, HashSet},
};

use dateline_document::{Page, Rect, Token, Unit};

use crate::{
    ReadError,
    sheet::{Sheet, around_points, between_corners, coordinate, coordinates},
    xml::Element,
};

pub(crate) fn read(root: Element) -> Result<Sheet, ReadError> {
    let page =
        root.child("Page").ok_or_else(|| ReadError::new("the PAGE file has no Page", "export the page again"))?;
    let [image, width, height, language] =
        page.attributes(["imageFilename", "imageWidth", "imageHeight", "primaryLanguage"]);
    let [width, height] = [width, height].map(|size| coordinate(&size?));
    let mut sheet = Sheet::default();
    sheet.open_page(Page {
        image: image.map(Cow::into_owned),
        unit: Some(Unit::Pixel),
        width,
        height,
        ..Page::default()
    });

    let mut order = Vec::new();
    if let Some(group) = page.child("ReadingOrder") {
        reading_order(group, &mut order);
    }
    let mut regions: HashMap<_, _> =
        page.descendants().filter(is_region).filter_map(|region| Some((region.attribute("id")?, region))).collect();
    let ordered: Vec<_> = order.iter().filter_map(|id| regions.remove(id)).collect();
    let mut reader = Reader { sheet, ordered: ordered.iter().map(|region| region.range().start).collect() };
    ordered.into_iter().try_for_each(|region| reader.region(region, None, language.as_deref()))?;
    reader.unordered_regions(page, None, language.as_deref())?;
    Ok(reader.sheet)
}

/// Lists the regions' ids. A group that stands for a region puts that region before its own members.
fn reading_order<'a>(group: Element<'a>, order: &mut Vec<Cow<'a, str>>) {
    for member in by_index(group.children()) {
        order.extend(member.attribute("regionRef"));
        reading_order(member, order);
    }
}

fn by_index<'a>(elements: impl Iterator<Item = Element<'a>>) -> Vec<Element<'a>> {
    let mut elements: Vec<_> = elements.collect();
    elements
        .sort_by_cached_key(|element| element.attribute("index").and_then(|it| coordinate(&it)).unwrap_or(i32::MAX));
    elements
}

/// Transkribus keeps a table's text in cells of its own invention.
fn is_region(element: &Element) -> bool {
    element.name().ends_with("Region") || element.is("TableCell")
}

struct Reader {
    sheet: Sheet,
    /// Where the regions start that the reading order names.
    ordered: HashSet<usize>,
}

impl Reader {
    fn unordered_regions(
        &mut self,
        parent: Element,
        outer: Option<Rect>,
        language: Option<&str>,
    ) -> Result<(), ReadError> {
        for region in parent.children().filter(is_region) {
            if !self.ordered.contains(&region.range().start) {
                self.region(region, outer, language)?;
            }
        }
        Ok(())
    }

    fn region(&mut self, region: Element, outer: Option<Rect>, language: Option<&str>) -> Result<(), ReadError> {
        let [id, own_language] = region.attributes(["id", "primaryLanguage"]);
        let (start, rect) = (self.sheet.tokens.len(), rect(region).or(outer));
        let language = own_language.as_deref().or(language);
        for line in by_index(region.children().filter(|child| child.is("TextLine"))) {
            self.line(line, rect, language)?;
        }
        // A region's own text repeats that of its parts, where they have any.
        let has_text =
            |part: Element| part.descendants().any(|inner| inner.is("Unicode") && !inner.text().trim().is_empty());
        if self.sheet.tokens.len() == start && !region.children().filter(is_region).any(has_text) {
            self.sheet.push_text(&text(region), rect)?;
            self.sheet.note_language(language, start);
        }
        self.sheet.end_block();
        self.unordered_regions(region, rect, language)?;
        self.sheet.name_region(id, start);
        Ok(())
    }

    fn line(&mut self, line: Element, outer: Option<Rect>, language: Option<&str>) -> Result<(), ReadError> {
        let [id, own_language] = line.attributes(["id", "primaryLanguage"]);
        let (start, line_rect) = (self.sheet.tokens.len(), rect(line).or(outer));
        let word = |word: Element| Token {
            text: word_text(word),
            id: word.attribute("id").map(Cow::into_owned),
            rect: rect(word).or(line_rect),
            ..Token::default()
        };
        let words = line.children().filter(|child| child.is("Word")).map(word).filter(|word| !word.text.is_empty());
        for token in align(&text(line), words.collect(), line_rect) {
            self.sheet.push(token)?;
        }
        self.sheet.end_line();
        self.sheet.note_language(own_language.as_deref().or(language), start);
        self.sheet.name_region(id, start);
        Ok(())
    }
}

/// Cuts a line's text into its words, and learns from it which of them touch.
///
/// Where the two differ, the line wins: editors correct it and leave the words as they were.
fn align(line: &str, words: Vec<Token>, line_rect: Option<Rect>) -> Vec<Token> {
    /// How many words in a row a correction may have replaced.
    const REACH: usize = 4;
    let mut rest = line.trim();
    if rest.is_empty() {
        return words;
    }
    let (mut tokens, mut words) = (Vec::new(), &words[..]);
    while !rest.is_empty() {
        let fits = |word: &Token| {
            let splits_letters =
                |after: &str| after.starts_with(char::is_alphabetic) && word.text.ends_with(char::is_alphabetic);
            rest.strip_prefix(&word.text).is_some_and(|after| !splits_letters(after))
        };
        let token = match words.iter().take(REACH).position(fits) {
            Some(position) => words.split_off(..=position).map(|passed| passed[position].clone()),
            None => None,
        };
        let text = || rest.split(char::is_whitespace).next().unwrap_or(rest).to_owned();
        let token = token.unwrap_or_else(|| Token { text: text(), rect: line_rect, ..Token::default() });
        let after = &rest[token.text.len()..];
        rest = after.trim_start();
        tokens.push(Token { glued: !rest.is_empty() && rest.len() == after.len(), ..token });
    }
    tokens
}

fn word_text(word: Element) -> String {
    match text(word).trim() {
        "" => word.children().filter(|child| child.is("Glyph")).map(text).collect::<String>().trim().to_owned(),
        text => text.to_owned(),
    }
}

/// Of several readings, the one with the lowest index is the main one.
fn text(element: Element<'_>) -> Cow<'_, str> {
    let readings = by_index(element.children().filter(|child| child.is("TextEquiv")));
    let texts = readings.into_iter().flat_map(|reading| [reading.child("Unicode"), reading.child("PlainText")]);
    texts.flatten().map(Element::text).find(|text| !text.trim().is_empty()).unwrap_or_default()
}

fn rect(element: Element) -> Option<Rect> {
    let outline = element.child("Coords")?;
    let point = |point: Element| coordinates(point.attributes(["x", "y"])).map(|[x, y]| between_corners([x, y, x, y]));
    match outline.attribute("points") {
        Some(points) => around_points(&points),
        None => outline.children().filter_map(point).reduce(Rect::union),
    }
}
