//! The features by which a metonymic reading chooses among the mention's candidates: a town may stand for its club.

use dateline_document::Mention;
use dateline_kb::Kind;

use crate::{
    features::{Feature::*, Group, Row},
    local::{Question, log},
};

/// A row for each answer, given their probabilities as the `literal` reading. Empty without a metonymic one.
pub(crate) fn rows(mention: &Mention, question: &Question, literal: &[f32]) -> Vec<Row> {
    let Some(metonymy) = &mention.metonymic else { return Vec::new() };
    let evidence = |at: usize| mention.candidates.get(at)?.evidence.as_ref();
    let count = |at: usize| evidence(at).map_or(0, |evidence| evidence.counts.metonymic);
    let total: f32 = (0..literal.len()).map(|at| count(at) as f32).sum();
    let best = literal[..literal.len().saturating_sub(1)].iter().copied().fold(0.0, f32::max);
    let is_authority = metonymy.fine_type.as_deref().map(|fine_type| fine_type.ends_with("adm"));

    let rows = question.answers.iter().zip(literal).enumerate().map(|(at, (answer, &probability))| {
        let mut row = Row::default();
        let what = if answer.entity.is_some() {
            IsEntity
        } else if answer.is_nil {
            IsNil
        } else {
            IsMissing
        };
        row.set(what, 1.0_f32);
        row.pick(Authority, is_authority);
        row.set(LiteralProbability, probability);
        row.set(LiteralLink, probability == best);
        row.set(MetonymicType, answer.kind.is_some() && answer.kind == Kind::of_type(&metonymy.kind));
        row.set(MetonymicCount, log(count(at)));
        row.set(MetonymicPrior, count(at) as f32 / (total + 0.5));
        row.0.extend(answer.row.0.iter().filter(|input| matches!(input.group, Group::Context | Group::Lifetime)));
        row
    });
    rows.collect()
}
