//! Which actions are not sent, so that any subsequence of a scenario is a scenario.
//!
//! Everything else is sent, in any state, even if it names a job that is forgotten or a node that is removed: refusing
//! it is the target's business.

use schedcheck_judge::World;
use schedcheck_models::{
    Action, Avoid, Capabilities, Cluster, Detail, JobState, Name, NameSet, Observation, Partition, Promises,
    Reply, Request, Seconds, Target, TargetError,
};

pub(super) struct Skips {
    /// Even if the partition has been removed since.
    has_memory_rules: bool,
}

impl Skips {
    pub fn of(cluster: &Cluster) -> Skips {
        Skips { has_memory_rules: cluster.partitions.iter().any(Partition::has_memory_rules) }
    }

    /// Why `action` does not apply after the `earlier` actions of the same step.
    pub fn reason(
        &self,
        world: &World,
        capabilities: &Capabilities,
        earlier: &[Action],
        action: &Action,
    ) -> Option<String> {
        let avoided = |avoid: &&Avoid| avoid.verb == action.verb() && world.has_job_in(avoid.while_job);
        if let Some(avoid) = capabilities.avoid.iter().find(avoided) {
            return Some(format!("the target avoids it while a job is {}: {}", avoid.while_job, avoid.why));
        }
        let requests = || {
            earlier
                .iter()
                .filter_map(|action| if let Action::Submit(own) = action { Some(&**own) } else { None })
        };
        let submitted = |name: Name| requests().any(|request| request.makes(name));
        let is_array = |&name: &Name| {
            world.jobs_named(name).first().is_some_and(|&task| world.has_had_job(task))
                || requests().any(|request| request.job == name)
        };
        let is_job = |name: Name| name == Name::undefined() || world.has_had_job(name) || submitted(name);
        let depends_on = match action {
            Action::Submit(request) => &request.dependency[..],
            _ => &[],
        };
        let awaited = depends_on.iter().map(|other| other.job).filter(|name| !is_array(name));
        if let Some(name) = action.job().into_iter().chain(awaited).find(|&name| !is_job(name)) {
            return Some(format!("there is no job {name}"));
        }
        if let Some(name) = nodes(action).find(|&name| name != Name::undefined() && !world.has_had_node(name))
        {
            return Some(format!("there is no node {name}"));
        }
        let job = action.job().and_then(|name| world.job(name));
        let view = job.filter(|job| job.shown).map(|job| &job.view);
        let state = view.map(|view| view.state);
        let has_shape = |name: Name| {
            let request = job.map(|job| &*job.request).or_else(|| requests().find(|own| own.makes(name)));
            request.is_some_and(Request::has_shape)
        };
        let follows = || earlier.iter().any(|other| other.job() == action.job());
        let leaves_none = |removed: NameSet| world.cluster.node_names().all(|name| removed.contains(&name));
        let cluster = &world.cluster;
        let why = match action {
            Action::Submit(request)
                if request.each_job().any(|name| world.job(name).is_some() || submitted(name)) =>
            {
                "a job of that name was submitted already"
            }
            Action::Finish(_) if state != Some(JobState::Running) || follows() => "the job is not running",
            Action::EndEpilog(_) if state.is_none() => "the job has not run",
            Action::Update(update)
                if update.nodes.is_some() && (state != Some(JobState::Pending) || !earlier.is_empty()) =>
            {
                "only a job that is sure to be waiting is resized"
            }
            Action::Update(update)
                if (update.nodes.is_some() || update.memory.is_some())
                    && (self.has_memory_rules || has_shape(update.job)) =>
            {
                "schedulers differ on how this resizes a job with tasks, GPUs, a constraint or a rule on memory"
            }
            Action::Update(_) | Action::Suspend(_) if view.is_some_and(|view| view.preempted.is_some()) => {
                "the job is in its grace time"
            }
            Action::AddNodes(group) if group.names.iter().any(|&name| world.node(name).is_some()) => {
                "the node is there already"
            }
            Action::RemoveNodes(names) if leaves_none(names.iter().copied().collect()) => {
                "no node would be left"
            }
            Action::RemovePartition(name) if cluster.find_partition(*name).is_none() => {
                "there is no such partition"
            }
            Action::RemovePartition(_) if cluster.partitions.len() == 1 => "no partition would be left",
            _ => return None,
        };
        Some(why.to_string())
    }
}

/// What needs a part of a feature that the target lacks is not skipped: it ends the case, as the rest may rest on it.
pub(super) fn check_lacks(
    declared: &Capabilities,
    is_needed: impl Fn(Detail) -> bool,
) -> Result<(), TargetError> {
    let lacked = declared.lacks.iter().find(|&&detail| is_needed(detail));
    lacked.map_or(Ok(()), |detail| Err(TargetError::Unsupported(format!("it lacks {detail}"))))
}

/// Stands in for a target that lacks what a scenario `needs`, so that the case has a history as any declined one does.
pub(super) struct Declining(pub TargetError);

impl Target for Declining {
    fn describe(&mut self) -> Result<Capabilities, TargetError> {
        Err(self.0.clone())
    }

    fn start(&mut self, _: &Cluster) -> Result<(Promises, Observation), TargetError> {
        Err(self.0.clone())
    }

    fn step(&mut self, _: Seconds, _: &[Action]) -> Result<(Vec<Reply>, Observation), TargetError> {
        Err(self.0.clone())
    }
}

fn nodes(action: &Action) -> impl Iterator<Item = Name> + '_ {
    let lists = match action {
        Action::Submit(request) => [Some(&request.nodelist), Some(&request.exclude)],
        Action::EndEpilog(end) => [Some(&end.nodes), None],
        Action::EndHealthCheck(end) => [Some(&end.down), None],
        Action::Down(nodes)
        | Action::Drain(nodes)
        | Action::ResumeNode(nodes)
        | Action::RemoveNodes(nodes) => [Some(nodes), None],
        Action::UpdateNode(update) => [Some(&update.nodes), None],
        Action::Event(event) => [Some(&event.nodes), None],
        Action::UpdatePartition(update) => [update.nodes.as_ref(), None],
        Action::Reserve(reservation) => [Some(&reservation.nodes), None],
        Action::UpdateReservation(update) => [update.nodes.as_ref(), None],
        _ => [None, None],
    };
    lists
        .into_iter()
        .flatten()
        .flat_map(|list| list.iter().copied())
        .chain(action.io_node().map(|at| at.midplane))
}
