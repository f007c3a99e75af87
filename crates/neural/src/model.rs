//! A model on disk: `model.json`, `tokenizer.json` and `weights.safetensors` in one folder.

use std::{
    borrow::Cow,
    fs,
    io::Write,
    ops::Range,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::{Base, Crf, Shape, TagSet, Weights, WindowSize, WordEncoder, subwords::Spelling};

const FORMAT: &str = "dateline-model/1";
const MANIFEST: &str = "model.json";
const TOKENIZER: &str = "tokenizer.json";
const WEIGHTS: &str = "weights.safetensors";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    pub name: String,
    /// The languages that it was trained for.
    pub languages: Vec<String>,
    pub window: WindowSize,
    pub shape: Shape,
    /// In the order of their columns among the tag scores.
    pub layers: Vec<TagSet>,
    /// The slope and intercept that turn the log-odds of a span under the CRF into its calibrated log-odds.
    pub calibration: [f32; 2],
    /// The checkpoint that holds the arrays which this model's files leave out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base: Option<Base>,
    /// In a checkpoint from elsewhere, which has no layers: the label of each column of scores, such as `B-PER`.
    #[serde(skip)]
    pub labels: Vec<String>,
}

impl Manifest {
    pub const UNCALIBRATED: [f32; 2] = [1.0, 0.0];

    /// Whether this is a checkpoint from elsewhere.
    pub fn is_foreign(&self) -> bool {
        self.shape.stack.is_none()
    }

    /// The width of a row of tag scores.
    pub fn tag_count(&self) -> usize {
        self.labels.len() + self.layers.iter().map(TagSet::tag_count).sum::<usize>()
    }

    /// The columns of one layer in a row of tag scores.
    pub fn columns(&self, layer: usize) -> Range<usize> {
        let start = self.layers[..layer].iter().map(TagSet::tag_count).sum();
        start..start + self.layers[layer].tag_count()
    }
}

/// What `model.json` holds.
#[derive(Serialize, Deserialize)]
struct ManifestFile {
    format: String,
    #[serde(flatten)]
    manifest: Manifest,
    tokenizer_blake3: String,
    weights_blake3: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    pub manifest: Manifest,
    /// The text of `tokenizer.json`.
    pub tokenizer: String,
    pub weights: Weights,
}

impl Model {
    pub fn word_encoder(&self) -> Result<WordEncoder> {
        let spelling = if self.manifest.is_foreign() { Spelling::Printed } else { Spelling::Modern };
        let encoder = WordEncoder::new(&self.tokenizer, spelling).context(TOKENIZER)?;
        ensure!(encoder.vocabulary_size() <= self.manifest.shape.vocabulary, "{TOKENIZER} is another model's");
        Ok(encoder)
    }

    /// The CRF of each layer.
    pub fn crfs(&self) -> Result<Vec<Crf>> {
        let crf = |layer: &TagSet| {
            let tags = layer.tag_count();
            Ok(Crf::new(tags, &self.weights.sized(&layer.transitions_name(), tags, tags)?.floats()))
        };
        self.manifest.layers.iter().map(crf).collect()
    }

    /// Writes the three files. Each replaces its predecessor whole, and the manifest goes last.
    pub fn save(&self, folder: &Path) -> Result<()> {
        let weights = self.weights.to_safetensors()?;
        let manifest = serde_json::to_string_pretty(&ManifestFile {
            format: FORMAT.to_owned(),
            manifest: self.manifest.clone(),
            tokenizer_blake3: blake3::hash(self.tokenizer.as_bytes()).to_string(),
            weights_blake3: blake3::hash(&weights).to_string(),
        })? + "\n";
        replace_file(&folder.join(WEIGHTS), |file| Ok(file.write_all(&weights)?))?;
        replace_file(&folder.join(TOKENIZER), |file| Ok(file.write_all(self.tokenizer.as_bytes())?))?;
        replace_file(&folder.join(MANIFEST), |file| Ok(file.write_all(manifest.as_bytes())?))
    }
}

/// Creates or replaces the file, and its folder if need be. A reader never sees it half written.
pub fn replace_file(path: &Path, write: impl FnOnce(&mut fs::File) -> Result<()>) -> Result<()> {
    let replace = || {
        let folder = path.parent().context("it has no folder")?;
        fs::create_dir_all(folder)?;
        let mut file = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
        write(file.as_file_mut())?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        anyhow::Ok(())
    };
    replace().with_context(|| format!("cannot write {}", path.display()))
}

/// The bytes of a model's files, from a folder or from the binary.
pub struct ModelFiles {
    folder: PathBuf,
    manifest: Cow<'static, [u8]>,
    tokenizer: Cow<'static, [u8]>,
    weights: Cow<'static, [u8]>,
}

impl ModelFiles {
    pub const FORMAT: &str = FORMAT;

    pub fn open(folder: &Path) -> Result<Self> {
        let read = |name| {
            let path = folder.join(name);
            fs::read(&path).map(Cow::Owned).map_err(|cause| {
                anyhow::anyhow!("{}: {cause}\nhelp: a model is a folder that `dateline train` wrote", path.display())
            })
        };
        Ok(Self {
            folder: folder.into(),
            manifest: read(MANIFEST)?,
            tokenizer: read(TOKENIZER)?,
            weights: read(WEIGHTS)?,
        })
    }

    pub fn embedded(name: &str, [manifest, tokenizer, weights]: [&'static [u8]; 3]) -> Self {
        Self { folder: name.into(), manifest: manifest.into(), tokenizer: tokenizer.into(), weights: weights.into() }
    }

    /// Whether a model has been saved whole in `folder`.
    pub fn exist_in(folder: &Path) -> bool {
        folder.join(MANIFEST).exists()
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// A hash of the whole model, since the manifest holds those of the other files.
    pub fn content_hash(&self) -> String {
        blake3::hash(&self.manifest).to_hex()[..16].to_owned()
    }

    /// The model, with its base if it has one. An error names the file at fault.
    pub fn load(&self) -> Result<Model> {
        self.read()?.joined_to_base()
    }

    /// Checks the files against each other, and gives what they hold.
    pub(crate) fn read(&self) -> Result<Model> {
        let path = |name: &str| self.folder.join(name).display().to_string();
        let file = self.read_manifest().with_context(|| path(MANIFEST))?;
        for (name, bytes, hash) in
            [(TOKENIZER, &self.tokenizer, file.tokenizer_blake3), (WEIGHTS, &self.weights, file.weights_blake3)]
        {
            ensure!(
                blake3::hash(bytes).to_string() == hash,
                "{}: the file is damaged: its checksum is not the one in {MANIFEST}\nhelp: copy the model again",
                path(name)
            );
        }
        Ok(Model {
            manifest: file.manifest,
            tokenizer: str::from_utf8(&self.tokenizer).with_context(|| path(TOKENIZER))?.to_owned(),
            weights: Weights::from_safetensors(&self.weights).with_context(|| path(WEIGHTS))?,
        })
    }

    fn read_manifest(&self) -> Result<ManifestFile> {
        let json: serde_json::Value = serde_json::from_slice(&self.manifest).context("the file is damaged")?;
        let format = json["format"].as_str().unwrap_or("not stated");
        ensure!(format == FORMAT, "the model's format is `{format}`, and this version of dateline reads `{FORMAT}`");
        let file: ManifestFile = serde_json::from_value(json).context("the file is damaged")?;
        file.manifest.window.check()?;
        Ok(file)
    }
}
