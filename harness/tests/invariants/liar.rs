//! A target that is the reference, but for what it says in the last moment of a scenario.

use std::collections::BTreeMap;
use std::path::Path;

use schedcheck::runner::{self, Outcome};
use schedcheck_models::*;
use schedcheck_reference::{Fault, Reference};

/// Everything that the target says in one moment.
#[derive(Clone, Default)]
pub struct Said {
    pub replies: Vec<Reply>,
    pub jobs: BTreeMap<Name, JobView>,
    nodes: BTreeMap<Name, NodeView>,
    partitions: BTreeMap<Name, PartitionView>,
    pub reservations: BTreeMap<Name, ReservationView>,
    licenses: BTreeMap<Name, LicenseView>,
    usage: BTreeMap<Scope, UsageView>,
}

impl Said {
    pub fn job(&mut self, name: &str) -> &mut JobView {
        self.jobs.get_mut(&name.into()).unwrap()
    }

    pub fn node(&mut self, name: &str) -> &mut NodeView {
        self.nodes.get_mut(&name.into()).unwrap()
    }

    fn follow(&mut self, observation: Observation) {
        let gone = observation.gone.unwrap_or_default();
        self.jobs.retain(|name, _| !gone.jobs.contains(name));
        self.nodes.retain(|name, _| !gone.nodes.contains(name));
        self.reservations.retain(|name, _| !gone.reservations.contains(name));
        self.jobs.extend(observation.jobs.into_iter().map(|view| (view.job, view)));
        self.nodes.extend(observation.nodes.into_iter().map(|view| (view.node, view)));
        self.partitions.extend(observation.partitions.into_iter().map(|view| (view.partition, view)));
        self.reservations.extend(observation.reservations.into_iter().map(|view| (view.reservation, view)));
        self.licenses.extend(observation.licenses.into_iter().map(|view| (view.license, view)));
        self.usage.extend(observation.usage.into_iter().map(|view| (view.scope, view)));
    }

    fn snapshot(self, now: Seconds) -> (Vec<Reply>, Observation) {
        let mut snapshot = Observation { now, ..Observation::default() };
        snapshot.jobs.extend(self.jobs.into_values());
        snapshot.nodes.extend(self.nodes.into_values());
        snapshot.partitions.extend(self.partitions.into_values());
        snapshot.reservations.extend(self.reservations.into_values());
        snapshot.licenses.extend(self.licenses.into_values());
        snapshot.usage.extend(self.usage.into_values());
        (self.replies, snapshot)
    }
}

pub struct Trial<'a> {
    scenario: Scenario,
    fault: Option<Fault>,
    promise: fn(&mut Promises),
    lie: &'a dyn Fn(&mut Said),
    /// How many of the last moments have the lie.
    lying_moments: u64,
}

/// `cluster` is the inside of a flow map, and `steps` has one step a line.
pub fn trial<'a>(cluster: &str, steps: &[&str]) -> Trial<'a> {
    let text = format!("schema: 1\ncluster: {{{cluster}}}\nsteps:\n  - {}\n", steps.join("\n  - "));
    let scenario =
        schedcheck::scenario::parse(Path::new("trial"), &text).unwrap_or_else(|error| panic!("{error}"));
    Trial { scenario, fault: None, promise: |_| {}, lie: &|_| {}, lying_moments: 1 }
}

impl<'a> Trial<'a> {
    pub fn with_fault(self, name: &str) -> Self {
        Trial { fault: Some(name.parse().unwrap()), ..self }
    }

    pub fn promising(self, promise: fn(&mut Promises)) -> Self {
        Trial { promise, ..self }
    }

    pub fn lying(self, lying_moments: u64, lie: &'a dyn Fn(&mut Said)) -> Self {
        Trial { lie, lying_moments, ..self }
    }

    pub fn outcome(&self) -> Outcome {
        let play = |honest_moments| {
            let mut liar = Liar {
                trial: self,
                reference: Reference::new(self.fault),
                truth: Said::default(),
                honest_moments,
            };
            let capabilities = liar.describe().unwrap();
            runner::play(&mut liar, &capabilities, &self.scenario, &mut |_| false)
        };
        play(play(u64::MAX).steps.saturating_sub(self.lying_moments))
    }

    /// The invariants of the findings, with spaces between.
    pub fn findings(&self) -> String {
        let violations = self.outcome().violations.into_iter().filter(|violation| !violation.consequence);
        violations.map(|violation| violation.invariant).collect::<Vec<_>>().join(" ")
    }
}

struct Liar<'a> {
    trial: &'a Trial<'a>,
    reference: Reference,
    truth: Said,
    honest_moments: u64,
}

impl Target for Liar<'_> {
    fn describe(&mut self) -> Result<Capabilities, TargetError> {
        self.reference.describe()
    }

    fn start(&mut self, cluster: &Cluster) -> Result<(Promises, Observation), TargetError> {
        let (mut promises, observation) = self.reference.start(cluster)?;
        (self.trial.promise)(&mut promises);
        self.truth.follow(observation.clone());
        Ok((promises, observation))
    }

    fn step(&mut self, at: Seconds, actions: &[Action]) -> Result<(Vec<Reply>, Observation), TargetError> {
        let (replies, observation) = self.reference.step(at, actions)?;
        let now = observation.now;
        self.truth.follow(observation);
        let mut said = Said { replies, ..self.truth.clone() };
        match self.honest_moments.checked_sub(1) {
            Some(left) => self.honest_moments = left,
            None => (self.trial.lie)(&mut said),
        }
        Ok(said.snapshot(now))
    }
}

pub const TWO_NODES: &str = "nodes: [{names: 'n[0-1]', cpus: 2}]";
pub const FILL: &str = "submit: {job: a, nodes: 2, exclusive: true}";
pub const WAIT: &str = "submit: {job: b, exclusive: true}";

pub fn with(settings: &str) -> String {
    format!("{TWO_NODES}, {settings}")
}
