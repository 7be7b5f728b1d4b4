//! A scenario's `expect` steps.

use super::reading::same_nodes;
use super::verdicts::Verdict;
use crate::catalog::{Expectation, Symptom};
use crate::{Job, World};
use schedcheck_models::{
    Charge, Expect, ExpectBooks, ExpectedState, Hostlist, JobState, Name, Rollup, Seconds,
};

/// What the target shows of the one thing that an `expect` names.
#[derive(Default)]
struct Shown {
    /// Every word that describes it, its state first.
    states: Vec<ExpectedState>,
    start: Option<Seconds>,
    nodes: Hostlist,
    limit: Option<Seconds>,
    partitions: Vec<Name>,
}

fn flagged(state: ExpectedState, flags: &[(ExpectedState, bool)]) -> Vec<ExpectedState> {
    [state].into_iter().chain(flags.iter().filter(|(_, set)| *set).map(|(flag, _)| *flag)).collect()
}

fn shown(world: &World, expect: &Expect) -> Option<Shown> {
    if let Some(name) = expect.job {
        let view = &world.job(name).filter(|job| job.shown)?.view;
        let waits = view.state == JobState::Pending;
        Some(Shown {
            states: flagged(
                ExpectedState::Job(view.state),
                &[(ExpectedState::Held, view.held), (ExpectedState::Cleaning, view.is_cleaning())],
            ),
            start: view.start,
            nodes: if waits { view.planned.clone() } else { view.nodes.names.clone() },
            limit: Some(view.terms.limit),
            partitions: view.terms.partitions.clone(),
        })
    } else if let Some(name) = expect.node {
        let view = world.node(name)?;
        let flags =
            [(ExpectedState::Drain, view.drain), (ExpectedState::Job(JobState::Completing), view.completing)];
        Some(Shown { states: flagged(ExpectedState::Node(view.state), &flags), ..Shown::default() })
    } else {
        let view = world.reservation(expect.reservation?)?;
        let (start, limit) = (Some(view.start), Some(view.end - view.start));
        Some(Shown { start, limit, nodes: view.nodes.names.clone(), ..Shown::default() })
    }
}

fn starts_by(world: &World, job: &Job, latest: Seconds) -> Verdict {
    let (name, view) = (job.name(), &job.view);
    let (start, observed) = match (view.state, view.start) {
        (JobState::Pending, None) => (None, "it waits, and has no expected start".into()),
        // An expected start may lie in the past.
        (JobState::Pending, Some(start)) => {
            (Some(start.max(world.now)), format!("it waits, and is expected to start at {start}"))
        }
        // A job that is cancelled as it waits may show that time as its start.
        (JobState::Cancelled | JobState::Deadline, _) if job.restarts_at_run.is_none() => {
            (None, format!("it is {}, and never ran", view.state))
        }
        (_, start) => (start, start.map_or("it shows no start".into(), |at| format!("it started at {at}"))),
    };
    require!(
        start.is_some_and(|start| start <= latest + world.promises.resolution),
        Symptom::Unexpected(Expectation::LatestStart),
        "{name} starts by {latest}",
        "{observed}"
    );
    Ok(())
}

/// Letter case does not count, nor whether words are joined by blanks or by `_`. What follows a comma may be left out.
fn waits_for(job: &Job, reason: &str) -> Verdict {
    let (name, view) = (job.name(), &job.view);
    let folded = |text: &str| text.trim().to_lowercase().replace('_', " ");
    let is_it =
        |shown: &str| [shown, shown.split(',').next().unwrap_or(shown)].map(folded).contains(&folded(reason));
    let observed = match &view.reason {
        Some(shown) if job.is(JobState::Pending) && is_it(shown) => return Ok(()),
        Some(shown) if job.is(JobState::Pending) => format!("its reason is {shown}"),
        _ => format!("it is {}", view.state),
    };
    fail!(Symptom::Unexpected(Expectation::Reason), "{name} waits with the reason {reason}", "{observed}");
}

/// `hours` are the answer to its audit, if that could be made.
fn books(world: &World, wanted: &ExpectBooks, hours: Option<&[Rollup]>) -> Verdict {
    let period = wanted.period();
    let Some(hours) = hours else {
        let observed = match world.database_is_stopped {
            true => "the database is stopped".into(),
            false => format!("the clock shows only {}", world.now),
        };
        fail!(Symptom::Unexpected(Expectation::Books), "the usage {period} can be read", "{observed}");
    };
    let is_meant = |own: &&Charge| {
        wanted.account.is_none_or(|account| account == own.account)
            && wanted.user.is_none_or(|user| user == own.user)
    };
    let figures = |hour: &Rollup| {
        let Rollup { reported, allocated, down, planned_down, planned, idle, overcommitted, .. } = *hour;
        let used = hour.charges.iter().filter(is_meant).map(|own| own.used).fold(0, u64::saturating_add);
        [reported, allocated, down, planned_down, planned, idle, overcommitted, used]
    };
    for (place, (key, figure)) in wanted.figures().into_iter().enumerate() {
        let Some(figure) = figure else { continue };
        let shown = hours.iter().map(|hour| figures(hour)[place]).fold(0, u64::saturating_add);
        let within = wanted.within.unwrap_or(figure / 100);
        require!(
            shown.abs_diff(figure) <= within,
            Symptom::Unexpected(Expectation::Books),
            "`{key}` {period} is {figure} CPU-seconds, within {within}",
            "it is {shown}"
        );
    }
    Ok(())
}

pub(super) fn check(
    world: &World,
    accepted: Option<bool>,
    hours: Option<&[Rollup]>,
    expect: &Expect,
) -> Verdict {
    if let Some(wanted) = expect.accepted {
        let word = |accepted| if accepted { "accepted" } else { "refused" };
        let Some(accepted) = accepted else {
            fail!(
                Symptom::Unexpected(Expectation::StepSkipped),
                ("the step is {}", word(wanted)),
                "it was skipped, in whole or in part"
            );
        };
        require!(
            wanted == accepted,
            Symptom::Unexpected(Expectation::Reply),
            ("the step is {}", word(wanted)),
            ("it was {}", word(accepted))
        );
    }
    super::buffer::check_expectations(world, expect)?;
    expect.blocks.iter().try_for_each(|blocks| super::block::expect(world, blocks))?;
    expect.books.iter().try_for_each(|wanted| books(world, wanted, hours))?;
    let Some(name) = expect.job.or(expect.node).or(expect.reservation) else { return Ok(()) };
    let Some(shown) = shown(world, expect) else {
        require!(
            expect.state == Some(ExpectedState::Gone),
            Symptom::Unexpected(Expectation::State),
            "{name} is there",
            "it is gone"
        );
        return Ok(());
    };
    let or_none = |time: Option<Seconds>| time.map_or("none".to_string(), |time| time.to_string());
    if let Some(state) = expect.state {
        let words = || shown.states.iter().map(|state| state.to_string()).collect::<Vec<_>>().join(" and ");
        let observed = if shown.states.is_empty() { "there".to_string() } else { words() };
        require!(
            shown.states.contains(&state),
            Symptom::Unexpected(Expectation::State),
            "{name} is {state}",
            "it is {observed}"
        );
    }
    if let Some(start) = expect.start {
        let near = shown.start.is_some_and(|shown| shown.0.abs_diff(start.0) <= world.promises.resolution.0);
        require!(
            near,
            Symptom::Unexpected(Expectation::Start),
            "{name} starts at {start}",
            ("its start is {}", or_none(shown.start))
        );
    }
    if let Some(job) = expect.job.and_then(|name| world.job(name)) {
        expect.latest_start.into_iter().try_for_each(|latest| starts_by(world, job, latest))?;
        expect.reason.iter().try_for_each(|reason| waits_for(job, reason))?;
    }
    if let Some(nodes) = &expect.nodes {
        require!(
            same_nodes(nodes, &shown.nodes),
            Symptom::Unexpected(Expectation::Nodes),
            "{name} has {nodes}",
            ("it has [{}]", shown.nodes)
        );
    }
    if let Some(limit) = expect.limit {
        let right = shown.limit == Some(limit.round_up(world.promises.limit_unit));
        require!(
            right,
            Symptom::Unexpected(Expectation::Limit),
            "{name} has the limit {limit}",
            ("it has {}", or_none(shown.limit))
        );
    }
    if let Some(partition) = expect.partition {
        let partitions = shown.partitions;
        require!(
            partitions == [partition],
            Symptom::Unexpected(Expectation::Partition),
            "{name} is in {partition}",
            "it is in {partitions:?}"
        );
    }
    Ok(())
}
