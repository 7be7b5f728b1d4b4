//! Makes up an administrator's changes to nodes, partitions, reservations and limits.

use super::Draw;
use super::cluster::{MEMBER_MEASURES, limits, node_group};
use schedcheck_models::{
    Action, Hostlist, LimitUpdate, Measure, Name, PartitionState, PartitionUpdate, Reservation,
    ReservationFlag, ReservationUpdate, Seconds,
};

impl Draw<'_> {
    pub fn nodes(&mut self, most: usize) -> Hostlist {
        let all = self.node_names();
        self.choices.some_of(&all, most).into_iter().collect()
    }

    /// Now and then with a node that is not there.
    fn nodes_or_wrong(&mut self, most: usize) -> Hostlist {
        let wrong = self.is_invalid(25).then(Name::undefined);
        self.nodes(most).iter().copied().chain(wrong).collect()
    }

    /// Often a node of the job that was acted on last.
    pub fn take_out(&mut self, action: fn(Hostlist) -> Action) -> Option<Action> {
        let job = self.last_job.and_then(|id| self.world.jobs.get(id));
        let busy = job.map(|job| &job.view.nodes.names[..]).unwrap_or_default();
        let near = self.choices.pick(busy).filter(|_| self.choices.percent(50));
        Some(action(near.map_or_else(|| self.nodes(2), |node| [node].into_iter().collect())))
    }

    pub fn resume_node(&mut self) -> Option<Action> {
        let out = super::healing::out_of_service(self.world);
        let nodes =
            if self.choices.percent(10) { self.nodes(1).to_vec() } else { self.choices.some_of(&out, 2) };
        (!nodes.is_empty()).then(|| Action::ResumeNode(nodes.into_iter().collect()))
    }

    pub fn add_nodes(&mut self) -> Option<Action> {
        // Before, among or after the others in sorted order.
        let prefix = self.choices.one_of(["b", "m", "x"]);
        let names = (0..self.choices.between(1, 2)).map(|_| self.fresh_name(prefix)).collect();
        Some(Action::AddNodes(node_group(self.choices, self.swarm, names)))
    }

    pub fn remove_nodes(&mut self) -> Option<Action> {
        let (cluster, gone) = (&self.world.cluster, self.nodes(1));
        let mut lists = cluster.partitions.iter().filter_map(|partition| partition.nodes.as_ref());
        (self.world.nodes.len() > 1 && !lists.any(|list| *list == gone)).then_some(Action::RemoveNodes(gone))
    }

    pub fn update_partition(&mut self) -> Option<Action> {
        let name = self.choices.pick(&self.partition_names())?;
        let mut update = PartitionUpdate { name, ..PartitionUpdate::default() };
        for field in self.choices.some_of(&[0, 1, 2, 3], 2) {
            match field {
                0 => update.nodes = Some(self.nodes_or_wrong(6)),
                1 => update.tier = Some(self.choices.between(0, 3) as u16),
                2 => {
                    update.max_time = Some(self.choices.one_of([
                        Seconds::minutes(30),
                        Seconds::hours(2),
                        Seconds::UNLIMITED,
                    ]))
                }
                _ => update.state = self.choices.pick(PartitionState::ALL),
            }
        }
        Some(Action::UpdatePartition(update))
    }

    /// Never the first, which takes the jobs that name none.
    pub fn remove_partition(&mut self) -> Option<Action> {
        let (mut names, first) = (self.partition_names(), self.world.cluster.partitions.first()?.name);
        names.retain(|&name| name != first);
        self.choices.pick(&names).map(Action::RemovePartition)
    }

    pub fn set_limits(&mut self) -> Option<Action> {
        let mut update = LimitUpdate::default();
        let of_qos = self.choices.percent(60);
        if of_qos {
            update.qos = Some(self.qos()?)
        } else {
            update.account = Some(self.account()?)
        }
        match self.choices.between(0, if of_qos { 2 } else { 1 }) {
            0 => update.group = limits(self.choices, &Measure::BASIC),
            1 => update.per_user = limits(self.choices, MEMBER_MEASURES),
            _ => update.per_account = limits(self.choices, MEMBER_MEASURES),
        }
        self.limit_resources(&mut update);
        Some(Action::SetLimits(Box::new(update)))
    }

    fn duration(&mut self) -> Seconds {
        Seconds::minutes(self.choices.one_of([5, 20, 45, 60, 180, 600]))
    }

    fn node_total(&mut self) -> u32 {
        self.choices.part_of(self.world.nodes.len().div_ceil(2) as u64) as u32
    }

    pub fn reserve(&mut self) -> Option<Action> {
        use ReservationFlag::{Daily, Hourly, IgnoreJobs, Maint, Overlap, PurgeComp, ReplaceDown};
        let mut reservation =
            Reservation { name: self.fresh_name("r"), duration: self.duration(), ..Reservation::default() };
        reservation.start = self.choices.percent(55).then(|| self.soon());
        reservation.users = self.choices.some_of(&self.world.cluster.users, 2);
        let by_count = self.choices.percent(40);
        if by_count {
            reservation.count = Some(self.node_total())
        } else {
            reservation.nodes = self.nodes_or_wrong(3)
        }
        let recurring = if reservation.duration < Seconds::hours(1) {
            self.choices.one_of([Hourly, Daily])
        } else {
            Daily
        };
        let replace_down = if by_count { 50 } else { 0 };
        let chances = [
            (Maint, 15),
            (IgnoreJobs, 35),
            (Overlap, 15),
            (ReplaceDown, replace_down),
            (PurgeComp, 15),
            (recurring, 20),
        ];
        reservation.flags = chances
            .into_iter()
            .filter(|&(_, chance)| self.choices.percent(chance))
            .map(|(flag, _)| flag)
            .collect();
        Some(Action::Reserve(Box::new(reservation)))
    }

    pub fn some_reservation(&mut self) -> Option<Name> {
        self.choices.pick(&self.world.reservations.keys().copied().collect::<Vec<_>>())
    }

    pub fn update_reservation(&mut self) -> Option<Action> {
        let mut update = ReservationUpdate { name: self.some_reservation()?, ..ReservationUpdate::default() };
        match self.choices.between(0, 4) {
            0 => update.nodes = Some(self.nodes_or_wrong(3)),
            1 => update.count = Some(self.node_total()),
            2 => update.start = Some(self.soon()),
            3 => update.duration = Some(self.duration()),
            _ => update.users = self.choices.some_of(&self.world.cluster.users, 2),
        }
        Some(Action::UpdateReservation(Box::new(update)))
    }
}
