//! Each job's waits and runs. What the controller logged or showed counts before the database, which fills in the rest.

use schedcheck_models::{Hostlist, JobState, Name, NameMap, Period, Seconds};
use schedcheck_slurm::records::Update;

use super::dates::SLACK;
use super::records::{Attempt, Job, Note, Records};
use crate::trace::sacct::record::Record;

/// The log and the database may date one start this far apart.
const SAME_START: Seconds = Seconds(5);
/// How long a job that has ended stays in the history.
const KEPT_FOR: Seconds = Seconds::minutes(5);
/// An open record that is this far past its limit, and that no snapshot bears out, is of a job that has ended.
const SURELY_ENDED: Seconds = Seconds::hours(1);

/// The time for which the files have every job.
#[derive(Default)]
pub(super) struct Cover {
    /// When sacct ran, at the earliest.
    pub collected: Seconds,
    /// Its rows hold every run that ended from the start on, and began by the end.
    pub listed: Period,
    /// The snapshots, if they have every job.
    whole_snapshots: Vec<Seconds>,
    /// Until when the snapshots have a row of each array's waiting tasks. squeue merges other tasks into it.
    merged_until: NameMap<Seconds>,
    crashes: Vec<Seconds>,
    overtime: Seconds,
}

impl Record {
    pub(super) fn run(&self) -> Option<Period> {
        let start = self.start.filter(|_| !self.nodes.is_empty())?;
        Some(Period { start, end: self.end.map_or(Seconds::UNLIMITED, |end| end.max(start)) })
    }

    /// The part of its run that does not count against its limit.
    pub(super) fn pause(&self) -> Seconds {
        let closed = self.run().filter(|_| self.end.is_some()).map(|run| run.length() - self.elapsed);
        closed.max(self.suspended).unwrap_or_default()
    }

    /// The last time that it knows of.
    pub(super) fn last_time(&self) -> Seconds {
        let of_run = self.run().map(|run| run.start + self.elapsed + self.suspended.unwrap_or_default());
        self.end.or(of_run).unwrap_or_default().max(self.submit)
    }

    /// Its dates are an hour further apart, or nearer, than its lengths say.
    pub(super) fn spans_clock_change(&self) -> bool {
        let lengths = self.elapsed + self.suspended.unwrap_or_default();
        let off = self.run().zip(self.end).map(|(run, end)| end.0.abs_diff((run.start + lengths).0));
        off.is_some_and(|off| off.abs_diff(Period::HOUR.0) <= 2)
    }
}

impl Cover {
    pub fn of(records: &Records, crashes: Vec<Seconds>, overtime: Seconds) -> Cover {
        let rows = || records.jobs.iter().flat_map(|job| &job.rows);
        let collected = rows().map(Record::last_time).max().unwrap_or_default();
        let start = rows().filter_map(|row| row.end).min().unwrap_or(collected);
        let end = rows().map(|row| row.eligible).filter(|&time| time <= collected).max().unwrap_or_default();
        // Snapshots of one user or partition lack runs that the database has closed.
        let is_missed = |job: &Job| {
            job.rows
                .iter()
                .filter(|row| row.end.is_some() && !row.spans_clock_change())
                .filter_map(Record::run)
                .any(|run| {
                    let within = first_after(&records.snapshots, run.start + SLACK)
                        .filter(|&time| time + SLACK < run.end);
                    within.is_some() && job.sightings.is_empty()
                })
        };
        let are_whole = records.lists_runs && !records.jobs.iter().any(is_missed);
        let whole_snapshots = if are_whole { records.snapshots.clone() } else { Vec::new() };
        let arrays = records
            .jobs
            .iter()
            .filter_map(|job| records.find(job.array()?))
            .map(|place| &records.jobs[place]);
        let merged_until = arrays.filter_map(|own| Some((own.name, own.last_shown()?))).collect();
        Cover { collected, listed: Period { start, end }, whole_snapshots, merged_until, crashes, overtime }
    }

    pub fn has_whole_snapshots(&self) -> bool {
        !self.whole_snapshots.is_empty()
    }

    /// When the controller no longer had a job that it had at `time`. One snapshot may have been cut short.
    fn loss(&self, job: &Job, time: Seconds, waits: bool) -> Option<Seconds> {
        let merged = job.array().filter(|_| waits).and_then(|array| self.merged_until.get(&array).copied());
        let known = job.last_shown().max(merged).unwrap_or_default().max(time + SAME_START);
        let lacking = &self.whole_snapshots[self.whole_snapshots.partition_point(|&own| own <= known)..];
        let by = *lacking.first().filter(|_| lacking.len() > 1 || self.whole_snapshots.len() == 1)?;
        let last_there =
            self.whole_snapshots.iter().rfind(|&&own| own <= known && job.sighting_at(own).is_some());
        let crash = first_after(&self.crashes, last_there.map_or(time, |&own| own.max(time)) - Seconds(1));
        Some(crash.map_or(by, |crash| crash.min(by)))
    }
}

pub(super) fn first_after(times: &[Seconds], time: Seconds) -> Option<Seconds> {
    times.get(times.partition_point(|&own| own <= time)).copied()
}

impl Attempt {
    pub fn run(&self) -> Option<Period> {
        Some(Period { start: self.start?, end: self.end.unwrap_or(Seconds::UNLIMITED) })
    }

    /// Whether a run that another file dates from `start` is this one. A start is set anew once the nodes have booted.
    fn has_start(&self, start: Seconds) -> bool {
        self.run().is_some_and(|run| {
            run.start <= start + SAME_START && (start < run.end || start <= run.start + SAME_START)
        })
    }

    fn seen(start: Seconds, nodes: &Hostlist, partition: Name) -> Attempt {
        Attempt {
            queued: start,
            start: Some(start),
            nodes: nodes.clone(),
            partition,
            is_confirmed: true,
            ..Attempt::default()
        }
    }
}

impl Job {
    /// The runs that the log and the snapshots have.
    fn seen_runs(&self) -> Vec<Attempt> {
        let mut runs: Vec<Attempt> = Vec::new();
        for (time, note) in &self.notes {
            if let (Note::Run(..) | Note::Ended | Note::Taken | Note::Requeued, Some(last)) =
                (note, runs.last_mut())
            {
                last.end.get_or_insert(*time);
            }
            if let Note::Run(nodes, partition) = note {
                runs.push(Attempt::seen(*time, nodes, *partition));
            }
        }
        for seen in &self.sightings {
            let (Some(state), Some(start)) = (seen.state, seen.start) else { continue };
            let has_run =
                state.is_active() && !seen.is_configuring || state.has_ended() && seen.end > seen.start;
            if has_run && !seen.nodes.is_empty() && !runs.iter().any(|run| run.has_start(start)) {
                runs.push(Attempt::seen(start, &seen.nodes, seen.owner.partition));
                runs.sort_by_key(|run| run.start);
            }
        }
        runs
    }

    /// The time by which the controller had surely ended what began at `since`.
    fn ended_by(&self, attempt: &Attempt, cover: &Cover) -> Option<Seconds> {
        let since = attempt.start.unwrap_or(attempt.queued);
        let is_end = |note: &Note| matches!(note, Note::Ended | Note::Taken | Note::Requeued);
        let logged = self
            .notes
            .iter()
            .find(|(time, note)| attempt.start.is_some() && *time > since + SAME_START && is_end(note));
        let shown = self.sightings.iter().filter(|seen| seen.time > since).find_map(|seen| {
            let state = seen.state?;
            let is_over = match attempt.start {
                Some(_) => !state.is_active() && seen.time > since + SAME_START || state.has_ended(),
                None => state.has_ended(),
            };
            is_over.then(|| seen.end.filter(|end| (since..=seen.time).contains(end)).unwrap_or(seen.time))
        });
        let last_note =
            self.notes.iter().rfind(|(_, note)| matches!(note, Note::Run(..))).map(|(time, _)| *time);
        let lost = cover.loss(self, since.max(last_note.unwrap_or_default()), attempt.start.is_none());
        [attempt.end, logged.map(|(time, _)| *time), shown, lost].into_iter().flatten().min()
    }

    fn join_rows(&self, mut seen: Vec<Attempt>) -> Vec<Attempt> {
        let mut attempts = Vec::with_capacity(self.rows.len());
        for (place, row) in self.rows.iter().enumerate() {
            let is_its = |run: &Attempt| match row.run() {
                Some(own) => run.has_start(own.start),
                // It has started since the database was read.
                None => row.end.is_none() && run.start >= Some(row.submit) && place + 1 == self.rows.len(),
            };
            let exact = seen.iter().position(|run| row.run().is_some() && run.start == row.start);
            let mut attempt =
                exact.or(seen.iter().position(is_its)).map(|own| seen.remove(own)).unwrap_or_default();
            if let Some(run) = row.run() {
                (attempt.start, attempt.nodes) = (Some(run.start), row.nodes.clone());
            }
            let queued = attempt.start.map_or(row.submit, |start| start.min(row.submit));
            attempts.push(Attempt { queued, row: Some(place as u32), ..attempt });
        }
        attempts.extend(seen);
        attempts.sort_by_key(|own| {
            (own.start.or(self.row_of(own).and_then(|row| row.end)).unwrap_or(Seconds::UNLIMITED), own.queued)
        });
        attempts
    }

    pub fn row_of(&self, attempt: &Attempt) -> Option<&Record> {
        attempt.row.map(|place| &self.rows[place as usize])
    }

    fn settle_end(&self, attempt: &mut Attempt, cover: &Cover) {
        let (by, row) = (self.ended_by(attempt, cover), self.row_of(attempt));
        let since = attempt.start.unwrap_or(attempt.queued);
        attempt.end = match (row.and_then(|row| row.end), by) {
            (Some(recorded), Some(by)) if by + SLACK < recorded && attempt.start.is_some() => Some(by),
            (recorded, by) => recorded.or(by),
        }
        .map(|end| end.max(since));
        let is_shown = self.sightings.last().is_some_and(|last| last.state.is_some());
        if attempt.end.is_none() && attempt.start.is_some() && !is_shown {
            let is_overdue = |row: &&Record| row.elapsed > row.limit + cover.overtime.max(SURELY_ENDED);
            let limit_ends = row.map_or(Seconds::UNLIMITED, |row| since + row.limit + row.pause());
            attempt.is_guessed = row.filter(is_overdue).is_none();
            attempt.end = Some(if attempt.is_guessed { limit_ends.max(cover.collected) } else { limit_ends })
                .filter(|&end| end < Seconds::MAX);
        }
    }

    pub fn settle(&mut self, cover: &Cover) {
        self.rows.sort_by_key(|row| (row.submit, row.start.is_none(), row.start));
        let mut attempts = self.join_rows(self.seen_runs());
        attempts.iter_mut().for_each(|attempt| self.settle_end(attempt, cover));
        // A snapshot may show a wait that no other file has.
        let last_end = attempts.last().map_or(Some(Seconds::ZERO), |last| last.end);
        let waits =
            |end| self.sightings.iter().find(|seen| seen.time > end && seen.state == Some(JobState::Pending));
        if let Some((end, seen)) = last_end.and_then(|end| Some((end, waits(end)?))) {
            let mut attempt = Attempt {
                queued: seen.submit.unwrap_or(seen.time).clamp(end, seen.time),
                ..Attempt::default()
            };
            self.settle_end(&mut attempt, cover);
            attempts.push(attempt);
        }
        let logged =
            self.notes.iter().filter(|(_, note)| matches!(note, Note::Submitted(_))).map(|(time, _)| *time);
        let shown = self.sightings.first().map(|seen| seen.submit.unwrap_or(seen.time).min(seen.time));
        if let Some(first) = attempts.first_mut().filter(|first| first.row.is_none()) {
            first.queued = logged.chain(shown).fold(first.queued, Seconds::min);
        }
        for place in 1..attempts.len() {
            let [earlier, later] = attempts.get_disjoint_mut([place - 1, place]).expect("both are there");
            let began = earlier.start.unwrap_or(earlier.queued);
            let next = later.start.unwrap_or(Seconds::MAX).max(began);
            let end = earlier.end.filter(|_| !earlier.is_guessed).unwrap_or(later.queued).clamp(began, next);
            (earlier.end, earlier.is_guessed) = (Some(end), false);
            // Where no row says when the job came back to the queue, it did so at once.
            later.queued = if later.row.is_some() { later.queued.clamp(end, next) } else { end };
        }
        let last = attempts.last().and_then(|last| Some((last, last.end?)));
        self.gone = last.map_or(Seconds::UNLIMITED, |(last, end)| {
            let is_forgotten = cover.crashes.binary_search(&end).is_ok()
                && self.row_of(last).is_none_or(|row| row.end.is_none());
            let is_leaving = |state| matches!(state, Some(JobState::Completing | JobState::StageOut));
            let left = self.sightings.iter().rposition(|seen| is_leaving(seen.state));
            let left =
                left.map(|place| self.sightings.get(place + 1).map_or(Seconds::UNLIMITED, |next| next.time));
            let last_note = self.notes.last().map(|(time, _)| *time);
            if is_forgotten {
                end
            } else {
                [left, last_note].into_iter().flatten().fold(end, Seconds::max) + KEPT_FOR
            }
        });
        self.attempts = attempts;
    }

    /// With its place.
    pub fn attempt_at(&self, time: Seconds) -> Option<(usize, &Attempt)> {
        self.attempts.iter().enumerate().rfind(|(_, own)| own.queued <= time)
    }

    pub fn was_suspended(&self) -> bool {
        let says_so = |row: &Record| {
            row.suspended.map_or(row.pause() > SLACK && !row.spans_clock_change(), |own| own > Seconds::ZERO)
        };
        self.rows.iter().any(|row| says_so(row) || row.state == Some(JobState::Suspended))
            || self.sightings.iter().any(|seen| seen.state == Some(JobState::Suspended))
            || self.updates().any(|(_, update)| update == Update::Suspend)
    }
}
