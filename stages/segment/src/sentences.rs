//! Splits a text into sentences.

use std::{collections::HashSet, sync::LazyLock};

use dateline_document::{Span, Word, words};

use crate::hyphens::fold;

/// What a full stop shortens without ending the sentence. A page may change its language, so all count in each.
const ABBREVIATIONS: [&str; 4] = [
    "dr st prof no nr co ca art jan febr feb apr aug sept sep okt oct nov dez dec déc vol fig pag",
    "mr mrs messrs rev revd col gen capt lieut lt maj sergt adm hon rt gov esq jun junr sen senr bart wm geo thos chas \
     jas jno robt edw benj saml mt ft viz inst ult bros",
    "mm mme mmes mlle mlles mgr ste sr gén cap av bd boul dép arr janv févr juill ch chap cf",
    "hr hrn hh fr frl frhr frh kgl königl kaiserl kais großh grossh herzogl fürstl hochw se sel geb verw gest bzw bezw \
     vgl resp sog gebr geh reg dir abg abs str joh friedr wilh heinr chr ev kath eidg kt bez mag ing dipl med jur phil",
];
static ABBREVIATED: LazyLock<HashSet<&str>> =
    LazyLock::new(|| ABBREVIATIONS.iter().flat_map(|list| list.split_whitespace()).collect());

/// Every word lies in one sentence, and an empty line ends one.
pub(crate) fn split(text: &str, language: &str) -> Vec<Span> {
    let words = words(text);
    let mut sentences = Vec::new();
    let mut start = 0;
    for end in 1..=words.len() {
        if words.get(end).is_none_or(|next| next.opens_paragraph || ends(&words[start..end], next, language)) {
            sentences.push(words[start].span.through(words[end - 1].span));
            start = end;
        }
    }
    sentences
}

fn ends(sentence: &[Word], next: &Word, language: &str) -> bool {
    let (word, stop, last) = match sentence {
        [.., word, stop, last] if is_closing(last, stop, language) => (word, stop, last),
        [.., word, stop] => (word, stop, stop),
        _ => return false,
    };
    let opens = || next.text.starts_with(|c: char| c.is_uppercase() || "—„«“\"»".contains(c));
    if !matches!(stop.text, "." | "!" | "?") || !opens() || is_closing(next, last, language) {
        return false;
    }
    let is_roman = || word.text.len() <= 5 && word.text.chars().all(|c| "IVX".contains(c));
    let is_day = || word.text.len() <= 2 && word.text.starts_with(char::is_numeric);
    let is_ordinal = matches!(language, "de" | "da" | "fi") && (is_day() || is_roman());
    let is_initial = word.span.len() == 1 && word.text.starts_with(char::is_alphabetic);
    stop.text != "." || !(is_ordinal || is_initial || ABBREVIATED.contains(&*fold(word.text)))
}

/// A quotation mark closes if it touches what comes before it. In French, `»` always does.
fn is_closing(mark: &Word, before: &Word, language: &str) -> bool {
    let is_mark = matches!(mark.text, "\"" | "”" | "“" | "’" | "'" | "»" | "«" | ")");
    is_mark && (before.span.end == mark.span.start || mark.text == "»" && language != "de")
}
