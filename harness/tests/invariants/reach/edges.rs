//! The edges that each key has by its type, and those that a value is at.

use std::collections::BTreeSet;

use schedcheck_models::{
    After, Array, Bytes, Constraint, Dependency, Gpus, Hostlist, Measure, Name, Scenario, Seconds, Step,
    schema,
};
use serde_json::{Value, json};

use super::Goal;
use super::sight::{Picture, Sight};

const COUNT: &[&str] = &["zero", "one", "more"];
const LIST: &[&str] = &["empty", "one", "several"];
const INSTANTS: [&str; 3] = ["start", "begin", "deadline"];
/// These are left out when they are one, where other numbers are when they are zero.
const ONES: [&str; 3] = ["sockets", "threads", "weight"];
const LIMITS: [&str; 5] = ["group", "per_user", "per_account", "per_job", "billing"];
#[rustfmt::skip]
const MEASURES: &[&str] = &[
    "jobs", "submitted", "accruing", "cpus", "run-minutes", "nodes", "memory", "billing", "gpus", "gres/gpu:a",
    "license/lic1",
];

fn last_word(key: &str) -> &str {
    key.rsplit('.').next().unwrap().trim_end_matches("[]")
}

fn by_size(size: u64, words: &[&'static str]) -> &'static str {
    words[size.min(2) as usize]
}

/// The edges of a type that is spelled as text.
fn edges_of_text(kind: &str, key: &str) -> Vec<&'static str> {
    let edges: &[&str] = match kind {
        "Name" => &["known", "unknown", "removed"],
        "Hostlist" => &["empty", "one", "several", "all", "unknown", "removed"],
        "Seconds" if INSTANTS.contains(&last_word(key)) => {
            &["zero", "past", "now", "soon", "far", "unlimited"]
        }
        "Seconds" => &["zero", "one", "more", "unlimited"],
        "Bytes" | "Count" => COUNT,
        "Epilog" => &["instant", "held", "timed", "failing"],
        "Pace" => &["instant", "held", "timed"],
        "Array" => &["one", "several", "step", "throttle", "no-throttle"],
        "Dependency" => return After::ALL.iter().map(|it| it.word()).chain(["unknown", "removed"]).collect(),
        "Gpus" => &["one", "more", "typed", "untyped"],
        "Constraint" => &["all", "any", "same", "counted", "one", "several", "unknown"],
        "Geometry" => &["one", "more"],
        "Part" => &["one", "more"],
        _ => panic!("say which edges a {kind} has, for {key}"),
    };
    edges.to_vec()
}

/// The edges at which such a value is.
fn edges_at(kind: &str, key: &str, value: &Value, picture: &Picture) -> Vec<&'static str> {
    let text = &value.as_str().map_or_else(|| value.to_string(), String::from);
    let standing = |name: &Name| match name {
        _ if *name == Name::undefined() => "unknown",
        _ if picture.removed.contains(name) => "removed",
        _ => "known",
    };
    match kind {
        "Name" => vec![standing(&Name::new(text))],
        "Hostlist" => {
            let names: Hostlist = text.parse().unwrap();
            let is_all = names.len() > 1 && picture.nodes.keys().all(|name| names.contains(name));
            let size = by_size(names.len() as u64, LIST);
            names.iter().map(standing).chain([size]).chain(is_all.then_some("all")).collect()
        }
        "Seconds" => vec![match text.parse().unwrap() {
            Seconds::UNLIMITED => "unlimited",
            time if time == Seconds::ZERO || !INSTANTS.contains(&last_word(key)) => by_size(time.0, COUNT),
            time if time < picture.now => "past",
            time if time == picture.now => "now",
            time if time < picture.now + Seconds::days(30) => "soon",
            _ => "far",
        }],
        // A scheduler's least unit may be a mebibyte.
        "Bytes" => vec![by_size(text.parse::<Bytes>().unwrap().0.div_ceil(1 << 20), COUNT)],
        "Count" => vec![by_size(text.parse().unwrap(), COUNT)],
        "Epilog" | "Pace" => {
            vec![["instant", "held", "failing"].into_iter().find(|word| word == text).unwrap_or("timed")]
        }
        "Array" => {
            let array: Array = text.parse().unwrap();
            let throttle = array.throttle.map_or("no-throttle", |_| "throttle");
            let step = (array.step.get() > 1 && array.count() > 1).then_some("step");
            [by_size(array.count(), LIST), throttle].into_iter().chain(step).collect()
        }
        "Dependency" => {
            let Dependency { after, job } = text.parse().unwrap();
            vec![after.word(), standing(&job)]
        }
        "Gpus" => {
            let Gpus { kind, count } = text.parse().unwrap();
            vec![by_size(count.into(), COUNT), if kind == Gpus::name() { "untyped" } else { "typed" }]
        }
        "Constraint" => {
            let constraint: Constraint = text.parse().unwrap();
            let kind = match constraint {
                Constraint::All(_) => "all",
                Constraint::Any(_) => "any",
                Constraint::Same(_) => "same",
                Constraint::Counted(_) => "counted",
            };
            let features = constraint.features();
            features.iter().map(standing).chain([kind, by_size(features.len() as u64, LIST)]).collect()
        }
        "Geometry" => vec![if text.split('x').all(|length| length == "1") { "one" } else { "more" }],
        _ => vec![if text.contains('-') { "more" } else { "one" }],
    }
}

/// What a key can hold.
enum Shape {
    Text(String),
    Number,
    Flag,

    Words(Vec<String>),
    List(Box<Key>),
    Map(Box<Key>),
    Record(Vec<(String, Key)>),
    /// A step: one of these keys, as a map or as a bare word.
    Choice(Vec<(String, Key)>),
}

struct Key {
    path: String,
    shape: Shape,
    /// Leaving it out is a value of its own.
    is_optional: bool,
}

fn key_of(path: &str, schema: &Value, types: &Value) -> Key {
    let key = |shape| Key { path: path.into(), shape, is_optional: false };
    let below = |name: &str| if path.is_empty() { name.to_string() } else { format!("{path}.{name}") };
    let fields = |schema: &Value| -> Vec<(String, Key)> {
        let fields = schema["properties"].as_object().unwrap().iter();
        fields.map(|(name, field)| (name.clone(), key_of(&below(name), field, types))).collect()
    };
    if let Some(name) = schema["$ref"].as_str().and_then(|name| name.rsplit('/').next()) {
        let is_text = name == "Count" || types[name]["type"] == "string" && types[name]["enum"].is_null();
        return if is_text { key(Shape::Text(name.into())) } else { key_of(path, &types[name], types) };
    }
    if let Some(kinds) = schema["anyOf"].as_array().filter(|kinds| kinds[1]["type"] == "null") {
        return Key { is_optional: true, ..key_of(path, &kinds[0], types) };
    }
    // One name, or a list of them.
    if let Some(kinds) = schema["anyOf"].as_array().filter(|kinds| kinds[1]["type"] == "array") {
        return key_of(path, &kinds[1], types);
    }
    if let Some(kinds) = schema["anyOf"].as_array().or(schema["oneOf"].as_array()) {
        let (mut words, mut keys) = (Vec::new(), Vec::new());
        for kind in kinds {
            match key_of(path, kind, types).shape {
                Shape::Words(more) => words.extend(more),
                Shape::Record(more) | Shape::Choice(more) => keys.extend(more),
                _ => panic!("{path} has a choice that this test cannot read: {kind}"),
            }
        }
        if keys.is_empty() {
            return key(Shape::Words(words));
        }
        let bare = |word: &String| Key { path: below(word), ..key(Shape::Words(vec![word.clone()])) };
        keys.extend(words.iter().map(|word| (word.clone(), bare(word))));
        return key(Shape::Choice(keys));
    }
    let words = schema["enum"].as_array().cloned().unwrap_or_else(|| vec![schema["const"].clone()]);
    let item = |schema| Box::new(key_of(&format!("{path}[]"), schema, types));
    let shape = match schema["type"].as_str().or(schema["type"][0].as_str()).unwrap() {
        "integer" | "number" => Shape::Number,
        "boolean" => Shape::Flag,
        "string" if words[0].is_null() => Shape::Text("String".into()),
        "string" => Shape::Words(words.iter().map(|word| word.as_str().unwrap().into()).collect()),
        // The actions of `together` count as the steps that they are.
        "array" if path == "together" => Shape::List(Box::new(key(Shape::Record(Vec::new())))),
        "array" => Shape::List(item(&schema["items"])),
        "object" if schema["properties"].is_null() => Shape::Map(item(&schema["additionalProperties"])),
        _ => Shape::Record(fields(schema)),
    };
    Key { is_optional: schema["type"][1] == "null", ..key(shape) }
}

impl Key {
    fn goals(&self, goals: &mut BTreeSet<Goal>) {
        let mut edges: Vec<&str> = match &self.shape {
            // Free text is for one target, and has no edges.
            Shape::Text(kind) if kind == "String" => Vec::new(),
            Shape::Text(kind) => edges_of_text(kind, &self.path),
            Shape::Number => COUNT.to_vec(),
            Shape::Flag => vec!["false", "true"],
            Shape::Words(words) => words.iter().map(String::as_str).collect(),
            Shape::List(item) | Shape::Map(item) => {
                item.goals(goals);
                let is_limits = LIMITS.contains(&last_word(&self.path));
                let measures = MEASURES.iter().copied().chain(["all"]);
                measures.filter(|_| is_limits).chain(LIST.iter().copied()).collect()
            }
            Shape::Record(keys) | Shape::Choice(keys) => {
                keys.iter().for_each(|(_, key)| key.goals(goals));
                Vec::new()
            }
        };
        edges.extend(self.is_optional.then_some("absent"));
        goals.extend(edges.into_iter().map(|edge| (self.path.clone(), edge.to_string())));
    }

    /// A key that is left out is null here.
    fn strike(&self, value: &Value, picture: &Picture, met: &mut dyn FnMut(&str, &str)) {
        let path = &self.path;
        match (&self.shape, value) {
            (_, Value::Null) if self.is_optional => met(path, "absent"),
            (Shape::Text(kind), Value::Null) => {
                let default = [("Hostlist", "empty"), ("Epilog", "instant"), ("Pace", "instant")];
                met(path, default.iter().find(|(name, _)| name == kind).map_or("zero", |(_, edge)| edge))
            }
            (Shape::Text(kind), _) => {
                edges_at(kind, path, value, picture).iter().for_each(|it| met(path, it))
            }
            (Shape::Number, Value::Null) if ONES.contains(&last_word(path)) => met(path, "one"),
            (Shape::Number, _) => met(path, by_size(value.as_f64().unwrap_or(0.0).ceil() as u64, COUNT)),
            (Shape::Flag, _) => met(path, if value == true { "true" } else { "false" }),
            (Shape::Words(_), _) => met(path, value.as_str().unwrap_or("default")),
            (Shape::List(item) | Shape::Map(item), _) => {
                let map = value.as_object().into_iter().flatten();
                let listed = value.as_array().into_iter().flatten().chain(value.is_string().then_some(value));
                let items: Vec<&Value> = listed.chain(map.clone().map(|it| it.1)).collect();
                met(path, by_size(items.len() as u64, LIST));
                map.map(|it| it.0.as_str())
                    .chain((items.len() == Measure::BASIC.len()).then_some("all"))
                    .for_each(|edge| met(path, edge));
                items.into_iter().for_each(|value| item.strike(value, picture, met));
            }
            (Shape::Record(keys), _) => {
                keys.iter().for_each(|(name, key)| key.strike(&value[name], picture, met))
            }
            (Shape::Choice(keys), _) => {
                let given = |name: &String| value.get(name).or(Some(value).filter(|word| *word == name));
                let (key, value) = keys.iter().find_map(|(name, key)| Some((key, given(name)?))).unwrap();
                key.strike(value, picture, met)
            }
        }
    }
}

pub struct Schema {
    cluster: Key,
    step: Key,
}

impl Schema {
    pub fn of_scenario() -> Schema {
        let schema: Value = serde_json::from_str(&schema::of::<Scenario>()).unwrap();
        let types = &schema["$defs"];
        let mut steps = types["Step"].clone();
        // An expectation is a file's own opinion, and a generated case has none.
        let kinds = steps.as_object_mut().unwrap().values_mut().find_map(Value::as_array_mut).unwrap();
        kinds.retain(|kind| kind["properties"]["expect"].is_null());
        Schema { cluster: key_of("cluster", &types["Cluster"], types), step: key_of("", &steps, types) }
    }

    pub fn goals(&self) -> BTreeSet<Goal> {
        let mut goals = BTreeSet::new();
        self.cluster.goals(&mut goals);
        self.step.goals(&mut goals);
        goals
    }

    /// Takes out the goals that a case has met. An action counts only if it was sent.
    pub fn strike(&self, scenario: &Scenario, sights: &[Sight], missing: &mut BTreeSet<Goal>) {
        let Some(first) = sights.first() else { return };
        let verbs: BTreeSet<String> =
            missing.iter().map(|(key, _)| key.split(['.', '[']).next().unwrap().into()).collect();
        let met = &mut |key: &str, edge: &str| _ = missing.remove(&(key.into(), edge.into()));
        // A word that is the default is left out when it is written.
        let cluster = &scenario.cluster;
        met("cluster.select", cluster.select.word());
        met("cluster.backfill", cluster.backfill.word());
        cluster.partitions.iter().for_each(|it| met("cluster.partitions[].state", it.state.word()));
        cluster.bluegene.iter().for_each(|it| met("cluster.bluegene.layout", it.layout.word()));
        if verbs.contains("cluster") {
            self.cluster.strike(&json!(cluster), &first.before, met);
        }
        if ["together", "advance", "at"].iter().any(|verb| verbs.contains(*verb)) {
            for step in scenario.steps.iter().filter(|step| !matches!(step, Step::Do(_))) {
                self.step.strike(&json!(step), &first.before, met);
            }
        }
        for Sight { action, before } in
            sights.iter().filter(|sight| verbs.contains(sight.action.verb().word()))
        {
            self.step.strike(&json!(action), before, met);
        }
    }
}
