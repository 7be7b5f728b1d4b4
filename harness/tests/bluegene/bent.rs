//! Plays a scenario on a Blue Gene that can be bent, and words its first violation.

use std::path::Path;

use schedcheck::{runner, scenario};
use schedcheck_models::*;
use schedcheck_reference::Reference;

/// The reference, with a fault or with changes to what goes into it and comes out of it.
pub struct Bent {
    pub inner: Reference,
    pub lacks: Option<Feature>,
    pub quirk: Option<&'static str>,
    pub config: fn(&mut BlueGene),
    pub action: fn(&mut Action),
    pub seen: fn(&mut Observation),
    pub crash_loses: Seconds,
}

pub fn sound() -> Bent {
    let (inner, crash_loses) = (Reference::new(None), Seconds::ZERO);
    Bent { inner, lacks: None, quirk: None, config: |_| {}, action: |_| {}, seen: |_| {}, crash_loses }
}

pub fn faulty(fault: &str) -> Bent {
    Bent { inner: Reference::new(Some(fault.parse().unwrap())), ..sound() }
}

impl Target for Bent {
    fn describe(&mut self) -> Result<Capabilities, TargetError> {
        let mut capabilities = self.inner.describe()?;
        capabilities.features.retain(|feature| Some(*feature) != self.lacks);
        capabilities.quirks.extend(self.quirk.map(String::from));
        Ok(capabilities)
    }

    fn start(&mut self, cluster: &Cluster) -> Result<(Promises, Observation), TargetError> {
        let mut cluster = cluster.clone();
        cluster.bluegene.as_deref_mut().into_iter().for_each(self.config);
        let (promises, seen) = self.inner.start(&cluster)?;
        Ok((Promises { crash_loses: self.crash_loses, ..promises }, seen))
    }

    fn step(&mut self, at: Seconds, actions: &[Action]) -> Result<(Vec<Reply>, Observation), TargetError> {
        let mut actions = actions.to_vec();
        actions.iter_mut().for_each(self.action);
        let (replies, mut seen) = self.inner.step(at, &actions)?;
        (self.seen)(&mut seen);
        Ok((replies, seen))
    }

    fn audit(&mut self, audit: &Audit) -> Result<Books, TargetError> {
        self.inner.audit(audit)
    }
}

/// `settings` are those of `bluegene`, and after a `|` those of the cluster. `;` parts the steps.
pub fn parse(midplanes: &str, settings: &str, steps: &str) -> Result<Scenario, String> {
    let (model, cpus) = if midplanes.starts_with("bgp") { ("p", 2048) } else { ("q", 8192) };
    let (own, others) = settings.split_once('|').unwrap_or((settings, ""));
    let nodes = format!("[{{names: \"{midplanes}\", cpus: {cpus}}}]");
    let steps: String = steps.split(';').map(|step| format!("\n  - {}", step.trim())).collect();
    let text = format!(
        "schema: 1\ncluster: {{nodes: {nodes}, bluegene: {{model: {model}, {own}}}, {others}}}\nsteps:{steps}\n"
    );
    scenario::parse(Path::new("case.yaml"), &text).map_err(|error| error.to_string())
}

/// The first violation, as `invariant: symptom`, or `none`.
pub fn first_of(mut target: Bent, scenario: &Scenario) -> String {
    let capabilities = target.describe().unwrap();
    let outcome = runner::play(&mut target, &capabilities, scenario, &mut |_| true);
    assert_eq!(outcome.error, None);
    let first = outcome.violations.first();
    first.map_or("none".into(), |first| format!("{}: {}", first.invariant, first.signature.symptom))
}

pub fn judged(target: Bent, midplanes: &str, settings: &str, steps: &str) -> String {
    first_of(target, &parse(midplanes, settings, steps).unwrap())
}

pub fn built_in(name: &str) -> Scenario {
    scenario::gather(&[name.into()]).unwrap().remove(0).scenario
}
