//! Other names for the same thing. The lists hold no ids, so they serve every knowledge base.

use std::{collections::HashMap, sync::LazyLock};

use dateline_kb::normalize;

use crate::misreading::Letters;

/// How many lines a misread name may be taken for.
const NEAREST: usize = 2;

/// How a German or French name ends, and how English ends it.
const ENDINGS: [(&str, &str); 15] = [
    ("ien", "ia"),
    ("iens", "ia"),
    ("ie", "ia"),
    ("ie", "y"),
    ("ismus", "ism"),
    ("isme", "ism"),
    ("ique", "ica"),
    ("bourg", "burg"),
    ("ff", "v"),
    ("weil", "wil"),
    ("weiler", "willer"),
    ("ingen", "ange"),
    ("ine", "in"),
    ("witsch", "vich"),
    ("itz", "ice"),
];
/// How they transliterate a sound, and how English does.
const SOUNDS: [(&str, &str); 9] = [
    ("tsch", "ch"),
    ("tch", "ch"),
    ("sch", "sh"),
    ("sch", "s"),
    ("dsch", "j"),
    ("dj", "j"),
    ("ou", "u"),
    ("ch", "kh"),
    ("ch", "sh"),
];

static NAMES: LazyLock<Groups> = LazyLock::new(|| Groups::read(include_str!("../lexicon/names.txt")));
static GIVEN_NAMES: LazyLock<Groups> = LazyLock::new(|| Groups::read(include_str!("../lexicon/given-names.txt")));
static PATTERNS: LazyLock<Vec<Pattern>> = LazyLock::new(|| {
    let rules = lines(include_str!("../lexicon/patterns.txt")).filter_map(|line| line.split_once(" > "));
    let patterns = rules.flat_map(|(printed, known)| {
        printed.split('|').filter_map(|one| one.split_once('*')).map(move |(start, end)| Pattern { start, end, known })
    });
    patterns.collect()
});

/// Names of one thing, joined by `|`. The first is today's English one.
type Line = &'static str;

struct Groups {
    by_name: HashMap<Letters, Vec<Line>>,
    all: Vec<(Letters, Line)>,
}

struct Pattern {
    start: &'static str,
    end: &'static str,
    known: &'static str,
}

fn lines(list: &'static str) -> impl Iterator<Item = Line> {
    list.lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
}

impl Groups {
    fn read(list: &'static str) -> Self {
        let all: Vec<_> =
            lines(list).flat_map(|line| line.split('|').map(move |name| (Letters::of(name), line))).collect();
        let mut by_name = HashMap::<_, Vec<_>>::new();
        all.iter().for_each(|(name, line)| by_name.entry(name.clone()).or_default().push(*line));
        by_name.values_mut().for_each(Vec::dedup);
        Self { by_name, all }
    }

    fn get(&self, name: &str) -> &[Line] {
        self.by_name.get(&Letters::of(name)).map_or(&[], Vec::as_slice)
    }
}

/// The lines that have `name`, a place's or a body's.
pub(crate) fn synonyms(name: &str) -> &'static [Line] {
    NAMES.get(name)
}

/// Today's English names for `name`, and itself.
pub(crate) fn in_english(name: &str) -> impl Iterator<Item = &str> {
    synonyms(name).iter().filter_map(|line| line.split('|').next()).chain([name])
}

/// The lines with a name that `name` may be a misreading of, and the distance, the nearest first.
pub(crate) fn misread(name: &Letters) -> Vec<(f32, Line)> {
    let mut near: Vec<_> = NAMES.all.iter().filter_map(|(known, line)| Some((name.distance(known)?, *line))).collect();
    near.sort_by(|a, b| a.0.total_cmp(&b.0));
    near.dedup_by_key(|(_, line)| *line);
    near.truncate(NEAREST);
    near
}

/// The lines with a name that `name` may be the first letters of.
pub(crate) fn completions(name: &Letters) -> impl Iterator<Item = Line> {
    NAMES.all.iter().filter(|(known, _)| name.begins(known)).map(|&(_, line)| line)
}

/// `name`, normalised, as English would end it or transliterate it: `rhodesia` for `Rhodesien`, `benesh` for `Benesch`.
pub(crate) fn cognates(name: &str) -> Vec<String> {
    let name = normalize(name);
    let ended = ENDINGS.iter().filter_map(|(theirs, english)| {
        Some(format!("{}{english}", name.strip_suffix(theirs).filter(|stem| stem.len() > 3)?))
    });
    let mut all: Vec<String> = ended.collect();
    for name in all.clone().into_iter().chain([name.clone()]) {
        all.extend(
            SOUNDS
                .iter()
                .filter(|(theirs, _)| name.contains(theirs))
                .map(|(theirs, english)| name.replace(theirs, english)),
        );
    }
    all
}

/// What a reference work may call `name`: `Lake Geneva` for `lac de Genève`.
pub(crate) fn rephrased(name: &str) -> Vec<String> {
    let name = normalize(name);
    let mut phrases = Vec::new();
    for Pattern { start, end, known } in &*PATTERNS {
        if let Some(core) =
            name.strip_prefix(start).and_then(|rest| rest.strip_suffix(end)).filter(|core| core.len() > 2)
        {
            for core in in_english(core).map(str::to_owned).chain(cognates(core)) {
                phrases.extend(known.split('|').map(|known| known.replace('*', core.trim())));
            }
        }
    }
    phrases
}

/// The form of a given name that reference works use first (`choice` 0) or second (1) for rulers.
pub(crate) fn given_name(name: &str, choice: usize) -> Option<&'static str> {
    GIVEN_NAMES.get(name).first()?.split('|').nth(choice)
}
