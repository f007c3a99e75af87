//! Finds the name in a mention of a person, and the full name that a bare surname stands for.

use std::collections::HashMap;

use dateline_document::{Mention, QueryForm};
use dateline_kb::{Entity, Kind, normalize, surname};

use crate::lexicon;

/// Forms of address, ranks and offices, normalised. French offices are in lower case, and need no listing.
const TITLES: &str = "abbe abg abgeordnete abgeordneten abgeordneter adm admiral amiral archbishop baron baronne \
    bischof bishop brigadier burger capitaine capt captain cardinal chancellor citizen col colonel commandant \
    commodore comte comtesse congressman count countess depute docteur doctor doktor don dona dr duc duchess duchesse \
    duke earl empereur emperor empress esq father feldmarschall fml frau fraulein freiherr freiherrn frhr frl fuhrer \
    furst fursten gen general generals gesandte gesandten gov governor graf grafen grafin herr herren herrn hh hon hr \
    hrn imperatrice judge justice kaiser kaiserin kaisers kapitan kardinal king konig konige konigin konigs lady lieut \
    lord lt mad madam madame mademoiselle maj majestat majeste majesty major marechal marquis marschall marschalls \
    marshal mayor me messrs mgr miss mlle mm mme mmes monsieur mr mrs oberst obersten pape papst pastor pfarrer pfr \
    pope premier prince princess princesse prinz prinzen prinzessin prof professeur professor queen reine \
    representative rev roi secretary senator sergeant sgt sieur signor sir sultan viscount zar";
/// Endings of compounds such as `Bundesrat` and `Ministerpräsident`.
const TITLE_ENDINGS: &str = "minister ministers prasident prasidenten president kanzler kanzlers sekretar direktor \
    director srat srath alrat alrath hofrat hofrath stadtrat geheimrat herzog herzogs herzogin furst fursten prinz \
    botschafter burgermeister lieutenant leutnant hauptmann kommandant marschall bischof anwalt richter";
/// How many of an entity's names are compared with a mention's.
const NAMES: usize = 8;
const PARTICLES: &str = "v von vom van de der den du des d di da del della la le ten ter zu y";
/// A woman is often named by her husband's surname, and is not he.
const WOMENS_TITLES: &str = "frau fraulein frl lady mad madam madame mademoiselle miss mlle mme mrs";

pub(crate) fn is_listed(list: &str, word: &str) -> bool {
    !word.is_empty() && list.split(' ').any(|listed| listed == word)
}

fn is_title(word: &str) -> bool {
    let word = normalize(word);
    let last = word.rsplit(' ').next().unwrap_or_default();
    is_listed(TITLES, last) || (last.len() > 7 && TITLE_ENDINGS.split(' ').any(|ending| last.ends_with(ending)))
}

/// Also true of `d'Alembert`.
fn is_capitalized(word: &str) -> bool {
    word.split(['\'', '’']).any(|part| part.chars().find(|c| c.is_alphabetic()).is_some_and(|c| !c.is_lowercase()))
}

fn is_regnal_number(word: &str) -> bool {
    let word = word.trim_end_matches(['.', ',']);
    ["Ier", "1er", "11", "111"].contains(&word) || (!word.is_empty() && word.chars().all(|c| "IVX".contains(c)))
}

/// The person's name without titles and functions: `Otto v. Bismarck` of `Kanzler Otto v. Bismarck, Gutsherr`.
pub(crate) fn name(mention: &Mention) -> Option<String> {
    let parts = mention.components.iter().filter(|part| part.kind.ends_with("name"));
    let tagged = parts.map(|part| part.surface.as_str()).collect::<Vec<_>>().join(" ");
    if let Some(Clause { mut name, .. }) = Clause::parse(&tagged) {
        // The component layer counts a regnal number as a title.
        let after = mention.surface.split_once(&name).and_then(|(_, after)| after.split_whitespace().next());
        if let Some(number) = after.filter(|word| is_regnal_number(word)) {
            name.extend([" ", number.trim_end_matches(',')]);
        }
        return Some(name);
    }
    name_in(&mention.surface)
}

/// The same by word lists alone.
pub(crate) fn name_in(surface: &str) -> Option<String> {
    // OCR often reads the full stop of `M.` as a comma.
    let surface = surface.strip_prefix("M,").unwrap_or(surface);
    let mut clauses = surface.split([',', ';', '(', ')']).filter_map(Clause::parse);
    let first = clauses.next()?;
    // In `ministre de Prusse, M. Bunsen` the name comes second.
    let titled = clauses.find(|clause| !first.direct && clause.direct && clause.titled);
    Some(titled.unwrap_or(first).name)
}

/// The name in a stretch of a mention between commas.
struct Clause {
    name: String,
    titled: bool,
    /// Whether no word in lower case stands between the title, or the start, and the name.
    direct: bool,
}

impl Clause {
    fn parse(text: &str) -> Option<Self> {
        let words = text.split_whitespace().flat_map(|word| word.split_inclusive('.'));
        let words: Vec<&str> = words.filter(|word| word.contains(char::is_alphabetic)).collect();
        // The last word is a name even if it is `King`, and so is the `M.` of `John M. Smith`.
        let is_monsieur = |at: usize| matches!(words[at], "M." | "M") && (at == 0 || !is_capitalized(words[at - 1]));
        let title = (0..words.len().saturating_sub(1)).rfind(|&at| is_monsieur(at) || is_title(words[at]));
        let after_title = &words[title.map_or(0, |at| at + 1)..];
        let start = after_title.iter().position(|word| is_capitalized(word))?;
        let in_name = |word: &&&str| is_capitalized(word) || is_listed(PARTICLES, &normalize(word));
        let length = after_title[start..].iter().take_while(in_name).count();
        let end = after_title[..start + length].iter().rposition(|word| is_capitalized(word))?;
        Some(Self { name: after_title[start..=end].join(" "), titled: title.is_some(), direct: start == 0 })
    }
}

/// The words under which a name of several may be indexed as a surname: `Bethmann-Hollweg` and `Hollweg`.
pub(crate) fn surnames(name: &str) -> Vec<&str> {
    let last = surname(name);
    let half = last.unwrap_or(name).rsplit_once('-').map(|(_, half)| half).filter(|half| half.len() > 3);
    let stem = last.and_then(|last| last.strip_suffix('s')).filter(|stem| stem.len() > 3);
    [last, half, stem].into_iter().flatten().collect()
}

/// A ruler's name as reference works give it: `Frederick III` and `Friedrich III` for `Frédéric III`.
pub(crate) fn translations(name: &str) -> Vec<String> {
    let translate = |choice| {
        let words =
            name.split([' ', '-']).filter(|word| !word.is_empty()).map(|word| match word.trim_end_matches('.') {
                "Ier" | "1er" | "l" | "1" => "I",
                "11" | "ll" | "Il" => "II",
                "111" | "lll" | "Ill" => "III",
                word => lexicon::given_name(word, choice)
                    .or_else(|| lexicon::given_name(word.strip_suffix('s')?, choice))
                    .unwrap_or(word),
            });
        words.collect::<Vec<_>>().join(" ")
    };
    let mut names = Vec::from([0, 1].map(translate));
    names.retain(|translated| normalize(translated) != normalize(name));
    names.dedup();
    names
}

/// How an entity that has the surname of `name` fits the rest of it; `None` if it is someone else.
pub(crate) fn fit(entity: &Entity<&str>, name: &str) -> Option<QueryForm> {
    if entity.kind.is_some_and(|kind| kind != Kind::Person) {
        return None;
    }
    let name = normalize(name);
    let ours = given_names(&name);
    // A bare surname among its names says nothing if a full one is someone else's.
    let (mut best, mut differs) = (None, false);
    for (_, full) in entity.names.iter().take(NAMES) {
        let inverted = full.split_once(", ").filter(|(last, _)| !last.contains(' '));
        let full = normalize(&inverted.map_or_else(|| full.to_owned(), |(last, given)| format!("{given} {last}")));
        let theirs = given_names(&full);
        let fit = compare_given_names(&ours, &theirs).map(|form| (form, theirs.is_empty()));
        differs |= fit.is_none();
        best = best.into_iter().chain(fit).min();
    }
    best.filter(|&(_, is_bare)| !(is_bare && differs)).map(|(form, _)| form)
}

/// `None` if they are two people's.
fn compare_given_names(ours: &[&str], theirs: &[&str]) -> Option<QueryForm> {
    let start_alike = |a: &str, b: &str, letters| a.chars().take(letters).eq(b.chars().take(letters));
    let translate = |name: &str| lexicon::given_name(name, 0);
    let is_same = |a: &str, b: &str| {
        let is_translation = || translate(a).is_some_and(|name| Some(name) == translate(b));
        a.len().min(b.len()) > 2 && (start_alike(a, b, 4) || is_translation())
    };
    match (ours, theirs) {
        // Their middle initials differ.
        ([a, c], [b, d]) if start_alike(a, b, 1) && !start_alike(c, d, 1) => None,
        ([], _) | (_, []) => Some(QueryForm::Surname),
        _ if ours.iter().any(|&a| theirs.iter().any(|&b| is_same(a, b))) => Some(QueryForm::SurnameAndGivenName),
        ([a, ..], [b, ..]) if a.len().min(b.len()) <= 2 && start_alike(a, b, 1) => Some(QueryForm::SurnameAndInitial),
        _ => None,
    }
}

/// The words before the surname in a normalised name.
fn given_names(name: &str) -> Vec<&str> {
    let mut words: Vec<&str> = name.split(' ').collect();
    words.pop();
    words.retain(|word| !is_listed(PARTICLES, word) || (word.len() == 1 && name.starts_with(word)));
    words
}

fn initial(name: &str) -> Option<char> {
    normalize(name).chars().next()
}

/// A document's full names by their normalised surname; `None` where people with different initials share one.
#[derive(Default)]
pub(crate) struct FullNames(HashMap<String, Option<String>>);

impl FullNames {
    pub fn of(mentions: &[Mention]) -> Self {
        let mut names = HashMap::new();
        let persons = mentions.iter().filter(|mention| Kind::of_type(&mention.kind) == Some(Kind::Person));
        for full in persons.filter(|mention| !is_woman(mention)).filter_map(name) {
            let Some(last) = surname(&full) else { continue };
            let known: &mut Option<String> = names.entry(normalize(last)).or_insert_with(|| Some(full.clone()));
            *known = known
                .take()
                .filter(|known| initial(known) == initial(&full))
                .map(|known| if known.contains('.') && !full.contains('.') { full } else { known });
        }
        Self(names)
    }

    /// The full name that `name`, the name in `mention`, is the bare surname of.
    pub fn resolve(&self, mention: &Mention, name: &str) -> Option<&str> {
        let name = normalize(name);
        let full = self.0.get(&name).or_else(|| self.0.get(name.strip_suffix('s')?.trim_end()))?;
        full.as_deref().filter(|_| !is_woman(mention))
    }
}

fn is_woman(mention: &Mention) -> bool {
    mention.surface.split_whitespace().next().is_some_and(|first| is_listed(WOMENS_TITLES, &normalize(first)))
}

#[cfg(test)]
mod tests {
    use dateline_document::Part;

    use super::*;

    #[test]
    fn titles_and_functions_are_stripped() {
        let cases = [
            ("Reichskanzler Fürst Otto v. Bismarck", "Otto v. Bismarck"),
            ("M. le comte de Cavour, président du conseil", "Cavour"),
            ("l'ambassadeur de Prusse, M. Bunsen", "Bunsen"),
            ("Senator John M. Clayton of Delaware", "John M. Clayton"),
            ("Rufus King", "Rufus King"),
            ("Kaiser Wilhelm II.", "Wilhelm II."),
        ];
        let names = cases.map(|(surface, _)| name(&Mention { surface: surface.to_owned(), ..Mention::default() }));

        assert_eq!(names, cases.map(|(_, name)| Some(name.to_owned())));
    }

    #[test]
    fn the_name_component_wins_over_the_word_lists_and_keeps_its_regnal_number() {
        let part = Part { surface: "Ludwig".to_owned(), kind: "comp.name".to_owned(), ..Part::default() };
        let surface = "Landesvater Ludwig II. von Bayern".to_owned();

        assert_eq!(name(&Mention { surface, components: vec![part], ..Mention::default() }).unwrap(), "Ludwig II.");
    }
}
