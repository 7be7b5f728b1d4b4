//! Finds the earliest time at which a job that cannot start now is sure to fit.

use std::sync::Arc;

use schedcheck_models::{Name, Seconds, Terms};

use super::{Demand, Plan, Search};
use crate::calendar::CYCLE;
use crate::fault::Fault;
use crate::select::{Nodes, Placement, Sizing};
use crate::span::Span;

pub enum Outlook {
    Planned(Span, Placement),
    /// Nothing fits within the window, nor before this time.
    NotBefore(Seconds),
}

/// While a plan lasts, nodes are only ever taken. So a job that is like the last, as the next task of an
/// array is, fits no sooner.
#[derive(Debug)]
pub(super) struct LastSearch {
    terms: Arc<Terms>,
    sizing: Option<Box<Sizing>>,
    limit: Seconds,
    found: Seconds,
}

impl Plan {
    /// With `nodes`, it holds for all of the job's kind.
    pub fn note_outlook(
        &mut self,
        demand: &Demand,
        limit: Seconds,
        outlook: &Outlook,
        nodes: Option<&Nodes>,
    ) {
        let (Outlook::Planned(Span { from: found, .. }, _) | Outlook::NotBefore(found)) = *outlook;
        if let Some((chart, nodes)) = self.chart.as_ref().zip(nodes) {
            let members = || demand.pools.iter().flat_map(|pool| nodes.pools[*pool].members.iter().copied());
            self.kinds.note(demand, limit, found, || chart.mask(members()));
        }
        // A job's slot in another partition is not in its own way, and the search for a block is no complete one.
        let is_plain = demand.terms.partitions.len() == 1 && demand.wish.is_none();
        self.last_search = is_plain.then(|| LastSearch {
            terms: demand.terms.clone(),
            sizing: demand.sizing.clone(),
            limit,
            found,
        });
    }

    fn not_before(&self, demand: &Demand, limit: Seconds) -> Seconds {
        let like = self
            .last_search
            .as_ref()
            .filter(|last| last.limit == limit && last.terms == demand.terms && last.sizing == demand.sizing);
        like.map_or(Seconds::ZERO, |last| last.found)
    }
}

impl Search<'_> {
    /// Tries each time at which something becomes free. Completing nodes are free from the next second.
    ///
    /// It keeps the `familiar` nodes where they fit. Then it prefers nodes that are busy now, so that as
    /// many idle nodes as possible are left to other jobs.
    pub fn earliest(&self, limit: Seconds, window: Seconds, familiar: &[Name]) -> Outlook {
        let (demand, pools, seen) = (self.demand, &self.demand.pools[..], self.plan.freed.empty_set());
        let all = self.nodes.all();
        let mut departures = self.nodes.departures.iter().peekable();
        let open = self.most_open();
        let mut freed = Vec::with_capacity(2 * demand.count());
        let soonest = self.now + Seconds(1);
        let mut time = soonest.max(self.plan.not_before(demand, limit));
        if self.fault.is(Fault::PlanAwaitsLastJob) {
            time = self.nodes.departures.keys().map(|(leaves, _)| *leaves).fold(time, Seconds::max);
        }
        let patience = demand.sizing.as_ref().and_then(|sizing| sizing.switches).map(|(_, until)| until);
        let mut last_novelty = time;
        let (horizon, kind) = (self.now + window, self.kind().filter(|_| limit > Seconds::ZERO));
        let chart = self.plan.chart.as_ref().filter(|_| self.is_charted() && limit > Seconds::ZERO);
        let mut chance = kind.map_or(time, |kind| kind.not_before(demand.count(), limit));
        while time <= horizon && time < Seconds::UNLIMITED {
            if let Some((chart, kind)) = chart.zip(kind) {
                chance = chart.first_chance(time.max(chance), limit, demand.count(), &kind.mask);
                // There are kinds only without reservations, so no edge of one is passed.
                time = chance.min(horizon);
                if time == Seconds::UNLIMITED {
                    break;
                }
            }
            while let Some(((leaves, _), nodes)) = departures.next_if(|((leaves, _), _)| *leaves <= time) {
                let without_plan = Span { from: soonest.max(*leaves), until: Seconds::ZERO };
                for &id in nodes {
                    let is_new = !seen.has(id) && pools.iter().any(|pool| *pool == all[id].pool);
                    if is_new
                        && (all[id].vacant_from <= without_plan.from || self.could_use(id, without_plan))
                    {
                        seen.insert(id);
                        freed.push(id);
                    }
                }
            }
            let span = Span::new(time, limit);
            let preferred = self.nodes.known(familiar).chain(freed.iter().rev().copied());
            if chance <= time && (freed.len() + open >= demand.count() || self.machine.is_some()) {
                let kept = chart.map(|chart| chart.kept_in(span));
                if let Some(placement) = (Search { kept: kept.as_ref(), ..*self }).pick(span, preferred) {
                    return Outlook::Planned(span, placement);
                }
            }
            let departure = departures.peek().map(|((leaves, _), _)| *leaves);
            let slot_end = self.plan.next_end(time);
            let novelty = departure
                .into_iter()
                .chain(slot_end)
                .chain(patience.filter(|until| *until > time))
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
