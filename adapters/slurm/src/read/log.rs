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
    // No job holds energy. Slurm marks it as unknown with a huge number, and then subtracts that.
    // `unfree_space` is a copy of the back end's figure, which a poll may have lowered already.
    let is_no_counter = |line: &str| line.ends_with("tres energy") || line.contains("unfree_space underflow");
    let lines = log
        .lines()
        .filter(|line| has_sign(line) && !is_no_counter(line))
        .map(|line| line.trim_start_matches("slurmctld: "));
    let complaint = |line: &str| {
        let words: Vec<_> = words(line).collect();
        let node = |word: &&str| {
            shown
                .observation
                .nodes
                .iter()
                .map(|view| view.node)
                .find(|node| node.as_str() == word.trim_end_matches(':'))
        };
        Complaint {
            kind: kind(&gist(line, is_name)),
            text: line.into(),
            job: job_number(&words).and_then(|number| shown.by_number.get(&number).copied()),
            node: words.iter().find_map(node),
        }
    };
    // Something that is merely named `underflow` is no complaint.
    lines.map(complaint).filter(|complaint| has_sign(&complaint.kind)).collect()
}

/// The counter and its fate, without whose counter it was: one fault is logged for each scope that it touches.
fn kind(gist: &str) -> String {
    let end = SIGNS.iter().find_map(|sign| Some(gist.find(sign)? + sign.len())).unwrap_or(0);
    let words: Vec<_> = gist[..end].split(' ').collect();
    let length = match words[..] {
        [.., "bad", _] => 2,
        [.., counter, _] if counter.contains('_') => 2,
        _ => 4,
    };
    words[words.len().saturating_sub(length)..].join(" ")
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split_whitespace().map(|word| word.trim_matches(['(', ')', ',', '\'', '!', '.']))
}

/// A message without names, numbers and prefixes such as `error:`.
pub fn gist(line: &str, is_name: IsName) -> String {
    // A counter may be spelled `grp_used_tres(cpu)`.
    let stems = words(line).filter_map(|word| word.split(['(', '[']).next());
    let is_general = |word: &&str| {
        !word.is_empty()
            && word.chars().all(|c| c.is_ascii_alphabetic() || "_-".contains(c))
            && !is_name(word)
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

#[cfg(test)]
mod tests {
    use schedcheck_models::NodeView;

    use super::*;

    #[test]
    fn a_complaint_has_a_general_kind_and_names_its_subjects() {
        let mut shown = Snapshot::default();
        shown.by_number.insert(7, "a".into());
        shown.observation.nodes.push(NodeView { node: "left".into(), ..NodeView::default() });
        let log = "slurmctld: error: f: license use count underflow for foo
slurmctld: error: f: job 7 dealloc of node left bad node_offset 0 count is 0
slurmctld: debug2: f: grp_used_tres(cpu) underflow for QOS foo
slurmctld: error: f: cpu_cnt underflow (2 > 1) on JobId=5_1(7)
slurmctld: debug2: f: grp_used_tres_run_secs underflow for qos foo tres energy
slurmctld: debug2: f: unfree_space underflow for pool foo
slurmctld: error: f: used_space underflow for pool foo
slurmctld: Created reservation=underallocated for underallocated";
        let read = complaints(log, &shown, &|word| ["foo", "left", "underallocated"].contains(&word));
        let read: Vec<_> = read.iter().map(|one| (one.kind.as_str(), one.job, one.node)).collect();
        let expected = [
            ("license use count underflow", None, None),
            ("bad node_offset", Some("a".into()), Some("left".into())),
            ("grp_used_tres underflow", None, None),
            ("cpu_cnt underflow", Some("a".into()), None),
            ("used_space underflow", None, None),
        ];
        assert_eq!(read, expected);
    }
}
