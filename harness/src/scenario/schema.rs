//! The JSON Schema of a scenario file, for editors.
//!
//! The types give the one spelling of each value that the protocol has. A file may use shorter ones too.

use schedcheck_models::{Action, ExpectedState, Measure, Scenario};
use schedcheck_slurm::overrides::advice::allowed_keys;
use serde::Deserialize;
use serde_json::{Map, Value, json};

/// Texts that YAML may take for a number.
const NUMERIC: [&str; 9] =
    ["Name", "Hostlist", "Seconds", "Bytes", "Gpus", "Array", "Part", "Constraint", "Pace"];
/// A list of these may be one text, with commas between.
const LISTED: [&str; 4] = ["Name", "Dependency", "ReservationFlag", "Connection"];
/// A type, a key, and the key's other name.
const ALIASES: [(&str, &str, &str); 3] =
    [("Request", "memory", "mem"), ("Request", "limit", "time"), ("BufferRequest", "size", "capacity")];
const LIMITS: [&str; 4] = ["group", "per_user", "per_account", "per_job"];

fn allow_too(schema: &mut Value, other: Value) {
    let description = schema.as_object_mut().and_then(|own| own.shift_remove("description"));
    *schema = json!({"anyOf": [schema.take(), other]});
    description.into_iter().for_each(|text| schema["description"] = text);
}

fn limits() -> Value {
    let count = json!({"$ref": "#/$defs/Count"});
    let named = Measure::words().map(|word| (word.to_string(), count.clone()));
    let mut properties: Map<String, Value> = named.collect();
    properties.insert("memory".into(), json!({"$ref": "#/$defs/Bytes"}));
    let patterns = json!({"^(gres|license)/.": count});
    json!({"type": "object", "properties": properties, "patternProperties": patterns, "additionalProperties": false})
}

fn widen_field(key: &str, field: &mut Value) {
    let item = field["items"]["$ref"].as_str().and_then(|name| name.strip_prefix("#/$defs/"));
    if item.is_some_and(|item| LISTED.contains(&item)) {
        allow_too(field, json!({"type": ["string", "number"]}));
    } else if LIMITS.contains(&key) && field.get("additionalProperties").is_some() {
        *field = json!({"$ref": "#/$defs/Limits"});
    }
}

pub fn schema() -> String {
    let mut schema = schedcheck_models::schema::value_of::<Scenario>();
    schema["properties"]["schema"] = json!({"const": Scenario::SCHEMA});
    let types = &mut schema["$defs"];
    for own in types.as_object_mut().into_iter().flat_map(Map::values_mut) {
        let fields = own.get_mut("properties").and_then(Value::as_object_mut).into_iter().flatten();
        fields.for_each(|(key, field)| widen_field(key, field));
    }
    for name in NUMERIC {
        types[name]["type"] = json!(["string", "number"]);
    }
    allow_too(&mut types["Hostlist"], json!({"type": "array", "items": {"type": ["string", "number"]}}));
    for (name, key, alias) in ALIASES {
        types[name]["properties"][alias] = types[name]["properties"][key].clone();
    }
    let actions = types["Action"]["oneOf"].as_array_mut().into_iter().flatten();
    for (verb, argument) in actions.filter_map(|own| own.get_mut("properties")?.as_object_mut()).flatten() {
        let takes_name = Action::deserialize(json!({verb: "a"})).is_ok();
        if takes_name && !NUMERIC.iter().any(|name| argument["$ref"] == format!("#/$defs/{name}")) {
            allow_too(argument, json!({"$ref": "#/$defs/Name"}));
        }
    }
    types["Limits"] = limits();
    types["ExpectedState"]["enum"] = ExpectedState::all().map(|state| state.to_string()).collect();
    let slurm = &mut types["Cluster"]["properties"]["slurm"];
    let setting = |(key, form): (&str, String)| {
        (key.to_string(), json!({"type": ["string", "number", "boolean"], "description": form}))
    };
    slurm["properties"] = Value::Object(allowed_keys().map(setting).collect());
    slurm["additionalProperties"] = false.into();
    format!("{schema:#}\n")
}
