//! Cuts an issue's pages into articles. Every word ends up in exactly one document.

use std::{
    collections::{BTreeSet, HashMap},
    mem,
    ops::Range,
};

use dateline_document::{Document, Page, Source, Token};

use super::{Area, Description, Issue};
use crate::{ReadError, sheet::Sheet};

/// A page file whose words are being handed out.
struct Stock {
    pages: Vec<Page>,
    language: Option<String>,
    tokens: Vec<Token>,
    left: BTreeSet<usize>,
    ranges: HashMap<String, Range<usize>>,
}

impl Stock {
    fn new(mut sheet: Sheet, pages_before: u32) -> Self {
        sheet.pages.iter_mut().for_each(|page| (page.number, page.sequence) = (page.number + pages_before, None));
        sheet.tokens.iter_mut().for_each(|token| token.page += pages_before);
        let words = sheet.tokens.iter().enumerate().filter_map(|(at, token)| Some((token.id.clone()?, at..at + 1)));
        Self {
            language: sheet.language(),
            left: (0..sheet.tokens.len()).collect(),
            ranges: words.chain(sheet.regions).collect(),
            pages: sheet.pages,
            tokens: sheet.tokens,
        }
    }

    /// Moves the words in `range` that no document has yet. They open a block, and are numbered on from the source's.
    fn hand_out(&mut self, range: Range<usize>, source: &mut Source) {
        let (tokens, mut previous) = (&mut source.tokens.0, None);
        for position in self.left.extract_if(range, |_| true) {
            let token = mem::take(&mut self.tokens[position]);
            let [in_block, in_line] =
                previous.map_or([false; 2], |(block, line)| [block == token.block, line == token.line]);
            previous = Some((token.block, token.line));
            let next = |last: &Token| (last.block + u32::from(!in_block), last.line + u32::from(!in_line));
            let (block, line) = tokens.last().map_or((0, 0), next);
            tokens.push(Token { block, line, ..token });
        }
    }

    /// Fails with the id that the page lacks.
    fn find<'a>(&self, area: &'a Area) -> Result<Range<usize>, &'a str> {
        let range = |id: &'a String| self.ranges.get(id).ok_or(id.as_str());
        let (first, last) = (range(&area.begin)?, range(area.end.as_ref().unwrap_or(&area.begin))?);
        Ok(first.start.min(last.start)..last.end.max(first.end))
    }
}

impl Issue {
    /// `sheets` has an item for each of [`Issue::pages`]: `None` if it could not be read.
    ///
    /// Gives the articles, then for each page the words outside them, and beside those what does not fit.
    pub fn assemble(&self, id: &str, sheets: Vec<Option<Sheet>>) -> (Vec<Document>, Option<ReadError>) {
        let mut pages_before = 0;
        let stock = |sheet: Option<Sheet>| {
            let first = pages_before;
            pages_before += sheet.as_ref().map_or(1, |sheet| sheet.pages.len() as u32);
            sheet.map(|sheet| Stock::new(sheet, first))
        };
        let mut stocks: Vec<_> = sheets.into_iter().map(stock).collect();
        let positions: HashMap<_, _> =
            self.pages.iter().enumerate().map(|(position, page)| (&page.id, position)).collect();
        let pages: HashMap<_, _> =
            stocks.iter().flatten().flat_map(|it| &it.pages).map(|it| (it.number, it.clone())).collect();

        let (mut documents, mut misfit) = (Vec::new(), None);
        for article in &self.articles {
            let (mut source, mut language) = (Source::default(), None);
            for area in &article.areas {
                let Some(&position) = positions.get(&area.file) else { continue };
                let Some(stock) = &mut stocks[position] else { continue };
                language = language.or_else(|| stock.language.clone());
                match stock.find(area) {
                    Ok(range) => stock.hand_out(range, &mut source),
                    Err(id) => {
                        misfit = misfit.or_else(|| Some(missing(&article.id, id, &self.pages[position].address)))
                    }
                }
            }
            if !source.tokens.0.is_empty() {
                let own = &article.description;
                let document = self.document(id, &article.id, source, &pages, own.language.clone().or(language));
                documents.push(Document {
                    headline: own.title.clone(),
                    genre: Some(article.genre.clone()),
                    ..document
                });
            }
        }
        for stock in stocks.iter_mut().flatten() {
            // A blank page gives a document too, so that it is seen to have been read.
            if !stock.left.is_empty() || stock.tokens.is_empty() {
                let mut source = Source { pages: stock.pages.clone(), ..Source::default() };
                stock.hand_out(0..stock.tokens.len(), &mut source);
                let part = format!("page-{}", stock.pages.first().map_or(0, |page| page.number));
                let document = self.document(id, &part, source, &pages, stock.language.clone());
                documents.push(Document { genre: Some("page".to_owned()), ..document });
            }
        }
        (documents, misfit)
    }

    fn document(
        &self,
        id: &str,
        part: &str,
        mut source: Source,
        pages: &HashMap<u32, Page>,
        language: Option<String>,
    ) -> Document {
        if source.pages.is_empty() {
            let numbers: BTreeSet<_> = source.tokens.0.iter().map(|token| token.page).collect();
            source.pages = numbers.iter().filter_map(|number| pages.get(number).cloned()).collect();
        }
        let Description { title, host, place, date, language: of_issue } = self.description.clone();
        Document {
            issue_id: Some(id.to_owned()),
            newspaper: host.or(title),
            language: language.or(of_issue),
            place,
            date,
            ..Document::from_source(format!("{id}#{part}"), source)
        }
    }
}

fn missing(article: &str, element: &str, file: &str) -> ReadError {
    let cause = format!("article {article} points to `{element}` in {file}, which has no such element");
    ReadError::new(
        cause,
        "check that the METS file and its pages are of one delivery; words in no article go with their page",
    )
}
