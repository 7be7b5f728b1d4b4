//! A history as what changed in each moment, whether its target gave snapshots or deltas.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fmt;

use schedcheck_judge::Symptom;
use schedcheck_models::{
    BlockView, BookEntry, BufferView, JobView, LicenseView, Name, NodeView, Observation, PartitionView,
    PoolView, ReservationView, Seconds, Subject, UsageView,
};

use crate::{Exchange, History, Reading};

/// Of a longer scenario, only the last steps can be chosen.
const MOST_STEPS: usize = 200;

/// What a picture points at: a violation, or the first difference between two schedules.
#[derive(Default)]
pub(super) struct Mark<'a> {
    pub word: &'static str,
    pub invariant: &'a str,
    pub symptom: Option<Symptom>,
    pub expected: &'a str,
    pub observed: &'a str,
    pub time: Seconds,
    pub subjects: BTreeSet<Subject>,
    /// The same, with those first that the text is about.
    pub in_order: &'a [Subject],
    /// Only of a difference, whose scenario goes on. A violation is in the last step, and ends the story.
    pub step: Option<usize>,
    pub is_of_against: bool,
}

impl Mark<'_> {
    /// Of a scenario in which nothing is wrong.
    pub fn is_blank(&self) -> bool {
        self.word.is_empty()
    }

    /// Whether the finding's text has these words, and not merely a longer name or number that starts with them.
    pub fn names(&self, words: &str) -> bool {
        let goes_on = |rest: &str| rest.starts_with(|c: char| c.is_alphanumeric() || c == '[');
        let has = |text: &str| text.match_indices(words).any(|(at, _)| !goes_on(&text[at + words.len()..]));
        has(self.expected) || has(self.observed)
    }

    /// The jobs and nodes that it is about, in the controller or in its database.
    pub fn concerned(&self) -> HashSet<Thing> {
        let named = |subject: &Subject| match *subject {
            Subject::Books(BookEntry::Records { job }) => vec![Subject::Job(job)],
            Subject::Books(BookEntry::Events { node }) => vec![Subject::Node(node)],
            Subject::Books(BookEntry::Lookup { job, node }) => vec![Subject::Job(job), Subject::Node(node)],
            other => vec![other],
        };
        self.subjects.iter().flat_map(named).map(Thing::Subject).collect()
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Thing {
    Subject(Subject),
    Block(Name),
}

impl Thing {
    /// A block goes by its place, as in a finding's text.
    pub fn name(self, view: Option<View>) -> String {
        match view {
            Some(View::Block(view)) => format!("block {}", view.site),
            _ => self.to_string(),
        }
    }
}

impl fmt::Display for Thing {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Thing::Subject(subject) => subject.fmt(f),
            Thing::Block(name) => write!(f, "block {name}"),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum View<'a> {
    Job(&'a JobView),
    Node(&'a NodeView),
    Partition(&'a PartitionView),
    Reservation(&'a ReservationView),
    License(&'a LicenseView),
    Usage(&'a UsageView),
    Block(&'a BlockView),
    Pool(&'a PoolView),
    Buffer(&'a BufferView),
}

impl View<'_> {
    fn thing(self) -> Thing {
        Thing::Subject(match self {
            View::Job(view) => Subject::Job(view.job),
            View::Node(view) => Subject::Node(view.node),
            View::Partition(view) => Subject::Partition(view.partition),
            View::Reservation(view) => Subject::Reservation(view.reservation),
            View::License(view) => Subject::License(view.license),
            View::Usage(view) => Subject::Scope(view.scope),
            View::Pool(view) => Subject::Pool(view.pool),
            View::Buffer(view) => Subject::Buffer(view.buffer),
            View::Block(view) => return Thing::Block(view.block),
        })
    }
}

fn views(seen: &Observation) -> impl Iterator<Item = View<'_>> {
    (seen.jobs.iter().map(View::Job))
        .chain(seen.nodes.iter().map(View::Node))
        .chain(seen.partitions.iter().map(View::Partition))
        .chain(seen.reservations.iter().map(View::Reservation))
        .chain(seen.licenses.iter().map(View::License))
        .chain(seen.usage.iter().map(View::Usage))
        .chain(seen.blocks.iter().map(View::Block))
        .chain(seen.burst_buffer.pools.iter().map(View::Pool))
        .chain(seen.burst_buffer.buffers.iter().map(View::Buffer))
}

fn gone(seen: &Observation, shown: &BTreeMap<Thing, View>) -> Vec<Thing> {
    let Some(gone) = &seen.gone else {
        let listed: HashSet<Thing> = views(seen).map(View::thing).collect();
        return shown.keys().copied().filter(|thing| !listed.contains(thing)).collect();
    };
    let subjects = (gone.jobs.iter().copied().map(Subject::Job))
        .chain(gone.nodes.iter().copied().map(Subject::Node))
        .chain(gone.partitions.iter().copied().map(Subject::Partition))
        .chain(gone.reservations.iter().copied().map(Subject::Reservation))
        .chain(seen.burst_buffer.gone.iter().copied().map(Subject::Buffer));
    subjects.map(Thing::Subject).chain(gone.blocks.iter().copied().map(Thing::Block)).collect()
}

pub(super) struct Change<'a> {
    pub thing: Thing,
    pub before: Option<View<'a>>,
    pub after: Option<View<'a>>,
}

pub(super) struct Moment<'a> {
    pub stop: usize,
    pub time: Seconds,
    pub exchange: &'a Exchange,
    pub changes: Vec<Change<'a>>,
}

/// A stop is a place in the list of steps: 0 is the start, and each later one is the end of a step.
pub(super) struct Story<'a> {
    pub history: &'a History,
    pub moments: Vec<Moment<'a>>,
    /// What the target showed last.
    pub shown: BTreeMap<Thing, View<'a>>,
    pub concerned: HashSet<Thing>,
    /// How many steps come before stop 0.
    pub earlier: usize,
}

impl<'a> Story<'a> {
    pub fn new(history: &'a History, mark: &Mark) -> Story<'a> {
        let steps = history.steps.len().min(mark.step.map_or(usize::MAX, |step| step + MOST_STEPS / 2));
        let earlier = steps.saturating_sub(MOST_STEPS);
        let mut story = Story {
            history,
            moments: Vec::new(),
            shown: BTreeMap::new(),
            concerned: mark.concerned(),
            earlier,
        };
        for exchange in history.exchanges.iter().take_while(|exchange| exchange.step < Some(steps)) {
            let (seen, stop) = (&exchange.observation, story.stop_of(exchange.step));
            // The other target of a `diff` was looked at at times of its own, so it goes on to the first that is as late.
            let is_past = |last: &Moment| {
                last.exchange.step == exchange.step && last.time >= mark.time && seen.now > mark.time
            };
            if mark.step.is_none() && story.moments.last().is_some_and(is_past) {
                break;
            }
            let listed = views(seen).map(|view| (view.thing(), Some(view)));
            let updates = listed.chain(gone(seen, &story.shown).into_iter().map(|thing| (thing, None)));
            let follow = |(thing, after): (Thing, Option<View<'a>>)| {
                let before = match after {
                    Some(view) => story.shown.insert(thing, view),
                    None => story.shown.remove(&thing),
                };
                (before != after).then_some(Change { thing, before, after })
            };
            let changes = updates.filter_map(follow).collect();
            story.moments.push(Moment { stop, time: seen.now.max(story.end()), exchange, changes });
        }
        // No subject is a block, so only the text says which one is meant.
        let is_meant = |view: &View| {
            let View::Block(BlockView { site, .. }) = view else { return false };
            let is_subject = |&node: &Name| mark.subjects.contains(&Subject::Node(node));
            (mark.invariant.starts_with("block.") || site.midplanes.iter().any(is_subject))
                && mark.names(&site.to_string())
        };
        let blocks = story.shown.iter().filter(|(_, view)| is_meant(view));
        story.concerned.extend(blocks.map(|(thing, _)| *thing));
        story
    }

    pub fn stop_of(&self, step: Option<usize>) -> usize {
        step.map_or(0, |step| step.saturating_add(1).saturating_sub(self.earlier))
    }

    pub fn last_stop(&self) -> usize {
        (self.history.steps.len() - self.earlier).min(MOST_STEPS)
    }

    /// The stop that the page opens at.
    pub fn marked_stop(&self, mark: &Mark) -> usize {
        mark.step.map_or(usize::MAX, |step| self.stop_of(Some(step))).min(self.last_stop())
    }

    pub fn at(&self, stop: usize) -> &[Moment<'a>] {
        let before = |stop| self.moments.partition_point(|moment| moment.stop < stop);
        self.moments.get(before(stop)..before(stop + 1)).unwrap_or_default()
    }

    pub fn time_at(&self, stop: usize) -> Seconds {
        let reached = self.moments.partition_point(|moment| moment.stop <= stop);
        self.moments[..reached].last().map_or(Seconds::ZERO, |moment| moment.time)
    }

    pub fn end(&self) -> Seconds {
        self.moments.last().map_or(Seconds::ZERO, |moment| moment.time)
    }

    /// What was read from the accounting database in the last moment.
    pub fn last_reading(&self) -> Option<&'a Reading> {
        self.moments.last()?.exchange.readings.last()
    }

    pub fn changes(&self) -> impl Iterator<Item = (&Moment<'a>, &Change<'a>)> {
        self.moments.iter().flat_map(|moment| moment.changes.iter().map(move |change| (moment, change)))
    }
}
