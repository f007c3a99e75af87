//! Scores every column that the gold table labels.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
};

use serde::Serialize;

use crate::{
    Scores, Table,
    chunk::{self, Chunk, Mixed},
    matching,
    table::COARSE,
};

const METONYMIC: &str = "NE-COARSE-METO";
const LAYERS: [&str; 6] = [COARSE, METONYMIC, "NE-FINE-LIT", "NE-FINE-METO", "NE-FINE-COMP", "NE-NESTED"];
/// Each column of links, and the layer whose mentions they belong to.
const LINKS: [(&str, &str); 2] = [("NEL-LIT", COARSE), ("NEL-METO", METONYMIC)];
const CUTOFFS: [usize; 3] = [1, 3, 5];

#[derive(Debug, PartialEq, Serialize)]
pub struct Report {
    pub format: &'static str,
    pub recognition: Vec<Layer>,
    pub linking: Vec<Links>,
    /// The rows whose token is not the gold file's. No strict match can hold one.
    pub differing_tokens: usize,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct Layer {
    pub column: &'static str,
    pub all: Scores,
    pub types: BTreeMap<String, Scores>,
    /// Predictions of a type that the gold column never has. The HIPE measure leaves them out; CoNLL's does not.
    pub ignored: usize,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct Links {
    pub column: &'static str,
    /// How many of a prediction's ranked links are tried.
    pub at: usize,
    pub all: Scores,
}

/// The two files are not about the same text.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "the gold file has {gold} tokens and the predicted file {predicted}; {place}\n\
     help: predict on the gold file itself, with `--format hipe` or `--format conll`, which keep its rows"
)]
pub struct Mismatch {
    gold: usize,
    predicted: usize,
    place: String,
}

/// `common_name` gives one name to types that corpora call differently, such as `PER` and `pers`. It is applied only
/// where the predictions use other names than the gold file does.
pub fn evaluate(gold: &Table, predicted: &Table, common_name: fn(&str) -> &str) -> Result<Report, Mismatch> {
    let same_token = align(gold, predicted)?;
    let opens: Vec<bool> = gold.rows.iter().map(|row| row.opens).collect();
    let mentions = |column| [gold, predicted].map(|table| chunk::types(&table.column(column), &opens));

    let mut recognition = Vec::new();
    for column in LAYERS {
        let [mut truth, mut found] = mentions(column);
        if truth.is_empty() && column != COARSE {
            continue;
        }
        let (known, used) = (labels(&truth), labels(&found));
        if used.difference(&known).any(|new| known.iter().any(|old| common_name(old) == common_name(new))) {
            truth.iter_mut().chain(&mut found).for_each(|chunk| chunk.label = common_name(chunk.label));
        }
        let (known, count) = (labels(&truth), found.len());
        found.retain(|chunk| !gold.is_hipe || known.contains(chunk.label));
        let types = matching::by_label(&truth, &found, 1, &same_token);
        recognition.push(Layer {
            column,
            all: total(&types),
            types: types.into_iter().map(|(label, scores)| (label.to_lowercase(), scores)).collect(),
            ignored: count - found.len(),
        });
    }

    let mut linking = Vec::new();
    for (column, layer) in LINKS {
        let [truth, found] = mentions(layer);
        let truth = chunk::links(&gold.column(column), &truth, Mixed::KeepFirst);
        let found = chunk::links(&predicted.column(column), &found, Mixed::Split);
        if !truth.is_empty() {
            let all = |at| total(&matching::by_label(&truth, &found, at, &same_token));
            linking.extend(CUTOFFS.map(|at| Links { column, at, all: all(at) }));
        }
    }
    let differing_tokens = same_token.iter().filter(|&&same| !same).count();
    Ok(Report { format: "dateline-eval/1", recognition, linking, differing_tokens })
}

/// Says for each row whether the tokens are equal. A few may differ, as in submissions that mended the OCR.
fn align(gold: &Table, predicted: &Table) -> Result<Vec<bool>, Mismatch> {
    let same: Vec<bool> = gold.rows.iter().zip(&predicted.rows).map(|(a, b)| a.token == b.token).collect();
    if gold.rows.len() == predicted.rows.len() && 2 * same.iter().filter(|&&same| same).count() >= same.len() {
        return Ok(same);
    }
    let place = match same.iter().position(|same| !same).map(|at| (&gold.rows[at], &predicted.rows[at])) {
        Some((a, b)) => {
            format!("line {} of the first is `{}`, line {} of the second `{}`", a.line, a.token, b.line, b.token)
        }
        None => "the shorter is the beginning of the longer".to_owned(),
    };
    Err(Mismatch { gold: gold.rows.len(), predicted: predicted.rows.len(), place })
}

fn labels<'a>(chunks: &[Chunk<'a>]) -> BTreeSet<&'a str> {
    chunks.iter().map(|chunk| chunk.label).collect()
}

fn total(by_label: &BTreeMap<&str, Scores>) -> Scores {
    let mut total = Scores::default();
    by_label.values().for_each(|&scores| total += scores);
    total
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut rows = Vec::new();
        for layer in &self.recognition {
            rows.push((layer.column.to_owned(), layer.all));
            rows.extend(layer.types.iter().map(|(label, &scores)| (format!("  {label}"), scores)));
        }
        rows.extend(self.linking.iter().map(|links| (format!("{} @{}", links.column, links.at), links.all)));

        let width = rows.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
        writeln!(f, "{:width$}          strict               fuzzy", "")?;
        writeln!(f, "{:width$}   gold   P     R     F1      P     R     F1", "")?;
        for (name, Scores { strict, fuzzy }) in rows {
            write!(f, "{name:width$} {:6}", strict.true_positives + strict.false_negatives)?;
            for counts in [strict, fuzzy] {
                write!(f, "   {:.3} {:.3} {:.3}", counts.precision(), counts.recall(), counts.f1())?;
            }
            writeln!(f)?;
        }
        if !self.linking.is_empty() {
            writeln!(f, "\nThe linking figure that HIPE publishes is the fuzzy F1 of NEL-LIT @1.")?;
        }
        for Layer { column, ignored, .. } in self.recognition.iter().filter(|layer| layer.ignored > 0) {
            writeln!(f, "{column}: predictions left out, as the gold file never has their type: {ignored}")?;
        }
        if self.differing_tokens > 0 {
            writeln!(f, "Tokens that differ between the two files: {}", self.differing_tokens)?;
        }
        Ok(())
    }
}
