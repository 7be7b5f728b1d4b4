//! Under `MaxNodeCount`, nodes come and go while the controller runs: a new one registers by itself.

use schedcheck_models::{Action, Hostlist, Name, NodeGroup, Reply, TargetError};

use super::Live;
use super::actions::reply;
use crate::Outcome;
use crate::command::CommandLine;
use crate::config::{Registry, hardware};

/// Whether it has only CPUs and memory.
fn is_plain(group: &NodeGroup) -> bool {
    *group == NodeGroup { cpus: group.cpus, memory: group.memory, ..NodeGroup::new(group.names.clone()) }
}

impl Live {
    /// Whether the action adds or removes such nodes. `registry` is the one that will follow it.
    pub(super) fn mark_dynamic(&self, action: &Action, registry: &mut Registry) -> Outcome<bool> {
        let dynamic =
            |nodes: &Hostlist| nodes.iter().filter(|node| self.registry.dynamic.contains(node)).count();
        match action {
            // The files would have to declare their GRES and their switches beforehand.
            Action::AddNodes(group)
                if self.sets("MaxNodeCount")
                    && self.install.dialect.has_dynamic_ports
                    && !self.sets("TopologyPlugin")
                    && self.cluster.switches.is_empty()
                    && is_plain(group) =>
            {
                registry.dynamic.extend(group.names.iter());
                Ok(true)
            }
            Action::RemoveNodes(nodes) if dynamic(nodes) > 0 => {
                registry.dynamic.retain(|node| !nodes.contains(node));
                let is_mixed = dynamic(nodes) < nodes.len();
                if is_mixed {
                    Err(TargetError::Unsupported("Slurm removes dynamic and declared nodes apart".into()))
                } else {
                    Ok(true)
                }
            }
            Action::UpdatePartition(update)
                if update.nodes.as_ref().is_some_and(|nodes| dynamic(nodes) > 0) =>
            {
                Err(TargetError::Unsupported("slurm.conf cannot name a dynamic node in a partition".into()))
            }
            _ => Ok(false),
        }
    }

    /// The further words with which the node's daemon starts.
    pub(super) fn dynamic_options(&mut self, node: Name) -> Vec<String> {
        let group = self.cluster.nodes.iter().find(|group| group.names.contains(&node));
        let Some(group) = group.filter(|_| self.registry.dynamic.contains(&node)) else { return Vec::new() };
        let (shape, port) = (hardware(group), self.registry.port(node));
        vec!["-Z".into(), "--conf".into(), format!("{shape} Port={port} NodeAddr=127.0.0.1")]
    }

    pub(super) fn delete_dynamic(&mut self, nodes: &Hostlist) -> Outcome<Reply> {
        let line =
            CommandLine { program: "scontrol", words: vec!["delete".into(), format!("NodeName={nodes}")] };
        let answer = reply(&self.run(&line, None)?);
        if answer.is_accepted() {
            nodes.iter().try_for_each(|&node| self.scrap(node))?;
        }
        Ok(answer)
    }
}
