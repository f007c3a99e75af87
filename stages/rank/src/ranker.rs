//! The trained networks, and the file that holds them.

use std::{collections::BTreeMap, fs, path::Path};

use dateline_vectors::WordVectors;
use serde::Deserialize;

use crate::{
    features::{Row, input_names},
    global,
    local::Question,
    network::{Network, UNITS},
};

const FORMAT: u32 = 1;
const OUTPUT: &str = "output";

#[derive(Clone, Debug, PartialEq)]
pub struct Ranker {
    pub(crate) literal: Network,
    pub(crate) metonymic: Network,
}

#[derive(Debug, thiserror::Error)]
#[error(
    "{path}: {cause}\nhelp: --ranker takes `paper`, or a folder that `dateline train` wrote from a recipe for `rank`"
)]
pub struct RankerError {
    path: String,
    cause: String,
}

#[derive(Deserialize)]
struct Header {
    format: u32,
    vectors: String,
}

/// An input that is left out has no weight.
#[derive(Deserialize)]
struct File {
    literal: BTreeMap<String, Vec<f32>>,
    metonymic: BTreeMap<String, Vec<f32>>,
}

fn names() -> impl Iterator<Item = String> {
    input_names().chain([OUTPUT.to_owned()])
}

impl Ranker {
    /// The file in a ranker's folder.
    pub const FILE: &str = "ranker.json";

    pub fn bundled() -> Self {
        Self::parse(include_bytes!("../../../models/ranker/ranker.json")).expect("a test reads it")
    }

    pub fn open(folder: &Path) -> Result<Self, RankerError> {
        let path = folder.join(Self::FILE);
        let ranker = fs::read(&path).map_err(|error| error.to_string()).and_then(|bytes| Self::parse(&bytes));
        ranker.map_err(|cause| RankerError { path: path.display().to_string(), cause })
    }

    fn parse(bytes: &[u8]) -> Result<Self, String> {
        let Header { format, vectors } = serde_json::from_slice(bytes).map_err(|error| error.to_string())?;
        if (format, vectors.as_str()) != (FORMAT, WordVectors::ID) {
            let ours = WordVectors::ID;
            return Err(format!(
                "it has format {format} and the word vectors {vectors}; this dateline needs {FORMAT} and {ours}"
            ));
        }
        let file: File = serde_json::from_slice(bytes).map_err(|error| error.to_string())?;
        let network = |mut weights: BTreeMap<String, Vec<f32>>| {
            let rows = names().map(|name| match weights.remove(&name) {
                Some(row) => row.try_into().map_err(|_| format!("`{name}` does not have {UNITS} weights")),
                None => Ok([0.0; UNITS]),
            });
            let network = Network(rows.collect::<Result<_, _>>()?);
            weights.keys().next().map_or(Ok(network), |name| Err(format!("`{name}` is not a feature")))
        };
        Ok(Self { literal: network(file.literal)?, metonymic: network(file.metonymic)? })
    }

    /// The text of [`Self::FILE`], an input to a line.
    pub fn to_json(&self) -> String {
        let [literal, metonymic] = [&self.literal, &self.metonymic].map(|network| {
            let used = names().zip(&network.0).filter(|(_, row)| row.iter().any(|&weight| weight != 0.0));
            let lines =
                used.map(|(name, row)| format!("  \"{name}\": [{}]", row.map(|weight| weight.to_string()).join(",")));
            lines.collect::<Vec<_>>().join(",\n")
        });
        let vectors = WordVectors::ID;
        format!(
            "{{\"format\": {FORMAT}, \"vectors\": \"{vectors}\",\n\
             \"literal\": {{\n{literal}\n}},\n\"metonymic\": {{\n{metonymic}\n}}}}\n"
        )
    }
}

/// Reads each mention alone, and returns the rows with which to read it again among the others.
pub(crate) fn second_rows(network: &Network, questions: &[Question]) -> Vec<Vec<Row>> {
    let first =
        questions.iter().map(|question| network.probabilities(question.answers.iter().map(|answer| &answer.row)));
    global::rows(questions, &first.collect::<Vec<_>>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bundled_file_is_written_back_as_it_was_read() {
        assert_eq!(Ranker::bundled().to_json(), include_str!("../../../models/ranker/ranker.json"));
    }
}
