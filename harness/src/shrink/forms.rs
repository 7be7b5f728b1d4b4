//! What each text in a scenario's file stands for. The schema of [`Scenario`] tells, so a new field is
//! shrunk as the others of its type are, and a new type fails this file's test until it has a row.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use schedcheck_models::Scenario;
use serde_json::Value;

use crate::scenario::tree;
use crate::yaml::{Key, Place};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Form {
    Nodes,
    Array,
    Size,
    Gpus,
    Constraint,
    /// Or a word in place of one.
    Time,
    /// It has no simpler spelling, and can only be left out.
    Whole,
}

/// By name in the schema. Numbers, flags and fixed words need no row.
const FORMS: [(Form, &[&str]); 7] = [
    (Form::Nodes, &["Hostlist"]),
    (Form::Array, &["Array"]),
    (Form::Size, &["Bytes"]),
    (Form::Gpus, &["Gpus"]),
    (Form::Constraint, &["Constraint"]),
    (Form::Time, &["Seconds", "Pace", "Epilog"]),
    (Form::Whole, &[PLAIN, "Name", "Dependency", "Geometry", "Part", "ExpectedState"]),
];

/// Text that has no type of its own.
const PLAIN: &str = "String";

/// The type of each text, by the fields that lead to it.
static TYPES: LazyLock<BTreeMap<Vec<String>, String>> = LazyLock::new(|| {
    let (root, mut types) = (schemars::schema_for!(Scenario).to_value(), BTreeMap::new());
    gather(&root["$defs"], &root, PLAIN, &[], &mut types);
    types
});

fn gather(
    defs: &Value,
    schema: &Value,
    name: &str,
    path: &[String],
    types: &mut BTreeMap<Vec<String>, String>,
) {
    if let Some(name) = schema["$ref"].as_str().and_then(|link| link.strip_prefix("#/$defs/")) {
        return gather(defs, &defs[name], name, path, types);
    }
    if schema["type"] == "string" && schema["enum"].is_null() && schema["const"].is_null() {
        types.insert(path.into(), name.into());
    }
    let choices = ["oneOf", "anyOf"].into_iter().filter_map(|key| schema[key].as_array()).flatten();
    for inner in choices.chain(schema.get("items")) {
        gather(defs, inner, PLAIN, path, types);
    }
    for (field, inner) in schema["properties"].as_object().into_iter().flatten() {
        gather(defs, inner, PLAIN, &[path, std::slice::from_ref(field)].concat(), types);
    }
}

pub(super) fn form_at(place: &Place) -> Form {
    let fields = place.0.iter().filter_map(|key| match key {
        Key::Field(name) => Some(name.clone()),
        Key::Item(_) => None,
    });
    let name = TYPES.get(&fields.collect::<Vec<_>>()).map_or(PLAIN, String::as_str);
    FORMS.iter().find(|(_, names)| names.contains(&name)).map_or(Form::Whole, |(form, _)| *form)
}

/// Every value under one key of the file, with its place, parents first.
pub(super) fn values_under(scenario: &Scenario, key: &str) -> Vec<(Place, Value)> {
    fn walk(place: Place, value: &Value, found: &mut Vec<(Place, Value)>) {
        found.push((
            place.clone(),
            if value.is_object() || value.is_array() { Value::Null } else { value.clone() },
        ));
        match value {
            Value::Object(fields) => {
                fields.iter().for_each(|(key, inner)| walk(place.field(key), inner, found))
            }
            Value::Array(items) => {
                items.iter().enumerate().for_each(|(n, inner)| walk(place.item(n), inner, found))
            }
            _ => {}
        }
    }
    let mut found = Vec::new();
    walk(Place::top(key), &tree(scenario)[key], &mut found);
    found
}

pub(super) fn last_field(place: &Place) -> &str {
    match place.0.last() {
        Some(Key::Field(name)) => name,
        _ => "",
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn every_type_of_text_in_a_scenario_has_a_form() {
        let used: BTreeSet<&str> = TYPES.values().map(String::as_str).collect();
        assert_eq!(used, FORMS.iter().flat_map(|(_, names)| *names).copied().collect());
    }

    #[test]
    fn a_text_has_the_form_of_its_type_wherever_it_stands() {
        let step = Place::top("steps").item(3);
        let submit = step.field("together").item(1).field("submit");
        let forms = [
            (step.field("advance"), Form::Time),
            (step.field("drain"), Form::Nodes),
            (step.field("cancel"), Form::Whole),
            (submit.field("exclude"), Form::Nodes),
            (submit.field("array"), Form::Array),
            (submit.field("buffer").field("size"), Form::Size),
            (submit.field("buffer").field("stage_in"), Form::Time),
            (submit.field("gres").field("memory"), Form::Whole),
            (Place::top("cluster").field("partitions").item(0).field("nodes"), Form::Nodes),
        ];
        for (place, form) in forms {
            assert_eq!(form_at(&place), form, "{place:?}");
        }
    }
}
