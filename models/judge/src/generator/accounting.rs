//! What a case adds when its cluster keeps accounts: odd node lists, huge nodes, outages and hours that end.

use super::{Choices, Draw, Swarm};
use schedcheck_models::{Action, Cluster, Feature, Name, Period, ReservationFlag, Seconds};

/// How likely a feature is in a case that is about accounting. Those that no record shows are rare.
pub(super) fn chance(feature: Feature, usual: u64) -> u64 {
    use Feature::{
        Accounting, Accounts, Arrays, Backfill, Cancel, Consumable, Crash, Epilog, Hold, NodeChanges,
        NodeChoice, NodeState, Partitions, Preemption, Reconfigure, Requeue, Reservations, Restart, Suspend,
        TimeWindows, UpdateJob, UpdateLimit,
    };
    match feature {
        Accounting => 100,
        NodeState | Reservations => 70,
        NodeChanges | Accounts | NodeChoice => 40,
        Suspend | Requeue | UpdateLimit => 30,
        Crash | Restart | Reconfigure | Epilog => 20,
        Consumable | Cancel | Backfill => usual,
        Preemption | Partitions | Hold | Arrays | TimeWindows | UpdateJob => 10,
        _ => usual.min(4),
    }
}

pub(super) fn adapt_cluster(choices: &mut Choices, swarm: &Swarm, cluster: &mut Cluster) {
    cluster.accounting = true;
    if !swarm.is_about_resources() && (swarm.wide || choices.percent(25)) {
        // An hour of the whole cluster is then about 2^31 or 2^32 CPU-seconds.
        let group = &mut cluster.nodes[0];
        let more = (0..choices.one_of([9, 10, 12, 19, 20])).skip(group.names.len());
        group.names =
            group.names.iter().copied().chain(more.map(|number| Name::new(&format!("w{number}")))).collect();
        group.cpus = choices.one_of([60_000, 64_000, 65_533]);
        // No real node has so many. Placing a GRES among them can take minutes, which would look like a hang.
        group.gres.clear();
    }
    for group in cluster.nodes.iter_mut() {
        let mut names = group.names.to_vec();
        for _ in 0..choices.between(0, 2) {
            let [a, b] = [(); 2].map(|()| choices.between(1, names.len() as u64) as usize - 1);
            names.swap(a, b);
        }
        group.names = names.into_iter().collect();
    }
}

impl Draw<'_> {
    /// Usage grows with the part of the cluster that is reserved, so this leans toward all of it.
    pub fn reserve_much(&mut self) -> Option<Action> {
        let Action::Reserve(mut reservation) =
            self.reserve().filter(|_| self.swarm.has(Feature::Reservations))?
        else {
            return None;
        };
        let all: Vec<Name> = self.world.cluster.node_names().collect();
        let count = if self.choices.percent(50) {
            all.len()
        } else {
            self.choices.part_of(all.len() as u64) as usize
        };
        (reservation.nodes, reservation.count) = (all.into_iter().take(count).collect(), None);
        // Only nodes that no job needs by then can be reserved.
        let last_end = self.world.running.last().map(|&(end, _)| end);
        if let Some(end) = last_end.filter(|&end| end < self.world.now + Period::DAY) {
            reservation.start = reservation.start.max(Some(end.round_up(Seconds::minutes(1))));
        }
        reservation.duration = Seconds::minutes(self.choices.one_of([20, 60, 120, 180, 1500]));
        reservation.flags.retain(|flag| flag.period().is_none() && *flag != ReservationFlag::ReplaceDown);
        Some(Action::Reserve(reservation))
    }

    pub fn toggle_database(&mut self) -> Option<Action> {
        let is_stopped = self.world.database_is_stopped;
        // An outage is mostly short, so that the hours around it are read.
        let toggles = self.swarm.outages && (is_stopped || self.choices.percent(50));
        toggles.then_some(if is_stopped { Action::StartDatabase } else { Action::StopDatabase })
    }

    /// The last step of a case that is not healed: what is left behind must play out, and meet a quiet hour.
    pub fn last_pause(&mut self) -> Seconds {
        Seconds::hours(self.choices.one_of([1, 2, 3, 6]))
    }

    /// To just before, at or after the end of an hour, a day or, seldom, a month.
    pub fn pause_to_boundary(&mut self) -> Seconds {
        let now = self.world.now;
        let recurs =
            self.world.reservations().flat_map(|view| &view.flags).any(|flag| flag.period().is_some());
        let period = match self.choices.between(0, 199) {
            0 if !recurs => Period::month_of(now),
            0..12 => Period::day_of(now),
            _ => Period::hour_of(now + Seconds::hours(self.choices.one_of([0, 0, 1]))),
        };
        (period.end + Seconds(self.choices.one_of([0, 1, 1, 2, 600])) - Seconds(1) - now).max(Seconds(1))
    }
}
