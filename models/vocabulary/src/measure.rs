//! What can be counted, limited and billed.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::{DeserializeSeed, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::spelling::{ParseError, Scalar, spelled};
use super::{Bytes, Count, Counted, Gpus, Name};

/// A quantity that is counted, and can be limited, for a [`Scope`](super::Scope).
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Measure {
    /// Jobs that run or are suspended.
    Jobs,
    /// Jobs that wait, run or are suspended. A submission past the limit is refused.
    Submitted,
    /// Waiting jobs whose priority grows with age.
    Accruing,
    /// CPUs given to jobs that run or are suspended. The measures from `Nodes` on count those jobs too.
    Cpus,
    /// Over running jobs: CPUs times the minutes left to the limit, times the usage factor.
    RunMinutes,
    /// A node counts once, however many of the jobs are on it.
    Nodes,
    /// In mebibytes.
    Memory,
    Billing,
    /// `gpu` counts every type of it, and `gpu:a100` one.
    Gres(Name),
    License(Name),
}

impl Measure {
    /// Those that a target with accounts counts even where nothing limits them.
    pub const BASIC: [Measure; 5] =
        [Measure::Jobs, Measure::Submitted, Measure::Accruing, Measure::Cpus, Measure::RunMinutes];

    const WORDS: [(&str, Measure); 8] = [
        ("jobs", Measure::Jobs),
        ("submitted", Measure::Submitted),
        ("accruing", Measure::Accruing),
        ("cpus", Measure::Cpus),
        ("run-minutes", Measure::RunMinutes),
        ("nodes", Measure::Nodes),
        ("memory", Measure::Memory),
        ("billing", Measure::Billing),
    ];

    /// All but those that have a name in them.
    pub fn words() -> impl Iterator<Item = &'static str> {
        Measure::WORDS.map(|(word, _)| word).into_iter().chain(["gpus"])
    }

    /// Its place in [`Measure::BASIC`].
    #[inline]
    pub fn basic(self) -> Option<usize> {
        Measure::BASIC.iter().position(|&own| own == self)
    }

    /// Whether it is a trackable resource: an amount that one job is given.
    pub fn is_tres(self) -> bool {
        self == Measure::Cpus || self.basic().is_none()
    }
}

impl FromStr for Measure {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let (word, name) = text.trim().split_once('/').unwrap_or((text.trim(), ""));
        match (word.to_ascii_lowercase().replace('_', "-").as_str(), name) {
            ("gpus", "") => Some(Measure::Gres(Gpus::name())),
            (word, "") => Measure::WORDS.iter().find(|(own, _)| *own == word).map(|&(_, measure)| measure),
            ("gres", name) => Some(Measure::Gres(name.parse()?)),
            ("license", name) => Some(Measure::License(name.parse()?)),
            _ => None,
        }
        .ok_or_else(|| {
            let words = Vec::from_iter(Measure::words().chain(["gres/NAME", "license/NAME"]));
            ParseError::new(text, "a limit", super::hint::hint(text, &words))
        })
    }
}

impl fmt::Display for Measure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Measure::Gres(name) if name == Gpus::name() => f.pad("gpus"),
            Measure::Gres(name) => write!(f, "gres/{name}"),
            Measure::License(name) => write!(f, "license/{name}"),
            _ => f.pad(Measure::WORDS.iter().find(|(_, own)| own == self).map_or("", |(word, _)| word)),
        }
    }
}

spelled!(
    Measure,
    "jobs, submitted, accruing, cpus, run-minutes, nodes, memory, billing, gpus, gres/NAME or license/NAME",
    deserialize_str
);

/// As in Slurm, a limit of the partition's QOS overrides the job's QOS's limit on the same measure,
/// which overrides the account's.
pub type Limits = BTreeMap<Measure, u64>;

/// Limits as a file has them, where memory may have a unit.
#[derive(Serialize)]
pub struct WrittenLimits(BTreeMap<Measure, Count>);

impl Counted for Limits {
    type Twin = WrittenLimits;

    fn to_twin(&self) -> WrittenLimits {
        WrittenLimits(self.iter().map(|(measure, count)| (*measure, count.to_twin())).collect())
    }

    fn from_twin(twin: WrittenLimits) -> Limits {
        twin.0.into_iter().map(|(measure, count)| (measure, u64::from_twin(count))).collect()
    }
}

struct Mebibytes;

impl<'de> DeserializeSeed<'de> for Mebibytes {
    type Value = u64;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<u64, D::Error> {
        deserializer.deserialize_any(Scalar("a size such as 512M or 16G", |text| {
            text.parse().or_else(|_| match text.parse()? {
                Bytes(bytes) if bytes % (1 << 20) == 0 => Ok(bytes >> 20),
                _ => Err(ParseError::new(text, "a limit on memory", "use whole mebibytes")),
            })
        }))
    }
}

impl<'de> Deserialize<'de> for WrittenLimits {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Entries;

        impl<'de> Visitor<'de> for Entries {
            type Value = WrittenLimits;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a map")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<WrittenLimits, A::Error> {
                let mut limits = BTreeMap::new();
                while let Some(measure) = map.next_key()? {
                    let count = match measure {
                        Measure::Memory => map.next_value_seed(Mebibytes)?.to_twin(),
                        _ => map.next_value()?,
                    };
                    if limits.insert(measure, count).is_some() {
                        return Err(serde::de::Error::custom(format!("`{measure}` is there twice")));
                    }
                }
                Ok(WrittenLimits(limits))
            }
        }

        deserializer.deserialize_map(Entries)
    }
}

impl JsonSchema for WrittenLimits {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Limits".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        BTreeMap::<Measure, Count>::json_schema(generator)
    }
}
