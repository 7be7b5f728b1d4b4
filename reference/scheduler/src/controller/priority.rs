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

/// A job with several stands in the queue as it would with the best of them.
fn each_qos(terms: &Terms) -> impl Iterator<Item = Name> {
    terms.qos.iter().chain(&terms.several_qos).copied()
}

impl Controller {
    pub(super) fn book_queue(&mut self, id: JobId, sign: Sign) {
        let job = &self.jobs[id];
        if !job.is_eligible {
            return;
        }
        let is_reserved = job.terms.reservation.is_some();
        let reach = each_qos(&job.terms).map(|qos| self.preemption_reach(qos)).max().unwrap_or(0);
        let priority = if self.fault.is(Fault::NewestJobFirst) { id as u64 } else { job.priority };
        let partitions = self.cluster.partitions.iter().enumerate();
        for (place, partition) in partitions.filter(|(_, partition)| job.partitions.contains(&partition.name))
        {
            let tier = if self.fault.is(Fault::TierIgnored) { 0 } else { partition.tier };
            let standing = Reverse(u64::from(is_reserved) << 63 | (reach as u64) << 16 | u64::from(tier));
            let key = QueueKey { standing, priority: Reverse(priority), job: id, partition: place };
            let entry = (
                Lane::of(&job.terms, place, job.buffer.is_some() || partition.has_memory_rules()),
                job.terms.limit,
            );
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

    /// How many QOS this one preempts, directly or through others. A preemptor reaches more than its victim.
    fn preemption_reach(&self, qos: Name) -> usize {
        if self.cluster.preempt.is_none_or(|preempt| preempt.by != PreemptBy::Qos) {
            return 0;
        }
        let mut reached = vec![qos];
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
        let part =
            |weight: u32, of: u64, whole: u64| (u64::from(weight) * of).checked_div(whole).unwrap_or(0);
        let age =
            job.accruing_since.map_or(Seconds::ZERO, |since| self.now - since).min(PriorityWeights::FULL_AGE);
        let age = if self.fault.is(Fault::AgeCountsDown) { PriorityWeights::FULL_AGE - age } else { age };
        let own = each_qos(&job.terms).filter_map(|name| self.cluster.find_qos(name)).map(|qos| qos.priority);
        let own = own.max().unwrap_or(0);
        let own = if self.fault.is(Fault::QosPriorityIgnored) { 0 } else { own };
        let highest = self.cluster.qos.iter().map(|qos| qos.priority).max().unwrap_or(0);
        let fair_share = if weights.fair_share > 0 { self.fair_share(&job.terms) } else { 0.0 };
        1 + part(weights.age, age.0, PriorityWeights::FULL_AGE.0)
            + part(weights.qos, own.into(), highest.into())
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
