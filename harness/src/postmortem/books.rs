//! The database's records and events as the judge audits them, and the sum of each hour.

use std::collections::BTreeMap;

use schedcheck_models::{JobRecord, JobState, NodeEvent, Period, Rollup, Seconds};

use super::dates::SLACK;
use super::night::Night;
use super::records::Job;
use super::session::Session;

impl Night {
    /// Whether sacct's output would list each of the job's runs.
    fn lists(&self, job: &Job) -> bool {
        let Period { start, end } = self.cover.listed;
        let mut unrecorded =
            job.attempts.iter().filter(|own| job.row_of(own).is_none_or(|row| row.run().is_none()));
        unrecorded.all(|own| {
            own.run().is_none_or(|run| self.lists_all_users && run.end >= start && run.start <= end)
        })
    }
}

/// The job's rows as they were at this time. A row that no other file bears on would only be compared with itself.
pub(super) fn audit_job(session: &mut Session, place: usize, now: Seconds) {
    let (night, job) = (session.night, &session.night.records.jobs[place]);
    let is_open = job.rows.iter().any(|row| row.end.is_none());
    let has_witness = is_open || !job.sightings.is_empty() || !job.notes.is_empty();
    if !night.records.has_rows
        || !has_witness
        || !night.lists(job)
        || job.rows.iter().any(|row| row.is_of_waiting_tasks)
    {
        return;
    }
    let shown = session.judge.world().job(job.name).map(|own| own.view.state);
    let rows = job.rows.iter().filter(|row| row.submit <= now).map(|row| {
        let end = row
            .end
            .filter(|&end| end <= now || row.start <= Some(now) && now < night.cover.collected - SLACK);
        let (start, end) =
            (row.start.filter(|&start| start <= now), end.map(|end| end.max(row.start.unwrap_or(end))));
        let attempt = job.attempts.iter().find(|own| job.row_of(own) == Some(row));
        let share = attempt.map(|own| night.share(job, own, (row.owner, row.size))).unwrap_or_default();
        // The history has its state and its CPUs from this row, but only in part.
        JobRecord {
            job: job.name,
            state: shown
                .filter(|own| own.has_ended() == end.is_some())
                .or(row.state)
                .unwrap_or(JobState::Completed),
            start,
            end,
            nodes: row.nodes.clone(),
            cpus: share.cpus * row.nodes.len() as u64,
            billing: None,
            account: row.owner.account,
            user: row.owner.user,
        }
    });
    let violations = session.judge.audit_job(job.name, &Vec::from_iter(rows));
    session.weigh(violations);
}

/// The CPU-seconds that the rows and events give each hour, as a rollup would count them.
fn sums(night: &Night) -> BTreeMap<Seconds, u64> {
    let (mut sums, ground) = (BTreeMap::new(), &night.ground);
    let within = Period { start: night.period.start.max(night.whole_from), end: night.cover.collected };
    let mut add = |period: Period, cpus: u64| {
        let period = period.shared_with(within);
        for hour in (Period::hour_of(period.start).start.0..period.end.0).step_by(Period::HOUR.0 as usize) {
            *sums.entry(Seconds(hour)).or_default() +=
                cpus * period.shared_with(Period::hour_of(Seconds(hour))).length().0;
        }
    };
    for job in night.records.jobs.iter().filter(|job| !job.was_suspended()) {
        for (row, run) in job.rows.iter().filter_map(|row| Some((row, row.run()?))) {
            let has: u64 =
                row.nodes.iter().filter_map(|node| ground.sizes.get(node)).map(|own| own.cpus).sum();
            add(run, has.min(row.size.cpus.into()));
        }
    }
    for event in night.records.events.iter().flatten() {
        let cpus = ground.sizes.get(&event.node).map_or(0, |own| own.cpus);
        add(Period { start: event.start, end: event.end.unwrap_or(Seconds::UNLIMITED) }, cpus);
    }
    sums
}

fn audit_hours(session: &mut Session) {
    let (night, ground) = (session.night, &session.night.ground);
    let reported = ground.sizes.values().map(|own| own.cpus).sum::<u64>() * Period::HOUR.0;
    let can_sum = ground.has_site && !ground.has_other_nodes && !ground.may_count_twice();
    // Dates that are a few seconds off add a little.
    let is_over = |used: u64| used > reported + reported / 100;
    let sums = if can_sum { sums(night) } else { BTreeMap::new() };
    let own = sums.into_iter().map(|(hour, used)| {
        let complaint = is_over(used).then(|| format!("its jobs and events come to {used} CPU-seconds"));
        (hour, (used, reported, complaint))
    });
    let logged = night
        .records
        .overfull
        .iter()
        .map(|(&hour, own)| (hour, (own.used, own.reported, Some(own.text.clone()))));
    for (start, (used, reported, complaint)) in BTreeMap::from_iter(own.chain(logged)) {
        let allocated = used.min(reported);
        let rollup = Rollup {
            reported,
            allocated,
            idle: reported - allocated,
            complaints: Vec::from_iter(complaint),
            ..Rollup::default()
        };
        let violations = session.judge.audit_hour(Period { start, end: start + Period::HOUR }, used, &rollup);
        session.weigh(violations);
    }
}

/// Once the history has ended.
pub(super) fn close(session: &mut Session) {
    let records = &session.night.records;
    for events in records.events.as_deref().unwrap_or_default().chunk_by(|a, b| a.node == b.node) {
        let own = Vec::from_iter(events.iter().map(|own| NodeEvent {
            node: own.node,
            start: own.start,
            end: own.end,
        }));
        let violations = session.judge.audit_node(events[0].node, &own);
        session.weigh(violations);
    }
    for (job, odd) in
        records.jobs.iter().flat_map(|job| &job.rows).filter_map(|row| Some((row.job, row.odd.as_ref()?)))
    {
        let violations = session.judge.check_size(job, odd.measure, odd.asked, odd.given);
        session.weigh(violations);
    }
    audit_hours(session);
}
