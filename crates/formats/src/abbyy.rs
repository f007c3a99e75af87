//! ABBYY FineReader XML, with a box for each letter or only for each line.

use std::mem;

use dateline_document::{Page, Rect, Token, Unit};

use crate::{
    ReadError,
    sheet::{Sheet, between_corners, coordinate, coordinates},
    xml::{Content, Element},
};

pub(crate) fn read(root: Element) -> Result<Sheet, ReadError> {
    let mut sheet = Sheet::default();
    let pages = if root.is("page") { vec![root] } else { root.children().filter(|child| child.is("page")).collect() };
    for page in pages {
        let [width, height] = page.attributes(["width", "height"]).map(|size| coordinate(&size?));
        sheet.open_page(Page { unit: Some(Unit::Pixel), width, height, ..Page::default() });
        region(page, &mut sheet, None)?;
    }
    if sheet.pages.is_empty() {
        return Err(ReadError::new("the FineReader file has no page", "export it again"));
    }
    Ok(sheet)
}

fn rect(element: Element) -> Option<Rect> {
    coordinates(element.attributes(["l", "t", "r", "b"])).map(between_corners)
}

fn region(element: Element, sheet: &mut Sheet, outer: Option<Rect>) -> Result<(), ReadError> {
    let rect = rect(element).or(outer);
    if element.is("line") {
        let mut line = Line { sheet, rect, word: Token::default() };
        line.letters(element)?;
        line.end_word()?;
        sheet.end_line();
    } else {
        element.children().try_for_each(|child| region(child, sheet, rect))?;
        sheet.end_block();
    }
    Ok(())
}

/// Gathers letters into words, which may run across changes of font.
struct Line<'a> {
    sheet: &'a mut Sheet,
    rect: Option<Rect>,
    word: Token,
}

impl Line<'_> {
    fn letters(&mut self, parent: Element) -> Result<(), ReadError> {
        let (start, has_elements) = (self.sheet.tokens.len(), parent.children().next().is_some());
        for content in parent.content() {
            match content {
                Content::Text(indentation) if has_elements && indentation.trim().is_empty() => {}
                Content::Text(text) => self.add(&text, None)?,
                Content::Element(run) if run.is("formatting") => self.letters(run)?,
                Content::Element(letter) if letter.is("charParams") => self.letter(letter)?,
                Content::Element(_) => {}
            }
        }
        self.sheet.note_language(parent.attribute("lang").as_deref(), start);
        Ok(())
    }

    /// The elements inside a letter are readings that were rejected.
    fn letter(&mut self, letter: Element) -> Result<(), ReadError> {
        let own = |content| if let Content::Text(text) = content { Some(text) } else { None };
        match letter.content().filter_map(own).collect::<String>().trim() {
            "" => self.end_word(),
            text => self.add(text, rect(letter)),
        }
    }

    fn add(&mut self, text: &str, rect: Option<Rect>) -> Result<(), ReadError> {
        for (position, part) in text.split(char::is_whitespace).enumerate() {
            if position > 0 {
                self.end_word()?;
            }
            self.word.text.push_str(part);
            self.word.rect = self.word.rect.into_iter().chain(rect).reduce(Rect::union);
        }
        Ok(())
    }

    fn end_word(&mut self) -> Result<(), ReadError> {
        let word = mem::take(&mut self.word);
        self.sheet.push(Token { rect: word.rect.or(self.rect), ..word })
    }
}
