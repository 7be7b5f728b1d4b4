//! The histories of the last run's scenarios that have no finding. Like its report, they give way to the next run's.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Component, Path};

use schedcheck_reports::Passage;

use super::{HISTORIES, OutDir, hold, logs, write_whole};
use crate::scenario::step_line;

const FOLDER: &str = "passed";
/// Lists the files in that folder that are ours. No other is removed.
const LIST: &str = ".written";

impl OutDir {
    /// Notes in the passage where it is saved.
    pub(crate) fn save_passage(&self, name: &str, passage: &mut Passage) -> io::Result<()> {
        let (_held, parent) = (hold(&self.root), self.root.join(FOLDER));
        let letter = |c: char| if c.is_alphanumeric() || c == '_' { c } else { '-' };
        let name = String::from_iter(name.chars().take(50).map(letter));
        let mut names = [name.clone()].into_iter().chain((2..).map(|number| format!("{name}.{number}")));
        let is_free = |name: &String| !name.is_empty() && parent.join(name).symlink_metadata().is_err();
        let name = names.find(is_free).unwrap_or_default();

        let steps = Vec::from_iter(passage.history.steps.iter().map(step_line));
        let mut files = logs::files(&passage.logs, &steps);
        files.push((HISTORIES[0].into(), serde_json::to_string(&passage.history)? + "\n"));
        fs::create_dir_all(&parent)?;
        let mut list = File::options().append(true).create(true).open(parent.join(LIST))?;
        for (file, text) in files {
            list.write_all(format!("{name}/{file}\n").as_bytes())?;
            let path = parent.join(&name).join(file);
            fs::create_dir_all(path.parent().unwrap_or(&parent))?;
            write_whole(&path, &text)?;
        }
        passage.folder = Some(format!("{FOLDER}/{name}"));
        Ok(())
    }

    /// What cannot be removed only keeps its name from the next.
    pub(super) fn remove_passages(&self) {
        let parent = self.root.join(FOLDER);
        let Ok((list, inside)) =
            fs::read_to_string(parent.join(LIST)).and_then(|list| Ok((list, parent.canonicalize()?)))
        else {
            return;
        };
        let is_plain = |file: &&Path| file.components().all(|part| matches!(part, Component::Normal(_)));
        for file in list.lines().chain([LIST]).map(Path::new).filter(is_plain).map(|file| inside.join(file)) {
            // No link may lead out of the folder.
            if file.canonicalize().is_ok_and(|real| real == file) && fs::remove_file(&file).is_ok() {
                let folders = file.ancestors().skip(1).take_while(|folder| folder.starts_with(&inside));
                _ = folders.map(fs::remove_dir).find(Result::is_err);
            }
        }
    }
}
