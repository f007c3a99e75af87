//! What every reader of page layouts builds: pages, and their words in lines and blocks.

use std::{
    borrow::Cow,
    collections::{BTreeMap, BTreeSet, HashMap},
    mem,
    ops::Range,
};

use dateline_document::{Document, Page, Rect, Source, Token, Tokens, language_code};

use crate::{ReadError, limits};

/// The content of one OCR file.
#[derive(Default)]
pub(crate) struct Sheet {
    pub pages: Vec<Page>,
    pub tokens: Vec<Token>,
    /// The tokens inside each element above the word that has an id.
    pub regions: Vec<(String, Range<usize>)>,
    /// How many words are said to be in each language, by the file's own name for it.
    languages: BTreeMap<String, usize>,
    block: u32,
    line: u32,
}

impl Sheet {
    pub fn open_page(&mut self, page: Page) {
        self.pages.push(Page { number: self.pages.len() as u32 + 1, ..page });
        self.end_block();
    }

    pub fn end_line(&mut self) {
        self.line += u32::from(self.tokens.last().is_some_and(|last| last.line == self.line));
    }

    pub fn end_block(&mut self) {
        self.end_line();
        self.block += u32::from(self.tokens.last().is_some_and(|last| last.block == self.block));
    }

    /// Adds a word to the current line. A blank one is left out.
    pub fn push(&mut self, mut token: Token) -> Result<(), ReadError> {
        limits::check_words(self.tokens.len())?;
        if token.text.contains(char::is_whitespace) {
            token.text = token.text.split_whitespace().collect::<Vec<_>>().join(" ");
        }
        if !token.text.is_empty() {
            self.tokens.push(Token { page: self.pages.len() as u32, block: self.block, line: self.line, ..token });
        }
        Ok(())
    }

    /// Adds text that has no words of its own in the file. Each takes the box of what holds it.
    pub fn push_text(&mut self, text: &str, rect: Option<Rect>) -> Result<(), ReadError> {
        for (number, line) in text.trim().split(['\n', '\r']).enumerate() {
            if number > 0 {
                self.end_line();
            }
            for word in line.split_whitespace() {
                self.push(Token { text: word.to_owned(), rect, ..Token::default() })?;
            }
        }
        Ok(())
    }

    /// Names the tokens from `start` on.
    pub fn name_region(&mut self, id: Option<Cow<str>>, start: usize) {
        self.regions.extend(id.map(|id| (id.into_owned(), start..self.tokens.len())));
    }

    /// Puts these regions first on their pages, in this order. A region whose words no longer lie together loses its id.
    pub fn reorder<'a>(&mut self, ids: impl Iterator<Item = &'a str>) {
        let regions: HashMap<_, _> = self.regions.iter().map(|(id, range)| (id.as_str(), range.clone())).collect();
        let mut left: BTreeSet<_> = (0..self.tokens.len()).collect();
        let mut order = Vec::with_capacity(left.len());
        ids.filter_map(|id| regions.get(id)).for_each(|range| order.extend(left.extract_if(range.clone(), |_| true)));
        order.extend(left);
        order.sort_by_key(|&old| self.tokens[old].page);
        let mut moved = vec![0; order.len()];
        order.iter().enumerate().for_each(|(new, &old)| moved[old] = new);
        self.tokens = order.into_iter().map(|old| mem::take(&mut self.tokens[old])).collect();
        self.regions.retain_mut(|(_, range)| {
            let (places, length) = (&moved[range.clone()], range.len());
            let start = places.iter().min().copied().unwrap_or(0);
            *range = start..start + length;
            places.iter().all(|place| range.contains(place))
        });
    }

    /// Counts the tokens from `start` on as being in `language`.
    pub fn note_language(&mut self, language: Option<&str>, start: usize) {
        // A file that names more languages than this is not telling the truth about any.
        const MOST: usize = 64;
        let Some(language) = language else { return };
        if let Some(count) = self.languages.get_mut(language) {
            *count += self.tokens.len() - start;
        } else if self.languages.len() < MOST {
            self.languages.insert(language.to_owned(), self.tokens.len() - start);
        }
    }

    /// The language of the most words.
    pub fn language(&self) -> Option<String> {
        let (name, _) = self.languages.iter().max_by_key(|&(_, count)| count)?;
        language_code(name).map(str::to_owned)
    }

    pub fn into_document(self) -> Document {
        let language = self.language();
        let source = Source { pages: self.pages, tokens: Tokens(self.tokens), ..Source::default() };
        Document { language, ..Document::from_source("", source) }
    }
}

/// A coordinate, which some producers write with decimals.
pub(crate) fn coordinate(text: &str) -> Option<i32> {
    let decimal = || text.trim().replace(',', ".").parse::<f64>().ok().filter(|number| number.is_finite());
    text.parse().ok().or_else(|| Some(decimal()?.round() as i32))
}

pub(crate) fn coordinates<const N: usize>(texts: [Option<impl AsRef<str>>; N]) -> Option<[i32; N]> {
    let mut numbers = [0; N];
    for (number, text) in numbers.iter_mut().zip(texts) {
        *number = coordinate(text?.as_ref())?;
    }
    Some(numbers)
}

pub(crate) fn between_corners([left, top, right, bottom]: [i32; 4]) -> Rect {
    Rect { x: left, y: top, w: 0, h: 0 }.union(Rect { x: right, y: bottom, w: 0, h: 0 })
}

/// The box around points written `x,y x,y` or `x y x y`.
pub(crate) fn around_points(points: &str) -> Option<Rect> {
    let mut numbers = points.split([' ', ',', '\n', '\r', '\t']).filter(|part| !part.is_empty()).map(coordinate);
    let points = std::iter::from_fn(|| Some(Rect { x: numbers.next()??, y: numbers.next()??, w: 0, h: 0 }));
    points.reduce(Rect::union)
}
