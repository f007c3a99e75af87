//! Reads ALTO 1 to 4, in any namespace or none.

use std::borrow::Cow;

use dateline_document::{Hyphenation, Page, Rect, Token, Unit};

use crate::{
    ReadError,
    sheet::{Sheet, around_points, coordinate, coordinates},
    xml::Element,
};

/// With `positions`, each token notes where its element starts.
pub(crate) fn read(root: Element, positions: bool) -> Result<Sheet, ReadError> {
    let described = |name| root.child("Description")?.find(name)?.words();
    let unit = described("MeasurementUnit").and_then(|unit| match &*unit.to_ascii_lowercase() {
        "pixel" => Some(Unit::Pixel),
        "mm10" => Some(Unit::Mm10),
        "inch1200" => Some(Unit::Inch1200),
        _ => None,
    });
    let image = described("fileName");
    let mut reader = Reader { sheet: Sheet::default(), positions };
    for page in root.descendants().filter(|element| element.is("Page")) {
        let [id, width, height, language, sequence] =
            page.attributes(["ID", "WIDTH", "HEIGHT", "LANG", "PHYSICAL_IMG_NR"]);
        let sequence = sequence.and_then(|number| number.parse().ok()).filter(|&number| number > 0);
        let [width, height] = [width, height].map(|size| coordinate(&size?));
        let (image, start) = (image.clone(), reader.sheet.tokens.len());
        reader.sheet.open_page(Page {
            id: id.as_deref().map(Into::into),
            sequence,
            image,
            unit,
            width,
            height,
            ..Page::default()
        });
        page.children().try_for_each(|child| reader.region(child, None, language.as_deref()))?;
        reader.sheet.name_region(id, start);
    }
    if reader.sheet.pages.is_empty() {
        return Err(ReadError::new("the ALTO file has no Page", "export the page again"));
    }
    if let Some(order) = root.child("ReadingOrder") {
        let references: Vec<_> = order.descendants().filter_map(|element| element.attribute("REF")).collect();
        reader.sheet.reorder(references.iter().flat_map(|ids| ids.split_whitespace()));
    }
    Ok(reader.sheet)
}

struct Reader {
    sheet: Sheet,
    positions: bool,
}

impl Reader {
    /// `outer` and `language` are those of the nearest element above that has them.
    fn region(&mut self, element: Element, outer: Option<Rect>, language: Option<&str>) -> Result<(), ReadError> {
        match element.name() {
            "String" => return self.word(element, outer, language),
            "HYP" => {
                if let Some(last) = self.sheet.tokens.last_mut() {
                    let mark = element.attribute("CONTENT").map_or("-".to_owned(), Cow::into_owned);
                    last.hyphenation.get_or_insert_default().mark = Some(mark);
                }
                return Ok(());
            }
            "SP" | "Shape" | "Page" => return Ok(()),
            _ => {}
        }
        let [id, x, y, w, h, code, older_code] =
            element.attributes(["ID", "HPOS", "VPOS", "WIDTH", "HEIGHT", "LANG", "language"]);
        let rect = rect(element, [x, y, w, h]).or(outer);
        let language = code.as_deref().or(older_code.as_deref()).or(language);
        let start = self.sheet.tokens.len();
        element.children().try_for_each(|child| self.region(child, rect, language))?;
        if element.is("TextLine") {
            self.sheet.end_line();
        } else {
            self.sheet.end_block();
        }
        self.sheet.name_region(id, start);
        Ok(())
    }

    fn word(&mut self, element: Element, line: Option<Rect>, language: Option<&str>) -> Result<(), ReadError> {
        let [text, id, x, y, w, h, part, whole, code] = element.attributes([
            "CONTENT",
            "ID",
            "HPOS",
            "VPOS",
            "WIDTH",
            "HEIGHT",
            "SUBS_TYPE",
            "SUBS_CONTENT",
            "LANG",
        ]);
        let (start, part) = (self.sheet.tokens.len(), part.unwrap_or_default());
        let claim = || Hyphenation { mark: None, whole: whole.as_deref().map(Into::into) };
        if part.eq_ignore_ascii_case("HypPart2")
            && let Some(first) = self.sheet.tokens.last_mut()
            && whole.as_ref().is_some_and(|whole| whole.starts_with(&first.text))
        {
            first.hyphenation.get_or_insert_with(claim);
        }
        self.sheet.push(Token {
            text: text.unwrap_or_default().into_owned(),
            id: id.as_deref().map(Into::into),
            rect: rect(element, [x, y, w, h]).or(line),
            hyphenation: part.eq_ignore_ascii_case("HypPart1").then(claim),
            element: self.positions.then(|| element.range().start as u32),
            ..Token::default()
        })?;
        if self.sheet.tokens.len() == start {
            // An article may begin or end at a blank word.
            self.sheet.name_region(id, start);
        }
        self.sheet.note_language(code.as_deref().or(language), start);
        Ok(())
    }
}

fn rect(element: Element, position_and_size: [Option<Cow<str>>; 4]) -> Option<Rect> {
    match coordinates(position_and_size) {
        Some([x, y, w, h]) if w >= 0 && h >= 0 && (w, h) != (0, 0) => Some(Rect { x, y, w, h }),
        _ => around_points(&element.child("Shape")?.child("Polygon")?.attribute("POINTS")?),
    }
}
