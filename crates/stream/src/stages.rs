//! Takes one group of documents through a list of stages. Both runners use this, so both give the same records.

use std::{
    any::Any,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
};

use dateline_document::{Document, Stage, StageError, StageName};

/// Stages in the order in which they run. Clones share them.
#[derive(Clone)]
pub struct Stages(Vec<Arc<dyn Stage>>);

/// A document that did not get through.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("document `{id}`, stage {stage}: {cause}")]
pub struct Failure {
    pub id: String,
    pub stage: StageName,
    pub cause: Cause,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Cause {
    #[error(transparent)]
    Stage(StageError),
    #[error("the stage panicked: {0}")]
    Panic(String),
}

impl Failure {
    /// Whether the fault lies with this document alone, so that others can go on.
    pub fn is_isolated(&self) -> bool {
        matches!(self.cause, Cause::Panic(_) | Cause::Stage(StageError::BadDocument(_)))
    }
}

impl Stages {
    pub fn new(stages: Vec<Arc<dyn Stage>>) -> Self {
        Self(stages)
    }

    /// These stages with one more, which comes after those of its name.
    pub fn with(mut self, stage: Arc<dyn Stage>) -> Self {
        self.0.insert(self.0.partition_point(|own| own.name() <= stage.name()), stage);
        self
    }

    pub fn names(&self) -> Vec<StageName> {
        self.0.iter().map(|stage| stage.name()).collect()
    }

    /// These stages without those that come before `first`.
    pub fn starting_at(&self, first: StageName) -> Self {
        Self(self.0.iter().filter(|stage| stage.name() >= first).cloned().collect())
    }

    /// These stages without those that come after `last`.
    pub fn ending_at(&self, last: StageName) -> Self {
        Self(self.0.iter().filter(|stage| stage.name() <= last).cloned().collect())
    }

    /// Returns one result for each document, in order. A panic in a stage fails only the documents that cause it.
    pub fn run(&self, documents: Vec<Document>) -> Vec<Result<Document, Failure>> {
        // A panic does not say whose fault it is, and may leave any document half changed: start each again, alone.
        self.try_run(documents.clone()).unwrap_or_else(|_| documents.into_iter().map(|one| self.run_one(one)).collect())
    }

    /// Like [`run`](Self::run), for a single document.
    pub fn run_one(&self, document: Document) -> Result<Document, Failure> {
        let id = document.id.clone();
        match self.try_run(vec![document]) {
            Ok(mut results) => results.remove(0),
            Err((stage, message)) => Err(Failure { id, stage, cause: Cause::Panic(message) }),
        }
    }

    /// Gives up at the first panic, with its stage and message.
    fn try_run(&self, mut documents: Vec<Document>) -> Result<Vec<Result<Document, Failure>>, (StageName, String)> {
        let mut places: Vec<usize> = (0..documents.len()).collect();
        let mut finished = Vec::with_capacity(documents.len());
        for stage in &self.0 {
            let mut results = catch_panic(|| stage.process(&mut documents)).map_err(|panic| (stage.name(), panic))?;
            if results.len() != documents.len() {
                let message = format!("it gave {} results for {} documents", results.len(), documents.len());
                results = vec![Err(StageError::Broken(message)); documents.len()];
            }
            let mut going_on = Vec::with_capacity(documents.len());
            for ((place, document), result) in places.into_iter().zip(documents).zip(results) {
                match result.map_err(Cause::Stage) {
                    Ok(()) => going_on.push((place, document)),
                    Err(cause) => finished.push((place, Err(Failure { id: document.id, stage: stage.name(), cause }))),
                }
            }
            (places, documents) = going_on.into_iter().unzip();
        }
        finished.extend(places.into_iter().zip(documents.into_iter().map(Ok)));
        finished.sort_by_key(|(place, _)| *place);
        Ok(finished.into_iter().map(|(_, result)| result).collect())
    }
}

/// Runs `work`, and turns a panic into its message. The caller must not use what `work` was changing.
pub(crate) fn catch_panic<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic: Box<dyn Any + Send>| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref().copied());
        text.unwrap_or("no message").to_owned()
    })
}
