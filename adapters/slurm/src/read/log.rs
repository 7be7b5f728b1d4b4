//! The controller's log. Slurm clamps a counter that goes wrong, and this is often the only trace.

use schedcheck_models::Complaint;

use super::Snapshot;
use crate::records::words::{IsName, complaint_kind, words};

pub fn complaints(log: &str, shown: &Snapshot, is_name: IsName) -> Vec<Complaint> {
    let complaint = |line: &str| {
        let kind = complaint_kind(line, is_name)?;
        let words: Vec<_> = words(line).collect();
        let node = |word: &&str| {
            shown
                .observation
                .nodes
                .iter()
                .map(|view| view.node)
                .find(|node| node.as_str() == word.trim_end_matches(':'))
        };
        Some(Complaint {
            kind,
            text: line.into(),
            job: job_number(&words).and_then(|number| shown.by_number.get(&number).copied()),
            node: words.iter().find_map(node),
        })
    };
    log.lines().map(|line| line.trim_start_matches("slurmctld: ")).filter_map(complaint).collect()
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
