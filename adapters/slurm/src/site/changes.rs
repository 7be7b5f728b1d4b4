//! The settings in which two configurations differ, and whether each reaches the cluster of a run.

use std::collections::BTreeSet;
use std::rc::Rc;

use schedcheck_models::{Bearing, SettingChange, SiteModel};

use super::conf::{Conf, Record};
use super::notes::{Notes, is_plumbing};
use super::release::Release;
use super::scheduler;
use super::setting::{Setting, Settings};

/// Each change costs two imports. Any more are named together, as not shown.
const MOST_CHANGES: usize = 200;
/// Their options are compared one by one, as some reach the cluster and some do not.
const LISTS: [&str; 9] = [
    "SchedulerParameters",
    "PreemptParameters",
    "SelectTypeParameters",
    "PriorityFlags",
    "PriorityWeightTRES",
    "PreemptMode",
    "AccountingStorageEnforce",
    "TRESBillingWeights",
    "Licenses",
];

/// Beside those of the scheduler, the options that may be named. Any other could be the site's own word.
const OPTIONS: &str = "CPU Mem Node GRES/gpu CR_CPU CR_Core CR_Socket CR_CPU_Memory CR_Core_Memory CR_Socket_Memory
    CR_LLN CR_Pack_Nodes CR_ONE_TASK_PER_CORE CALCULATE_RUNNING DEPTH_OBLIVIOUS FAIR_TREE NO_FAIR_TREE MAX_TRES
    ACCRUE_ALWAYS SMALL_RELATIVE_TO_TIME OFF CANCEL REQUEUE SUSPEND GANG WITHIN associations limits qos safe
    youngest_first strict_order reorder_count";

type Lines = fn(&mut Conf) -> &mut Vec<Record>;

const LINES: [(&str, &str, Lines); 4] = [
    ("NodeName lines", "node ", |conf| &mut conf.nodes),
    ("NodeSet lines", "node set ", |conf| &mut conf.node_sets),
    ("gres.conf", "gres.conf ", |conf| &mut conf.gres),
    ("topology.conf", "topology.conf ", |conf| &mut conf.switches),
];

/// One thing that can be taken from one configuration into the other.
enum Part {
    /// Of a partition or, without one, of the cluster; with an option's name, only that option.
    Setting {
        partition: Option<Rc<str>>,
        key: &'static str,
        option: Option<String>,
    },
    Partition(Rc<str>),
    /// One key of all the lines, or the lines themselves.
    Lines(usize, Option<&'static str>),
}

fn value<'a>(settings: &'a Settings, key: &str) -> Option<&'a str> {
    settings.0.get(key).map(|setting| &*setting.value)
}

fn name_of(option: &str) -> String {
    option.rsplit_once('=').or(option.rsplit_once(':')).map_or(option, |own| own.0).to_ascii_lowercase()
}

fn option<'a>(settings: &'a Settings, key: &str, name: &str) -> Option<&'a str> {
    settings.0.get(key)?.items().find(|item| name_of(item) == name)
}

fn differing_keys(old: &Settings, new: &Settings) -> BTreeSet<&'static str> {
    old.0.keys().chain(new.0.keys()).copied().filter(|key| value(old, key) != value(new, key)).collect()
}

fn settings_of<'a>(conf: &'a Conf, partition: &Option<Rc<str>>) -> Option<&'a Settings> {
    let Some(name) = partition else { return Some(&conf.settings) };
    conf.partitions.iter().find(|own| own.head.value == *name).map(|own| &own.settings)
}

fn differing_parts(old: &mut Conf, new: &mut Conf) -> Vec<Part> {
    let mut parts = Vec::new();
    let names = old.partitions.iter().chain(&new.partitions).map(|own| Some(own.head.value.clone()));
    for partition in BTreeSet::from_iter(names.chain([None])) {
        let Some(both) = settings_of(old, &partition).zip(settings_of(new, &partition)) else {
            parts.extend(partition.map(Part::Partition));
            continue;
        };
        for key in differing_keys(both.0, both.1) {
            let part = |option| Part::Setting { partition: partition.clone(), key, option };
            let items = [both.0, both.1].into_iter().flat_map(|own| own.0.get(key)).flat_map(Setting::items);
            let differs = |name: &String| option(both.0, key, name) != option(both.1, key, name);
            match LISTS.contains(&key) {
                true => parts.extend(
                    BTreeSet::from_iter(items.map(name_of)).into_iter().filter(differs).map(Some).map(part),
                ),
                false => parts.push(part(None)),
            }
        }
    }
    for (place, (.., lines)) in LINES.iter().enumerate() {
        let (old, new) = (lines(old), lines(new));
        if old.iter().map(|own| &own.head.value).eq(new.iter().map(|own| &own.head.value)) {
            let keys =
                old.iter().zip(&*new).flat_map(|(old, new)| differing_keys(&old.settings, &new.settings));
            parts.extend(BTreeSet::from_iter(keys).into_iter().map(|key| Part::Lines(place, Some(key))));
        } else {
            parts.push(Part::Lines(place, None));
        }
    }
    parts
}

fn copy(into: &mut Settings, from: &Settings, key: &'static str, name: Option<&str>) {
    let own = into.0.remove(key);
    let Some(name) = name else {
        return into.0.extend(from.0.get(key).map(|setting| (key, setting.clone())));
    };
    let others = own.iter().flat_map(Setting::items).filter(|item| name_of(item) != name);
    let value = Vec::from_iter(others.chain(option(from, key, name))).join(",").into();
    into.0.extend(own.as_ref().or(from.0.get(key)).map(|any| (key, Setting { value, ..any.clone() })));
}

/// Only what cannot be a host, a path or a password.
fn shown(value: Option<&str>) -> String {
    let is_number = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit() || b":-".contains(&byte));
    match value {
        None => "unset".into(),
        Some(text) if !text.is_empty() && text.len() <= 16 && is_number(text) => text.into(),
        Some(_) => "set".into(),
    }
}

impl Part {
    /// `base` with this part as `other` has it.
    fn taken(&self, base: &Conf, other: &mut Conf) -> Conf {
        let mut conf = base.clone();
        match self {
            Part::Setting { partition, key, option } => {
                let own = conf.partitions.iter_mut().find(|own| Some(&own.head.value) == partition.as_ref());
                let into = own.map_or(&mut conf.settings, |own| &mut own.settings);
                settings_of(other, partition)
                    .into_iter()
                    .for_each(|from| copy(into, from, key, option.as_deref()));
            }
            Part::Partition(name) => {
                conf.partitions.retain(|own| own.head.value != *name);
                conf.partitions.extend(other.partitions.iter().find(|own| own.head.value == *name).cloned());
            }
            Part::Lines(place, None) => LINES[*place].2(&mut conf).clone_from(LINES[*place].2(other)),
            Part::Lines(place, Some(key)) => {
                for (into, from) in LINES[*place].2(&mut conf).iter_mut().zip(LINES[*place].2(other)) {
                    copy(&mut into.settings, &from.settings, key, None);
                }
            }
        }
        conf
    }

    fn described(&self, old: &Conf, new: &Conf) -> SettingChange {
        let notes = &mut Notes::new(Release::NEWEST);
        let mut partition = |name: &Rc<str>| {
            let place = |conf: &Conf| conf.partitions.iter().position(|own| own.head.value == *name);
            let (conf, place) = place(new).map_or((old, place(old).unwrap_or(0)), |place| (new, place));
            format!("partition {}", conf.name_or(name, "partition", place, notes))
        };
        let (setting, values, is_plumbing) = match self {
            Part::Setting { partition: owner, key, option: name } => {
                let (prefix, kind) =
                    owner.as_ref().map_or((String::new(), ""), |own| (partition(own) + " ", "partition "));
                let named = name.as_deref().map(|name| {
                    let name = scheduler::known_option(name)
                        .or(OPTIONS.split_whitespace().find(|own| own.eq_ignore_ascii_case(name)));
                    name.map_or(" (an option)".into(), |name| format!(" {name}"))
                });
                let values = [old, new].map(|conf| {
                    let settings = settings_of(conf, owner)?;
                    let Some(name) = name else { return value(settings, key) };
                    option(settings, key, name).map(|item| item.get(name.len() + 1..).unwrap_or_default())
                });
                let is_plumbing = is_plumbing(key, kind);
                (
                    format!("{prefix}{key}{}", named.unwrap_or_default()),
                    Some(values).filter(|_| !is_plumbing),
                    is_plumbing,
                )
            }
            Part::Partition(name) => (
                partition(name),
                Some([old, new].map(|conf| settings_of(conf, &Some(name.clone())).map(|_| ""))),
                false,
            ),
            Part::Lines(place, None) => (LINES[*place].0.into(), None, false),
            Part::Lines(place, Some(key)) => {
                (format!("{}{key}", LINES[*place].1), None, is_plumbing(key, LINES[*place].1))
            }
        };
        let values = values.map(|both| both.map(shown)).filter(|[old, new]| old != new);
        SettingChange { setting, values, bearing: if is_plumbing { Bearing::None } else { Bearing::Hidden } }
    }
}

/// `seen` imports a configuration, and returns what a run has of it. A change is played if the run differs by it
/// alone: added to the old configuration, or taken from the new.
pub fn between<T: PartialEq>(
    mut old: Conf,
    mut new: Conf,
    import: impl Fn(Conf) -> Option<SiteModel>,
    seen: impl Fn(&SiteModel) -> T,
) -> Vec<SettingChange> {
    let run_of = |conf: Conf| import(conf).as_ref().map(&seen);
    let (before, after, parts) =
        (run_of(old.clone()), run_of(new.clone()), differing_parts(&mut old, &mut new));
    let more = parts.len().checked_sub(MOST_CHANGES).filter(|&more| more > 0);
    let change = |part: &Part| {
        let change = part.described(&old, &new);
        // A part that makes no cluster by itself is read, and so is part of what tells the two apart.
        let is_played = change.bearing == Bearing::Hidden
            && before != after
            && (run_of(part.taken(&old, &mut new)) != before || run_of(part.taken(&new, &mut old)) != after);
        if is_played { SettingChange { bearing: Bearing::Played, ..change } } else { change }
    };
    let hidden = |setting| SettingChange { setting, values: None, bearing: Bearing::Hidden };
    let mut changes = Vec::from_iter(parts.iter().take(MOST_CHANGES).map(change));
    changes.extend(more.map(|more| hidden(format!("{more} more settings, which were not tried"))));
    changes.extend(
        (old.unknown != new.unknown)
            .then(|| hidden("topology.yaml, or a key that schedcheck does not know".into())),
    );
    changes.sort_by_key(|change| change.bearing);
    changes
}
