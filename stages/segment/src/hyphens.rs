//! Decides whether the hyphen at a line end belongs to the word.

use std::collections::HashMap;

/// How the two halves of a broken word are written within a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Joint {
    /// `Marseille`
    Solid,
    /// `Saint-Denis`
    Hyphen,
    /// `Ein- und Ausfuhr`
    Suspended,
}

/// First and second halves that make a word with a hyphen; `*` is any. A page may change its language, so these hold
/// in all: none is the start or end of a common word in another.
const COMPOUNDS: [(&str, &str); 20] = [
    ("*", "même mêmes là ils elle elles vous nous"),
    ("vice demi très lieutenant sergeant serjeant quasi", "*"),
    ("celui celle celles ceux fois jours", "ci"),
    ("ci au par là", "après dessus dessous devant delà contre joint jointe inclus bas"),
    ("peut", "être"),
    ("quelques", "uns unes"),
    ("grand grands grande", "duc ducs duché duchesse ducal ducale père mère"),
    ("sous", "préfet préfets préfecture officier officiers lieutenant secrétaire marin marins chef directeur"),
    ("procès chef chefs après", "verbal verbaux lieu lieux midi"),
    ("dix vingt trente quarante cinquante soixante", "deux trois quatre cinq six sept huit neuf dix"),
    ("quatre", "vingt vingts"),
    ("est faut dit peut fait doit était avait sont ont", "il on"),
    ("est", "ce à"),
    ("dis ai suis puis", "je"),
    ("twenty thirty forty fifty sixty seventy eighty ninety", NUMBERS),
    ("one two three four five", "half third thirds fourth fourths fifth fifths eighth eighths tenth tenths"),
    ("to", "day morrow night"),
    ("well ill so", "known called being informed"),
    ("attorney solicitor major governor postmaster consul brigadier adjutant", "general"),
    ("self", "government defence defense respect interest control denial evident"),
];
const NUMBERS: &str =
    "one two three four five six seven eight nine first second third fourth fifth sixth seventh eighth ninth";
/// What stands between two hyphens in `Bar-le-Duc`, `a-t-il` or `son-in-law`.
const LINKS: &str = "t à de du des le la les lès en sur sous et in of on upon the am an";

pub(crate) fn is_visible_mark(c: char) -> bool {
    matches!(c, '-' | '⸗' | '\u{2010}' | '\u{2011}' | '=')
}

/// A mark that is never a dash, so that it breaks a word wherever it stands.
pub(crate) fn is_break_mark(c: char) -> bool {
    matches!(c, '¬' | '⸗' | '\u{ad}')
}

pub(crate) fn is_mark(c: char) -> bool {
    is_visible_mark(c) || is_break_mark(c)
}

fn in_word(c: char) -> bool {
    c.is_alphanumeric() || ('\u{300}'..='\u{36f}').contains(&c)
}

fn listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|item| item == word || item == "*")
}

/// The letters on both sides of a break.
pub(crate) struct Halves<'a> {
    before: &'a str,
    pub first: &'a str,
    pub second: &'a str,
    after: &'a str,
}

impl<'a> Halves<'a> {
    pub fn new(head: &'a str, tail: &'a str) -> Option<Self> {
        let (before, first) = head.split_at(head.trim_end_matches(in_word).len());
        let (second, after) = tail.split_at(tail.len() - tail.trim_start_matches(in_word).len());
        (!first.is_empty() && !second.is_empty()).then_some(Self { before, first, second, after })
    }

    fn joined(&self, joint: &str) -> String {
        [self.first, joint, self.second].concat()
    }

    fn is_known_compound(&self) -> bool {
        let (first, second) = (fold(self.first), fold(self.second));
        COMPOUNDS.iter().any(|(firsts, seconds)| listed(firsts, &first) && listed(seconds, &second))
            || self.after.starts_with(is_visible_mark)
                && self.after.chars().nth(1).is_some_and(in_word)
                && listed(LINKS, &second)
            || self.before.ends_with('-') && listed("t à in of", &first) && listed("il on dire law chief war", &second)
    }

    /// Whether the second half begins as a word of its own does.
    fn starts_anew(&self) -> bool {
        let Self { first, second, .. } = *self;
        let has_lower_case = first.contains(char::is_lowercase) || second.contains(char::is_lowercase);
        second.starts_with(char::is_uppercase)
            && (has_lower_case && first != "Mc" || listed("SAINT SAINTE", first) && second.len() > 2)
            || first.ends_with(char::is_numeric)
            || second.starts_with(char::is_numeric)
    }
}

/// The form in which words are compared.
pub(crate) fn fold(text: &str) -> String {
    let fold = |c: char| match c {
        'ſ' => 's',
        _ if c.is_ascii() => c.to_ascii_lowercase(),
        _ if is_visible_mark(c) => '-',
        _ => c.to_lowercase().next().unwrap_or(c),
    };
    text.chars().map(fold).collect()
}

/// How often a document has each word, and each two words with a hyphen between them.
pub(crate) struct Vocabulary<'a>(HashMap<&'a str, u32>);

impl<'a> Vocabulary<'a> {
    pub fn of(folded_text: &'a str) -> Self {
        let mut counts = HashMap::with_capacity(folded_text.len() / 12);
        for run in folded_text.split(|c| !in_word(c) && c != '-').filter(|run| !run.is_empty()) {
            let (mut start, mut previous) = (0, None);
            for word in run.split('-') {
                let pair = previous.replace(start).map(|previous| &run[previous..start + word.len()]);
                pair.into_iter().chain([word]).for_each(|form| *counts.entry(form).or_default() += 1);
                start += word.len() + 1;
            }
        }
        Self(counts)
    }

    fn count(&self, word: &str) -> u32 {
        self.0.get(&*fold(word)).copied().unwrap_or(0)
    }

    /// Whether halves with no mark between them are one word: the document has that word, and neither half elsewhere.
    pub fn vouches_for(&self, halves: &Halves) -> bool {
        let is_fragment = |half: &str| half.len() > 1 && half.chars().all(char::is_alphabetic) && self.count(half) == 1;
        !halves.starts_anew()
            && is_fragment(halves.second)
            && is_fragment(halves.first)
            && self.count(&halves.joined("")) > 0
    }
}

/// `whole` is the word according to the producer, who often drops a real hyphen and seldom adds one.
pub(crate) fn joint(halves: &Halves, whole: Option<&str>, language: &str, vocabulary: &Vocabulary) -> Joint {
    let [solid, hyphenated] = ["", "-"].map(|joint| vocabulary.count(&halves.joined(joint)));
    let is_conjunction = matches!(
        (language, halves.second),
        (_, "und" | "oder" | "sowie" | "bzw" | "bezw") | ("sv", "och" | "eller") | ("da", "og") | ("nl", "en" | "of")
    );
    if is_conjunction && solid == 0 && halves.after.starts_with([' ', '\n', '.']) {
        Joint::Suspended
    } else if solid > hyphenated && !halves.second.starts_with(char::is_numeric) {
        Joint::Solid
    } else if hyphenated > solid
        || halves.starts_anew()
        || halves.is_known_compound()
        || whole.is_some_and(|whole| whole.contains(&halves.joined("-")))
    {
        Joint::Hyphen
    } else {
        Joint::Solid
    }
}
