//! The times at which something is due: the runner stops there, and ends runs and timed epilogs.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use schedcheck_judge::{Job, JobId, Judge, World};
use schedcheck_models::{
    Action, Epilog, JobState, JobView, Name, Reservation, ReservationFlag, ReservationView, Seconds,
};

/// A recurring reservation is due for ever, so one long advance stops only this often for reservations.
const RESERVATION_STOPS: u32 = 1000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Event {
    Finish,
    EndEpilog,
    EndHealthCheck,
    EndStage,
    Look,
}

#[derive(Default)]
pub(super) struct Agenda {
    /// Entries go stale as jobs change, and are checked when their time comes. One may be there twice.
    entries: BinaryHeap<Reverse<(Seconds, JobId, Event, Name)>>,
    /// The jobs that are being finished. A run gets its looks only if it outlasts that.
    finishing: Vec<Name>,
    /// When a reservation that a job has just used or left may be purged.
    purges: BTreeSet<Seconds>,
    reservation_stops: u32,
}

fn events(world: &World, job: &Job) -> [Option<(Seconds, Event)>; 4] {
    let look = |time: Seconds| Some((time, Event::Look));
    // A target has one resolution to do what is due.
    let later = |time: Seconds| look(time + world.resolution() + Seconds(1));
    let terms = &job.view.terms;
    match job.view.state {
        _ if !job.shown => [None; 4],
        JobState::Running => {
            let finish = job.request.runtime.and_then(|runtime| world.script_has_run_for(job, runtime));
            let end = job.limit_ends();
            [finish.filter(|&time| time < end).map(|time| (time, Event::Finish)), look(end), later(end), None]
        }
        JobState::Completing if job.view.is_cleaning() => [
            job.request.health_check.ends(job.since).map(|time| (time, Event::EndHealthCheck)),
            None,
            None,
            None,
        ],
        JobState::Completing => match job.request.epilog {
            Epilog::Timed(length) => [Some((job.since + length, Event::EndEpilog)), None, None, None],
            _ => [None; 4],
        },
        JobState::Pending => {
            let last_start = terms.deadline.map(|deadline| deadline - terms.min_limit.unwrap_or(terms.limit));
            let (begin, missed) = (job.view.begin, last_start.and_then(later));
            let overdue = missed.and_then(|(time, _)| look(time + world.patience() + Seconds(1)));
            [begin.and_then(look), begin.and_then(later), missed, overdue]
        }
        _ => [None; 4],
    }
}

fn stage_end(world: &World, job: &Job) -> Option<Seconds> {
    let (stage, since) = world.open_stage(job.name()).filter(|_| job.shown)?;
    job.request.buffer?.pace(stage).ends(since)
}

fn is_purged(view: &ReservationView) -> bool {
    view.flags.contains(&ReservationFlag::PurgeComp)
}

impl Agenda {
    pub fn follow(&mut self, judge: &Judge) {
        let world = judge.world();
        let times = |view: &JobView| {
            (
                view.state,
                view.restarts,
                // The expected end of a job that waits, or will wait again, may move with every step.
                view.end.filter(|_| view.state.is_active()),
                view.begin,
                view.terms.limit,
                view.is_cleaning(),
                view.is_configuring(),
            )
        };
        for (job, _) in
            judge.changed_jobs().filter(|(job, before)| before.map(times) != Some(times(&job.view)))
        {
            if job.request.reservation.and_then(|name| world.reservation(name)).is_some_and(is_purged) {
                self.purges.insert(world.now + Reservation::PURGE_AFTER);
            }
            for &(time, event) in events(world, job).iter().flatten() {
                self.entries.push(Reverse((time, job.id, event, job.name())));
                if event == Event::Finish {
                    break;
                }
            }
        }
        while let Some(name) = self.finishing.pop() {
            self.add_looks(world, name);
        }
        for job in judge.staged_jobs() {
            let due = stage_end(world, job).map(|time| (time, job.id, Event::EndStage, job.name()));
            self.entries.extend(due.map(Reverse));
        }
    }

    fn add_looks(&mut self, world: &World, name: Name) {
        let Some(job) = world.job(name).filter(|job| job.is(JobState::Running)) else { return };
        let looks = events(world, job).into_iter().flatten().filter(|(_, event)| *event == Event::Look);
        self.entries.extend(looks.map(|(time, event)| Reverse((time, job.id, event, name))));
    }

    pub fn begin_advance(&mut self) {
        self.reservation_stops = 0;
    }

    /// The first stop up to `end`, with the actions that are due by then.
    pub fn next_stop(&mut self, world: &World, end: Seconds) -> Option<(Seconds, Vec<Action>)> {
        let edge = self.next_edge(world).filter(|&edge| edge <= end);
        let block_change = world.next_block_change().filter(|&time| time <= end);
        let (mut stop, mut actions) = (edge.into_iter().chain(block_change).min(), Vec::new());
        while let Some(&entry @ Reverse((time, _, event, name))) = self.entries.peek() {
            if time > stop.unwrap_or(end).max(world.now) {
                break;
            }
            while self.entries.peek() == Some(&entry) {
                self.entries.pop();
            }
            let current = world.job(name).is_some_and(|job| match event {
                Event::EndStage => stage_end(world, job) == Some(time),
                _ => events(world, job).contains(&Some((time, event))),
            });
            match event {
                Event::Finish if current => {
                    actions.push(Action::Finish(name.into()));
                    self.finishing.push(name);
                }
                Event::Finish => {
                    self.add_looks(world, name);
                    continue;
                }
                Event::EndEpilog if current => actions.push(Action::EndEpilog(name.into())),
                Event::EndHealthCheck if current => actions.push(Action::EndHealthCheck(name.into())),
                Event::EndStage if current => actions.push(Action::EndStage(name.into())),
                Event::Look if current && time > world.now => {}
                _ => continue,
            }
            stop = Some(time.max(world.now));
        }
        self.reservation_stops += u32::from(edge.is_some() && stop == edge);
        stop.map(|time| (time, actions))
    }

    fn next_edge(&self, world: &World) -> Option<Seconds> {
        if self.purges.is_empty() && world.reservations().next().is_none() {
            return None;
        }
        // A target may need one look to see that a reservation is over, and another to move it on.
        let pause = world.resolution() + Seconds(1);
        let edges = world
            .reservations()
            .flat_map(|view| [view.start, view.end, view.end + pause, view.end + pause + pause]);
        let unused = world
            .reservations()
            .filter(|view| is_purged(view))
            .map(|view| view.start + Reservation::PURGE_AFTER);
        let edges = edges.chain(unused).chain(self.purges.range(world.now + Seconds(1)..).next().copied());
        edges.filter(|&edge| edge > world.now && self.reservation_stops < RESERVATION_STOPS).min()
    }
}
