//! A pack on disk: `pack.json`, `lesson.json` and `pack.safetensors` in one folder.

use std::{
    collections::BTreeMap,
    fs,
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow, ensure};
use dateline_document::StageName;
use dateline_neural::{Weights, replace_file};
use serde::{Deserialize, Serialize};

use crate::{Example, Settings};

pub const FORMAT: &str = "dateline-pack/1";
const MANIFEST: &str = "pack.json";
const LESSON: &str = "lesson.json";
const WEIGHTS: &str = "pack.safetensors";

/// Everything that a pack is built from, but for its model.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Lesson<R> {
    pub recipe: R,
    pub examples: Vec<Example>,
    pub dev: Vec<Example>,
    /// For `teach`, text that has none of the types. For `adapt`, more text of the collection.
    pub unlabelled: Vec<Example>,
    /// The files of the source corpus, which is large and often may not be passed on.
    pub source: Vec<PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ModelName {
    /// As `--model` takes it, from any working folder.
    pub name: String,
    pub hash: String,
}

pub struct Pack<R> {
    /// `NAME@HASH`, once it has been saved or opened.
    pub id: String,
    pub model: ModelName,
    /// By type, the classes of Wikidata or DBpedia that its entities belong to, such as `Q11446` or `dbo:Ship`.
    pub classes: BTreeMap<String, Vec<String>>,
    pub lesson: Lesson<R>,
    pub weights: Weights,
}

#[derive(Serialize, Deserialize)]
struct Manifest {
    format: String,
    stage: String,
    model: ModelName,
    classes: BTreeMap<String, Vec<String>>,
    lesson_blake3: String,
    weights_blake3: String,
}

impl<R: Settings> Pack<R> {
    /// Fails unless a pack can be saved in `folder` without harm to anything else, before time is spent on training.
    pub fn prepare_folder(folder: &Path) -> Result<()> {
        let prepare = || {
            fs::create_dir_all(folder)?;
            let names = fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name())).collect::<Result<Vec<_>>>()?;
            let is_pack = names.iter().any(|name| name == WEIGHTS);
            ensure!(
                is_pack || names.is_empty(),
                "it holds other files\nhelp: give -o a new folder, or a pack to replace"
            );
            Ok(())
        };
        prepare().with_context(|| format!("cannot write a pack to {}", folder.display()))
    }

    /// Each file replaces its predecessor whole, and the manifest goes last.
    pub fn save(&mut self, folder: &Path, stage: StageName) -> Result<()> {
        let (lesson, weights) = (serde_json::to_vec(&self.lesson)?, self.weights.to_safetensors()?);
        let manifest = Manifest {
            format: FORMAT.to_owned(),
            stage: stage.to_string(),
            model: self.model.clone(),
            classes: self.classes.clone(),
            lesson_blake3: blake3::hash(&lesson).to_string(),
            weights_blake3: blake3::hash(&weights).to_string(),
        };
        self.id = manifest.id(folder);
        let manifest = (serde_json::to_string_pretty(&manifest)? + "\n").into_bytes();
        [(WEIGHTS, weights), (LESSON, lesson), (MANIFEST, manifest)]
            .iter()
            .try_for_each(|(name, bytes)| replace_file(&folder.join(name), |file| Ok(file.write_all(bytes)?)))
    }

    /// An error names the file at fault.
    pub fn open(folder: &Path, stage: StageName) -> Result<Self> {
        let path = |name: &str| folder.join(name).display().to_string();
        let read = |name: &str| {
            fs::read(folder.join(name)).map_err(|cause| {
                anyhow!(
                    "{}: {cause}\nhelp: a pack is a folder that `dateline teach` or `dateline adapt` wrote",
                    path(name)
                )
            })
        };
        let manifest = Manifest::read(&read(MANIFEST)?, stage).with_context(|| path(MANIFEST))?;
        let checked = |name: &str, hash: &str| {
            let bytes = read(name)?;
            ensure!(
                blake3::hash(&bytes).to_string() == hash,
                "{}: the file is damaged: its checksum is not the one in {MANIFEST}\nhelp: copy the pack again",
                path(name)
            );
            Ok(bytes)
        };
        let lesson =
            serde_json::from_slice(&checked(LESSON, &manifest.lesson_blake3)?).with_context(|| path(LESSON))?;
        let weights =
            Weights::from_safetensors(&checked(WEIGHTS, &manifest.weights_blake3)?).with_context(|| path(WEIGHTS))?;
        Ok(Self { id: manifest.id(folder), model: manifest.model, classes: manifest.classes, lesson, weights })
    }
}

impl Manifest {
    fn read(bytes: &[u8], stage: StageName) -> Result<Self> {
        let json: serde_json::Value = serde_json::from_slice(bytes).context("the file is damaged")?;
        let format = json["format"].as_str().unwrap_or("not stated");
        ensure!(format == FORMAT, "the pack's format is `{format}`, and this version of dateline reads `{FORMAT}`");
        let manifest: Self = serde_json::from_value(json).context("the file is damaged")?;
        let (command, flag) = if stage == StageName::Adapt { ("teach", "types") } else { ("adapt", "adapter") };
        ensure!(manifest.stage == stage.as_str(), "this pack is from `dateline {command}`\nhelp: give it to --{flag}");
        Ok(manifest)
    }

    fn id(&self, folder: &Path) -> String {
        let folder = std::path::absolute(folder).unwrap_or_default();
        let hash = blake3::hash(format!("{}{}{:?}", self.model.hash, self.weights_blake3, self.classes).as_bytes());
        format!("{}@{}", folder.file_name().unwrap_or_default().display(), &hash.to_hex()[..16])
    }
}

#[cfg(test)]
mod tests {
    use dateline_neural::Stored;

    use super::*;

    impl Settings for u8 {
        fn check(&self) -> Result<()> {
            Ok(())
        }
    }

    fn saved(folder: &Path) -> Pack<u8> {
        let mut weights = Weights::default();
        weights.insert("words.bias", Stored::new(2, vec![1.0, 2.0]));
        let mut pack = Pack {
            id: String::new(),
            model: ModelName { name: "compact".into(), hash: "0123".into() },
            classes: [("ship".to_owned(), vec!["Q11446".to_owned()])].into(),
            lesson: Lesson { recipe: 7, ..Lesson::default() },
            weights,
        };
        pack.save(folder, StageName::Fewshot).unwrap();
        pack
    }

    fn refusal(folder: &Path, stage: StageName) -> String {
        format!("{:#}", Pack::<u8>::open(folder, stage).err().unwrap())
    }

    #[test]
    fn a_pack_reads_back_as_it_was_saved() {
        let folder = tempfile::tempdir().unwrap();
        let whole = |pack: Pack<u8>| (pack.id, pack.model, pack.classes, pack.lesson, pack.weights);

        assert_eq!(whole(saved(folder.path())), whole(Pack::open(folder.path(), StageName::Fewshot).unwrap()));
    }

    #[test]
    fn a_damaged_later_or_misplaced_pack_is_refused_with_the_cause() {
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path();
        saved(folder);

        assert!(refusal(folder, StageName::Adapt).ends_with("from `dateline teach`\nhelp: give it to --types"));
        fs::write(folder.join(WEIGHTS), b"cut").unwrap();
        assert!(refusal(folder, StageName::Fewshot).contains("pack.safetensors: the file is damaged"));
        fs::write(folder.join(MANIFEST), br#"{"format": "dateline-pack/2"}"#).unwrap();
        assert!(refusal(folder, StageName::Fewshot).contains("format is `dateline-pack/2`"));
    }
}
