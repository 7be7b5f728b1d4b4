//! The states that the subject of an action can be in, and those that it was in.

use std::collections::BTreeSet;

use schedcheck_models::{
    Action, BlockState, JobState, Name, NodeState, PartitionState, ReservationFlag, Scope, Verb, those,
};
use serde_json::json;

use super::Goal;
use super::sight::{Picture, Sight};

#[derive(Clone, Copy)]
enum Subject {
    Job,
    Node,
    Partition,
    Reservation,
    Limits,
    Block,
    /// What rebuilds the controller's tables meets every job.
    EveryJob,
}

/// No `_`, so that a new verb must be placed.
fn subject(verb: Verb) -> Option<Subject> {
    Some(match verb {
        Verb::Cancel | Verb::Finish | Verb::Hold | Verb::Release | Verb::Requeue => Subject::Job,
        Verb::Suspend | Verb::Resume | Verb::Update => Subject::Job,
        Verb::EndEpilog | Verb::EndHealthCheck | Verb::EndStage => Subject::Job,
        Verb::Down | Verb::Drain | Verb::ResumeNode | Verb::RemoveNodes | Verb::UpdateNode => Subject::Node,
        Verb::UpdatePartition | Verb::RemovePartition => Subject::Partition,
        Verb::UpdateReservation | Verb::DeleteReservation => Subject::Reservation,
        Verb::SetLimits => Subject::Limits,
        Verb::BlockError | Verb::ResumeBlock | Verb::FreeBlock | Verb::FailBoot => Subject::Block,
        Verb::Reconfigure | Verb::Restart | Verb::Crash | Verb::Upgrade | Verb::Failover | Verb::AddNodes => {
            Subject::EveryJob
        }
        Verb::Event | Verb::Submit | Verb::Reserve | Verb::StopDatabase | Verb::StartDatabase => return None,
        Verb::CreateBuffer | Verb::DestroyBuffer | Verb::SetGranularity => return None,
    })
}

fn states(subject: Subject) -> Vec<&'static str> {
    fn words<T: Copy>(all: &[T], word: fn(T) -> &'static str, more: &[&'static str]) -> Vec<&'static str> {
        all.iter().map(|it| word(*it)).chain(more.iter().copied()).collect()
    }
    match subject {
        Subject::Job => [states(Subject::EveryJob), vec!["removed"]].concat(),
        Subject::EveryJob => words(JobState::ALL, JobState::word, &["held", "cleaning", "requeued", "task"]),
        Subject::Node => {
            words(NodeState::ALL, NodeState::word, &["drain", "completing", "reserved", "removed"])
        }
        Subject::Partition => {
            words(PartitionState::ALL, PartitionState::word, &["idle", "busy", "awaited", "removed"])
        }
        Subject::Reservation => words(
            ReservationFlag::ALL,
            ReservationFlag::word,
            &["ahead", "begun", "busy", "awaited", "removed"],
        ),
        Subject::Limits => vec!["idle", "busy"],
        Subject::Block => words(BlockState::ALL, BlockState::word, &["error"]),
    }
}

fn of_job(name: Name, picture: &Picture) -> Vec<&'static str> {
    let Some(job) = picture.jobs.get(&name) else { return Vec::new() };
    let flags = [
        ("held", job.held),
        ("cleaning", job.is_cleaning()),
        ("requeued", job.restarts > 0),
        ("task", name.as_str().contains('_')),
    ];
    those(flags).chain([job.state.word()]).collect()
}

fn of_node(name: Name, picture: &Picture) -> Vec<&'static str> {
    let Some(node) = picture.nodes.get(&name) else { return Vec::new() };
    let is_reserved = picture.reservations.values().any(|view| view.nodes.names.contains(&name));
    let flags = [("drain", node.drain), ("completing", node.completing), ("reserved", is_reserved)];
    those(flags).chain([node.state.word()]).collect()
}

/// What the jobs that name a partition or a reservation make of it.
fn by_jobs(name: Name, picture: &Picture) -> Vec<&'static str> {
    let jobs = picture.jobs.values();
    let mut jobs =
        jobs.filter(|job| job.terms.reservation == Some(name) || job.terms.partitions.contains(&name));
    let is_busy = jobs.clone().any(|job| job.state.is_active());
    let is_awaited = jobs.any(|job| job.state == JobState::Pending);
    those([("idle", !is_busy), ("busy", is_busy), ("awaited", is_awaited)]).collect()
}

fn of_partition(name: Name, picture: &Picture) -> Vec<&'static str> {
    let Some(view) = picture.partitions.get(&name) else { return Vec::new() };
    [by_jobs(name, picture), vec![view.state.word()]].concat()
}

fn of_reservation(name: Name, picture: &Picture) -> Vec<&'static str> {
    let Some(view) = picture.reservations.get(&name) else { return Vec::new() };
    let time = if view.start > picture.now { "ahead" } else { "begun" };
    view.flags.iter().map(|flag| flag.word()).chain([time]).chain(by_jobs(name, picture)).collect()
}

fn states_met(action: &Action, picture: &Picture) -> Vec<&'static str> {
    let of = |names: &[Name], states: fn(Name, &Picture) -> Vec<&'static str>| {
        let removed = names.iter().any(|name| picture.removed.contains(name)).then_some("removed");
        names.iter().flat_map(|name| states(*name, picture)).chain(removed).collect()
    };
    match (subject(action.verb()), action) {
        (Some(Subject::Job), _) => of(action.job().as_slice(), of_job),
        (Some(Subject::EveryJob), _) => of(&Vec::from_iter(picture.jobs.keys().copied()), of_job),
        (Some(Subject::Reservation), _) => of(action.reservation().as_slice(), of_reservation),
        (Some(Subject::Block), _) => {
            // Only a block of whole midplanes is sure to have the I/O node.
            let midplane = action.io_node().unwrap().midplane;
            let blocks = picture.blocks.values();
            let blocks =
                blocks.filter(|view| view.site.part.is_none() && view.site.midplanes.contains(&midplane));
            blocks.flat_map(|view| those([(view.state.word(), true), ("error", view.error)])).collect()
        }
        (
            _,
            Action::Down(nodes)
            | Action::Drain(nodes)
            | Action::ResumeNode(nodes)
            | Action::RemoveNodes(nodes),
        ) => of(nodes, of_node),
        (_, Action::UpdatePartition(update)) => of(&[update.name], of_partition),
        (_, Action::RemovePartition(name)) => of(&[*name], of_partition),
        (_, Action::SetLimits(update)) => {
            let scope = Scope { qos: update.qos, account: update.account, user: None };
            vec![if picture.usage.get(&scope) == Some(&true) { "busy" } else { "idle" }]
        }
        _ => Vec::new(),
    }
}

/// Each key of an update is a change of its own.
fn is_update(verb: Verb) -> bool {
    matches!(verb, Verb::Update | Verb::UpdatePartition | Verb::UpdateReservation | Verb::SetLimits)
}

pub fn goals(edges: &BTreeSet<Goal>) -> BTreeSet<Goal> {
    let mut goals = BTreeSet::new();
    for &verb in Verb::ALL {
        let is_own = |key: &&str| key.strip_prefix(verb.word()).is_some_and(|rest| rest.starts_with('.'));
        let keys = edges.iter().map(|(key, _)| key.trim_end_matches("[]")).filter(is_own);
        let changes: Vec<&str> = keys.filter(|_| is_update(verb)).chain([verb.word()]).collect();
        for state in subject(verb).map(states).unwrap_or_default() {
            goals.extend(changes.iter().map(|change| (change.to_string(), state.to_string())));
        }
    }
    goals
}

pub fn strike(sights: &[Sight], missing: &mut BTreeSet<Goal>) {
    let verbs: BTreeSet<String> =
        missing.iter().map(|(key, _)| key.split('.').next().unwrap().into()).collect();
    for Sight { action, before } in sights.iter().filter(|sight| verbs.contains(sight.action.verb().word())) {
        let verb = action.verb().word();
        let mut changes = vec![verb.to_string()];
        if is_update(action.verb()) {
            changes
                .extend(json!(action)[verb].as_object().unwrap().keys().map(|key| format!("{verb}.{key}")));
        }
        for state in states_met(action, before) {
            changes.iter().for_each(|change| _ = missing.remove(&(change.clone(), state.into())));
        }
    }
}
