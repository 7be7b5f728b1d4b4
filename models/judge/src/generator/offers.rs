//! Draws from the options and events that a target offers. It knows what none of them means.

use std::sync::Arc;

use super::{Choices, Draw, Swarm};
use schedcheck_models::{
    Action, Capabilities, Cluster, Event, Feature, Holder, JobState, JobUpdate, LimitUpdate, Name,
    NodeUpdate, Offer, PartitionUpdate, ReservationUpdate, Twin, Verb,
};

pub(super) struct Offers {
    all: Arc<[Offer]>,
    twin: Twin,
}

fn has_setting(cluster: &Cluster, wanted: &str) -> bool {
    cluster.slurm.contains_key(wanted) || cluster.options().any(|own| own == wanted)
}

fn fits(offer: &Offer, swarm: &Swarm, cluster: &Cluster) -> bool {
    let has = |&feature: &Feature| match feature {
        Feature::Gres | Feature::Licenses | Feature::Backfill | Feature::Accounts => {
            cluster.features().contains(&feature)
        }
        Feature::Multifactor => cluster.priority.is_some(),
        Feature::Preemption => cluster.preempt.is_some(),
        _ => swarm.has(feature),
    };
    offer.needs.iter().all(has) && offer.with.as_ref().is_none_or(|setting| has_setting(cluster, setting))
}

/// Absent if the cluster has no name for its value.
fn spelled(choices: &mut Choices, offer: &Offer, cluster: &Cluster) -> Option<String> {
    let mut value = choices.pick(&offer.values).unwrap_or_default();
    let gaps: [(&str, Vec<Name>); 5] = [
        ("{user}", cluster.users.clone()),
        ("{account}", cluster.accounts.iter().map(|own| own.name).collect()),
        ("{qos}", cluster.qos.iter().map(|own| own.name).collect()),
        ("{partition}", cluster.partitions.iter().map(|own| own.name).collect()),
        ("{license}", cluster.licenses.keys().copied().collect()),
    ];
    for (gap, names) in gaps {
        if value.contains(gap) {
            value = value.replace(gap, choices.pick(&names)?.as_str());
        }
    }
    Some(if value.is_empty() { offer.key.clone() } else { format!("{}={value}", offer.key) })
}

impl Offers {
    pub fn of(capabilities: &Capabilities, twin: Twin) -> Offers {
        Offers { all: capabilities.options.clone(), twin }
    }

    /// So many, each of another key, or as many as there are.
    fn draw(
        &self,
        (choices, swarm, cluster): (&mut Choices, &Swarm, &Cluster),
        is_wanted: impl Fn(&Offer) -> bool,
        count: u64,
    ) -> Vec<String> {
        let is_undone = |offer: &Offer| offer.unsaved && self.twin.shake().is_some();
        let usable = self
            .all
            .iter()
            .filter(|offer| is_wanted(offer) && !is_undone(offer) && fits(offer, swarm, cluster));
        let mut left: Vec<(&Offer, u64)> =
            usable.map(|offer| (offer, offer.weight.unwrap_or(1).into())).collect();
        let mut next = || {
            let offer = choices.weighted(&left)?;
            left.retain(|(other, _)| other.key != offer.key);
            spelled(choices, offer, cluster)
        };
        (0..count).filter_map(|_| next()).collect()
    }

    fn draw_for(&self, draw: &mut Draw, holder: Holder, count: u64) -> Vec<String> {
        self.draw((draw.choices, draw.swarm, &draw.world.cluster), |offer| offer.holder == holder, count)
    }

    /// One at a time, as a setting may need another.
    pub fn configure(&self, choices: &mut Choices, swarm: &Swarm, cluster: &mut Cluster) {
        for _ in 0..choices.one_of([0, 1, 3, 6]) {
            // Only a list takes a second value.
            let is_taken = |key: &str| {
                key.split_once('=')
                    .is_some_and(|(key, value)| value.contains('/') && has_setting(cluster, key))
            };
            let is_new = |offer: &Offer| {
                offer.holder == Holder::Cluster && !has_setting(cluster, &offer.key) && !is_taken(&offer.key)
            };
            for option in self.draw((choices, swarm, cluster), is_new, 1) {
                let (key, value) = option.split_once('=').unwrap_or((&option, ""));
                let is_set = |own: &String| value.split_once('=').is_some_and(|(name, _)| own.contains(name));
                match cluster.slurm.get_mut(key) {
                    Some(list) if !is_set(list) => *list += &format!(",{value}"),
                    Some(_) => {}
                    None => drop(cluster.slurm.insert(key.into(), value.into())),
                }
            }
        }
    }

    /// A command of several parts may be refused in part, so only a new job or reservation gets several options.
    pub fn add_to(&self, draw: &mut Draw, action: &mut Action) {
        let count = match action.verb() {
            Verb::Submit => draw.choices.one_of([0, 1, 2, 3, 4]),
            Verb::Reserve => draw.choices.one_of([0, 1, 2]),
            _ => return,
        };
        if let Some((holder, options)) = action.options_mut() {
            *options = self.draw_for(draw, holder, count);
        }
    }

    /// An update that a submission could ask for as well.
    pub fn first_update(&self, draw: &mut Draw) -> Vec<String> {
        self.draw((draw.choices, draw.swarm, &draw.world.cluster), |offer| offer.submitted_as.is_some(), 1)
    }

    /// An action that has nothing but an option. With `only_jobs`, it leaves nothing behind them.
    pub fn action(&self, draw: &mut Draw, only_jobs: bool) -> Option<Action> {
        let (world, slurm) = (draw.world, Vec::new());
        let live = || world.live.iter().map(|&id| &world.jobs[id]);
        let running = Vec::from_iter(live().filter(|job| job.is(JobState::Running)).map(|job| job.name()));
        let job = draw.choices.pick(&Vec::from_iter(live().map(|job| job.name())));
        let limits = |qos, account| {
            Action::SetLimits(Box::new(LimitUpdate { qos, account, ..LimitUpdate::default() }))
        };
        let event = |job, nodes| Action::Event(Box::new(Event { job, nodes, slurm: Vec::new() }));
        let mut action = match if only_jobs { 0 } else { draw.choices.between(0, 23) } {
            0..=3 => Action::Update(Box::new(JobUpdate { job: job?, ..JobUpdate::default() })),
            4 => Action::UpdateNode(NodeUpdate { nodes: draw.nodes(3), slurm }),
            5 | 6 => {
                let name = draw.choices.pick(&draw.partition_names())?;
                Action::UpdatePartition(PartitionUpdate { name, ..PartitionUpdate::default() })
            }
            7 | 8 => limits(Some(draw.qos()?), None),
            9 => limits(None, Some(draw.account()?)),
            10 | 11 => {
                let name = draw.some_reservation()?;
                Action::UpdateReservation(Box::new(ReservationUpdate {
                    name,
                    ..ReservationUpdate::default()
                }))
            }
            12 => event(Some(job?), Default::default()),
            13..=15 => event(Some(draw.choices.pick(&running)?), Default::default()),
            16 | 17 => event(None, draw.nodes(2)),
            _ => event(None, Default::default()),
        };
        let (holder, options) = action.options_mut()?;
        *options = self.draw_for(draw, holder, 1);
        let is_declared =
            !options.is_empty() && action.features().into_iter().all(|feature| world.has(feature));
        is_declared.then_some(action)
    }
}
