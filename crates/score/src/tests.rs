//! The measures, on small tables.

use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};

use crate::{Counts, Report, Table, evaluate};

/// Rows are parted by `;` and cells by spaces.
fn hipe(rows: &str) -> String {
    format!("TOKEN NE-COARSE-LIT NEL-LIT;{rows};").replace(' ', "\t").replace(';', "\n")
}

fn table(text: &str) -> Table {
    Table::read(text.as_bytes()).unwrap()
}

fn report(gold: &str, predicted: &str) -> Report {
    evaluate(&table(gold), &table(predicted), |name| if name == "PER" { "PERS" } else { name }).unwrap()
}

fn triple(counts: Counts) -> [usize; 3] {
    [counts.true_positives, counts.false_positives, counts.false_negatives]
}

fn coarse(gold: &str, predicted: &str) -> [[usize; 3]; 2] {
    let all = report(gold, predicted).recognition[0].all;
    [all.strict, all.fuzzy].map(triple)
}

#[test]
fn a_gold_span_goes_to_the_first_prediction_that_overlaps_it() {
    let gold = hipe("Herr B-pers;Otto I-pers;Keller I-pers;in O;Bern B-loc");

    assert_eq!(coarse(&gold, &hipe("Herr O;Otto B-pers;Keller B-loc;in O;Bern B-loc")), [[1, 2, 1], [2, 1, 0]]);
    assert_eq!(coarse(&gold, &hipe("Herr O;Otto B-loc;Keller B-pers;in O;Bern O")), [[0, 2, 2], [0, 2, 2]]);
}

#[test]
fn a_changed_token_costs_the_strict_match_only() {
    assert_eq!(coarse(&hipe("in O;Bem B-loc"), &hipe("in O;Bern B-loc")), [[0, 1, 1], [1, 0, 0]]);
}

#[test]
fn iobes_letter_case_and_another_corpus_s_type_names_make_no_difference() {
    let gold = hipe("Otto B-PER;Keller I-PER;# O;Bern B-LOC");

    assert_eq!(coarse(&gold, &hipe("Otto b-pers;Keller e-pers;Bern s-loc")), [[2, 0, 0]; 2]);
}

#[test]
fn a_tag_that_ends_a_span_parts_it_from_the_next() {
    let gold = hipe("Bad B-loc;Ems I-loc;Bad B-loc;Homburg I-loc;Kiel B-loc;Ulm B-loc");

    assert_eq!(
        coarse(&gold, &hipe("Bad I-loc;Ems E-loc;Bad I-loc;Homburg E-loc;Kiel S-loc;Ulm I-loc")),
        [[4, 0, 0]; 2]
    );
}

#[test]
fn a_type_that_the_gold_file_lacks_counts_in_conll_but_not_in_hipe() {
    assert_eq!(coarse(&hipe("Bern B-loc;1848 O"), &hipe("Bern B-loc;1848 B-time")), [[1, 0, 0]; 2]);
    assert_eq!(coarse("Bern B-loc\n1848 O\n", "Bern B-loc\n1848 B-time\n"), [[1, 1, 0]; 2]);
}

#[test]
fn a_conll_span_ends_with_its_sentence() {
    assert_eq!(coarse("Bern I-loc\n\nGenf I-loc\n", "Bern NN B-loc\n\nGenf NN B-loc\n"), [[2, 0, 0]; 2]);
}

#[test]
fn ranked_links_count_from_their_cutoff_and_nil_is_a_label() {
    let gold = hipe("Bern B-loc Q70;Genf B-loc Q71;Thun B-loc Q9;Keller B-pers NIL;Meier B-pers NIL");
    let found = hipe("Bern B-loc Q70;Genf B-loc Q1|Q2|Q71;Thun B-loc Q1|Q2|Q3|Q9;Keller B-pers NIL;Meier B-pers _");

    let scores: Vec<_> =
        report(&gold, &found).linking.iter().map(|links| (links.at, triple(links.all.fuzzy))).collect();

    assert_eq!(scores, [(1, [2, 2, 3]), (3, [3, 1, 2]), (5, [4, 0, 1])]);
}

#[test]
fn a_file_saved_on_windows_or_under_a_title_scores_the_same() {
    let gold = hipe("Neu B-loc Q1;Ulm I-loc Q1;liegt O _");
    let utf16: Vec<u8> = format!("\u{feff}{gold}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let saved =
        [format!("\u{feff}{}", gold.replace('\n', "\r\n")).into(), format!("Run 3\n\n{gold}\t\t\n").into(), utf16];

    for bytes in saved {
        let predicted = Table::read(&bytes[..]).unwrap();
        assert_eq!(evaluate(&table(&gold), &predicted, |name| name).unwrap(), report(&gold, &gold));
    }
}

#[test]
fn files_that_do_not_line_up_are_refused_with_the_place() {
    let error = evaluate(&table(&hipe("a O;b O;c O")), &table(&hipe("a O;c O")), |name| name).unwrap_err();

    assert!(error.to_string().contains("line 3 of the first is `b`, line 3 of the second `c`"), "{error}");
}

#[test]
fn what_is_no_token_table_is_refused_with_its_cause() {
    let cause = |text: &str| Table::read(text.as_bytes()).err().unwrap().to_string()[..10].to_owned();

    assert_eq!(["", "{\"text\": 1}", "TOKEN,NE-COARSE-LIT\n"].map(cause), ["it has no ", "it is JSON", "line 1 doe"]);
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn swapping_the_files_swaps_strict_precision_and_recall(tags in prop::collection::vec(["O|[BI]-[ab]"; 2], 1..30)) {
        let [a, b] = [0, 1].map(|side| tags.iter().map(|pair| format!("x {}\n", pair[side])).collect::<String>());
        let ([hits, spurious, missed], fuzzy) = coarse(&a, &b).into();

        prop_assert_eq!(coarse(&b, &a)[0], [hits, missed, spurious]);
        prop_assert!(fuzzy[0] >= hits);
    }
}
