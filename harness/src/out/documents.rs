//! The page, the JUnit file and the summary that stand beside report.json.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use schedcheck_reports::{Run, SIGNATURE, html, junit, markdown};

use super::{OutDir, write_whole};
use schedcheck_models::InputError;

const PAGE: &str = "report.html";
pub(super) const DOCUMENTS: [&str; 3] = [PAGE, "junit.xml", "summary.md"];

/// In UTC, as reports and certificates spell it.
pub(crate) fn date_now() -> String {
    jiff::Timestamp::now().strftime("%Y-%m-%dT%H:%M:%S").to_string()
}

fn is_ours(path: &Path) -> io::Result<bool> {
    let mut head = Vec::new();
    match File::open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound && !path.is_symlink() => return Ok(false),
        opened => opened?.take(200).read_to_end(&mut head)?,
    };
    let foreign = "schedcheck did not write this file and will not replace it; choose another --out";
    if String::from_utf8_lossy(&head).contains(SIGNATURE) { Ok(true) } else { Err(io::Error::other(foreign)) }
}

impl OutDir {
    /// An earlier run's documents. It is an error if one is another program's file.
    pub(super) fn own_documents(&self) -> Result<Vec<PathBuf>, InputError> {
        let mut earlier = Vec::new();
        for path in DOCUMENTS.map(|name| self.root.join(name)) {
            if is_ours(&path).map_err(|error| InputError::new(&path, error))? {
                earlier.push(path);
            }
        }
        Ok(earlier)
    }

    pub(super) fn keep_page_as(&self, kept: &Path) -> io::Result<()> {
        let page = self.root.join(PAGE);
        if is_ours(&page).unwrap_or(false) { fs::rename(page, kept) } else { Ok(()) }
    }

    pub(super) fn write_documents(&self, run: Run) -> Result<(), InputError> {
        let texts = [
            html::render(run, env!("CARGO_PKG_VERSION")),
            junit::render(run, &run.report.date.clone().unwrap_or_else(date_now)),
            markdown::render(run),
        ];
        for (name, text) in DOCUMENTS.iter().zip(texts) {
            let path = self.root.join(name);
            is_ours(&path)
                .and_then(|_| write_whole(&path, &text))
                .map_err(|error| InputError::new(&path, error))?;
        }
        Ok(())
    }
}
