//! The controller's log. Slurm clamps a counter that goes wrong, and this is often the only trace.

use schedcheck_models::{Complaint, Name};

use super::Snapshot;
use crate::slurm::names::Names;

/// `job overflow` is not here: Slurm logs it when a job is resumed on busy CPUs, which it allows.
const SIGNS: [&str; 7] = [
    "underflow",
    "under-allocated",
    "underallocated",
    "overallocated",
    "miscount",
    "mis-count",
    "bad node_offset",
];

pub fn complaints(log: &str, shown: &Snapshot, names: &Names) -> Vec<Complaint> {
    let lines = log.lines().map(|line| line.trim_start_matches("slurmctld: "));
    lines.filter_map(|line| complaint(line, shown, names)).collect()
}

fn complaint(line: &str, shown: &Snapshot, names: &Names) -> Option<Complaint> {
    if !SIGNS.iter().any(|sign| line.contains(sign)) {
        return None;
    }
    let words: Vec<_> =
        line.split_whitespace().map(|word| word.trim_matches(['(', ')', ',', '\''])).collect();
    let is_node = |word: &str| shown.observation.nodes.iter().any(|node| node.node.as_str() == word);
    let is_general = |word: &&str| {
        word.chars().all(|c| c.is_ascii_alphabetic() || "_-".contains(c))
            && !names.is_known(word)
            && !is_node(word)
    };
    let mut kind: Vec<_> = words.iter().copied().filter(is_general).collect();
    while kind.pop_if(|word| matches!(*word, "" | "for" | "on" | "by" | "is")).is_some() {}
    let kind = kind.join(" ");
    // A job that is merely named `underflow` is no complaint.
    SIGNS.iter().any(|sign| kind.contains(sign)).then(|| Complaint {
        kind,
        text: line.into(),
        job: job_number(&words).and_then(|number| shown.by_number.get(&number).copied()),
        node: words.iter().map(|word| word.trim_end_matches(':')).find(|word| is_node(word)).map(Name::new),
    })
}

/// Spelled `job 7`, `JobId=7` or, for a task of an array, `JobId=5_1(7`.
fn job_number(words: &[&str]) -> Option<u32> {
    let tagged = words.iter().find_map(|word| word.strip_prefix("JobId=")?.rsplit('(').next());
    let bare = || words.windows(2).find(|pair| pair[0].eq_ignore_ascii_case("job")).map(|pair| pair[1]);
    tagged.or_else(bare)?.trim_end_matches([':', ')']).parse().ok()
}
