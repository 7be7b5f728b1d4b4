//! What to write in place of a setting of slurm.conf that a scenario may not have, or that is misspelt.

use schedcheck_models::Cluster;
use schedcheck_models::hint::{is_slip, nearest};

use super::forms::{ALLOWED, Form};
use super::scheduler_options;

/// Keys that a scenario says in its own words, so that the judge understands them.
const OWN_WORDS: &[(&str, &str)] = &[
    ("PriorityWeightAge", "`priority: {age: N}` in the cluster"),
    ("PriorityWeightQOS", "`priority: {qos: N}` in the cluster"),
    ("PriorityWeightFairshare", "`priority: {fair_share: N}` in the cluster"),
    ("PreemptType", "`preempt: {by: qos, mode: requeue}` in the cluster"),
    ("PreemptMode", "`preempt: {by: partition, mode: requeue}` in the cluster"),
    ("Licenses", "`licenses: {NAME: N}` in the cluster"),
    ("NodeName", "`nodes: [{names: NODES}]` in the cluster"),
    ("PartitionName", "`partitions: [{name: NAME}]` in the cluster"),
    ("SwitchName", "`switches: [{name: NAME, nodes: NODES}]` in the cluster"),
    ("GresTypes", "`gres: {gpu: N}` in a group of nodes"),
    ("DefMemPerCPU", "`default_memory_per_cpu` in a partition"),
    ("DefMemPerNode", "`default_memory` in a partition"),
    ("MaxMemPerCPU", "`max_memory_per_cpu` in a partition"),
    ("MaxMemPerNode", "`max_memory` in a partition"),
    ("AccountingStorageType", "`accounting: true` in the cluster"),
    ("AccountingStorageEnforce", "`accounts` or `qos` in the cluster, whose limits are always enforced"),
    ("Epilog", "`epilog: held`, or a time, in a job"),
];

/// Each with what its value is.
pub fn allowed_keys() -> impl Iterator<Item = (&'static str, String)> {
    ALLOWED.iter().map(|(key, form)| (*key, form.check(" ").err().unwrap_or_default()))
}

fn all_keys() -> Vec<&'static str> {
    ALLOWED.iter().map(|own| own.0).chain(OWN_WORDS.iter().map(|own| own.0)).collect()
}

fn own_words(key: &str) -> Option<String> {
    OWN_WORDS.iter().find(|(own, _)| *own == key).map(|(_, words)| format!("write {words}"))
}

/// For a key of the map `slurm` that is not allowed.
pub(super) fn for_key(key: &str) -> String {
    let all = all_keys();
    match nearest(key, &all).filter(|right| is_slip(key, right)) {
        Some(right) => own_words(right).unwrap_or(format!("did you mean `{right}`?")),
        None => format!("it may set {}", all[..ALLOWED.len()].join(", ")),
    }
}

/// What to write for a value that does not have its form.
pub(super) fn for_value(form: Form, value: &str) -> Option<String> {
    match form {
        Form::Plugin("job_submit/") if value.split(',').any(|plugin| plugin.trim().ends_with("lua")) => Some(
            "`--job-submit FILE` on the command line instead: it loads job_submit/lua with your script"
                .into(),
        ),
        Form::Plugin(kind) => Some(format!("{kind}{value}"))
            .filter(|whole| form.check(whole).is_ok())
            .map(|whole| format!("`{whole}`")),
        Form::OneOf(words) => nearest(value, words).map(|word| format!("`{word}`")),
        _ => None,
    }
}

/// For a key of slurm.conf that stands in the cluster itself.
pub fn for_cluster_key(key: &str) -> Option<String> {
    let all = all_keys();
    let right = all.iter().find(|own| own.eq_ignore_ascii_case(key) && key.contains(char::is_uppercase))?;
    Some(own_words(right).unwrap_or(format!("write `slurm: {{{right}: VALUE}}`")))
}

/// An option of SchedulerParameters that no release has, and that Slurm would pass over without a word.
pub struct UnknownOption {
    pub message: String,
    /// Otherwise it may be that of a newer or patched Slurm.
    pub is_slip: bool,
}

pub fn unknown_options(cluster: &Cluster) -> Vec<UnknownOption> {
    let lists =
        cluster.slurm.iter().filter(|(key, _)| key.trim().eq_ignore_ascii_case("SchedulerParameters"));
    let names = lists.flat_map(|(_, list)| list.split(',')).filter_map(|option| option.split('=').next());
    let known = Vec::from_iter(scheduler_options::all());
    let is_unknown = |name: &&str| {
        !name.is_empty() && !name.starts_with('-') && !known.iter().any(|own| own.eq_ignore_ascii_case(name))
    };
    let unknown = |name: &str| {
        let right = nearest(name, &known);
        let hint = right.map(|right| format!("; did you mean `{right}`?")).unwrap_or_default();
        UnknownOption {
            message: format!("SchedulerParameters has no option `{name}` in Slurm 15.08 to 26.05{hint}"),
            is_slip: right.is_some_and(|right| is_slip(name, right)),
        }
    };
    names.map(str::trim).filter(is_unknown).take(100).map(unknown).collect()
}
