//! Cuts a large cluster down in one edit, where value by value would take a replay each.

use schedcheck_models::{Name, NameSet, Scenario, Step};

use super::edit::Edit;
use crate::scenario::mentions;
use crate::yaml::Place;

/// Fewer go as quickly one by one.
const MANY: usize = 3;

/// Takes out the partitions that no step names, with the nodes that only they have: all of them, and
/// then all but the default.
pub(super) fn unnamed(scenario: &Scenario) -> Vec<Edit> {
    let partitions = &scenario.cluster.partitions;
    let actions = scenario.steps.iter().flat_map(Step::actions);
    let named: NameSet = actions.flat_map(mentions).flat_map(|mention| mention.names).collect();
    let edit = |spared: usize| {
        let stays = |index: &usize| *index < spared || named.contains(&partitions[*index].name);
        let (kept, gone): (Vec<usize>, Vec<usize>) = (0..partitions.len()).partition(stays);
        let lists: Option<Vec<&[Name]>> =
            kept.iter().map(|&index| partitions[index].nodes.as_deref()).collect();
        let used: Option<NameSet> = lists.map(|lists| lists.concat().into_iter().collect());
        let is_idle =
            |node: &Name| used.as_ref().is_some_and(|used| !used.contains(node)) && !named.contains(node);
        let place = |&index: &usize| (Place::top("cluster").field("partitions").item(index), None);
        Edit::Several(vec![
            Edit::Values(gone.iter().rev().map(place).collect()),
            Edit::DropNodes(scenario.cluster.node_names().filter(is_idle).collect()),
        ])
    };
    if partitions.len() > MANY { vec![edit(0), edit(1)] } else { Vec::new() }
}
