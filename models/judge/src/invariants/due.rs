//! `job.due`: what the clock or the job's own state calls for happens, whatever else the job waits for. Also the
//! part of `node.service` by which a silent node is heard from again.
//!
//! A target need not stop within a jump of the clock, so the wait is counted from when a duty was first seen.

use std::collections::{BTreeMap, BTreeSet};

use super::eligible::{is_surely_met, least_limit, may_be_met};
use super::possible::could_run_in;
use super::scene::Scene;
use super::verdicts::{Verdict, Verdicts};
use crate::catalog::{Id, JobExcuse, Symptom};
use crate::{Job, JobId, World};
use schedcheck_models::{JobState, Measure, Name, NodeState, PartitionState, Seconds, Subject, Terms};

/// For how many waiting jobs accrual is judged in a moment, the oldest first.
const FOLLOWED: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Duty {
    EndForDeadline(JobId),
    EndWithReservation(JobId),
    HoldForReservation(JobId),
    Accrue(JobId),
    CeaseToAccrue(JobId),
    HearFrom(Name),
}

#[derive(Default)]
pub(super) struct Duties {
    /// Each with the time at which it was first seen, or with none that comes if its neglect has been told.
    owed: BTreeMap<Duty, Seconds>,
    /// Waiting jobs, by the last start that meets their deadline.
    deadlines: BTreeSet<(Seconds, JobId)>,
    in_reservations: BTreeSet<JobId>,
    /// Waiting jobs that have an account.
    counted: BTreeSet<JobId>,
    silent: BTreeSet<Name>,
}

fn put<T: Ord>(set: &mut BTreeSet<T>, item: T, is_in: bool) {
    _ = if is_in { set.insert(item) } else { !set.is_empty() && set.remove(&item) };
}

/// A job without a limit may be given any.
fn last_start(terms: &Terms) -> Option<Seconds> {
    let least = Some(least_limit(terms)).filter(|&least| least < Seconds::UNLIMITED);
    Some(terms.deadline? - least.unwrap_or_default())
}

impl Duties {
    pub fn check(&mut self, scene: &Scene, verdicts: &mut Verdicts) {
        let world = scene.world;
        self.follow(scene);
        let has_none =
            self.deadlines.is_empty() && self.in_reservations.is_empty() && self.counted.is_empty();
        if has_none && self.silent.is_empty() && self.owed.is_empty() {
            return;
        }
        let earlier = std::mem::take(&mut self.owed);
        for duty in self.open(world) {
            let (id, subject) = duty.subject(world);
            let mut seen = earlier.get(&duty).copied().unwrap_or(world.now);
            if world.is_unsure(subject) {
                continue;
            } else if scene.rebuilt
                && seen < world.now
                && world.excuses_from(id, JobExcuse::DutyAcrossRestart)
            {
                seen = world.now;
            } else if world.now > seen + world.patience() {
                let is_in_doubt = duty.rests_on(world).any(|other| verdicts.tainted.contains(&other));
                verdicts.check_unless(is_in_doubt, id, &[subject], duty.neglected(world, seen));
                seen = Seconds::UNLIMITED;
            }
            self.owed.insert(duty, seen);
        }
        for (job, changed) in scene.jobs() {
            let has_accrued =
                job.view.accruing && !changed.before.as_ref().is_some_and(|before| before.accruing);
            let is_done = has_accrued
                || job.is(JobState::Deadline) && !changed.was(JobState::Deadline)
                || changed.stopped(job) && world.lost_reservation(scene.change, job);
            if is_done {
                verdicts.check(Id::Due, &[job.subject()], Ok(()));
            }
        }
    }

    fn follow(&mut self, scene: &Scene) {
        for (job, changed) in scene.jobs() {
            let waits = job.is(JobState::Pending);
            if let Some(old) = changed.before.as_ref().and_then(|before| last_start(&before.terms)) {
                self.deadlines.remove(&(old, job.id));
            }
            self.deadlines.extend(last_start(job.terms()).filter(|_| waits).map(|last| (last, job.id)));
            let is_live = waits || job.shown && job.view.state.is_active();
            put(&mut self.in_reservations, job.id, is_live && job.reservation.is_some());
            put(&mut self.counted, job.id, waits && job.terms().account.is_some());
        }
        for &(name, _) in &scene.change.nodes {
            let view = scene.world.node(name);
            put(
                &mut self.silent,
                name,
                view.is_some_and(|view| view.silent && view.state != NodeState::Down),
            );
        }
    }

    fn open(&self, world: &World) -> Vec<Duty> {
        let missed = self.deadlines.iter().take_while(|&&(last, _)| last < world.now);
        let mut duties: Vec<Duty> = missed.map(|&(_, id)| Duty::EndForDeadline(id)).collect();
        duties.extend(self.in_reservations.iter().filter_map(|&id| for_reservation(world, &world.jobs[id])));
        if world.usage.values().any(|view| view.used.contains_key(&Measure::Accruing)) {
            duties.extend(
                self.counted.iter().take(FOLLOWED).filter_map(|&id| for_accrual(world, &world.jobs[id])),
            );
        }
        duties.extend(self.silent.iter().copied().map(Duty::HearFrom));
        duties
    }
}

fn for_reservation(world: &World, job: &Job) -> Option<Duty> {
    let name = job.reservation.filter(|&name| !world.is_unsure(Subject::Reservation(name)))?;
    let view = world.reservation(name);
    if job.is(JobState::Pending) {
        return (view.is_none() && !job.view.held).then_some(Duty::HoldForReservation(job.id));
    }
    let is_over =
        view.is_none_or(|view| view.end <= world.now || world.now + world.resolution() < view.start);
    let overrun = world.promises.leeway.reservation_overrun;
    let may_overrun = || {
        overrun > Seconds::ZERO
            && view.is_none_or(|view| world.now < view.end + overrun)
            && world.excuses(JobExcuse::DeclaredReservationOverrun)
    };
    (job.is(JobState::Running) && is_over && !may_overrun()).then_some(Duty::EndWithReservation(job.id))
}

fn for_accrual(world: &World, job: &Job) -> Option<Duty> {
    let (view, request, terms) = (&job.view, &job.request, job.terms());
    if view.accruing {
        let is_barred = view.held && job.held_by_hand
            || view.begin.is_some_and(|begin| begin > world.now + world.resolution())
            || !request.dependency.iter().all(|on| may_be_met(world, on));
        return is_barred.then_some(Duty::CeaseToAccrue(job.id));
    }
    let is_open = |name: &Name| {
        world
            .partitions
            .get(name)
            .is_some_and(|view| view.state == PartitionState::Up && terms.limit <= view.max_time)
    };
    let has_room = |(scope, limit): (_, u64)| world.counted(scope, Measure::Accruing).most < limit.into();
    // Schedulers differ in whether arrays, and jobs that wait for a reservation or a buffer, are eligible.
    let is_plain = request.array.is_none() && request.reservation.is_none() && request.buffer.is_none();
    let is_due = is_plain
        && !view.held
        && view.begin.max(job.begin).is_none_or(|begin| begin <= world.now)
        && request.dependency.iter().all(|on| is_surely_met(world, on))
        && world.possible_limits(terms, Measure::Accruing).into_iter().all(has_room)
        && terms.partitions.iter().all(|name| is_open(name) && could_run_in(world, terms, *name, |_| true));
    is_due.then_some(Duty::Accrue(job.id))
}

impl Duty {
    fn subject(self, world: &World) -> (Id, Subject) {
        use Duty::{Accrue, CeaseToAccrue, EndForDeadline, EndWithReservation, HearFrom, HoldForReservation};
        match self {
            EndForDeadline(id)
            | EndWithReservation(id)
            | HoldForReservation(id)
            | Accrue(id)
            | CeaseToAccrue(id) => (Id::Due, world.jobs[id].subject()),
            HearFrom(node) => (Id::Service, Subject::Node(node)),
        }
    }

    /// A wrong count of a scope may leave a job no room to accrue.
    fn rests_on(self, world: &World) -> impl Iterator<Item = Subject> {
        let limits = match self {
            Duty::Accrue(id) => world.possible_limits(world.jobs[id].terms(), Measure::Accruing),
            _ => Vec::new(),
        };
        limits.into_iter().map(|(scope, _)| Subject::Scope(scope))
    }

    fn neglected(self, world: &World, seen: Seconds) -> Verdict {
        let (symptom, right, cause, wrong) = match self {
            Duty::EndForDeadline(_) => {
                (Symptom::WaitsPastItsDeadline, "ends", "could not meet its deadline", "still waits")
            }
            Duty::EndWithReservation(_) => {
                (Symptom::RunsPastItsReservation, "ends", "has been without its reservation", "still runs")
            }
            Duty::HoldForReservation(_) => (
                Symptom::WaitsWithoutItsReservation,
                "is held or ends",
                "has been without its reservation",
                "is not held",
            ),
            Duty::Accrue(_) => {
                (Symptom::DoesNotAccrue, "accrues age", "has been eligible, within its limits,", "does not")
            }
            Duty::CeaseToAccrue(_) => {
                (Symptom::AccruesWhileIneligible, "accrues no age", "has not been eligible", "does")
            }
            Duty::HearFrom(_) => {
                (Symptom::SilentWithoutACause, "is heard from", "has been up", "is still silent")
            }
        };
        fail!(symptom, ("{} {right}: it {cause} since {seen}", self.subject(world).1), "it {wrong}")
    }
}
