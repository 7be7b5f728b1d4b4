//! Edges in actions.

use std::num::NonZeroU32;

use super::values::{duration, length, limits, limits_in_qos, memory, node_group};
use crate::generator::Draw;
use schedcheck_models::{
    Action, After, Array, BufferRequest, Bytes, Counts, Dependency, Feature, Hostlist, JobUpdate,
    LimitUpdate, Measure, Name, PartitionUpdate, Request, Reservation, ReservationFlag, ReservationUpdate,
};

impl Draw<'_> {
    /// Now and then, in a case that is about edges. An edge never needs a feature that the case lacks.
    pub fn toward_edge(&mut self, usual: Action) -> Action {
        let chance = if matches!(usual, Action::Submit(_)) { 15 } else { 35 };
        if !(self.swarm.edges && self.choices.percent(chance)) {
            return usual;
        }
        let (mut action, needed) = (usual.clone(), usual.features());
        let is_made = self.push(&mut action).is_some();
        let is_usable = |feature: &Feature| self.swarm.has(*feature) || needed.contains(feature);
        let is_ambiguous = matches!(&action, Action::Submit(request) if request.ambiguity().is_some());
        self.is_at_edge = is_made && !is_ambiguous && action.features().iter().all(is_usable);
        if self.is_at_edge { action } else { usual }
    }

    fn push(&mut self, action: &mut Action) -> Option<()> {
        match action {
            Action::Submit(request) => self.push_request(request)?,
            Action::Update(update) => self.push_job_update(update)?,
            Action::Finish(finish) => finish.exit = self.choices.one_of([2, 127, 128]),
            Action::EndEpilog(end) => match self.choices.between(0, 1) {
                0 => end.nodes = self.some_nodes()?,
                _ => end.exit = self.swarm.has(Feature::NodeState).then_some(255)?,
            },
            Action::EndHealthCheck(end) if self.choices.percent(50) => end.job = self.absent_job(),
            Action::EndHealthCheck(end) if self.swarm.has(Feature::NodeState) => {
                end.down = self.some_nodes()?
            }
            Action::Cancel(job)
            | Action::Hold(job)
            | Action::Release(job)
            | Action::Suspend(job)
            | Action::Resume(job) => *job = self.absent_job(),
            Action::Requeue(requeue) => requeue.job = self.absent_job(),
            Action::EndStage(end) => end.job = self.absent_job(),
            Action::Down(nodes) | Action::Drain(nodes) | Action::ResumeNode(nodes) => {
                *nodes = self.some_nodes()?
            }
            Action::RemoveNodes(nodes) if self.choices.percent(50) => *nodes = self.nodes(3),
            Action::RemoveNodes(nodes) => *nodes = self.some_nodes()?,
            Action::AddNodes(group) if self.choices.percent(50) => {
                node_group(self.choices, self.swarm, group)
            }
            Action::AddNodes(group) => group.names = [self.removed_node()?].into_iter().collect(),
            Action::UpdatePartition(update) => self.push_partition_update(update)?,
            Action::RemovePartition(name) => *name = self.choices.pick(&self.partition_names())?,
            Action::Reserve(reservation) => self.push_reservation(reservation)?,
            Action::UpdateReservation(update) => self.push_reservation_update(update)?,
            Action::DeleteReservation(name) => *name = self.absent_reservation(),
            Action::SetLimits(update) => self.push_limits(update),
            Action::CreateBuffer(buffer) => match self.choices.between(0, 2) {
                0 => buffer.size = Bytes(1),
                1 => buffer.pool = Some(Name::undefined()),
                _ => buffer.user = Some(Name::undefined()),
            },
            Action::DestroyBuffer(name) => *name = Name::undefined(),
            Action::SetGranularity(new) if self.choices.percent(50) => new.granularity = Bytes(1),
            Action::SetGranularity(new) => new.pool = Name::undefined(),
            Action::BlockError(at)
            | Action::ResumeBlock(at)
            | Action::FreeBlock(at)
            | Action::FailBoot(at) => at.midplane = Name::undefined(),
            _ => return None,
        }
        Some(())
    }

    fn push_request(&mut self, request: &mut Request) -> Option<()> {
        let (cluster, unknown) = (&self.world.cluster, Some(Name::undefined()));
        if let Some(buffer) = request.buffer.as_mut().filter(|_| self.choices.percent(40)) {
            return self.push_buffer(buffer);
        }
        match self.choices.between(0, 17) {
            0 => request.nodes = Some(self.count() as u32),
            1 if self.swarm.has(Feature::Consumable) => request.cpus = Some(self.choices.between(0, 2)),
            2 => request.memory = Some(memory(self.choices, self.swarm)),
            3 => request.gres = self.some_group()?.gres.clone(),
            4 => request.licenses = cluster.licenses.clone(),
            5 => (request.nodelist, request.nodes) = (self.some_nodes()?, None),
            6 => request.exclude = self.some_nodes()?,
            7 => request.limit = self.choices.maybe(80, |choices| length(choices, self.swarm)),
            8 => request.min_limit = Some(length(self.choices, self.swarm)),
            9 => request.begin = Some(self.instant()),
            10 => request.deadline = Some(self.instant()),
            11 if self.swarm.has(Feature::Partitions) => request.partition = self.some_partitions(),
            12 if self.swarm.has(Feature::Accounts) => match self.choices.between(0, 2) {
                0 => request.user = unknown,
                1 => request.account = unknown,
                _ => request.qos = unknown.into_iter().collect(),
            },
            13 if self.swarm.has(Feature::Reservations) => {
                request.reservation = Some(self.absent_reservation())
            }
            14 => {
                let after = self.choices.pick(After::ALL)?;
                request.dependency = vec![Dependency { after, job: self.absent_job() }];
            }
            15 | 16 if request.buffer.is_none() => {
                let (first, span) = (self.choices.between(0, 1) as u32, self.choices.one_of([0, 4, 5]));
                let step = NonZeroU32::new(self.choices.one_of([1, 2, 2, 5]))?;
                let throttle = self.choices.maybe(50, |choices| choices.one_of([1, 2, 6]));
                request.array = Some(Array { first, last: first + span, step, throttle });
            }
            17 => request.runtime = Some(length(self.choices, self.swarm)),
            _ => return None,
        }
        Some(())
    }

    fn push_buffer(&mut self, buffer: &mut BufferRequest) -> Option<()> {
        match self.choices.between(0, 1) {
            0 => buffer.size = Some(Bytes(1)),
            _ => *buffer.uses.as_mut().or(buffer.destroy.as_mut())? = Name::undefined(),
        }
        Some(())
    }

    /// The edge may join the usual key, so that one is allowed and the other is not.
    fn push_job_update(&mut self, update: &mut JobUpdate) -> Option<()> {
        let cluster = &self.world.cluster;
        if self.choices.percent(15) {
            update.job = self.absent_job();
            return Some(());
        }
        if self.choices.percent(70) {
            *update = JobUpdate { job: update.job, ..JobUpdate::default() };
        }
        match self.choices.between(1, 8) {
            1 if self.swarm.has(Feature::UpdateLimit) => {
                update.limit = Some(length(self.choices, self.swarm))
            }
            2 => update.nodes = Some(self.count() as u32),
            3 if self.swarm.has(Feature::Memory) => update.memory = Some(memory(self.choices, self.swarm)),
            4 if !cluster.licenses.is_empty() => {
                update.licenses = Some(self.choices.one_of([Counts::new(), cluster.licenses.clone()]))
            }
            5 if self.swarm.has(Feature::TimeWindows) => update.begin = Some(self.instant()),
            6 if self.swarm.has(Feature::Partitions) => update.partition = self.some_partitions(),
            7 if self.swarm.has(Feature::Accounts) => update.account = Some(Name::undefined()),
            8 if self.swarm.has(Feature::Accounts) => update.qos = Some(Name::undefined()),
            _ => return None,
        }
        Some(())
    }

    fn push_partition_update(&mut self, update: &mut PartitionUpdate) -> Option<()> {
        match self.choices.between(0, 3) {
            0 => update.name = self.absent_partition(),
            1 => update.max_time = Some(length(self.choices, self.swarm)),
            _ => update.nodes = Some(self.any_nodes()?),
        }
        Some(())
    }

    fn push_reservation(&mut self, reservation: &mut Reservation) -> Option<()> {
        match self.choices.between(0, 6) {
            0 => (reservation.nodes, reservation.count) = (self.some_nodes()?, None),
            1 => (reservation.nodes, reservation.count) = (Hostlist::default(), Some(self.count() as u32)),
            2 | 3 => reservation.start = Some(self.instant()),
            4 => reservation.duration = duration(self.choices, self.swarm),
            5 => reservation.users = self.any_users(),
            _ => reservation.flags = self.choices.some_of(ReservationFlag::ALL, ReservationFlag::ALL.len()),
        }
        Some(())
    }

    fn push_reservation_update(&mut self, update: &mut ReservationUpdate) -> Option<()> {
        if self.choices.percent(15) {
            update.name = self.absent_reservation();
            return Some(());
        }
        if self.choices.percent(70) {
            *update = ReservationUpdate { name: update.name, ..ReservationUpdate::default() };
        }
        match self.choices.between(0, 5) {
            0 | 1 => (update.nodes, update.count) = (Some(self.any_nodes()?), None),
            2 => (update.nodes, update.count) = (None, Some(self.count() as u32)),
            3 => update.start = Some(self.instant()),
            4 => update.duration = Some(duration(self.choices, self.swarm)),
            _ => update.users = Some(self.any_users()).filter(|users| !users.is_empty())?,
        }
        Some(())
    }

    fn push_limits(&mut self, update: &mut LimitUpdate) {
        match (self.choices.between(0, 6), update.qos.is_some()) {
            (0, true) => update.qos = Some(Name::undefined()),
            (0, false) => update.account = Some(Name::undefined()),
            (1 | 2, _) => update.group = limits(self.choices, &Measure::BASIC),
            (_, false) => update.per_user = limits(self.choices, &Measure::BASIC),
            (3 | 4, true) => update.per_user = limits_in_qos(self.choices, self.swarm),
            (_, true) => update.per_account = limits_in_qos(self.choices, self.swarm),
        }
    }
}
