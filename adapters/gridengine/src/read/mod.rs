//! What Grid Engine's clients print, and the files that it writes for people to read.

pub mod files;
pub mod jobs;
pub mod queues;
pub mod xml;

use std::collections::BTreeMap;

/// The objects that `qconf` shows, each of which begins with the key `first`.
pub fn objects(text: &str, first: &str) -> Vec<BTreeMap<String, String>> {
    let mut objects: Vec<BTreeMap<_, _>> = Vec::new();
    for (key, value) in text.replace("\\\n", "").lines().filter_map(|line| line.split_once(' ')) {
        objects.extend((key == first).then(BTreeMap::new));
        objects.last_mut().and_then(|object| object.insert(key.into(), value.trim().into()));
    }
    objects
}

/// The items of a list in such an object.
pub fn items(list: &str) -> impl Iterator<Item = &str> {
    list.split([',', ' ']).filter(|item| !["", "NONE"].contains(item))
}

/// Consumables are shown as floating-point numbers.
pub fn amount(text: &str) -> Option<i128> {
    text.parse::<f64>().ok().map(|amount| amount.round() as i128)
}
