//! Changes to a scenario, and what keeps it valid after them.

use std::ops::Range;

use schedcheck_models::{Action, Hostlist, Name, NameSet, Scenario, Step};
use serde::Deserialize;
use serde_json::Value;

use super::forms::{Form, form_at, last_field, values_under};
use crate::scenario::{flaws, tree};
use crate::yaml::{Key, Place};

#[derive(Debug, Clone)]
pub(super) enum Edit {
    Steps(Range<usize>, Vec<Step>),
    /// Takes out the submissions of these names, and every action on their jobs.
    DropJobs(Vec<Name>),
    /// Takes the nodes out of the cluster and of every list.
    DropNodes(Vec<Name>),
    /// Replaces values of the scenario's file, or removes them.
    Values(Vec<(Place, Option<Value>)>),
    /// One after another.
    Several(Vec<Edit>),
}

impl Edit {
    pub fn drop_step(index: usize) -> Edit {
        Edit::Steps(index..index + 1, Vec::new())
    }

    pub fn applied(&self, scenario: &Scenario) -> Option<Scenario> {
        let mut scenario = scenario.clone();
        match self {
            Edit::Steps(range, steps) => drop(scenario.steps.splice(range.clone(), steps.iter().cloned())),
            Edit::DropJobs(names) => drop_jobs(&mut scenario, names),
            Edit::DropNodes(names) => {
                return without_nodes(&scenario, &names.iter().copied().collect()).applied(&scenario);
            }
            Edit::Values(changes) => {
                let mut file = tree(&scenario);
                for (place, value) in changes {
                    change(&mut file, &place.0, value.clone())?;
                }
                return Scenario::deserialize(file).ok();
            }
            Edit::Several(edits) => {
                return edits.iter().try_fold(scenario, |so_far, edit| edit.applied(&so_far));
            }
        }
        Some(scenario)
    }
}

fn change(value: &mut Value, place: &[Key], new: Option<Value>) -> Option<()> {
    match (place, value, new) {
        ([], value, new) => *value = new?,
        ([Key::Field(name)], Value::Object(fields), None) => drop(fields.shift_remove(name)?),
        ([Key::Item(index)], Value::Array(items), None) if *index < items.len() => drop(items.remove(*index)),
        ([Key::Field(name), rest @ ..], value, new) => change(value.get_mut(name)?, rest, new)?,
        ([Key::Item(index), rest @ ..], value, new) => change(value.get_mut(index)?, rest, new)?,
    }
    Some(())
}

/// Takes out each value that has a flaw, or else the smallest part around it that may be left out.
pub(super) fn repaired(mut scenario: Scenario) -> Option<Scenario> {
    while let Some(flaw) = flaws(&scenario).into_iter().next() {
        let without =
            |depth| Edit::Values(vec![(Place(flaw.place.0[..depth].to_vec()), None)]).applied(&scenario);
        scenario = (1..=flaw.place.0.len()).rev().find_map(without)?;
    }
    Some(scenario)
}

fn drop_jobs(scenario: &mut Scenario, names: &[Name]) {
    let mut dropped = NameSet::default();
    let mut stays = |action: &Action| match action {
        Action::Submit(request) if names.contains(&request.job) => {
            dropped.extend(request.job_names());
            false
        }
        _ => action.job().is_none_or(|job| !dropped.contains(&job)),
    };
    scenario.steps.retain_mut(|step| match step {
        Step::Do(action) => stays(action),
        Step::Together(actions) => {
            actions.retain(&mut stays);
            !actions.is_empty()
        }
        _ => true,
    });
}

/// A listed block is a box, and so goes whole, by the repair, once it has lost a midplane.
fn without_nodes(scenario: &Scenario, dropped: &NameSet) -> Edit {
    let shortened = |(place, value): (Place, Value)| {
        let is_list = |_: &&str| form_at(&place) == Form::Nodes && last_field(&place) != "midplanes";
        let nodes: Hostlist = value.as_str().filter(is_list)?.parse().ok()?;
        let rest: Hostlist = nodes.iter().copied().filter(|node| !dropped.contains(node)).collect();
        Some((place, Some(rest.to_string().into())))
    };
    let values = ["cluster", "steps"].into_iter().flat_map(|key| values_under(scenario, key));
    Edit::Values(values.filter_map(shortened).collect())
}
