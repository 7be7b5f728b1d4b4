//! What an administrator's step changes in slurm.conf, or in the limits.

use schedcheck_models::{Action, Cluster, Hostlist, NameSet, PartitionUpdate};

/// The cluster that the configuration must describe after the action.
pub fn after(action: &Action, cluster: &Cluster) -> Cluster {
    let mut next = cluster.clone();
    match action {
        Action::UpdatePartition(PartitionUpdate { name, nodes, tier, max_time, state, slurm: _ }) => {
            if let Some(line) = next.partitions.iter_mut().find(|partition| partition.name == *name) {
                line.nodes = nodes.as_ref().or(line.nodes.as_ref()).cloned();
                line.tier = tier.unwrap_or(line.tier);
                line.max_time = max_time.or(line.max_time);
                line.state = state.unwrap_or(line.state);
            }
        }
        Action::RemovePartition(name) => next.partitions.retain(|partition| partition.name != *name),
        Action::AddNodes(group) => next.nodes.push(group.clone()),
        Action::RemoveNodes(names) => {
            let gone: NameSet = names.iter().copied().collect();
            let rest = |list: &Hostlist| list.iter().filter(|node| !gone.contains(node)).copied().collect();
            next.partitions.iter_mut().for_each(|line| line.nodes = line.nodes.as_ref().map(rest));
            next.nodes.iter_mut().for_each(|line| line.names = rest(&line.names));
            next.nodes.retain(|line| !line.names.is_empty());
        }
        Action::SetLimits(update) => {
            for qos in next.qos.iter_mut().filter(|qos| Some(qos.name) == update.qos) {
                qos.group.extend(&update.group);
                qos.per_user.extend(&update.per_user);
                qos.per_account.extend(&update.per_account);
                qos.per_job.extend(&update.per_job);
            }
            for account in next.accounts.iter_mut().filter(|account| Some(account.name) == update.account) {
                account.group.extend(&update.group);
                account.per_user.extend(&update.per_user);
                account.per_job.extend(&update.per_job);
            }
        }
        _ => {}
    }
    next
}
