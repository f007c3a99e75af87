//! Why an input, or one record of it, could not be read.

use std::{fmt, io};

/// Shown as `FILE, line N: CAUSE`, with `help: WHAT TO DO` on a second line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReadError {
    /// The file or message.
    pub input: String,
    /// Counted from 1.
    pub line: Option<usize>,
    pub cause: String,
    pub help: String,
}

impl ReadError {
    /// An error that has yet to be given the name of its input.
    pub(crate) fn new(cause: impl fmt::Display, help: impl Into<String>) -> Self {
        Self { input: String::new(), line: None, cause: cause.to_string(), help: help.into() }
    }

    pub(crate) fn at(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }

    pub(crate) fn of(self, input: impl fmt::Display) -> Self {
        Self { input: input.to_string(), ..self }
    }
}

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> Self {
        match error.downcast::<Self>() {
            Ok(error) => error,
            Err(error) if error.raw_os_error().is_some() => Self::new(error, "check the path and its permissions"),
            Err(error) => Self::new(format!("the file is damaged: {error}"), "copy or download it again"),
        }
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.line.map(|line| format!(", line {line}")).unwrap_or_default();
        write!(f, "{}{line}: {}\nhelp: {}", self.input, self.cause, self.help)
    }
}

impl std::error::Error for ReadError {}
