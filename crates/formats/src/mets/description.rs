//! The MODS or Dublin Core record of an issue or an article.

use dateline_document::{Date, language_code};

use super::Description;
use crate::xml::Element;

impl Description {
    pub(super) fn read(section: Element) -> Self {
        let record = section.find("mods").or_else(|| section.find("xmlData")).unwrap_or(section);
        let named = |name| record.children().filter(move |child| child.is(name));
        let host = named("relatedItem").find(|item| item.attribute("type").is_some_and(|kind| kind == "host"));
        let printing = || named("originInfo").filter(|origin| !describes_scanning(*origin));
        let stated = printing().flat_map(Element::children).filter(|child| child.is("dateIssued"));
        let plain = named("part").flat_map(Element::children).chain(record.children()).filter(|child| child.is("date"));
        // A range of dates is the run of the whole newspaper.
        let is_range =
            printing().flat_map(Element::children).any(|it| it.attribute("point").is_some_and(|it| it == "end"));
        let dates = stated.filter(|date| !is_range || date.attribute("point").is_none()).chain(plain);
        let place = |term: &Element| term.is("placeTerm") && term.attribute("type").is_none_or(|kind| kind == "text");
        let mut languages = named("language")
            .flat_map(|it| it.words())
            .flat_map(|words| words.split(' ').filter_map(language_code).collect::<Vec<_>>());
        let language = languages.next();
        Self {
            title: title(record),
            host: host.and_then(title),
            place: printing().flat_map(Element::descendants).find(place).and_then(Element::words),
            language: language.filter(|first| languages.all(|other| other == *first)).map(str::to_owned),
            date: dates.filter_map(|date| date.words()?.parse().ok()).reduce(more_precise),
        }
    }

    /// Fills what it lacks from a record that describes the same thing or a larger one.
    pub(super) fn or(self, other: &Self) -> Self {
        Self {
            title: self.title.or_else(|| other.title.clone()),
            host: self.host.or_else(|| other.host.clone()),
            place: self.place.or_else(|| other.place.clone()),
            language: self.language.or_else(|| other.language.clone()),
            date: self.date.into_iter().chain(other.date).reduce(more_precise),
        }
    }
}

fn more_precise(first: Date, second: Date) -> Date {
    if second.is_full() && !first.is_full() { second } else { first }
}

fn describes_scanning(origin: Element) -> bool {
    let electronic = |edition: Element| edition.text().to_lowercase().contains("electronic");
    origin.attribute("eventType").is_some_and(|event| event.to_lowercase().starts_with("digiti"))
        || origin.child("edition").is_some_and(electronic)
}

fn title(record: Element) -> Option<String> {
    let main = record.children().filter(|child| child.is("titleInfo") && child.attribute("type").is_none());
    let parts = main.flat_map(Element::children).chain(record.children());
    let parts = parts.filter(|part| part.is("nonSort") || part.is("title")).filter_map(Element::words);
    parts.reduce(|title, part| if title.ends_with(['\'', '’']) { title + &part } else { title + " " + &part })
}
