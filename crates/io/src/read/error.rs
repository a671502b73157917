//! Errors that name the file, the line and the text at fault.

use std::{fmt, io};

use eigencut_graph::BuildError;
use eigencut_runtime::Stopped;
use eigencut_runtime::memory::OutOfMemory;

use crate::text::printable;

/// Why a file could not be read.
#[derive(Debug, thiserror::Error)]
pub struct ReadError {
    /// The file's name.
    pub file: String,
    /// The line at fault, from 1.
    pub line: Option<u64>,
    /// What is wrong, and what to do about it.
    pub message: String,
    /// The kind of system error, if that is what it was. Cancellation is `Interrupted`, and a deadline `TimedOut`.
    pub io: Option<io::ErrorKind>,
}

impl fmt::Display for ReadError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(formatter, "{}:{line}: {}", self.file, self.message),
            None => write!(formatter, "{}: {}", self.file, self.message),
        }
    }
}

/// A [`ReadError`] before the file's name is added.
#[derive(Clone, Debug)]
pub(crate) struct Fault {
    pub line: Option<u64>,
    pub message: String,
    io: Option<io::ErrorKind>,
}

impl Fault {
    pub fn new(message: impl Into<String>) -> Self {
        Self { line: None, message: message.into(), io: None }
    }

    pub fn at(line: u64, text: &[u8], message: impl fmt::Display) -> Self {
        Self { line: Some(line), message: format!("{message}\n  | {}", printable(text)), io: None }
    }

    pub fn on(line: u64, message: String) -> Self {
        Self { line: Some(line), message, io: None }
    }

    /// The same fault, with more lines of explanation.
    pub fn and(self, more: &str) -> Self {
        Self { message: self.message + more, ..self }
    }

    /// The same fault in a text that has `lines` more lines above it.
    pub fn below(self, lines: u64) -> Self {
        Self { line: self.line.map(|line| line + lines), ..self }
    }

    pub fn in_file(self, file: &str) -> ReadError {
        ReadError { file: printable(file.as_bytes()), line: self.line, message: self.message, io: self.io }
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Self { line: None, message: error.to_string(), io: Some(error.kind()) }
    }
}

impl From<Stopped> for Fault {
    fn from(stopped: Stopped) -> Self {
        let kind =
            if stopped == Stopped::Cancelled { io::ErrorKind::Interrupted } else { io::ErrorKind::TimedOut };
        io::Error::new(kind, stopped).into()
    }
}

impl From<OutOfMemory> for Fault {
    fn from(error: OutOfMemory) -> Self {
        BuildError::Memory(error).into()
    }
}

impl From<BuildError> for Fault {
    fn from(error: BuildError) -> Self {
        let io = matches!(error, BuildError::Memory(_)).then_some(io::ErrorKind::OutOfMemory);
        Self { io, ..Self::new(error.to_string()) }
    }
}

impl From<eigencut_points::Error> for Fault {
    fn from(error: eigencut_points::Error) -> Self {
        Self::new(error.to_string())
    }
}
