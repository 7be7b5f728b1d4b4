//! The numbered folders of findings and their kin. Each appears whole, and changes as a whole.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use schedcheck_models::Scenario;
use schedcheck_reports::{Finding, ticket};

use super::whole::{UNFINISHED, put_folder, scratch_in, write_whole};
use super::{
    FINDING, HEALED, HISTORIES, ORIGINAL, OutDir, SCENARIO, TICKET, json, logs, numbers_in, path_word,
    read_json, reproducer,
};
use crate::known;
use crate::scenario::{KNOWN_FILE, to_yaml};

#[derive(Debug, Clone)]
pub(crate) struct Slot {
    /// From the output folder.
    path: String,
    /// An earlier run made it, so nothing in it may change.
    is_earlier: bool,
}

/// Copies what `to` lacks. Links are left out, so that nothing outside a finding's folder is copied.
fn fill_from(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let (kind, copy) = (entry.file_type()?, to.join(entry.file_name()));
        // The logs of two plays must not mix.
        if kind.is_dir() && !copy.exists() {
            fill_from(&entry.path(), &copy)?;
        } else if kind.is_file() && !copy.exists() {
            write_whole(&copy, &fs::read(entry.path())?)?;
        }
    }
    Ok(())
}

impl OutDir {
    /// An empty folder that keeps a number from other threads and runs until the slot's own folder is there.
    fn reservation(&self, slot: &Slot) -> PathBuf {
        self.root.join(format!("{UNFINISHED}-{}", slot.path.replace('/', "-")))
    }

    /// Takes the number after the highest in a folder such as `findings`.
    pub(crate) fn claim(&self, folder: &str) -> io::Result<Slot> {
        let parent = self.root.join(folder);
        fs::create_dir_all(&parent)?;
        let mut number = u64::from(numbers_in(&parent)?.max().unwrap_or(0));
        loop {
            number += 1;
            let slot = Slot { path: format!("{folder}/{number}"), is_earlier: false };
            match fs::create_dir(self.reservation(&slot)) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                Ok(()) if self.root.join(&slot.path).symlink_metadata().is_ok() => {
                    fs::remove_dir(self.reservation(&slot))?
                }
                made => {
                    // A finding that once had this number may have healed.
                    let note = self.root.join(HEALED).join(number.to_string());
                    _ = (folder == "findings").then(|| fs::remove_file(note));
                    return made.map(|()| slot);
                }
            }
        }
    }

    /// Makes the slot's folder anew, of these files and the others in `base`.
    fn publish(&self, slot: &Slot, files: &[(&str, String)], base: &Path) -> io::Result<()> {
        if slot.is_earlier {
            return Ok(());
        }
        let scratch = scratch_in(&self.root)?;
        let draft = scratch.path().join("new");
        fs::create_dir(&draft)?;
        for (file, text) in files.iter().map(|(name, text)| (draft.join(name), text)) {
            fs::create_dir_all(file.parent().unwrap_or(&draft))?;
            write_whole(&file, text)?;
        }
        if base.exists() {
            fill_from(base, &draft)?;
        }
        let is_first = !self.root.join(&slot.path).exists();
        put_folder(&draft, &self.root.join(&slot.path))?;
        if is_first {
            fs::remove_dir(self.reservation(slot)).ok();
        }
        Ok(())
    }

    fn replay_command(&self, slot: &Slot) -> String {
        format!("schedcheck run {} {}", self.options, path_word(&self.root.join(&slot.path).join(SCENARIO)))
    }

    /// Returns the command that plays it.
    pub(crate) fn save_scenario(&self, slot: &Slot, scenario: &Scenario) -> io::Result<String> {
        self.publish(slot, &[(SCENARIO, to_yaml(scenario))], &self.root.join(&slot.path))?;
        Ok(self.replay_command(slot))
    }

    /// Saves a finding, and notes in it where that is.
    pub(crate) fn save_finding(&self, slot: &Slot, finding: &mut Finding) -> io::Result<()> {
        self.save_beside(slot, finding, &self.root.join(&slot.path))
    }

    /// Saves a finding of another output folder, with all that is beside it there.
    pub(crate) fn adopt(&self, finding: &mut Finding, folder: &Path) -> io::Result<()> {
        self.save_beside(&self.claim("findings")?, finding, folder)
    }

    /// Takes over a finding of an earlier run. It stays where it is if that is in this folder and it `may_stay`.
    pub(crate) fn carry(&self, finding: &mut Finding, folder: &Path, may_stay: bool) -> io::Result<Slot> {
        let slot = match self.own_name(folder).filter(|_| may_stay) {
            Some(name) => Slot { path: format!("findings/{name}"), is_earlier: true },
            None => self.claim("findings")?,
        };
        self.save_beside(&slot, finding, folder).map(|()| slot)
    }

    pub(super) fn own_name<'a>(&self, folder: &'a Path) -> Option<&'a str> {
        folder.strip_prefix(self.root.join("findings")).ok()?.to_str()
    }

    fn save_beside(&self, slot: &Slot, finding: &mut Finding, base: &Path) -> io::Result<()> {
        let saved = Finding {
            replay: Some(self.replay_command(slot)),
            scenario: Some(format!("{}/{SCENARIO}", slot.path)),
            reproducer: reproducer::is_in(base).then(|| reproducer::command(&self.root.join(&slot.path))),
            ..finding.clone()
        };
        let mut files = vec![(SCENARIO, to_yaml(&saved.played)), (FINDING, json(&saved)?)];
        if !saved.known && !saved.known_entry.is_empty() {
            files.push((KNOWN_FILE, known::file_of(&saved.known_entry)));
        }
        // The page that came with a reproducer has Slurm's own commands, and stays. A postmortem's would have the
        // site's own names.
        if !saved.known
            && saved.recorded.is_none()
            && (saved.reproducer.is_none() || !base.join(TICKET).exists())
        {
            files.push((TICKET, ticket::render(&saved, None)));
        }
        for (file, history) in HISTORIES.iter().zip(&saved.histories) {
            files.push((file, serde_json::to_string(history)? + "\n"));
        }
        let (names, texts): (Vec<_>, Vec<_>) =
            logs::files(&saved.logs, &saved.step_lines).into_iter().unzip();
        files.extend(names.iter().map(String::as_str).zip(texts));
        self.publish(slot, &files, base)?;
        *finding = saved;
        Ok(())
    }

    /// Returns its slot, its path from the output folder, and the command that compares the two targets on it.
    pub(crate) fn save_difference(
        &self,
        against: &OutDir,
        scenario: &Scenario,
    ) -> io::Result<(Slot, String, String)> {
        let slot = self.claim("differences")?;
        let diff = against.options.replacen("--target", "diff --against", 1);
        let replay = self.save_scenario(&slot, scenario)?.replacen("run", &diff, 1);
        let path = format!("{}/{SCENARIO}", slot.path);
        Ok((slot, path, replay))
    }

    /// Keeps the scenario as it was before shrinking, beside a finding that is saved.
    pub(crate) fn save_original(&self, slot: &Slot, scenario: &Scenario) -> io::Result<()> {
        let folder = self.root.join(&slot.path);
        folder.metadata()?;
        self.publish(slot, &[(ORIGINAL, to_yaml(scenario))], &folder)
    }

    /// Takes back a finding of this run that turned out to repeat another.
    pub(crate) fn withdraw(&self, slot: &Slot) {
        // What cannot be removed is only one copy more.
        if let (false, Ok(bin)) = (slot.is_earlier, scratch_in(&self.root)) {
            fs::rename(self.root.join(&slot.path), bin.path().join("old")).ok();
        }
    }

    /// Where this folder has a finding already, if it was found by playing the scenario that is saved there.
    pub(crate) fn earlier_slot(&self, finding: &Finding) -> Option<Slot> {
        let folder = Path::new(finding.source.as_ref()?).parent()?;
        let name = self.own_name(folder)?;
        let earlier: Finding = read_json(&folder.join(FINDING), "a finding").ok()?;
        let (old, new) = (&earlier.violation, &finding.violation);
        let is_same = (&old.invariant, &old.signature) == (&new.invariant, &new.signature)
            && !earlier.known
            && earlier.replay?.starts_with(&format!("schedcheck run {} ", self.options));
        is_same.then(|| Slot { path: format!("findings/{name}"), is_earlier: true })
    }
}
