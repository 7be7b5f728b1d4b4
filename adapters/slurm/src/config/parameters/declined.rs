//! Settings under which Slurm cannot run here, or cannot be judged. A cluster with one is unsupported.

use schedcheck_models::{Cluster, those};

use super::{LEAST_JOB_AGE, Parameters, TREE, unit_for};

/// Each with what it needs.
const PLUGINS: &[(&str, &str, &str)] = &[
    ("JobSubmitPlugins", "job_submit/lua", "a script"),
    ("JobSubmitPlugins", "job_submit/cray", "a Cray"),
    ("JobSubmitPlugins", "job_submit/cray_aries", "a Cray"),
    ("SelectType", "select/cray_aries", "a Cray"),
    ("SwitchType", "switch/cray", "a Cray"),
    ("SwitchType", "switch/cray_aries", "a Cray"),
    ("SwitchType", "switch/hpe_slingshot", "a Slingshot network"),
    ("SwitchType", "switch/nvidia_imex", "IMEX channels"),
    ("TopologyPlugin", "topology/3d_torus", "a build for three dimensions"),
    ("TopologyPlugin", "topology/hypercube", "a network of switches"),
    ("TopologyPlugin", "topology/ring", "a network of switches"),
    ("TopologyPlugin", "topology/torus3d", "a network of switches"),
];

pub fn check(cluster: &Cluster, parameters: &Parameters) -> Result<(), String> {
    let is = |key, value| parameters.value(key) == Some(value);
    if let Some((_, plugin, need)) = PLUGINS.iter().find(|(key, plugin, _)| is(key, plugin)) {
        return Err(format!("{plugin} needs {need}, which the private cluster lacks"));
    }
    let (unit, is_linear) = (parameters.unit(), parameters.is_linear());
    let is_consumable = is("SelectType", "select/cons_tres") || is("SelectType", "select/cons_res");
    let specializes = cluster.nodes.iter().any(|group| group.specialized > 0);
    let has_gres = cluster.nodes.iter().any(|group| !group.gres.is_empty());
    let has_threads = cluster.nodes.iter().any(|group| group.threads > 1);
    let selects = |flag| parameters.mentions("SelectTypeParameters", flag);
    let moves_jobs =
        ["job_submit/all_partitions", "job_submit/partition"].map(|plugin| is("JobSubmitPlugins", plugin));
    let mut causes = those([
        (
            "SelectTypeParameters must count memory, which every job asks for. Add `_Memory` to its unit",
            unit.is_some_and(|unit| !unit.ends_with("_Memory")),
        ),
        ("select/linear takes no unit but CR_Memory", is_linear && unit != Some("CR_Memory")),
        ("CR_Memory is for select/linear. Write CR_Core_Memory", is_consumable && unit == Some("CR_Memory")),
        (
            "select/linear counts no GRES and no specialized cores. Write `select: whole-node` instead",
            is_linear && (has_gres || specializes),
        ),
        (
            "CR_Socket_Memory cannot share a node's one socket with specialized cores",
            unit == Some("CR_Socket_Memory") && specializes,
        ),
        (
            "a job is given cores, and CR_Socket_Memory would give it one of several sockets",
            unit == Some("CR_Socket_Memory") && cluster.nodes.iter().any(|group| group.sockets > 1),
        ),
        (
            "on nodes with threads, tasks share cores, which CR_ONE_TASK_PER_CORE forbids",
            has_threads && selects("ONE_TASK_PER_CORE"),
        ),
        (
            "on nodes with threads, the unit is CR_CPU_Memory with `by_cpu: true`, and CR_Core_Memory without",
            has_threads && !is_linear && unit != Some(unit_for(cluster)),
        ),
        (
            "ENFORCE_BINDING_GRES would bind the jobs that do not say `enforce_binding`",
            selects("ENFORCE_BINDING_GRES")
                && cluster.nodes.iter().any(|group| !group.gpu_sockets.is_empty()),
        ),
        (
            "`switches` is a tree, which takes topology/tree without Dragonfly",
            !cluster.switches.is_empty()
                && (!is("TopologyPlugin", TREE) || parameters.mentions("TopologyParam", "Dragonfly")),
        ),
        (
            "billing is a sum, and MAX_TRES would take the largest part",
            parameters.mentions("PriorityFlags", "MAX_TRES")
                && cluster.partitions.iter().any(|partition| !partition.billing.is_empty()),
        ),
        (
            "with a MinJobAge under 120, a job may be gone before its end is seen",
            parameters.number("MinJobAge").is_some_and(|age| age < LEAST_JOB_AGE),
        ),
        ("FirstJobId must be below MaxJobId", parameters.job_ids().is_empty()),
        (
            "a requeue on the exit code 0 would also bring back jobs that were killed",
            parameters.requeue_exits().any(|code| code == 0),
        ),
        (
            "with ACCRUE_ALWAYS, Slurm shows jobs as accruing and does not count them, so no counter can be checked",
            parameters.mentions("PriorityFlags", "ACCRUE_ALWAYS") && cluster.has_accounts(),
        ),
        (
            "a max_rpc_cnt under 10 puts passes off, and a pass must follow every step",
            parameters.scheduler_number("max_rpc_cnt").is_some_and(|most| (1..10).contains(&most)),
        ),
        (
            "this job_submit plugin picks a job's partitions, where the scenario means the first",
            moves_jobs.contains(&true) && cluster.partitions.len() > 1,
        ),
    ]);
    causes.next().map_or(Ok(()), |cause| Err(cause.into()))
}
