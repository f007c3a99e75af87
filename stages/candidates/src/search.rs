//! Looks a mention's queries up, and makes one candidate of each entity that they find.

use dateline_document::{Candidate, Counts, Evidence, NameRole, QueryForm, Spelling};
use dateline_kb::{Entity, Hit, KbError, Kind, KnowledgeBase};

use crate::{learn::Condition, lexicon, misreading::Letters, person, query::Request};

/// The sitelinks of the best-known entities, and the links to them in Wikipedia.
const MOST_SITELINKS: f32 = 400.0;
const MOST_ANCHORS: f32 = 100_000.0;
/// The popularity of every entity in a knowledge base that states none: an authority file lists those who matter.
const LISTED: f32 = 0.75;
/// The popularity from which an entity is worth a guess.
const WELL_KNOWN: f32 = 0.62;
/// The popularity from which an entity that has the name ends the search.
const FAMOUS: f32 = 0.8;
/// Mentions of an entity grow about as the square of its sitelinks.
const MENTIONS_BY_POPULARITY: f32 = 12.0;
/// How many a search keeps, for the date to choose from.
const KEPT: usize = 48;

pub(crate) struct Found {
    pub candidate: Candidate,
    /// A rough guess at its chances, by which the first few are chosen.
    pub promise: f32,
    /// Whether it is an entity of the right kind that has the name as it is printed.
    pub is_firm: bool,
    /// The year of birth, if it is a person.
    pub born: Option<i32>,
}

/// An answer, `None` being NIL, with the closest query that found it.
struct Match<'a> {
    entity: Option<Entity<&'a str>>,
    evidence: Evidence,
}

fn id<'a>(entity: &Option<Entity<&'a str>>) -> Option<&'a str> {
    entity.as_ref().map(|entity| entity.id)
}

pub(crate) fn agree(a: Option<Kind>, b: Option<Kind>) -> bool {
    a.zip(b).is_none_or(|(a, b)| a == b)
}

struct Search<'a> {
    kb: &'a KnowledgeBase,
    request: &'a Request,
    matches: Vec<Match<'a>>,
}

/// The likeliest first. A costlier or looser way of searching is tried only if little has been found.
pub(crate) fn search(kb: &KnowledgeBase, request: &Request) -> Result<Vec<Found>, KbError> {
    let mut search = Search { kb, request, matches: Vec::new() };
    let printed = request.printed();
    for (form, text) in &printed {
        search.add(kb.lookup(text)?, *form, text, 0.0);
    }
    for text in request.rephrased() {
        search.add(kb.lookup(&text)?, QueryForm::Translated, &text, 0.0);
    }
    if request.is_person() {
        for last in person::surnames(&request.name) {
            search.add(kb.lookup(last)?, QueryForm::Surname, last, 0.0);
        }
    } else {
        for line in printed.iter().flat_map(|(_, text)| lexicon::synonyms(text)) {
            search.add_synonyms(line, 0.0)?;
        }
    }
    if !search.has(|found| found.evidence.count > 0 || found.evidence.popularity >= FAMOUS) {
        search.add_misreadings()?;
        search.add_completions()?;
    }
    if !search.has(|_| true) {
        search.add_parts()?;
    }
    search.add_conditional_counts()?;
    Ok(search.finish())
}

impl<'a> Search<'a> {
    fn is_of_kind(&self, found: &Match<'_>) -> bool {
        let Request { kind, metonymic, .. } = *self.request;
        let fits =
            |entity: &Entity<&str>| agree(entity.kind, kind) || (metonymic.is_some() && entity.kind == metonymic);
        found.evidence.count > 0 || found.evidence.counts.metonymic > 0 || found.entity.as_ref().is_some_and(fits)
    }

    fn is_firm(&self, found: &Match<'_>) -> bool {
        let Evidence { form, distance, .. } = found.evidence;
        found.entity.is_some() && self.is_of_kind(found) && form <= QueryForm::SurnameAndInitial && distance == 0.0
    }

    fn has(&self, wanted: impl Fn(&Match<'_>) -> bool) -> bool {
        self.matches.iter().any(|found| self.is_firm(found) && wanted(found))
    }

    fn popularity(&self, hit: &Hit<'_>) -> f32 {
        let Some(entity) = &hit.entity else { return 0.0 };
        let info = self.kb.info();
        if !info.popularity && info.anchors == 0 && entity.links == 0 {
            return LISTED;
        }
        let by_sitelinks = (entity.sitelinks.unwrap_or(0) as f32).ln_1p() / MOST_SITELINKS.ln();
        hundredths(by_sitelinks.max((hit.anchors as f32).ln_1p() / MOST_ANCHORS.ln()).min(1.0))
    }

    fn is_notable(&self, hit: &Hit<'_>) -> bool {
        hit.entity.as_ref().is_some_and(|entity| entity.links > 0) || self.popularity(hit) >= WELL_KNOWN
    }

    /// The English name finds any entity. The others are other things too, so they find only what a corpus vouches for,
    /// unless nothing else has been found.
    fn add_synonyms(&mut self, line: &str, distance: f32) -> Result<(), KbError> {
        for (at, name) in line.split('|').enumerate() {
            let mut hits = self.kb.lookup(name)?;
            let is_open = at == 0 || self.matches.is_empty();
            hits.retain(|hit| hit.entity.as_ref().is_some_and(|entity| entity.kind != Some(Kind::Person)));
            hits.retain(|hit| (is_open || hit.count > 0) && (distance == 0.0 || self.is_notable(hit)));
            self.add(hits, QueryForm::Translated, name, distance);
        }
        Ok(())
    }

    fn add_misreadings(&mut self) -> Result<(), KbError> {
        let Request { whole, name, .. } = self.request;
        let (letters, form) = (Letters::of(name), if name == whole { QueryForm::Whole } else { QueryForm::Name });
        for text in lexicon::cognates(name) {
            self.add(
                self.of_kind(self.kb.lookup(&text)?),
                QueryForm::Translated,
                &text,
                letters.distance_of(Spelling::Misread),
            );
        }
        for (text, distance) in letters.respellings() {
            self.add(self.of_kind(self.kb.lookup(&text)?), form, &text, distance);
        }
        let is_unknown = !self.has(|found| found.evidence.form != QueryForm::Uninflected);
        if !self.request.is_person() {
            for (distance, line) in lexicon::misread(&letters) {
                self.add_synonyms(line, distance)?;
            }
        }
        if is_unknown {
            self.add(self.of_kind(self.kb.lookup_near(name)?), form, name, 0.0);
        }
        Ok(())
    }

    /// Those of the hits of a misspelt name that are worth keeping. A misspelt surname fits too many people.
    fn of_kind(&self, mut hits: Vec<Hit<'a>>) -> Vec<Hit<'a>> {
        let kind = self.request.kind;
        hits.retain(|hit| agree(hit.entity.as_ref().map_or(hit.kind, |entity| entity.kind), kind) || hit.kind == kind);
        hits.retain(|hit| hit.role != NameRole::Surname || hit.spelling <= Spelling::Misread || self.is_notable(hit));
        hits
    }

    /// Tables of results cut the names of countries short: `Schw.`, `All.`
    fn add_completions(&mut self) -> Result<(), KbError> {
        let Request { name, fine_type, .. } = self.request;
        if fine_type.as_deref().is_some_and(|it| it.ends_with("nat"))
            && (2..=5).contains(&name.trim_end_matches('.').len())
        {
            for name in lexicon::completions(&Letters::of(name)).filter_map(|line| line.split('|').next()) {
                let mut hits = self.kb.lookup(name)?;
                hits.retain(|hit| {
                    hit.entity.as_ref().is_some_and(|entity| entity.links > 0 && entity.subkind == "country")
                });
                self.add(hits, QueryForm::Part, name, 0.0);
            }
        }
        Ok(())
    }

    fn add_parts(&mut self) -> Result<(), KbError> {
        let (parts, heads) = (self.request.parts(), self.request.heads());
        let mut longest = 0;
        for (part, is_head) in
            parts.iter().map(|part| (part.as_str(), false)).chain(heads.into_iter().map(|head| (head, true)))
        {
            let words = part.split(' ').count();
            if words < longest {
                break;
            }
            for name in lexicon::in_english(part) {
                let mut hits = self.kb.lookup(name)?;
                hits.retain(|hit| hit.entity.as_ref().is_some_and(|entity| agree(entity.kind, self.request.kind)));
                hits.retain(|hit| !is_head || self.is_notable(hit));
                longest = longest.max(if hits.is_empty() { 0 } else { words });
                self.add(hits, QueryForm::Part, name, 0.0);
            }
        }
        Ok(())
    }

    fn add_conditional_counts(&mut self) -> Result<(), KbError> {
        let Request { name, kind, metonymic, .. } = self.request;
        for condition in Condition::of(self.request).chain(metonymic.map(|_| Condition::Metonymic)) {
            for hit in self.kb.lookup(&condition.name(name))? {
                let at =
                    self.matches.iter().position(|found| id(&found.entity) == id(&hit.entity)).unwrap_or_else(|| {
                        let evidence = Evidence {
                            query: name.clone(),
                            role: hit.role,
                            popularity: self.popularity(&hit),
                            ..Evidence::default()
                        };
                        self.matches.push(Match { entity: hit.entity.clone(), evidence });
                        self.matches.len() - 1
                    });
                let counts = &mut self.matches[at].evidence.counts;
                match condition {
                    Condition::FineType(_) => counts.fine_type += hit.count,
                    Condition::Language(_) if agree(hit.kind, *kind) => counts.language += hit.count,
                    Condition::Language(_) => {}
                    Condition::Period(_) => counts.period += hit.count,
                    Condition::Metonymic => counts.metonymic += hit.count,
                }
            }
        }
        Ok(())
    }

    /// Adds the answers to one query, which is at `distance` from the mention. One that a closer query has found stays.
    fn add(&mut self, mut hits: Vec<Hit<'a>>, form: QueryForm, query: &str, distance: f32) {
        if hits.is_empty() {
            return;
        }
        let (request, letters) = (self.request, Letters::of(query));
        let mut answers = Vec::new();
        hits.sort_by_key(|hit| (id(&hit.entity), hit.spelling, hit.role));
        for uses in hits.chunk_by(|a, b| id(&a.entity) == id(&b.entity)) {
            let Hit { entity, spelling, role, .. } = &uses[0];
            let all: u32 = uses.iter().map(|hit| hit.count).sum();
            let count = uses.iter().filter(|hit| agree(hit.kind, request.kind)).map(|hit| hit.count).sum();
            let form = match entity {
                Some(entity) if form == QueryForm::Surname => person::fit(entity, &request.name),
                Some(_) => Some(form),
                None => (count > 0).then_some(form),
            };
            let Some(form) = form else { continue };
            let evidence = Evidence {
                query: query.to_owned(),
                form,
                spelling: if distance > 0.0 { letters.spelling(distance) } else { *spelling },
                role: *role,
                distance: hundredths(distance + letters.distance_of(*spelling)),
                count,
                counts: Counts { other_types: all - count, ..Counts::default() },
                popularity: uses.iter().map(|hit| self.popularity(hit)).fold(0.0, f32::max),
                ..Evidence::default()
            };
            answers.push((
                Match { entity: entity.clone(), evidence },
                uses.iter().map(|hit| hit.anchors as f32).sum::<f32>(),
            ));
        }

        let has_anchors = answers.iter().any(|(_, anchors)| *anchors > 0.0);
        for (found, weight) in &mut answers {
            let by_popularity = (MENTIONS_BY_POPULARITY * found.evidence.popularity).exp();
            let is_rival = found.entity.is_some() && self.is_of_kind(found);
            *weight = f32::from(is_rival) * if has_anchors { *weight } else { by_popularity };
        }
        let weights: f32 = answers.iter().map(|(_, weight)| weight).sum();
        let counts: f32 = answers.iter().map(|(found, _)| found.evidence.count as f32).sum();
        for (mut found, weight) in answers {
            found.evidence.share = hundredths(weight / weights.max(1.0));
            found.evidence.prior = hundredths(found.evidence.count as f32 / counts.max(1.0));
            let closeness = |it: &Evidence| (it.distance > 0.0, it.form, std::cmp::Reverse(it.count));
            match self.matches.iter_mut().find(|known| id(&known.entity) == id(&found.entity)) {
                Some(known) if closeness(&found.evidence) < closeness(&known.evidence) => *known = found,
                Some(_) => {}
                None => self.matches.push(found),
            }
        }
    }

    fn finish(self) -> Vec<Found> {
        let qualifiers = self.request.qualifiers();
        let mut found: Vec<Found> = self.matches.iter().map(|found| self.describe(found, &qualifiers)).collect();
        found.sort_by(|a, b| b.promise.total_cmp(&a.promise));
        found.truncate(KEPT);
        found
    }

    fn describe(&self, found: &Match<'_>, qualifiers: &[&str]) -> Found {
        let (entity, mut evidence) = (found.entity.as_ref(), found.evidence.clone());
        evidence.qualified = entity.filter(|_| !qualifiers.is_empty()).map(|entity| {
            let mut texts = entity.names.iter().map(|(_, name)| name).chain([entity.description]);
            texts.any(|text| qualifiers.iter().any(|qualifier| text.contains(qualifier)))
        });
        let Evidence { form, role, distance, count, share, popularity, qualified, .. } = evidence;
        let promise = 2.0 * popularity
            + share
            + (count as f32).ln_1p()
            + 2.0 * f32::from(qualified == Some(true))
            + entity.map_or(4.0, |entity| {
                (entity.links as f32).ln_1p() + (entity.population.unwrap_or(0) as f32).ln_1p() / 20.0
            })
            - 2.5 * f32::from(!self.is_of_kind(found))
            - 2.0 * f32::from(form == QueryForm::Part)
            - 8.0 * distance
            - f32::from(form >= QueryForm::Surname)
            - 0.5 * f32::from(role != NameRole::Label)
            - 0.5 * f32::from(evidence.spelling != Spelling::Same);
        let Request { language, whole, .. } = self.request;
        let candidate = Candidate {
            id: id(&found.entity).unwrap_or(Candidate::NIL).to_owned(),
            label: entity.map_or("", |entity| entity.names.label_for(language.as_deref(), whole)).to_owned(),
            score: if self.matches.iter().any(|found| found.evidence.count > 0) { evidence.prior } else { share },
            evidence: Some(evidence),
            ..Candidate::default()
        };
        let born = entity.filter(|entity| entity.kind == Some(Kind::Person)).and_then(|entity| entity.born);
        Found { candidate, promise, is_firm: self.is_firm(found), born }
    }
}

pub(crate) fn hundredths(value: f32) -> f32 {
    (value * 100.0).round() / 100.0
}
