//! Finds the earliest time at which a job that cannot start now is sure to fit.

use std::ops::Bound::{Excluded, Unbounded};

use schedcheck_models::{Name, Seconds};

use super::Search;
use crate::calendar::{CYCLE, Span};
use crate::select::Placement;

pub enum Outlook {
    Planned(Span, Placement),
    /// Nothing fits within the window, nor before this time.
    NotBefore(Seconds),
}

impl Search<'_> {
    /// Tries each time at which something becomes free. Completing nodes are free from the next second.
    ///
    /// It keeps the `familiar` nodes where they fit. Then it prefers nodes that are busy now, so that as
    /// many idle nodes as possible are left to other jobs.
    pub fn earliest(&self, limit: Seconds, window: Seconds, familiar: &[Name]) -> Outlook {
        let (demand, seen) = (self.demand, &self.plan.freed);
        let mut departures = self.nodes.departures.iter().peekable();
        let open = self.most_open();
        let mut freed = Vec::new();
        seen.clear();
        let mut time = self.now + Seconds(1);
        let mut last_novelty = time;
        while time <= self.now + window && time < Seconds::UNLIMITED {
            let without_plan = Span { from: time, until: Seconds::ZERO };
            while let Some((_, names)) = departures.next_if(|((leaves, _), _)| *leaves <= time) {
                for id in self.nodes.known(names) {
                    let is_new = !seen.has(id) && demand.pools.contains(&self.nodes[id].pool);
                    if is_new && self.grant(id, without_plan).is_some() {
                        seen.insert(id);
                        freed.push(id);
                    }
                }
            }
            let span = Span::new(time, limit);
            let preferred = self.nodes.known(familiar).chain(freed.iter().rev().copied());
            if (freed.len() + open >= demand.count() || self.machine.is_some())
                && let Some(placement) = self.pick(span, preferred)
            {
                return Outlook::Planned(span, placement);
            }
            let departure = departures.peek().map(|((leaves, _), _)| *leaves);
            let slot_end = self.plan.ends.range((Excluded(time), Unbounded)).next().copied();
            let novelty = departure
                .into_iter()
                .chain(slot_end)
                .fold(self.calendar.next_edge(time, false), Seconds::min);
            // Once a whole cycle of recurring reservations has left no gap, only something else can help.
            let repeats = time <= last_novelty + CYCLE;
            time = if repeats { novelty.min(self.calendar.next_edge(time, true)) } else { novelty };
            if time == novelty {
                last_novelty = time;
            }
        }
        Outlook::NotBefore(time)
    }
}
