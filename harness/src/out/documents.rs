//! The page, the JUnit file and the summary that stand beside report.json.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use schedcheck_reports::{Run, SIGNATURE, html, junit, markdown};

use super::{OutDir, write_whole};
use crate::scenario::step_line;
use crate::yaml::InputError;

const DOCUMENTS: [&str; 3] = ["report.html", "junit.xml", "summary.md"];

fn is_ours(path: &Path) -> io::Result<bool> {
    let mut head = Vec::new();
    match File::open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(false),
        opened => opened?.take(200).read_to_end(&mut head)?,
    };
    let foreign = "schedcheck did not write this file and will not replace it; choose another --out";
    if String::from_utf8_lossy(&head).contains(SIGNATURE) { Ok(true) } else { Err(io::Error::other(foreign)) }
}

impl OutDir {
    /// Removes an earlier run's documents. If one is another program's file, it removes none.
    pub(super) fn retire_documents(&self) -> Result<(), InputError> {
        let mut earlier = Vec::new();
        for path in DOCUMENTS.map(|name| self.root.join(name)) {
            if is_ours(&path).map_err(|error| InputError::new(&path, error))? {
                earlier.push(path);
            }
        }
        earlier
            .iter()
            .try_for_each(|path| fs::remove_file(path).map_err(|error| InputError::new(path, error)))
    }

    pub(super) fn write_documents(&self, run: Run) -> Result<(), InputError> {
        let now = jiff::Timestamp::now().strftime("%Y-%m-%dT%H:%M:%S").to_string();
        let texts = [html::render(run, step_line), junit::render(run, &now), markdown::render(run)];
        for (name, text) in DOCUMENTS.iter().zip(texts) {
            let path = self.root.join(name);
            is_ours(&path)
                .and_then(|_| write_whole(&path, &text))
                .map_err(|error| InputError::new(&path, error))?;
        }
        Ok(())
    }
}
