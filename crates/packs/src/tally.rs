//! Strict scores by type, and which types were taken for which.

use std::{collections::BTreeMap, fmt};

use dateline_score::Counts;
use serde::Serialize;

use crate::Mark;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Tally {
    pub by_type: BTreeMap<String, Counts>,
    /// How often a span of the first type was found as the second.
    #[serde(skip)]
    confusions: BTreeMap<(String, String), usize>,
}

impl Tally {
    /// Counts one sentence.
    pub fn add(&mut self, gold: &[Mark], predicted: &[Mark]) {
        for mark in predicted {
            let counts = self.by_type.entry(mark.kind.clone()).or_default();
            if gold.contains(mark) {
                counts.true_positives += 1;
                continue;
            }
            counts.false_positives += 1;
            if let Some(right) = gold.iter().find(|right| right.words == mark.words) {
                *self.confusions.entry((right.kind.clone(), mark.kind.clone())).or_default() += 1;
            }
        }
        for mark in gold.iter().filter(|mark| !predicted.contains(mark)) {
            self.by_type.entry(mark.kind.clone()).or_default().false_negatives += 1;
        }
    }

    pub fn total(&self) -> Counts {
        let mut total = Counts::default();
        self.by_type.values().for_each(|&counts| total += counts);
        total
    }

    /// The right type, the type given and how often, the most frequent first.
    pub fn confusions(&self) -> Vec<(&str, &str, usize)> {
        let mut pairs: Vec<_> =
            self.confusions.iter().map(|((a, b), &count)| (a.as_str(), b.as_str(), count)).collect();
        pairs.sort_by_key(|&(.., count)| std::cmp::Reverse(count));
        pairs
    }

    /// A row for each type and one for all, with the F1 that `before` had if it is given.
    pub fn table<'a>(&'a self, before: Option<&'a Self>) -> impl fmt::Display + 'a {
        fmt::from_fn(move |f| {
            let width = self.by_type.keys().map(|kind| kind.chars().count()).fold(4, usize::max);
            let last = if before.is_some() { "F1 before  F1 after" } else { "   F1" };
            writeln!(f, "{:width$}  marked  precision  recall  {last}", "type")?;
            let earlier = |kind: &String| before.map(|it| it.by_type.get(kind).copied().unwrap_or_default());
            let rows = self.by_type.iter().map(|(kind, &counts)| (kind.as_str(), counts, earlier(kind)));
            for (kind, counts, earlier) in rows.chain([("all", self.total(), before.map(Self::total))]) {
                let marked = counts.true_positives + counts.false_negatives;
                write!(f, "{kind:width$}  {marked:6}  {:9.3}  {:6.3}  ", counts.precision(), counts.recall())?;
                match earlier {
                    Some(earlier) => writeln!(f, "{:9.3}  {:8.3}", earlier.f1(), counts.f1())?,
                    None => writeln!(f, "{:.3}", counts.f1())?,
                }
            }
            Ok(())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_right_span_under_the_wrong_type_is_a_miss_a_false_mention_and_a_confusion() {
        let mark = |start: usize, kind: &str| Mark { words: start..start + 1, kind: kind.to_owned() };
        let mut tally = Tally::default();

        tally.add(&[mark(0, "ship"), mark(2, "ship")], &[mark(0, "ship"), mark(2, "port"), mark(5, "port")]);

        assert_eq!(tally.confusions(), [("ship", "port", 1)]);
        assert_eq!(
            tally.table(None).to_string(),
            "type  marked  precision  recall     F1\n\
             port       0      0.000   0.000  0.000\n\
             ship       2      1.000   0.500  0.667\n\
             all        2      0.333   0.500  0.400\n"
        );
    }
}
