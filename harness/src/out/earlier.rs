//! The findings that earlier campaigns have saved, and which of them have healed since.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use schedcheck_models::{InputError, Scenario};
use schedcheck_reports::Finding;

use super::saved::saved_findings;
use super::{HEALED, OutDir, SCENARIO, date_now, write_whole};
use crate::scenario::{self, to_yaml};

pub struct Earlier {
    pub folder: PathBuf,
    pub finding: Finding,
    /// A later run has said so already.
    pub has_healed: bool,
}

/// Those under these output folders that were generated or shrunk, and not known. Of several copies, the last counts.
pub fn earlier_findings(roots: &[PathBuf]) -> Result<Vec<Earlier>, InputError> {
    let (mut all, mut seen) = (Vec::new(), HashSet::new());
    for root in roots.iter().rev() {
        for (folder, finding) in saved_findings(root)?.into_iter().rev() {
            let is_wanted = |own: &Finding| !own.known && (own.source.is_none() || own.shrunk_from.is_some());
            let Some(finding) = finding.filter(is_wanted) else { continue };
            let played = scenario::load(&folder.join(SCENARIO))?;
            let text = to_yaml(&Scenario { name: String::new(), ..played.clone() });
            if seen.insert((
                text,
                finding.violation.invariant.clone(),
                finding.violation.signature.symptom.clone(),
            )) {
                let has_healed =
                    folder.file_name().is_some_and(|number| root.join(HEALED).join(number).exists());
                all.push(Earlier { folder, finding: Finding { played, ..finding }, has_healed });
            }
        }
    }
    all.reverse();
    Ok(all)
}

impl OutDir {
    /// Does nothing for a finding of another output folder.
    pub(crate) fn note_healed(&self, folder: &Path, has_healed: bool) -> io::Result<()> {
        let Some(note) = self.own_name(folder).map(|name| self.root.join(HEALED).join(name)) else {
            return Ok(());
        };
        if !has_healed {
            return fs::remove_file(note);
        }
        fs::create_dir_all(self.root.join(HEALED))?;
        write_whole(&note, &(date_now() + "\n"))
    }
}
