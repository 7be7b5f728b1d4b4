//! The audits of a history with gaps. Each is of one job, node or hour, so that a month need not be kept whole.

use std::collections::BTreeMap;

use super::Auditor;
use super::events::period_of;
use super::expected::Expected;
use super::review::Review;
use super::span::Bounds;
use crate::JobId;
use crate::invariants::Judge;
use crate::invariants::scene::Scene;
use schedcheck_models::{Audit, Books, JobRecord, Name, NodeEvent, Period, Rollup, Violation};

impl Auditor {
    pub fn follow_history(&mut self, scene: &Scene) {
        self.history.follow(scene);
    }

    pub fn forget_jobs(&mut self, jobs: &[JobId]) {
        jobs.iter().for_each(|id| drop(self.history.runs.careers.remove(id)));
    }
}

impl Judge {
    /// No entry counts as the consequence of another, as the records may hold weeks between the two.
    fn review(&mut self, check: impl FnOnce(&mut Review)) -> Vec<Violation> {
        let mut review = Review {
            world: &self.world,
            history: &self.accounting.history,
            audit: &Audit::default(),
            books: &Books::default(),
            wrong: &mut BTreeMap::new(),
            verdicts: &mut self.verdicts,
            violations: Vec::new(),
        };
        check(&mut review);
        let found = Vec::from_iter(review.violations.into_iter().map(|(_, violation)| violation));
        found.iter().flat_map(|own| &own.subjects).for_each(|entry| self.verdicts.tainted.lift(entry));
        found
    }

    /// All the records of a job, at the latest in the moment in which it has gone.
    pub fn audit_job(&mut self, job: Name, records: &[JobRecord]) -> Vec<Violation> {
        self.review(|review| review.check_records_of(job, &Vec::from_iter(records)))
    }

    /// All the events of a node, once the history has ended.
    pub fn audit_node(&mut self, node: Name, events: &[NodeEvent]) -> Vec<Violation> {
        self.review(|review| review.check_events_of(node, events.iter().map(period_of).collect()))
    }

    /// Whether the hour has no more time than is possible. `used` is what was allocated or down in it.
    pub fn audit_hour(&mut self, hour: Period, used: u64, rollup: &Rollup) -> Vec<Violation> {
        self.review(|review| {
            // The hour's jobs have gone, so the history can give only its outages and reservations.
            let is_wrong = !rollup.complaints.is_empty();
            let known = is_wrong.then(|| Expected::of_hour(review.history, review.world, hour));
            let expected = Expected {
                reported: Bounds::exactly(rollup.reported),
                allocated: Bounds::exactly(used),
                context: known.map(|known| known.context).unwrap_or_default(),
                ..Expected::default()
            };
            review.check_possible(hour, &expected, rollup);
        })
    }
}
