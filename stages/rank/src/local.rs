//! The features that a mention has on its own, before any other is resolved.

use std::collections::HashMap;

use dateline_document::{
    Candidate, Counts, Document, Evidence, Mention, NameRole, QueryForm, Span, Spelling, Verdicts,
};
use dateline_kb::{Entity, KbError, Kind, KnowledgeBase, normalize};
use dateline_vectors::{Vector, WordVectors};

use crate::{
    class::Classes,
    context::Context,
    features::{Feature::*, Row},
    geography::Site,
    person,
};

const LANGUAGES: [&str; 3] = ["de", "fr", "en"];

/// A mention as the ranker sees it.
pub(crate) struct Question {
    pub span: Span,
    pub kind: Option<Kind>,
    /// Equal for a document's mentions that have the same surface.
    pub name: usize,
    /// One for each candidate, in order, then one for an entity that is not among them. Empty without candidates.
    pub answers: Vec<Answer>,
}

#[derive(Default)]
pub(crate) struct Answer {
    pub row: Row,
    /// Equal for a document's candidates that have the same id. `None` if the answer is no entity.
    pub entity: Option<usize>,
    pub is_nil: bool,
    pub kind: Option<Kind>,
    pub site: Site,
    /// Zero if there is none.
    pub vector: Vector,
    /// The entity's first name.
    pub label: String,
    pub description: String,
    /// Whether more is known of it than that a corpus links to it.
    is_described: bool,
}

/// Numbers distinct texts.
#[derive(Default)]
struct Numbers(HashMap<String, usize>);

impl Numbers {
    fn of(&mut self, text: String) -> usize {
        let next = self.0.len();
        *self.0.entry(text).or_insert(next)
    }
}

struct Reader<'a> {
    kb: &'a KnowledgeBase,
    document: &'a Document,
    context: Context,
    publication: Site,
    ids: Numbers,
}

/// One question for each mention, whose candidates must have NIL among them.
pub(crate) fn questions(document: &Document, kb: &KnowledgeBase) -> Result<Vec<Question>, KbError> {
    let mut names = Numbers::default();
    let names: Vec<usize> = document.mentions.iter().map(|mention| names.of(normalize(&mention.surface))).collect();
    let mut repeats = vec![0; names.len()];
    names.iter().for_each(|&name| repeats[name] += 1);

    let context = Context::of(if names.is_empty() { "" } else { &document.text });
    let mut reader = Reader {
        kb,
        document,
        context,
        publication: Site::of_publication(document.place.as_deref(), kb)?,
        ids: Numbers::default(),
    };
    let question = |(mention, name): (&Mention, usize)| {
        let answers =
            if mention.candidates.is_empty() { Vec::new() } else { reader.answers(mention, repeats[name] - 1)? };
        Ok(Question { span: mention.span, kind: Kind::of_type(&mention.kind), name, answers })
    };
    document.mentions.iter().zip(names).map(question).collect()
}

pub(crate) fn log(count: u32) -> f32 {
    (count as f32).ln_1p() / 2.0
}

fn closeness(evidence: &Evidence) -> (bool, bool, QueryForm, Spelling) {
    (
        evidence.distance > 0.0,
        evidence.role == NameRole::Surname && evidence.count == 0,
        evidence.form,
        evidence.spelling,
    )
}

impl Reader<'_> {
    fn answers(&mut self, mention: &Mention, repeats: u32) -> Result<Vec<Answer>, KbError> {
        let given = |candidate: &Candidate| {
            // Only a corpus has anything to say of NIL.
            let evidence = candidate
                .evidence
                .clone()
                .filter(|it| !candidate.is_nil() || it.count > 0 || it.counts != Counts::default());
            evidence.unwrap_or_else(|| Evidence::given(&mention.surface, 0.0))
        };
        let evidence: Vec<Evidence> = mention.candidates.iter().map(given).collect();
        let is_rival = |candidate: &Candidate| {
            !candidate.is_nil() && candidate.verdicts.as_ref().is_none_or(|it| it.kind != Some(false))
        };
        let classes = Classes::of_mention(mention);
        let mut shared = self.mention_row(mention, classes);
        shared.set(Repeated, log(repeats));
        let mut all = mention.candidates.iter().zip(&evidence);
        shared.set(
            NoFirmEntity,
            !all.any(|(candidate, it)| is_rival(candidate) && it.distance == 0.0 && it.form < QueryForm::Surname),
        );

        let mut answers = Vec::new();
        for (at, (candidate, own)) in mention.candidates.iter().zip(&evidence).enumerate() {
            let others = mention.candidates.iter().zip(&evidence).enumerate().filter(|&(other, _)| other != at);
            let rivals: Vec<&Evidence> =
                others.filter(|(_, (other, _))| is_rival(other)).map(|(_, (_, it))| it).collect();
            let mut answer = Answer { row: shared.clone(), is_nil: candidate.is_nil(), ..Answer::default() };
            answer.row.set(if answer.is_nil { IsNil } else { IsEntity }, 1.0_f32);
            add_counts(&mut answer.row, own, &evidence);
            if !answer.is_nil {
                answer.entity = Some(self.ids.of(candidate.id.clone()));
                add_name(&mut answer.row, mention, own, &rivals);
                add_popularity(&mut answer.row, own, &rivals);
                add_verdicts(
                    &mut answer.row,
                    &candidate.verdicts.clone().unwrap_or(Verdicts { name: 1.0, ..Verdicts::default() }),
                );
                if let Some(entity) = self.kb.entity(&candidate.id)? {
                    self.add_facts(&mut answer, &entity, classes)?;
                }
            } else if own.count > 0 {
                answer.row.pick(Form, Some(own.form as usize));
                answer.row.set(Distance, 4.0 * own.distance);
            }
            answers.push(answer);
        }
        self.add_context(mention, &evidence, &mut answers);
        if Kind::of_type(&mention.kind) == Some(Kind::Person) {
            person::add(&mention.candidates, &evidence, &mut answers);
        }
        let is_known =
            |(answer, it): (&Answer, &Evidence)| answer.is_described && it.distance == 0.0 && it.popularity > 0.5;
        let has_known = answers.iter().zip(&evidence).any(is_known);
        for answer in answers.iter_mut().filter(|answer| answer.entity.is_some() && !answer.is_described) {
            answer.row.set(DescribedRival, has_known);
        }
        shared.set(IsMissing, 1.0_f32);
        answers.push(Answer { row: shared, ..Answer::default() });
        Ok(answers)
    }

    fn mention_row(&self, mention: &Mention, classes: Classes) -> Row {
        let (surface, mut row) = (&mention.surface, Row::default());
        row.pick(Type, Some(Kind::of_type(&mention.kind).map_or(4, |kind| kind as usize)));
        classes.iter().for_each(|class| row.pick(MentionClass, Some(class)));
        row.set(HasFineType, mention.fine_type.is_some());
        row.set(Doubt, if mention.stage == Mention::INPUT { 0.0 } else { (1.0 - mention.confidence).sqrt() });
        row.set(Metonymic, mention.metonymic.is_some());
        row.pick(Language, LANGUAGES.iter().position(|&tag| Some(tag) == self.document.language.as_deref()));
        match self.document.date {
            Some(date) => row.set(Year, (date.year().clamp(1780, 2020) - 1890) as f32 / 100.0),
            None => row.set(Undated, 1.0_f32),
        }
        let words = || surface.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        row.set(Words, log(words().count().saturating_sub(1) as u32));
        row.set(OneWord, words().count() == 1);
        row.set(
            Initials,
            words()
                .skip(usize::from(surface.starts_with("M.")))
                .any(|word| word.len() == 1 && word.starts_with(char::is_uppercase)),
        );
        row.set(Capitals, !surface.contains(char::is_lowercase));
        row.set(Noise, surface.contains(|c: char| !c.is_alphabetic() && !c.is_whitespace() && !"-.,'’".contains(c)));
        row
    }

    fn add_facts(&self, answer: &mut Answer, entity: &Entity<&str>, classes: Classes) -> Result<(), KbError> {
        let (row, site, own) = (&mut answer.row, Site::of(entity), Classes::of_entity(entity));
        row.set(Linked, entity.links > 0);
        row.set(Links, log(entity.links));
        row.set(Population, (entity.population.unwrap_or(0) as f32).ln_1p() / 14.0);
        row.set(Names, log(entity.names.iter().skip(1).take(12).count() as u32));
        row.pick(EntityType, entity.kind.map(|kind| kind as usize));
        own.iter().for_each(|class| row.pick(EntityClass, Some(class)));
        row.pick(RightClass, own.agree(classes));
        if let (Some((first, last)), Some(date)) = (entity.sighted, self.document.date) {
            let years = date.year().abs_diff(date.year().min(last).max(first));
            row.set(YearsFromSightings, log(years) / 2.0);
            row.set(SightedThen, years <= 10);
        }
        row.pick(LanguageSpoken, site.speaks(self.document.language.as_deref()));
        row.set(Located, site.point.is_some());
        row.set(NearPublication, site.closeness(&self.publication).map_or(0.0, |near| 2.0 * near - 0.8));
        row.pick(PublicationCountry, site.shares_country(&self.publication));

        answer.is_described = !entity.description.is_empty() || entity.sitelinks.is_some() || site.point.is_some();
        row.set(Described, answer.is_described);
        (answer.site, answer.kind) = (site, entity.kind);
        (answer.label, answer.description) = (entity.names.label(None).to_owned(), entity.description.to_owned());
        if self.kb.info().vectors.as_deref() == Some(WordVectors::ID)
            && let Some(stored) = self.kb.vector(entity.id)?
        {
            answer.vector.0.iter_mut().zip(stored).for_each(|(value, &stored)| *value = stored.into());
            answer.vector = answer.vector.unit();
        }
        Ok(())
    }

    fn add_context(&self, mention: &Mention, evidence: &[Evidence], answers: &mut [Answer]) {
        let vectors: Vec<Vector> =
            answers.iter().filter(|answer| answer.entity.is_some()).map(|answer| answer.vector).collect();
        let attended = self.context.attend(mention.span, &vectors);
        let best = vectors.iter().map(|vector| vector.dot(&attended)).fold(0.0, f32::max);
        for (answer, evidence) in
            answers.iter_mut().zip(evidence).filter(|(answer, _)| answer.vector != Vector::default())
        {
            let score = answer.vector.dot(&attended);
            answer.row.set(Attention, 3.0 * score - 0.6);
            answer.row.set(AttentionLead, 3.0 * (score - best));
            // A title or a function says what the entity is.
            if let Some((before, after)) = mention.surface.split_once(&evidence.query).filter(|it| *it != ("", "")) {
                answer
                    .row
                    .set(Gloss, 2.0 * WordVectors::bundled().embed(&format!("{before} {after}")).dot(&answer.vector));
            }
        }
    }
}

fn add_counts(row: &mut Row, own: &Evidence, all: &[Evidence]) {
    let share =
        |count: fn(&Evidence) -> u32| count(own) as f32 / (0.5 + all.iter().map(|it| count(it) as f32).sum::<f32>());
    row.set(Counted, own.count > 0);
    row.set(Count, log(own.count));
    row.set(Prior, own.prior);
    row.set(FineTypeCount, log(own.counts.fine_type));
    row.set(FineTypePrior, share(|it| it.counts.fine_type));
    row.set(LanguageCount, log(own.counts.language));
    row.set(LanguagePrior, share(|it| it.counts.language));
    row.set(PeriodCount, log(own.counts.period));
    row.set(PeriodPrior, share(|it| it.counts.period));
    row.set(CountIfRespelt, log(own.count) * f32::from(own.distance > 0.0));
    row.set(OtherTypesCount, log(own.counts.other_types));
    row.set(RivalCount, log(all.iter().map(|it| it.count).max().unwrap_or(0) - own.count));
}

fn add_name(row: &mut Row, mention: &Mention, own: &Evidence, rivals: &[&Evidence]) {
    let shortness = 5.0 / own.query.len().max(2) as f32;
    row.pick(Form, Some(own.form as usize));
    row.pick(Spelling, Some(own.spelling as usize));
    row.pick(Role, Some(own.role as usize));
    row.set(Distance, 4.0 * own.distance);
    row.set(Edits, own.distance * own.query.len() as f32 / 2.0);
    row.set(Short, shortness);
    row.set(ShortAndRespelt, shortness * f32::from(own.spelling != Spelling::Same));
    row.set(SeveralWords, own.query.contains(' '));
    row.set(Coverage, (own.query.len() as f32 / mention.surface.len() as f32).min(1.0));
    row.set(Outmatched, rivals.iter().any(|rival| closeness(rival) < closeness(own)));
    row.pick(Qualified, own.qualified);
}

fn add_popularity(row: &mut Row, own: &Evidence, rivals: &[&Evidence]) {
    let peers = || rivals.iter().filter(|rival| closeness(rival) <= closeness(own));
    row.set(Popularity, own.popularity);
    row.set(Famous, 3.0 * (own.popularity - 0.6).max(0.0));
    row.set(Share, own.share);
    row.set(BestKnown, peers().all(|rival| rival.share < own.share));
    row.set(BehindRival, 2.0 * peers().map(|rival| rival.popularity - own.popularity).fold(0.0, f32::max));
    row.set(Rivals, log(peers().count() as u32));
}

fn add_verdicts(row: &mut Row, verdicts: &Verdicts) {
    row.pick(RightType, verdicts.kind);
    row.set(NameRatio, 2.0 * verdicts.name - 1.0);
    row.set(SameName, verdicts.name == 1.0);
    let ended = verdicts.years_dead.filter(|&years| years > 1);
    match verdicts.age.filter(|_| ended.is_none()) {
        Some(..0) => row.set(Unborn, 1.0_f32),
        Some(0..22) => row.set(Young, 1.0_f32),
        Some(22..90) => row.set(InLife, 1.0_f32),
        Some(90..) => row.set(if verdicts.years_dead.is_some() { InLife } else { PastLife }, 1.0_f32),
        None => {}
    }
    row.set(Ended, ended.is_some());
    row.set(YearsEnded, ended.map_or(0.0, |years| log(years.unsigned_abs()) / 2.0));
}
