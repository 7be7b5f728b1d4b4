//! The allow-list of the cluster's own settings.
//!
//! Each value is parsed and written anew, so no text of the site's passes through.

use std::collections::HashMap;

use schedcheck_models::{Cluster, Counts, Feature, Features, PreemptBy, PreemptMode, SiteModel};

use super::conf::Conf;
use super::limits::MAX_NAMED;
use super::nodes::Inventory;
use super::notes::{NOT_MODELLED, Notes};
use super::partitions::Members;
use super::place::Result;
use super::setting::Settings;
use super::{billing, memory_rules, passed_on, preemption, priority, release, scheduler, select};

/// The site without its nodes and partitions. The latter get the rules that depend on it.
pub fn read(
    conf: &mut Conf,
    inventory: &Inventory,
    members: &mut [Members],
    notes: &mut Notes,
) -> Result<SiteModel> {
    let cluster = Cluster { licenses: licenses(conf, notes)?, ..Cluster::default() };
    billing::apply(conf, inventory, members, &cluster, notes)?;
    let (mut site, settings) =
        (SiteModel { cluster, unused: Features::new(), accounts: None }, &mut conf.settings);
    scheduler::read(settings, &mut site.cluster, notes)?;
    select::read(settings, inventory, &mut site, notes)?;
    memory_rules::apply(
        settings,
        members.iter_mut().map(|own| (&mut own.partition, own.memory)),
        &site,
        notes,
    )?;
    priority::read(settings, &mut site.cluster, notes)?;
    partition_factors(members, &mut site.cluster, notes);
    let modes = members.iter().map(|members| (members.partition.tier, members.preempt_mode));
    site.cluster.preempt = preemption::read(settings, modes.collect(), notes)?;
    drop_idle_grace(members, &site.cluster, notes);
    admission(settings, &mut site)?;
    passed_on::read(settings, &mut site.cluster, notes)?;
    database(settings, &mut site, notes);
    Ok(site)
}

/// Reads `name:count`, and a bare name for one. A sign that the release does not know is part of the name.
fn licenses(conf: &mut Conf, notes: &mut Notes) -> Result<Counts> {
    let Some(list) = conf.settings.take("Licenses") else { return Ok(Counts::new()) };
    if list.value.contains(char::is_whitespace) {
        notes.refused("a blank in Licenses", &list.place);
    }
    let mut signs = vec![':'];
    for (sign, span, setting) in [
        ('=', release::LICENSE_COUNT_AFTER_EQUALS, "a = in Licenses"),
        ('*', release::LICENSE_COUNT_AFTER_STAR, "a * in Licenses"),
    ] {
        signs.extend((list.value.contains(sign) && notes.is_read_as_in(span, setting)).then_some(sign));
    }
    let (mut counts, mut names) = (Counts::new(), HashMap::new());
    for (index, item) in
        list.items().flat_map(|item| item.split(';')).filter(|item| !item.is_empty()).enumerate()
    {
        if index == MAX_NAMED {
            return Err(list.error(format_args!("has more than {MAX_NAMED} names")));
        }
        let (name, count) = item.split_once(&signs[..]).unwrap_or((item, "1"));
        let count = count.parse::<i32>().ok().and_then(|count| u64::try_from(count).ok());
        let count = count.ok_or_else(|| list.error("must be a list such as matlab:10,ansys:2"))?;
        if count > 0 {
            let name = names.entry(name).or_insert_with(|| conf.name_or(name, "license", index, notes));
            *counts.entry(*name).or_default() += count;
        }
    }
    Ok(counts)
}

fn partition_factors(members: &[Members], cluster: &mut Cluster, notes: &mut Notes) {
    if !cluster.slurm.contains_key("PriorityWeightPartition") || !members.iter().any(|own| own.tier_is_factor)
    {
        return;
    }
    if members.iter().all(|own| own.tier_is_factor || own.partition.tier == 1) {
        cluster.slurm.insert("PriorityJobFactor".into(), "tier".into());
    } else {
        notes.left_out("partition Priority as a factor of priority", NOT_MODELLED);
    }
}

fn drop_idle_grace(members: &mut [Members], cluster: &Cluster, notes: &mut Notes) {
    if cluster.preempt.is_some_and(|it| it.by == PreemptBy::Partition && it.mode != PreemptMode::Suspend) {
        return;
    }
    for _ in members.iter_mut().filter_map(|members| members.partition.grace_time.take()) {
        notes
            .left_out("partition GraceTime", "has no effect unless partitions preempt, to requeue or cancel");
    }
}

fn admission(settings: &mut Settings, site: &mut SiteModel) -> Result<()> {
    let mut set = |key: &str, value: &str| drop(site.cluster.slurm.insert(key.into(), value.into()));
    match settings.take("EnforcePartLimits") {
        Some(enforce) if enforce.is("all") => set("EnforcePartLimits", "ALL"),
        // Every release reads this older spelling of ANY.
        Some(enforce) if enforce.is("any") || enforce.yes_or_no() == Ok(true) => {
            set("EnforcePartLimits", "YES")
        }
        Some(enforce) if enforce.yes_or_no().is_err() => {
            return Err(enforce.error("must be ALL, ANY or NO"));
        }
        _ => {}
    }
    match settings.take_number("MaxArraySize", u64::MAX)? {
        Some(0) => drop(site.unused.insert(Feature::Arrays)),
        Some(size) => set("MaxArraySize", &size.to_string()),
        None => {}
    }
    Ok(())
}

fn database(settings: &mut Settings, site: &mut SiteModel, notes: &mut Notes) {
    let storage = settings.take("AccountingStorageType");
    let takes_any_spelling = release::ANY_SPELLING_OF_NO_STORAGE.contains(&notes.release);
    let storage =
        storage.filter(|it| !(takes_any_spelling && it.value.to_ascii_lowercase().contains("none")));
    let has_database =
        storage.is_some_and(|storage| notes.plugin(&storage, "accounting_storage") == "slurmdbd");
    let by_qos = site.cluster.preempt.is_some_and(|preempt| preempt.by == PreemptBy::Qos);
    if !(has_database || site.cluster.priority.is_some() || by_qos) {
        site.unused.insert(Feature::Accounts);
    }
}
