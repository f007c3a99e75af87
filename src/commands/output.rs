//! Where records go: standard output, a file that is replaced once the new one is whole, or a folder of page files.

mod interrupt;
mod journal;
mod records;

use std::{
    fs::File,
    io::{self, Read},
    path::{self, Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use dateline_formats::{Canvases, Format, IdSet, ReadOptions, Writer};
use journal::{Journal, Places, Resumption};
pub use records::Output;

use super::progress::Progress;

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct OutputArgs {
    /// The file to write, replaced only once the new one is whole; for alto and iiif, also a folder [default: standard output]
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
    /// One of jsonl, table, hipe, conll, csv, entities, impresso, iiif, alto and html [default: csv, conll or html if -o ends so, else jsonl]
    #[arg(long)]
    format: Option<Format>,
    /// For iiif: the issue's manifest, which gives the canvases and their sizes
    #[arg(long, value_name = "FILE", conflicts_with = "canvas")]
    manifest: Option<PathBuf>,
    /// For iiif: the canvases' address, with any of {page}, {file}, {folder}, {image} and {date} in it
    #[arg(long, value_name = "URL")]
    canvas: Option<String>,
    /// With --canvas: the resolution of the scans, for pages that are not measured in pixels
    #[arg(long, value_name = "N", requires = "canvas", value_parser = clap::value_parser!(u16).range(1..))]
    dpi: Option<u16>,
}

/// Whether a file in a folder of inputs is one of them, and not the records of an earlier run.
fn is_source(path: &Path) -> bool {
    let mut start = Vec::new();
    path.is_file()
        && dateline_formats::should_be_readable(&path.to_string_lossy())
        && File::open(path).and_then(|file| file.take(64).read_to_end(&mut start)).is_ok_and(|length| length > 0)
        && !start.starts_with(br#"{"schema":"dateline"#)
}

/// What a run over files does, so that only the same run can go on with its output.
pub struct Job<'a> {
    pub inputs: &'a [PathBuf],
    /// Whatever else changes the records.
    pub settings: String,
    pub resume: bool,
}

impl OutputArgs {
    fn format(&self) -> Format {
        let suffix = self.path().and_then(Path::extension).and_then(|suffix| suffix.to_str()?.parse().ok());
        let implied = suffix.filter(|format| matches!(format, Format::Csv | Format::Conll | Format::Html));
        self.format.or(implied).unwrap_or(Format::Jsonl)
    }

    /// `None` for standard output.
    fn path(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| path.as_os_str() != "-")
    }

    /// Adds what this output needs of the readers.
    pub fn needs(&self, options: ReadOptions) -> ReadOptions {
        let places = self.path().map(|path| Places::of(path, self.is_folder(path)));
        let exclude = places.into_iter().flat_map(|places| [places.output, places.partial, places.journal]).collect();
        ReadOptions {
            keep_alto: self.format() == Format::Alto,
            keep_scans: self.format() == Format::Html,
            exclude,
            ..options
        }
    }

    /// For records that come without their source files. An interrupted run leaves nothing behind.
    pub fn open(&self) -> Result<Output> {
        ensure!(
            self.format() != Format::Alto,
            "ALTO is written into its source files\nhelp: use `annotate --format alto`"
        );
        Ok(self.open_for(&Job { inputs: &[], settings: String::new(), resume: false })?.0)
    }

    /// Also gives the ids of the documents and issues that the output holds already.
    pub fn open_for(&self, job: &Job) -> Result<(Output, IdSet)> {
        let name = self.path().map_or("standard output".into(), |path| path.display().to_string());
        let canvases = self.canvases()?;
        let suffix = self.path().and_then(Path::extension).unwrap_or_default().to_ascii_lowercase();
        let is_workbook = ["xlsx", "xls", "ods"].iter().any(|workbook| suffix == *workbook);
        ensure!(
            !is_workbook,
            "dateline writes no workbook such as {name}\nhelp: a spreadsheet opens an -o that ends in .csv"
        );
        if let Some(output) =
            self.path().and_then(|path| path.canonicalize().ok()).filter(|it| it.is_file() || it.is_dir())
        {
            let mut inputs = job.inputs.iter().chain(&self.manifest).filter_map(|input| input.canonicalize().ok());
            let is_input = inputs.any(|input| input == output || (output.starts_with(&input) && is_source(&output)));
            ensure!(!is_input, "{name} is both an input and the output\nhelp: give -o another path");
        }
        let (writer, journal, done) = self.start(job).with_context(|| format!("cannot write {name}"))?;
        let progress = Progress::new(self.path().is_none());
        Ok((Output::new(writer.with_canvases(canvases), journal, name, progress)?, done))
    }

    fn start(&self, job: &Job) -> Result<(Writer, Option<Journal>, IdSet)> {
        let is_replaceable = |path: &&Path| !path.exists() || path.is_file() || path.is_dir();
        let Some(path) = self.path().filter(is_replaceable) else {
            ensure!(!job.resume, "--resume needs -o to name a file or folder");
            let writer = match self.path() {
                Some(device) => Writer::new(self.format(), Box::new(File::create(device)?)),
                None => Writer::new(self.format(), Box::new(io::stdout())),
            };
            return Ok((writer, None, IdSet::default()));
        };
        let folder =
            self.is_folder(path).then(|| Writer::to_folder(self.format(), path.to_owned(), job.inputs)).transpose()?;
        let inputs: Vec<_> =
            job.inputs.iter().map(|input| input.canonicalize().or_else(|_| path::absolute(input)).ok()).collect();
        let run = format!("{inputs:?} {} {:?}", job.settings, (self.format(), &self.manifest, &self.canvas, self.dpi));
        let resumption = match (self.format(), &folder) {
            _ if job.inputs.is_empty() => Resumption::Never,
            (Format::Alto, None) => Resumption::Never,
            (Format::Alto, Some(_)) => Resumption::ByIssue,
            _ => Resumption::ByDocument,
        };
        let (journal, done) = Journal::open(Places::of(path, folder.is_some()), &run, job.resume, resumption)?;
        let (writer, continues) = match folder {
            Some(writer) => (writer, !journal.is_empty()),
            None => {
                (Writer::new(self.format(), Box::new(journal.partial()?)), journal.partial()?.metadata()?.len() > 0)
            }
        };
        Ok((if continues { writer.continuing() } else { writer }, Some(journal), done))
    }

    fn is_folder(&self, path: &Path) -> bool {
        let is_named_so = path.as_os_str().as_encoded_bytes().ends_with(b"/");
        path.is_dir() || is_named_so || self.format().has_page_files() && !path.exists() && path.extension().is_none()
    }

    fn canvases(&self) -> Result<Option<Canvases>> {
        Ok(match (&self.manifest, &self.canvas) {
            _ if self.format() != Format::Iiif => None,
            (Some(manifest), _) => Some(Canvases::from_manifest(manifest)?),
            (_, Some(template)) => {
                Some(Canvases::from_template(template, self.dpi.map(f64::from)).map_err(anyhow::Error::msg)?)
            }
            _ => bail!(
                "IIIF annotations need their canvases\n\
                 help: give --manifest FILE, or a template such as --canvas 'https://example.org/iiif/{{file}}/canvas'"
            ),
        })
    }
}
