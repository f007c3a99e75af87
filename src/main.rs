//! The `dateline` command.

mod commands;

use std::{io, process::ExitCode};

/// The status that a shell gives a program which a closed pipe has ended.
const KILLED_BY_SIGPIPE: u8 = 141;

fn main() -> ExitCode {
    commands::run().unwrap_or_else(|error| {
        // A reader such as `head` has all it wants.
        if error.chain().filter_map(|cause| cause.downcast_ref()).any(is_closed_pipe) {
            return ExitCode::from(KILLED_BY_SIGPIPE);
        }
        commands::report(&error);
        ExitCode::FAILURE
    })
}

fn is_closed_pipe(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::BrokenPipe
}
