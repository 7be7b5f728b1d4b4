//! `buffer.*`: the scheduler against the back end's own record, and against its own sums.

mod expect;
mod orders;
mod readiness;
mod stages;
mod taint;
mod tool;
mod truth;
mod waiting;

pub(super) use expect::check as check_expectations;
pub(super) use readiness::{excuses_plan, is_ready, may_hold};
pub(super) use tool::Contract;
pub(super) use waiting::Waiting;

use super::scene::Scene;
use super::verdicts::Verdicts;
use schedcheck_models::{BackEndEvent, BufferId, BufferOrder, StageEnd};

#[derive(Default)]
pub(super) struct BufferChecks {
    orders: orders::Orders,
    stages: stages::Trails,
    truth: truth::Lags,
}

impl BufferChecks {
    pub fn check(&mut self, scene: &Scene, verdicts: &mut Verdicts) {
        if !scene.world.cluster.pools.is_empty() {
            self.orders.check(scene, verdicts);
            self.stages.check(scene, verdicts);
            self.truth.check(scene, verdicts);
        }
    }
}

/// What went wrong or was lost in the back end in this moment, for a signature.
pub(super) fn mishaps<'a>(scene: &Scene<'a>) -> impl Iterator<Item = String> + use<'a> {
    scene.change.buffers.events.iter().filter_map(|event| match *event {
        BackEndEvent::Refused { order: BufferOrder { buffer: BufferId::Job(_), .. } } => {
            Some("job buffer refused".to_string())
        }
        BackEndEvent::Refused { .. } => Some("persistent buffer refused".to_string()),
        BackEndEvent::Removed { buffer: BufferId::Persistent(_) } => {
            Some("persistent buffer removed".to_string())
        }
        BackEndEvent::Ended { stage, end, .. } if end != StageEnd::Done => Some(format!("{stage} {end}")),
        _ => None,
    })
}
