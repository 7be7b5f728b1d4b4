//! A cluster and the steps that are played on it.

use std::fmt;
use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::de::{self, DeserializeSeed, EnumAccess, IntoDeserializer, VariantAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Verb;
use super::spelling::is_default;
use super::units::time_limit;
use super::{
    Action, Cluster, ExpectBuffer, ExpectPool, ExpectedBlocks, Hostlist, JobState, Name, NodeState, Seconds,
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Scenario {
    pub schema: u32,
    #[serde(default)]
    pub name: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub about: String,
    /// It is played again as this twin, and the two plays must agree.
    #[serde(default, skip_serializing_if = "is_default")]
    pub twin: Option<super::Twin>,
    /// The checks of your own without which it cannot pass, such as `custom.gpus`. Only `--check` runs one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub checks: Vec<String>,
    /// What its expectations rest on. It is unsupported on a target that lacks one of these.
    #[serde(default, skip_serializing_if = "is_default")]
    pub needs: Vec<super::Detail>,
    pub cluster: Cluster,
    pub steps: Vec<Step>,
}

impl Scenario {
    pub const SCHEMA: u32 = 1;

    /// It has no name yet.
    pub fn new(cluster: Cluster, steps: Vec<Step>) -> Scenario {
        let (name, about, twin, checks, needs) = Default::default();
        Scenario { schema: Scenario::SCHEMA, name, about, twin, checks, needs, cluster, steps }
    }
}

#[derive(Debug, Clone, PartialEq, JsonSchema)]
#[schemars(rename_all = "snake_case")]
pub enum Step {
    /// Several actions before one scheduling pass.
    Together(Vec<Action>),
    Advance(Seconds),
    At(Seconds),
    Expect(Box<Expect>),
    #[schemars(untagged)]
    Do(Action),
}

impl Step {
    pub fn actions(&self) -> &[Action] {
        match self {
            Step::Do(action) => std::slice::from_ref(action),
            Step::Together(actions) => actions,
            _ => &[],
        }
    }
}

/// An extra check of the last observation. It names at most one job, node or reservation.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Expect {
    /// Whether the target accepted every action of the last step that had any.
    #[serde(skip_serializing_if = "is_default")]
    pub accepted: Option<bool>,
    #[serde(skip_serializing_if = "is_default")]
    pub job: Option<Name>,
    #[serde(skip_serializing_if = "is_default")]
    pub node: Option<Name>,
    #[serde(skip_serializing_if = "is_default")]
    pub reservation: Option<Name>,
    #[serde(skip_serializing_if = "is_default")]
    pub state: Option<ExpectedState>,
    /// Of a job or a reservation. For a waiting job, its expected start.
    #[serde(skip_serializing_if = "is_default")]
    pub start: Option<Seconds>,
    /// A job has started by then or, if it waits, is expected to.
    #[serde(skip_serializing_if = "is_default")]
    pub latest_start: Option<Seconds>,
    /// Why a job waits, in the scheduler's own words.
    #[serde(skip_serializing_if = "is_default")]
    pub reason: Option<String>,
    /// Of a job or a reservation, in any order. For a waiting job, its planned nodes.
    #[serde(skip_serializing_if = "is_default")]
    pub nodes: Option<Hostlist>,
    #[serde(skip_serializing_if = "is_default", deserialize_with = "time_limit")]
    pub limit: Option<Seconds>,
    #[serde(skip_serializing_if = "is_default")]
    pub partition: Option<Name>,
    /// Of a Blue Gene. It stands alone.
    #[serde(skip_serializing_if = "is_default")]
    pub blocks: Option<ExpectedBlocks>,
    #[serde(skip_serializing_if = "is_default")]
    pub buffer: Option<ExpectBuffer>,
    #[serde(skip_serializing_if = "is_default")]
    pub pool: Option<ExpectPool>,
    /// Figures of the accounting database.
    #[serde(skip_serializing_if = "is_default")]
    pub books: Option<super::ExpectBooks>,
}

/// A job's or a node's state; `held`, `cleaning`, `drain` or `completing` for those flags; or `gone`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ExpectedState {
    Job(JobState),
    Node(NodeState),
    Held,
    Cleaning,
    Drain,
    Gone,
}

impl ExpectedState {
    pub fn all() -> impl Iterator<Item = ExpectedState> {
        let jobs = JobState::ALL.iter().copied().map(ExpectedState::Job);
        let nodes = NodeState::ALL.iter().copied().map(ExpectedState::Node);
        jobs.chain(nodes).chain([
            ExpectedState::Held,
            ExpectedState::Cleaning,
            ExpectedState::Drain,
            ExpectedState::Gone,
        ])
    }
}

impl fmt::Display for ExpectedState {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            ExpectedState::Job(state) => state.word(),
            ExpectedState::Node(state) => state.word(),
            ExpectedState::Held => "held",
            ExpectedState::Cleaning => "cleaning",
            ExpectedState::Drain => "drain",
            ExpectedState::Gone => "gone",
        })
    }
}

impl std::str::FromStr for ExpectedState {
    type Err = super::ParseError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let wanted = text.trim().to_ascii_lowercase().replace('_', "-");
        Self::all().find(|state| state.to_string() == wanted).ok_or_else(|| {
            let known: Vec<String> = Self::all().map(|state| state.to_string()).collect();
            super::ParseError::new(text, "a state", super::hint::hint(text, &known))
        })
    }
}

super::spelling::spelled!(ExpectedState, "a state", deserialize_str);

impl Serialize for Step {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Step::Do(action) => action.serialize(serializer),
            Step::Together(actions) => serializer.serialize_newtype_variant("Step", 1, "together", actions),
            Step::Advance(length) => serializer.serialize_newtype_variant("Step", 2, "advance", length),
            Step::At(time) => serializer.serialize_newtype_variant("Step", 3, "at", time),
            Step::Expect(expect) => serializer.serialize_newtype_variant("Step", 4, "expect", expect),
        }
    }
}

static STEP_KEYS: LazyLock<Vec<&str>> = LazyLock::new(|| {
    Verb::ALL.iter().map(|verb| verb.word()).chain(["together", "advance", "at", "expect"]).collect()
});

/// An enum whose key has been read already. Unlike an untagged enum, it keeps the reader's positions.
struct Keyed<V>(String, V);

impl<'de, V: VariantAccess<'de>> EnumAccess<'de> for Keyed<V> {
    type Error = V::Error;
    type Variant = V;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, V), V::Error> {
        Ok((seed.deserialize(self.0.into_deserializer())?, self.1))
    }
}

impl<'de> Deserialize<'de> for Step {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct OneKey;

        impl<'de> Visitor<'de> for OneKey {
            type Value = Step;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a step: a map with one key, or a bare word")
            }

            fn visit_enum<A: EnumAccess<'de>>(self, step: A) -> Result<Step, A::Error> {
                let (key, value): (String, _) = step.variant()?;
                match key.as_str() {
                    "together" => value.newtype_variant().map(Step::Together),
                    "advance" => value.newtype_variant().map(Step::Advance),
                    "at" => value.newtype_variant().map(Step::At),
                    "expect" => value.newtype_variant().map(Step::Expect),
                    verb if STEP_KEYS.contains(&verb) => {
                        Action::deserialize(de::value::EnumAccessDeserializer::new(Keyed(key, value)))
                            .map(Step::Do)
                    }
                    unknown => Err(de::Error::unknown_variant(unknown, &STEP_KEYS)),
                }
            }
        }

        deserializer.deserialize_enum("Step", &STEP_KEYS, OneKey)
    }
}
