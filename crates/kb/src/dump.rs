//! Streams the dumps of Wikidata, Wikipedia and DBpedia into a build.

pub(crate) mod dbpedia;
pub(crate) mod wikidata;
pub(crate) mod wikipedia;

use std::{sync::mpsc::sync_channel, thread};

use rayon::prelude::*;

use crate::KbError;

/// No record of a real dump comes near this many bytes.
const LONGEST_RECORD: u64 = 64 << 20;
const BATCH_BYTES: usize = 4 << 20;

/// Decompresses on one thread, parses on all cores, and hands the results to `take` in the order of the file.
///
/// `next` gives each record with its size in bytes.
fn pipe<R: Send, T: Send>(
    mut next: impl FnMut() -> Result<Option<(R, usize)>, KbError> + Send,
    parse: impl Fn(R) -> Result<T, KbError> + Send + Sync,
    mut take: impl FnMut(T) -> Result<(), KbError>,
) -> Result<(), KbError> {
    let (send_records, records) = sync_channel(1);
    let (send_parsed, parsed) = sync_channel(1);
    thread::scope(|scope| {
        let reader = scope.spawn(move || {
            let (mut batch, mut bytes) = (Vec::new(), 0);
            let ending = loop {
                match next() {
                    Ok(Some((record, size))) => {
                        batch.push(record);
                        bytes += size + size_of::<R>();
                    }
                    ending => break ending.map(drop),
                }
                if bytes >= BATCH_BYTES {
                    bytes = 0;
                    if send_records.send(std::mem::take(&mut batch)).is_err() {
                        return Ok(());
                    }
                }
            };
            // Nobody receives after an earlier error, which is the one to report.
            send_records.send(batch).map_or(Ok(()), |()| ending)
        });
        scope.spawn(move || {
            let parse_all = |batch: Vec<R>| batch.into_par_iter().map(&parse).collect::<Vec<_>>();
            records.into_iter().map_while(|batch| send_parsed.send(parse_all(batch)).ok()).for_each(drop);
        });
        parsed.into_iter().flatten().try_for_each(|result| take(result?))?;
        reader.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
