//! EASY backfill behind the first waiting job of a long queue.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use schedcheck_models::{Backfill, Seconds};

use super::Controller;
use super::lanes::Lanes;
use super::queue_key::QueueKey;

/// A shorter queue is quicker to read than to index.
const LONG_QUEUE: usize = 256;

impl Controller {
    /// Whether the rest of the pass only starts jobs, and has many to choose from.
    pub(super) fn has_long_tail(&self) -> bool {
        self.progress.is_blocked
            && self.queue.len() > LONG_QUEUE
            && self.cluster.backfill == Backfill::Easy
            && self.cluster.preempt.is_none()
            && self.progress.considered < self.queue.keys().nth_back(1).copied()
    }

    /// Considers, in the order of the queue, the jobs that could start. False if it has to begin again.
    pub(super) fn fill_gaps(&mut self) -> bool {
        let most_nodes = self.most_open();
        let lanes = self.lanes.get_or_insert_with(|| {
            let mut lanes = Lanes::default();
            self.queue.iter().for_each(|(key, (lane, limit))| lanes.set(*lane, *key, Some(*limit)));
            lanes
        });
        let next = |lanes: &Lanes, lane, behind, longest| {
            Some(Reverse((lanes.first(lane, behind, longest)?, lane, longest)))
        };
        let (arrivals, behind) = (lanes.arrivals, self.progress.considered);
        let mut heads: BinaryHeap<_> = lanes
            .up_to(most_nodes)
            .filter_map(|lane| next(lanes, lane, behind, Seconds::UNLIMITED))
            .collect();
        while let Some(Reverse((key, lane, mut longest))) = heads.pop() {
            if lane.nodes as usize > self.most_open() {
                continue;
            }
            if self.queue.contains_key(&key) {
                match lane.shape.and_then(|_| self.hopeless_limit(key)) {
                    Some(limit) if limit <= Seconds(1) => continue,
                    Some(limit) => longest = limit - Seconds(1),
                    None => self.consider(key),
                }
                self.progress.considered = Some(key);
            }
            let is_settled = !self.progress.is_stale && self.unblocked.is_empty();
            match self.lanes.as_ref().filter(|lanes| is_settled && lanes.arrivals == arrivals) {
                Some(lanes) => heads.extend(next(lanes, lane, Some(key), longest)),
                None => return false,
            }
        }
        true
    }

    /// If the job finds no nodes: a limit, at most its own, from which none of its lane does.
    fn hopeless_limit(&self, key: QueueKey) -> Option<Seconds> {
        let terms = &self.jobs[key.job].terms;
        let demand = self.demand(key.job, terms, &self.cluster.partitions[key.partition])?;
        let fails = |limit: &Seconds| self.search(&demand).start_now(*limit).is_none();
        let own = Some(terms.limit).filter(fails)?;
        let into_slots = self.plan.slots.iter().map(|slot| slot.span.from - self.now + Seconds(1));
        let shorter = into_slots.chain([Seconds(1)]).filter(|limit| *limit < own);
        shorter.filter(fails).min().or(Some(own))
    }
}
