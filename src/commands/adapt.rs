//! `dateline adapt`: makes a pack that labels a new domain, from a small labelled set.

use std::{path::PathBuf, process::ExitCode};

use anyhow::Result;
use dateline::{
    Document, Runtime, StageName,
    packs::{NamedModel, Workshop},
};
use dateline_adapt::Recipe;
use dateline_document::Stage;
use dateline_kb::Kind;
use dateline_packs::{Example, Lesson, Reader, Tally};
use dateline_recognize::Recognize;

use super::{
    lesson::{LessonArgs, PackArgs},
    options::RuntimeArgs,
};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    adapting: Adapting,
    #[command(flatten)]
    pack: PackArgs,
    #[command(flatten)]
    runtime: RuntimeArgs,
}

#[derive(clap::Args)]
pub struct Adapting {
    #[command(flatten)]
    pub lesson: LessonArgs,
    /// Labelled sentences to stop early on [default: an eighth of the examples]
    #[arg(long, value_name = "FILE")]
    dev: Vec<PathBuf>,
    /// More text of the collection to learn from, in any format that `annotate` reads; repeat it for several
    #[arg(long, value_name = "PATH")]
    unlabelled: Vec<PathBuf>,
    #[arg(long, value_enum, default_value_t)]
    method: Method,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Method {
    /// What does best on development data
    #[default]
    Best,
    /// CSA-NER with nothing added
    Paper,
    /// Fine-tuning under a softmax
    Plain,
}

impl Adapting {
    pub fn read(&self, reader: &mut Reader, workshop: &Workshop) -> Result<Lesson<Recipe>> {
        let recipe = match self.method {
            Method::Best => Recipe::best_for(workshop.model.model.manifest.shape.encoder.blocks),
            Method::Paper => Recipe::paper(),
            Method::Plain => Recipe::plain(),
        };
        let mut lesson = self.lesson.lesson(recipe, reader)?;
        let lacks_source =
            lesson.recipe.needs_source() && lesson.source.is_empty() && !workshop.has_graph(&lesson.recipe)?;
        if lacks_source && matches!(self.method, Method::Best) {
            eprintln!("note: without --source, this model is adapted with no alignment to its source domain");
            lesson.recipe = lesson.recipe.without_source();
        }
        Ok(Lesson { dev: reader.examples(&self.dev)?, unlabelled: reader.unlabelled(&self.unlabelled)?, ..lesson })
    }
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (adapting, runtime) = (&args.adapting, args.runtime.runtime());
    let mut workshop = Workshop::new(NamedModel::find(adapting.lesson.model.as_deref())?, runtime)?;
    let lesson = adapting.read(&mut adapting.lesson.reader(), &workshop)?;
    let (model, types) = (workshop.model.clone(), Example::types(&lesson.examples));
    let pack = args.pack.begin(lesson, &model)?;

    eprintln!("adapting to {} from {} sentences", types.join(", "), pack.lesson.examples.len());
    let (trunk, adapted) = workshop.adapt(&pack.lesson)?;
    args.pack.finish(pack, trunk.export(&adapted.arrays), StageName::Adapt)?;

    let before = before(&model, &adapted.dev, &types, runtime)?;
    let scored = if adapting.dev.is_empty() { "held-out" } else { "development" };
    print!("On the {scored} sentences ({}):\n{}", adapted.dev.len(), adapted.tally.table(Some(&before)));
    Ok(ExitCode::SUCCESS)
}

/// How the model does as it is. Its `pers` counts as the user's `person`, and a type that the user lacks is ignored.
fn before(model: &NamedModel, dev: &[Example], types: &[String], runtime: Runtime) -> Result<Tally> {
    let sentences: Vec<_> = dev.iter().map(|example| example.words.join(" ")).collect();
    let mut document = [Document::from_text("", sentences.join("\n\n"))];
    // A bare encoder finds nothing.
    if model.model.manifest.tag_count() > 0 {
        let (recognize, _) = Recognize::start(&model.model, &model.name.hash, &[], runtime)?;
        recognize.process(&mut document).into_iter().collect::<Result<(), _>>()?;
    }
    document[0].mentions.retain_mut(|mention| {
        let kind = Kind::of_type(&mention.kind).filter(|&kind| kind != Kind::Other);
        let own = types.iter().find(|own| own.eq_ignore_ascii_case(&mention.kind));
        let own = own.or_else(|| types.iter().find(|own| kind.is_some() && Kind::of_type(own) == kind));
        own.map(|own| mention.kind.clone_from(own)).is_some()
    });
    let mut tally = Tally::default();
    dev.iter().zip(Example::split(&document[0])).for_each(|(gold, found)| tally.add(&gold.marks, &found.marks));
    Ok(tally)
}
