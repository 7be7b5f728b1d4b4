//! Finds the first difference between two schedules.
//!
//! The runner looks at each target at times of its own, so moments cannot be paired. Each job's changes can.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use schedcheck_models::{Hostlist, JobState, JobView, Name, NameSet, Seconds, Step};
use schedcheck_reports::{History, Parting};

use crate::scenario::step_line;

/// How many changes are shown before a difference, and of the differing job from there on.
const SHOWN: usize = 4;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Track {
    Job(Name),
    /// The refusals of one command.
    Command(String),
}

#[derive(Debug, Clone, Default)]
struct Change {
    what: String,
    nodes: Hostlist,
    restarts: u32,
    time: Seconds,
    exchange: usize,
    step: usize,
    /// How far the target's own work had moved its clock by then.
    creep: Seconds,
    /// Time alone brought it about, so the other target may take a resolution longer.
    was_due: bool,
    /// One target may show this phase for a moment, and the other not at all.
    is_wait: bool,
}

impl Change {
    fn is_like(&self, other: &Change) -> bool {
        self.what == other.what && self.nodes == other.nodes
    }

    fn line(&self, track: &Track) -> String {
        let Change { time, what, nodes, .. } = self;
        match track {
            Track::Job(job) if nodes.is_empty() => format!("{time}: job {job} {what}"),
            Track::Job(job) => format!("{time}: job {job} {what} on {nodes}"),
            Track::Command(command) => format!("{time}: {what} {command}"),
        }
    }
}

/// What a view shows, if that is news after `last`. `moment` has the time of the observation.
fn change_of(view: &JobView, last: Option<&Change>, moment: &Change) -> Option<Change> {
    let is_held = view.state == JobState::Pending && view.held;
    let is_wait = !is_held && matches!(view.state, JobState::Pending | JobState::Completing);
    let is_active = view.state.is_active();
    let mut nodes: Vec<Name> = view.nodes.names.iter().copied().filter(|_| is_active).collect();
    nodes.sort();
    let own_time = match view.state {
        // A target need not show it.
        JobState::StageOut => return None,
        JobState::Running if last.is_none_or(|last| last.nodes.is_empty()) => view.start,
        state if state.has_ended() => view.end,
        _ => None,
    };
    let earliest = last.map_or(moment.time, |last| last.time);
    let change = Change {
        what: if is_held { "held" } else { view.state.word() }.into(),
        nodes: nodes.into_iter().collect(),
        restarts: if is_active { view.restarts } else { 0 },
        time: own_time.unwrap_or(moment.time).max(earliest).min(moment.time),
        is_wait,
        ..moment.clone()
    };
    last.is_none_or(|last| !last.is_like(&change) || last.restarts != change.restarts).then_some(change)
}

struct Schedule {
    tracks: BTreeMap<Track, Vec<Change>>,
    end: Seconds,
    /// The target failed after `end`.
    is_cut: bool,
}

impl Schedule {
    fn of(history: &History) -> Schedule {
        let mut tracks: BTreeMap<Track, Vec<Change>> = BTreeMap::new();
        let mut unfinished: BTreeSet<Name> = BTreeSet::new();
        let (mut now, mut creep) = (Seconds::ZERO, Seconds::ZERO);
        for (index, exchange) in history.exchanges.iter().enumerate() {
            let seen = &exchange.observation;
            creep = creep + (seen.now - exchange.at.max(now)).min(history.promises.resolution);
            let was_due = exchange.at > now;
            now = seen.now;
            let step = exchange.step.unwrap_or(0);
            let moment = Change { time: now, exchange: index, step, creep, was_due, ..Change::default() };
            for (action, _) in
                exchange.actions.iter().zip(&exchange.replies).filter(|(_, reply)| !reply.is_accepted())
            {
                let track = Track::Command(step_line(&Step::Do(action.clone())));
                tracks.entry(track).or_default().push(Change { what: "refused".into(), ..moment.clone() });
            }
            let gone: Vec<Name> = match &seen.gone {
                Some(gone) => gone.jobs.clone(),
                None => {
                    let listed: NameSet = seen.jobs.iter().map(|view| view.job).collect();
                    unfinished.iter().copied().filter(|job| !listed.contains(job)).collect()
                }
            };
            for job in gone.into_iter().filter(|job| unfinished.remove(job)) {
                tracks
                    .entry(Track::Job(job))
                    .or_default()
                    .push(Change { what: "gone".into(), ..moment.clone() });
            }
            for view in &seen.jobs {
                let changes = tracks.entry(Track::Job(view.job)).or_default();
                changes.extend(change_of(view, changes.last(), &moment));
                if view.state.has_ended() {
                    unfinished.remove(&view.job);
                } else {
                    unfinished.insert(view.job);
                }
            }
        }
        Schedule { tracks, end: now, is_cut: history.is_cut() }
    }

    /// Whether this schedule ended too soon to show a change of the other.
    fn ends_before(&self, change: &Change, resolution: Seconds) -> bool {
        let reach = change.time + resolution;
        (self.is_cut && reach >= self.end) || (change.was_due && reach > self.end)
    }
}

/// A place in one track, and what each schedule has from there on. One of them may have nothing.
struct Place<'a> {
    track: &'a Track,
    rest: [&'a [Change]; 2],
}

/// Pairs the changes of a track, up to and with the first that are not alike.
fn align<'a>(track: &'a Track, both: &'a [Schedule; 2], resolution: Seconds, places: &mut Vec<Place<'a>>) {
    let mut rest = both.each_ref().map(|schedule| schedule.tracks.get(track).map_or(&[][..], Vec::as_slice));
    let is_brief = |changes: &[Change]| matches!(changes, [wait, next, ..] if wait.is_wait && next.time - wait.time <= resolution);
    loop {
        match rest {
            [[], []] => return,
            [[a, after_a @ ..], [b, after_b @ ..]] if a.is_like(b) => {
                places.push(Place { track, rest });
                rest = [after_a, after_b];
            }
            [a, b] if is_brief(a) => rest = [&a[1..], b],
            [a, b] if is_brief(b) => rest = [a, &b[1..]],
            [[only, ..], []] if both[1].ends_before(only, resolution) => return,
            [[], [only, ..]] if both[0].ends_before(only, resolution) => return,
            _ => return places.push(Place { track, rest }),
        }
    }
}

pub fn first_difference(target: &Arc<History>, against: &Arc<History>) -> Option<Parting> {
    let resolution = target.promises.resolution.max(against.promises.resolution);
    let both = [Schedule::of(target), Schedule::of(against)];
    let tracks: BTreeSet<&Track> = both.iter().flat_map(|schedule| schedule.tracks.keys()).collect();
    let mut places = Vec::new();
    tracks.into_iter().for_each(|track| align(track, &both, resolution, &mut places));
    let when = |place: &Place| {
        place
            .rest
            .iter()
            .filter_map(|rest| rest.first())
            .map(|change| (change.time, change.step, change.exchange))
            .min()
    };
    places.sort_by_key(when);

    // A job that follows a late one inherits its lag, so each change may add a resolution to the lags so far.
    let (mut least_lag, mut most_lag, slack) = (0i128, 0i128, i128::from(resolution.0));
    let (index, kind) = places.iter().enumerate().find_map(|(index, place)| {
        let kind = match place.rest.map(<[Change]>::first) {
            [Some(new), Some(old)] if new.is_like(old) => {
                let lag = i128::from(new.time.0) - i128::from(old.time.0);
                let is_creep = lag.abs() <= slack + i128::from(new.creep.max(old.creep).0);
                if is_creep || (least_lag - slack..=most_lag + slack).contains(&lag) {
                    (least_lag, most_lag) = (least_lag.min(lag), most_lag.max(lag));
                    return None;
                }
                format!("{} {}", new.what, if lag > 0 { "later" } else { "earlier" })
            }
            [Some(new), Some(old)] if new.what == old.what => format!("{} on other nodes", new.what),
            [Some(new), Some(old)] => format!("{} instead of {}", new.what, old.what),
            [Some(new), None] => format!("also {}", new.what),
            [None, old] => format!("not {}", old?.what),
        };
        Some((index, kind))
    })?;
    let place = &places[index];
    let agreed = &places[index.saturating_sub(SHOWN)..index];
    let [target_lines, against_lines] = place.rest.map(|rest| {
        let agreed = agreed.iter().map(|agreed| agreed.rest[1][0].line(agreed.track));
        agreed.chain(rest.iter().take(SHOWN).map(|change| change.line(place.track))).collect()
    });
    let job = if let Track::Job(job) = place.track { Some(*job) } else { None };
    let histories = [target, against].map(Arc::clone);
    let (time, step, _) = when(place)?;
    Some(Parting { kind, step, time, job, against_lines, target_lines, histories })
}
