//! The stage on texts and on tokens.

use dateline_document::{Document, Hyphenation, LanguageOrigin, Source, Stage, TextIndex, Token, Tokens, words};
use dateline_segment::Segment;
use proptest::{prelude::*, test_runner::RngSeed};

fn segmented(document: Document) -> Document {
    let mut documents = [document];
    assert_eq!(Segment::new().process(&mut documents), [Ok(())]);
    let [document] = documents;
    document
}

fn of_text(text: &str) -> Document {
    segmented(Document::from_text("a", text))
}

/// A word may be written `half|whole`, as a producer claims it.
fn of_tokens(text: &str) -> Document {
    let mut tokens = Vec::new();
    let lines = text.split("\n\n").zip(0..).flat_map(|(text, block)| text.lines().map(move |line| (block, line)));
    for ((block, text), line) in lines.zip(0..) {
        for word in text.split_whitespace() {
            let (text, whole) = word.split_once('|').map_or((word, None), |(text, whole)| (text, Some(whole.into())));
            let hyphenation = whole.map(|whole| Hyphenation { mark: None, whole: Some(whole) });
            tokens.push(Token { text: text.into(), block, line, hyphenation, ..Token::default() });
        }
    }
    segmented(Document::from_source("a", Source { tokens: Tokens(tokens), ..Source::default() }))
}

fn sentences(text: &str) -> Vec<String> {
    let document = of_text(text);
    let index = TextIndex::new(&document.text);
    document.sentences.iter().map(|&span| index.slice(span).unwrap().to_owned()).collect()
}

#[test]
fn a_line_end_hyphen_goes_and_a_real_one_stays() {
    for (broken, whole) in [
        ("à Mar-\nseille et à Saint-\nDenis", "à Marseille et à Saint-Denis"),
        ("Ein-\nund Ausfuhr", "Ein- und Ausfuhr"),
        (
            "Neu¬\nchâtel, Ham⸗\nburg, Lon\u{ad}\ndon, Ba\u{2010} \n sel, Ma ¬\ndrid",
            "Neuchâtel, Hamburg, London, Basel, Madrid",
        ),
        (
            "Châlons-\nsur-Marne, SAINT-\nGALL, LAU-\nSANNE, Mc-\nDonald",
            "Châlons-sur-Marne, SAINT-GALL, LAUSANNE, McDonald",
        ),
        ("celui-\nci dit mer-\nci, a-t-\nil", "celui-ci dit merci, a-t-il"),
        ("twenty-\nfive of 1858-\n59 ex-\npect", "twenty-five of 1858-59 expect"),
        ("a sea-wall and a sea-\nwall", "a sea-wall and a sea-wall"),
        ("the Harbor, the Har\nbor, and the\nme", "the Harbor, the Harbor, and the\nme"),
        ("a dash -\nthen more, a word-\n\nAnother block", "a dash -\nthen more, a word-\n\nAnother block"),
    ] {
        assert_eq!(of_text(broken).text, whole);
    }
}

#[test]
fn the_producers_whole_word_is_evidence_and_no_more() {
    for (broken, whole) in [
        ("lui|luimême\nmême", "lui-même"),
        ("Ham|Hamburg,\nburg, wie", "Hamburg, wie"),
        ("sea|sea-wall\nwall", "sea-wall"),
        ("Lon|London\n\ndon", "London"),
        ("Lon|London\nPrices rose", "Lon Prices rose"),
    ] {
        assert_eq!(of_tokens(broken).text, whole);
    }
}

#[test]
fn a_paragraph_goes_on_in_the_next_column() {
    let document = of_tokens("Letters from the Duke\n\nof Kent have come.\n\nShipping\n\nTwo vessels sailed.");

    assert_eq!(document.text, "Letters from the Duke of Kent have come.\n\nShipping\n\nTwo vessels sailed.");
}

#[test]
fn abbreviations_initials_and_ordinals_end_no_sentence() {
    for expected in [
        ["Am 7. Dezember kam Se. Majestät Wilhelm II. König der Preußen an.", "Hr. Dr. Müller sprach."],
        ["M. Thiers et Mgr. Dupanloup ont dit : « Jamais ! »", "Le roi est parti en 1848."],
        ["The Rev. Wm. Brown said, \"It is done.\"", "\"Is it?\""],
    ] {
        assert_eq!(sentences(&expected.join(" ")), expected);
    }
}

#[test]
fn the_language_is_detected_from_a_phrase() {
    for (text, language) in [
        ("Zürich und Genf", Some("de")),
        ("On écrit de Genève que le roi est parti.", Some("fr")),
        ("The mail from Paris", Some("en")),
        ("Het schip is naar Batavia vertrokken.", Some("nl")),
        ("Вчера в Москву прибыл поезд из Петербурга, и все были очень рады.", Some("ru")),
        ("A kormány tegnap este hosszú ülést tartott, amelyen a költségvetés ügyét tárgyalták.", Some("hu")),
        ("Bern", None),
    ] {
        assert_eq!(of_text(text).language.as_deref(), language, "{text}");
    }
}

#[test]
fn a_stated_language_stays_while_it_fits_and_a_given_one_always() {
    let settled = |text, origin| {
        let mut document = Document { language: Some("en".into()), ..Document::from_text("a", text) };
        document.provenance.language = origin;
        let document = segmented(document);
        (document.language.unwrap(), document.provenance.language.unwrap())
    };
    let german = "Aus Wien wird gemeldet, daß der Kaiser mit dem Zug nach Prag abreist.";

    assert_eq!(settled("Herr von Bismarck", None), ("en".into(), LanguageOrigin::Metadata));
    assert_eq!(settled(german, None), ("de".into(), LanguageOrigin::Detected));
    assert_eq!(settled(german, Some(LanguageOrigin::Given)), ("en".into(), LanguageOrigin::Given));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_letter_is_lost_and_a_second_run_changes_nothing(text in "(Mar|und|seille|𝔄|ü|7|[-¬⸗=.\"]| |\n|\n\n){0,40}") {
        for document in [of_text(&text), of_tokens(&text)] {
            let letters = |text: &str| text.replace(|c: char| !c.is_alphanumeric(), "");
            let index = TextIndex::new(&document.text);
            prop_assert_eq!(document.validate(), Ok(()));
            prop_assert_eq!(letters(&document.text), letters(&text));
            for token in document.source.iter().flat_map(|source| &source.tokens.0) {
                prop_assert_eq!(letters(index.slice(token.span).unwrap()), letters(&token.text));
            }
            for word in words(&document.text) {
                prop_assert_eq!(document.sentences.iter().filter(|sentence| sentence.contains(word.span)).count(), 1);
            }
            prop_assert_eq!(segmented(document.clone()), document);
        }
    }
}
