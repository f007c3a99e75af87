//! A pack in use: from documents, through the micro-batcher, to mentions.

use std::{collections::BTreeMap, ops::Range, sync::Mutex};

use anyhow::Result;
use dateline_document::{Document, Mention, StageError, StageName};
use dateline_neural::{Awaited, Input, Manifest, Model, Probe, Seat, TypedSpan, WordEncoder};
use tch::{Device, Tensor};

use crate::{Arrays, Pack, Tuning, deck::pieces, end_to_end};

/// About how many words a head works on at once. A longer paragraph is cut, at a sentence if it has one.
const WORDS: usize = 2048;

/// A span in one of several runs of words, counted from that run's start.
#[derive(Clone, Debug, PartialEq)]
pub struct Found {
    pub run: usize,
    pub span: TypedSpan,
    pub confidence: f32,
}

/// The part of a head that works on a whole text.
pub trait Finder: Send + Sync {
    fn types(&self) -> &[String];

    fn tuning(&self) -> Tuning;

    /// The linear layers that read a word's features, in the order of their columns.
    fn layers(&self) -> &'static [&'static str];

    /// `rows` holds runs of words of these lengths, none empty, end to end. No span leaves its run.
    ///
    /// The spans are in the order of the text, the longer first.
    fn find(&self, head: &Arrays, rows: &Tensor, lengths: &[usize]) -> Vec<Found>;
}

/// [`Finder::find`] over any amount of text, a bounded piece at a time.
pub(crate) fn find_in_runs(finder: &impl Finder, head: &Arrays, rows: &Tensor, lengths: &[usize]) -> Vec<Found> {
    let _no_grad = tch::no_grad_guard();
    let runs = end_to_end(lengths.iter().copied());
    let find = |piece: Range<usize>| {
        let rows = rows.slice(0, runs[piece.start].start as i64, runs[piece.end - 1].end as i64, 1);
        let found = finder.find(head, &rows, &lengths[piece.clone()]);
        found.into_iter().map(move |it| Found { run: piece.start + it.run, ..it })
    };
    pieces(lengths, WORDS).into_iter().flat_map(find).collect()
}

pub struct Applied<F> {
    id: String,
    finder: F,
    classes: BTreeMap<String, Vec<String>>,
    /// Tensors cannot be shared between threads, but each thread can have its own handles to them.
    head: Mutex<Arrays>,
    encoder: WordEncoder,
    manifest: Manifest,
    seat: Seat,
}

impl<F: Finder> Applied<F> {
    /// What the pack asks of an encoder.
    pub fn probe<R>(pack: &Pack<R>, finder: &F, model: &Model) -> Result<Probe> {
        finder.tuning().probe(model, &pack.weights, finder.layers())
    }

    /// `seat` answers with the rows of the pack's [`probe`](Self::probe).
    pub fn new<R>(pack: &Pack<R>, finder: F, model: &Model, seat: Seat) -> Result<Self> {
        let mut weights = pack.weights.clone();
        weights.retain(|name| !name.starts_with("words."));
        Ok(Self {
            id: pack.id.clone(),
            finder,
            classes: pack.classes.clone(),
            head: Mutex::new(Arrays::load(&weights, Device::Cpu)),
            encoder: model.word_encoder()?,
            manifest: model.manifest.clone(),
            seat,
        })
    }

    /// The pack's name and content hash, as provenance gives them.
    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn types(&self) -> &[String] {
        self.finder.types()
    }

    /// The mentions of each document, without surfaces or boxes.
    pub fn mentions<'a>(
        &self,
        documents: impl IntoIterator<Item = &'a Document>,
        stage: StageName,
    ) -> Vec<Result<Vec<Mention>, StageError>> {
        // Everything is queued before anything is awaited, so that short documents share batches.
        let submit = |document| {
            let input =
                Input::new(document, &self.encoder).map_err(|error| StageError::BadDocument(format!("{error:#}")))?;
            let rows = self.seat.submit(input.windows(&self.manifest));
            Ok((input, rows))
        };
        let submitted: Vec<Result<_, StageError>> = documents.into_iter().map(submit).collect();
        let head = self.head.lock().expect("nothing panics while sharing").share();
        let finish = |(input, rows): (Input, Awaited)| {
            let rows = rows.wait().map_err(|error| StageError::Broken(format!("{error:#}")))?;
            Ok(self.read(&head, &input, &rows, stage))
        };
        submitted.into_iter().map(|submitted| submitted.and_then(finish)).collect()
    }

    fn read(&self, head: &Arrays, input: &Input, rows: &[f32], stage: StageName) -> Vec<Mention> {
        if input.spans.is_empty() {
            return Vec::new();
        }
        let bounds = run_bounds(input);
        let lengths: Vec<_> = bounds.array_windows().map(|[start, end]| end - start).collect();
        let rows = Tensor::from_slice(rows).view([input.spans.len() as i64, -1]);
        let mention = |Found { run, span, confidence }: Found| {
            let kind = &self.types()[span.kind];
            let classes = self.classes.get(kind).map(|classes| ("classes".to_owned(), serde_json::json!(classes)));
            Mention {
                span: input.span(bounds[run] + span.words.start..bounds[run] + span.words.end),
                kind: kind.clone(),
                confidence: (confidence * 1e4).round() / 1e4,
                stage: stage.to_string(),
                extra: classes.into_iter().collect(),
                ..Mention::default()
            }
        };
        find_in_runs(&self.finder, head, &rows, &lengths).into_iter().map(mention).collect()
    }
}

/// Where each run of words begins, and where the last one ends.
fn run_bounds(input: &Input) -> Vec<usize> {
    let mut bounds = vec![0];
    for paragraph in &input.paragraphs {
        let mut start = paragraph.start;
        while paragraph.end - start > WORDS {
            let sentences = &input.sentence_starts[..input.sentence_starts.partition_point(|&it| it <= start + WORDS)];
            start = sentences.last().copied().filter(|&sentence| sentence > start).unwrap_or(start + WORDS);
            bounds.push(start);
        }
        bounds.push(paragraph.end);
    }
    bounds
}
