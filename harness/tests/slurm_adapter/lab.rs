//! A real cluster, driven in the words of a scenario file.

use std::process::Command;

use schedcheck::protocol::Remote;
use schedcheck_models::{
    Action, Cluster, JobState, JobView, Measure, NodeView, Observation, Promises, Reply, Seconds, Target,
    TargetError, UsageView,
};
use serde::de::DeserializeOwned;

pub const FOUR_NODES: &str = "nodes: [{names: 'n[1-4]', cpus: 4, memory: 4G}]";

pub fn yaml<T: DeserializeOwned>(text: &str) -> T {
    serde_saphyr::from_str(text).unwrap_or_else(|error| panic!("{text}: {error}"))
}

pub fn adapter() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_schedcheck"));
    command.arg("slurm-adapter");
    command
}

/// `fields` are those of a cluster, with commas between.
pub fn cluster(fields: &str) -> Cluster {
    yaml::<Cluster>(&format!("{{{fields}}}")).complete()
}

pub struct Lab {
    pub slurm: Remote,
    pub promises: Promises,
    pub shown: Observation,
}

impl Lab {
    pub fn try_start(mut slurm: Remote, fields: &str) -> Result<Lab, TargetError> {
        let (promises, shown) = slurm.start(&cluster(fields))?;
        Ok(Lab { slurm, promises, shown })
    }

    pub fn start(fields: &str) -> Lab {
        Lab::try_start(Remote::new(adapter), fields).unwrap()
    }

    /// Four nodes of four CPUs, and these other fields.
    pub fn with(fields: &str) -> Lab {
        Lab::start(&format!("{FOUR_NODES}, {fields}"))
    }

    fn step(&mut self, at: Seconds, actions: &[Action]) -> Vec<Reply> {
        let (replies, shown) = self.slurm.step(at, actions).unwrap();
        self.shown = shown;
        replies
    }

    /// Takes a step for each action.
    #[track_caller]
    pub fn play(&mut self, actions: &[&str]) {
        for action in actions {
            assert_eq!(self.step(Seconds::ZERO, &[yaml(action)]), [Reply::Accepted], "{action}");
        }
    }

    #[track_caller]
    pub fn together(&mut self, actions: &[&str]) {
        let replies =
            self.step(Seconds::ZERO, &actions.iter().map(|action| yaml(action)).collect::<Vec<_>>());
        assert!(replies.iter().all(Reply::is_accepted), "{replies:?}");
    }

    #[track_caller]
    pub fn refuses(&mut self, action: &str, words: &str) {
        let replies = self.step(Seconds::ZERO, &[yaml(action)]);
        assert!(
            matches!(&replies[0], Reply::Refused(cause) if cause.contains(words)),
            "{action}: {replies:?}"
        );
    }

    pub fn at(&mut self, time: &str) {
        self.step(yaml(time), &[]);
    }

    #[track_caller]
    pub fn job(&self, name: &str) -> &JobView {
        self.shown.jobs.iter().find(|job| job.job.as_str() == name).expect(name)
    }

    pub fn states<const N: usize>(&self, names: [&str; N]) -> [JobState; N] {
        names.map(|name| self.job(name).state)
    }

    #[track_caller]
    pub fn node(&self, name: &str) -> &NodeView {
        self.shown.nodes.iter().find(|node| node.node.as_str() == name).expect(name)
    }

    #[track_caller]
    pub fn usage(&self, scope: &str) -> &UsageView {
        self.shown.usage.iter().find(|usage| usage.scope == yaml(scope)).expect(scope)
    }

    #[track_caller]
    pub fn used(&self, scope: &str, measure: Measure) -> u64 {
        self.usage(scope).used[&measure]
    }

    pub fn complains_of(&self, kind: &str) -> bool {
        self.shown.complaints.iter().any(|complaint| complaint.kind == kind)
    }
}
