//! Edits that leave fewer steps.

use std::collections::BTreeSet;

use schedcheck_models::{Action, Name, NameSet, Request, Scenario, Seconds, Step, Subject, Verb, Violation};

use super::Failure;
use super::edit::Edit;
use super::values;
use crate::scenario::mentions;

fn actions(scenario: &Scenario) -> impl Iterator<Item = &Action> {
    scenario.steps.iter().flat_map(Step::actions)
}

fn requests(scenario: &Scenario) -> impl Iterator<Item = &Request> {
    actions(scenario).filter_map(|action| match action {
        Action::Submit(request) => Some(&**request),
        _ => None,
    })
}

pub(super) fn jobs(scenario: &Scenario) -> Vec<Name> {
    requests(scenario).map(|request| request.job).collect()
}

pub(super) fn job_of(action: &Action) -> Option<Name> {
    match action {
        Action::Submit(request) => Some(request.job),
        _ => action.job(),
    }
}

/// The names of what a violation is about.
pub(super) fn subjects_of(violation: &Violation) -> NameSet {
    let names = violation.subjects.iter().flat_map(|subject| match *subject {
        Subject::Job(name)
        | Subject::Node(name)
        | Subject::License(name)
        | Subject::Partition(name)
        | Subject::Pool(name)
        | Subject::Reservation(name) => vec![name],
        Subject::Buffer(buffer) => vec![buffer.name()],
        Subject::Scope(scope) => [scope.qos, scope.account, scope.user].into_iter().flatten().collect(),
        Subject::Books(entry) => entry.names(),
        Subject::Controller => Vec::new(),
    });
    names.collect()
}

/// Keeps ever wider circles of jobs: those of the violation and of its step, those that also name
/// one of its subjects, and those to which anything was done.
pub(super) fn unrelated_jobs(Failure { scenario, violation }: &Failure) -> Vec<Edit> {
    let subjects = subjects_of(violation);
    let names_subject = |action: &&Action| {
        mentions(action).iter().flat_map(|used| &used.names).any(|name| subjects.contains(name))
    };
    let circles: [Vec<Name>; 3] = [
        scenario.steps.last().into_iter().flat_map(Step::actions).filter_map(job_of).collect(),
        actions(scenario).filter(names_subject).filter_map(job_of).collect(),
        actions(scenario).filter_map(Action::job).collect(),
    ];
    let mut kept = subjects.clone();
    let widen = |circle: Vec<Name>| {
        kept.extend(circle);
        let is_kept = |request: &Request| {
            request.job_names().iter().chain([&request.job]).any(|job| kept.contains(job))
        };
        Edit::DropJobs(
            requests(scenario).filter(|request| !is_kept(request)).map(|request| request.job).collect(),
        )
    };
    circles.map(widen).into()
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Advance,
    Rebuild,
    Verb(Verb),
}

/// Drops at once all the steps of a verb that is used often, or that makes a replay slow.
pub(super) fn verbs(scenario: &Scenario) -> Vec<Edit> {
    let kind = |step: &Step| match step {
        Step::Do(Action::Submit(_)) | Step::Together(_) | Step::Expect(_) => None,
        Step::Do(action) if action.rebuilds() => Some(Kind::Rebuild),
        Step::Do(action) => Some(Kind::Verb(action.verb())),
        Step::Advance(_) | Step::At(_) => Some(Kind::Advance),
    };
    let earlier = &scenario.steps[..scenario.steps.len().saturating_sub(1)];
    let without = |wanted: Kind| {
        let found = (0..earlier.len()).rev().filter(|index| kind(&earlier[*index]) == Some(wanted));
        let drops: Vec<Edit> = found.map(Edit::drop_step).collect();
        (drops.len() > 2 || wanted == Kind::Rebuild).then_some(Edit::Several(drops))
    };
    earlier.iter().filter_map(kind).collect::<BTreeSet<_>>().into_iter().filter_map(without).collect()
}

pub(super) fn job_chunks(scenario: &Scenario, size: usize) -> Vec<Edit> {
    jobs(scenario).rchunks(size).map(|chunk| Edit::DropJobs(chunk.to_vec())).collect()
}

/// From the end, because later steps depend on earlier ones. The violating step stays, unless the audit
/// that ends a case may find the same without it.
pub(super) fn step_chunks(scenario: &Scenario, size: usize) -> Vec<Edit> {
    let ends = (1..scenario.steps.len() + usize::from(scenario.cluster.accounting)).rev().step_by(size);
    ends.map(|end| Edit::Steps(end.saturating_sub(size)..end, Vec::new())).collect()
}

pub(super) fn is_wait(step: &Step) -> bool {
    matches!(step, Step::Advance(_) | Step::At(_))
}

/// Moves the time of every wait into the last, or into the first.
pub(super) fn one_wait(scenario: &Scenario) -> Vec<Edit> {
    let length = |(index, step): (usize, &Step)| {
        if let Step::Advance(own) = step { Some((index, *own)) } else { None }
    };
    let waits: Vec<(usize, Seconds)> = scenario.steps.iter().enumerate().filter_map(length).collect();
    let total = waits.iter().fold(Seconds::ZERO, |sum, (_, own)| sum + *own);
    let into = |&(kept, _): &(usize, Seconds)| {
        let steps = |index| Vec::from_iter((index == kept).then_some(Step::Advance(total)));
        Edit::Several(
            waits.iter().rev().map(|&(index, _)| Edit::Steps(index..index + 1, steps(index))).collect(),
        )
    };
    waits.last().into_iter().chain(waits.first()).filter(|_| waits.len() > 1).map(into).collect()
}

/// Makes one step of each run of steps that only move the clock.
pub(super) fn merged_waits(scenario: &Scenario) -> Vec<Edit> {
    let mut edits = Vec::new();
    let mut start = 0;
    for run in scenario.steps.chunk_by(|a, b| is_wait(a) && is_wait(b)) {
        let merged = run.iter().fold(Step::Advance(Seconds::ZERO), |so_far, step| match (so_far, step) {
            (Step::Advance(length), Step::Advance(more)) => Step::Advance(length + *more),
            (Step::At(time), Step::Advance(more)) => Step::At(time + *more),
            (_, step) => step.clone(),
        });
        edits.extend((run.len() > 1).then(|| Edit::Steps(start..start + run.len(), vec![merged])));
        start += run.len();
    }
    edits
}

/// Leaves a `together` only where it matters, and with only the actions that do.
pub(super) fn split_togethers(scenario: &Scenario) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (index, step) in scenario.steps.iter().enumerate() {
        let Step::Together(actions) = step else { continue };
        edits.push(Edit::Steps(index..index + 1, actions.iter().cloned().map(Step::Do).collect()));
        for dropped in 0..actions.len() {
            let rest = [&actions[..dropped], &actions[dropped + 1..]].concat();
            edits.push(Edit::Steps(index..index + 1, vec![Step::Together(rest)]));
        }
    }
    edits
}

/// What only goes in twos: `hold` with `release`, a job with the node that it filled, a wait with the
/// limit or the begin time that it waited for, and a wait into the next.
pub(super) fn pairs(scenario: &Scenario) -> Vec<Edit> {
    let earlier = scenario.steps.len().saturating_sub(1);
    let mut edits = Vec::new();
    for second in 0..earlier {
        edits.extend(
            (0..second).map(|first| Edit::Several(vec![Edit::drop_step(second), Edit::drop_step(first)])),
        );
    }
    for (first, step) in scenario.steps.iter().enumerate() {
        let Step::Advance(length) = step else { continue };
        for (other, step) in scenario.steps.iter().enumerate().filter(|(other, _)| *other != first) {
            let Step::Advance(more) = step else { continue };
            let longer = Edit::Steps(other..other + 1, vec![Step::Advance(*length + *more)]);
            edits.push(Edit::Several(vec![longer, Edit::drop_step(first)]));
        }
    }
    for job in jobs(scenario) {
        let with_node = |node: Edit| Edit::Several(vec![Edit::DropJobs(vec![job]), node]);
        edits.extend(values::node_chunks(scenario, 1).into_iter().map(with_node));
    }
    for value in values::of_steps(scenario).into_iter().chain(values::of_cluster(scenario)) {
        // An edit of a value moves no step, so the indices still hold.
        edits.extend((0..earlier).map(|index| Edit::Several(vec![value.clone(), Edit::drop_step(index)])));
    }
    edits
}
