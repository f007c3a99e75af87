//! Lets several readers share one batcher, so that a text is encoded once however many stages read it.

use std::{
    collections::VecDeque,
    ops::Range,
    sync::{Arc, Mutex, MutexGuard},
};

use anyhow::Result;

use crate::{Batcher, Pending, Usage, Window};

/// The most values that are kept for readers who have not come yet. The oldest are dropped, and computed again.
const KEPT_VALUES: usize = 64 << 20;

/// One reader's share of a batcher: some columns of its rows.
///
/// When a reader has had a text encoded, the rows of the readers after it are kept until each asks for the same text.
pub struct Seat {
    shared: Arc<Shared>,
    place: usize,
}

struct Shared {
    batcher: Batcher,
    columns: Vec<Range<usize>>,
    kept: Mutex<VecDeque<Kept>>,
}

struct Kept {
    place: usize,
    windows: Arc<[Window]>,
    rows: Vec<f32>,
}

/// The rows of one text, which may still be in the making.
pub struct Awaited<'a>(State<'a>);

enum State<'a> {
    Ready(Vec<f32>),
    /// With the windows, if other readers may ask for them.
    Queued(&'a Seat, Pending, Option<Arc<[Window]>>),
}

impl Seat {
    /// A seat for each of the `widths` into which the batcher's rows divide.
    pub(crate) fn divide(batcher: Batcher, widths: &[usize]) -> Vec<Self> {
        let start = |place: usize| widths[..place].iter().sum();
        let columns = (0..widths.len()).map(|place| start(place)..start(place + 1)).collect();
        let shared = Arc::new(Shared { batcher, columns, kept: Mutex::default() });
        (0..widths.len()).map(|place| Self { shared: Arc::clone(&shared), place }).collect()
    }

    /// Queues the windows of one text, waiting while the queue is full.
    pub fn submit(&self, windows: Vec<Window>) -> Awaited<'_> {
        if self.place > 0 {
            let mut kept = self.kept();
            let found = kept.iter().position(|it| it.place == self.place && *it.windows == windows);
            if let Some(found) = found.and_then(|position| kept.remove(position)) {
                return Awaited(State::Ready(found.rows));
            }
        }
        let for_others = (self.place + 1 < self.shared.columns.len()).then(|| windows[..].into());
        Awaited(State::Queued(self, self.shared.batcher.submit(windows), for_others))
    }

    /// Of the batcher, whoever asked for it.
    pub fn usage(&self) -> Usage {
        self.shared.batcher.usage()
    }

    fn kept(&self) -> MutexGuard<'_, VecDeque<Kept>> {
        self.shared.kept.lock().expect("nothing panics while rows are kept")
    }
}

impl Awaited<'_> {
    /// A row for each word to label, in the order of the windows.
    pub fn wait(self) -> Result<Vec<f32>> {
        let (seat, rows, windows) = match self.0 {
            State::Ready(rows) => return Ok(rows),
            State::Queued(seat, pending, windows) => (seat, pending.wait()?, windows),
        };
        let columns = &seat.shared.columns;
        let [_, .., last] = &columns[..] else { return Ok(rows) };
        let share =
            |place: usize| Vec::from_iter(rows.chunks_exact(last.end).map(|row| &row[columns[place].clone()])).concat();
        if let Some(windows) = windows {
            let keep = |place| Kept { place, windows: Arc::clone(&windows), rows: share(place) };
            let (new, mut kept) = (Vec::from_iter((seat.place + 1..columns.len()).map(keep)), seat.kept());
            // An empty text takes a little room too.
            while kept.iter().map(|it| it.rows.len() + 4096).sum::<usize>() > KEPT_VALUES {
                kept.pop_front();
            }
            kept.extend(new);
        }
        Ok(share(seat.place))
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::{Batch, Limits};

    #[test]
    fn each_reader_gets_its_own_columns_of_one_pass_over_the_same_text() {
        let echo = |batch: &Batch| batch.subwords.iter().flat_map(|&id| [id as f32, -1.0, -(id as f32)]).collect();
        let limits = Limits { budget: 8, patience: Duration::ZERO, queue: 8 };
        let seats = Seat::divide(Batcher::start(vec![Box::new(echo)], limits).unwrap(), &[1, 2]);
        let text =
            |id| vec![Window { core: 0..1, lead: 0, subwords: vec![id], casings: vec![0], word_starts: vec![0] }];
        let read = |seat: usize, id| (seats[seat].submit(text(id)).wait().unwrap(), seats[0].usage().batches);

        assert_eq!(
            [read(0, 7), read(1, 8), read(1, 7), read(1, 7)],
            [(vec![7.0], 1), (vec![-1.0, -8.0], 2), (vec![-1.0, -7.0], 2), (vec![-1.0, -7.0], 3)]
        );
    }
}
