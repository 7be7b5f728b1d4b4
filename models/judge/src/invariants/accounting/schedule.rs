//! When the database is read, and what is asked. Reading is slow, so it waits until it can tell something.

use std::collections::BTreeSet;

use super::history::History;
use crate::World;
use crate::invariants::scene::Scene;
use schedcheck_models::{Action, Audit, Lookup, Name, Period, Seconds};

/// The most hours, and the most nodes, that one audit asks about.
const MOST_HOURS: usize = 12;
const MOST_NODES: usize = 6;

#[derive(Default)]
pub(super) struct Schedule {
    last_audit: Seconds,
    /// The starts of the hours in which something happened since then.
    eventful: BTreeSet<Seconds>,
    /// Something has happened that can cost the database a message or change what its records mean.
    is_stirred: bool,
    /// A job has started or ended, or the nodes have changed, since nodes were last looked up.
    has_moved: bool,
    /// How many nodes have been looked up, so that each gets its turn.
    turn: usize,
}

impl Schedule {
    pub fn follow(&mut self, scene: &Scene) {
        let change = scene.change;
        if !(scene.actions.is_empty()
            && change.jobs.is_empty()
            && change.nodes.is_empty()
            && change.reservations.is_empty())
        {
            self.eventful.insert(Period::hour_of(scene.world.now).start);
        }
        let holds = scene.world.reservations().flat_map(|view| [view.start, view.end]);
        let passed = holds.filter(|edge| (change.then..=scene.world.now).contains(edge));
        self.eventful.extend(passed.map(|edge| Period::hour_of(edge).start));
        let relists = |action: &Action| matches!(action, Action::AddNodes(_) | Action::RemoveNodes(_));
        self.is_stirred |= scene.accepted().any(|action| {
            relists(action) || matches!(action, Action::StartDatabase | Action::Crash | Action::Upgrade)
        });
        self.has_moved |= !change.jobs.is_empty();
    }

    /// The start of the first hour that no audit has seen end.
    pub fn unread(&self) -> Seconds {
        Period::hour_of(self.last_audit).start
    }

    /// When everything that has happened will lie in an hour that is over.
    pub fn closing_time(&self) -> Option<Seconds> {
        self.eventful.last().map(|&hour| hour + Period::HOUR)
    }

    pub fn next_audit(&mut self, world: &World, history: &History, is_last: bool) -> Option<Audit> {
        let (now, unread) = (world.now, self.unread());
        let this_hour = Period::hour_of(now).start;
        let is_due = self.is_stirred || unread < this_hour || (is_last && !self.eventful.is_empty());
        if world.database_is_stopped || !is_due {
            return None;
        }
        let current = self.eventful.split_off(&this_hour);
        let mut hours = std::mem::replace(&mut self.eventful, current);
        // A quiet hour shows what was left open.
        hours.extend([unread, this_hour - Period::HOUR].into_iter().filter(|_| unread < this_hour));
        let mut periods: Vec<Period> = hours.into_iter().map(Period::hour_of).collect();
        if periods.len() > MOST_HOURS {
            periods.drain(MOST_HOURS / 2..periods.len() - MOST_HOURS / 2);
        }
        for period_of in [Period::day_of, Period::month_of] {
            let start = period_of(now).start;
            periods.extend((unread < start).then(|| period_of(start - Seconds(1))));
        }
        let since = unread.min(now - Period::DAY);
        let lookups = self.lookups(world, history, since);
        (self.last_audit, self.is_stirred, self.has_moved) = (now, false, false);
        Some(Audit { since, periods, lookups })
    }

    /// Nodes on which jobs ran and others, each over the whole time and over the time since the last audit.
    fn lookups(&mut self, world: &World, history: &History, since: Seconds) -> Vec<Lookup> {
        let runs = || history.runs.careers.values().flat_map(|career| &career.runs);
        if !(self.has_moved || self.is_stirred) || runs().next().is_none() {
            return Vec::new();
        }
        let used: BTreeSet<Name> = runs().flat_map(|run| run.nodes.iter().copied()).collect();
        let unused: Vec<Name> = world.cluster.node_names().filter(|node| !used.contains(node)).collect();
        let of_used = used.len().min(MOST_NODES - unused.len().min(MOST_NODES / 2));
        let in_turn = |nodes: Vec<Name>, count: usize| {
            let (count, skipped) = (count.min(nodes.len()), self.turn * count % nodes.len().max(1));
            nodes.into_iter().cycle().skip(skipped).take(count)
        };
        let nodes = in_turn(Vec::from_iter(used), of_used).chain(in_turn(unused, MOST_NODES - of_used));
        self.turn += 1;
        let lately = Some(self.last_audit).filter(|&time| since < time && time < world.now);
        let mut lookups = Vec::new();
        for node in nodes {
            let is_busy =
                |run: &&super::runs::Run| run.span.end.latest > self.last_audit && run.nodes.contains(&node);
            let lately = lately.filter(|_| runs().any(|run| is_busy(&run)));
            lookups.extend([since].into_iter().chain(lately).map(|since| Lookup { node, since }));
        }
        lookups
    }
}
