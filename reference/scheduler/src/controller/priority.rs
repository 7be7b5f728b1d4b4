//! The order of the queue.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use schedcheck_models::{Account, Name, PreemptBy, PriorityWeights, Scope, Seconds, Terms};

use super::Controller;
use super::lanes::Lane;
use super::queue_key::QueueKey;
use crate::JobId;
use crate::fault::Fault;
use crate::select::Sign;

/// Under first come, first served, priorities count down from here, as in Slurm.
const FIRST_PRIORITY: u64 = 0xffff_0000;

fn fraction(weight: u32, of: u64, whole: u64) -> u64 {
    (u64::from(weight) * of).checked_div(whole).unwrap_or(0)
}

impl Controller {
    /// A job has a place for each of its partitions, and there for each of its QOS that ranks differently.
    pub(super) fn book_queue(&mut self, id: JobId, sign: Sign) {
        let job = &self.jobs[id];
        if !job.is_eligible {
            return;
        }
        let partitions = self.cluster.partitions.iter().enumerate();
        for (place, partition) in partitions.filter(|(_, partition)| job.partitions.contains(&partition.name))
        {
            let has_other_needs = job.buffer.is_some() || partition.has_memory_rules();
            let entry = (Lane::of(&job.terms, place, has_other_needs), job.terms.limit);
            for turn in 0..job.several_qos.len().max(1) {
                let key = self.queue_key(id, place, job.several_qos.get(turn).copied().or(job.terms.qos));
                let old = match sign {
                    Sign::Add => self.queue.insert(key, entry),
                    Sign::Remove => self.queue.remove(&key),
                };
                if self.queue.is_empty() {
                    self.lanes = None;
                } else if let Some(lanes) = &mut self.lanes {
                    old.into_iter().for_each(|(lane, _)| lanes.set(lane, key, None));
                    if sign == Sign::Add {
                        lanes.set(entry.0, key, Some(entry.1));
                    }
                }
                self.progress.is_stale |= Some(key) <= self.progress.considered;
            }
        }
    }

    #[inline]
    pub(super) fn queue_key(&self, id: JobId, partition: usize, qos: Option<Name>) -> QueueKey {
        let job = &self.jobs[id];
        let (is_reserved, reach) = (job.terms.reservation.is_some(), self.preemption_reach(qos));
        let tier =
            if self.fault.is(Fault::TierIgnored) { 0 } else { self.cluster.partitions[partition].tier };
        let standing = Reverse(u64::from(is_reserved) << 63 | (reach as u64) << 16 | u64::from(tier));
        let priority = match self.fault.0 {
            Some(Fault::NewestJobFirst) => id as u64,
            _ if qos == job.terms.qos => job.priority,
            _ => (job.priority + self.qos_points(qos)).saturating_sub(self.qos_points(job.terms.qos)),
        };
        QueueKey { standing, priority: Reverse(priority), job: id, partition }
    }

    /// What a QOS adds to a job's priority.
    fn qos_points(&self, qos: Option<Name>) -> u64 {
        let own = qos.and_then(|name| self.cluster.find_qos(name)).map_or(0, |qos| qos.priority);
        let own = if self.fault.is(Fault::QosPriorityIgnored) { 0 } else { own };
        let highest = self.cluster.qos.iter().map(|qos| qos.priority).max().unwrap_or(0);
        fraction(self.cluster.priority.map_or(0, |weights| weights.qos), own.into(), highest.into())
    }

    /// How many QOS this one preempts, directly or through others. A preemptor reaches more than its victim.
    fn preemption_reach(&self, qos: Option<Name>) -> usize {
        if self.cluster.preempt.is_none_or(|preempt| preempt.by != PreemptBy::Qos) {
            return 0;
        }
        let mut reached = Vec::from_iter(qos);
        let mut done = 0;
        while let Some(&name) = reached.get(done) {
            for victim in self.cluster.find_qos(name).into_iter().flat_map(|qos| &qos.preempts) {
                if !reached.contains(victim) {
                    reached.push(*victim);
                }
            }
            done += 1;
        }
        reached.len()
    }

    pub(super) fn priority(&self, id: JobId) -> u64 {
        let Some(weights) = self.cluster.priority else { return FIRST_PRIORITY.saturating_sub(id as u64) };
        let job = &self.jobs[id];
        let age =
            job.accruing_since.map_or(Seconds::ZERO, |since| self.now - since).min(PriorityWeights::FULL_AGE);
        let age = if self.fault.is(Fault::AgeCountsDown) { PriorityWeights::FULL_AGE - age } else { age };
        let fair_share = if weights.fair_share > 0 { self.fair_share(&job.terms) } else { 0.0 };
        1 + fraction(weights.age, age.0, PriorityWeights::FULL_AGE.0)
            + self.qos_points(job.terms.qos)
            + (f64::from(weights.fair_share) * fair_share) as u64
    }

    /// One with no usage, a half when the account and the user have used just their shares, and less beyond.
    fn fair_share(&self, terms: &Terms) -> f64 {
        let accounts = &self.cluster.accounts;
        let Some(own) = terms.account.and_then(|name| self.cluster.find_account(name)) else { return 1.0 };
        let consumed = |account: Name, user| {
            self.usage.consumed(Scope { qos: None, account: Some(account), user }) as f64
        };
        let shares = |account: &Account| f64::from(account.shares.unwrap_or(1));
        if shares(own) == 0.0 {
            return 0.0;
        }
        if self.fault.is(Fault::FairShareIgnoresUsage) {
            return 1.0;
        }
        let total: f64 = accounts.iter().map(|account| consumed(account.name, None)).sum();
        let due = total.max(1.0) * shares(own) / accounts.iter().map(shares).sum::<f64>();
        let as_if_all_users = consumed(own.name, Some(terms.user)) * own.users.len() as f64;
        1.0 / (1.0 + (consumed(own.name, None) + as_if_all_users) / (2.0 * due))
    }

    /// Age and fair share move with the clock.
    pub(super) fn refresh_priorities(&mut self) {
        let drifts = self.cluster.priority.is_some_and(|weights| weights.age > 0 || weights.fair_share > 0);
        if !drifts || std::mem::replace(&mut self.progress.prioritized, self.now) == self.now {
            return;
        }
        for id in self.queue.keys().map(|key| key.job).collect::<BTreeSet<JobId>>() {
            let priority = self.priority(id);
            if priority != self.jobs[id].priority {
                self.book_queue(id, Sign::Remove);
                self.jobs[id].priority = priority;
                self.book_queue(id, Sign::Add);
                self.touch_job(id);
            }
        }
    }
}
