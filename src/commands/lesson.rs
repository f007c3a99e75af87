//! The flags that `teach` and `adapt` share.

use std::{collections::BTreeMap, path::PathBuf};

use anyhow::{Context, Result};
use dateline::{StageName, packs::NamedModel};
use dateline_kb::Class;
use dateline_neural::Weights;
use dateline_packs::{Example, Lesson, Pack, Reader, Settings};
use dateline_segment::Segment;

#[derive(clap::Args)]
pub struct LessonArgs {
    /// Marked sentences, CoNLL, HIPE TSV, or Label Studio's JSON export
    #[arg(required = true, value_name = "EXAMPLES")]
    examples: Vec<PathBuf>,
    /// Learn these types, and take the other marks as no mention [default: all]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    only: Vec<String>,
    /// The model to start from: compact, large, a folder, or a name on the Hugging Face Hub [default: compact]
    #[arg(long, value_name = "NAME|DIR")]
    pub model: Option<PathBuf>,
    /// A labelled corpus of the source domain; repeat it for several [default: what is shipped for compact]
    #[arg(long, value_name = "FILE")]
    source: Vec<PathBuf>,
    /// Change one setting of the method, such as steps=300; repeat it for several
    #[arg(long, value_name = "NAME=VALUE")]
    set: Vec<String>,
}

impl LessonArgs {
    pub fn reader(&self) -> Reader<'static> {
        Reader::new(&Segment, &self.only)
    }

    /// The examples and the source, under `recipe` with the user's changes.
    pub fn lesson<R: Settings>(&self, recipe: R, reader: &mut Reader) -> Result<Lesson<R>> {
        let locate = |path: &PathBuf| path.canonicalize().with_context(|| path.display().to_string());
        let (recipe, examples) = (recipe.with(&self.set)?, reader.examples(&self.examples)?);
        Example::ensure_learnable(&examples)?;
        Ok(Lesson {
            recipe,
            examples,
            dev: Vec::new(),
            unlabelled: Vec::new(),
            source: self.source.iter().map(locate).collect::<Result<_>>()?,
        })
    }
}

#[derive(clap::Args)]
pub struct PackArgs {
    /// The folder for the pack
    #[arg(short, long, value_name = "PACK")]
    pub output: PathBuf,
    /// A class that the entities of a type belong to, such as ship=Q11446 or ship=dbo:Ship; repeat it for several
    #[arg(long, value_name = "TYPE=CLASS")]
    class: Vec<String>,
}

impl PackArgs {
    /// A pack without weights. Fails now, and not after training, if it could not be saved.
    pub fn begin<R: Settings>(&self, lesson: Lesson<R>, model: &NamedModel) -> Result<Pack<R>> {
        let (types, mut classes) = (Example::types(&lesson.examples), BTreeMap::<_, Vec<String>>::new());
        for text in &self.class {
            let (name, class) = text.split_once('=').with_context(|| format!("--class {text} is not TYPE=CLASS"))?;
            let kind = types.iter().find(|kind| kind.to_lowercase() == name.trim().to_lowercase());
            let kind = kind.with_context(|| format!("--class {text}: the types are {}", types.join(", ")))?;
            class.parse::<Class>().map_err(anyhow::Error::msg)?;
            classes.entry(kind.clone()).or_default().push(class.trim().to_owned());
        }
        Pack::<R>::prepare_folder(&self.output)?;
        Ok(Pack { id: String::new(), model: model.name.clone(), classes, lesson, weights: Weights::default() })
    }

    pub fn finish<R: Settings>(&self, mut pack: Pack<R>, weights: Weights, stage: StageName) -> Result<()> {
        pack.weights = weights;
        pack.save(&self.output, stage)?;
        let flag = if stage == StageName::Adapt { "adapter" } else { "types" };
        eprintln!("the pack is in {0}; use it with `dateline annotate --{flag} {0}`", self.output.display());
        Ok(())
    }
}
