//! A target may show less than the reference, as far as it declares less.

use schedcheck::drive::{Campaign, Setup, fuzz};
use schedcheck_models::*;
use schedcheck_reference::Reference;
use schedcheck_reports::Finding;

type Withhold = fn(&mut Observation);

struct Reticent {
    reference: Reference,
    lacks: Option<Feature>,
    withhold: Withhold,
}

impl Reticent {
    fn shown<T>(&self, (answer, mut seen): (T, Observation)) -> (T, Observation) {
        (self.withhold)(&mut seen);
        (answer, seen)
    }
}

impl Target for Reticent {
    fn describe(&mut self) -> Result<Capabilities, TargetError> {
        let mut capabilities = self.reference.describe()?;
        capabilities.features.retain(|&feature| Some(feature) != self.lacks);
        Ok(capabilities)
    }

    fn start(&mut self, cluster: &Cluster) -> Result<(Promises, Observation), TargetError> {
        self.reference.start(cluster).map(|started| self.shown(started))
    }

    fn step(&mut self, at: Seconds, actions: &[Action]) -> Result<(Vec<Reply>, Observation), TargetError> {
        self.reference.step(at, actions).map(|stepped| self.shown(stepped))
    }

    fn audit(&mut self, audit: &Audit) -> Result<Books, TargetError> {
        self.reference.audit(audit)
    }
}

/// The first finding in 600 cases.
fn first_finding(lacks: Option<Feature>, withhold: Withhold) -> Option<Finding> {
    let new_target = move || -> Box<dyn Target> {
        Box::new(Reticent { reference: Reference::new(None), lacks, withhold })
    };
    let setup = Setup { fail_fast: true, ..Setup::new(&new_target) };
    let report = fuzz(&setup, &Campaign { seed: 1, cases: Some(600), ..Campaign::default() });
    assert!(report.cases > 0 && report.problems.is_empty(), "{:?}", report.problems);
    report.findings.into_iter().next()
}

#[track_caller]
fn assert_sound(lacks: Feature, withhold: Withhold) {
    let described = first_finding(Some(lacks), withhold)
        .map(|finding| (finding.violation, finding.cluster_lines, finding.step_lines));
    assert_eq!(described, None);
}

#[test]
fn a_target_without_counters_has_no_finding() {
    assert_sound(Feature::Counters, |seen| {
        seen.jobs.iter_mut().for_each(|job| job.shares.clear());
        seen.nodes.iter_mut().for_each(|node| node.used = Resources::default());
    });
}

#[test]
fn a_target_without_estimates_has_no_finding() {
    assert_sound(Feature::Estimates, |seen| {
        for job in seen.jobs.iter_mut().filter(|job| job.state == JobState::Pending) {
            (job.start, job.planned, job.block) = Default::default();
        }
    });
}

#[test]
fn a_target_that_declares_counters_must_show_usage() {
    let finding = first_finding(None, |seen| seen.usage.clear()).unwrap();
    let Violation { invariant, signature, .. } = finding.violation;
    assert_eq!((&*invariant, &*signature.symptom), ("counter.matches-jobs", "jobs too low"));
}
