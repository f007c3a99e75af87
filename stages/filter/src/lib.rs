//! The `filter` stage: verdicts on each candidate's type, name and lifetime, from the facts of the knowledge base or
//! of SPARQL endpoints.
//!
//! Only a birth long after publication removes a candidate. The other verdicts are evidence for `rank`.

mod fetched;
mod ratio;
mod verdicts;

use dateline_document::{Candidate, Document, Evidence, Mention, Stage, StageName, StageResult};
use dateline_kb::{
    Class, Facts, KbError, KnowledgeBase, Names,
    sparql::{Answer, EndpointError, Endpoints, Remote},
};

use self::{
    fetched::Fetched,
    verdicts::{judge, name_ratio},
};

pub struct Filter {
    kb: KnowledgeBase,
    endpoints: Option<Endpoints>,
}

impl Filter {
    pub fn new(kb: KnowledgeBase) -> Self {
        Self { kb, endpoints: None }
    }

    /// Takes facts from `remote` first, and from the knowledge base where that has none.
    pub fn with_remote(kb: KnowledgeBase, remote: &Remote) -> Result<Self, EndpointError> {
        if remote.endpoints.is_empty() {
            return Ok(Self::new(kb));
        }
        if kb.info().own_ids {
            let message = format!("the ids of {} are not Wikidata's\nhelp: leave out --sparql", kb.id());
            return Err(EndpointError::Setting(message));
        }
        Ok(Self { kb, endpoints: Some(Endpoints::new(remote)?) })
    }

    /// How many entities were found in the endpoints' cache, and how many had to be asked for.
    pub fn cache_usage(&self) -> (u64, u64) {
        self.endpoints.as_ref().map_or((0, 0), Endpoints::cache_usage)
    }

    fn annotate(&self, document: &mut Document, answer: Option<&Answer>) -> StageResult {
        document.require_candidates_from(self.kb.id(), self.name())?;
        let (language, year) = (document.language.as_deref(), document.date.map(|date| date.year()));
        for mention in &mut document.mentions {
            mention.unlink();
            for mut candidate in mention.take_candidates() {
                if !candidate.is_nil() {
                    let remote = answer.and_then(|answer| answer.get(&candidate.id));
                    self.assess(&mut candidate, remote.map(|facts| &**facts), mention, language, year)?;
                }
                let list = if candidate.is_removed() { &mut mention.dropped } else { &mut mention.candidates };
                match list.iter_mut().find(|known| known.id == candidate.id) {
                    Some(known) => unite(known, candidate),
                    None => list.push(candidate),
                }
            }
        }
        Ok(())
    }

    /// Gives the candidate its verdicts, its label, and its survivor's id if it was merged.
    fn assess(
        &self,
        candidate: &mut Candidate,
        remote: Option<&Facts>,
        mention: &Mention,
        language: Option<&str>,
        year: Option<i32>,
    ) -> Result<(), KbError> {
        let query = &candidate.evidence.get_or_insert_with(|| Evidence::given(&mention.surface, candidate.score)).query;
        let local = self.kb.entity(&candidate.id)?;
        let Some(mut entity) = remote.map(|facts| facts.entity.view()).or_else(|| local.clone()) else { return Ok(()) };
        let backup = local.filter(|_| remote.is_some());
        backup.clone().into_iter().for_each(|local| entity.fill_from(local));

        let mut verdicts = judge(&entity, query, mention, language, year);
        let mut label = entity.names.label_for(language, &mention.surface);
        if let Some(local) = &backup {
            verdicts.name = verdicts.name.max(name_ratio(local, query, language));
            let speaks = |names: &Names<&str>| names.iter().any(|(tag, _)| Some(tag) == language);
            if label.is_empty() || (speaks(&local.names) && !speaks(&entity.names)) {
                label = local.names.label_for(language, &mention.surface);
            }
        }
        if let wanted @ [_, ..] = &classes(mention)[..] {
            let stated = remote.and_then(|facts| Class::matches(&facts.classes, wanted));
            verdicts.kind = stated.or(Class::matches(&self.kb.classes(&candidate.id)?, wanted)).or(verdicts.kind);
        }
        (candidate.id, candidate.label, candidate.verdicts) = (entity.id.to_owned(), label.to_owned(), Some(verdicts));
        Ok(())
    }
}

/// The classes that a taught type names for its entities.
fn classes(mention: &Mention) -> Vec<Class> {
    let names = mention.extra.get("classes").and_then(|names| names.as_array()).into_iter().flatten();
    names.filter_map(|name| name.as_str()?.parse().ok()).collect()
}

/// Two candidates that have turned out to be one entity keep the first one's evidence, with the counts of both.
fn unite(first: &mut Candidate, second: Candidate) {
    if let (Some(ours), Some(theirs)) = (&mut first.evidence, second.evidence) {
        ours.count = ours.count.saturating_add(theirs.count);
        ours.prior = (ours.prior + theirs.prior).min(1.0);
        ours.popularity = ours.popularity.max(theirs.popularity);
    }
    first.score = (first.score + second.score).min(1.0);
}

impl Stage for Filter {
    fn name(&self) -> StageName {
        StageName::Filter
    }

    fn process(&self, documents: &mut [Document]) -> Vec<StageResult> {
        let fetched = Fetched::new(self.endpoints.as_ref(), documents);
        let annotate = |document: &mut Document| {
            let answer = fetched.of(document)?;
            self.annotate(document, answer)
        };
        documents.iter_mut().map(annotate).collect()
    }
}
