//! Counts how a target answers the actions that make sense where they are sent.

use schedcheck_judge::World;
use schedcheck_models::{Action, JobState, NodeState, Reply, Verb};

#[derive(Debug, Clone, Default)]
pub struct Answers {
    /// Of all actions, those that fall due while the clock moves too.
    pub refused: u64,
    pub verbs: Vec<VerbAnswers>,
}

/// Of the fitting actions of one verb.
#[derive(Debug, Clone)]
pub struct VerbAnswers {
    pub verb: Verb,
    pub accepted: u64,
    pub refused: u64,
    pub avoided: u64,
    pub first_refusal: Option<String>,
}

/// Whether what the action names is in the state that the action is for. Any scheduler refuses the others.
fn fits(world: &World, action: &Action) -> bool {
    use JobState::{Completing, Pending, Running, Suspended};
    let job = || action.job().and_then(|name| world.job(name));
    let is_in = |states: &[JobState]| job().is_some_and(|job| states.contains(&job.view.state));
    match action {
        Action::Cancel(_) => is_in(&[Pending, Running, Suspended]),
        Action::Hold(_) | Action::Update(_) => is_in(&[Pending]),
        Action::Release(_) => job().is_some_and(|job| job.is(Pending) && job.view.held),
        Action::Finish(_) | Action::Requeue(_) | Action::Suspend(_) => is_in(&[Running]),
        Action::Resume(_) => is_in(&[Suspended]),
        Action::EndEpilog(_) => job()
            .is_some_and(|job| job.is(Completing) && job.request.epilog.waits() && !job.view.is_cleaning()),
        Action::EndHealthCheck(_) => job().is_some_and(|job| job.view.is_cleaning()),
        Action::Down(nodes) | Action::Drain(nodes) => nodes.iter().all(|&name| world.node(name).is_some()),
        Action::ResumeNode(nodes) => nodes
            .iter()
            .all(|&name| world.node(name).is_some_and(|view| view.drain || view.state == NodeState::Down)),
        _ => true,
    }
}

impl Answers {
    fn entry(&mut self, verb: Verb) -> &mut VerbAnswers {
        let index = self.verbs.iter().position(|own| own.verb == verb).unwrap_or_else(|| {
            self.verbs.push(VerbAnswers { verb, accepted: 0, refused: 0, avoided: 0, first_refusal: None });
            self.verbs.len() - 1
        });
        &mut self.verbs[index]
    }

    /// `world` is as it was before the actions.
    pub(super) fn note(&mut self, world: &World, actions: &[Action], replies: &[Reply]) {
        for (action, reply) in actions.iter().zip(replies) {
            self.refused += u64::from(!reply.is_accepted());
            if !fits(world, action) {
                continue;
            }
            let own = self.entry(action.verb());
            match reply {
                Reply::Accepted => own.accepted += 1,
                Reply::Refused(why) => {
                    own.refused += 1;
                    own.first_refusal.get_or_insert_with(|| why.clone());
                }
            }
        }
    }

    pub(super) fn note_avoided(&mut self, world: &World, action: &Action) {
        if fits(world, action) {
            self.entry(action.verb()).avoided += 1;
        }
    }
}
