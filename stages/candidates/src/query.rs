//! The texts under which a mention is looked up.

use dateline_document::{Mention, QueryForm};
use dateline_kb::{Kind, normalize};

use crate::{
    lexicon,
    person::{self, FullNames, is_listed},
};

/// A longer mention, in bytes, is not a name.
const LONGEST: usize = 500;
/// Parts are sought among this many words.
const WORDS: usize = 8;
/// Words, normalised, that may lead a place's or an organisation's name and leave it the same thing.
const LEADING: &str = "the der die das dem den des le la les l de du d of von canton cantons kanton kantons kt stadt \
    ville city town village dorf state staat etat royaume kingdom konigreich konigreichs provinz province departement \
    county comte grafschaft gemeinde commune insel ile island river fluss riviere fleuve agence";
/// The years in which the map of Europe changed so much that states of one name became other entities.
const PERIODS: [i32; 7] = [0, 1815, 1867, 1919, 1933, 1946, 1991];
/// What a place's name may stand for in a sports report.
const TEAMS: [&str; 3] = ["FC *", "* FC", "* national football team"];

/// All that the search for a mention depends on, and so the key of its cache.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Request {
    pub whole: String,
    /// The mention without titles and the like, or all of it.
    pub name: String,
    /// What the word lists take for a person's name, where the component layer says otherwise.
    pub other_name: Option<String>,
    pub kind: Option<Kind>,
    pub fine_type: Option<String>,
    pub metonymic: Option<Kind>,
    pub language: Option<String>,
    /// For a state, the year of [`PERIODS`] that the document follows.
    pub period: Option<i32>,
}

impl Request {
    /// Returns `None` for a mention that is never linked.
    pub fn new(mention: &Mention, full_names: &FullNames, language: Option<&str>, year: Option<i32>) -> Option<Self> {
        if mention.surface.len() > LONGEST
            || ["time", "date"].iter().any(|kind| mention.kind.eq_ignore_ascii_case(kind))
        {
            return None;
        }
        let kind = Kind::of_type(&mention.kind);
        let is_person = kind == Some(Kind::Person);
        let mut whole = mention.surface.split_whitespace().collect::<Vec<_>>().join(" ");
        let mut name =
            if is_person { person::name(mention) } else { proper_name(&whole) }.unwrap_or_else(|| whole.clone());
        let mut other_name =
            is_person.then(|| person::name_in(&whole)).flatten().filter(|other| *other != name && *other != whole);
        if is_person && let Some(full) = full_names.resolve(mention, &name) {
            (whole, name, other_name) = (full.to_owned(), full.to_owned(), None);
        }
        let metonymic = mention.metonymic.as_ref().and_then(|metonymy| Kind::of_type(&metonymy.kind));
        let is_state = mention.fine_type.as_deref().is_some_and(|it| it.ends_with("nat") || it.ends_with("reg"));
        let period = PERIODS.into_iter().rfind(|&start| is_state && year >= Some(start));
        Some(Self {
            period,
            whole,
            name,
            other_name,
            kind,
            fine_type: mention.fine_type.clone(),
            metonymic,
            language: language.map(str::to_owned),
        })
    }

    pub fn is_person(&self) -> bool {
        self.kind == Some(Kind::Person)
    }

    /// The mention as it is printed, the closest first.
    pub fn printed(&self) -> Vec<(QueryForm, String)> {
        let mut queries = vec![(QueryForm::Whole, self.whole.clone())];
        queries.extend((self.name != self.whole).then(|| (QueryForm::Name, self.name.clone())));
        queries.extend(
            self.other_name.iter().filter(|other| other.contains(' ')).map(|other| (QueryForm::Name, other.clone())),
        );
        queries.extend(
            uninflected(&self.name, self.language.as_deref()).into_iter().map(|stem| (QueryForm::Uninflected, stem)),
        );
        queries
    }

    /// What reference works may call it.
    pub fn rephrased(&self) -> Vec<String> {
        let printed = self.printed();
        let texts = printed.iter().map(|(_, text)| text);
        if self.is_person() {
            let house = self.fine_type.as_deref().filter(|it| it.ends_with("coll")).and(self.name.rsplit(' ').next());
            let house = house.map(|name| format!("House of {}", name.trim_end_matches('s')));
            return texts.flat_map(|text| person::translations(text)).chain(house).collect();
        }
        let mut phrases: Vec<String> = texts.flat_map(|text| lexicon::rephrased(without_article(text))).collect();
        for qualifier in self.qualifiers() {
            phrases.push(format!("{}, {qualifier}", self.name));
        }
        if self.metonymic == Some(Kind::Organization) {
            phrases.extend(lexicon::in_english(&self.name).flat_map(|name| TEAMS.map(|team| team.replace('*', name))));
        }
        phrases
    }

    /// The places that it adds to its name, in English: `Delaware` in `Dover, Del.`, `Prussia` in `Karl von Preußen`.
    pub fn qualifiers(&self) -> Vec<&'static str> {
        let Some((before, after)) = self.whole.split_once(&self.name) else { return Vec::new() };
        let words = before.split_whitespace().chain(after.split_whitespace()).take(WORDS);
        let words = words
            .filter(|word| self.is_person() && word.len() > 4)
            .map(|word| word.rsplit(['\'', '’']).next().unwrap_or(word));
        let lines = words.chain([after]).flat_map(lexicon::synonyms);
        lines.filter_map(|line| line.split('|').next()).collect()
    }

    /// Its runs of words between capitals, the longest first.
    pub fn parts(&self) -> Vec<String> {
        let text = if self.is_person() { &self.name } else { &self.whole };
        let words: Vec<&str> =
            text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).take(WORDS).collect();
        let is_capital = |word: &str| word.starts_with(char::is_uppercase);
        let runs = (1 + usize::from(self.is_person())..words.len()).rev().flat_map(|length| words.windows(length));
        let runs = runs.filter(|run| is_capital(run[0]) && is_capital(run[run.len() - 1]));
        runs.map(|run| run.join(" ")).filter(|part| part.len() > 3).collect()
    }

    /// What it may start with, if it is a German compound such as `Rheinufer`; the longest first.
    pub fn heads(&self) -> Vec<&str> {
        if self.language.as_deref() != Some("de") || self.is_person() || self.name.contains(' ') {
            return Vec::new();
        }
        let mut heads: Vec<&str> = self
            .name
            .char_indices()
            .skip(4)
            .take(12)
            .map(|(at, _)| self.name.split_at(at))
            .filter(|(_, rest)| rest.len() > 3)
            .map(|(head, _)| head)
            .collect();
        heads.reverse();
        heads
    }
}

fn without_article(name: &str) -> &str {
    ["the ", "The ", "le ", "la ", "l'", "l’"].iter().find_map(|article| name.strip_prefix(article)).unwrap_or(name)
}

/// `Vaud` of `le canton de Vaud (Suisse)`.
fn proper_name(surface: &str) -> Option<String> {
    let mut name = surface.split([',', '(', '—']).next()?.trim();
    // OCR often reads the comma of `Dover, Del.` as a full stop.
    if let Some((head, state)) =
        name.split_once(". ").or_else(|| name.rsplit_once(' ').filter(|(_, last)| last.ends_with('.')))
        && head.len() > 3
        && !lexicon::synonyms(state).is_empty()
    {
        name = head;
    }
    while let Some((first, rest)) = name.split_once([' ', '\'', '’'])
        && is_listed(LEADING, &normalize(first))
    {
        name = rest.trim_start();
    }
    (!name.is_empty()).then(|| name.to_owned())
}

/// What `name` may be a case or an adjective of.
fn uninflected(name: &str, language: Option<&str>) -> Vec<String> {
    let endings: &[&str] = match language {
        Some("de") => &["s", "es", "n", "en", "er", "r", "e"],
        Some("fi") => {
            &["n", "in", "a", "ä", "ssa", "ssä", "issa", "sta", "stä", "ista", "lla", "llä", "lle", "an", "iin"]
        }
        _ => &["s"],
    };
    let stems = endings.iter().filter_map(|ending| name.strip_suffix(ending));
    let stems = stems.map(|stem| stem.trim_end_matches([' ', '\'', '’'])).filter(|stem| stem.chars().count() > 2);
    let mut stems: Vec<String> = stems.map(str::to_owned).collect();

    // A German adjective declines with its noun: `des Roten Kreuzes`.
    const ADJECTIVE: [&str; 5] = ["en", "er", "es", "em", "e"];
    if language == Some("de")
        && let Some((first, _)) = name.split_once(' ')
        && let Some(root) = ADJECTIVE.iter().find_map(|ending| first.strip_suffix(ending))
    {
        let nouns: Vec<String> = stems
            .iter()
            .map(String::as_str)
            .chain([name])
            .filter_map(|all| Some(all.strip_prefix(first)?.to_owned()))
            .collect();
        let declined =
            nouns.iter().flat_map(|noun| ["e", "er", "es", "en"].map(|ending| format!("{root}{ending}{noun}")));
        stems.extend(declined.filter(|declined| declined != name));
    }
    stems
}
