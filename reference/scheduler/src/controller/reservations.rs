//! Makes, changes and ends reservations, and ties jobs to them.

use schedcheck_models::{
    Hostlist, JobState, Name, Reservation, ReservationFlag, ReservationUpdate, ReservationView, Seconds,
    Terms,
};

use super::counters::Cause;
use super::submit::{check_name, check_time};
use super::{Controller, Outcome, found, require};
use crate::JobId;
use crate::calendar::{Booking, Calendar};
use crate::fault::Fault;
use crate::select::{NodeId, NodeTraits, Sign};
use crate::span::Span;

/// How far in the past a new start may lie, as in Slurm.
const START_GRACE: Seconds = Seconds::minutes(10);

impl Controller {
    pub(super) fn reserve(&mut self, request: &Reservation) -> Outcome {
        check_name(request.name)?;
        require(self.calendar.get(request.name).is_none(), "a reservation has that name already")?;
        require(request.nodes.is_empty() == request.count.is_some(), "give either nodes or a count")?;
        let first_user = self.cluster.users.iter().copied().take(1);
        let mut booking = Booking {
            name: request.name,
            nodes: request.nodes.clone(),
            start: self.new_start(request.start)?.unwrap_or(self.now),
            duration: request.duration,
            users: if request.users.is_empty() { first_user.collect() } else { request.users.clone() },
            flags: request.flags.clone(),
            last_used: self.now,
            jobs: Default::default(),
        };
        let count = request
            .count
            .map(|count| count - u32::from(count > 1 && self.fault.is(Fault::ReservationOneShort)));
        booking.nodes = self.check_booking(&booking, count)?;
        self.store(booking);
        Ok(())
    }

    pub(super) fn update_reservation(&mut self, update: &ReservationUpdate) -> Outcome {
        let old = found(self.calendar.get(update.name), "there is no such reservation")?;
        require(update.nodes.is_none() || update.count.is_none(), "give either nodes or a count")?;
        let mut booking = old.clone();
        booking.start = self.new_start(update.start)?.unwrap_or(old.start);
        booking.duration = update.duration.unwrap_or(old.duration);
        booking.nodes = update.nodes.clone().unwrap_or(booking.nodes);
        if !update.users.is_empty() {
            booking.users = update.users.clone();
        }
        booking.nodes = self.check_booking(&booking, update.count)?;
        let in_use = booking.jobs.iter().any(|id| self.jobs[*id].state.is_active());
        require(!in_use || booking.start <= self.now, "jobs run in the reservation")?;
        let keeps_owners = booking.jobs.iter().all(|id| booking.users.contains(&self.jobs[*id].terms.user));
        require(keeps_owners, "a user who would lose the reservation has jobs in it")?;
        if self.fault.is(Fault::ReservationUpdateKeepsEnd) {
            booking.duration = old.duration;
        }
        self.store(booking);
        Ok(())
    }

    pub(super) fn delete_reservation(&mut self, name: Name) -> Outcome {
        let booking = found(self.calendar.get(name), "there is no such reservation")?;
        require(
            !booking.jobs.iter().any(|id| self.jobs[*id].state.is_active()),
            "jobs run in the reservation",
        )?;
        if !(self.fault.is(Fault::DeletedReservationStays) && booking.start <= self.now) {
            self.discard(name);
        }
        Ok(())
    }

    fn new_start(&self, start: Option<Seconds>) -> Outcome<Option<Seconds>> {
        require(start.is_none_or(|start| start + START_GRACE >= self.now), "the start is in the past")?;
        require(start.is_none_or(|start| start <= Seconds::MAX), "the time is too large")?;
        Ok(start)
    }

    /// Gives the nodes of a valid reservation: its own, or `count` nodes that keep as many of those as can be.
    fn check_booking(&self, booking: &Booking, count: Option<u32>) -> Outcome<Hostlist> {
        check_time(booking.duration)?;
        require(
            booking.duration > Seconds::ZERO && booking.span().until > self.now,
            "the reservation is over",
        )?;
        require(booking.users.iter().all(|user| self.cluster.users.contains(user)), "there is no such user")?;
        let mut periods = booking.flags.iter().filter_map(|flag| flag.period());
        let recurs_well =
            periods.all(|period| Some(period) == booking.period() && booking.duration <= period);
        require(recurs_well, "the reservation would overlap itself")?;
        let Some(count) = count.map(|count| count as usize) else {
            let ids = self.node_ids(&booking.nodes)?;
            require(ids.iter().all(|id| self.can_reserve(*id, booking)), "the nodes are busy or reserved")?;
            return Ok(self.nodes.names(ids));
        };
        let own: Vec<NodeId> = self.nodes.known(&booking.nodes).collect();
        let kept = own.iter().copied().filter(|id| self.can_reserve(*id, booking));
        let mut ids: Vec<NodeId> = kept.chain(self.spare_nodes(booking, &own)).take(count).collect();
        require(count > 0 && ids.len() == count, "there are not that many nodes to reserve")?;
        ids.sort_unstable();
        Ok(self.nodes.names(ids))
    }

    /// Nodes of the first partition that the reservation could take, other than the sorted `own`.
    fn spare_nodes<'a>(
        &'a self,
        booking: &'a Booking,
        own: &'a [NodeId],
    ) -> impl Iterator<Item = NodeId> + 'a {
        let all =
            self.cluster.partitions.iter().take(1).flat_map(|first| self.nodes.in_partition(first.name));
        let mut all: Vec<NodeId> = all.collect();
        all.sort_unstable();
        all.into_iter().filter(|id| {
            own.binary_search(id).is_err()
                && self.nodes[*id].is_in_service()
                && self.can_reserve(*id, booking)
        })
    }

    fn can_reserve(&self, id: NodeId, booking: &Booking) -> bool {
        let node = &self.nodes[id];
        let names = self.nodes.pools[node.pool].traits.reservations.iter();
        let mut others =
            names.filter(|name| **name != booking.name).filter_map(|name| self.calendar.get(*name));
        let mut strangers = node.tenants.iter().filter(|tenant| !booking.jobs.contains(&tenant.job));
        let shares = booking.may_share_nodes() || self.fault.is(Fault::ReservationsOverlap);
        let ignores_jobs =
            booking.has(ReservationFlag::IgnoreJobs) || self.fault.is(Fault::ReservationOverJobs);
        let is_in_the_way =
            |leaves| leaves > self.now && booking.overlaps(Span { from: self.now, until: leaves });
        (shares || others.all(|other| other.may_share_nodes() || !booking.meets(other)))
            && (ignores_jobs || !strangers.any(|tenant| is_in_the_way(tenant.leaves)))
    }

    /// The one place where a reservation appears or changes.
    fn store(&mut self, booking: Booking) {
        let (name, nodes) = (booking.name, booking.nodes.clone());
        let old_nodes = match self.calendar.get_mut(name) {
            Some(old) => std::mem::replace(old, booking).nodes,
            None => {
                self.calendar.push(booking);
                Hostlist::default()
            }
        };
        if old_nodes != nodes {
            self.cover(name, &old_nodes, Sign::Remove);
            self.cover(name, &nodes, Sign::Add);
        }
        self.touch_reservation(name);
    }

    fn cover(&mut self, name: Name, nodes: &[Name], sign: Sign) {
        let ids = self.nodes.ids_of(nodes);
        self.nodes.regroup(ids, |traits| NodeTraits::set(&mut traits.reservations, name, sign));
    }

    pub(super) fn touch_reservation(&mut self, name: Name) {
        self.changes.reservations.insert(name);
        self.progress.is_stale = true;
    }

    /// As in Slurm, the jobs that wait for it lose it and are held.
    fn discard(&mut self, name: Name) {
        let Some(booking) = self.calendar.remove(name) else { return };
        self.cover(name, &booking.nodes, Sign::Remove);
        self.touch_reservation(name);
        for id in booking.jobs {
            if self.jobs[id].will_wait() {
                let held = self.jobs[id].held || !self.fault.is(Fault::OrphanNotHeld);
                self.change(id, |job| (job.held, job.terms_mut().reservation) = (held, None));
            }
        }
        self.changes.gone.reservations.push(name);
    }

    /// As in Slurm, jobs that still run in a reservation are killed at its end.
    pub(super) fn end_due_reservations(&mut self) {
        while let Some(booking) = self.calendar.first_over(self.now, self.fault) {
            let name = booking.name;
            let active = booking.jobs.iter().copied().filter(|id| self.jobs[*id].state.is_active());
            let active = active.filter(|_| !self.fault.is(Fault::JobOutlivesReservation));
            for id in active.collect::<Vec<JobId>>() {
                self.end_run(id, JobState::Timeout, Cause::Change);
            }
            let next = self.calendar.get(name).and_then(|booking| {
                Some(Booking { start: booking.start + booking.period()?, ..booking.clone() })
            });
            match next.filter(|_| !self.fault.is(Fault::RecurringReservationEnds)) {
                Some(next) => self.store(next),
                None => self.discard(name),
            }
        }
    }

    /// Swaps the down and drained nodes of reservations that ask for it, as far as there are spares.
    pub(super) fn replace_lost_nodes(&mut self) {
        let asking = self.calendar.iter().filter(|booking| booking.has(ReservationFlag::ReplaceDown));
        for name in asking.map(|booking| booking.name).collect::<Vec<_>>() {
            let Some(booking) = self.calendar.get(name) else { continue };
            let own: Vec<NodeId> = self.nodes.known(&booking.nodes).collect();
            let mut ids = own.clone();
            let is_lost = |id: NodeId| {
                self.nodes[id].drain || (self.nodes[id].down && !self.fault.is(Fault::DownNodeNotReplaced))
            };
            for (id, spare) in ids.iter_mut().filter(|id| is_lost(**id)).zip(self.spare_nodes(booking, &own))
            {
                *id = spare;
            }
            if ids != own {
                ids.sort_unstable();
                self.store(Booking { nodes: self.nodes.names(ids), ..booking.clone() });
            }
        }
    }

    pub(super) fn check_reservation_admits(&self, terms: &Terms) -> Outcome {
        let Some(name) = terms.reservation else { return Ok(()) };
        let booking = found(self.calendar.get(name), "there is no such reservation")?;
        let is_owner = booking.users.contains(&terms.user) || self.fault.is(Fault::ReservationAdmitsAnyone);
        require(is_owner, "the reservation is for other users")
    }

    /// For a job that is requeued.
    pub(super) fn check_reservation_readmits(&self, terms: &Terms) -> Outcome {
        let admits =
            |name| self.calendar.get(name).is_some_and(|booking| booking.users.contains(&terms.user));
        require(terms.reservation.is_none_or(admits), "the job's reservation is gone, or is for other users")
    }

    pub(super) fn book_reservation(&mut self, id: JobId, sign: Sign) {
        if let Some(booking) = self.jobs[id].terms.reservation.and_then(|name| self.calendar.get_mut(name)) {
            sign.file(&mut booking.jobs, id);
            if sign == Sign::Remove {
                booking.last_used = self.now;
            }
        }
    }

    /// Their jobs join them as each is booked.
    pub(super) fn restore_reservations(&mut self, saved: &Calendar) {
        for booking in saved.iter() {
            self.store(Booking { jobs: Default::default(), ..booking.clone() });
        }
    }

    pub(super) fn reservation_view(&self, name: Name) -> Option<ReservationView> {
        let booking = self.calendar.get(name)?;
        Some(ReservationView {
            reservation: name,
            nodes: self.node_set(&booking.nodes),
            start: booking.start,
            end: booking.span().until,
            users: booking.users.clone(),
            flags: booking.flags.clone(),
        })
    }
}
