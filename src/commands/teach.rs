//! `dateline teach`: makes a pack of new types from a few examples.

use std::{fs, path::PathBuf, process::ExitCode};

use anyhow::{Context, Result, bail};
use dateline::{
    StageName,
    packs::{NamedModel, Workshop},
};
use dateline_fewshot::{Picture, Recipe};
use dateline_packs::{Example, Lesson, Reader, Tally};

use super::{
    lesson::{LessonArgs, PackArgs},
    options::RuntimeArgs,
};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    teaching: Teaching,
    #[command(flatten)]
    pack: PackArgs,
    /// The folds of the cross-validated estimate; 0 skips it
    #[arg(long, value_name = "N", default_value_t = 3)]
    folds: usize,
    /// Draw the examples and prototypes into an .html or .svg file
    #[arg(long, value_name = "FILE")]
    picture: Option<PathBuf>,
    #[command(flatten)]
    runtime: RuntimeArgs,
}

#[derive(clap::Args)]
pub struct Teaching {
    #[command(flatten)]
    pub lesson: LessonArgs,
    /// Pages that have none of the types, in any format that `annotate` reads; repeat it for several
    #[arg(long, value_name = "PATH")]
    background: Vec<PathBuf>,
    #[arg(long, value_enum, default_value_t)]
    method: Method,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Method {
    /// What does best on development data
    #[default]
    Best,
    /// The span extractor and weighted prototypes on a frozen encoder: for a base-size --model with a --source
    Spans,
    /// The span extractor and weighted prototypes alone, with the whole encoder tuned
    Paper,
}

impl Teaching {
    pub fn read(&self, reader: &mut Reader) -> Result<Lesson<Recipe>> {
        let recipe = match self.method {
            Method::Best => Recipe::default(),
            Method::Spans => Recipe::spans(),
            Method::Paper => Recipe::paper(),
        };
        Ok(Lesson { unlabelled: reader.unlabelled(&self.background)?, ..self.lesson.lesson(recipe, reader)? })
    }
}

pub fn run(args: Args) -> Result<ExitCode> {
    let draw = args.picture.as_ref().map(|path| match path.extension().map(|it| it.to_ascii_lowercase()) {
        Some(extension) if extension == "svg" => Ok((path, Picture::svg as fn(&Picture) -> String)),
        Some(extension) if extension == "html" || extension == "htm" => Ok((path, Picture::html as _)),
        _ => bail!("--picture {}: the name must end in .html or .svg", path.display()),
    });
    let draw = draw.transpose()?;
    let lesson = args.teaching.read(&mut args.teaching.lesson.reader())?;
    let mut workshop = Workshop::new(NamedModel::find(args.teaching.lesson.model.as_deref())?, args.runtime.runtime())?;
    let pack = args.pack.begin(lesson, &workshop.model)?;
    let examples = pack.lesson.examples.clone();

    let teacher = workshop.teacher(&pack.lesson)?;
    eprintln!("teaching {} from {} sentences", Example::types(&examples).join(", "), examples.len());
    let taught = teacher.teach(&examples)?;
    args.pack.finish(pack, teacher.trunk.export(&taught.arrays), StageName::Fewshot)?;
    if let Some((path, draw)) = draw {
        fs::write(path, draw(&taught.into_picture())).with_context(|| format!("cannot write {}", path.display()))?;
    }
    if args.folds > 0 {
        eprintln!("cross-validating");
        print!(
            "{}",
            teacher.cross_validate(&examples, args.folds.max(2))?.map_or(TOO_FEW.to_owned(), |it| report(&it))
        );
    }
    Ok(ExitCode::SUCCESS)
}

const TOO_FEW: &str = "There is no estimate: cross-validation needs two sentences with a mark.\n";

fn report(tally: &Tally) -> String {
    let confusion = |(right, given, count)| format!("{right} taken for {given} ({count})");
    let confusions: Vec<_> = tally.confusions().into_iter().take(10).map(confusion).collect();
    let confusions = if confusions.is_empty() { "none".to_owned() } else { confusions.join(", ") };
    format!("Cross-validated on the examples:\n{}Confused types: {confusions}\n", tally.table(None))
}
