//! What a pass does for a job that cannot start: it plans the job, or keeps others behind it.

use schedcheck_models::{Backfill, Seconds, Terms};
use smallvec::SmallVec;

use super::Controller;
use super::job::Estimate;
use crate::JobId;
use crate::backfill::{Demand, Outlook, Search, Slot};
use crate::fault::Fault;
use crate::span::Span;

impl Controller {
    pub(super) fn wait(&mut self, demand: &Demand, limit: Seconds) {
        let job = &self.jobs[demand.job];
        let mut familiar = None;
        match self.cluster.backfill {
            Backfill::None => return self.close_partition(demand, limit),
            Backfill::Easy if self.progress.is_blocked || self.plan.has_rival(demand, &self.nodes) => return,
            Backfill::Easy if self.fault.is(Fault::WideJobNotPlanned) && demand.count() > 1 => return,
            Backfill::Easy => {}
            // Moving a job to other nodes could delay those that were planned around it.
            Backfill::Conservative => familiar = job.estimate.as_ref(),
        }
        let search = Search {
            familiar_seat: familiar.and_then(|old| old.seat),
            familiar_parts: familiar.map_or(&[], |old| &old.parts),
            ..self.search(demand)
        };
        let outlook = search.earliest(limit, self.window(), familiar.map_or(&[], |old| &old.nodes));
        let is_of_a_kind = search.is_charted() && self.calendar.is_empty();
        self.plan.note_outlook(demand, limit, &outlook, is_of_a_kind.then_some(&self.nodes));
        match outlook {
            Outlook::Planned(span, placement) => {
                self.plan.keep(demand, span, placement, &self.nodes);
                self.progress.is_blocked |=
                    self.cluster.backfill == Backfill::Easy && self.could_use_any_node(demand);
            }
            Outlook::NotBefore(time) => self.plan.expire_at(time - self.window()),
        }
    }

    /// Without backfill, a job keeps all behind it off its partition's nodes, unless a reservation is in its way.
    fn close_partition(&mut self, demand: &Demand, limit: Seconds) {
        if !self.search(demand).has_unreserved_nodes(Span::new(self.now, limit)) {
            return;
        }
        if !self.calendar.is_empty() {
            // As time passes, its limit may come to reach into a reservation.
            self.plan.expire_at(self.now + Seconds(1));
        }
        for (id, pool) in self.nodes.pools.iter().enumerate() {
            let is_wanted = pool.traits.lies_in(demand.partition, demand.terms.reservation);
            if is_wanted && !self.plan.closed.contains(&id) {
                self.plan.closed.push(id);
            }
        }
        self.progress.is_blocked |= self.could_use_any_node(demand);
    }

    fn could_use_any_node(&self, demand: &Demand) -> bool {
        let usable: usize = demand.pools.iter().map(|pool| self.nodes.pools[*pool].members.len()).sum();
        let Terms { nodelist, exclude, reservation, partitions, .. } = &*demand.terms;
        usable == self.nodes.len()
            && nodelist.is_empty()
            && exclude.is_empty()
            && reservation.is_none()
            && partitions.len() == 1
    }

    /// A job with several slots, one for each partition, shows the earliest.
    pub(super) fn publish_estimates(&mut self) {
        let published = self.progress.published.replace(self.plan.slots.len());
        if published == Some(self.plan.slots.len()) {
            return;
        }
        let slots = &self.plan.slots;
        let mut places: SmallVec<[usize; 4]> = (published.unwrap_or(0)..slots.len()).collect();
        places.sort_by_key(|place| (slots[*place].job, slots[*place].span.from));
        places.dedup_by_key(|place| slots[*place].job);
        while published.is_none()
            && let Some(id) = self.progress.estimated.pop()
        {
            if places.binary_search_by_key(&id, |place| self.plan.slots[*place].job).is_err() {
                self.set_estimate(id, None);
            }
        }
        for place in places {
            let Slot { job, span, ref nodes, ref parts, seat, .. } = self.plan.slots[place];
            let start = span.from.round_up(self.resolution());
            self.set_estimate(
                job,
                Some(Estimate { start, nodes: self.nodes.names_in_order(nodes), parts: parts.clone(), seat }),
            );
            self.progress.estimated.push(job);
        }
    }

    fn set_estimate(&mut self, id: JobId, mut estimate: Option<Estimate>) {
        if let Some(new) = estimate.as_mut().filter(|_| self.fault.is(Fault::PlanOnlyShown)) {
            new.start = self.jobs[id].estimate.iter().map(|old| old.start).fold(new.start, Seconds::min);
            new.nodes = Default::default();
        }
        if self.jobs[id].estimate != estimate {
            self.jobs[id].estimate = estimate;
            self.touch_job(id);
        }
    }
}
