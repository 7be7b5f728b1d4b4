//! When each node was out of service. An event counts until the log or a job's start shows that the node was back.

use std::collections::BTreeMap;

use schedcheck_models::{Name, NameMap, Period, Seconds};

use super::careers::first_after;
use super::dates::SLACK;
use super::records::{Entry, Event, Records};

#[derive(Debug, Clone, Copy)]
pub(super) struct Outage {
    pub period: Period,
    /// Or else drained, which it is also while a job still runs there.
    pub is_down: bool,
}

/// An event that other files contradict.
#[derive(Debug, Clone, Copy)]
pub(super) struct Dispute {
    pub event: Event,
    /// When the node was in service.
    pub time: Seconds,
}

#[derive(Default)]
pub(super) struct Service {
    pub outages: BTreeMap<Name, Vec<Outage>>,
    pub disputes: NameMap<Dispute>,
}

/// What shows that one node was in service.
#[derive(Default)]
struct Signs {
    /// Sorted by their starts.
    runs: Vec<Period>,
    starts: Vec<Seconds>,
    resumed: Vec<Seconds>,
    /// These do not end a drain.
    answered: Vec<Seconds>,
    taken_out: Vec<(Seconds, bool)>,
}

impl Signs {
    /// `is_down` is absent if the node may be drained too.
    fn return_after(&self, time: Seconds, is_down: Option<bool>) -> Option<Seconds> {
        let is_drained = |by: Seconds| {
            self.taken_out.iter().any(|&(own, is_down)| !is_down && own + SLACK >= time && own <= by)
        };
        let answered =
            first_after(&self.answered, time).filter(|&by| is_down == Some(true) && !is_drained(by));
        [first_after(&self.resumed, time), answered, first_after(&self.starts, time + SLACK)]
            .into_iter()
            .flatten()
            .min()
    }
}

fn signs(records: &Records) -> NameMap<Signs> {
    let mut all: NameMap<Signs> =
        records.events.iter().flatten().map(|event| (event.node, Signs::default())).collect();
    for &(time, ref entry) in &records.entries {
        match entry {
            Entry::Out { nodes, is_down } => {
                nodes.iter().for_each(|&node| all.entry(node).or_default().taken_out.push((time, *is_down)))
            }
            Entry::Back { node, is_resumed: true } => all.entry(*node).or_default().resumed.push(time),
            Entry::Back { node, is_resumed: false } => all.entry(*node).or_default().answered.push(time),
            _ => {}
        }
    }
    for job in records.jobs.iter().filter(|_| !all.is_empty()).collect::<Vec<_>>() {
        for (attempt, run) in job.attempts.iter().filter_map(|own| Some((own, own.run()?))) {
            let is_sure = !attempt.is_guessed
                && !job.was_suspended()
                && job.row_of(attempt).is_none_or(|row| row.end.is_some() || attempt.is_confirmed);
            for node in attempt.nodes.iter() {
                let Some(signs) = all.get_mut(node) else { continue };
                signs.starts.push(run.start);
                signs.runs.extend(is_sure.then_some(run));
            }
        }
    }
    all.values_mut().for_each(|signs| signs.starts.sort_unstable());
    all
}

impl Service {
    pub fn of(records: &Records) -> Service {
        let (mut service, all) = (Service::default(), signs(records));
        for &event in records.events.iter().flatten() {
            let (signs, recorded) = (&all[&event.node], event.end.unwrap_or(Seconds::UNLIMITED));
            let back = signs.return_after(event.start, event.is_down).filter(|&time| time + SLACK < recorded);
            let goes_on =
                |run: &Period| run.start < event.start && event.start + SLACK < run.end.min(recorded);
            let is_draining = event.is_down != Some(true) && signs.runs.iter().any(goes_on);
            if let Some(time) = is_draining.then_some(event.start).or(back) {
                service.disputes.entry(event.node).or_insert(Dispute { event, time });
            }
            let period = Period { start: event.start, end: back.unwrap_or(recorded) };
            service.outages.entry(event.node).or_default().push(Outage { period, is_down: !is_draining });
        }
        for (&node, signs) in all.iter().filter(|(_, signs)| !signs.taken_out.is_empty()) {
            let outages = service.outages.entry(node).or_default();
            let mut closed = Vec::from_iter(outages.iter().map(|own| own.period.end));
            closed.sort_unstable();
            for &(start, is_down) in &signs.taken_out {
                let ends = [
                    signs.return_after(start, Some(is_down)),
                    first_after(&closed, start).filter(|_| is_down),
                ];
                let end = ends.into_iter().flatten().min().unwrap_or(Seconds::UNLIMITED);
                outages.push(Outage { period: Period { start, end }, is_down });
            }
        }
        for (&node, signs) in all.iter().filter(|_| records.events.is_none()) {
            // One that came back was out before the log begins, or at most since a job last started there.
            let back = signs.resumed.iter().chain(&signs.answered).copied().min();
            if let Some(end) = back.filter(|&back| signs.taken_out.iter().all(|&(out, _)| out > back)) {
                let start = signs
                    .starts
                    .iter()
                    .rfind(|&&own| own < end)
                    .map_or(Seconds::ZERO, |&own| own + Seconds(1));
                service
                    .outages
                    .entry(node)
                    .or_default()
                    .push(Outage { period: Period { start, end }, is_down: false });
            }
        }
        service
    }

    /// Whether the node is down, or else drained. Absent if it is in service.
    pub fn is_down(&self, node: Name, time: Seconds) -> Option<bool> {
        let outages = self.outages.get(&node).into_iter().flatten();
        outages.filter(|own| own.period.start <= time && time < own.period.end).map(|own| own.is_down).max()
    }
}
