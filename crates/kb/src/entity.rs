//! The facts kept of an entity.

use std::{collections::HashSet, fmt};

use serde::{Deserialize, Serialize};

use crate::normalize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Person,
    Place,
    Organization,
    /// Periodicals, works and events.
    Other,
}

impl Kind {
    /// The kind that a mention's type or a table's `kind` names, under any of the HIPE corpora's type names.
    pub fn of_type(name: &str) -> Option<Self> {
        Some(match name.to_lowercase().split('.').next()? {
            "pers" | "per" | "person" | "human" => Self::Person,
            "loc" | "place" | "location" | "building" | "street" => Self::Place,
            "org" | "organization" | "organisation" => Self::Organization,
            "prod" | "humanprod" | "product" | "work" | "event" | "other" => Self::Other,
            _ => return None,
        })
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Person => "person",
            Self::Place => "place",
            Self::Organization => "organization",
            Self::Other => "other",
        })
    }
}

/// `S` is `String` while a knowledge base is built, and `&str` into its file when it is read. Unknown text is empty.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Entity<S = String> {
    pub id: S,
    pub kind: Option<Kind>,
    /// Free text, such as `river`, or a fine type of the HIPE scheme.
    pub subkind: S,
    pub names: Names<S>,
    /// Years, negative for BCE. For anything but a person, foundation and end.
    pub born: Option<i32>,
    /// `None` means unknown, not alive.
    pub died: Option<i32>,
    /// Latitude and longitude in degrees.
    pub position: Option<(f32, f32)>,
    /// ISO 3166-1 alpha-2.
    pub country: S,
    pub population: Option<u64>,
    pub sitelinks: Option<u32>,
    pub description: S,
    /// How many mentions of the corpora link to it.
    pub links: u32,
    /// The first and the last year in which they do.
    pub sighted: Option<(i32, i32)>,
}

impl<S: AsRef<str>> Entity<S> {
    /// Takes from `other` each fact that this one lacks.
    pub fn fill_from(&mut self, other: Self) {
        let texts = [
            (&mut self.subkind, other.subkind),
            (&mut self.country, other.country),
            (&mut self.description, other.description),
        ];
        for (ours, theirs) in texts.into_iter().filter(|(ours, _)| (**ours).as_ref().is_empty()) {
            *ours = theirs;
        }
        self.kind = self.kind.or(other.kind);
        self.born = self.born.or(other.born);
        self.died = self.died.or(other.died);
        self.position = self.position.or(other.position);
        self.population = self.population.or(other.population);
        self.sitelinks = self.sitelinks.or(other.sitelinks);
        self.links = self.links.saturating_add(other.links);
        self.sighted = [self.sighted, other.sighted].into_iter().flatten().reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
    }
}

impl Entity {
    /// Takes the names of `other`, and each fact that this one lacks.
    pub fn absorb(&mut self, other: Self) {
        self.names.append(&other.names);
        self.fill_from(other);
    }

    /// The same, in the form that a knowledge base hands out.
    pub fn view(&self) -> Entity<&str> {
        let Self { kind, born, died, position, population, sitelinks, links, sighted, .. } = *self;
        let [id, subkind, names, country, description] =
            [&self.id, &self.subkind, &self.names.0, &self.country, &self.description].map(String::as_str);
        let names = Names(names);
        Entity {
            id,
            kind,
            subkind,
            names,
            born,
            died,
            position,
            country,
            population,
            sitelinks,
            description,
            links,
            sighted,
        }
    }
}

/// An entity's names in one string, `de:Genf|fr:Genève`, so that reading a record allocates nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Names<S>(pub(crate) S);

impl Names<String> {
    /// The language of a name that has none.
    pub const UNTAGGED: &str = "mul";

    pub(crate) fn append(&mut self, other: &Self) {
        other.iter().for_each(|(language, name)| self.push(language, name));
    }

    pub(crate) fn remove_repeats(&mut self) {
        let mut seen = HashSet::new();
        self.0 = self.0.split('|').filter(|&item| seen.insert(item)).collect::<Vec<_>>().join("|");
    }

    pub fn push(&mut self, language: &str, name: &str) {
        let separator = if self.0.is_empty() { "" } else { "|" };
        self.0.extend([separator, language, ":", &name.replace('|', " ")]);
    }
}

impl<S: AsRef<str>> Names<S> {
    /// Pairs of language and name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.as_ref().split('|').filter_map(|item| item.split_once(':'))
    }

    /// The first name in `language`, else the first of all.
    pub fn label(&self, language: Option<&str>) -> &str {
        let name = self.iter().find(|&(tag, _)| Some(tag) == language).or_else(|| self.iter().next());
        name.map_or("", |(_, name)| name)
    }

    /// The label for a mention that is printed thus.
    ///
    /// A table need not repeat its first name under each language, where an alias would then pass for the label: of
    /// `en:Paris|fr:Lutèce`, a French `Paris` is shown as `Paris`.
    pub fn label_for(&self, language: Option<&str>, printed: &str) -> &str {
        let (own, first) = (self.label(language), self.label(None));
        if own == first {
            return own;
        }
        let printed = normalize(printed);
        let is_own = || self.iter().any(|(tag, name)| Some(tag) == language && normalize(name) == printed);
        if normalize(first) == printed && !is_own() { first } else { own }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_alias_does_not_pass_for_the_label_of_a_mention_that_has_the_first_name() {
        let cases = [
            ("en:Paris|fr:Lutèce", "PARIS", "Paris"),
            ("en:Geneva|fr:Genève", "Genf", "Genève"),
            ("en:Quebec|fr:Québec", "Quebec", "Québec"),
        ];

        let labels = cases.map(|(names, printed, _)| Names(names).label_for(Some("fr"), printed).to_owned());

        assert_eq!(labels, cases.map(|(.., label)| label));
    }
}
