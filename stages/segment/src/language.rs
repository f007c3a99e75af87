//! Settles a document's language.
//!
//! Counting function words is fast, needs only a phrase, and survives bad OCR, since short words mostly come through.
//! Letter trigrams cover the languages that have no list here.

use std::{collections::HashMap, sync::LazyLock};

use dateline_document::{Document, LanguageOrigin, language_code};
use whatlang::Script;

/// Of two languages with the same count, the earlier wins.
const FUNCTION_WORDS: [(&str, &str); 13] = [
    (
        "en",
        "the of and to in that is was for with by it be at on from which this have has had not are were his he they \
            will been their an as or would but its who",
    ),
    (
        "fr",
        "le la les de des du et en un une que qui est dans pour par sur au aux il ne pas se ce cette sont été avec \
            plus nous vous ont son ses à qu on elle leur mais",
    ),
    (
        "de",
        "der die das und in den von zu mit sich des auf für ist im dem nicht ein eine als auch es an werden aus er \
            hat daß dass sie nach wird bei bey einer um am sind noch wie über vom zum zur wurde",
    ),
    (
        "nl",
        "de het een en van in is dat op te zijn zyn voor met die niet aan er om ook als bij by door naar worden \
            wordt uit den der tot heeft zal ter ten",
    ),
    (
        "it",
        "il di che la in per un una del della le dei delle con non si da al alla è sono gli nel nella più ed lo \
            anche questo degli dal ai",
    ),
    ("es", "el la de que en los las del se por un una con no es para al lo su como más pero sus ha este esta y"),
    ("pt", "de que do da em um uma para com não os no na se por mais as dos das ao foi pelo pela seu sua são"),
    (
        "sv",
        "och att det som en på är af av för med till den har de inte icke om ett han men var från sig vid eller \
            hafva äfven",
    ),
    ("da", "og at det som en på paa er af for med til den har de ikke om et han men var fra sig ved eller udi efter"),
    ("fi", "ja on ei että oli se hän mutta kun niin kuin ovat owat myös sekä joka tai jos sen ole nyt vaan waan sitä"),
    ("pl", "się nie na że do jest to jak po od za przez dla oraz ale tego który które był iż"),
    ("cs", "se na že je do to jak po od za pro ale který které byl jako jsou také při však"),
    ("la", "et in est non ad ut cum quod qui quae sed ex per ab sunt esse etiam atque enim"),
];

/// For each word, a bit for each language that has it.
static LANGUAGES_OF: LazyLock<HashMap<&str, u16>> = LazyLock::new(|| {
    let mut languages = HashMap::new();
    for (position, (_, words)) in FUNCTION_WORDS.iter().enumerate() {
        words.split_whitespace().for_each(|word| *languages.entry(word).or_default() |= 1 << position);
    }
    languages
});

/// A long text is judged by this many stretches of this many bytes, spread evenly.
const STRETCHES: usize = 16;
const STRETCH_BYTES: usize = 300;
/// In clean prose, at least this share of the words are on their language's list.
const PROSE_SHARE: f32 = 0.2;

/// Keeps what the user gave, and what the file states unless the text is plainly in another language.
pub(crate) fn settle(document: &mut Document) {
    if document.provenance.language == Some(LanguageOrigin::Given) && document.language.is_some() {
        return;
    }
    let evidence = Evidence::of(&document.text);
    match (document.language.as_deref(), evidence.verdict()) {
        (Some(stated), detected) if detected.is_none_or(|detected| !evidence.overrules(detected, stated)) => {
            document.provenance.language.get_or_insert(LanguageOrigin::Metadata);
        }
        (_, detected) => {
            document.language = detected.map(str::to_owned);
            document.provenance.language = detected.map(|_| LanguageOrigin::Detected);
        }
    }
}

struct Evidence {
    sample: String,
    words: usize,
    counts: [usize; FUNCTION_WORDS.len()],
}

impl Evidence {
    fn of(text: &str) -> Self {
        let step = text.len().div_ceil(STRETCHES).max(STRETCH_BYTES);
        let stretch = |start| &text[text.floor_char_boundary(start)..text.floor_char_boundary(start + STRETCH_BYTES)];
        let sample = (0..text.len()).step_by(step).map(stretch).collect::<String>().to_lowercase().replace('ſ', "s");
        let (mut words, mut counts) = (0, [0; FUNCTION_WORDS.len()]);
        for word in sample.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()) {
            let languages = LANGUAGES_OF.get(word).copied().unwrap_or(0);
            counts
                .iter_mut()
                .enumerate()
                .for_each(|(position, count)| *count += usize::from(languages >> position & 1));
            words += 1;
        }
        Self { sample, words, counts }
    }

    /// Returns `None` for a language that has no list.
    fn count(&self, language: &str) -> Option<usize> {
        Some(self.counts[FUNCTION_WORDS.iter().position(|&(code, _)| code == language)?])
    }

    fn share(&self, count: usize) -> f32 {
        count as f32 / self.words.max(1) as f32
    }

    fn verdict(&self) -> Option<&'static str> {
        let (&(listed, _), count) = FUNCTION_WORDS.iter().zip(self.counts).rev().max_by_key(|&(_, count)| count)?;
        let by_trigrams = || {
            let info = whatlang::detect(&self.sample)?;
            let is_sure = info.script() != Script::Latin || info.is_reliable() && self.words >= 8;
            language_code(info.lang().code()).filter(|&code| is_sure && (count == 0 || self.count(code).is_none()))
        };
        (self.share(count) < PROSE_SHARE).then(by_trigrams).flatten().or((count > 0).then_some(listed))
    }

    fn overrules(&self, detected: &str, stated: &str) -> bool {
        match (self.count(detected), self.count(stated)) {
            _ if detected == stated => false,
            (Some(detected), Some(stated)) => detected >= 2 * stated + 3 && self.share(detected) >= PROSE_SHARE / 2.0,
            // A language without a list may be a close relative of one with a list, as Luxembourgish is.
            (Some(detected), None) => detected >= 10 && self.share(detected) >= PROSE_SHARE * 1.25,
            (None, Some(stated)) => self.words >= 30 && self.share(stated) < PROSE_SHARE / 8.0,
            (None, None) => false,
        }
    }
}
