//! Adds an entry to a known file, and leaves every byte of the rest as it is.

use std::fs;
use std::path::Path;

use schedcheck_models::{InputError, Scenario, Step};
use schedcheck_reports::Finding;

use super::entry::{Entry, SCHEMA};
use super::{Known, built_in};
use crate::out::{hold, write_whole};
use crate::scenario;
use crate::yaml::read_text;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Accepted {
    /// As the entry with this number, from 1.
    Now(usize),
    Already(usize),
}

/// Ties an entry to its scenario. One that shows the finding only at times could not tell that it is gone.
fn with_witness(entry: Entry, finding: &Finding) -> Entry {
    if finding.reruns.is_some_and(|reruns| reruns.seen == 0 || reruns.seen < reruns.runs) {
        return entry;
    }
    let name = &finding.played.name;
    if scenario::built_in_named(name).is_some_and(|built_in| finding.source == Some(built_in.source)) {
        return Entry { shown_by: Some(name.clone()), ..entry };
    }
    // No entry excuses a failed `expect`.
    let mut scenario = Scenario { name: String::new(), about: String::new(), ..finding.played.clone() };
    scenario.steps.retain(|step| !matches!(step, Step::Expect(_)));
    Entry { scenario: Some(scenario), ..entry }
}

fn indent(line: &str) -> usize {
    line.chars().take_while(|c| *c == ' ').count()
}

fn line_of(lines: &[String], key: &str) -> Option<usize> {
    lines.iter().position(|line| line.trim_start_matches([' ', '"', '\'']).starts_with(key))
}

/// Turns `findings: [] # none` into `findings: # none`.
fn without_empty_value(line: &str) -> String {
    let Some((key, rest)) = line.split_once(':') else { return line.into() };
    let value = rest.split('#').next().unwrap_or_default().trim_end();
    let is_empty = ["[]", "~", "null"].contains(&value.replace(' ', "").as_str());
    if is_empty { format!("{key}:{}", &rest[value.len()..]) } else { line.into() }
}

/// The text with the entry after the last of `findings`, indented like the first, and with the keys that
/// an empty file lacks.
fn with_entry(text: &str, entry: &str) -> String {
    let (mark, text) = text.split_at(text.len() - text.trim_start_matches('\u{feff}').len());
    let newline = ["\r\n", "\n", "\r"].into_iter().find(|end| text.contains(end)).unwrap_or("\n");
    let end = if newline == "\r" { '\r' } else { '\n' };
    let mut lines: Vec<String> = text.split_inclusive(end).map(String::from).collect();
    let add = |lines: &mut Vec<String>, at: usize, margin: usize, text: &str| {
        lines[..at]
            .last_mut()
            .filter(|line| !line.ends_with(end))
            .into_iter()
            .for_each(|line| *line += newline);
        lines.insert(at, text.lines().map(|line| format!("{:margin$}{line}{newline}", "")).collect());
    };
    let schema = line_of(&lines, "schema");
    let mut key = line_of(&lines, "findings").unwrap_or(lines.len());
    let depth = lines.get(key).or(schema.map(|at| &lines[at])).map_or(0, |line| indent(line));
    if key == lines.len() {
        add(&mut lines, key, depth, "findings:");
    }
    if schema.is_none() {
        add(&mut lines, key, depth, &format!("schema: {SCHEMA}"));
        key += 1;
    }
    lines[key] = without_empty_value(&lines[key]);
    let is_blank = |line: &str| line.trim().is_empty() || line.trim().starts_with('#');
    let is_inside =
        |line: &&String| is_blank(line) || indent(line) > depth || line.trim().split(' ').next() == Some("-");
    let list = &lines[key + 1..][..lines[key + 1..].iter().take_while(is_inside).count()];
    let margin = list.iter().find(|line| !is_blank(line)).map_or(depth + 2, |line| indent(line));
    let is_own = |line: &String| !is_blank(line) || (!line.trim().is_empty() && indent(line) > depth);
    let last = key + list.iter().rposition(is_own).map_or(0, |index| index + 1);
    add(&mut lines, last + 1, margin, entry);
    mark.to_string() + &lines.concat()
}

/// Makes the file if there is none. A reader sees the old file or the whole new one.
pub fn accept(finding: &Finding, file: &Path, reason: &str) -> Result<Accepted, InputError> {
    let refuse = |cause: &dyn std::fmt::Display| InputError::new(file, cause);
    let Some(entry) = Entry::narrowest(&finding.violation) else {
        return Err(refuse(&"a failed `expect` cannot be accepted; mend the scenario or the target"));
    };
    if reason.trim().is_empty() {
        return Err(refuse(&"say with --reason why this finding is accepted"));
    } else if built_in(file).is_some() {
        return Err(refuse(
            &"this file is built in; accept into one of your own, and give runs both with --known",
        ));
    }
    let entry = with_witness(Entry { reason: reason.trim().into(), ..entry }, finding);
    // Through a link, the file that it leads to changes.
    let real =
        fs::canonicalize(file).or_else(|_| std::path::absolute(file)).map_err(|error| refuse(&error))?;
    let _held = real.parent().map(hold);
    let (mut old, mut known) = (String::new(), Known::default());
    if let Ok(metadata) = real.metadata() {
        known = Known::load(file)?;
        if let Some((index, _)) = known.find(&finding.violation) {
            return Ok(Accepted::Already(index + 1));
        } else if metadata.permissions().readonly() {
            return Err(refuse(&"the file is read-only"));
        }
        // A file in UTF-16 is saved as UTF-8.
        old = fs::read_to_string(&real).or_else(|_| read_text(file))?;
    }
    let text = with_entry(&old, &entry.to_string());
    let only_adds = Known::parse(file, text.trim_start_matches('\u{feff}'))
        .is_ok_and(|new| new.entries().split_last().is_some_and(|(_, rest)| rest == known.entries()));
    if !only_adds {
        return Err(refuse(
            &"no entry can be added to this layout; start each entry of `findings` on a line with `- `",
        ));
    }
    write_whole(&real, &text).map_err(|error| refuse(&error))?;
    Ok(Accepted::Now(known.entries().len() + 1))
}

#[cfg(test)]
mod tests {
    use super::with_entry;

    #[test]
    fn an_entry_goes_after_the_last_in_the_files_own_layout() {
        for (old, new) in [
            (
                "schema: 1\nfindings:\n  - a: 1 # one\n\n# end\n",
                "schema: 1\nfindings:\n  - a: 1 # one\n  - b: 2\n    c: 3\n\n# end\n",
            ),
            ("findings:\n- a: 1\nschema: 1\n", "findings:\n- a: 1\n- b: 2\n  c: 3\nschema: 1\n"),
            ("schema: 1\rfindings:\r- a: 1\r", "schema: 1\rfindings:\r- a: 1\r- b: 2\r  c: 3\r"),
            ("findings: [] # none\n", "schema: 1\nfindings: # none\n  - b: 2\n    c: 3\n"),
            ("# ours", "# ours\nschema: 1\nfindings:\n  - b: 2\n    c: 3\n"),
            (
                "\u{feff}schema: 1\r\nfindings:\r\n    - a: 1",
                "\u{feff}schema: 1\r\nfindings:\r\n    - a: 1\r\n    - b: 2\r\n      c: 3\r\n",
            ),
            (
                "schema: 1\nfindings:\n  - a: |\n      # text\n...\n",
                "schema: 1\nfindings:\n  - a: |\n      # text\n  - b: 2\n    c: 3\n...\n",
            ),
        ] {
            assert_eq!(with_entry(old, "- b: 2\n  c: 3\n"), new);
        }
    }
}
