//! Edits that leave a smaller Blue Gene. Its midplanes must fill a box, so they go a layer at a time.

use schedcheck_models::{Hostlist, Name, Scenario};
use serde_json::Value;

use super::edit::Edit;
use crate::scenario::tree;
use crate::yaml::Place;

/// Drops one layer of midplanes. The later layers move down, and the steps that name them follow.
pub(super) fn layers(scenario: &Scenario) -> Vec<Edit> {
    let Some(model) = scenario.cluster.bluegene.as_ref().map(|config| config.model) else {
        return Vec::new();
    };
    let located = scenario.cluster.node_names().filter_map(|name| Some((model.coordinates(name)?, name)));
    let located: Vec<(Vec<u8>, Name)> = located.collect();
    let mut edits = Vec::new();
    for dimension in 0..model.axes().len() {
        let last = located.iter().map(|(at, _)| at[dimension]).max().unwrap_or(0);
        for layer in (0..=last).rev().filter(|_| last > 0) {
            let moved = |name: Name| {
                let mut to = model.coordinates(name)?;
                if to[dimension] == layer {
                    return None;
                }
                to[dimension] -= u8::from(to[dimension] > layer);
                located.iter().find(|(at, _)| *at == to).map(|(_, name)| *name)
            };
            let mut file = tree(scenario);
            rename(&mut file, &|name| located.iter().any(|(_, own)| *own == name), &moved);
            let parts = ["cluster", "steps"].map(|key| (Place::top(key), Some(file[key].take())));
            edits.push(Edit::Values(parts.into()));
        }
    }
    edits
}

/// Rewrites each text that is a list of midplanes, unless nothing would be left of it.
fn rename(value: &mut Value, is_midplane: &dyn Fn(Name) -> bool, moved: &dyn Fn(Name) -> Option<Name>) {
    match value {
        Value::Object(fields) => fields.values_mut().for_each(|inner| rename(inner, is_midplane, moved)),
        Value::Array(items) => items.iter_mut().for_each(|inner| rename(inner, is_midplane, moved)),
        Value::String(text) => {
            let names: Hostlist = text.parse().unwrap_or_default();
            let left: Hostlist = names.iter().filter_map(|name| moved(*name)).collect();
            if !left.is_empty() && names.iter().all(|name| is_midplane(*name)) {
                *text = left.to_string();
            }
        }
        _ => {}
    }
}
