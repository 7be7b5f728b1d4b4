//! What a case about resources adds to a usual one: unlike nodes, a site's rules, and jobs with a shape.
//!
//! Every size is a part of what some node has, so most jobs fit, many only just, and some do not.

mod bounds;
mod constraints;
mod jobs;
mod limits;
mod nodes;
mod policy;
mod shapes;

pub(super) use nodes::{add_switches, equip, weigh_by_size};
pub(super) use policy::{add_account_rules, add_partition_rules};

use super::Choices;
use schedcheck_models::Feature::{
    self, AccountTree, Accounts, ArrayDependencies, Arrays, Billing, ByCpu, Constraints, Cores, Dependencies,
    GpuBinding, Gpus, GraceTime, Gres, Memory, PartitionAccess, PartitionMemory, Partitions, Preemption,
    SeveralQos, Switches, Tasks, TresLimits, Weights,
};
use schedcheck_models::{Features, Focus};

/// Each feature; how much likelier it is than the others; its chance in a case whose point is the books, the choice
/// among unlike nodes, or the rules on a job's size; and what it means nothing without.
const FEATURES: [(Feature, [u64; 4], &[Feature]); 16] = [
    (Tasks, [40, 50, 75, 85], &[]),
    (Gpus, [25, 40, 85, 30], &[Gres]),
    (ArrayDependencies, [0, 5, 0, 0], &[Arrays, Dependencies]),
    (SeveralQos, [5, 15, 0, 5], &[Accounts]),
    (Cores, [30, 30, 30, 25], &[]),
    (ByCpu, [0, 15, 25, 15], &[Cores, Tasks, Memory]),
    (GpuBinding, [10, 5, 35, 5], &[Gres, Cores]),
    (Constraints, [10, 5, 30, 0], &[]),
    (Weights, [0, 5, 80, 0], &[]),
    (Switches, [0, 5, 70, 0], &[]),
    (PartitionMemory, [0, 15, 5, 80], &[Partitions, Memory]),
    (PartitionAccess, [5, 5, 0, 0], &[Partitions, Accounts]),
    (GraceTime, [5, 15, 0, 0], &[Preemption]),
    (TresLimits, [10, 15, 0, 35], &[Accounts]),
    (AccountTree, [5, 50, 0, 10], &[Accounts]),
    (Billing, [5, 85, 0, 0], &[Partitions, Accounts]),
];

pub(super) fn is_own(feature: Feature) -> bool {
    FEATURES.iter().any(|&(own, ..)| own == feature)
}

/// How many cases in a hundred are about resources. A campaign without a focus has twins besides.
pub(super) fn share(focus: Option<Focus>) -> u64 {
    match focus {
        Some(Focus::Resources) => 100,
        None => 40,
        Some(Focus::Accounting | Focus::Upgrade) => 25,
        Some(Focus::Scheduling | Focus::Cray | Focus::Bluegene | Focus::Twins) => 0,
    }
}

/// At least one of the features, unless the target declares none, with those that they need.
pub(super) fn choose(choices: &mut Choices, declared: &Features, is_for_books: bool) -> Features {
    let is_usable = |(own, .., needs): &&(Feature, _, &[Feature])| {
        needs.iter().chain([own]).all(|feature| declared.contains(feature))
    };
    let usable = Vec::from_iter(FEATURES.iter().filter(is_usable));
    let mut chosen = Features::new();
    if usable.is_empty() {
        return chosen;
    }
    let (density, sure) = (choices.one_of([5, 15, 30, 55]), choices.between(1, usable.len() as u64) as usize);
    let point = if is_for_books { 1 } else { choices.one_of([0, 0, 2, 3]) };
    for (place, &&(feature, chances, needs)) in usable.iter().enumerate() {
        if choices.percent(chances[point] + if point == 0 { density } else { 0 }) || place + 1 == sure {
            chosen.extend(needs.iter().chain([&feature]));
        }
    }
    chosen.extend(declared.get(&Memory).filter(|_| choices.percent(50)));
    // Billing shows only in the books and under a limit.
    chosen.extend(declared.get(&TresLimits).filter(|_| chosen.contains(&Billing) && !is_for_books));
    chosen
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_has_the_features_of_the_focus() {
        assert_eq!(FEATURES.map(|(feature, ..)| feature), Focus::Resources.needs_one_of());
    }
}
