//! Writes a scenario as people write it: one line a step.

use schedcheck_models::{Cluster, Scenario, Step};
use serde::Serialize;
use serde_json::Value;

use crate::yaml::{flow, scalar};

/// A part of a scenario as the maps, lists and scalars that its file holds.
pub(crate) fn tree(value: &impl Serialize) -> Value {
    serde_json::to_value(value).expect("every key in the vocabulary is a string")
}

/// Turns `finish: {job: a}` into `finish: a`.
fn shorten(step: &mut Value) {
    for (verb, argument) in step.as_object_mut().into_iter().flatten() {
        match (verb.as_str(), &mut *argument) {
            ("together", Value::Array(actions)) => actions.iter_mut().for_each(shorten),
            (
                "finish" | "end_epilog" | "end_health_check" | "end_stage" | "requeue",
                Value::Object(fields),
            ) if fields.len() == 1 => {
                *argument = fields["job"].take();
            }
            _ => {}
        }
    }
}

pub(crate) fn step_line(step: &Step) -> String {
    let mut step = tree(step);
    shorten(&mut step);
    match step.as_object().and_then(|fields| fields.iter().next()) {
        Some((verb, argument)) => format!("{verb}: {}", flow(argument)),
        None => flow(&step),
    }
}

pub(crate) fn cluster_lines(cluster: &Cluster) -> Vec<String> {
    let mut lines = Vec::new();
    for (key, value) in tree(cluster).as_object().into_iter().flatten() {
        match value {
            Value::Array(items) if items.iter().any(Value::is_object) => {
                lines.push(format!("{key}:"));
                lines.extend(items.iter().map(|item| format!("  - {}", flow(item))));
            }
            _ => lines.push(format!("{key}: {}", flow(value))),
        }
    }
    lines
}

pub fn to_yaml(scenario: &Scenario) -> String {
    let mut lines = vec![format!("schema: {}", scenario.schema)];
    for (key, text) in [("name", &scenario.name), ("about", &scenario.about)] {
        lines.extend((!text.is_empty()).then(|| format!("{key}: {}", scalar(text))));
    }
    lines.push("cluster:".into());
    lines.extend(cluster_lines(&scenario.cluster).iter().map(|line| format!("  {line}")));
    lines.push(if scenario.steps.is_empty() { "steps: []" } else { "steps:" }.into());
    lines.extend(scenario.steps.iter().map(|step| format!("  - {}", step_line(step))));
    lines.join("\n") + "\n"
}
