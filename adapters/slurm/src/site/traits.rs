//! The features and the weight of a node.

use std::collections::{BTreeSet, HashMap};

use schedcheck_models::Name;

use super::conf::Conf;
use super::limits::MAX_FEATURES_OF_NODE;
use super::notes::{Notes, STAND_IN};
use super::place::Result;
use super::setting::{Setting, Settings};

/// Slurm lowers `INFINITE` to this.
const MOST_WEIGHT: u64 = u32::MAX as u64 - 1;

/// What tells nodes of one shape apart.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Traits {
    pub features: BTreeSet<Name>,
    pub weight: u32,
}

#[derive(Default)]
pub struct Table {
    /// Each once.
    pub all: Vec<Traits>,
    numbers: HashMap<Traits, usize>,
    stand_ins: HashMap<String, Name>,
}

impl Table {
    /// Returns the place in `all` of what one line declares.
    pub fn read(
        &mut self,
        features: Option<&Setting>,
        settings: &mut Settings,
        conf: &Conf,
        notes: &mut Notes,
    ) -> Result<usize> {
        if let Some(list) = features.filter(|list| list.items().count() > MAX_FEATURES_OF_NODE) {
            return Err(list.error(format_args!("has more than {MAX_FEATURES_OF_NODE} names")));
        }
        let words = features.into_iter().flat_map(Setting::items);
        let features =
            words.map(|word| conf.public(word).unwrap_or_else(|| self.stand_in(word, notes))).collect();
        let weight = settings.take_number("Weight", u64::MAX)?.unwrap_or(1).min(MOST_WEIGHT) as u32;
        Ok(*self.numbers.entry(Traits { features, weight }).or_insert_with_key(|traits| {
            self.all.push(traits.clone());
            self.all.len() - 1
        }))
    }

    /// One note serves all, because some sites give each node its own name as a feature.
    fn stand_in(&mut self, word: &str, notes: &mut Notes) -> Name {
        notes.overridden("each feature.N", STAND_IN);
        let number = self.stand_ins.len() + 1;
        *self.stand_ins.entry(word.into()).or_insert_with(|| Name::new(&format!("feature.{number}")))
    }
}
