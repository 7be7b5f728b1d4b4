//! Random cases in which the controller's shortcuts are compared with the long way round.

use std::collections::BTreeMap;

use schedcheck_judge::{Choices, Generator, Judge, Moment};
use schedcheck_models::*;

use super::Controller;
use crate::Reference;

const CASES: u64 = 400;

/// Every view, as the observations so far leave it.
#[derive(Debug, Clone, Default, PartialEq)]
struct Picture {
    jobs: BTreeMap<Name, JobView>,
    nodes: BTreeMap<Name, NodeView>,
    partitions: BTreeMap<Name, PartitionView>,
    reservations: BTreeMap<Name, ReservationView>,
    licenses: BTreeMap<Name, LicenseView>,
    usage: BTreeMap<Scope, UsageView>,
}

impl Picture {
    fn of(controller: &mut Controller) -> Picture {
        let mut picture = Picture::default();
        picture.apply(controller.snapshot());
        picture
    }

    fn apply(&mut self, seen: Observation) {
        assert_eq!(seen.complaints, []);
        let gone = seen.gone.unwrap_or_default();
        self.jobs.retain(|name, _| !gone.jobs.contains(name));
        self.nodes.retain(|name, _| !gone.nodes.contains(name));
        self.partitions.retain(|name, _| !gone.partitions.contains(name));
        self.reservations.retain(|name, _| !gone.reservations.contains(name));
        self.jobs.extend(seen.jobs.into_iter().map(|view| (view.job, view)));
        self.nodes.extend(seen.nodes.into_iter().map(|view| (view.node, view)));
        self.partitions.extend(seen.partitions.into_iter().map(|view| (view.partition, view)));
        self.reservations.extend(seen.reservations.into_iter().map(|view| (view.reservation, view)));
        self.licenses.extend(seen.licenses.into_iter().map(|view| (view.license, view)));
        self.usage.extend(seen.usage.into_iter().map(|view| (view.scope, view)));
    }

    fn without_estimates(mut self) -> Picture {
        for job in self.jobs.values_mut().filter(|job| job.state == JobState::Pending) {
            (job.start, job.planned) = (None, Hostlist::default());
        }
        self
    }

    fn assert_is(&self, other: &Picture, case: u64) {
        for (name, job) in &self.jobs {
            assert_eq!(Some(job), other.jobs.get(name), "case {case}");
        }
        assert_eq!(self, other, "case {case}");
    }
}

/// Calls `check` after each step of each case, with what the deltas have shown.
fn in_random_cases(check: impl Fn(&mut Controller, &Picture, u64)) {
    let capabilities = Reference::new(None).describe().unwrap();
    for case in 0..CASES {
        let mut generator = Generator::new(Choices::for_case(1, case), &capabilities, None);
        let cluster = generator.cluster().clone().complete();
        let mut controller = Controller::new(cluster.clone(), Default::default()).unwrap();
        // The judge only keeps the world from which the generator draws.
        let mut judge = Judge::new(cluster, controller.promises(), &capabilities);
        judge.observe(Moment { actions: &[], replies: &[], observation: controller.snapshot() });
        let mut picture = Picture::of(&mut controller);
        while let Some(step) = generator.next_step(judge.world()) {
            let at = match step {
                Step::Advance(length) => controller.now + length,
                Step::At(time) => time,
                _ => controller.now,
            };
            let replies = controller.step(at, step.actions()).unwrap();
            let observation = controller.delta();
            picture.apply(observation.clone());
            judge.observe(Moment { actions: step.actions(), replies: &replies, observation });
            check(&mut controller, &picture, case);
        }
    }
}

#[test]
fn deltas_add_up_to_a_snapshot() {
    in_random_cases(|controller, picture, case| picture.assert_is(&Picture::of(controller), case));
}

/// A restart counts everything anew from the jobs, and its pass skips nothing.
#[test]
fn a_restart_finds_the_same_counters_and_no_job_to_start() {
    in_random_cases(|controller, _, case| {
        if controller.jobs.next_id() % 3 != 0 {
            return;
        }
        let before = Picture::of(controller);
        assert_eq!(controller.step(controller.now, &[Action::Restart]).unwrap(), [Reply::Accepted]);
        let after = Picture::of(controller);
        // A new plan may keep other nodes or another block, and so let another job pass.
        let is_replanned = |job: &JobView| {
            let old = &before.jobs[&job.job];
            job.state == JobState::Pending && (job.planned != old.planned || job.block != old.block)
        };
        if !after.jobs.values().any(is_replanned) {
            before.without_estimates().assert_is(&after.without_estimates(), case);
        }
    });
}
