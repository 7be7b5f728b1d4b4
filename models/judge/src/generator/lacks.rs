//! Leaves out of a case the parts of features that the target lacks.

use std::collections::BTreeSet;

use crate::World;
use schedcheck_models::{Action, Cluster, Detail, Step};

pub(super) fn cluster_without(lacks: &BTreeSet<Detail>, cluster: Cluster) -> Cluster {
    lacks.iter().fold(cluster, |cluster, detail| detail.strip_cluster(cluster))
}

/// Absent if nothing of the step is left.
pub(super) fn step_without(lacks: &BTreeSet<Detail>, world: &World, step: Step) -> Option<Step> {
    let strip = |action: Action| {
        let state = world.state_of_subject(&action);
        lacks.iter().try_fold(action, |action, detail| detail.strip(action, &world.cluster, state))
    };
    match step {
        _ if lacks.is_empty() => Some(step),
        Step::Do(action) => strip(action).map(Step::Do),
        Step::Together(all) => Some(Vec::from_iter(all.into_iter().filter_map(strip)))
            .filter(|left| !left.is_empty())
            .map(Step::Together),
        _ => Some(step),
    }
}

impl World {
    /// Of the job on which the action acts.
    pub fn state_of_subject(&self, action: &Action) -> Option<schedcheck_models::JobState> {
        Some(self.job(action.job()?)?.view.state)
    }
}
