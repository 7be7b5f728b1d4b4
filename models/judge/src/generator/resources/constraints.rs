//! Makes up constraints that some node meets, for the most part.

use crate::generator::Draw;
use schedcheck_models::{Constraint, Name, NodeGroup};

/// Whether a node of the group is of use to a job with the constraint.
pub(super) fn serves(constraint: &Constraint, group: &NodeGroup) -> bool {
    let has = |feature: &Name| group.features.contains(feature);
    match constraint {
        Constraint::All(groups) => groups.iter().all(|any| any.iter().any(has)),
        Constraint::Any(groups) => groups.iter().any(|all| all.iter().all(has)),
        Constraint::Same(features) => features.iter().any(has),
        Constraint::Counted(_) => true,
    }
}

/// A site may have features that no constraint can name.
fn nameable<'a>(groups: impl IntoIterator<Item = &'a NodeGroup>) -> Vec<Name> {
    let mut features = Vec::from_iter(groups.into_iter().flat_map(|group| &group.features).copied());
    features.sort_unstable();
    features.dedup();
    features.retain(|&own| own.as_str().parse() == Ok(Constraint::All(vec![vec![own]])));
    features
}

impl Draw<'_> {
    /// Of any kind but counts, and mostly true of the nodes of `group`.
    pub(super) fn constraint(&mut self, group: &NodeGroup) -> Option<Constraint> {
        let mut all = nameable(&self.world.cluster.nodes);
        all.extend(self.is_invalid(8).then(Name::undefined));
        let own = Some(nameable([group])).filter(|own| !own.is_empty() && self.choices.percent(90));
        let sure = self.choices.some_of(own.as_ref().unwrap_or(&all), 2);
        let first = *sure.first()?;
        all.retain(|feature| !sure.contains(feature));
        let others = self.choices.some_of(&all, 2);
        let alone = |features: &[Name]| Vec::from_iter(features.iter().map(|&feature| vec![feature]));
        let mut choice = [&[first][..], &others].concat();
        let turn = self.choices.between(0, others.len() as u64) as usize;
        choice.rotate_left(turn);
        Some(match self.choices.between(0, if others.is_empty() { 0 } else { 6 }) {
            0 | 1 => Constraint::All(alone(&sure)),
            2 => Constraint::All([vec![choice], alone(&sure[1..])].concat()),
            3 => Constraint::Any(alone(&choice)),
            4 => Constraint::Any(vec![sure, others]),
            _ => Constraint::Same(choice),
        })
    }

    /// Counts that add up to no more than `width`, each within what the groups have.
    pub(super) fn counted(&mut self, groups: &[(&NodeGroup, u64)], mut width: u64) -> Option<Constraint> {
        let mut counts = Vec::new();
        let features = nameable(groups.iter().map(|&(group, _)| group));
        for feature in self.choices.some_of(&features, width.min(3) as usize) {
            let having = groups.iter().filter(|(group, _)| group.features.contains(&feature));
            let count = self.part_of(having.map(|(_, nodes)| nodes).sum()).min(width);
            counts.extend((count > 0).then_some((feature, count as u32)));
            width -= count;
        }
        if self.choices.percent(50) {
            counts.reverse();
        }
        (!counts.is_empty()).then_some(Constraint::Counted(counts))
    }
}
