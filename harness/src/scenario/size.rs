//! Limits on what a short text can ask for, because two of its numbers multiply.

use schedcheck_models::{Action, Cluster, Gpus, Request, Seconds};

const MAX_JOBS: u64 = 1_000_000;
const MAX_PARTITIONS: usize = 10_000;
const MAX_SWITCHES: usize = 10_000;
const MAX_USERS_OF_ACCOUNTS: u64 = 1_000_000;
/// A case's history keeps each change to a node.
const MAX_NODE_USES: u64 = 10_000_000;

/// Tasks or GPUs.
const MAX_OF_A_JOB: u32 = 10_000_000;
const MAX_OF_A_NODE: u32 = 65_533;
const MAX_FEATURES_OF_A_CONSTRAINT: u32 = 64;

/// The key of a request that is past its limit, and the cause.
pub(super) fn oversized(request: &Request) -> Option<(&'static str, String)> {
    let count = |gpus: Option<Gpus>| gpus.map(|gpus| gpus.count);
    let features = request.constraint.as_ref().map(|own| own.features().len() as u32);
    let limits = [
        ("tasks", request.tasks, MAX_OF_A_JOB, "tasks"),
        ("tasks_per_node", request.tasks_per_node, MAX_OF_A_NODE, "tasks"),
        ("cpus_per_task", request.cpus_per_task, MAX_OF_A_NODE, "CPUs"),
        ("gpus", count(request.gpus), MAX_OF_A_JOB, "GPUs"),
        ("gpus_per_node", count(request.gpus_per_node), MAX_OF_A_NODE, "GPUs"),
        ("gpus_per_task", count(request.gpus_per_task), MAX_OF_A_NODE, "GPUs"),
        ("constraint", features, MAX_FEATURES_OF_A_CONSTRAINT, "features"),
    ];
    let past = limits.into_iter().find(|&(_, asked, most, _)| asked > Some(most));
    let never = request.switch_wait == Some(Seconds::UNLIMITED);
    past.map(|(key, _, most, what)| (key, format!("`{key}` asks for at most {most} {what}")))
        .or_else(|| never.then(|| ("switch_wait", "this time cannot be unlimited".into())))
}

/// What a scenario has asked for so far.
#[derive(Default)]
pub(super) struct Size {
    nodes: u64,
    jobs: u64,
    widest_job: u64,
    node_uses: u64,
}

impl Size {
    /// An error has the field of the cluster, and the cause.
    pub fn of(cluster: &Cluster) -> Result<Size, (&'static str, String)> {
        let nodes = cluster.node_names().count();
        let users = cluster.accounts.iter().map(|account| match account.users.len() {
            0 => cluster.users.len() as u64,
            listed => listed as u64,
        });
        let members = cluster
            .partitions
            .iter()
            .map(|partition| partition.nodes.as_ref().map_or(nodes, |own| own.len()));
        if cluster.partitions.len() > MAX_PARTITIONS {
            Err(("partitions", format!("the cluster has more than {MAX_PARTITIONS} partitions")))
        } else if cluster.switches.len() > MAX_SWITCHES {
            Err(("switches", format!("the cluster has more than {MAX_SWITCHES} switches")))
        } else if members.map(|count| count as u64).sum::<u64>() > MAX_NODE_USES {
            Err(("partitions", format!("the partitions have more than {MAX_NODE_USES} nodes together")))
        } else if users.sum::<u64>() > MAX_USERS_OF_ACCOUNTS {
            Err(("accounts", format!("the accounts have more than {MAX_USERS_OF_ACCOUNTS} users together")))
        } else {
            Ok(Size { nodes: nodes as u64, ..Size::default() })
        }
    }

    pub fn add(&mut self, action: &Action) -> Result<(), String> {
        // A job that is wider than the cluster never gets a node.
        let width = |asked: u32| Some(u64::from(asked)).filter(|&asked| asked <= self.nodes).unwrap_or(0);
        self.node_uses += match action {
            Action::Submit(request) => {
                self.jobs += request.job_count();
                let spread = request.tasks.into_iter().chain(request.gpus.map(|gpus| gpus.count)).min();
                let width = match (request.nodes, spread) {
                    (None, Some(most)) => self.nodes.min(most.into()),
                    (nodes, _) => width(nodes.unwrap_or(request.nodelist.len().max(1) as u32)),
                };
                self.widest_job = self.widest_job.max(width);
                request.job_count() * width
            }
            Action::Update(update) => {
                let width = update.nodes.map_or(0, width);
                self.widest_job = self.widest_job.max(width);
                width
            }
            Action::Requeue(_) | Action::Resume(_) => self.widest_job,
            _ if action.rebuilds() => self.nodes,
            _ => 0,
        };
        if let Action::AddNodes(group) = action {
            self.nodes += group.names.len() as u64;
        }
        if self.jobs > MAX_JOBS {
            Err(format!("the scenario submits more than {MAX_JOBS} jobs"))
        } else if self.node_uses > MAX_NODE_USES {
            Err(format!("the scenario's jobs and restarts take more than {MAX_NODE_USES} nodes together"))
        } else {
            Ok(())
        }
    }
}
