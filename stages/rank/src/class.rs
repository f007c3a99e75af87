//! Rough classes of mentions and entities: a town or a river, a ruler or a soldier.

use std::{collections::HashMap, sync::LazyLock};

use dateline_document::Mention;
use dateline_kb::{Entity, Kind, normalize};

/// The lines of the list, which has those of places first, then those of persons, then the others.
pub(crate) const CLASSES: usize = 21;
const OF_PLACES: u32 = 0xff;
const OF_PERSONS: u32 = 0x1ff << 8;
/// The classes of persons that an entity may have as well as a mention.
const CALLINGS: u32 = 0x3f << 8;

struct Keywords {
    words: HashMap<&'static str, u32>,
    endings: Vec<(&'static str, u32)>,
}

static KEYWORDS: LazyLock<Keywords> = LazyLock::new(|| {
    let mut keywords = Keywords { words: HashMap::new(), endings: Vec::new() };
    let lines = include_str!("../lexicon/classes.txt").lines().filter(|line| !line.starts_with('#'));
    for (class, line) in lines.enumerate() {
        for word in line.split(' ').skip(1) {
            *keywords.words.entry(word.trim_start_matches('-')).or_default() |= 1 << class;
            keywords.endings.extend(word.strip_prefix('-').map(|ending| (ending, 1 << class)));
        }
    }
    keywords
});

/// A set of classes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Classes(u32);

impl Classes {
    pub fn of_mention(mention: &Mention) -> Self {
        let fine_type = mention.fine_type.as_deref().unwrap_or_default().rsplit('.').next().unwrap_or_default();
        let in_compound = |word: &str| {
            let endings = KEYWORDS.endings.iter().filter(|(ending, _)| word.ends_with(ending));
            endings.fold(exact(word), |classes, (_, class)| classes | class)
        };
        Self::of([fine_type, &mention.surface], Kind::of_type(&mention.kind), in_compound)
    }

    pub fn of_entity(entity: &Entity<&str>) -> Self {
        // An entity that was learned from a corpus has a fine type for its subkind.
        Self::of([entity.subkind.rsplit('.').next().unwrap_or_default(), entity.description], entity.kind, exact)
    }

    /// A person has every class that a word gives; anything else has the first.
    fn of(texts: [&str; 2], kind: Option<Kind>, classes: impl Fn(&str) -> u32) -> Self {
        let allowed = match kind {
            Some(Kind::Person) => OF_PERSONS,
            Some(Kind::Place) => OF_PLACES,
            _ => !(OF_PERSONS | OF_PLACES),
        };
        let mut all = 0;
        for text in texts {
            for word in normalize(text).split(' ') {
                all |= classes(word) & allowed;
                if all != 0 && allowed != OF_PERSONS {
                    return Self(all);
                }
            }
        }
        Self(all)
    }

    pub fn iter(self) -> impl Iterator<Item = usize> {
        (0..CLASSES).filter(move |class| self.0 >> class & 1 == 1)
    }

    /// `None` if either has no class to compare.
    pub fn agree(self, other: Self) -> Option<bool> {
        let [ours, theirs] = [self, other].map(|classes| classes.0 & (CALLINGS | !OF_PERSONS));
        (ours != 0 && theirs != 0).then_some(ours & theirs != 0)
    }
}

fn exact(word: &str) -> u32 {
    KEYWORDS.words.get(word).copied().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mention(kind: &str, surface: &str) -> Classes {
        Classes::of_mention(&Mention { kind: kind.to_owned(), surface: surface.to_owned(), ..Mention::default() })
    }

    fn entity(kind: Kind, description: &str) -> Classes {
        Classes::of_entity(&Entity { kind: Some(kind), description, ..Entity::default() })
    }

    #[test]
    fn a_mention_s_words_are_compared_with_a_description() {
        let (soldier, canton) =
            (entity(Kind::Person, "Prussian general"), entity(Kind::Place, "canton of Switzerland"));
        let persons = ["Feldmarschall Roon", "le poète Roon", "Mr. Roon"].map(|it| mention("pers", it).agree(soldier));
        let places = ["Kanton Zug", "ville de Zoug", "Zug"].map(|it| mention("loc", it).agree(canton));

        assert_eq!([persons, places], [[Some(true), Some(false), None]; 2]);
    }

    #[test]
    fn the_list_has_a_line_for_each_class() {
        assert_eq!(KEYWORDS.words.values().fold(0, |all, classes| all | classes), (1 << CLASSES) - 1);
    }
}
