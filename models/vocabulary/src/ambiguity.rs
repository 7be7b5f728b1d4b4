//! The requests that no scenario may have, because schedulers read them in different ways.

use super::{Bytes, Constraint, Gpus, Request, Seconds, those};

impl Request {
    /// The first reason why this is such a request, after a key whose removal ends that reason.
    pub fn ambiguity(&self) -> Option<(&'static str, String)> {
        self.has_shape().then(|| self.zero().or_else(|| self.rivals()).or_else(|| self.misfit()))?
    }

    fn zero(&self) -> Option<(&'static str, String)> {
        let mut zeros = those([
            ("nodes", self.nodes == Some(0)),
            ("cpus", self.cpus == Some(0)),
            ("memory", self.memory == Some(Bytes::ZERO)),
            ("tasks", self.tasks == Some(0)),
            ("tasks_per_node", self.tasks_per_node == Some(0)),
            ("cpus_per_task", self.cpus_per_task == Some(0)),
            ("memory_per_cpu", self.memory_per_cpu == Some(Bytes::ZERO)),
            ("memory_per_gpu", self.memory_per_gpu == Some(Bytes::ZERO)),
            ("switches", self.switches == Some(0)),
            ("switch_wait", self.switch_wait == Some(Seconds::ZERO)),
        ]);
        zeros.next().map(|key| (key, format!("`{key}` is zero; leave it out")))
    }

    fn gpu_keys(&self) -> [(&'static str, bool); 4] {
        [
            (
                "gres",
                self.gres.keys().any(|kind| kind.as_str().split(':').next() == Some(Gpus::name().as_str())),
            ),
            ("gpus", self.gpus.is_some()),
            ("gpus_per_node", self.gpus_per_node.is_some()),
            ("gpus_per_task", self.gpus_per_task.is_some()),
        ]
    }

    fn rivals(&self) -> Option<(&'static str, String)> {
        let cpus = ("cpus", self.cpus.is_some());
        let sets: [(&str, &[(&'static str, bool)]); 5] = [
            (
                "memory",
                &[
                    ("memory", self.memory.is_some()),
                    ("memory_per_cpu", self.memory_per_cpu.is_some()),
                    ("memory_per_gpu", self.memory_per_gpu.is_some()),
                ],
            ),
            ("GPUs", &self.gpu_keys()),
            ("CPUs", &[("tasks", self.tasks.is_some()), cpus]),
            ("CPUs", &[("tasks_per_node", self.tasks_per_node.is_some()), cpus]),
            ("CPUs", &[("cpus_per_task", self.cpus_per_task.is_some()), cpus]),
        ];
        sets.into_iter().find_map(|(what, keys)| {
            let mut given = keys.iter().filter(|(_, is_given)| *is_given).map(|(key, _)| *key);
            let (first, second) = (given.next()?, given.next()?);
            Some((second, format!("`{first}` and `{second}` both ask for {what}; give one")))
        })
    }

    fn misfit(&self) -> Option<(&'static str, String)> {
        let has_gpus = self.gpu_keys().iter().any(|(_, is_given)| *is_given);
        let gpus = self.gpus.map(|gpus| u64::from(gpus.count));
        let tasks = self.tasks.map(u64::from);
        let least_nodes = self.nodes.map_or(self.nodelist.len().max(1) as u64, u64::from);
        let width = if self.nodes.is_some() { "nodes" } else { "nodelist" };
        let most_nodes = self.nodes.map(u64::from).or(gpus);
        let room = most_nodes.zip(self.tasks_per_node).map(|(nodes, each)| nodes * u64::from(each));
        let counted = match &self.constraint {
            Some(Constraint::Counted(counts)) => {
                Some(counts.iter().map(|&(_, count)| u64::from(count)).sum())
            }
            _ => None::<u64>,
        };
        let rules = [
            ("memory_per_gpu", self.memory_per_gpu.is_some() && !has_gpus, "`memory_per_gpu` needs GPUs"),
            ("enforce_binding", self.enforce_binding && !has_gpus, "`enforce_binding` needs GPUs"),
            (
                "gpus_per_task",
                self.gpus_per_task.is_some() && self.tasks.or(self.tasks_per_node).is_none(),
                "`gpus_per_task` needs `tasks` or `tasks_per_node`",
            ),
            (
                "switch_wait",
                self.switch_wait.is_some() && self.switches.is_none(),
                "`switch_wait` needs `switches`",
            ),
            (width, tasks.is_some_and(|tasks| tasks < least_nodes), "the job has more nodes than `tasks`"),
            (width, gpus.is_some_and(|gpus| gpus < least_nodes), "the job has more nodes than `gpus`"),
            (
                "tasks_per_node",
                tasks.zip(room).is_some_and(|(tasks, room)| tasks > room),
                "the job has more `tasks` than `tasks_per_node` allows on its nodes",
            ),
            (
                "constraint",
                counted.is_some() && (tasks.or(gpus).is_some() || self.switches.is_some()),
                "a constraint with counts cannot go with `tasks`, `gpus` or `switches`",
            ),
            (
                "constraint",
                counted.is_some_and(|counted| counted > least_nodes),
                "the counts of the constraint add up to more than the job's `nodes`",
            ),
        ];
        rules.into_iter().find(|(_, is_broken, _)| *is_broken).map(|(key, _, cause)| (key, cause.into()))
    }
}
