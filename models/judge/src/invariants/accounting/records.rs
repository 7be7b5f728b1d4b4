//! `accounting.jobs`, `accounting.closed` and `order.node-query`: the records of jobs.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::history::{Context, History};
use super::review::Review;
use super::runs::{Career, Run};
use crate::catalog::{AccountingExcuse, Id, Symptom};
use crate::invariants::reading::same_nodes;
use crate::invariants::traits;
use crate::invariants::verdicts::Verdict;
use crate::{Job, World};
use schedcheck_models::{Backfill, BookEntry, JobRecord, JobState, Lookup, Name, Period, Seconds, Subject};

/// From its start to its end. Empty if it has not run for a second.
fn run_of(record: &JobRecord) -> Period {
    let start = record.start.filter(|_| !record.nodes.is_empty()).unwrap_or(Seconds::UNLIMITED);
    Period { start, end: record.end.unwrap_or(Seconds::UNLIMITED) }
}

fn key(record: &JobRecord) -> (Name, Option<Seconds>) {
    (record.job, record.start)
}

fn describe(record: &JobRecord) -> String {
    let JobRecord { state, nodes, cpus, user, account, .. } = record;
    if run_of(record).start == Seconds::UNLIMITED {
        return format!("{state}, with no run");
    }
    format!("{state} {} on [{nodes}], {cpus} CPUs for {user} in {account}", run_of(record))
}

/// What the job has been through, and what befell the cluster in the period.
fn context(world: &World, history: &History, job: Name, period: Period) -> Context {
    let mut context: Context = history.incidents(period).collect();
    if let Some(job) = world.job(job) {
        context.extend(traits::history(job));
        context.extend((world.cluster.backfill == Backfill::None).then(|| "no backfill".to_string()));
        if let Some(career) = history.runs.careers.get(&job.id) {
            context.extend(career.is_undone.then(|| "undone by a crash".to_string()));
            context.extend(career.lost_node_completing.then(|| "node lost while completing".to_string()));
        }
    }
    context
}

impl Review<'_> {
    pub fn check_records(&mut self, closed: &mut Vec<JobRecord>) {
        let (world, history, since) = (self.world, self.history, self.audit.since);
        let mut by_job: BTreeMap<Name, Vec<&JobRecord>> = BTreeMap::new();
        by_job.extend(history.runs.careers.keys().map(|&id| (world.jobs[id].name(), Vec::new())));
        for record in self.books.jobs.iter().filter(|record| record.end.is_none_or(|end| end >= since)) {
            by_job.entry(record.job).or_default().push(record);
        }
        let career = |name| history.runs.careers.get(&world.job(name)?.id);
        for old in closed.drain(..).filter(|old| old.end > Some(since)) {
            let records = by_job.get(&old.job).map_or(&[][..], Vec::as_slice);
            let verdict = is_unchanged(&old, records);
            if verdict.is_ok() || !is_undone(world, Id::Closed, career(old.job)) {
                self.check_job(Id::Closed, old.job, verdict, records.iter().copied().chain([&old]));
            }
        }
        for (&name, records) in &by_job {
            self.check_records_of(name, records);
        }
        let is_closed = |record: &&JobRecord| record.end.is_some() && !run_of(record).is_empty();
        closed.extend(self.books.jobs.iter().filter(is_closed).cloned());
    }

    pub fn check_records_of(&mut self, name: Name, records: &[&JobRecord]) {
        let (world, job) = (self.world, self.world.job(name));
        let career = job.and_then(|job| self.history.runs.careers.get(&job.id));
        let verdict = none_runs_away(world, job, career, records)
            .and_then(|()| match_runs(world, job, career, records, self.audit.since));
        self.check_job(Id::Records, name, verdict, records.iter().copied());
    }

    fn check_job<'a>(
        &mut self,
        id: Id,
        job: Name,
        verdict: Verdict,
        records: impl Iterator<Item = &'a JobRecord>,
    ) {
        let (world, history, entry) = (self.world, self.history, BookEntry::Records { job });
        let life = Period {
            start: world.job(job).map_or(Seconds::ZERO, |job| job.submitted),
            end: world.now + Seconds(1),
        };
        let explained = self.verdicts.tainted.has_ever(Subject::Job(job));
        if !self.check(id, entry, explained, verdict, || context(world, history, job, life)) {
            // It bears on no hour after the job and all its records have ended.
            let careers = world.job(job).and_then(|job| history.runs.careers.get(&job.id)).into_iter();
            let ends = careers.flat_map(Career::ends).chain(records.map(|record| run_of(record).end));
            let end = ends.max().map_or(life.end, |end| end.min(world.now) + Seconds(1));
            self.mark_wrong(entry, Period { end, ..life });
        }
    }

    /// A query by node must return what the query for all records shows on that node.
    pub fn check_lookups(&mut self) {
        let (world, history, books) = (self.world, self.history, self.books);
        let records: HashMap<_, _> = books.jobs.iter().map(|record| (key(record), record)).collect();
        for (&Lookup { node, since }, found) in self.audit.lookups.iter().zip(&books.found) {
            let asked = Period { start: since, end: world.now };
            let keys: HashSet<_> = found.iter().map(key).collect();
            let due = books
                .jobs
                .iter()
                .filter(|record| run_of(record).overlaps(asked) && record.nodes.contains(&node));
            let missed =
                due.map(|record| (record, is_found(record, keys.contains(&key(record)), node, since)));
            let ran = found.iter().filter(|record| !run_of(record).is_empty());
            let strays = ran.map(|record| {
                let record = records
                    .get(&key(record))
                    .filter(|_| !record.nodes.contains(&node))
                    .copied()
                    .unwrap_or(record);
                (record, belongs(world, record, node, since))
            });
            for (record, verdict) in missed.chain(strays) {
                let job = record.job;
                let explained = self.wrong.contains_key(&BookEntry::Records { job });
                let run = run_of(record);
                let run = Period { end: run.end + Seconds(1), ..run };
                if verdict.is_err()
                    && history.was_relisted(run)
                    && world.excuses(AccountingExcuse::NodeListChangedUnderJob)
                {
                    continue;
                }
                let context = || context(world, history, job, run);
                self.check(Id::NodeQuery, BookEntry::Lookup { job, node }, explained, verdict, context);
            }
        }
    }
}

fn is_found(record: &JobRecord, found: bool, node: Name, since: Seconds) -> Verdict {
    require!(
        found,
        Symptom::JobMissing,
        ("a query for {node} from {since} onwards returns {}: {}", record.job, describe(record)),
        "it does not"
    );
    Ok(())
}

fn belongs(world: &World, record: &JobRecord, node: Name, since: Seconds) -> Verdict {
    let expected = || format!("a query for {node} from {since} onwards returns only jobs that were there");
    let observed = || format!("it returns {}: {}", record.job, describe(record));
    require!(record.nodes.contains(&node), Symptom::JobOfAnotherNode, ("{}", expected()), ("{}", observed()));
    let end = run_of(record).end;
    require!(
        end > since || end == since && world.excuses(AccountingExcuse::RunTouchesQuery),
        Symptom::JobOfAnotherTime,
        ("{}", expected()),
        ("{}", observed())
    );
    Ok(())
}

fn is_unchanged(old: &JobRecord, records: &[&JobRecord]) -> Verdict {
    if records.contains(&old) {
        return Ok(());
    }
    let was = format!("the record of {} stays {}", old.job, describe(old));
    match records.iter().find(|record| record.start == old.start) {
        Some(record) => fail!(Symptom::RecordChanged, "{was}", ("it is {}", describe(record))),
        None => fail!(Symptom::RecordGone, "{was}", "there is none with that start"),
    }
}

fn is_undone(world: &World, id: Id, career: Option<&Career>) -> bool {
    career.is_some_and(|career| career.is_undone) && world.excuses_from(id, AccountingExcuse::UndoneByCrash)
}

/// An open record belongs to a job that waits, or to a run that goes on.
fn none_runs_away(
    world: &World,
    job: Option<&Job>,
    career: Option<&Career>,
    records: &[&JobRecord],
) -> Verdict {
    let state = job.filter(|job| job.shown).map(|job| job.view.state);

    for record in records.iter().filter(|record| record.end.is_none()) {
        let may_be_open = match state {
            Some(state) if state.has_ended() => false,
            Some(state) => {
                state.is_active() || run_of(record).is_empty() || is_undone(world, Id::Records, career)
            }
            None => false,
        };
        require!(
            may_be_open,
            if run_of(record).is_empty() { Symptom::RunawayJobThatHasNotRun } else { Symptom::RunawayJob },
            ("no open record of {}, which is {}", record.job, state.map_or("gone", JobState::word)),
            ("one is {}", describe(record))
        );
    }
    Ok(())
}

/// Each run has one record, and each record one run.
fn match_runs(
    world: &World,
    job: Option<&Job>,
    career: Option<&Career>,
    records: &[&JobRecord],
    since: Seconds,
) -> Verdict {
    let runs = career.map_or(&[][..], |career| &career.runs);
    let mut left: Vec<&JobRecord> =
        records.iter().copied().filter(|record| !run_of(record).is_empty()).collect();
    for (job, run) in
        job.into_iter().flat_map(|job| runs.iter().map(move |run| (job, run))).filter(|(_, run)| run.is_sure)
    {
        let starts_with = |record: &&JobRecord| record.start.is_some_and(|start| run.span.start.holds(start));
        match left.iter().position(starts_with) {
            Some(place) => agrees(world, job, run, left.remove(place))?,
            // A run from before the audit's time need not be listed.
            None if run.span.end.earliest <= since && since > Seconds::ZERO => {}
            None if run.span.surely().is_empty() && world.excuses(AccountingExcuse::RunOfNoLength) => {}
            None => {
                let expected = format!("a record of {} that starts {}", job.name(), run.span.start);
                let is_own = |record: &&&JobRecord| same_nodes(&record.nodes, &run.nodes);
                match records.iter().filter(is_own).find(|record| record.start.is_none()) {
                    Some(_) => {
                        fail!(
                            Symptom::NoStartTime,
                            "{expected}",
                            ("its record on [{}] has no start", run.nodes)
                        )
                    }
                    None => fail!(Symptom::RunHasNoRecord, "{expected}", ("it has [{}]", list(records))),
                }
            }
        }
    }
    if !left.is_empty() && is_undone(world, Id::Records, career) {
        return Ok(());
    }
    for record in left {
        let period = run_of(record);
        let may_be = |run: &Run| !run.is_sure && run.span.maybe().shared_with(period) == period;
        require!(
            runs.iter().any(may_be) || period.end <= since,
            Symptom::RecordOfNoRun,
            ("a record of {} only for each time that it ran", record.job),
            ("one more is {}", describe(record))
        );
    }
    Ok(())
}

fn list(records: &[&JobRecord]) -> String {
    records.iter().map(|record| describe(record)).collect::<Vec<_>>().join("; ")
}

fn agrees(world: &World, job: &Job, run: &Run, record: &JobRecord) -> Verdict {
    let differs = |symptom: Symptom, expected: String| -> Verdict {
        fail!(
            symptom,
            ("the run of {} that started {} {expected}", job.name(), run.span.start),
            ("its record is {}", describe(record))
        )
    };
    let (end, terms) = (run.span.end, &run.terms);
    // How an earlier run ended is hidden behind `completing` or `pending`.
    let state = job.view.state;
    let is_last = job.shown
        && job.view.restarts == run.restarts
        && state > JobState::Pending
        && !matches!(state, JobState::Completing | JobState::StageOut);
    match record.end {
        None if !run.span.is_open() => differs(Symptom::RunawayJob, format!("ended {end}")),
        Some(_) if run.span.is_open() => differs(Symptom::ClosedTooSoon, "goes on".to_string()),
        Some(time) if time > end.latest => differs(Symptom::RecordEndsLate, format!("ended {end}")),
        Some(time)
            if time < end.earliest
                || time < run.ended && !world.excuses(AccountingExcuse::EndsWhenItLastRan) =>
        {
            differs(Symptom::RecordEndsEarly, format!("ended {end}"))
        }
        _ if !same_nodes(&record.nodes, &run.nodes) => {
            differs(Symptom::NodesDiffer, format!("had [{}]", run.nodes))
        }
        _ if !run.cpus.holds(record.cpus) => differs(Symptom::CpusDiffer, format!("had {} CPUs", run.cpus)),
        _ if world.bills() && !record.billing.is_some_and(|own| run.billing.holds(own)) => fail!(
            Symptom::BillingDiffers,
            ("the run of {} that started {} is billed {}", job.name(), run.span.start, run.billing),
            ("its record has {}", record.billing.map_or("no billing".into(), |own| own.to_string()))
        ),
        _ if (Some(record.account), record.user) != (terms.account, terms.user) => differs(
            Symptom::AssociationDiffers,
            format!("was for {} in {}", terms.user, terms.account.unwrap_or_default()),
        ),
        _ if is_last && record.state != state => differs(Symptom::StateDiffers, format!("is {state}")),
        _ => Ok(()),
    }
}
