//! What may take the place of a setting that a release rejects.

use super::blame::{holds_item, words};
use crate::site::{AsWritten, Pair, StandIn};

/// Plugins and options, each with its successor.
const ITEMS: [(&str, &str); 8] = [
    ("select/cons_res", "select/cons_tres"),
    ("select/cray", "select/cons_tres"),
    ("select/cray_aries", "select/cons_tres"),
    ("select/serial", "select/cons_tres"),
    ("priority/multifactor2", "priority/multifactor"),
    ("preempt/job_prio", "preempt/qos"),
    ("max_job_bf", "bf_max_job_test"),
    ("preempt_reorder_count", "reorder_count"),
];
/// Keys, each with its successor and the value that it then has, if that is another.
const KEYS: [(&str, &str, Option<&str>); 4] = [
    ("AccountingStoreJobComment", "AccountingStoreFlags", Some("job_comment")),
    ("Shared", "OverSubscribe", None),
    ("Priority", "PriorityTier", None),
    ("Procs", "CPUs", None),
];

pub fn spelled(pair: &Pair) -> String {
    if pair.stand_in.is_some_and(|own| own != StandIn::Own || pair.value.is_empty()) {
        pair.key.clone()
    } else {
        format!("{}={}", pair.key, pair.value)
    }
}

/// The nearest first: a successor, a list without one of its items, and last nothing at all.
pub fn candidates(pair: &Pair, messages: &[String]) -> Vec<Option<Pair>> {
    let with = |items: Vec<String>| Pair { value: items.join(","), ..pair.clone() };
    let succeeded = |item: &str| {
        let name = item.split('=').next().unwrap_or_default();
        let row = ITEMS.iter().find(|(old, _)| old.eq_ignore_ascii_case(name));
        row.map_or(item.into(), |(_, new)| format!("{new}{}", &item[name.len()..]))
    };
    let mut all = vec![with(pair.items().map(succeeded).collect())];
    all.extend(KEYS.iter().filter(|(old, ..)| *old == pair.key).map(|(_, key, value)| Pair {
        key: key.to_string(),
        value: value.unwrap_or(&pair.value).into(),
        ..pair.clone()
    }));
    let (words, mut items) = (words(&messages.join(" ")), Vec::from_iter(pair.items()));
    items.sort_by_key(|item| !holds_item(&words, item));
    let without = |item: &&str| with(pair.items().filter(|own| own != item).map(String::from).collect());
    all.extend(items.iter().take(16).map(without));
    let is_same = |own: &Pair| own.key == pair.key && own.items().eq(pair.items());
    all.retain(|own| !own.value.is_empty() && !is_same(own));
    all.into_iter().map(Some).chain([None]).collect()
}

/// The setting and what takes its place, each without the items that both have.
pub fn difference(pair: &Pair, instead: Option<&Pair>) -> (Pair, Option<Pair>) {
    let Some(instead) = instead.filter(|own| own.key == pair.key) else {
        return (pair.clone(), instead.cloned());
    };
    let only_of = |own: &Pair, other: &Pair| {
        let items = own.items().filter(|item| other.items().all(|it| it != *item));
        Pair { value: Vec::from_iter(items).join(","), ..own.clone() }
    };
    (only_of(pair, instead), Some(only_of(instead, pair)).filter(|own| !own.value.is_empty()))
}

/// Wherever the setting stands; with `any_value`, wherever its key does. A line goes with the key that heads it.
pub fn changed(written: &AsWritten, pair: &Pair, instead: Option<&Pair>, any_value: bool) -> AsWritten {
    let is_it = |own: &Pair| own.key == pair.key && (any_value || own.value == pair.value);
    let mut changed = written.clone();
    for row in &mut changed.rows {
        if instead.is_none() && row.head().is_some_and(is_it) {
            row.pairs.clear();
        }
        row.pairs.retain(|own| instead.is_some() || !is_it(own));
        for (own, instead) in row.pairs.iter_mut().filter(|own| is_it(own)).zip(instead.into_iter().cycle()) {
            own.key.clone_from(&instead.key);
            if instead.value != pair.value {
                own.value.clone_from(&instead.value);
            }
        }
    }
    changed
}
