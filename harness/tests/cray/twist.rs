//! Plays steps on a small Cray whose answers can be twisted.

use std::path::Path;

use schedcheck::{runner, scenario};
use schedcheck_models::*;
use schedcheck_reference::Reference;

/// The reference, with some of what it says changed.
#[derive(Clone, Copy)]
pub struct Twist {
    pub fault: Option<&'static str>,
    pub lacks: &'static [Feature],
    pub quirk: Option<&'static str>,
    pub promise: fn(&mut Promises),
    pub show: fn(&mut Observation),
}

pub const SOUND: Twist = Twist { fault: None, lacks: &[], quirk: None, promise: |_| {}, show: |_| {} };

pub fn faulty(fault: &'static str) -> Twist {
    Twist { fault: Some(fault), ..SOUND }
}

pub fn showing(show: fn(&mut Observation)) -> Twist {
    Twist { show, ..SOUND }
}

struct Twisted(Twist, Reference);

impl Target for Twisted {
    fn describe(&mut self) -> Result<Capabilities, TargetError> {
        let mut capabilities = self.1.describe()?;
        capabilities.features.retain(|feature| !self.0.lacks.contains(feature));
        capabilities.quirks.extend(self.0.quirk.map(String::from));
        Ok(capabilities)
    }

    fn start(&mut self, cluster: &Cluster) -> Result<(Promises, Observation), TargetError> {
        let (mut promises, observation) = self.1.start(cluster)?;
        (self.0.promise)(&mut promises);
        Ok((promises, observation))
    }

    fn step(&mut self, at: Seconds, actions: &[Action]) -> Result<(Vec<Reply>, Observation), TargetError> {
        let (replies, mut observation) = self.1.step(at, actions)?;
        (self.0.show)(&mut observation);
        Ok((replies, observation))
    }
}

pub fn parse(steps: &str) -> Result<Scenario, String> {
    let cluster =
        "{nodes: [{names: 'n[0-1]', cpus: 2}], users: [ann, bob], accounts: [{name: main}], pools: [
        {name: p, granularity: 1G, granules: 4}, {name: more, granularity: 1G, granules: 8, surplus: 1}]}";
    let steps: String = steps.split(';').map(|step| format!("\n  - {}", step.trim())).collect();
    let text = format!("schema: 1\ncluster: {cluster}\nsteps:{steps}\n");
    scenario::parse(Path::new("test.yaml"), &text).map_err(|error| error.to_string())
}

impl Twist {
    pub fn lagging(self) -> Twist {
        Twist { promise: |promises| promises.buffer_lag = Seconds(100), ..self }
    }

    pub fn declaring(self, quirk: &'static str) -> Twist {
        Twist { quirk: Some(quirk), ..self }
    }

    pub fn target(self) -> Box<dyn Target> {
        Box::new(Twisted(self, Reference::new(self.fault.map(|name| name.parse().unwrap()))))
    }

    pub fn violations(self, scenario: &Scenario) -> Vec<Violation> {
        let mut target = self.target();
        let capabilities = target.describe().unwrap();
        let outcome = runner::play(&mut *target, &capabilities, scenario, &mut |_| false);
        assert_eq!((outcome.error, outcome.skipped), (None, Vec::new()));
        outcome.violations
    }

    pub fn trips(self, invariant: &str, steps: &str) -> bool {
        self.violations(&parse(steps).unwrap()).iter().any(|found| found.invariant.starts_with(invariant))
    }

    /// The steps pass with `inside` in the place of `?`, and fail with `outside`.
    #[track_caller]
    pub fn edge(self, invariant: &str, steps: &str, inside: &str, outside: &str) {
        let trips = [inside, outside].map(|part| self.trips(invariant, &steps.replace('?', part)));
        assert_eq!(trips, [false, true], "{invariant}: {steps}");
    }
}
