//! Lends the entities of a name that was found to its misreadings and short forms nearby.

use dateline_document::{Candidate, Counts, Evidence, QueryForm};
use dateline_kb::{Kind, normalize};

use crate::{
    misreading::Letters,
    query::Request,
    search::{Found, agree, hundredths},
};

/// How many mentions on each side are looked at.
const REACH: usize = 60;
/// How many entities a mention borrows.
const BORROWED: usize = 2;

/// A mention that was looked up.
pub(crate) struct Named<'a> {
    kind: Option<Kind>,
    words: Vec<String>,
    letters: Letters,
    surname: Option<Letters>,
    best: Option<&'a Found>,
}

impl<'a> Named<'a> {
    /// `chosen` are its candidates, the likeliest first.
    pub fn new(request: &Request, chosen: &[&'a Found]) -> Self {
        let words: Vec<String> = normalize(&request.name).split(' ').map(str::to_owned).collect();
        let surname = words.last().filter(|_| request.is_person()).map(|last| Letters::of(last));
        let best = chosen.iter().copied().find(|found| !found.candidate.is_nil()).filter(|found| found.is_firm);
        Self { kind: request.kind, letters: Letters::of(&request.name), words, surname, best }
    }

    /// The distance at which this mention may repeat `other`.
    fn repeats(&self, other: &Self) -> Option<f32> {
        let is_person = self.kind == Some(Kind::Person);
        let is_body = !is_person && self.kind != Some(Kind::Place);
        let is_shorter = self.words.len() < other.words.len();
        if is_shorter
            && (is_person || is_body)
            && self.words.iter().all(|word| word.len() > 3 && other.words.contains(word))
        {
            return Some(0.0);
        }
        if is_body && (self.abbreviates(other) || self.is_acronym_of(other) || other.is_acronym_of(self)) {
            return Some(0.0);
        }
        let by_surname = || self.surname.as_ref().filter(|_| self.words.len() == 1)?.distance(other.surname.as_ref()?);
        self.letters.distance(&other.letters).or_else(by_surname)
    }

    /// `Köln. Ztg.` for `Kölnische Zeitung`.
    fn abbreviates(&self, other: &Self) -> bool {
        let shortens = |(short, long): (&String, &String)| {
            let mut letters = long.chars();
            short.chars().next() == long.chars().next() && short.chars().all(|c| letters.any(|letter| letter == c))
        };
        self.words.len() > 1
            && self.words.len() == other.words.len()
            && self.words.iter().zip(&other.words).all(shortens)
    }

    fn is_acronym_of(&self, other: &Self) -> bool {
        let initials = || other.words.iter().filter(|word| word.len() > 3).filter_map(|word| word.chars().next());
        initials().count() > 1 && initials().eq(self.words.iter().flat_map(|word| word.chars()))
    }
}

/// Adds to `candidates`, those of the mention `at`, what it borrows.
pub(crate) fn borrow(mentions: &[Option<Named<'_>>], at: usize, candidates: &mut Vec<Candidate>) {
    let Some(mention) = &mentions[at] else { return };
    let is_weak =
        |best: &Found| best.candidate.evidence.as_ref().is_some_and(|it| it.count == 0 && it.popularity < 0.5);
    if !mention.best.is_none_or(is_weak) {
        return;
    }
    let near = mentions[at.saturating_sub(REACH)..mentions.len().min(at + REACH + 1)].iter().flatten();
    let near = near.filter(|other| agree(other.kind, mention.kind) && other.letters != mention.letters);
    let mut lent: Vec<_> = near.filter_map(|other| Some((&other.best?.candidate, mention.repeats(other)?))).collect();
    lent.sort_by(|a, b| a.1.total_cmp(&b.1).then_with(|| a.0.id.cmp(&b.0.id)));
    lent.dedup_by_key(|(candidate, _)| &candidate.id);
    for (lender, distance) in lent.into_iter().take(BORROWED) {
        if candidates.iter().all(|own| own.id != lender.id) {
            let evidence = lender.evidence.clone().map(|evidence| Evidence {
                form: QueryForm::Neighbour,
                spelling: mention.letters.spelling(distance),
                distance: hundredths(distance),
                counts: Counts::default(),
                ..evidence
            });
            candidates.push(Candidate { evidence, score: 0.0, ..lender.clone() });
        }
    }
}
