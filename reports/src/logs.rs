//! What a scheduler's daemons logged in one case, cut by step.

use std::collections::BTreeMap;
use std::sync::Arc;

use schedcheck_models::{Logged, Seconds};

/// Of one daemon in one step, and of a whole case. What is earlier gives way.
const MOST_STEP_BYTES: usize = 4 << 20;
const MOST_BYTES: usize = 64 << 20;
const CUT: &str = "-- earlier lines are left out\n";
/// Begins the line that opens a step in a file.
const HEADING: &str = "==== ";
const TWIN: &str = "twin-";

/// By step, of which the fresh cluster has none, and then by daemon.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Logs {
    parts: BTreeMap<(Option<usize>, String), Arc<String>>,
    bytes: usize,
}

/// A daemon's name becomes that of a file.
fn plain(daemon: &str) -> String {
    let letter = |c: char| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' };
    daemon.chars().take(100).map(letter).collect()
}

impl Logs {
    /// Holds the files, beside a history.
    pub const FOLDER: &str = "logs";

    pub fn is_empty(&self) -> bool {
        self.parts.is_empty()
    }

    /// A step may have many moments, so a line gives the time of each.
    pub fn add(&mut self, step: Option<usize>, at: Option<Seconds>, logged: Logged) {
        let time = at.map(|at| format!("-- at {at}\n")).unwrap_or_default();
        for (daemon, text) in logged.iter().filter(|(_, text)| !text.is_empty()) {
            self.append(step, plain(daemon), &[&time, text.trim_end_matches('\n'), "\n"]);
        }
    }

    fn append(&mut self, step: Option<usize>, daemon: String, pieces: &[&str]) {
        let text = Arc::make_mut(self.parts.entry((step, daemon)).or_default());
        self.bytes -= text.len();
        text.extend(pieces.iter().copied());
        if text.len() > MOST_STEP_BYTES {
            let from = text.ceil_char_boundary(text.len() - MOST_STEP_BYTES / 2);
            text.replace_range(..text[from..].find('\n').map_or(from, |end| from + end + 1), CUT);
        }
        self.bytes += text.len();
        let mut earliest = self.parts.values_mut().filter(|text| text.len() > CUT.len());
        while self.bytes > MOST_BYTES
            && let Some(text) = earliest.next()
        {
            self.bytes -= std::mem::replace(text, Arc::new(CUT.into())).len() - CUT.len();
        }
    }

    pub fn add_twin(&mut self, twin: Logs) {
        for ((step, daemon), text) in twin.parts {
            self.append(step, format!("{TWIN}{daemon}"), &[&text]);
        }
    }

    /// The part up to the end of a step.
    pub fn through(&self, last: Option<usize>, with_twin: bool) -> Logs {
        let mut parts = self.parts.clone();
        parts.retain(|(step, daemon), _| *step <= last && (with_twin || !daemon.starts_with(TWIN)));
        Logs { bytes: parts.values().map(|text| text.len()).sum(), parts }
    }

    /// Each with its step and its daemon, in the order of the steps.
    pub fn parts(&self) -> impl DoubleEndedIterator<Item = (Option<usize>, &str, &str)> {
        self.parts.iter().map(|((step, daemon), text)| (*step, daemon.as_str(), text.as_str()))
    }

    /// One text for each daemon, with a heading for each step. `steps` are the scenario's lines.
    pub fn files(&self, steps: &[String]) -> BTreeMap<&str, String> {
        let mut files: BTreeMap<&str, String> = BTreeMap::new();
        for (step, daemon, text) in self.parts() {
            let title =
                |step: usize| format!("step {}: {}", step + 1, steps.get(step).map_or("", String::as_str));
            let file = files.entry(daemon).or_default();
            file.extend([HEADING, &step.map_or("start".into(), title), "\n"]);
            // No line of a log may pass for a heading.
            file.extend(
                text.split_inclusive('\n')
                    .flat_map(|line| [if line.starts_with(HEADING) { " " } else { "" }, line]),
            );
        }
        files
    }

    /// Takes back one of [`Logs::files`].
    pub fn add_file(&mut self, daemon: &str, text: &str) {
        let mut step = None;
        for line in text.trim_start_matches('\u{feff}').lines() {
            let number = |title: &str| title.strip_prefix("step ")?.split(':').next()?.parse::<usize>().ok();
            match line.strip_prefix(HEADING) {
                Some(title) => step = number(title).and_then(|number| number.checked_sub(1)),
                None => self.append(step, plain(daemon), &[line, "\n"]),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn said(daemon: &str, text: &str) -> Logged {
        [(daemon.into(), text.into())].into()
    }

    #[test]
    fn a_file_has_a_heading_for_each_step_and_reads_back() {
        let mut logs = Logs::default();
        logs.add(None, None, said("../d", "up"));
        logs.add(Some(1), Some(Seconds(60)), said("../d", "one\n"));
        logs.add(Some(2), None, said("../d", "later\n"));
        let logs = logs.through(Some(1), false);
        let files = logs.files(&["restart".into(), "advance: 1m".into()]);
        assert_eq!(files["___d"], "==== start\nup\n==== step 2: advance: 1m\n-- at 1m\none\n");
        for text in [files["___d"].clone(), format!("\u{feff}{}", files["___d"].replace('\n', "\r\n"))] {
            let mut read = Logs::default();
            read.add_file("___d", &text);
            assert_eq!(read, logs);
        }
    }

    #[test]
    fn of_a_flood_the_end_is_kept() {
        let (mut logs, flood) = (Logs::default(), "é noise\n".repeat(600_000) + "last\n");
        (0..40).for_each(|step| logs.add(Some(step), None, said("d", &flood)));
        let texts: Vec<&str> = logs.parts().map(|(.., text)| text).collect();
        assert!(texts[0] == CUT && texts[39].starts_with(CUT) && texts[39].ends_with("noise\nlast\n"));
        assert!(texts.iter().map(|text| text.len()).sum::<usize>() <= MOST_BYTES);
    }
}
