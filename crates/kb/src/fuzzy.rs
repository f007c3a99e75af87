//! Search of the name index by edit distance, with a discount for the letters that OCR confuses.

use dateline_document::Spelling;
use fst::raw::{Node, Output, Transition};

use crate::{KbError, trie::Trie};

/// Longer keys are not searched.
const LONGEST: usize = 63;
/// The costs of an edit and of a misreading. They are such that the total tells the two apart.
const EDIT: u8 = 3;
const MISREAD: u8 = 2;
/// Letters of a key that look alike in Fraktur or worn Antiqua.
const CONFUSED: [&[u8; 2]; 22] = [
    b"fs", b"nu", b"ek", b"eo", b"ao", b"il", b"it", b"lt", b"i1", b"l1", b"o0", b"bv", b"bh", b"nr", b"rt", b"kt",
    b"mn", b"nv", b"ir", b"fl", b"au", b"s5",
];

/// The cost of turning what has been walked into each prefix of the query.
type Row = [u8; LONGEST + 1];

/// The values of the keys near `key`, itself excepted.
///
/// Keys of 4 bytes may differ by a misreading, of 5 by an edit, and of 9 by two, if the first letter is right.
pub(crate) fn near(trie: &Trie<'_>, key: &[u8]) -> Result<Vec<(u64, Spelling)>, KbError> {
    let budget = match key.len() {
        4 => MISREAD,
        5..=6 => EDIT,
        7..=8 => 2 * MISREAD,
        9..=LONGEST => 2 * EDIT,
        _ => return Ok(Vec::new()),
    };
    let mut search = Search { trie, key, found: Vec::new() };
    let row = std::array::from_fn(|length| length as u8 * EDIT);
    for first in trie.root()?.transitions() {
        let budget = if first.inp == key[0] { budget } else { budget.min(EDIT) };
        if let Some(row) = search.step(&row, 1, first.inp, budget) {
            search.walk(trie.node(first.addr)?, first.out, &row, 1, budget)?;
        }
    }
    search.found.sort_unstable();
    Ok(search.found)
}

struct Search<'a> {
    trie: &'a Trie<'a>,
    key: &'a [u8],
    found: Vec<(u64, Spelling)>,
}

impl Search<'_> {
    fn walk(&mut self, node: Node<'_>, value: Output, row: &Row, depth: usize, budget: u8) -> Result<(), KbError> {
        let cost = row[self.key.len()];
        if node.is_final() && (1..=budget).contains(&cost) {
            let spelling = match cost {
                MISREAD => Spelling::Misread,
                EDIT => Spelling::OneEdit,
                _ => Spelling::TwoEdits,
            };
            self.found.push((value.cat(node.final_output()).value(), spelling));
        }
        let trie = self.trie;
        let follow = |search: &mut Self, next: Transition| match search.step(row, depth + 1, next.inp, budget) {
            Some(row) => search.walk(trie.node(next.addr)?, value.cat(next.out), &row, depth + 1, budget),
            None => Ok(()),
        };
        let band = self.band(depth, budget);
        if row[band.clone()].iter().any(|&cost| cost <= budget - MISREAD) {
            return node.transitions().try_for_each(|next| follow(self, next));
        }
        // With the budget spent, only the query's own letters lead on.
        let open = |length: &usize| row[*length] <= budget && *length < self.key.len();
        let mut letters = [0; 5];
        let mut count = 0;
        for letter in band.filter(open).map(|length| self.key[length]) {
            if !letters[..count].contains(&letter) {
                letters[count] = letter;
                count += 1;
            }
        }
        for position in letters[..count].iter().filter_map(|&letter| node.find_input(letter)) {
            follow(self, node.transition(position))?;
        }
        Ok(())
    }

    /// The lengths of the query's prefixes that can be within the budget of `depth` letters.
    fn band(&self, depth: usize, budget: u8) -> std::ops::Range<usize> {
        let reach = usize::from(budget / EDIT);
        depth.saturating_sub(reach).min(self.key.len())..(depth + reach).min(self.key.len()) + 1
    }

    /// The row after `letter`, the `depth`th of the walk, unless all of it is over the budget.
    fn step(&self, above: &Row, depth: usize, letter: u8, budget: u8) -> Option<Row> {
        let mut row = [budget + 1; LONGEST + 1];
        let mut least = budget + 1;
        for length in self.band(depth, budget) {
            let mut cost = above[length] + EDIT;
            if length > 0 {
                let replaced = above[length - 1] + substitution(self.key[length - 1], letter);
                cost = cost.min(replaced).min(row[length - 1] + EDIT);
            }
            row[length] = cost.min(budget + 1);
            least = least.min(cost);
        }
        (least <= budget).then_some(row)
    }
}

fn substitution(a: u8, b: u8) -> u8 {
    static COSTS: [[u8; 256]; 256] = {
        let mut costs = [[EDIT; 256]; 256];
        let mut pair = 0;
        while pair < CONFUSED.len() {
            let [a, b] = *CONFUSED[pair];
            costs[a as usize][b as usize] = MISREAD;
            costs[b as usize][a as usize] = MISREAD;
            pair += 1;
        }
        costs
    };
    if a == b { 0 } else { COSTS[usize::from(a)][usize::from(b)] }
}

#[cfg(test)]
mod tests {
    use proptest::{
        prelude::*,
        test_runner::{Config, RngSeed},
    };

    use super::*;
    use crate::store::{Store, StoreWriter};

    /// Searches sorted keys, whose values count from 0.
    fn near_among(keys: impl IntoIterator<Item = impl AsRef<[u8]>>, key: &str) -> Vec<(u64, Spelling)> {
        let fst = fst::raw::Fst::from_iter_map(keys.into_iter().zip(0..)).unwrap();
        let mut file = Vec::new();
        let mut writer = StoreWriter::new(&mut file);
        let range = writer.append(fst.as_bytes()).unwrap();
        writer.finish(b"{}").unwrap();
        let store = Store::new(file, String::new()).unwrap();
        near(&Trie::new(&store, range).unwrap(), key.as_bytes()).unwrap()
    }

    #[test]
    fn a_misreading_is_told_from_an_edit() {
        let found = near_among(["basel", "basle", "bazel"], "bafel");

        assert_eq!(found, [(0, Spelling::Misread), (2, Spelling::OneEdit)]);
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn the_search_finds_what_comparing_every_key_finds(
            keys in prop::collection::btree_set("[dgz]{4,11}", 1..300),
            query in "[dgz]{5,10}",
        ) {
            let expected = keys.iter().zip(0..).filter_map(|(key, value)| match strsim::levenshtein(key, &query) {
                1 => Some((value, Spelling::OneEdit)),
                2 if query.len() >= 9 && key[..1] == query[..1] => Some((value, Spelling::TwoEdits)),
                _ => None,
            });

            prop_assert_eq!(near_among(&keys, &query), expected.collect::<Vec<_>>());
        }
    }
}
