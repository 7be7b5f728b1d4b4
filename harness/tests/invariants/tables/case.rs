//! Reads a table. A paragraph is a rule, a history with gaps, and rows that fill the gaps and give the verdict.

use std::collections::BTreeSet;

use schedcheck_models::*;
use schedcheck_reference::Fault;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

#[derive(Default)]
pub struct Case {
    pub line: usize,
    pub rule: String,
    pub verdict: String,
    pub cluster: Cluster,
    /// Patches of the cluster that the reference gets, and of its promises.
    pub really: Option<Value>,
    pub promises: Option<Value>,
    pub fault: Option<Fault>,
    pub lacks: Vec<Feature>,
    pub quirks: BTreeSet<String>,
    /// The excuses that must be counted, from `[by NAMES]` after the verdict.
    pub by: Vec<String>,
    /// The line on which its paragraph begins.
    pub paragraph: usize,
    /// How the ids of the invariants in the verdict begin. Empty: all.
    pub watch: Vec<String>,
    pub tell: Vec<String>,
    pub script: Vec<Cue>,
}

pub enum Cue {
    /// The reference must accept all its actions.
    Step(Step),
    /// The reference may refuse some.
    Partly(Step),
    /// The reference plays it, and the judge sees the result only with the next step.
    Unseen(Step),
    /// The judge gets this reply to each action, and the reference gets no action.
    Dropped(Step, Reply),
    Lie(Lie),
    Honest,
    Event(BackEndEvent),
    Complaint(Complaint),
}

/// It holds from the next step until [`Cue::Honest`].
pub enum Lie {
    /// A null patch hides the thing.
    View {
        kind: String,
        name: String,
        patch: Value,
    },
    Books {
        pointer: String,
        patch: Value,
    },
    /// Hides the back end's events that have all these words.
    Mute(Vec<String>),
}

fn yaml<T: DeserializeOwned>(text: &str) -> T {
    let options = serde_saphyr::options! { strict_booleans: true };
    serde_saphyr::from_str_with_options(text, options).unwrap_or_else(|error| panic!("`{text}`: {error}"))
}

fn map(inside: &str) -> Value {
    yaml(&format!("{{{inside}}}"))
}

pub fn merge(value: &mut Value, patch: &Value) {
    let (Some(fields), Some(changes)) = (value.as_object_mut(), patch.as_object()) else {
        return value.clone_from(patch);
    };
    for (key, change) in changes {
        match change {
            Value::Null => drop(fields.remove(key)),
            _ => merge(fields.entry(key).or_insert(Value::Null), change),
        }
    }
}

pub fn patched<T: Serialize + DeserializeOwned>(thing: &T, patch: &Value) -> T {
    let mut value = json!(thing);
    merge(&mut value, patch);
    serde_json::from_value(value).unwrap_or_else(|error| panic!("{patch}: {error}"))
}

impl Case {
    pub fn all_in(table: &str) -> Vec<Case> {
        let (mut cases, mut rule, mut history) = (Vec::new(), "", String::new());
        let mut paragraph = 0;
        for (line, text) in (1..).zip(table.lines()) {
            if let Some(words) = text.strip_prefix("# ") {
                (rule, history, paragraph) = (words, String::new(), line);
            } else if let Some((fillings, verdict)) = text.split_once("=>") {
                let (mut fillings, mut filled) = (fillings.split('|').map(str::trim), history.clone());
                for gap in ["$1", "$2", "$3", "$4"] {
                    filled = filled.replace(gap, fillings.next().unwrap_or_default());
                }
                let (verdict, by) = verdict.split_once(" [by ").unwrap_or((verdict, ""));
                let by = by.trim().trim_end_matches(']').split_whitespace().map(String::from).collect();
                let mut case = Case {
                    line,
                    paragraph,
                    by,
                    rule: rule.into(),
                    verdict: verdict.trim().into(),
                    ..Case::default()
                };
                case.read(&filled);
                cases.push(case);
            } else {
                history = format!("{history};{text}");
            }
        }
        cases
    }

    fn read(&mut self, history: &str) {
        let mut cluster = json!({"nodes": [{"names": "n[0-1]", "cpus": 2}]});
        for text in history.split(';').map(str::trim).filter(|text| !text.is_empty()) {
            let (head, rest) = text.split_once(':').map_or((text, ""), |(head, rest)| (head, rest.trim()));
            let words = || rest.split_whitespace().map(String::from).collect::<Vec<_>>();
            let view = |kind: &str, name: &[&str], patch| {
                Cue::Lie(Lie::View { kind: kind.into(), name: name.join(" "), patch })
            };
            match head.split(' ').collect::<Vec<_>>()[..] {
                ["cluster"] => merge(&mut cluster, &map(rest)),
                ["really"] => self.really = Some(map(rest)),
                ["promises"] => merge(self.promises.get_or_insert(json!({})), &map(rest)),
                ["fault"] => self.fault = Some(rest.parse().unwrap()),
                ["lacks"] => self.lacks.push(rest.parse().unwrap()),
                ["quirks"] => self.quirks.extend(words()),
                ["watch"] => self.watch = words(),
                ["tell"] => self.tell = words(),
                ["partly"] => self.script.push(Cue::Partly(yaml(rest))),
                ["unseen"] => self.script.push(Cue::Unseen(yaml(rest))),
                ["ignored"] => self.script.push(Cue::Dropped(yaml(rest), Reply::Accepted)),
                ["refused"] => self.script.push(Cue::Dropped(yaml(rest), Reply::Refused("no".into()))),
                ["show", kind, ref name @ ..] => self.script.push(view(kind, name, map(rest))),
                ["hide", kind, ref name @ ..] => self.script.push(view(kind, name, Value::Null)),
                ["books", at] => {
                    self.script.push(Cue::Lie(Lie::Books { pointer: at.into(), patch: yaml(rest) }))
                }
                ["mute"] => self.script.push(Cue::Lie(Lie::Mute(words()))),
                ["honest"] => self.script.push(Cue::Honest),
                ["event"] => self.script.push(Cue::Event(serde_json::from_value(map(rest)).unwrap())),
                ["complaint"] => self.script.push(Cue::Complaint(serde_json::from_value(map(rest)).unwrap())),
                _ => self.script.push(Cue::Step(yaml(text))),
            }
        }
        self.cluster = serde_json::from_value(cluster).unwrap_or_else(|error| panic!("{history}: {error}"));
        self.cluster.health_check = history.contains("health_check");
    }
}
