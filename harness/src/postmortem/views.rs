//! What the controller would have shown of a job. Each doubt is settled so that it can break no rule.

use std::sync::Arc;

use schedcheck_models::{
    Backfill, Bytes, Counts, Hostlist, JobState, JobView, Name, NodeSetView, Request, Resources, Seconds,
    Share, Terms,
};
use schedcheck_slurm::records::Update;

use super::ground::partitions_in;
use super::night::Night;
use super::records::{Attempt, Job, Note, Sighting};
use crate::trace::sacct::record::{Owner, Size, unnamed_nodes};

/// Of a job whose own is in no file. It may go before any other.
const HIGHEST: u64 = 1 << 40;

impl Job {
    /// The last of this attempt up to that time, or else its first.
    pub fn nearest_sighting(&self, attempt: &Attempt, time: Seconds) -> Option<&Sighting> {
        let is_its = |seen: &&Sighting| seen.time >= attempt.queued && seen.state.is_some();
        self.sighting_at(time).filter(is_its).or_else(|| self.sightings.iter().find(is_its))
    }

    /// While it waits, a snapshot knows better than the row, which has what the job asked for last.
    pub fn asked(&self, attempt: &Attempt, time: Seconds) -> (Owner, Size) {
        let row = self.row_of(attempt).map(|row| (row.owner, row.size));
        let shown = self.nearest_sighting(attempt, time).map(|seen| (seen.owner, seen.size));
        let has_started = attempt.start.is_some_and(|start| start <= time);
        let known = if has_started { row.or(shown) } else { shown.or(row) };
        let (mut owner, size) =
            known.or(self.rows.first().map(|row| (row.owner, Size::default()))).unwrap_or_default();
        if has_started && row.is_none() && attempt.partition != Name::default() {
            owner.partition = attempt.partition;
        }
        (owner, size)
    }

    pub fn limit_at(&self, attempt: &Attempt, time: Seconds) -> Seconds {
        let mut limits = self
            .updates()
            .filter_map(|(at, own)| if let Update::Limit(limit) = own { Some((at, limit)) } else { None });
        let (mut set, mut next) = (None, None);
        for update in &mut limits {
            *(if update.0 <= time { &mut set } else { &mut next }) = Some(update);
        }
        let shown = self.nearest_sighting(attempt, time).filter(|seen| next.is_none() || seen.time <= time);
        let shown = shown.and_then(|seen| Some((seen.time, seen.limit?)));
        let recorded = self.row_of(attempt).filter(|_| next.is_none()).map(|row| row.limit);
        let is_running = attempt.start.is_some_and(|start| start <= time);
        let told = set.max(shown).map(|(_, limit)| limit);
        (if is_running { recorded.max(told) } else { told.or(recorded) }).unwrap_or(Seconds::UNLIMITED)
    }

    /// Nodes that surely serve it, whatever it asked for that no file says.
    pub fn witness(&self, attempt: &Attempt, time: Seconds) -> Hostlist {
        let planned = self.sighting_at(time).map(|seen| &seen.planned).filter(|own| !own.is_empty());
        planned.or(attempt.start.map(|_| &attempt.nodes)).cloned().unwrap_or_else(unnamed_nodes)
    }

    fn state_at(&self, attempt: &Attempt, time: Seconds) -> JobState {
        let shown = self.sighting_at(time).and_then(|seen| seen.state);
        match (attempt.start, attempt.end) {
            (_, Some(end)) if end <= time => {
                // What the first snapshot after its end shows has held since that end.
                let first = self.sightings.iter().find(|seen| seen.time >= end);
                let seen = self
                    .sighting_at(time)
                    .filter(|seen| seen.time >= end)
                    .or(first.filter(|seen| seen.time > time));
                let recorded =
                    self.row_of(attempt).filter(|row| row.end == Some(end)).and_then(|row| row.state);
                match seen.and_then(|seen| seen.state) {
                    Some(JobState::Completing) => JobState::Completing,
                    state => recorded.or(state).filter(|own| own.has_ended()).unwrap_or(JobState::Completed),
                }
            }
            (Some(start), _) if start <= time => {
                let mut turns = self.updates().filter(|&(at, own)| {
                    (start..=time).contains(&at) && matches!(own, Update::Suspend | Update::Resume)
                });
                let is_suspended = turns
                    .next_back()
                    .map_or(shown == Some(JobState::Suspended), |(_, own)| own == Update::Suspend);
                if is_suspended { JobState::Suspended } else { JobState::Running }
            }
            _ => JobState::Pending,
        }
    }

    /// Each time at which its view may change.
    pub fn changes(&self) -> impl Iterator<Item = Seconds> {
        let of_attempt =
            |own: &Attempt| [Some(own.queued), own.start, own.end, self.row_of(own).map(|row| row.eligible)];
        let times =
            self.attempts.iter().flat_map(of_attempt).flatten().chain(self.updates().map(|(time, _)| time));
        let times = times.chain(self.sightings.iter().map(|seen| seen.time));
        times.filter(|&time| time < self.gone).chain([self.gone]).filter(|_| !self.attempts.is_empty())
    }

    pub fn request(&self) -> Request {
        let Some(first) = self.attempts.first() else { return Request::default() };
        let (owner, _) = self.asked(first, first.queued);
        let named = |name: Name| Some(name).filter(|&own| own != Name::default());
        Request {
            job: self.name,
            partition: partitions_in(owner.partition).collect(),
            user: named(owner.user),
            account: named(owner.account),
            qos: named(owner.qos).into_iter().collect(),
            reservation: named(owner.reservation),
            ..Request::default()
        }
    }
}

impl Night {
    /// For a job that has started, the most that it may have had as it did.
    pub(super) fn priority(&self, job: &Job, attempt: &Attempt, time: Seconds) -> u64 {
        let recorded = job.row_of(attempt).and_then(|row| row.priority);
        let shown = job.nearest_sighting(attempt, time).and_then(|seen| seen.priority);
        let first =
            job.notes.iter().find_map(|(_, note)| if let Note::Submitted(own) = note { *own } else { None });
        let known = match attempt.start.filter(|&start| start <= time) {
            Some(start) => {
                let next =
                    job.sightings.iter().find(|seen| seen.time >= start).and_then(|seen| seen.priority);
                let before = job.nearest_sighting(attempt, start).and_then(|seen| seen.priority);
                [recorded, next, before]
                    .into_iter()
                    .max()
                    .flatten()
                    .filter(|&own| own > 0)
                    .or(first.filter(|_| self.is_first_come()))
            }
            None => shown.or(recorded),
        };
        let by_age = || {
            let number = job.name.as_str()[1..].split(['_', '+']).next()?.parse().ok()?;
            u32::MAX.checked_sub(number).filter(|_| self.is_first_come() && !self.has_priorities)
        };
        known.or_else(by_age).map_or(HIGHEST, u64::from)
    }

    /// The least that a run held on each of its nodes. Slurm records only the sum.
    pub(super) fn share(&self, job: &Job, attempt: &Attempt, (owner, size): (Owner, Size)) -> Resources {
        let (count, mut least, mut most) = (attempt.nodes.len() as u64, [u64::MAX; 3], [0; 3]);
        for node in attempt.nodes.iter() {
            let has = self
                .ground
                .sizes
                .get(node)
                .map(|own| [own.cpus, own.memory.0, own.gres.get(&self.gpu).copied().unwrap_or(0)]);
            let [low, high] = has.map_or([[1 << 16, 1 << 46, 1 << 16], [1 << 40; 3]], |own| [own; 2]);
            (0..3).for_each(|kind| {
                (least[kind], most[kind]) = (least[kind].min(low[kind]), most[kind].max(high[kind]))
            });
        }
        let all = [size.cpus.into(), size.mebibytes.saturating_mul(1 << 20), size.gpus.into()];
        let is_vague = job.was_suspended()
            || u64::from(size.nodes) > count
            || job.row_of(attempt).is_none() && !self.cover.has_whole_snapshots();
        let on_each = |kind: usize| {
            all[kind].saturating_sub(most[kind].saturating_mul(count.saturating_sub(1))).min(least[kind])
        };
        let [cpus, memory, gpus] = [0, 1, 2].map(|kind| if is_vague { 0 } else { on_each(kind) });
        Resources {
            cpus: if self.ground.shares_cpus(owner.partition) { 0 } else { cpus },
            memory: Bytes(if self.ground.site.counts_memory || !self.ground.has_site { memory } else { 0 }),
            gres: Counts::from_iter((gpus > 0).then_some((self.gpu, gpus))),
        }
    }

    /// Absent before its submission, and once it has gone.
    pub(super) fn view(&self, job: &Job, time: Seconds) -> Option<JobView> {
        let (restarts, attempt) = job.attempt_at(time).filter(|_| time < job.gone)?;
        let (state, (owner, size), limit) =
            (job.state_at(attempt, time), job.asked(attempt, time), job.limit_at(attempt, time));
        let named = |name: Name| Some(name).filter(|&own| own != Name::default());
        let mut partitions = Vec::from_iter(partitions_in(owner.partition));
        if partitions.is_empty() {
            partitions.extend(self.ground.cluster.partitions.iter().map(|own| own.name));
        }
        let nodes = size.nodes.max(1);
        let mut terms = Terms {
            nodes,
            each: Resources { cpus: (size.cpus / nodes).max(1).into(), ..Resources::default() },
            limit,
            partitions,
            user: owner.user,
            account: named(owner.account),
            qos: named(owner.qos),
            reservation: named(owner.reservation),
            ..Terms::default()
        };
        let priority = self.priority(job, attempt, time);
        let mut view = JobView {
            job: job.name,
            state,
            restarts: restarts as u32,
            priority,
            start: attempt.start,
            ..JobView::default()
        };
        if state == JobState::Pending {
            let seen =
                job.sighting_at(time).filter(|seen| seen.state == Some(state) && seen.time >= attempt.queued);
            let eligible = job.row_of(attempt).map_or(Seconds::ZERO, |row| row.eligible);
            // A job that something else holds back, and for which no nodes are kept, is in nobody's way.
            let is_held_back = seen.is_some_and(|seen| !seen.waits_for_nodes && seen.planned.is_empty())
                || terms.reservation.is_some();
            let is_shown_eligible = seen.is_some_and(|seen| seen.waits_for_nodes);
            view.begin = if is_held_back {
                Some(Seconds::MAX)
            } else {
                Some(eligible).filter(|&own| own > time && !is_shown_eligible)
            };
            (view.held, view.start) = (priority == 0, seen.and_then(|seen| seen.start));
            view.planned = seen.map(|seen| seen.planned.clone()).unwrap_or_default();
            // The judge then finds it a start only once nodes that surely serve it are empty.
            terms.exclusive = true;
            terms.nodelist = match self.ground.cluster.backfill {
                Backfill::None => seen.map(|seen| seen.required.clone()).unwrap_or_default(),
                _ => job.witness(attempt, time),
            };
            terms.nodes = terms.nodes.max(terms.nodelist.len() as u32);
        } else if state.is_active() {
            let pause = job.row_of(attempt).map(|row| row.pause()).unwrap_or_default();
            view.end = attempt
                .start
                .map(|start| start + limit + pause)
                .filter(|&end| state == JobState::Running && end < Seconds::MAX);
            view.shares = vec![Share {
                nodes: attempt.nodes.clone(),
                each: self.share(job, attempt, (owner, size)),
                ..Share::default()
            }];
            view.nodes = NodeSetView { names: attempt.nodes.clone(), ..NodeSetView::default() };
        } else {
            view.end = attempt.end;
            if state == JobState::Completing {
                let left =
                    job.sighting_at(time).filter(|seen| seen.state == Some(state)).map(|seen| &seen.nodes);
                view.nodes.names = left.unwrap_or(&attempt.nodes).clone();
            }
        }
        Some(JobView { terms: Arc::new(terms), ..view })
    }
}
