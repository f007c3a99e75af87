//! How far a printed name is from a known one, when the letters that OCR confuses cost little.

use std::sync::LazyLock;

use dateline_document::Spelling;
use dateline_kb::normalize;

/// Longer names are not compared.
const LONGEST: usize = 40;
/// Costs are in tenths of an edit.
const EDIT: u16 = 10;
const MISREAD: u16 = 4;
/// The most that a match may cost for each letter.
const TOLERANCE: f32 = 0.28;
/// Letters that look alike in Fraktur or worn Antiqua, capitals among them, or that old spellings exchange.
const ALIKE: &str = "fs ls nu ec eo ao ae il it lt ft if lf ij iy jl i1 l1 o0 s5 bv bh bd nr rt rx kt kl kr hk hn \
    mn mw nv uv vw ir au ck cz sz gs gq cg co do py vy nh eb ef";
/// Two letters that are taken for one.
const FUSED: [(&[u8; 2], u8); 14] = [
    (b"rn", b'm'),
    (b"in", b'm'),
    (b"ni", b'm'),
    (b"ii", b'u'),
    (b"ii", b'n'),
    (b"li", b'h'),
    (b"il", b'h'),
    (b"ll", b'u'),
    (b"ri", b'n'),
    (b"cl", b'd'),
    (b"vv", b'w'),
    (b"th", b't'),
    (b"ue", b'u'),
    (b"oe", b'o'),
];

/// What is printed, and what it may stand for, where a search by single edits would count two.
const RESPELLINGS: [(&str, &str); 14] = [
    ("rn", "m"),
    ("tn", "m"),
    ("in", "m"),
    ("nn", "rm"),
    ("m", "rn"),
    ("m", "in"),
    ("ii", "u"),
    ("li", "h"),
    ("h", "li"),
    ("il", "h"),
    ("cl", "d"),
    ("vv", "w"),
    ("u", "li"),
    ("u", "ll"),
];

static SUBSTITUTIONS: LazyLock<[[u16; 128]; 128]> = LazyLock::new(|| {
    let mut costs = std::array::from_fn(|a| std::array::from_fn(|b| if a == b { 0 } else { EDIT }));
    for pair in ALIKE.split_whitespace().map(str::as_bytes) {
        let (a, b) = (usize::from(pair[0]), usize::from(pair[1]));
        (costs[a][b], costs[b][a]) = (MISREAD, MISREAD);
    }
    costs
});

/// A name as its letters and digits alone.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Letters {
    text: String,
    /// A bit for each letter that it has.
    set: u32,
}

impl Letters {
    pub fn of(name: &str) -> Self {
        let text = normalize(name).replace(' ', "");
        Self { set: text.bytes().fold(0, |set, letter| set | 1 << (letter % 32)), text }
    }

    /// The edits a letter that turn one into the other, if they are few enough for a misreading.
    pub fn distance(&self, other: &Self) -> Option<f32> {
        let (a, b) = (self.text.as_bytes(), other.text.as_bytes());
        let length = a.len().max(b.len());
        let budget = (TOLERANCE * f32::from(EDIT) * length as f32) as u16;
        let hopeless = !(4..=LONGEST).contains(&length)
            || a.len().abs_diff(b.len()) > 1 + length / 5
            || (self.set ^ other.set).count_ones() as usize > 3 + length / 3
            || !(a.is_ascii() && b.is_ascii());
        if hopeless {
            return None;
        }
        cost(a, b, budget).map(|cost| f32::from(cost) / f32::from(EDIT) / length as f32)
    }

    /// The names that became this one by a fused or swapped pair of letters, or a long s read as f; with the distances.
    pub fn respellings(&self) -> Vec<(String, f32)> {
        let text = &self.text;
        if !text.is_ascii() || !(4..=LONGEST).contains(&text.len()) {
            return Vec::new();
        }
        let replace = |at: usize, length: usize, new: &str| [&text[..at], new, &text[at + length..]].concat();
        let fused = RESPELLINGS
            .iter()
            .flat_map(|(printed, meant)| text.match_indices(printed).map(|(at, _)| replace(at, printed.len(), meant)));
        let long_s = text[1..].contains('f').then(|| {
            [&text[..1], &text[1..].replacen("ff", "ss", 1).replacen('f', "s", usize::from(!text.contains("ff")))]
                .concat()
        });
        let swapped = (1..text.len() - 1)
            .filter(|_| text.len() > 5)
            .map(|at| replace(at, 2, &[&text[at + 1..at + 2], &text[at..=at]].concat()));
        let (misread, edit) = (self.distance_of(Spelling::Misread), self.distance_of(Spelling::OneEdit));
        let all = fused.chain(long_s).map(|name| (name, misread)).chain(swapped.map(|name| (name, edit)));
        all.filter(|(name, _)| name != text).collect()
    }

    /// Whether `other` goes on from here.
    pub fn begins(&self, other: &Self) -> bool {
        other.text.len() > self.text.len() && other.text.starts_with(&self.text)
    }

    /// What a record calls that distance from this name.
    pub fn spelling(&self, distance: f32) -> Spelling {
        match distance * self.text.len() as f32 {
            0.0 => Spelling::Same,
            ..0.7 => Spelling::Misread,
            ..1.3 => Spelling::OneEdit,
            _ => Spelling::TwoEdits,
        }
    }

    /// The distance that a spelling of this name amounts to.
    pub fn distance_of(&self, spelling: Spelling) -> f32 {
        let cost = match spelling {
            Spelling::Same | Spelling::Variant => 0,
            Spelling::Misread => MISREAD,
            Spelling::OneEdit => EDIT,
            Spelling::TwoEdits => 2 * EDIT - MISREAD,
        };
        f32::from(cost) / f32::from(EDIT) / self.text.len().max(1) as f32
    }
}

fn cost(a: &[u8], b: &[u8], budget: u16) -> Option<u16> {
    let substitutions = &*SUBSTITUTIONS;
    // Dropping one of a doubled letter is cheap.
    let drop = |text: &[u8], at: usize| if at > 1 && text[at - 1] == text[at - 2] { MISREAD } else { EDIT };
    let fused = |text: &[u8], at: usize, letter: u8| {
        at > 1 && FUSED.iter().any(|&(pair, one)| one == letter && text[at - 2..at] == *pair)
    };
    let mut above: [u16; LONGEST + 1] = std::array::from_fn(|length| length as u16 * EDIT);
    let mut two_above = above;
    for i in 1..=a.len() {
        let mut row = [i as u16 * EDIT; LONGEST + 1];
        for j in 1..=b.len() {
            let mut best = above[j - 1] + substitutions[usize::from(a[i - 1])][usize::from(b[j - 1])];
            best = best.min(above[j] + drop(a, i)).min(row[j - 1] + drop(b, j));
            if two_above[j - 1] + MISREAD < best && fused(a, i, b[j - 1]) {
                best = two_above[j - 1] + MISREAD;
            }
            if j > 1 && above[j - 2] + MISREAD < best && fused(b, j, a[i - 1]) {
                best = above[j - 2] + MISREAD;
            }
            row[j] = best;
        }
        if row[..=b.len()].iter().chain(&above[..=b.len()]).all(|&cost| cost > budget) {
            return None;
        }
        (two_above, above) = (above, row);
    }
    Some(above[b.len()]).filter(|&cost| cost <= budget)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn letters_that_look_alike_cost_less_than_others() {
        let printed = ["Hamburg", "Harnburg", "Hambnrg", "Harnbnrq", "Hamxurg", "Limburg", "Homberg", "Bremen"];
        let tenths = printed.map(|name| {
            let distance = Letters::of(name).distance(&Letters::of("Hamburg"))?;
            Some((distance * 10.0 * name.len() as f32).round() as u32)
        });

        assert_eq!(tenths, [Some(0), Some(4), Some(4), Some(12), Some(10), Some(14), Some(14), None]);
    }
}
