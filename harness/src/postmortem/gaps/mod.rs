//! Whether something that no file says could explain a violation. Each answer is one of the judge's named excuses.

use std::collections::BTreeSet;

use schedcheck_judge::{Gap, Symptom, World};
use schedcheck_models::{Action, BookEntry, JobState, Name, Period, Seconds, Subject, Violation};
use schedcheck_slurm::records::Update;

use super::dates::SLACK;
use super::deeds::Deed;
use super::night::Night;
use super::records::Job;

mod plans;

/// Without a slurm.conf, a job may have this much overtime.
const USUAL_OVERTIME: Seconds = Seconds::minutes(30);

pub(super) struct Inquiry<'a> {
    pub night: &'a Night,
    pub live: &'a BTreeSet<usize>,
    pub world: &'a World,
}

#[derive(Default)]
pub(super) struct Answer {
    pub gap: Option<Gap>,
    /// The places of the jobs that bear on it.
    pub jobs: Vec<usize>,
    pub evidence: Option<String>,
}

pub(super) fn job_of(subject: &Subject) -> Option<Name> {
    match *subject {
        Subject::Job(job) | Subject::Books(BookEntry::Records { job }) => Some(job),
        _ => None,
    }
}

fn first<const N: usize>(gaps: [(Gap, bool); N]) -> Option<Gap> {
    schedcheck_models::those(gaps).next()
}

impl Inquiry<'_> {
    /// Those that a gap may excuse one by one. There is at least one answer.
    pub fn subjects(&self, violation: &Violation) -> impl Iterator<Item = Option<Subject>> + use<> {
        let is_of_each = violation.invariant.starts_with("plan.")
            || ["job.time-limit", "alloc.capacity"].contains(&&*violation.invariant);
        let others = violation.subjects.iter().skip(1).filter(|_| is_of_each).map(|own| Some(*own));
        Vec::from_iter([violation.subjects.first().copied()].into_iter().chain(others)).into_iter()
    }

    pub fn ask(&self, violation: &Violation, subject: Option<Subject>) -> Answer {
        let (time, records) = (violation.time, &self.night.records);
        let symptom = Symptom::read(&violation.invariant, &violation.signature.symptom);
        let place = subject.as_ref().and_then(job_of).and_then(|name| records.find(name));
        let mut answer = match (&*violation.invariant, subject, place) {
            ("plan.no-slip", _, Some(place)) => {
                self.slip(place, time, symptom == Some(Symptom::ExpectedStartVanished))
            }
            ("plan.kept" | "plan.order", _, Some(place)) => {
                self.passing(place, time, violation.invariant == "plan.order")
            }
            ("job.time-limit", _, Some(place)) => self.overrun(&records.jobs[place], time),
            ("accounting.jobs", _, Some(place)) => self.record(&records.jobs[place], symptom),
            ("alloc.capacity", Some(Subject::Node(node)), _) => self.crowd(node, time),
            ("accounting.events", Some(Subject::Books(BookEntry::Events { node })), _) => {
                self.event(node, symptom)
            }
            ("accounting.possible", Some(Subject::Books(BookEntry::Usage { period, .. })), _) => {
                self.hour(violation, period)
            }
            _ => Answer::default(),
        };
        let named = violation.subjects.iter().filter_map(job_of).filter_map(|name| records.find(name));
        answer.jobs.splice(0..0, place.into_iter().chain(named));
        let of_books = matches!(subject, Some(Subject::Books(_)));
        if !of_books && self.clock_changed(Period { start: time, end: time + Seconds(1) }) {
            answer.gap = Some(Gap::Dates);
        }
        answer
    }

    fn clock_changed(&self, period: Period) -> bool {
        self.night.records.clock_changes.iter().any(|own| own.overlaps(period))
    }

    fn overrun(&self, job: &Job, time: Seconds) -> Answer {
        let (night, ground) = (self.night, &self.night.ground);
        let Some((attempt, run)) = job.attempt_at(time).and_then(|(_, own)| Some((own, own.run()?))) else {
            return Answer::default();
        };
        let row = job.row_of(attempt).filter(|row| row.end.is_some());
        let shows_it = |own: &Seconds| {
            *own < run.end && job.sighting_at(*own).is_some_and(|seen| seen.state == Some(JobState::Running))
        };
        let last_seen = night.records.snapshots.iter().copied().rfind(shows_it);
        let until = row.map(|_| run.end).or(last_seen).unwrap_or(run.start);
        let limit = job.limit_at(attempt, until).max(job.limit_at(attempt, time));
        let due = run.start
            + limit
            + job.row_of(attempt).map(|row| row.pause()).unwrap_or_default()
            + ground.site.overtime_in(job.asked(attempt, time).0.partition);
        // A job is ended only after its limit has been cut, and only by a controller that runs.
        let cut = job
            .updates()
            .filter(|&(at, own)| matches!(own, Update::Limit(_)) && at <= until)
            .map(|(at, _)| at);
        let rebuilt = night
            .deeds_in(due, until + SLACK)
            .filter(|(_, deed)| matches!(deed, Deed::Act(own) if own.rebuilds()));
        let over = until - cut.chain(rebuilt.map(|(at, _)| *at)).fold(due, Seconds::max);
        let ended_itself =
            row.is_some_and(|row| matches!(row.state, Some(JobState::Completed | JobState::Failed)));
        let was_seen_overdue = last_seen.is_some_and(|seen| seen > due + SLACK + SLACK);
        let lacks_lengths = row
            .is_none_or(|row| row.suspended.is_none() && row.pause() == Seconds::ZERO && job.was_suspended());
        let gap = first([
            (Gap::Edge, row.is_none() && !was_seen_overdue),
            (Gap::Dates, over <= SLACK + SLACK),
            (Gap::Suspension, lacks_lengths && (job.was_suspended() || ground.may_count_twice())),
            (Gap::NoSite, !ground.has_site && over <= USUAL_OVERTIME),
            (Gap::NoLog, !night.is_logged(due, until) && !ended_itself && !was_seen_overdue),
        ]);
        let evidence = format!(
            "{} started at {} with a limit of {limit}, and ran until {} at least",
            job.name,
            run.start.date(),
            until.date()
        );
        Answer { gap, jobs: Vec::new(), evidence: Some(evidence) }
    }

    fn crowd(&self, node: Name, time: Seconds) -> Answer {
        let jobs = &self.night.records.jobs;
        let attempts = self.live.iter().filter_map(|&place| Some((place, jobs[place].attempt_at(time)?.1)));
        let is_there = |run: Period| run.start <= time && time < run.end;
        let tenants = Vec::from_iter(
            attempts.filter(|(_, own)| own.run().is_some_and(is_there) && own.nodes.contains(&node)),
        );
        let gap = first([
            (Gap::Dates, tenants.iter().any(|(_, own)| own.end.is_some_and(|end| end <= time + SLACK))),
            (Gap::NoSnapshots, tenants.iter().any(|(_, own)| own.is_guessed)),
        ]);
        let names =
            Vec::from_iter(tenants.iter().take(10).map(|&(place, _)| jobs[place].name.as_str())).join(", ");
        Answer {
            gap,
            jobs: tenants.iter().map(|&(place, _)| place).collect(),
            evidence: Some(format!("{names} ran on {node} at once")),
        }
    }

    /// The history has all else from the record itself.
    fn record(&self, job: &Job, symptom: Option<Symptom>) -> Answer {
        use Symptom::{NoStartTime, RecordEndsLate, RunHasNoRecord, RunawayJob, RunawayJobThatHasNotRun};
        let is_runaway = matches!(symptom, Some(RunawayJob | RunawayJobThatHasNotRun));
        let is_unrecorded = job
            .attempts
            .iter()
            .any(|own| own.start.is_some() && job.row_of(own).is_none_or(|row| row.run().is_none()));
        let is_late = job
            .attempts
            .iter()
            .any(|own| job.row_of(own).is_some_and(|row| row.end > own.end.map(|end| end + SLACK)));
        let is_borne_out = match symptom {
            Some(RunHasNoRecord | NoStartTime) => is_unrecorded,
            Some(RecordEndsLate) => is_late,
            _ => is_runaway,
        };
        let life =
            Period { start: job.attempts.first().map_or(Seconds::ZERO, |own| own.queued), end: job.gone };
        let is_unwitnessed = is_runaway
            && job.sightings.is_empty()
            && job.notes.is_empty()
            && !self.night.cover.has_whole_snapshots();
        let overdue =
            job.rows.iter().find(|row| is_unwitnessed && row.end.is_none() && row.elapsed > row.limit);
        let evidence = overdue
            .map(|row| format!("its open record has run for {}, with a limit of {}", row.elapsed, row.limit));
        Answer {
            gap: first([(Gap::Dates, !is_borne_out || !is_runaway && self.clock_changed(life))]),
            jobs: Vec::new(),
            evidence,
        }
    }

    fn event(&self, node: Name, symptom: Option<Symptom>) -> Answer {
        let (night, records) = (self.night, &self.night.records);
        let events = Vec::from_iter(records.events.iter().flatten().filter(|own| own.node == node));
        let Some(dispute) =
            night.service.disputes.get(&node).filter(|_| symptom == Some(Symptom::EventOfANodeInService))
        else {
            let overlap = events.windows(2).any(|pair| {
                pair[1].start + SLACK
                    < pair[0].end.unwrap_or(Seconds::UNLIMITED).min(pair[1].end.unwrap_or(Seconds::UNLIMITED))
            });
            let is_missing = symptom == Some(Symptom::OutageHasNoEvent);
            let gap = first([
                (Gap::Return, is_missing),
                (Gap::Dates, symptom != Some(Symptom::EventsOverlap) || !overlap),
            ]);
            return Answer { gap, ..Answer::default() };
        };
        let latest =
            records.events.iter().flatten().map(|own| own.end.unwrap_or(own.start)).max().unwrap_or_default();
        let is_later =
            dispute.event.end.is_none() && dispute.time + SLACK > latest.max(night.cover.collected);
        let gap = first([
            (Gap::NoJobs, is_later && !records.has_rows),
            (
                Gap::Dates,
                is_later
                    || self.clock_changed(Period { start: dispute.time, end: dispute.time + Seconds(1) }),
            ),
        ]);
        let runs = night.runs_begun(Seconds::ZERO, dispute.time + Seconds::days(1));
        let is_there = |run: Period| run.end > dispute.time;
        let jobs = Vec::from_iter(
            runs.filter(|(_, own)| own.run().is_some_and(is_there) && own.nodes.contains(&node))
                .map(|(place, _)| place)
                .take(3),
        );
        let logged = night
            .deeds_in(dispute.time, dispute.time)
            .any(|(_, own)| matches!(own, Deed::Act(Action::ResumeNode(nodes)) if nodes.contains(&node)));
        let sign = match jobs.first() {
            Some(&place) if !logged => format!("{} ran there", records.jobs[place].name),
            _ => "the log has its return".into(),
        };
        let evidence = format!(
            "the event of {node} began at {}, and at {} {sign}",
            dispute.event.start.date(),
            dispute.time.date()
        );
        Answer { gap, jobs, evidence: Some(evidence) }
    }

    fn hour(&self, violation: &Violation, hour: Period) -> Answer {
        let (night, context) = (self.night, &violation.signature.context);
        let is_logged = night.records.overfull.contains_key(&hour.start);
        // The log has no reservation's flags, and one that ignores jobs counts beside them.
        let is_reserved = context.contains("overlapping reservations")
            || context.contains("reservation")
                && !context.contains("outage of a reserved node")
                && !context.contains("reserved node with specialized cores");
        let gap = first([
            (Gap::Sharing, night.ground.may_count_twice() || is_logged && is_reserved),
            (Gap::Dates, !is_logged && self.clock_changed(hour)),
        ]);
        let runs = night
            .runs_begun(Seconds::ZERO, hour.end)
            .rev()
            .filter(|(_, own)| own.run().is_some_and(|run| run.overlaps(hour)));
        Answer { gap, jobs: runs.map(|(place, _)| place).take(20).collect(), evidence: None }
    }
}
