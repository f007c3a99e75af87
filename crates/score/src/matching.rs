//! Pairs predictions with gold spans, and counts the outcomes.

use std::{collections::BTreeMap, ops::AddAssign};

use serde::Serialize;

use crate::{Counts, chunk::Chunk};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Scores {
    /// The label on the exact span, with the same tokens.
    pub strict: Counts,
    /// The label on an overlapping span.
    pub fuzzy: Counts,
}

impl AddAssign for Scores {
    fn add_assign(&mut self, other: Self) {
        self.strict += other.strict;
        self.fuzzy += other.fuzzy;
    }
}

const HIT: Counts = Counts { true_positives: 1, false_positives: 0, false_negatives: 0 };
const WRONG: Counts = Counts { true_positives: 0, false_positives: 1, false_negatives: 1 };
const SPURIOUS: Counts = Counts { true_positives: 0, false_positives: 1, false_negatives: 0 };
const MISSED: Counts = Counts { true_positives: 0, false_positives: 0, false_negatives: 1 };

/// Gives each prediction the first unused gold span that it overlaps, and counts by label.
///
/// A prediction's `best` first labels are tried. As in the official scorer, a wrong one counts against the gold span's
/// label, not its own. `same_token` says for each row whether the two files have the same token there.
pub(crate) fn by_label<'a>(
    gold: &[Chunk<'a>],
    predicted: &[Chunk<'a>],
    best: usize,
    same_token: &[bool],
) -> BTreeMap<&'a str, Scores> {
    let mut scores = BTreeMap::<_, Scores>::new();
    let mut count = |label, strict, fuzzy| *scores.entry(label).or_default() += Scores { strict, fuzzy };
    let mut unused = gold.iter().peekable();
    for prediction in predicted {
        while let Some(passed) = unused.next_if(|gold| gold.rows.end <= prediction.rows.start) {
            count(passed.label, MISSED, MISSED);
        }
        let Some(gold) = unused.next_if(|gold| gold.rows.start < prediction.rows.end) else {
            count(prediction.label, SPURIOUS, SPURIOUS);
            continue;
        };
        let right = prediction.label.split('|').take(best).any(|label| gold.label.split('|').next() == Some(label));
        let exact = gold.rows == prediction.rows && !same_token[gold.rows.clone()].contains(&false);
        count(gold.label, if right && exact { HIT } else { WRONG }, if right { HIT } else { WRONG });
    }
    unused.for_each(|gold| count(gold.label, MISSED, MISSED));
    scores
}
