//! Tells a worker that fails on everything from a topic with some bad messages.

use std::collections::VecDeque;

const PERCENT: usize = 95;

/// Remembers which of the last documents failed.
pub(super) struct Breaker {
    window: usize,
    recent: VecDeque<bool>,
    failures: usize,
}

impl Breaker {
    pub fn new(window: usize) -> Self {
        Self { window, recent: VecDeque::new(), failures: 0 }
    }

    /// Returns the number of failures in the window once they are too many.
    pub fn record(&mut self, failed: bool) -> Option<usize> {
        self.recent.push_back(failed);
        self.failures += usize::from(failed);
        if self.recent.len() > self.window {
            self.failures -= usize::from(self.recent.pop_front() == Some(true));
        }
        (self.window > 0 && self.failures * 100 >= self.window.saturating_mul(PERCENT)).then_some(self.failures)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn trips_at(window: usize, fails: impl Fn(usize) -> bool) -> Option<usize> {
        let mut breaker = Breaker::new(window);
        (1..=1000).find(|&count| breaker.record(fails(count)).is_some())
    }

    #[test]
    fn it_trips_only_when_nearly_everything_fails() {
        assert_eq!(trips_at(100, |_| true), Some(95));
        assert_eq!(trips_at(100, |count| count > 300), Some(395));
        assert_eq!(trips_at(100, |count| count % 10 != 0), None);
        assert_eq!(trips_at(0, |_| true), None);
    }
}
