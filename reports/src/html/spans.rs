//! What nodes were used or kept for, and from when to when.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use schedcheck_models::{BookEntry, Hostlist, JobState, Name, NameSet, NodeState, Seconds, Subject};

use super::story::{Mark, Moment, Story, Thing, View};
use crate::Reading;

const MOST_RECORDED: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    Running,
    /// It has been preempted, and runs on.
    Grace,
    Suspended,
    Completing,
    HealthCheck,
    Down,
    Drained,
    Reserved,
    Planned,
    /// The plan that a job had until this step.
    WasPlanned,
    /// A run or an outage as the accounting database has it.
    Recorded,
}

impl Kind {
    pub fn word(self) -> &'static str {
        match self {
            Kind::Running => "running",
            Kind::Grace => "grace time",
            Kind::Suspended => "suspended",
            Kind::Completing => "completing",
            Kind::HealthCheck => "health check",
            Kind::Down => "down",
            Kind::Drained => "drained",
            Kind::Reserved => "reserved",
            Kind::Planned => "planned",
            Kind::WasPlanned => "planned before",
            Kind::Recorded => "in the database",
        }
    }

    pub fn class(self) -> String {
        self.word().replace(' ', "-")
    }
}

#[derive(Clone)]
pub(super) struct Span {
    pub kind: Kind,
    /// Of the job or the reservation.
    pub name: Option<Name>,
    pub is_concerned: bool,
    pub nodes: Hostlist,
    pub start: Seconds,
    /// When it should end, if that is known.
    pub due: Option<Seconds>,
    /// The stops at which it is current.
    pub stops: Range<usize>,
    /// When it did end. A plan has no such time, nor has a span that another took over.
    pub end: Option<Seconds>,
    run: u32,
}

impl Span {
    pub fn is_wanted_whole(&self) -> bool {
        self.is_concerned && self.kind == Kind::Planned
    }

    fn has_own_start(&self) -> bool {
        matches!(self.kind, Kind::Planned | Kind::Reserved)
    }

    /// Whether it is the same use of the same nodes, if perhaps with another end.
    fn continues(&self, old: &Span) -> bool {
        (self.kind, self.run) == (old.kind, old.run)
            && self.nodes == old.nodes
            && (!self.has_own_start() || self.start == old.start)
    }
}

/// The spans that a view shows, as if each had only just begun.
fn shown(view: View, moment: &Moment, is_concerned: bool) -> Vec<Span> {
    let span = |kind, name, nodes: &Hostlist| Span {
        kind,
        name,
        is_concerned,
        nodes: nodes.clone(),
        start: moment.time,
        due: None,
        stops: moment.stop..usize::MAX,
        end: None,
        run: 0,
    };
    let finite = |time: Seconds| (time < Seconds::MAX).then_some(time);
    let mut spans = match view {
        View::Job(job) => {
            let span = |kind, nodes| Span { run: job.restarts, ..span(kind, Some(job.job), nodes) };
            match (job.state, job.start.and_then(finite)) {
                (JobState::Running, _) => {
                    let kind = if job.preempted.is_some() { Kind::Grace } else { Kind::Running };
                    vec![Span { due: job.end.and_then(finite), ..span(kind, &job.nodes.names) }]
                }
                (JobState::Suspended, _) => vec![span(Kind::Suspended, &job.nodes.names)],
                (JobState::Completing, _) => {
                    let in_epilog: NameSet = job.nodes.names.iter().copied().collect();
                    let held = job.cleaning.iter().flat_map(|share| share.nodes.iter().copied());
                    let checked: Hostlist = held.filter(|node| !in_epilog.contains(node)).collect();
                    let completing = span(Kind::Completing, &job.nodes.names);
                    vec![Span { kind: Kind::HealthCheck, nodes: checked, ..completing.clone() }, completing]
                }
                (JobState::Pending, Some(start)) => {
                    vec![Span {
                        start,
                        due: finite(start + job.terms.limit),
                        ..span(Kind::Planned, &job.planned)
                    }]
                }
                _ => Vec::new(),
            }
        }
        View::Reservation(view) => {
            let reserved = span(Kind::Reserved, Some(view.reservation), &view.nodes.names);
            vec![Span { start: view.start, due: finite(view.end), ..reserved }]
        }
        View::Node(view) if view.state == NodeState::Down || view.drain => {
            let kind = if view.state == NodeState::Down { Kind::Down } else { Kind::Drained };
            vec![Span { is_concerned: false, ..span(kind, None, &[view.node].into_iter().collect()) }]
        }
        _ => Vec::new(),
    };
    spans.retain(|span| !span.nodes.is_empty());
    spans
}

/// Follows one thing's new view. Returns the spans that are over.
fn follow(open: &mut Vec<Span>, mut new: Vec<Span>, after: Option<View>, moment: &Moment) -> Vec<Span> {
    let mut over = Vec::new();
    for mut old in std::mem::take(open) {
        match new.iter_mut().find(|span| span.continues(&old)) {
            Some(same) if same.due == old.due => {
                *same = old;
                continue;
            }
            Some(longer) => longer.start = old.start,
            None if old.kind == Kind::Planned => {
                let still_waits = matches!(after, Some(View::Job(job)) if job.state == JobState::Pending);
                if old.is_concerned && still_waits {
                    over.push(Span {
                        kind: Kind::WasPlanned,
                        stops: moment.stop..moment.stop + 1,
                        ..old.clone()
                    });
                }
            }
            None => {
                let latest = old.due.filter(|_| old.kind == Kind::Reserved).unwrap_or(Seconds::UNLIMITED);
                old.end = Some(moment.time.min(latest)).filter(|&end| end >= old.start);
            }
        }
        old.stops.end = moment.stop;
        over.push(old);
    }
    *open = new;
    over
}

/// Nodes that were out of service together share one span.
fn join_outages(spans: Vec<Span>) -> Vec<Span> {
    let (outages, mut others): (Vec<Span>, Vec<Span>) =
        spans.into_iter().partition(|span| span.name.is_none());
    let mut groups: BTreeMap<_, Vec<Span>> = BTreeMap::new();
    for span in outages {
        groups
            .entry((span.kind, span.start, span.end, span.stops.start, span.stops.end))
            .or_default()
            .push(span);
    }
    let joined = |group: Vec<Span>| Span {
        nodes: group.iter().map(|span| span.nodes[0]).collect(),
        ..group[0].clone()
    };
    others.extend(groups.into_values().map(joined));
    others
}

/// The entries of the last reading that a finding is about.
fn recorded(story: &Story, mark: &Mark) -> Vec<Span> {
    let Some(Reading { books, .. }) = story.last_reading() else { return Vec::new() };
    let is_named = |entry| mark.subjects.contains(&Subject::Books(entry));
    let span = |name: &str, nodes, start, due| Span {
        kind: Kind::Recorded,
        name: Some(name.into()),
        is_concerned: true,
        nodes,
        start,
        due,
        stops: story.last_stop()..usize::MAX,
        end: None,
        run: 0,
    };
    let events = books.events.iter().filter(|event| is_named(BookEntry::Events { node: event.node }));
    let records = books.jobs.iter().filter(|record| is_named(BookEntry::Records { job: record.job }));
    (events.map(|event| span("outage", [event.node].into_iter().collect(), event.start, event.end)))
        .chain(records.filter_map(|own| Some(span(own.job.as_str(), own.nodes.clone(), own.start?, own.end))))
        .take(MOST_RECORDED)
        .collect()
}

pub(super) fn of(story: &Story, mark: &Mark) -> Vec<Span> {
    let (mut open, mut spans): (BTreeMap<Thing, Vec<Span>>, Vec<Span>) = Default::default();
    for (moment, change) in story.changes() {
        let is_concerned = story.concerned.contains(&change.thing);
        let new = change.after.map(|view| shown(view, moment, is_concerned)).unwrap_or_default();
        if !new.is_empty() || open.contains_key(&change.thing) {
            spans.extend(follow(open.entry(change.thing).or_default(), new, change.after, moment));
        }
    }
    spans.extend(open.into_values().flatten());
    // Of the plans that one step replaced, the first is the one that the job had before it.
    let mut replaced = HashSet::new();
    spans.retain(|span| span.kind != Kind::WasPlanned || replaced.insert((span.name, span.stops.start)));
    let first = if story.earlier > 0 { story.time_at(0) } else { Seconds::ZERO };
    spans.retain(|span| !span.stops.is_empty() || span.end.is_some_and(|end| end >= first));
    let mut spans = join_outages(spans);
    spans.extend(recorded(story, mark));
    spans.sort_by_key(|span| (span.kind >= Kind::Planned, span.stops.start, span.start));
    spans
}
