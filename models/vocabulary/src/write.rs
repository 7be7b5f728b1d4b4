//! Writes a scenario as people write it: one line a step.

use crate::{Cluster, Scenario, Step};
use serde::Serialize;
use serde_json::Value;

/// A part of a scenario as the maps, lists and scalars that its file holds.
pub fn tree(value: &impl Serialize) -> Value {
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

pub fn step_line(step: &Step) -> String {
    let mut step = tree(step);
    shorten(&mut step);
    match step.as_object().and_then(|fields| fields.iter().next()) {
        Some((verb, argument)) => format!("{verb}: {}", flow(argument)),
        None => flow(&step),
    }
}

pub fn cluster_lines(cluster: &Cluster) -> Vec<String> {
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
    lines.extend(scenario.twin.map(|twin| format!("twin: {twin}")));
    lines.extend((!scenario.checks.is_empty()).then(|| format!("checks: {}", flow(&tree(&scenario.checks)))));
    lines.extend((!scenario.needs.is_empty()).then(|| format!("needs: {}", flow(&tree(&scenario.needs)))));
    lines.push("cluster:".into());
    lines.extend(cluster_lines(&scenario.cluster).iter().map(|line| format!("  {line}")));
    lines.push(if scenario.steps.is_empty() { "steps: []" } else { "steps:" }.into());
    lines.extend(scenario.steps.iter().map(|step| format!("  - {}", step_line(step))));
    lines.join("\n") + "\n"
}

/// Whether every YAML reader takes this for a string even without quotes.
fn is_plain(text: &str) -> bool {
    const RESERVED: [&str; 12] =
        ["true", "false", "null", "yes", "no", "on", "off", "y", "n", "nan", "inf", "infinity"];
    let is_word = text.starts_with(|c: char| c.is_ascii_alphabetic())
        && !text.ends_with(' ')
        && !RESERVED.iter().any(|word| word.eq_ignore_ascii_case(text));
    let is_quantity =
        text.starts_with(|c| matches!(c, '1'..='9')) && text.ends_with(|c: char| c.is_ascii_alphabetic());
    (is_word || is_quantity) && text.chars().all(|c| c.is_ascii_alphanumeric() || "_-. ".contains(c))
}

/// A string on one line, quoted if it needs to be.
pub fn scalar(text: &str) -> String {
    if is_plain(text) {
        return text.into();
    }
    let escaped = text.chars().map(|c| match c {
        '"' | '\\' => format!("\\{c}"),
        ' '..='~' => c.to_string(),
        _ if c.is_alphanumeric() => c.to_string(),
        '\0'..='\u{ffff}' => format!("\\u{:04x}", c as u32),
        _ => format!("\\U{:08x}", c as u32),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

/// A value on one line: `{job: a, gres: {gpu: 1}}`.
pub fn flow(value: &Value) -> String {
    match value {
        Value::String(text) => scalar(text),
        Value::Array(items) => format!("[{}]", items.iter().map(flow).collect::<Vec<_>>().join(", ")),
        Value::Object(fields) => {
            let fields = fields.iter().map(|(key, value)| format!("{}: {}", scalar(key), flow(value)));
            format!("{{{}}}", fields.collect::<Vec<_>>().join(", "))
        }
        other => other.to_string(),
    }
}
