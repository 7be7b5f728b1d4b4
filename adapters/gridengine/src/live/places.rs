//! The actions on nodes and partitions.

use schedcheck_models::{Cluster, Hostlist, Name, NodeGroup, PartitionUpdate, Reply, TargetError};

use super::{Live, insist};
use crate::names::{HOST, QUEUE};
use crate::read::queues::{self, Queues};
use crate::{Outcome, config};

const SECONDS_TO_BOOT: u64 = 10;

impl Live {
    /// Grid Engine would act on the hosts that it knows, and then report the others.
    pub(super) fn refuse_unknown(&mut self, nodes: &Hostlist) -> Outcome<Option<Reply>> {
        let unknown = nodes.iter().find(|&&name| self.cluster.node_names().all(|own| own != name));
        let ask =
            |&name| Ok(self.cell.run(&["qmod", "-d", &format!("*@{}", HOST.spell(name))], None)?.into());
        unknown.map(ask).transpose()
    }

    /// Disables or enables every queue instance of these hosts.
    pub(super) fn on_hosts(&mut self, option: &str, nodes: &Hostlist) -> Outcome<Reply> {
        if let Some(refusal) = self.refuse_unknown(nodes)? {
            return Ok(refusal);
        }
        let instances = nodes.iter().map(|&name| format!("*@{}", HOST.spell(name)));
        Ok(self
            .cell
            .run(&Vec::from_iter(["qmod".into(), option.into()].into_iter().chain(instances)), None)?
            .into())
    }

    pub(super) fn down(&mut self, nodes: &Hostlist) -> Outcome<Reply> {
        if let Some(refusal) = self.refuse_unknown(nodes)? {
            return Ok(refusal);
        }
        // But for its first lost host, the master looks up `reschedule_unknown` only while its configuration is new.
        insist(self.reconfigure(&[])?)?;
        for host in nodes.iter().map(|&name| HOST.spell(name)) {
            self.cell.kill_host(&host)?;
        }
        Ok(Reply::Accepted)
    }

    pub(super) fn resume_nodes(&mut self, nodes: &Hostlist) -> Outcome<Reply> {
        if let Some(refusal) = self.refuse_unknown(nodes)? {
            return Ok(refusal);
        }
        let dead: Hostlist =
            nodes.iter().copied().filter(|&name| self.cell.pid_of(&HOST.spell(name)).is_none()).collect();
        if !dead.is_empty() {
            // They stay disabled until all have come, so that no job goes to whichever is first.
            insist(self.on_hosts("-d", &dead)?)?;
            let until = self.cell.now() + SECONDS_TO_BOOT;
            dead.iter().try_for_each(|&name| self.cell.launch(&HOST.spell(name)))?;
            self.await_hosts(until)?;
        }
        self.on_hosts("-e", nodes)
    }

    /// Makes the queues those of `cluster`, up to the first that Grid Engine refuses.
    fn change_queues(&mut self, cluster: Cluster) -> Outcome<Reply> {
        let texts = |cluster: &Cluster| {
            let queues =
                cluster.partitions.iter().map(|own| config::queue(&self.queue_template, cluster, own));
            Vec::from_iter(queues.chain([config::hosts_queue(&self.queue_template, cluster)]))
        };
        let (old, new) = (texts(&self.cluster), texts(&cluster));
        let hosts = Queues::read(&self.read_xml(&queues::COMMAND)?).hosts;
        for text in new.iter().filter(|text| !old.contains(text)) {
            if let refusal @ Reply::Refused(_) = self.configure("-Mq", "object", text)? {
                return Ok(refusal);
            }
        }
        self.cluster = cluster;
        // A drained host's new queue instances are enabled.
        let is_drained =
            |name: &Name| hosts.get(name).is_some_and(|host| host.states.iter().all(|own| own.contains('d')));
        let drained: Hostlist = self.cluster.node_names().filter(is_drained).collect();
        if drained.is_empty() { Ok(Reply::Accepted) } else { self.on_hosts("-d", &drained) }
    }

    pub(super) fn add_nodes(&mut self, group: &NodeGroup) -> Outcome<Reply> {
        let before = self.cluster.clone();
        self.cluster.nodes.push(group.clone());
        self.declare_complexes()?;
        self.declare_hosts(group)?;
        let after = std::mem::replace(&mut self.cluster, before);
        insist(self.change_queues(after)?)?;
        self.resume_nodes(&group.names)
    }

    pub(super) fn remove_nodes(&mut self, nodes: &Hostlist) -> Outcome<Reply> {
        if self
            .read_reservations()?
            .iter()
            .any(|view| view.nodes.names.iter().any(|name| nodes.contains(name)))
        {
            return Err(TargetError::Unsupported(
                "Grid Engine cannot take a host out of a reservation".into(),
            ));
        }
        if let refusal @ Reply::Refused(_) = self.down(nodes)? {
            return Ok(refusal);
        }
        // Its jobs must have left before a host can go.
        self.cell.come_to_rest()?;
        let mut cluster = self.cluster.clone();
        let listed = cluster.partitions.iter_mut().filter_map(|partition| partition.nodes.as_mut());
        for names in cluster.nodes.iter_mut().map(|group| &mut group.names).chain(listed) {
            *names = names.iter().copied().filter(|name| !nodes.contains(name)).collect();
        }
        insist(self.change_queues(cluster)?)?;
        insist(self.cell.run(&["qconf", "-de", &HOST.list(nodes.iter(), ",")], None)?.into())?;
        Ok(Reply::Accepted)
    }

    pub(super) fn update_partition(&mut self, update: &PartitionUpdate) -> Outcome<Reply> {
        let mut cluster = self.cluster.clone();
        let Some(partition) = cluster.partitions.iter_mut().find(|own| own.name == update.name) else {
            return Ok(self.cell.run(&["qconf", "-sq", &QUEUE.spell(update.name)], None)?.into());
        };
        if let Some(refusal) = self.refuse_unknown(&update.nodes.clone().unwrap_or_default())? {
            return Ok(refusal);
        }
        partition.nodes = update.nodes.clone().or(partition.nodes.take());
        partition.max_time = update.max_time.or(partition.max_time);
        partition.state = update.state.unwrap_or(partition.state);
        self.change_queues(cluster)
    }
}
