//! Runs a user's own checks through one history, and tells each breach once.

use std::sync::Arc;

use schedcheck_models::{Signature, Subject, Violation};

use super::waits::Waits;
use super::{Check, Checks, Rule, Sight, Tests};
use crate::catalog::Count;
use crate::invariants::scene::Scene;

struct Running {
    rule: Arc<Rule>,
    check: Box<dyn Check>,
    count: Count,
    /// The subjects that broke the rule in the moment before. Sorted.
    broken: Vec<Option<Subject>>,
}

#[derive(Default)]
pub(in crate::invariants) struct Watch {
    checks: Vec<Running>,
    waits: Waits,
    pub failure: Option<String>,
}

impl Watch {
    pub fn of(checks: &Checks) -> Watch {
        let begun = checks.0.iter().map(|(rule, new)| Running {
            rule: rule.clone(),
            check: new(),
            count: Count::default(),
            broken: Vec::new(),
        });
        Watch { checks: begun.collect(), ..Watch::default() }
    }

    pub fn counts(&self) -> Vec<(Arc<Rule>, Count)> {
        self.checks.iter().map(|own| (own.rule.clone(), own.count)).collect()
    }

    pub fn check(&mut self, scene: &Scene, violations: &mut Vec<Violation>) {
        if self.checks.is_empty() || self.failure.is_some() {
            return;
        }
        self.waits.follow(scene.world, scene.change);
        let sight = Sight { world: scene.world, change: scene.change, waits: &self.waits };
        for own in &mut self.checks {
            let mut tests = Tests::default();
            if let Err(cause) = own.check.check(&sight, &mut tests) {
                self.failure = Some(format!("the check {} has an error: {cause}", own.rule.id));
                return;
            }
            violations.extend(own.settle(scene, tests));
        }
    }
}

impl Running {
    /// All the subjects that begin to break the rule in one moment make one violation.
    fn settle(&mut self, scene: &Scene, Tests { applied, mut breaches }: Tests) -> Option<Violation> {
        self.count.applied += applied;
        // The order in which a check goes through a map must not decide what is reported.
        breaches.sort();
        breaches.dedup_by_key(|(subject, _)| *subject);
        let before = std::mem::replace(&mut self.broken, breaches.iter().map(|(own, _)| *own).collect());
        breaches.retain(|(subject, _)| before.binary_search(subject).is_err());
        let observed = breaches.first()?.1.clone();
        let subjects: Vec<Subject> = breaches.iter().filter_map(|(subject, _)| *subject).collect();
        self.count.violated += 1;
        Some(Violation {
            invariant: self.rule.id.clone(),
            signature: Signature {
                symptom: Violation::CUSTOM_SYMPTOM.into(),
                after: scene.occasions(),
                context: scene.context(&subjects),
            },
            step: None,
            time: scene.world.now,
            subjects,
            expected: self.rule.holds.clone(),
            observed,
            consequence: false,
            custom_severity: Some(self.rule.severity),
        })
    }
}
