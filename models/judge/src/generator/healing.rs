//! The end of a case: every fault is healed and the queue drains, so that a leak has nowhere to hide.

use crate::World;
use schedcheck_models::{
    Action, Epilog, Feature, JobState, Name, NodeState, Pace, PartitionState, PartitionUpdate, Request,
    Seconds, Step, Verb,
};

pub(super) fn out_of_service(world: &World) -> Vec<Name> {
    let is_out =
        |name: &Name| world.node(*name).is_some_and(|view| view.drain || view.state == NodeState::Down);
    world.cluster.node_names().filter(is_out).collect()
}

/// How often the cluster is healed before the jobs that are left are cancelled.
const ROUNDS: u32 = 3;
const PROBES: usize = 2;
/// Longer than the pause that a scheduler puts after a requeue.
const PAUSE: Seconds = Seconds::minutes(4);

#[derive(Default)]
pub(super) struct Healing {
    round: u32,
    /// The steps of the current round, last first.
    steps: Vec<Step>,
}

impl Healing {
    pub fn next(&mut self, world: &World) -> Option<Step> {
        while self.steps.is_empty() {
            self.round += 1;
            let live = || world.live.iter().map(|&id| &world.jobs[id]);
            let wait = Step::Advance(PAUSE + world.patience());
            self.steps = match self.round.checked_sub(ROUNDS * 2) {
                None | Some(0) if self.round % 2 == 1 => in_one_step(heal(world)).into_iter().collect(),
                None | Some(0) if world.live.is_empty() => Vec::new(),
                None | Some(0) => {
                    let finish = live()
                        .filter(|job| job.is(JobState::Running))
                        .map(|job| Action::Finish(job.name().into()));
                    [wait].into_iter().chain(in_one_step(finish.collect())).collect()
                }
                Some(1) => {
                    let cancel =
                        live().map(|job| Action::Cancel(job.name())).filter(|_| world.has(Feature::Cancel));
                    in_one_step(cancel.collect()).into_iter().collect()
                }
                Some(2) => in_one_step(heal(world)).into_iter().collect(),
                Some(3) => probes(world, wait),
                _ => return None,
            };
            self.steps.reverse();
        }
        self.steps.pop()
    }
}

fn in_one_step(mut actions: Vec<Action>) -> Option<Step> {
    if actions.len() > 1 { Some(Step::Together(actions)) } else { actions.pop().map(Step::Do) }
}

fn heal(world: &World) -> Vec<Action> {
    let mut actions: Vec<Action> = super::cray::heal(world).chain(super::bluegene::heal(world)).collect();
    for job in world.live.iter().map(|&id| &world.jobs[id]) {
        actions.extend(match job.view.state {
            JobState::Completing if job.request.epilog.waits() && !job.view.is_cleaning() => {
                Some(Action::EndEpilog(job.name().into()))
            }
            JobState::Suspended if job.has_met(Verb::Suspend) => Some(Action::Resume(job.name())),
            JobState::Pending if job.view.held && world.has(Feature::Hold) => {
                Some(Action::Release(job.name()))
            }
            _ => None,
        });
    }
    let out = out_of_service(world);
    if !out.is_empty() && world.has(Feature::NodeState) {
        actions.push(Action::ResumeNode(out.into_iter().collect()));
    }
    actions.extend(world.reservations.keys().copied().map(Action::DeleteReservation));
    for view in world.partitions.values().filter(|view| view.state != PartitionState::Up) {
        let update = PartitionUpdate {
            name: view.partition,
            state: Some(PartitionState::Up),
            ..PartitionUpdate::default()
        };
        actions.push(Action::UpdatePartition(update));
    }
    actions
}

/// The largest of the earlier requests, again.
fn probes(world: &World, wait: Step) -> Vec<Step> {
    let is_plain = |request: &&Request| {
        request.array.is_none()
            && request.partition.iter().all(|&name| world.cluster.find_partition(name).is_some())
    };
    let mut requests: Vec<&Request> = world.jobs.iter().map(|job| &*job.request).filter(is_plain).collect();
    requests.sort_by_key(|request| {
        std::cmp::Reverse((request.nodes, request.cnodes, request.cpus, request.memory))
    });
    let mut steps = Vec::new();
    for (number, request) in requests.into_iter().take(PROBES).enumerate() {
        let again = Request {
            job: Name::new(&format!("probe{number}")),
            begin: None,
            deadline: None,
            reservation: None,
            dependency: Vec::new(),
            hold: false,
            runtime: Some(Seconds(30)),
            epilog: Epilog::Instant,
            health_check: Pace::Instant,
            buffer: request.buffer.and_then(super::cray::probe),
            ..request.clone()
        };
        steps.extend([Step::Do(Action::Submit(Box::new(again))), wait.clone()]);
    }
    steps
}
