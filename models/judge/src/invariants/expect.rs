//! A scenario's `expect` steps.

use super::reading::same_nodes;
use super::verdicts::Verdict;
use crate::World;
use crate::catalog::{Expectation, Symptom};
use schedcheck_models::{Expect, ExpectedState, Hostlist, JobState, Name, Seconds};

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

pub(super) fn check(world: &World, accepted: Option<bool>, expect: &Expect) -> Verdict {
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
