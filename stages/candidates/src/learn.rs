//! Counts p(e|m) from a linked document, under the same texts that the stage will look up.

use std::collections::HashSet;

use dateline_document::{Document, Linking, Mention, NameRole, Span, TextIndex};
use dateline_kb::{Builder, Kind, Sighting, normalize, surname};

use crate::{person::FullNames, query::Request};

/// The code points on each side of a mention that go into its entity's vector.
const CONTEXT: usize = 70;

/// Something true of a mention. Its name is also counted apart under each, as a name that no page prints.
#[derive(Clone, Copy)]
pub(crate) enum Condition<'a> {
    FineType(&'a str),
    Language(&'a str),
    /// The year at which it starts.
    Period(i32),
    Metonymic,
}

impl<'a> Condition<'a> {
    /// Those that tell apart the places and bodies of one name.
    pub fn of(request: &'a Request) -> impl Iterator<Item = Self> {
        let Request { fine_type, language, period, .. } = request;
        let all = [
            fine_type.as_deref().map(Self::FineType),
            language.as_deref().map(Self::Language),
            period.map(Self::Period),
        ];
        all.into_iter().flatten().filter(|_| !request.is_person())
    }

    /// Knowledge bases store these texts. Only digits keep them apart, since a key has no punctuation.
    pub fn name(self, name: &str) -> String {
        match self {
            Self::FineType(fine_type) => format!("10101 {fine_type} 0 {name}"),
            Self::Language(language) => format!("10102 {language} 0 {name}"),
            Self::Period(start) => format!("10104 {start} 0 {name}"),
            Self::Metonymic => format!("10103 0 {name}"),
        }
    }
}

/// Counts the mentions that have a link or NIL, and returns how many there were.
///
/// A name with its answer counts once a document: that one article repeats it says little of the next.
pub fn learn(builder: &mut Builder, document: &Document) -> usize {
    let (language, text) = (document.language.as_deref(), TextIndex::new(&document.text));
    let year = document.date.map(|date| date.year());
    let mut seen = HashSet::new();
    let mut counted = 0;
    for mention in document.mentions.iter().filter(|mention| !mention.link.is_pending()) {
        let Some(request) = Request::new(mention, &FullNames::default(), language, year) else { continue };
        counted += 1;
        let (literal, metonymy) = (id(&mention.link), mention.metonymic.as_ref().filter(|it| !it.link.is_pending()));
        let metonymic = metonymy.map(|metonymy| id(&metonymy.link));
        let metonymic_name = Condition::Metonymic.name(&request.name);
        let is_new = seen.insert((normalize(&request.whole), literal, false));
        let is_new_metonym = metonymic.is_some_and(|id| seen.insert((normalize(&request.name), id, true)));

        let conditional: Vec<String> = Condition::of(&request).map(|condition| condition.name(&request.name)).collect();
        let mut names = Vec::new();
        if is_new {
            names.extend(
                [&request.whole, &request.name]
                    .into_iter()
                    .chain(&conditional)
                    .map(|name| (name.as_str(), NameRole::Alias)),
            );
            names.extend(surname(&request.name).filter(|_| request.is_person()).map(|last| (last, NameRole::Surname)));
        }
        if is_new_metonym && metonymic == Some(literal) {
            names.push((&metonymic_name, NameRole::Alias));
        }
        let sighting = Sighting {
            id: literal,
            names,
            label: if request.is_person() { &request.name } else { &mention.surface },
            kind: request.kind,
            fine_type: mention.fine_type.as_deref(),
            language,
            year,
            context: context(&text, mention),
        };
        if !sighting.names.is_empty() {
            builder.add_sighting(&sighting);
        }
        if let Some(metonymy) = metonymy.filter(|_| is_new_metonym && metonymic != Some(literal)) {
            builder.add_sighting(&Sighting {
                id: id(&metonymy.link),
                names: vec![(&metonymic_name, NameRole::Alias)],
                kind: Kind::of_type(&metonymy.kind),
                fine_type: metonymy.fine_type.as_deref(),
                ..sighting
            });
        }
    }
    counted
}

fn id(linking: &Linking) -> Option<&str> {
    linking.link().map(|link| link.id.as_str())
}

fn context<'a>(text: &TextIndex<'a>, mention: &Mention) -> &'a str {
    let Span { start, end } = mention.span;
    text.slice(Span::new(start.0.saturating_sub(CONTEXT), text.end().0.min(end.0 + CONTEXT))).unwrap_or_default()
}
