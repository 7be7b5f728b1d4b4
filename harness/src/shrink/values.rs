//! Edits that leave simpler values. They work on the scenario as its file spells it.

use std::collections::BTreeMap;

use schedcheck_models::{
    Action, Array, Bytes, Constraint, Gpus, Hostlist, Name, Scenario, Seconds, Step, Verb,
};
use serde_json::Value;

use super::edit::Edit;
use super::forms::{Form, form_at, last_field, values_under};
use crate::scenario::tree;
use crate::yaml::{Key, Place};

pub(super) fn removal(places: impl IntoIterator<Item = Place>) -> Edit {
    Edit::Values(places.into_iter().map(|place| (place, None)).collect())
}

/// Accounts go early, because a target may need a database for them.
pub(super) fn accounts(scenario: &Scenario) -> Vec<Edit> {
    let cluster = tree(&scenario.cluster);
    let without = |keys: &[&str]| {
        removal(
            keys.iter().filter(|key| cluster.get(key).is_some()).map(|key| Place::top("cluster").field(key)),
        )
    };
    let keys = ["accounting", "preempt", "accounts", "qos", "priority"];
    if scenario.cluster.has_accounts() {
        (0..3).map(|kept| without(&keys[kept..])).collect()
    } else {
        Vec::new()
    }
}

/// A case draws its settings and its backup blindly, so few of them matter.
pub(super) fn extras(scenario: &Scenario) -> Vec<Edit> {
    let cluster = tree(&scenario.cluster);
    let keys = ["slurm", "backup"].into_iter().filter(|key| cluster.get(key).is_some());
    keys.map(|key| removal([Place::top("cluster").field(key)])).collect()
}

/// Takes one field out of all the submissions that have it.
pub(super) fn whole_fields(scenario: &Scenario) -> Vec<Edit> {
    let mut places: BTreeMap<String, Vec<Place>> = BTreeMap::new();
    for (place, _) in values_under(scenario, "steps") {
        if let [.., Key::Field(verb), Key::Field(field)] = &place.0[..]
            && verb == Verb::Submit.word()
        {
            places.entry(field.clone()).or_default().push(place);
        }
    }
    places.into_values().filter(|places| places.len() > 1).map(removal).collect()
}

/// Turns an array into a plain job, which takes the steps of all its tasks.
pub(super) fn arrays(scenario: &Scenario) -> Vec<Edit> {
    let values = values_under(scenario, "steps");
    let mut edits = Vec::new();
    for (index, step) in scenario.steps.iter().enumerate() {
        let Step::Do(Action::Submit(request)) = step else { continue };
        if request.array.is_some() {
            let tasks = request.job_names();
            let is_task = |value: &Value| tasks.iter().any(|task| value.as_str() == Some(task.as_str()));
            let renamed = values.iter().filter(|(_, value)| is_task(value));
            let renamed = renamed.map(|(place, _)| (place.clone(), Some(request.job.as_str().into())));
            let array = Place::top("steps").item(index).field("submit").field("array");
            edits.push(Edit::Values(renamed.chain([(array, None)]).collect()));
        }
    }
    edits
}

pub(super) fn node_chunks(scenario: &Scenario, size: usize) -> Vec<Edit> {
    let nodes: Vec<Name> = scenario.cluster.node_names().collect();
    nodes.rchunks(size).map(|chunk| Edit::DropNodes(chunk.to_vec())).collect()
}

pub(super) fn of_steps(scenario: &Scenario) -> Vec<Edit> {
    // A step and its verb are not values.
    simpler_values(values_under(scenario, "steps"), 4)
}

pub(super) fn of_cluster(scenario: &Scenario) -> Vec<Edit> {
    simpler_values(values_under(scenario, "cluster"), 2)
}

/// Removals come before smaller values, because they are worth more to a reader.
fn simpler_values(values: Vec<(Place, Value)>, least_depth: usize) -> Vec<Edit> {
    let removable = values.iter().filter(|(place, _)| place.0.len() >= least_depth);
    let mut edits: Vec<Edit> = removable.map(|(place, _)| removal([place.clone()])).collect();
    for (place, value) in &values {
        let replace = |value| Edit::Values(vec![(place.clone(), Some(value))]);
        edits.extend(simpler(place, value).into_iter().map(replace));
    }
    edits
}

/// The candidates that are below a value, smallest first.
fn below<const N: usize>(value: u64, mut candidates: [u64; N]) -> impl Iterator<Item = u64> {
    candidates.sort_unstable();
    candidates.into_iter().filter(move |candidate| (1..value).contains(candidate))
}

fn lower_counts(count: u64) -> impl Iterator<Item = u64> {
    below(count, [1, 2, if count <= 4 { count.saturating_sub(1) } else { count.div_ceil(2) }])
}

fn simpler(place: &Place, value: &Value) -> Vec<Value> {
    if let Some(count) = value.as_u64() {
        return lower_counts(count).map(Value::from).collect();
    } else if value.as_f64().is_some_and(|factor| factor != 1.0) {
        return vec![1.0.into()];
    }
    let Some(text) = value.as_str() else { return Vec::new() };
    let spelled = match form_at(place) {
        // The nodes that a cluster has go by `node_chunks`, and those of its blocks by layers.
        Form::Nodes if matches!(last_field(place), "names" | "midplanes") => Ok(Vec::new()),
        Form::Nodes => text.parse().map(shorter_lists),
        Form::Array => text.parse().map(simpler_arrays),
        Form::Size => text.parse().map(rounder_sizes),
        Form::Gpus => text.parse().map(fewer_gpus),
        Form::Constraint => text.parse().map(simpler_constraints),
        Form::Time => text.parse().map(rounder_times),
        Form::Whole => Ok(Vec::new()),
    };
    spelled.into_iter().flatten().map(Value::from).collect()
}

fn shorter_lists(nodes: Hostlist) -> Vec<String> {
    let size = if nodes.len() <= 4 { 1 } else { nodes.len().div_ceil(2) };
    let without = |chunk: &[Name]| nodes.iter().copied().filter(|node| !chunk.contains(node)).collect();
    let shorter = nodes.rchunks(size).map(without).filter(|rest: &Hostlist| !rest.is_empty());
    shorter.map(|rest| rest.to_string()).collect()
}

fn fewer_gpus(gpus: Gpus) -> Vec<String> {
    let untyped = Some(Gpus { kind: Gpus::name(), ..gpus }).filter(|untyped| *untyped != gpus);
    let fewer = lower_counts(gpus.count.into()).map(|count| Gpus { count: count as u32, ..gpus });
    fewer.chain(untyped).map(|gpus| gpus.to_string()).collect()
}

/// One of its features alone, then all its parts but one, then lower counts.
fn simpler_constraints(constraint: Constraint) -> Vec<String> {
    fn shorter<T: Clone>(parts: &[T], join: fn(Vec<T>) -> Constraint) -> Vec<Constraint> {
        let without = |index| join([&parts[..index], &parts[index + 1..]].concat());
        (0..parts.len()).filter(|_| parts.len() > 1).map(without).collect()
    }
    let mut simpler: Vec<_> =
        constraint.features().iter().map(|&own| Constraint::All(vec![vec![own]])).collect();
    match &constraint {
        Constraint::All(groups) => simpler.extend(shorter(groups, Constraint::All)),
        Constraint::Any(groups) => simpler.extend(shorter(groups, Constraint::Any)),
        Constraint::Same(features) => simpler.extend(shorter(features, Constraint::Same)),
        Constraint::Counted(counts) => {
            simpler.extend(shorter(counts, Constraint::Counted));
            simpler.push(Constraint::Counted(counts.iter().map(|&(feature, _)| (feature, 1)).collect()));
        }
    }
    simpler.iter().filter(|own| **own != constraint).map(Constraint::to_string).collect()
}

fn rounder_sizes(Bytes(size): Bytes) -> Vec<String> {
    let whole = 1 << (size.max(1).ilog2() / 10 * 10);
    below(size, [1 << 30, size / whole * whole]).map(|size| Bytes(size).to_string()).collect()
}

fn rounder_times(Seconds(time): Seconds) -> Vec<String> {
    let rounded = |unit: Seconds| if time < Seconds::MAX.0 { time / unit.0 * unit.0 } else { 0 };
    let unit =
        [Seconds::days(1), Seconds::hours(1), Seconds::minutes(1)].into_iter().find(|unit| unit.0 <= time);
    let candidates = [60, 3_600, unit.map_or(0, rounded), rounded(Seconds::minutes(1))];
    below(time, candidates).map(|time| Seconds(time).to_string()).collect()
}

fn simpler_arrays(array: Array) -> Vec<String> {
    let tasks = array.count();
    let shorter = below(tasks, [2, tasks / 2, tasks - 1])
        .map(|tasks| Array { last: array.first + (tasks - 1) as u32 * array.step.get(), ..array });
    let unthrottled = array.throttle.map(|_| Array { throttle: None, ..array });
    unthrottled.into_iter().chain(shorter).map(|array| array.to_string()).collect()
}
