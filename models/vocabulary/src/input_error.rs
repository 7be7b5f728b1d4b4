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
    /// The file's later mistakes.
    pub more: Vec<InputError>,
}

impl InputError {
    /// Of the mistakes of one file.
    pub const MOST_LISTED: usize = 50;

    pub fn new(file: &Path, cause: impl fmt::Display) -> Self {
        InputError {
            file: file.display().to_string(),
            line: None,
            cause: cause.to_string(),
            quoted: String::new(),
            more: Vec::new(),
        }
    }

    /// One error for all the mistakes of a file, in the order of their lines.
    pub fn of_all(mut mistakes: Vec<InputError>) -> Option<Self> {
        mistakes.sort_by_key(|own| own.line);
        mistakes.dedup();
        let mut all = mistakes.into_iter();
        all.next().map(|first| InputError { more: all.collect(), ..first })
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
        }?;
        self.more.iter().take(Self::MOST_LISTED - 1).try_for_each(|more| write!(f, "\nerror: {more}"))?;
        if self.more.len() >= Self::MOST_LISTED {
            write!(f, "\nerror: {file}: it has more mistakes than these {}", Self::MOST_LISTED)?;
        }
        Ok(())
    }
}
