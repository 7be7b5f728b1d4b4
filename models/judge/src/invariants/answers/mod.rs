//! `command.answer`: a command is refused only for a cause, and none is accepted that the rules forbid.
//!
//! A refusal is wrong only with a witness: the judge finds the command sound in every way, both before the moment
//! and after it, so that nothing which time did in between can be its cause. The actions of a moment are judged up
//! to the first that is accepted, as the state that later ones met is not shown.

mod flaws;
mod jobs;
mod places;
mod reservations;

use smallvec::SmallVec;

use super::verdicts::Verdicts;
use crate::World;
use crate::catalog::{Excuse, Flaw, Id, Symptom};
use schedcheck_models::{Action, Measure, Name, Reply, Seconds, Subject};

/// Larger counts and longer times may be refused, as they need not fit a scheduler's integers.
const LARGEST_COUNT: u64 = (1 << 15) - 1;
const LONGEST: Seconds = Seconds::days(364);

/// What the world called for before the moment.
enum Ruling {
    Forbidden(Flaw, Name),
    /// Nothing forbids the action, and it was accepted or is surely sound.
    Allowed,
    Open,
}

#[derive(Default)]
pub(super) struct Answers {
    rulings: SmallVec<[Ruling; 1]>,
    /// A scheduler may keep a record even of a job that it refused.
    submitted: u64,
}

fn is_sound(world: &World, action: &Action) -> bool {
    let subjects = subjects(world, action);
    flaws::of(world, action).is_none()
        && action.options().is_none_or(|(_, options)| options.is_empty())
        && !subjects.into_iter().any(|subject| world.is_unsure(subject))
        && (jobs::is_sound(world, action)
            || reservations::is_sound(world, action)
            || places::is_sound(world, action))
}

/// What the action is about, and then what else decides on it.
fn subjects(world: &World, action: &Action) -> SmallVec<[Subject; 2]> {
    let mut subjects: SmallVec<_> = action.job().map(Subject::Job).into_iter().collect();
    subjects.extend(action.reservation().map(Subject::Reservation));
    match action {
        Action::Submit(request) => subjects.push(Subject::Job(request.job)),
        Action::Down(nodes) | Action::Drain(nodes) | Action::ResumeNode(nodes) => {
            subjects.extend(nodes.iter().copied().map(Subject::Node))
        }
        Action::UpdatePartition(update) => subjects.push(Subject::Partition(update.name)),
        _ => {}
    }
    if let Some(terms) = jobs::new_terms(world, action) {
        subjects.extend(terms.partitions.iter().copied().map(Subject::Partition));
        subjects.extend(terms.reservation.map(Subject::Reservation));
        subjects.extend(terms.licenses.keys().copied().map(Subject::License));
        let limits = world.limits_on(&terms, Measure::Submitted);
        subjects.extend(limits.into_iter().map(|(scope, _)| Subject::Scope(scope)));
    }
    subjects
}

impl Answers {
    /// `world` is as it was before the actions.
    pub fn rule(&mut self, world: &World, actions: &[Action], replies: &[Reply]) {
        self.rulings.clear();
        let mut is_judged = true;
        for (action, reply) in actions.iter().zip(replies) {
            if let Action::Submit(request) = action {
                self.submitted += request.job_count();
            }
            if is_judged {
                self.rulings.push(match flaws::of(world, action) {
                    Some((flaw, name)) => Ruling::Forbidden(flaw, name),
                    None if reply.is_accepted() || is_sound(world, action) => Ruling::Allowed,
                    None => Ruling::Open,
                });
            }
            is_judged &= !reply.is_accepted();
        }
    }

    pub fn check(&self, world: &World, actions: &[Action], replies: &[Reply], verdicts: &mut Verdicts) {
        // `plan.progress` has had a word for this one refusal for longer, and users' files hold that.
        if verdicts.breaches.iter().any(|breach| breach.problem.symptom == Symptom::EmptiedClusterRefuses) {
            return;
        }
        for ((ruling, action), reply) in self.rulings.iter().zip(actions).zip(replies) {
            let verb = action.verb();
            let wrong = || match (ruling, reply) {
                (&Ruling::Forbidden(flaw, name), _) => {
                    fail!(
                        Symptom::AcceptedWith(verb, flaw),
                        "{verb} is refused for {flaw}: {name}",
                        "it was accepted"
                    )
                }
                (_, Reply::Refused(words)) => fail!(
                    Symptom::RefusedWithoutACause(verb),
                    "{verb} is accepted, as nothing stands against it",
                    "it was refused: {words}"
                ),
                _ => Ok(()),
            };
            let is_wrong = match (ruling, reply.is_accepted()) {
                (Ruling::Forbidden(..), is_accepted) => is_accepted,
                (Ruling::Allowed, true) => false,
                (Ruling::Allowed, false) if is_sound(world, action) && !self.is_excused(world, action) => {
                    true
                }
                _ => continue,
            };
            match is_wrong {
                true => verdicts.check(Id::Answer, &subjects(world, action), wrong()),
                false => verdicts.check(Id::Answer, &[], Ok(())),
            }
        }
    }

    fn is_excused(&self, world: &World, action: &Action) -> bool {
        jobs::declared_cause(world, action, self.submitted)
            .is_some_and(|excuse: Excuse| world.excuses_from(Id::Answer, excuse))
    }
}

/// A length that every scheduler can hold.
fn is_plain_length(length: Seconds) -> bool {
    (Seconds(1)..=LONGEST).contains(&length) || length == Seconds::UNLIMITED
}

/// How far inside a bound a time must lie to be sure.
fn margin(world: &World) -> Seconds {
    world.patience() + world.promises.limit_unit
}
