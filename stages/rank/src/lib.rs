//! The `rank` stage: the five best candidates of each mention, NIL among them, and one link or NIL.
//!
//! A small network scores each answer twice: from the [`local`] features, and then with the [`global`] ones that this
//! first reading gives. The answers are the candidates, NIL, and "an entity that is not among them", so that a softmax
//! over them gives probabilities that hold even where the knowledge base is small.

mod class;
mod context;
mod corrections;
mod features;
mod geography;
mod global;
mod local;
mod metonymy;
mod network;
mod person;
mod ranker;
mod reason;
mod train;

use std::cmp::Reverse;

use dateline_document::{Candidate, Document, Link, Linking, Mention, Stage, StageName, StageResult};
use dateline_kb::KnowledgeBase;

pub use self::{
    corrections::Corrections,
    ranker::{Ranker, RankerError},
    train::Examples,
};
use self::{features::Row, geography::Site, local::Question};

const BEST: usize = 5;

#[derive(Clone, Debug)]
pub struct RankOptions {
    pub ranker: Ranker,
    /// Links as paper 001 does, for a baseline: entities of the mention's type with the closest name first, NIL, then
    /// other types. The scores are still the ranker's.
    pub paper_order: bool,
    /// A link that is less likely than this gives way to NIL.
    pub min_confidence: f32,
}

impl RankOptions {
    pub const MIN_CONFIDENCE: f32 = 0.2;
}

impl Default for RankOptions {
    fn default() -> Self {
        Self { ranker: Ranker::bundled(), paper_order: false, min_confidence: Self::MIN_CONFIDENCE }
    }
}

pub struct Rank {
    kb: KnowledgeBase,
    options: RankOptions,
    corrections: Corrections,
}

impl Rank {
    pub fn new(kb: KnowledgeBase, options: RankOptions) -> Self {
        Self { kb, options, corrections: Corrections::default() }
    }

    pub fn with_corrections(self, corrections: Corrections) -> Self {
        Self { corrections, ..self }
    }

    pub fn corrections(&self) -> &Corrections {
        &self.corrections
    }

    /// Whether the knowledge base says where this place of publication is, so that it counts as evidence.
    pub fn can_locate(&self, place: &str) -> bool {
        Site::of_publication(Some(place), &self.kb).is_ok_and(|site| site.point.is_some() || site.country.is_some())
    }

    fn annotate(&self, document: &mut Document) -> StageResult {
        document.require_candidates_from(self.kb.id(), self.name())?;
        document.mentions.iter_mut().for_each(gather);
        let questions = local::questions(document, &self.kb)?;
        let rows = ranker::second_rows(&self.options.ranker.literal, &questions);
        for ((mention, question), rows) in document.mentions.iter_mut().zip(&questions).zip(&rows) {
            self.decide(mention, question, rows);
        }
        self.corrections.apply(document, &self.kb)?;
        for mention in &mut document.mentions {
            mention.dropped.splice(..0, mention.candidates.drain(BEST.min(mention.candidates.len())..));
        }
        Ok(())
    }

    /// Scores and sorts the candidates, and links the mention to the first.
    fn decide(&self, mention: &mut Mention, question: &Question, rows: &[Row]) {
        let Ranker { literal, metonymic } = &self.options.ranker;
        let probabilities = literal.probabilities(rows);
        let as_metonym = metonymic.probabilities(&metonymy::rows(mention, question, &probabilities));
        let mut metonyms = scored(&mention.candidates[..as_metonym.len().saturating_sub(1)], &as_metonym);

        let mut ranked = scored(&mention.candidates, &probabilities);
        if self.options.paper_order {
            ranked.sort_by_cached_key(|(_, candidate)| Reverse(paper_key(candidate)));
            metonyms.clone_from(&ranked);
        } else if let [(_, winner), _, ..] = &ranked[..] {
            let reasons =
                reason::of(literal, &ranked.iter().map(|&(at, _)| &rows[at]).collect::<Vec<_>>(), winner.is_nil());
            ranked.iter_mut().zip(reasons).for_each(|((_, candidate), reason)| candidate.reason = reason);
        }
        let [candidates, metonyms] = [ranked, metonyms].map(|ranked| {
            let mut candidates: Vec<Candidate> = ranked.into_iter().map(|(_, candidate)| candidate).collect();
            self.hold_back(&mut candidates);
            candidates
        });
        mention.link = link_to_first(&candidates);
        mention.candidates = candidates;
        if let Some(metonymy) = &mut mention.metonymic {
            metonymy.link = link_to_first(&metonyms);
        }
    }

    /// Puts NIL before a winner that is too doubtful.
    fn hold_back(&self, candidates: &mut [Candidate]) {
        if let Some(nil @ 1..) = candidates.iter().position(Candidate::is_nil)
            && candidates[0].score < self.options.min_confidence
        {
            candidates[0].reason = reason::TOO_DOUBTFUL.to_owned();
            candidates[nil].reason = reason::NONE_CERTAIN.to_owned();
            candidates[..=nil].rotate_right(1);
        }
    }
}

/// Puts the candidates that are still in the running, NIL included, in an order that no earlier run has influenced.
fn gather(mention: &mut Mention) {
    let mut all = mention.take_candidates();
    // What an earlier run's corrections added was never found.
    all.retain(|candidate| candidate.reason != reason::ADDED);
    all.sort_by(|a, b| a.id.cmp(&b.id));
    all.iter_mut().for_each(|candidate| candidate.reason.clear());
    (mention.dropped, mention.candidates) = all.into_iter().partition(Candidate::is_removed);
    for removed in &mut mention.dropped {
        (removed.score, removed.reason) = (0.0, reason::BORN_TOO_LATE.to_owned());
    }
    if let Err(at) = mention.candidates.binary_search_by(|candidate| candidate.id.as_str().cmp(Candidate::NIL))
        && !mention.candidates.is_empty()
    {
        mention.candidates.insert(at, Candidate { id: Candidate::NIL.to_owned(), ..Candidate::default() });
    }
}

/// The candidates with their probabilities as scores, the best first, each with its former place.
fn scored(candidates: &[Candidate], probabilities: &[f32]) -> Vec<(usize, Candidate)> {
    let mut order: Vec<usize> = (0..candidates.len()).collect();
    order.sort_by(|&a, &b| probabilities[b].total_cmp(&probabilities[a]));
    let score = |at: usize| (probabilities[at] * 1000.0).round() / 1000.0;
    order.into_iter().map(|at| (at, Candidate { score: score(at), ..candidates[at].clone() })).collect()
}

fn paper_key(candidate: &Candidate) -> [i32; 4] {
    let (verdicts, evidence) = (candidate.verdicts.clone().unwrap_or_default(), candidate.evidence.as_ref());
    let group = if candidate.is_nil() { 1.0 } else { 2.0 * f32::from(verdicts.kind != Some(false)) };
    let (prior, popularity) = evidence.map_or((0.0, 0.0), |evidence| (evidence.prior, evidence.popularity));
    [group, verdicts.name, prior, popularity].map(|value| (value * 100.0) as i32)
}

fn link_to_first(candidates: &[Candidate]) -> Linking {
    let best = candidates.first().filter(|best| !best.is_nil());
    best.map(|best| Link { id: best.id.clone(), label: best.label.clone(), confidence: best.score }).into()
}

impl Stage for Rank {
    fn name(&self) -> StageName {
        StageName::Rank
    }

    fn process(&self, documents: &mut [Document]) -> Vec<StageResult> {
        documents.iter_mut().map(|document| self.annotate(document)).collect()
    }
}
