//! The texts under which an entity is indexed.

use std::collections::HashSet;

use dateline_document::NameRole;

use crate::{Entity, Kind, name};

/// Each name, and what a newspaper would print for it: `Hans Meier` and `Meier` for `Meier, Hans (1801-1870)`.
pub(super) fn indexed_names(entity: &Entity) -> Vec<(String, NameRole)> {
    let mut indexed = Vec::new();
    let mut languages = HashSet::new();
    for (language, text) in entity.names.iter() {
        let role = if languages.insert(language) { NameRole::Label } else { NameRole::Alias };
        indexed.push((text.to_owned(), role));
        let plain = text.split_once(" (").map_or(text, |(plain, _)| plain);
        let mut parts = plain.split(", ");
        let (head, tail) = (parts.next().unwrap_or(plain), parts.next());
        let is_given_name =
            |tail: &str| tail.starts_with(char::is_uppercase) && !tail.contains(" of ") && !head.contains(' ');
        match (entity.kind, tail) {
            (Some(Kind::Person) | None, Some(given)) if is_given_name(given) => {
                indexed.extend([(format!("{given} {head}"), role), (head.to_owned(), NameRole::Surname)]);
                continue;
            }
            (_, Some(_)) => indexed.push((head.to_owned(), NameRole::Alias)),
            (_, None) if plain != text => indexed.push((plain.to_owned(), role)),
            (_, None) => {}
        }
        if entity.kind == Some(Kind::Person) {
            indexed.extend(personal_names(head, tail));
        } else if role == NameRole::Label {
            indexed.extend(short_name(head).map(|short| (short.to_owned(), NameRole::Alias)));
        }
    }
    indexed
}

/// The surname; for a ruler, the name without the realm and without the number; for a peer, the seat as well.
fn personal_names(name: &str, title: Option<&str>) -> Vec<(String, NameRole)> {
    let own = [" of ", " the "].iter().filter_map(|joint| name.find(joint)).min().map_or(name, |end| &name[..end]);
    let own = [" Jr.", " Sr."].iter().find_map(|suffix| own.strip_suffix(suffix)).unwrap_or(own);
    let words: Vec<&str> = own.split_whitespace().collect();
    let number = words.iter().skip(1).position(|word| word.chars().all(|c| "IVX".contains(c)));
    let mut names = Vec::new();
    match number {
        Some(before) => names.extend([
            (words[..before + 2].join(" "), NameRole::Alias),
            (words[..=before].join(" "), NameRole::Surname),
        ]),
        None if own != name => {
            names.push((own.to_owned(), if words.len() > 1 { NameRole::Alias } else { NameRole::Surname }))
        }
        None => {}
    }
    let is_peerage = |title: &&str| {
        ["Duke", "Earl", "Marquess", "Viscount", "Baron", "Count"].iter().any(|rank| title.contains(rank))
    };
    let surnames =
        [number.is_none().then_some(own), title.filter(is_peerage)].into_iter().flatten().filter_map(name::surname);
    // An Ottoman title follows the name: Enver Pasha is `Enver`.
    let untitled = [" Pasha", " Bey"].iter().find_map(|title| own.strip_suffix(title)?.rsplit(' ').next());
    let surnames = untitled.into_iter().chain(surnames.filter(|_| untitled.is_none()));
    names.extend(surnames.map(|surname| (surname.to_owned(), NameRole::Surname)));
    names
}

/// `Yverdon` of `Yverdon-les-Bains`, `Temps` of `Le Temps`.
fn short_name(name: &str) -> Option<&str> {
    const ARTICLES: [&str; 9] = ["The ", "Le ", "La ", "Les ", "L'", "Der ", "Die ", "Das ", "Bad "];
    const JOINTS: [&str; 13] = [
        " am ", " an der ", " im ", " in ", " bei ", " ob der ", "-les-", "-sur-", "-en-", "-près-", " upon ",
        "-upon-", "-on-",
    ];
    const KINDS: [&str; 7] = [" County", " Island", " River", " Party", " Corporation", " Company", " Mountains"];
    let without_article = ARTICLES.iter().find_map(|article| name.strip_prefix(article));
    let head = || {
        JOINTS.iter().find_map(|joint| name.split_once(joint)).map(|(head, _)| head).filter(|head| !head.contains(' '))
    };
    without_article
        .or_else(head)
        .or_else(|| KINDS.iter().find_map(|kind| name.strip_suffix(kind)))
        .filter(|short| short.len() > 3)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The texts that a name adds to itself.
    fn added(kind: Kind, name: &str) -> Vec<String> {
        let mut entity = Entity { kind: Some(kind), ..Entity::default() };
        entity.names.push("en", name);
        indexed_names(&entity).into_iter().skip(1).map(|(text, _)| text).collect()
    }

    #[test]
    fn a_person_is_indexed_under_what_a_newspaper_prints() {
        let names = [
            "Philip II of Spain",
            "William Pitt the Younger",
            "Robert Cecil, 3rd Marquess of Salisbury",
            "Meier, Hans",
            "Enver Pasha",
        ];

        assert_eq!(
            names.map(|name| added(Kind::Person, name)),
            [
                &["Philip II", "Philip"][..],
                &["William Pitt", "Pitt"],
                &["Robert Cecil", "Cecil", "Salisbury"],
                &["Hans Meier", "Meier"],
                &["Enver"]
            ]
        );
    }

    #[test]
    fn a_place_is_indexed_under_its_short_name() {
        let names = ["Yverdon-les-Bains", "Braunau am Inn", "Kent County", "Bern"];

        assert_eq!(names.map(|name| added(Kind::Place, name)), [&["Yverdon"][..], &["Braunau"], &["Kent"], &[]]);
    }
}
