//! Ctrl-C and SIGTERM: the process ends as it would anyway, but between two records.

use std::{io, sync::mpsc, thread, time::Duration};

use signal_hook::{
    consts::{SIGINT, SIGTERM},
    iterator::Signals,
    low_level::emulate_default_handler,
};

/// A write to a pipe that nobody reads never ends.
const PATIENCE: Duration = Duration::from_secs(2);

/// Runs `tidy` on the first signal, and then lets that signal end the process.
pub fn before_exit(tidy: impl FnOnce() + Send + 'static) -> io::Result<()> {
    let mut signals = Signals::new([SIGINT, SIGTERM])?;
    thread::spawn(move || {
        let Some(signal) = signals.forever().next() else { return };
        let (finished, waiting) = mpsc::channel();
        thread::spawn(move || {
            tidy();
            finished.send(())
        });
        let _ = waiting.recv_timeout(PATIENCE);
        let _ = emulate_default_handler(signal);
    });
    Ok(())
}
