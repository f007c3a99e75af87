//! Two submissions to HIPE-2022 get the scores that its organisers gave them.

use std::{fs, path::Path};

use dateline_score::{Counts, Report, Table, evaluate};

/// The counts of a row such as `NE-FINE-LIT-micro-strict-TIME-ALL-LED-ALL`, `LOC.FAC`.
fn counts(report: &Report, evaluation: &str, label: &str) -> Option<Counts> {
    let (column, regime) = evaluation.split_once("-micro-")?;
    let scores = match report.recognition.iter().find(|layer| layer.column == column) {
        Some(layer) if label == "ALL" => layer.all,
        Some(layer) => *layer.types.get(&label.to_lowercase())?,
        None => report.linking.iter().find(|links| links.column == column && links.at == 1)?.all,
    };
    Some(if regime.starts_with("strict") { scores.strict } else { scores.fuzzy })
}

#[test]
#[ignore = "needs ../shared"]
fn every_official_micro_score_is_reproduced() {
    let data = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data");
    let read = |name: String| Table::read(fs::File::open(data.join(name)).unwrap()).unwrap();
    let (mut rows, mut differences) = (0, Vec::new());
    for language in ["de", "fr"] {
        let run = format!("hipe-scorer/team2_bundle1_hipe2020_{language}_2");
        let gold = read(format!("hipe/hipe2020-test-{language}.tsv"));
        let report = evaluate(&gold, &read(format!("{run}.tsv")), |name| name).unwrap();
        for task in ["nerc_coarse", "nerc_fine", "nel"] {
            let official = fs::read_to_string(data.join(format!("{run}_{task}.tsv"))).unwrap();
            for line in official.lines().filter(|line| line.contains("-micro-")) {
                let cells: Vec<&str> = line.split('\t').collect();
                let theirs = [3, 4, 5, 9, 10, 11].map(|at| cells[at].parse::<f64>().unwrap());
                let it = counts(&report, cells[1], cells[2]).unwrap_or_default();
                let [hits, spurious, missed] = [it.true_positives, it.false_positives, it.false_negatives];
                let ours = [it.precision(), it.recall(), it.f1(), hits as f64, spurious as f64, missed as f64];
                if ours.iter().zip(theirs).any(|(ours, theirs)| (ours - theirs).abs() > 0.000_501) {
                    differences.push(format!("{language} {} {}: {ours:.3?}, not {theirs:?}", cells[1], cells[2]));
                }
                rows += 1;
            }
        }
    }
    assert_eq!((rows, differences.join("\n")), (144, String::new()));
}
