//! The jobs, the nodes and the time that matter to one violation.

use std::collections::BTreeSet;

use schedcheck_models::{Action, BookEntry, Name, Period, Seconds, Subject};

use super::deeds::Deed;
use super::night::Night;
use super::session::Seen;

const MOST_JOBS: usize = 200;
/// Where no file says which jobs are at fault, so many of the last to have changed are kept.
const SUSPECTS: usize = 12;
const LOOKED_BACK: Seconds = Seconds::days(1);

pub(crate) struct Focus {
    /// Places. Those that the violation names come first.
    pub(super) jobs: Vec<usize>,
    /// The job whose start is at stake.
    pub(super) waiting: Option<usize>,
    /// Those that it names.
    pub(super) nodes: Vec<Name>,
    /// When it went wrong. An audit shows that only later.
    pub time: Seconds,
    pub period: Period,
}

impl Night {
    /// The jobs that were commanded last before this time, and then those that started or ended last.
    fn suspects(&self, time: Seconds) -> impl Iterator<Item = usize> {
        let named = self.deeds_in(time - LOOKED_BACK, time).rev().filter_map(|(_, deed)| match deed {
            Deed::Act(action) => self.records.find(action.job()?),
            _ => None,
        });
        let last_change = |job: &super::records::Job| {
            let times = job.attempts.iter().flat_map(|own| [Some(own.queued), own.start, own.end]).flatten();
            times.filter(|&own| own <= time && job.gone + LOOKED_BACK > time).max()
        };
        let mut changed = Vec::from_iter(
            self.records.jobs.iter().enumerate().filter_map(|(place, job)| Some((last_change(job)?, place))),
        );
        changed.sort_unstable();
        named.take(SUSPECTS / 2).chain(changed.into_iter().rev().map(|(_, place)| place).take(SUSPECTS))
    }
}

impl Focus {
    pub fn time_of(night: &Night, Seen { violation, jobs, .. }: &Seen) -> Seconds {
        let is_of_record = ["accounting.jobs", "width.round-trip"].contains(&&*violation.invariant)
            || violation.signature.symptom.ends_with(" wrapped");
        let found = match violation.subjects.first() {
            Some(Subject::Books(BookEntry::Events { node })) => {
                night.service.disputes.get(node).map(|own| own.time)
            }
            Some(Subject::Books(BookEntry::Usage { period, .. })) => Some(period.end),
            _ => jobs.first().filter(|_| is_of_record).and_then(|&place| {
                let times = night.records.jobs[place]
                    .attempts
                    .iter()
                    .flat_map(|own| [Some(own.queued), own.start, own.end]);
                times.flatten().filter(|&own| own <= violation.time).max()
            }),
        };
        found.unwrap_or(violation.time)
    }

    pub fn of(night: &Night, seen @ Seen { violation, jobs, .. }: &Seen) -> Focus {
        let time = Focus::time_of(night, seen);
        let (mut nodes, mut since) = (Vec::new(), time);
        for subject in violation.subjects.iter().take(MOST_JOBS) {
            match *subject {
                Subject::Node(node) => nodes.push(node),
                Subject::Books(BookEntry::Events { node }) => {
                    since = night.service.disputes.get(&node).map_or(since, |own| own.event.start);
                    nodes.push(node);
                }
                Subject::Books(BookEntry::Usage { period, .. }) => {
                    let is_out = |own: &&super::records::Event| {
                        own.start < period.end && own.end.is_none_or(|end| end > period.start)
                    };
                    nodes.extend(
                        night
                            .records
                            .events
                            .iter()
                            .flatten()
                            .filter(is_out)
                            .map(|own| own.node)
                            .take(SUSPECTS),
                    );
                    since = period.start;
                }
                _ => {}
            }
        }
        let is_logged = ["counter.no-underflow", "target.alive"].contains(&&*violation.invariant)
            || violation.invariant.starts_with("custom.");
        let suspects = is_logged.then(|| night.suspects(time)).into_iter().flatten();
        let mut listed = BTreeSet::new();
        let has_attempts = |place: &usize| !night.records.jobs[*place].attempts.is_empty();
        let jobs = Vec::from_iter(
            jobs.iter()
                .copied()
                .chain(suspects)
                .filter(has_attempts)
                .filter(|&own| listed.insert(own))
                .take(MOST_JOBS),
        );
        let began = jobs.iter().map(|&place| night.records.jobs[place].attempts[0].queued);
        let start = began.chain([since, time]).min().unwrap_or(time);
        // What a restart or the database's return brings about may show only after it.
        let is_upset =
            |(_, deed): &&(Seconds, Deed)| matches!(deed, Deed::Act(Action::Crash | Action::StartDatabase));
        let upset = night
            .deeds_in(time, time + Period::HOUR)
            .filter(|_| violation.invariant.starts_with("accounting."))
            .rfind(is_upset);
        let end = upset.map_or(time, |(own, _)| *own);
        let waiting = jobs.first().copied().filter(|_| violation.invariant.starts_with("plan."));
        Focus { jobs, waiting, nodes, time, period: Period { start, end } }
    }
}
