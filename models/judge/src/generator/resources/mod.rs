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

/// Each feature; how much likelier it is than the others; its chance where the books are the point, and where the
/// choice among unlike nodes is; and what it means nothing without.
const FEATURES: [(Feature, [u64; 3], &[Feature]); 16] = [
    (Tasks, [40, 50, 75], &[]),
    (Gpus, [25, 40, 80], &[Gres]),
    (ArrayDependencies, [0, 5, 0], &[Arrays, Dependencies]),
    (SeveralQos, [0, 15, 0], &[Accounts]),
    (Cores, [30, 30, 40], &[]),
    (ByCpu, [0, 15, 15], &[Cores, Tasks]),
    (GpuBinding, [10, 5, 15], &[Gres, Cores]),
    (Constraints, [10, 5, 35], &[]),
    (Weights, [5, 5, 80], &[]),
    (Switches, [5, 5, 70], &[]),
    (PartitionMemory, [10, 15, 15], &[Partitions, Memory]),
    (PartitionAccess, [0, 5, 0], &[Partitions, Accounts]),
    (GraceTime, [0, 15, 0], &[Preemption]),
    (TresLimits, [10, 15, 5], &[Accounts]),
    (AccountTree, [0, 50, 0], &[Accounts]),
    (Billing, [0, 85, 0], &[Partitions, Accounts]),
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
    let is_for_choice = choices.percent(20);
    for (place, &&(feature, [lead, in_books, in_choice], needs)) in usable.iter().enumerate() {
        let usual = if is_for_choice { in_choice } else { density + lead };
        if choices.percent(if is_for_books { in_books } else { usual }) || place + 1 == sure {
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
