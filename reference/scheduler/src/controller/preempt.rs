//! Preemption: a job that cannot start makes room by ending or suspending lesser jobs.

use std::cmp::Reverse;

use schedcheck_models::{JobState, Name, PartitionState, PreemptBy, PreemptMode, Seconds};

use super::Controller;
use super::counters::Cause;
use super::job::Grace;
use super::queue_key::QueueKey;
use crate::JobId;
use crate::backfill::{Demand, Search, Victims};
use crate::fault::Fault;
use crate::select::Placement;
use crate::span::Span;
use crate::terms::least_limit;

impl Controller {
    fn tier(&self, partition: Name) -> u16 {
        self.cluster.find_partition(partition).map_or(0, |partition| partition.tier)
    }

    fn may_preempt(&self, by: PreemptBy, demand: &Demand, victim: JobId) -> bool {
        let victim = &self.jobs[victim];
        let (own_tier, tier) = (self.tier(demand.partition), self.tier(victim.terms.partitions[0]));
        let own_qos = demand.terms.qos.and_then(|name| self.cluster.find_qos(name));
        victim.state == JobState::Running
            && match by {
                PreemptBy::Partition => {
                    own_tier > tier || (self.fault.is(Fault::EqualTierPreempts) && own_tier == tier)
                }
                PreemptBy::Qos => own_qos.zip(victim.terms.qos).is_some_and(|(own, qos)| {
                    own.name != qos && (own.preempts.contains(&qos) || self.fault.is(Fault::AnyQosPreempts))
                }),
            }
    }

    /// Victims would be lost for nothing if the job then started elsewhere before they have left.
    pub(super) fn fits_in_other_partition(&mut self, key: QueueKey) -> bool {
        if self.cluster.preempt.is_none_or(|own| own.mode == PreemptMode::Suspend) {
            return false;
        }
        let (terms, choices) = (self.jobs[key.job].terms.clone(), self.choices_of_qos(key.job, None));
        let mut others = (0..self.cluster.partitions.len()).filter(|&place| place != key.partition);
        others.any(|place| {
            let partition = &self.cluster.partitions[place];
            let is_open =
                terms.partitions.contains(&partition.name) && partition.state != PartitionState::Down;
            let time_left = terms.deadline.map(|deadline| deadline - self.now);
            let longest = partition.max_time.into_iter().chain(time_left).fold(terms.limit, Seconds::min);
            let is_open = is_open && longest >= least_limit(&terms);
            is_open
                && choices.iter().any(|terms| {
                    let partition = &self.cluster.partitions[place];
                    let demand =
                        self.demand(key.job, terms, partition).filter(|_| self.is_allowed(terms, partition));
                    demand.is_some_and(|demand| {
                        demand.is_possible(&self.nodes, true) && self.longest_start(&demand, longest).is_ok()
                    })
                })
        })
    }

    /// True if it preempted some job, after which the pass starts again.
    pub(super) fn preempt_for(&mut self, demand: &Demand, limit: Seconds) -> bool {
        let Some(preemption) = self.cluster.preempt else { return false };
        let suspends = preemption.mode == PreemptMode::Suspend;
        if self.progress.preemptors.iter().any(|&(job, own)| job == demand.job && own != demand.partition) {
            self.plan.expire_at(self.now + Seconds(1));
            return false;
        }
        // Victims in another of its partitions or QOS would make the first ones needless.
        let is_its_victim = |&(_, id): &(Seconds, JobId)| {
            self.jobs[id].grace().is_some_and(|own| own.preemptor == demand.job)
        };
        if self.nodes.departures.keys().any(is_its_victim) {
            return false;
        }
        let Some((mut victims, placement)) = self.choose_victims(demand, limit, preemption.by, suspends)
        else {
            return false;
        };
        victims.retain(|id| self.jobs[*id].grace().is_none());
        let is_barred = !self.is_within_limits(demand, &placement, limit)
            && (suspends || !self.fault.is(Fault::PreemptsPastLimit));
        if victims.is_empty() || is_barred || demand.count() > 1 && self.fault.is(Fault::WideJobNeverPreempts)
        {
            return false;
        }
        self.progress.preemptors.push((demand.job, demand.partition));
        let job = &mut self.jobs[demand.job];
        job.preempted_as = demand.terms.qos.filter(|_| !job.several_qos.is_empty());
        for id in victims {
            if suspends {
                drop(self.suspend(id, !self.fault.is(Fault::VictimNeverResumes)));
            } else if let Some(length) = self.grace_time(preemption.by, id) {
                let grace = Grace { preemptor: demand.job, from: self.now, until: self.now + length };
                self.change(id, |job| {
                    let (limit, run) = (job.terms.limit, job.run_mut());
                    run.grace = Some(grace);
                    run.set_end(limit);
                });
            } else {
                self.evict(id);
            }
        }
        // Suspended victims would resume at the start of the next pass. Other victims may have epilogs to run.
        if suspends {
            self.start(demand, limit, placement);
        }
        true
    }

    fn grace_time(&self, by: PreemptBy, victim: JobId) -> Option<Seconds> {
        let terms = &self.jobs[victim].terms;
        let length = match by {
            PreemptBy::Partition => self.cluster.find_partition(terms.partitions[0])?.grace_time,
            PreemptBy::Qos => self.cluster.find_qos(terms.qos?)?.grace_time,
        };
        let length =
            length.filter(|length| *length > Seconds::ZERO && !self.fault.is(Fault::GraceTimeIgnored))?;
        Some(if self.fault.is(Fault::GraceTimeServedTwice) { length + length } else { length })
    }

    /// Requeues or cancels a victim.
    pub(super) fn evict(&mut self, id: JobId) {
        let requeues = match self.cluster.preempt.map(|own| own.mode) {
            Some(PreemptMode::Requeue) => !self.fault.is(Fault::VictimNotRequeued),
            _ => self.fault.is(Fault::VictimNotCancelled),
        };
        self.end_run(id, if requeues { JobState::Pending } else { JobState::Preempted }, Cause::Change);
    }

    /// Prefers nodes that need no victim, and then the victims that have run for the shortest time. It spares
    /// each that the job can do without. Those that are in their grace time count as gone.
    fn choose_victims(
        &self,
        demand: &Demand,
        limit: Seconds,
        by: PreemptBy,
        stay: bool,
    ) -> Option<(Vec<JobId>, Placement)> {
        let on_nodes =
            self.nodes.departures.keys().map(|(_, id)| *id).filter(|id| !self.progress.started.contains(id));
        let mut candidates: Vec<JobId> = on_nodes.filter(|id| self.may_preempt(by, demand, *id)).collect();
        if candidates.is_empty() {
            return None;
        }
        candidates.sort_unstable();
        let leaving: Vec<JobId> =
            candidates.iter().copied().filter(|id| self.jobs[*id].grace().is_some()).collect();
        let span = Span::new(self.now, limit);
        let search = self.search(demand);
        if let Some(machine) = &self.machine {
            let victims = Some(Victims { jobs: &candidates, stay });
            return Search { victims, ..search }.block_victims(machine, &leaving, span);
        }
        let without = |jobs| Search { victims: Some(Victims { jobs, stay }), ..search };
        let youth = |id: &JobId| Reverse((self.jobs[*id].run.as_ref().map(|run| run.start), *id));
        let mut youngest_first = candidates.clone();
        youngest_first.sort_unstable_by_key(youth);

        let completing = self.nodes.departures.range(..(Seconds(1), 0)).flat_map(|(_, nodes)| nodes);
        let occupied =
            youngest_first.iter().filter_map(|id| self.jobs[*id].run.as_ref()).map(|run| &run.nodes);
        let busy =
            || completing.clone().copied().chain(occupied.clone().flat_map(|names| self.nodes.known(names)));
        let open = demand.pools.iter().flat_map(|pool| self.nodes.pools[*pool].open(1));
        let free = open.chain(busy()).filter(|node| without(&leaving).could_use(*node, span));
        let mut placement = without(&candidates).pick(span, free.chain(busy()))?;

        let mut victims = leaving.clone();
        let mut plain = Placement::with_capacity(placement.nodes.len());
        for &node in &placement.nodes {
            let mut here: Vec<JobId> = self.nodes[node].tenants.iter().map(|tenant| tenant.job).collect();
            here.retain(|id| candidates.binary_search(id).is_ok());
            here.sort_unstable_by_key(youth);
            let mut here = here.into_iter();
            // What a divided job needs of one node depends on the others, so it begins with all of them as victims.
            loop {
                let search = Search { victims: Some(Victims { jobs: &victims, stay }), ..search };
                if let Some(each) = demand.sizing.is_none().then(|| search.grant(node, span)).flatten() {
                    break plain.push(node, self.nodes[node].pool, each);
                }
                let Some(next) = here.next() else { break };
                if let Err(place) = victims.binary_search(&next) {
                    victims.insert(place, next);
                }
            }
        }
        if demand.sizing.is_none() {
            placement = plain;
        }
        if self.fault.is(Fault::WholeNodePreempted) && !victims.is_empty() {
            let tenants = placement.nodes.iter().flat_map(|node| &self.nodes[*node].tenants);
            candidates.retain(|id| tenants.clone().any(|tenant| tenant.job == *id));
            return Some((candidates, placement));
        }
        // A later victim may have made room enough by itself, on these nodes or on others.
        for spared in youngest_first.iter().rev().filter(|id| !leaving.contains(id)) {
            let Ok(place) = victims.binary_search(spared) else { continue };
            let rest = [&victims[..place], &victims[place + 1..]].concat();
            let fewer = Search { victims: Some(Victims { jobs: &rest, stay }), ..search };
            if let Some(other) = fewer.pick(span, busy()) {
                (victims, placement) = (rest, other);
            }
        }
        Some((victims, placement))
    }

    /// Each resumes as soon as its CPUs are free, before any waiting job can take them.
    pub(super) fn resume_displaced(&mut self) {
        for id in self.displaced.iter().copied().collect::<Vec<_>>() {
            if self.resume(id).is_ok() {
                // Its limit may have been cut below the time that it has run.
                self.handle_due();
            }
        }
    }
}
