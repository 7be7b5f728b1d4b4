//! Limits on what a short text can ask for, because two of its numbers multiply.

use schedcheck_models::{Action, Cluster};

const MAX_JOBS: u64 = 1_000_000;
const MAX_PARTITIONS: usize = 10_000;
const MAX_USERS_OF_ACCOUNTS: u64 = 1_000_000;
/// A case's history keeps each change to a node.
const MAX_NODE_USES: u64 = 10_000_000;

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
                let width = width(request.nodes.unwrap_or(request.nodelist.len().max(1) as u32));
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
