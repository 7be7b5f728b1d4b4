//! What is wrong with a file of the user's.

use std::fmt;
use std::path::Path;

use crate::printable;

/// A file that cannot be used: its name, the place if there is one, and the cause.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub struct InputError {
    pub file: String,
    pub line: Option<usize>,
    pub cause: String,
    /// The start of the line.
    pub quoted: String,
}

impl InputError {
    pub fn new(file: &Path, cause: impl fmt::Display) -> Self {
        InputError {
            file: file.display().to_string(),
            line: None,
            cause: cause.to_string(),
            quoted: String::new(),
        }
    }

    /// Quotes the start of the line, which counts from one.
    pub fn in_line(file: &Path, line: usize, text: &str, cause: impl fmt::Display) -> Self {
        InputError {
            line: Some(line),
            quoted: text.chars().take(200).collect(),
            ..InputError::new(file, cause)
        }
    }
}

impl fmt::Display for InputError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (file, cause) = (printable(&self.file), printable(&self.cause));
        match self.line {
            Some(line) => write!(f, "{file}:{line}: {cause}\n{line:>5} | {}", printable(&self.quoted)),
            None => write!(f, "{file}: {cause}"),
        }
    }
}
