//! Actions that cannot mean in this cluster what they mean elsewhere.

use schedcheck_models::{Action, Array, Feature, LimitUpdate, Name, Request, Shape, those};

use super::Live;
use crate::config::needs_tracking;
use crate::options;

impl Live {
    /// Why Slurm, as it is configured, cannot be told the action.
    pub(super) fn unsupported(&self, action: &Action) -> Option<String> {
        match action {
            Action::Submit(request) => self.unsupported_request(request, action).map(String::from),
            Action::SetLimits(update) if self.cluster.has_accounts() => {
                let LimitUpdate { group, per_user, per_account, per_job, .. } = &**update;
                let named = [group, per_user, per_account, per_job].into_iter().flat_map(|own| own.keys());
                let is_tracked = |measure| self.registry.outset.tracked.contains(measure);
                let unknown = named.into_iter().find(|&own| needs_tracking(own) && !is_tracked(own))?;
                Some(format!(
                    "Slurm counts `{unknown}` only if it is told so as it starts. Give the cluster a limit on it"
                ))
            }
            _ => None,
        }
    }

    fn unsupported_request(&self, request: &Request, action: &Action) -> Option<&'static str> {
        let wait = request.switches.map(|_| request.switch_wait.unwrap_or(Shape::DEFAULT_SWITCH_WAIT));
        let mut causes = those([
            (
                "only select/cons_tres gives GPUs for a job or a task",
                !self.bounds.places_gpus && action.features().contains(&Feature::Gpus),
            ),
            (
                "a job cannot count the switches that only a TopologyPlugin has brought. Declare `switches`",
                wait.is_some() && self.cluster.switches.is_empty() && self.sets("TopologyPlugin"),
            ),
            ("max_switch_wait would cut this job's wait for switches", wait > Some(self.bounds.switch_wait)),
        ]);
        causes.next()
    }

    /// Why an option of the action is refused: it would undo what the scenario's own words have said.
    pub(super) fn overruled(&self, action: &Action) -> Option<String> {
        let shape_of = |job: Name| {
            let array = || self.shaped.get(&Name::new(Array::task_of(job)?.0));
            self.shaped.get(&job).or_else(array)
        };
        let uses = |feature| match action {
            Action::Update(update) => shape_of(update.job).is_some_and(|own| own.features.contains(&feature)),
            _ => self.registry.outset.uses(feature) || self.cluster.features().contains(&feature),
        };
        let (option, feature) = options::rivals(action).find(|&(_, feature)| uses(feature))?;
        Some(format!("`{option}` would undo what the scenario says with `{feature}`"))
    }
}
