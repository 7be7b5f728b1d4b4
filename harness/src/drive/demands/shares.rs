//! The occasions that one case gave for each demand, and how many of them it met.

use schedcheck_models::{
    Backfill, Bytes, Capabilities, Cluster, Planned, PreemptMode, Promises, Seconds, TargetError, Verb,
};

use crate::drive::promises::Loosest;
use crate::runner::{Outcome, VerbAnswers};

/// Real daemons cannot be started for every node of a larger cluster.
const MOST_REQUIRED_NODES: usize = 1024;

/// Generated jobs run for minutes or hours, so looser promises than these excuse nearly anything.
const USEFUL: Loosest = Loosest {
    resolution: Seconds::minutes(10),
    limit_unit: Seconds::minutes(15),
    memory_unit: Bytes(1 << 30),
    lag: Seconds::hours(1),
    needs_plan: true,
    window: Seconds::hours(6),
    depth: 4,
};

/// One case, as one target played it.
pub(in crate::drive) struct Play<'a> {
    pub cluster: &'a Cluster,
    pub declared: &'a Capabilities,
    pub outcome: &'a Outcome,
    pub origin: Origin,
}

#[derive(Clone, Copy, PartialEq)]
pub(in crate::drive) enum Origin {
    Written,
    Generated,
    /// Generated, on the cluster that the user gave. Declining that is never excused.
    Site,
    /// A whole workload, which is its run's only case.
    Trace,
}

impl Origin {
    fn is_generated(self) -> bool {
        matches!(self, Origin::Generated | Origin::Site)
    }
}

/// The occasions that one case gave, how many of them were met, and a cause if not all were.
#[derive(Default)]
pub(super) struct Share(pub u64, pub u64, pub Option<String>);

/// Whether a target may decline the cluster.
pub(in crate::drive) fn is_optional(cluster: &Cluster) -> bool {
    cluster.backfill == Backfill::Conservative || cluster.node_names().count() > MOST_REQUIRED_NODES
}

fn once(is_due: bool, is_met: bool, why: Option<String>) -> Share {
    if is_due { Share(1, is_met.into(), why.filter(|_| !is_met)) } else { Share::default() }
}

fn declined(play: &Play) -> Option<String> {
    match &play.outcome.error {
        Some(TargetError::Unsupported(why)) => Some(why.clone()),
        _ => None,
    }
}

pub(super) fn started(play: &Play, _: &str) -> Share {
    once(true, play.outcome.promises.is_some(), declined(play))
}

pub(super) fn ended(play: &Play, _: &str) -> Share {
    once(play.outcome.promises.is_some(), play.outcome.error.is_none(), declined(play))
}

pub(super) fn twinned(Play { outcome, origin, .. }: &Play, _: &str) -> Share {
    once(origin.is_generated() && outcome.twin_compared.is_some(), outcome.twin_compared == Some(true), None)
}

pub(super) fn ended_with(play: &Play, feature: &str) -> Share {
    let has_it = play.cluster.features().iter().any(|own| own.word() == feature);
    once(has_it, play.outcome.error.is_none(), declined(play))
}

pub(super) fn promised(Play { cluster, outcome, .. }: &Play, _: &str) -> Share {
    let Some(promises) = &outcome.promises else { return Share::default() };
    // Jobs that share CPUs by turns have no plan.
    let by_turns = cluster.preempt.is_some_and(|preempt| preempt.mode == PreemptMode::Suspend);
    // The scheduler's own parameters may ask for a coarse plan, a shallow one or none.
    let tuned = Loosest { resolution: Seconds::hours(1), needs_plan: false, depth: 0, ..USEFUL };
    let loosest = if cluster.slurm.is_empty() { Loosest { needs_plan: !by_turns, ..USEFUL } } else { tuned };
    let why = loosest.exceeded(cluster, promises).into_iter().next();
    once(true, why.is_none(), why)
}

fn answers<'a>(play: &Play<'a>, verbs: &[Verb]) -> impl Iterator<Item = &'a VerbAnswers> {
    play.outcome.answers.verbs.iter().filter(|own| verbs.contains(&own.verb))
}

pub(super) fn accepted(play: &Play, verbs: &[Verb]) -> Share {
    answers(play, verbs).fold(Share::default(), |Share(due, met, why), own| {
        let refusal = || own.first_refusal.as_ref().map(|why| format!("it refused `{}`: {why}", own.verb));
        Share(due + own.accepted + own.refused, met + own.accepted, why.or_else(refusal))
    })
}

/// A verb is taken if at least half of its actions were neither refused nor avoided. A written scenario may be
/// about refusals, so there only `finish` counts.
pub(super) fn taken(play: &Play, verb: Verb) -> Share {
    let Some(own) = answers(play, &[verb]).next() else { return Share::default() };
    let is_met = own.accepted >= own.refused + own.avoided;
    once(play.origin.is_generated() || verb == Verb::Finish, is_met, why_not_taken(own))
}

/// A trace is one case, so each of its actions is an occasion.
pub(super) fn of_trace(play: &Play, verb: Verb) -> Share {
    let own = answers(play, &[verb]).next().filter(|_| play.origin == Origin::Trace);
    own.map_or_else(Share::default, |own| {
        Share(own.accepted + own.refused + own.avoided, own.accepted, why_not_taken(own))
    })
}

fn why_not_taken(own: &VerbAnswers) -> Option<String> {
    let refused = own.first_refusal.as_ref().map(|why| format!("it refused it: {why}"));
    refused.or_else(|| (own.avoided > 0).then(|| "it avoids it".into()))
}

/// Promises that leave little of a plan are judged as `promises`.
pub(super) fn is_planned(Play { cluster, outcome, .. }: &Play) -> bool {
    let plans = |promises: &Promises| {
        let depths = [promises.depth, promises.rival_depth];
        promises.planned != Planned::None && promises.window >= USEFUL.window && !depths.contains(&Some(0))
    };
    cluster.backfill != Backfill::None && outcome.promises.as_ref().is_none_or(plans)
}

pub(super) fn applied(play: &Play, id: &str, is_made_for_it: bool) -> Share {
    // The options of a twin waive too much.
    let is_due = is_made_for_it && play.origin.is_generated() && play.outcome.twin_compared.is_none();
    let counted = is_due.then(|| play.outcome.tally.iter().find(|(invariant, _)| invariant.id == id));
    let Some((invariant, count)) = counted.flatten() else { return Share::default() };
    let is_declared = invariant.needs.iter().all(|feature| play.declared.features.contains(feature));
    once(is_declared, count.applied > 0, None)
}
