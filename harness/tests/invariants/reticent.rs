//! A sound target that declares and shows less than the reference gets no finding either.

use schedcheck::drive::{Campaign, Setup, fuzz};
use schedcheck_models::*;
use schedcheck_reference::Reference;

struct Reticent {
    reference: Reference,
    lacks: Feature,
}

impl Reticent {
    fn withhold(&self, mut seen: Observation) -> Observation {
        if self.lacks == Feature::Counters {
            seen.jobs.iter_mut().for_each(|job| job.shares.clear());
            seen.nodes.iter_mut().for_each(|node| node.used = Resources::default());
        } else {
            for job in seen.jobs.iter_mut().filter(|job| job.state == JobState::Pending) {
                (job.start, job.planned, job.block) = Default::default();
            }
        }
        seen
    }
}

impl Target for Reticent {
    fn describe(&mut self) -> Result<Capabilities, TargetError> {
        let mut capabilities = self.reference.describe()?;
        capabilities.features.remove(&self.lacks);
        Ok(capabilities)
    }

    fn start(&mut self, cluster: &Cluster) -> Result<(Promises, Observation), TargetError> {
        self.reference.start(cluster).map(|(promises, seen)| (promises, self.withhold(seen)))
    }

    fn step(&mut self, at: Seconds, actions: &[Action]) -> Result<(Vec<Reply>, Observation), TargetError> {
        self.reference.step(at, actions).map(|(replies, seen)| (replies, self.withhold(seen)))
    }

    fn audit(&mut self, audit: &Audit) -> Result<Books, TargetError> {
        self.reference.audit(audit)
    }
}

#[test]
fn a_target_without_counters_or_estimates_has_no_finding() {
    let mut found = Vec::new();
    for lacks in [Feature::Counters, Feature::Estimates] {
        let new_target =
            move || -> Box<dyn Target> { Box::new(Reticent { reference: Reference::new(None), lacks }) };
        let report =
            fuzz(&Setup::new(&new_target), &Campaign { seed: 1, cases: Some(600), ..Campaign::default() });
        assert_eq!((report.cases, &report.problems[..]), (600, &[][..]));
        for finding in report.findings {
            let Violation { invariant, expected, observed, .. } = finding.violation;
            let scenario = [finding.cluster_lines, finding.step_lines].concat().join("\n");
            found.push(format!("without {lacks}, {invariant}: {expected}, but {observed}\n{scenario}"));
        }
    }
    assert!(found.is_empty(), "{}", found.join("\n\n"));
}
