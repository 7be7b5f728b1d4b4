//! Saves times as plain numbers, because their spelling ends at `Seconds::MAX` and a job's end may not.

use schedcheck_models::Seconds;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub fn serialize<S: Serializer>(time: &Seconds, serializer: S) -> Result<S::Ok, S::Error> {
    time.0.serialize(serializer)
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Seconds, D::Error> {
    u64::deserialize(deserializer).map(Seconds)
}

pub mod optional {
    use super::{Deserialize, Deserializer, Seconds, Serialize, Serializer};

    pub fn serialize<S: Serializer>(time: &Option<Seconds>, serializer: S) -> Result<S::Ok, S::Error> {
        time.map(|time| time.0).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Seconds>, D::Error> {
        Ok(Option::deserialize(deserializer)?.map(Seconds))
    }
}
