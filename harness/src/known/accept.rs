//! Adds an entry to a known file, and leaves every byte of the rest as it is.

use std::fs;
use std::path::Path;

use schedcheck_models::{Scenario, Step};
use schedcheck_reports::Finding;

use super::{Known, built_in_text, entry_for, file_of};
use crate::out::{hold, write_whole};
use crate::scenario::{self, to_yaml};
use crate::yaml::read_text;
use schedcheck_models::InputError;
use schedcheck_models::write::scalar;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Accepted {
    /// As the entry with this number, from 1.
    Now(usize),
    Already(usize),
}

/// The lines that tie an entry to its scenario. One that shows the finding only at times could not tell
/// that it is gone.
fn witness(finding: &Finding) -> String {
    if finding.reruns.is_some_and(|reruns| reruns.seen == 0 || reruns.seen < reruns.runs) {
        return String::new();
    }
    let name = &finding.played.name;
    if scenario::built_in_named(name).is_some_and(|built_in| finding.source == Some(built_in.source)) {
        return format!("  shown_by: {}\n", scalar(name));
    }
    // No entry excuses a failed `expect`.
    let mut scenario = Scenario { name: String::new(), about: String::new(), ..finding.played.clone() };
    scenario.steps.retain(|step| !matches!(step, Step::Expect(_)));
    to_yaml(&scenario).lines().fold("  scenario:\n".into(), |text: String, line| text + "    " + line + "\n")
}

/// The text with the entry after the last of `findings`, indented like the first.
fn with_entry(text: &str, entry: &str) -> Option<String> {
    let newline = ["\r\n", "\n", "\r"].into_iter().find(|end| text.contains(end)).unwrap_or("\n");
    let end = if newline == "\r" { '\r' } else { '\n' };
    let mut lines: Vec<String> = text.split_inclusive(end).map(String::from).collect();
    let indent = |line: &str| line.trim_start_matches('\u{feff}').chars().take_while(|c| *c == ' ').count();
    let is_blank = |line: &str| line.trim().is_empty() || line.trim().starts_with('#');
    let is_key =
        |line: &String| line.trim_start_matches(['\u{feff}', ' ', '"', '\'']).starts_with("findings");
    let key = lines.iter().position(is_key)?;
    let depth = indent(&lines[key]);
    let is_inside =
        |line: &&String| is_blank(line) || indent(line) > depth || line.trim().split(' ').next() == Some("-");
    let list = &lines[key + 1..][..lines[key + 1..].iter().take_while(is_inside).count()];
    let margin = " ".repeat(list.iter().find(|line| !is_blank(line)).map_or(depth + 2, |line| indent(line)));
    let is_own = |line: &String| !is_blank(line) || (!line.trim().is_empty() && indent(line) > depth);
    let last = key + list.iter().rposition(is_own).map_or(0, |index| index + 1);
    if lines[key].split('#').next()?.trim_end().ends_with("[]") {
        lines[key] = lines[key].replacen(" []", "", 1);
    }
    if !lines[last].ends_with(end) {
        lines[last] += newline;
    }
    lines.insert(last + 1, entry.lines().map(|line| format!("{margin}{line}{newline}")).collect());
    Some(lines.concat())
}

/// Makes the file if there is none. A reader sees the old file or the whole new one.
pub fn accept(finding: &Finding, file: &Path, reason: &str) -> Result<Accepted, InputError> {
    let refuse = |cause: &dyn std::fmt::Display| InputError::new(file, cause);
    let entry = entry_for(&finding.violation);
    if entry.is_empty() {
        return Err(refuse(&"a failed `expect` cannot be accepted; mend the scenario or the target"));
    } else if reason.trim().is_empty() {
        return Err(refuse(&"say with --reason why this finding is accepted"));
    } else if built_in_text(file).is_some() {
        return Err(refuse(
            &"this file is built in; accept into one of your own, and give runs both with --known",
        ));
    }
    let entry = entry.replacen("\"\"", &scalar(reason.trim()), 1) + &witness(finding);
    // Through a link, the file that it leads to changes.
    let real =
        fs::canonicalize(file).or_else(|_| std::path::absolute(file)).map_err(|error| refuse(&error))?;
    let _held = real.parent().map(hold);
    let (mut text, mut count) = (file_of(&entry), 0);
    if let Ok(metadata) = real.metadata() {
        let known = Known::load(file)?;
        if let Some((index, _)) = known.find(&finding.violation) {
            return Ok(Accepted::Already(index + 1));
        } else if metadata.permissions().readonly() {
            return Err(refuse(&"the file is read-only"));
        }
        count = known.entries().len();
        // A file in UTF-16 is saved as UTF-8.
        let old = fs::read_to_string(&real).or_else(|_| read_text(file))?;
        let only_adds = |new: &String| {
            Known::parse(file, new.trim_start_matches('\u{feff}'))
                .is_ok_and(|new| new.entries().split_last().is_some_and(|(_, rest)| rest == known.entries()))
        };
        let cause =
            "no entry can be added to this layout; start each entry of `findings` on a line with `- `";
        text = with_entry(&old, &entry).filter(only_adds).ok_or_else(|| refuse(&cause))?;
    }
    write_whole(&real, &text).map_err(|error| refuse(&error))?;
    Ok(Accepted::Now(count + 1))
}

#[cfg(test)]
mod tests {
    use super::with_entry;

    #[test]
    fn an_entry_goes_after_the_last_in_the_files_own_layout() {
        for (old, new) in [
            (
                "findings:\n  - a: 1 # one\n\n# end\n",
                "findings:\n  - a: 1 # one\n  - b: 2\n    c: 3\n\n# end\n",
            ),
            ("findings:\n- a: 1\nschema: 1\n", "findings:\n- a: 1\n- b: 2\n  c: 3\nschema: 1\n"),
            ("findings:\r- a: 1\r", "findings:\r- a: 1\r- b: 2\r  c: 3\r"),
            ("findings:\n", "findings:\n  - b: 2\n    c: 3\n"),
            ("findings: [] # none\n", "findings: # none\n  - b: 2\n    c: 3\n"),
            (
                "\u{feff}findings:\r\n    - a: 1",
                "\u{feff}findings:\r\n    - a: 1\r\n    - b: 2\r\n      c: 3\r\n",
            ),
            (
                "findings:\n  - a: |\n      # text\n...\n",
                "findings:\n  - a: |\n      # text\n  - b: 2\n    c: 3\n...\n",
            ),
        ] {
            assert_eq!(with_entry(old, "- b: 2\n  c: 3\n").unwrap(), new);
        }
    }
}
