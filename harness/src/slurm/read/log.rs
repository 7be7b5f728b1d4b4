//! The controller's log. Slurm clamps a counter that goes wrong, and this is often the only trace.

use schedcheck_models::Complaint;

use super::Snapshot;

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

type IsName<'a> = &'a dyn Fn(&str) -> bool;

pub fn complaints(log: &str, shown: &Snapshot, is_name: IsName) -> Vec<Complaint> {
    let has_sign = |text: &str| SIGNS.iter().any(|sign| text.contains(sign));
    let lines = log.lines().filter(|line| has_sign(line)).map(|line| line.trim_start_matches("slurmctld: "));
    let complaint = |line: &str| {
        let words: Vec<_> = words(line).collect();
        let node = |word: &&str| {
            shown.observation.nodes.iter().map(|view| view.node).find(|node| node.as_str() == word.trim_end_matches(':'))
        };
        Complaint {
            kind: gist(line, is_name),
            text: line.into(),
            job: job_number(&words).and_then(|number| shown.by_number.get(&number).copied()),
            node: words.iter().find_map(node),
        }
    };
    // Something that is merely named `underflow` is no complaint.
    lines.map(complaint).filter(|complaint| has_sign(&complaint.kind)).collect()
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split_whitespace().map(|word| word.trim_matches(['(', ')', ',', '\'', '!', '.']))
}

/// A message without names, numbers and prefixes such as `error:`.
pub fn gist(line: &str, is_name: IsName) -> String {
    // A counter may be spelled `grp_used_tres(cpu)`.
    let stems = words(line).filter_map(|word| word.split(['(', '[']).next());
    let is_general = |word: &&str| {
        !word.is_empty() && word.chars().all(|c| c.is_ascii_alphabetic() || "_-".contains(c)) && !is_name(word)
    };
    let mut general: Vec<_> = stems.filter(is_general).collect();
    while general.pop_if(|word| matches!(*word, "for" | "on" | "by" | "is")).is_some() {}
    general.join(" ")
}

/// Spelled `job 7`, `JobId=7` or, for a task of an array, `JobId=5_1(7`.
fn job_number(words: &[&str]) -> Option<u32> {
    let tagged = words.iter().find_map(|word| word.strip_prefix("JobId=")?.rsplit('(').next());
    let bare = || words.windows(2).find(|pair| pair[0].eq_ignore_ascii_case("job")).map(|pair| pair[1]);
    tagged.or_else(bare)?.trim_end_matches([':', ')']).parse().ok()
}
