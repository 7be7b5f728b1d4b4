//! Which requests are accepted.

use std::sync::Arc;

use schedcheck_models::{Array, MAX_NAME_BYTES, Name, Partition, PartitionState, Request, Seconds, Terms};
use smallvec::SmallVec;

use super::dependencies::JobArray;
use super::job::Job;
use super::{Controller, Outcome, found, require};
use crate::fault::Fault;
use crate::select::Unshown;
use crate::terms::{self, too_late};

/// Names and times must have a spelling, or the state could not be saved.
pub fn check_name(name: Name) -> Outcome {
    require((1..=MAX_NAME_BYTES).contains(&name.as_str().len()), "the name is empty or too long")
}

pub fn check_time(time: Seconds) -> Outcome {
    require(time <= Seconds::MAX || time == Seconds::UNLIMITED, "the time is too large")
}

impl Controller {
    pub(super) fn submit(&mut self, request: &Request) -> Outcome {
        let terms = Arc::new(terms::of(request, &self.cluster));
        let unshown = Unshown::of(request, self.now);
        self.check_terms(&terms, unshown)?;
        self.check_partitions_accept(&terms.partitions)?;
        self.check_buffer(request)?;
        request.begin.map_or(Ok(()), check_time)?;
        require(
            terms.min_limit.is_none_or(|least| least <= terms.limit),
            "the minimum time is over the limit",
        )?;
        let first_start = self.now.max(request.begin.unwrap_or_default());
        require(terms.deadline.is_none() || first_start < too_late(&terms), "the deadline cannot be met")?;
        self.check_reservation_admits(&terms)?;
        let awaits = request.dependency.iter().map(|on| self.awaited(*on));
        let awaits = awaits.collect::<Outcome<Vec<_>>>()?;
        require(request.array.and_then(Array::flaw).is_none(), "the array is not valid")?;
        let names: SmallVec<[Name; 1]> = request.each_job().collect();
        names.iter().try_for_each(|name| check_name(*name))?;
        require(!names.iter().any(|name| self.job_ids.contains_key(name)), "a job has that name already")?;
        let count = if self.fault.is(Fault::ArrayCountsAsOneJob) { 1 } else { names.len() };
        let terms = self.within_submit_limits(terms, count)?;

        let throttle = request.array.and_then(|array| array.throttle);
        let first_task = request.array.map(|_| self.jobs.next_id());
        if let Some(first) = first_task {
            self.arrays
                .insert(first, JobArray { name: request.job, tasks: names.len(), hides_failure: false });
        }
        for &name in &names {
            let id = self.jobs.next_id();
            let job = Job::new(name, terms.clone(), request, unshown);
            self.jobs.push(Job { awaits: awaits.clone(), first_task, throttle, ..job });
            self.job_ids.insert(name, id);
            self.enter(id);
            if !request.dependency.is_empty() {
                self.unblocked.insert(id);
            }
        }
        Ok(())
    }

    pub(super) fn check_partitions_accept(&self, names: &[Name]) -> Outcome {
        let mut partitions = names.iter().filter_map(|name| self.cluster.find_partition(*name));
        require(
            partitions.all(|partition| partition.state != PartitionState::Drain),
            "the partition takes no jobs",
        )
    }

    /// Refuses what names something undefined, and what the configured nodes could never satisfy.
    pub(super) fn check_terms(&self, terms: &Arc<Terms>, unshown: Unshown) -> Outcome {
        self.check_block_terms(terms)?;
        let cluster = &self.cluster;
        if let Some(shape) = &terms.shape {
            require(cluster.bluegene.is_none(), "a Blue Gene has no tasks, GPUs, features or switches")?;
            require(
                ![shape.tasks, shape.tasks_per_node, shape.switches].contains(&Some(0)),
                "a count is zero",
            )?;
            shape.switch_wait.map_or(Ok(()), check_time)?;
        }
        require(terms.nodes > 0 && terms.each.cpus > 0, "the job asks for no nodes or no CPUs")?;
        require(
            terms.nodes as usize >= terms.nodelist.len(),
            "the job requires more nodes than it asks for",
        )?;
        for limit in terms.min_limit.into_iter().chain([terms.limit]) {
            require(limit > Seconds::ZERO, "the time limit is zero")?;
            check_time(limit)?;
        }
        terms.deadline.map_or(Ok(()), check_time)?;
        require(cluster.users.contains(&terms.user), "there is no such user")?;
        if terms.account.is_some() || cluster.has_accounts() {
            let account = terms.account.and_then(|name| cluster.find_account(name));
            require(
                account.is_some_and(|account| {
                    account.users.contains(&terms.user) || self.fault.is(Fault::ForeignAccountAccepted)
                }),
                "the user has no such account",
            )?;
        }
        let mut qos = terms.qos.iter().chain(&terms.several_qos);
        require(qos.all(|name| cluster.find_qos(*name).is_some()), "there is no such QOS")?;
        require(terms.each.gres.values().all(|count| *count > 0), "a GRES count is zero")?;
        for (name, count) in &terms.licenses {
            let total = found(cluster.licenses.get(name), "there is no such license")?;
            let is_busy = || self.licenses.get(*name).is_some_and(|license| license.free() < *count);
            require(!(self.fault.is(Fault::BusyLicensesRefuse) && is_busy()), "the licenses are in use")?;
            require((1..=*total).contains(count), "there are not that many licenses")?;
        }
        require(terms.exclude.iter().all(|name| self.nodes.id(*name).is_some()), "there is no such node")?;
        let partitions = terms.partitions.iter().map(|name| cluster.find_partition(*name));
        require(partitions.clone().all(|partition| partition.is_some()), "there is no such partition")?;
        let unreserved =
            terms.reservation.map(|_| Arc::new(Terms { reservation: None, ..Terms::clone(terms) }));
        let anywhere = unreserved.as_ref().unwrap_or(terms);
        let mut demands = partitions.flatten().filter_map(|partition| {
            let is_lax = self.fault.is(Fault::CpusNotRaisedForMemory);
            let lax = is_lax.then(|| Partition { max_memory_per_cpu: None, ..partition.clone() });
            self.demand_of(0, anywhere, unshown, lax.as_ref().unwrap_or(partition))
        });
        require(
            demands.any(|demand| {
                demand.is_possible(&self.nodes, false)
                    && self.search(&demand).could_have_block(&demand.pools, false)
            }),
            "no nodes could ever satisfy the request",
        )
    }
}
