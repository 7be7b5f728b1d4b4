//! The parts of features that a scheduler may lack, though it has the rest.
//!
//! Each is defined by what is left without it. So one rule tells the generator what to leave out, and the runner
//! what the target cannot play.

use super::spelling::words;
use super::{
    Action, After, Array, Backfill, Cluster, Epilog, JobState, Limits, Measure, Name, PartitionState,
    PartitionUpdate, Request, Select,
};

words! {
    /// A target has all of each feature that it declares, but for those of these that it lists under `lacks`.
    Detail, "a part of a feature" {
        /// `backfill: none`, on a cluster where one job could pass another.
        StrictOrder = "strict-order",
        /// The `tier` of a partition.
        Tiers = "tiers",
        /// A partition in the state `drain`.
        DrainedPartitions = "drained-partitions",
        /// The `qos` of a partition.
        PartitionQos = "partition-qos",
        RemovePartition = "remove-partition",
        /// The weight of fair share.
        FairShare = "fair-share",
        /// Limits on `submitted`, `accruing` and `run-minutes`.
        QueueLimits = "queue-limits",
        /// An update of a job that does not wait.
        RunningUpdates = "running-updates",
        /// A requeue or a suspension of a job whose script has ended.
        LateCommands = "late-commands",
        /// An update of one task of an array, and a dependency on one.
        SingleTasks = "single-tasks",
        /// Any dependency but `afterany`.
        DependencyKinds = "dependency-kinds",
        /// `deadline` and `min_limit`.
        Deadlines = "deadlines",
        /// Several required nodes, beside others of the scheduler's choice.
        SeveralRequiredNodes = "several-required-nodes",
        /// A request for `gpu` where nodes have `gpu:a100`.
        AnyGresType = "any-gres-type",
        /// An epilog that ends on some nodes only, or fails and drains them.
        NodeEpilogs = "node-epilogs",
        ReservationFlags = "reservation-flags",
        UpdateReservation = "update-reservation",
        /// A job that names a reservation.
        JobsInReservations = "jobs-in-reservations",
        /// The opposite of the promise `limit_counts_suspension`. Only a scenario's `needs` asks for it.
        PausedLimits = "paused-limits",
        /// The same for `plans_limits`.
        UnplannedLimits = "unplanned-limits",
        /// The same for `epilog_is_part_of_run`.
        SeparateEpilogs = "separate-epilogs",
    }
}

fn strip_limits<'a>(all: impl IntoIterator<Item = &'a mut Limits>) {
    let is_of_queue =
        |measure| matches!(measure, Measure::Submitted | Measure::Accruing | Measure::RunMinutes);
    all.into_iter().for_each(|limits| limits.retain(|&measure, _| !is_of_queue(measure)));
}

fn is_task(name: Name) -> bool {
    Array::task_of(name).is_some()
}

impl Detail {
    /// The nearest cluster that does without it.
    pub fn strip_cluster(self, mut cluster: Cluster) -> Cluster {
        let has_room_for_one = cluster.select == Select::WholeNode
            && cluster.node_names().nth(1).is_none()
            && cluster.licenses.is_empty();
        let partitions = cluster.partitions.iter_mut();
        match self {
            Detail::StrictOrder if cluster.backfill == Backfill::None && !has_room_for_one => {
                cluster.backfill = Backfill::Easy
            }
            Detail::Tiers => partitions.for_each(|own| own.tier = 0),
            Detail::DrainedPartitions => partitions
                .filter(|own| own.state == PartitionState::Drain)
                .for_each(|own| own.state = PartitionState::Down),
            Detail::PartitionQos => partitions.for_each(|own| own.qos = None),
            Detail::FairShare => cluster.priority.iter_mut().for_each(|weights| weights.fair_share = 0),
            Detail::QueueLimits => {
                strip_limits(cluster.accounts.iter_mut().flat_map(|own| [&mut own.group, &mut own.per_user]));
                strip_limits(
                    cluster
                        .qos
                        .iter_mut()
                        .flat_map(|own| [&mut own.group, &mut own.per_user, &mut own.per_account]),
                );
            }
            _ => {}
        }
        cluster
    }

    /// The nearest action that does without it, if any is left. `state` is that of the job on which it acts.
    pub fn strip(self, mut action: Action, cluster: &Cluster, state: Option<JobState>) -> Option<Action> {
        let before = action.clone();
        match (self, &mut action) {
            (_, Action::Submit(request)) => self.strip_request(request, cluster),
            (Detail::Tiers, Action::UpdatePartition(update)) => update.tier = None,
            (Detail::DrainedPartitions, Action::UpdatePartition(update)) => {
                update.state.take_if(|state| *state == PartitionState::Drain);
            }
            (Detail::QueueLimits, Action::SetLimits(update)) => {
                strip_limits([&mut update.group, &mut update.per_user, &mut update.per_account])
            }
            (Detail::RunningUpdates, Action::Update(_)) if state.is_some_and(JobState::is_on_nodes) => {
                return None;
            }
            (Detail::LateCommands, Action::Requeue(_) | Action::Suspend(_))
                if state.is_some_and(|state| state == JobState::Completing || state.has_ended()) =>
            {
                return None;
            }
            (Detail::SingleTasks, Action::Update(update)) if is_task(update.job) => return None,
            (Detail::NodeEpilogs, Action::EndEpilog(end)) => *end = end.job.into(),
            (Detail::ReservationFlags, Action::Reserve(reservation)) => reservation.flags.clear(),
            (Detail::UpdateReservation, Action::UpdateReservation(_))
            | (Detail::RemovePartition, Action::RemovePartition(_)) => return None,
            _ => {}
        }
        let is_empty = match &action {
            Action::UpdatePartition(update) => {
                *update == PartitionUpdate { name: update.name, ..PartitionUpdate::default() }
            }
            Action::SetLimits(update) => {
                [&update.group, &update.per_user, &update.per_account].iter().all(|own| own.is_empty())
            }
            _ => false,
        };
        (!is_empty || action == before).then_some(action)
    }

    fn strip_request(self, request: &mut Request, cluster: &Cluster) {
        match self {
            Detail::SingleTasks => request.dependency.retain(|on| !is_task(on.job)),
            Detail::DependencyKinds => request.dependency.iter_mut().for_each(|on| on.after = After::End),
            Detail::Deadlines => (request.deadline, request.min_limit) = (None, None),
            Detail::SeveralRequiredNodes
                if (2..request.nodes.unwrap_or(0) as usize).contains(&request.nodelist.len()) =>
            {
                request.nodelist = request.nodelist.iter().copied().take(1).collect()
            }
            Detail::AnyGresType => {
                let kinds = || cluster.nodes.iter().flat_map(|group| group.gres.keys());
                let is_type_of = |kind: &Name, name: &Name| {
                    kind.as_str().split_once(':').is_some_and(|(own, _)| own == name.as_str())
                };
                request.gres.retain(|name, _| !kinds().any(|kind| is_type_of(kind, name)));
            }
            Detail::NodeEpilogs if request.epilog == Epilog::Failing => request.epilog = Epilog::Instant,
            Detail::JobsInReservations => request.reservation = None,
            _ => {}
        }
    }

    pub fn is_in_cluster(self, cluster: &Cluster) -> bool {
        self.strip_cluster(cluster.clone()) != *cluster
    }

    pub fn is_in(self, action: &Action, cluster: &Cluster, state: Option<JobState>) -> bool {
        self.strip(action.clone(), cluster, state).as_ref() != Some(action)
    }
}
