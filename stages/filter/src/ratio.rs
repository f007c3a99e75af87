//! The weighted fuzzy ratio that paper 001 takes from FuzzyWuzzy, on Levenshtein similarity.

use std::collections::BTreeSet;

use strsim::normalized_levenshtein as ratio;

/// The discount for a match that needs the words reordered or some left out.
const BY_WORDS: f64 = 0.95;

/// The similarity, from 0 to 1, of two normalised names: the best of comparing them whole, as sets of words and, if
/// their lengths differ much, the shorter with a part of the longer.
pub(crate) fn weighted_ratio(a: &str, b: &str) -> f64 {
    if a == b {
        return 1.0;
    }
    let (short, long) = if (a.len(), a) < (b.len(), b) { (a, b) } else { (b, a) };
    if short.is_empty() {
        return 0.0;
    }
    let whole = ratio(short, long);
    match long.len() as f64 / short.len() as f64 {
        ..1.5 => whole.max(BY_WORDS * word_set_ratio(short, long)),
        lengths => {
            let discount = if lengths > 8.0 { 0.6 } else { 0.9 };
            whole.max(discount * partial_ratio(short, long).max(BY_WORDS * word_set_ratio(short, long)))
        }
    }
}

/// The best ratio of `short` and as many letters of `long`, from the start of one of its words.
fn partial_ratio(short: &str, long: &str) -> f64 {
    let starts = [0].into_iter().chain(long.match_indices(' ').map(|(space, _)| space + 1));
    let parts = starts.map(|start| &long[start..long.floor_char_boundary(start + short.len())]);
    parts.map(|part| ratio(short, part)).fold(0.0, f64::max)
}

/// 1 if one has all the words of the other; else their ratio with the shared words first and all words sorted.
fn word_set_ratio(a: &str, b: &str) -> f64 {
    let [a, b] = [a, b].map(|name| name.split(' ').collect::<BTreeSet<_>>());
    if a.is_subset(&b) || b.is_subset(&a) {
        return 1.0;
    }
    let [a, b] = [(&a, &b), (&b, &a)].map(|(own, other)| {
        own.intersection(other).chain(own.difference(other)).copied().collect::<Vec<_>>().join(" ")
    });
    ratio(&a, &b)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reordered_and_partial_names_score_high_but_below_equal_ones() {
        let others = ["victor hugo", "hugo victor", "victor hogo", "hugo", "zzz", ""];
        let percent = others.map(|other| (100.0 * weighted_ratio("victor hugo", other)).round());

        assert_eq!(percent, [100.0, 95.0, 91.0, 90.0, 0.0, 0.0]);
    }
}
