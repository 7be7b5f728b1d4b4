//! What to write in place of the words of sbatch and slurm.conf, which a ticket has.

use schedcheck_models::hint::is_slip;
use schedcheck_models::write::scalar;
use schedcheck_slurm::overrides::advice::for_cluster_key;

use crate::yaml::Written;

/// Words that are near to no key in their spelling, each with the keys that may be meant.
const MEANINGS: &[(&str, &[&str])] = &[
    ("name", &["job", "names"]),
    ("job_name", &["job"]),
    ("time_min", &["min_limit"]),
    ("timelimit", &["limit", "max_time"]),
    ("time", &["limit", "max_time", "duration"]),
    ("walltime", &["limit"]),
    ("mem", &["memory"]),
    ("RealMemory", &["memory"]),
    ("NodeName", &["names"]),
    ("gpus", &["gres"]),
    ("PriorityTier", &["tier"]),
    ("DefMemPerCPU", &["default_memory_per_cpu"]),
    ("DefMemPerNode", &["default_memory"]),
    ("MaxMemPerCPU", &["max_memory_per_cpu"]),
    ("MaxMemPerNode", &["max_memory"]),
    ("MaxTRESPerUser", &["per_user"]),
    ("MaxTRESPerAccount", &["per_account"]),
    ("MaxTRES", &["per_job"]),
    ("GrpTRES", &["group"]),
    ("sbatch", &["submit"]),
    ("srun", &["submit"]),
    ("sleep", &["advance"]),
    ("wait", &["advance"]),
];

/// `gpu:a100:2,nic` as `{"gpu:a100": 2, nic: 1}`.
fn as_map(text: &str) -> Option<String> {
    let entry = |item: &str| {
        let counted =
            item.rsplit_once(':').filter(|(_, count)| count.starts_with(|c: char| c.is_ascii_digit()));
        let (name, value) = item.split_once('=').or(counted).unwrap_or((item, "1"));
        let value = value.parse::<u64>().map_or_else(|_| scalar(value), |count| count.to_string());
        name.starts_with(char::is_alphabetic).then(|| format!("{}: {value}", scalar(name)))
    };
    let entries: Option<Vec<String>> = text.split(',').map(str::trim).map(entry).collect();
    Some(format!("{{{}}}", entries?.join(", ")))
}

pub(super) fn advise(Written { key, text, unknown, wants_map }: &Written) -> Option<String> {
    if let Some((word, known)) = unknown {
        let mut meant = MEANINGS.iter().filter(|(own, _)| own.len() == word.len() && is_slip(word, own));
        let right = meant.find_map(|(_, keys)| keys.iter().find(|key| known.contains(key)));
        let is_cluster = known.contains(&"partitions");
        let advice = right.map(|right| format!("did you mean `{right}`?"));
        let advice = advice.or_else(|| for_cluster_key(word).filter(|_| is_cluster))?;
        let kind = if known.contains(&"submit") { "step" } else { "key" };
        return Some(format!("unknown {kind} `{word}`; {advice}"));
    }
    let (key, text) = key.zip(*text).filter(|_| *wants_map)?;
    let is_counts = ["gres", "licenses"].contains(&key) || text.contains(['=', ':']);
    let map = as_map(text).filter(|_| is_counts)?;
    Some(format!("expected a map; write `{key}: {map}`"))
}
