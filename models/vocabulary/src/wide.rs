//! 64-bit counts that survive a reader whose numbers are doubles, such as JavaScript's.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::marker::PhantomData;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Name;
use super::spelling::{ParseError, Scalar};

/// Written as a number up to [`Count::MAX_NUMBER`] and as decimal text above it. Either form is read.
pub struct Count(u64);

impl Count {
    /// Up to here, a double holds every whole number and tells it from the next.
    pub const MAX_NUMBER: u64 = (1 << 53) - 1;
}

impl Serialize for Count {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.0 <= Count::MAX_NUMBER {
            serializer.serialize_u64(self.0)
        } else {
            serializer.collect_str(&self.0)
        }
    }
}

impl<'de> Deserialize<'de> for Count {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Scalar("a count", |text| {
            // In YAML, a leading zero may mean octal.
            text.parse().ok().filter(|count: &u64| count.to_string() == text).map(Count).ok_or_else(|| {
                let cure = format!("use a whole number from 0 to {}, without leading zeros", u64::MAX);
                ParseError::new(text, "a count", cure)
            })
        }))
    }
}

impl JsonSchema for Count {
    fn schema_name() -> Cow<'static, str> {
        "Count".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "description": "A whole number below 2^64. From 2^53 up it is written as text, which no JSON reader rounds.",
            "type": ["integer", "string"],
            "minimum": 0,
            "pattern": "^[0-9]{1,20}$",
        })
    }
}

/// A field's type that holds `u64`s, and its twin that holds [`Count`]s.
pub trait Counted {
    type Twin: Serialize + for<'de> Deserialize<'de> + JsonSchema;

    fn to_twin(&self) -> Self::Twin;
    fn from_twin(twin: Self::Twin) -> Self;
}

impl Counted for u64 {
    type Twin = Count;

    fn to_twin(&self) -> Count {
        Count(*self)
    }

    fn from_twin(twin: Count) -> u64 {
        twin.0
    }
}

impl<T: Counted> Counted for Option<T> {
    type Twin = Option<T::Twin>;

    fn to_twin(&self) -> Self::Twin {
        self.as_ref().map(T::to_twin)
    }

    fn from_twin(twin: Self::Twin) -> Self {
        twin.map(T::from_twin)
    }
}

impl Counted for BTreeMap<Name, u64> {
    type Twin = BTreeMap<Name, Count>;

    fn to_twin(&self) -> Self::Twin {
        self.iter().map(|(key, count)| (*key, Count(*count))).collect()
    }

    fn from_twin(twin: Self::Twin) -> Self {
        twin.into_iter().map(|(key, count)| (key, count.0)).collect()
    }
}

/// For `#[serde(with = "Wide::<TYPE>")]` on each field whose type holds a `u64`.
pub struct Wide<T>(PhantomData<T>);

impl<T: Counted> Wide<T> {
    pub fn serialize<S: Serializer>(value: &T, serializer: S) -> Result<S::Ok, S::Error> {
        value.to_twin().serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
        T::Twin::deserialize(deserializer).map(T::from_twin)
    }
}

impl<T: Counted> JsonSchema for Wide<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        T::Twin::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        generator.subschema_for::<T::Twin>()
    }
}
