//! A history with gaps, as a cluster's own records give one. It has the same checks, as far as records can feed them.
//!
//! Whoever made the history knows where its gaps are, and says so with [`Judge::excuse`] and [`Judge::lose_track`].

use super::reading::Reading;
use super::scene::Scene;
use super::{Judge, alloc, counter, violations};
use crate::Moment;
use crate::catalog::{Excuse, Field, Gap, Id, Invariant, Symptom};
use crate::world::Change;
use schedcheck_models::{Bytes, Measure, Name, Subject, Violation};

/// The others need counters, refusals or commands that no record has.
const JUDGED: [Id; 11] = [
    Id::NoSlip,
    Id::Kept,
    Id::Order,
    Id::NoUnderflow,
    Id::Capacity,
    Id::TimeLimit,
    Id::Width,
    Id::Records,
    Id::Events,
    Id::Possible,
    Id::Alive,
];

/// The end that a running job shows is worked out from its record, so only an overrun says anything.
pub(super) fn is_judged(id: Id, symptom: &Symptom) -> bool {
    JUDGED.contains(&id) && (id != Id::TimeLimit || *symptom == Symptom::RunsPastItsLimit)
}

impl Invariant {
    pub fn is_judged_from_records(&self) -> bool {
        JUDGED.contains(&self.key)
    }
}

impl Judge {
    /// Its moments go to [`Judge::observe_records`].
    pub fn with_gaps(mut self) -> Judge {
        (self.world.has_gaps, self.verdicts.has_gaps) = (true, true);
        self
    }

    /// Unless the moment `shows_plan`, the expected starts in its views are those of an earlier one.
    pub fn observe_records(&mut self, mut moment: Moment, shows_plan: bool) -> Vec<Violation> {
        self.accounting.forget_jobs(&self.world.departed);
        self.world.plan_is_stale = !shows_plan;
        self.world.absorb((moment.actions, moment.replies), &mut moment.observation, &mut self.change);
        let scene = &Scene::new(&self.world, &self.change, moment.actions, moment.replies);
        let verdicts = &mut self.verdicts;
        verdicts.check(Id::Alive, &[], Ok(()));
        self.time_limits.check(scene, verdicts);
        counter::check_complaints(scene, verdicts);
        alloc::check_capacity(scene, verdicts);
        self.plan.check_claims(scene, verdicts);
        self.accounting.follow_history(scene);
        let mut found = violations(scene, verdicts);
        self.custom.check(scene, &mut found);
        found
    }

    /// Takes a violation back, if it is of an invariant that the gap excuses. A plan is then followed anew.
    pub fn excuse(&mut self, violation: &Violation, gap: Gap) -> bool {
        let id = Id::named(&violation.invariant).filter(|id| Excuse::from(gap).ids().contains(id));
        let Some(id) = id.filter(|_| self.world.has_gaps) else { return false };
        self.world.excuses_from(id, gap);
        self.verdicts.tally.of(id).violated -= u64::from(!violation.consequence);
        // A job that is overdue would be so again at every moment.
        if id != Id::TimeLimit {
            violation.subjects.iter().for_each(|subject| self.verdicts.tainted.lift(subject));
        }
        if id.is_of_plan() {
            self.plan.drop_claims(|job| violation.subjects.contains(&self.world.jobs[job].subject()));
        }
        true
    }

    /// Something has happened that may move any start.
    pub fn lose_track(&mut self) {
        let world = &self.world;
        self.plan.drop_claims(|_| world.has_gaps && world.excuses_from(Id::NoSlip, Gap::Change));
    }

    /// What a job asked for of something, and what its record says that it got. Without a `measure` it is a buffer.
    ///
    /// A job may get more or less than it asked for, so only a wrap is a violation. Memory is in mebibytes.
    pub fn check_size(
        &mut self,
        job: Name,
        measure: Option<Measure>,
        asked: u64,
        given: u64,
    ) -> Vec<Violation> {
        let (subject, change) = (Subject::Job(job), Change::default());
        let scene = &Scene::new(&self.world, &change, &[], &[]);
        let field = match measure {
            None => Field::Size,
            Some(Measure::Memory) => Field::Memory,
            Some(Measure::Gres(_)) => Field::Gres,
            Some(Measure::License(_)) => Field::Licenses,
            Some(Measure::Nodes) => Field::NodeCount,
            Some(_) => Field::Cpus,
        };
        let verdicts = &mut self.verdicts;
        if asked % (1 << 32) == given {
            let mut reading = Reading::of(subject);
            match measure {
                None => reading.size(field, Bytes(asked), Bytes(given)),
                Some(_) => reading.count(field, asked, given),
            }
            reading.report(scene, Id::ReadsBack, verdicts);
        } else if let Some(measure) = measure {
            counter::check_for_wrap(subject, measure, asked, given, verdicts);
        }
        violations(scene, verdicts)
    }
}
