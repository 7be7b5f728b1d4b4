//! Slurm's words for a job's state and for a counter that went wrong, on a live cluster and in its records alike.

use schedcheck_models::JobState;

/// `job overflow` is not here: Slurm logs it when a job is resumed on busy CPUs, which it allows.
pub const SIGNS: [&str; 7] = [
    "underflow",
    "under-allocated",
    "underallocated",
    "overallocated",
    "miscount",
    "mis-count",
    "bad node_offset",
];

pub type IsName<'a> = &'a dyn Fn(&str) -> bool;

/// Which counter a message says has gone wrong, and how. Absent if it is no complaint.
pub fn complaint_kind(line: &str, is_name: IsName) -> Option<String> {
    let has_sign = |text: &str| SIGNS.iter().any(|sign| text.contains(sign));
    // No job holds energy. Slurm marks it as unknown with a huge number, and then subtracts that.
    // `unfree_space` is a copy of the back end's figure, which a poll may have lowered already.
    let is_no_counter = || line.ends_with("tres energy") || line.contains("unfree_space underflow");
    // Something that is merely named `underflow` is no complaint.
    (has_sign(line) && !is_no_counter()).then(|| kind(&gist(line, is_name))).filter(|kind| has_sign(kind))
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

pub fn words(line: &str) -> impl Iterator<Item = &str> {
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

pub fn job_state(word: &str) -> Result<JobState, String> {
    Ok(match word {
        "PENDING" | "REQUEUED" | "REQUEUE_HOLD" | "RESV_DEL_HOLD" | "SPECIAL_EXIT" => JobState::Pending,
        "RUNNING" | "CONFIGURING" | "RESIZING" | "SIGNALING" => JobState::Running,
        "SUSPENDED" => JobState::Suspended,
        "COMPLETING" => JobState::Completing,
        "STAGE_OUT" => JobState::StageOut,
        "COMPLETED" => JobState::Completed,
        "FAILED" | "OUT_OF_MEMORY" => JobState::Failed,
        "CANCELLED" => JobState::Cancelled,
        "TIMEOUT" => JobState::Timeout,
        "NODE_FAIL" | "BOOT_FAIL" => JobState::NodeFail,
        "PREEMPTED" => JobState::Preempted,
        "DEADLINE" => JobState::Deadline,
        _ => return Err(format!("an unknown job state `{word}`")),
    })
}
