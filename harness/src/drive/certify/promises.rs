//! The loosest promises that a profile takes.

use schedcheck_models::{Bytes, Scenario, Seconds};

use crate::drive::promises::Loosest;
use crate::runner::Outcome;

pub const COARSEST_RESOLUTION: Seconds = Seconds(60);
pub const SHORTEST_WINDOW: Seconds = Seconds(86_400);

const CERTIFIED: Loosest = Loosest {
    resolution: COARSEST_RESOLUTION,
    limit_unit: COARSEST_RESOLUTION,
    memory_unit: Bytes(1 << 20),
    lag: Seconds(600),
    needs_plan: true,
    window: SHORTEST_WINDOW,
    depth: 100,
};

pub(super) fn too_loose(scenario: &Scenario, outcome: &Outcome) -> Vec<String> {
    outcome.promises.iter().flat_map(|promises| CERTIFIED.exceeded(&scenario.cluster, promises)).collect()
}
