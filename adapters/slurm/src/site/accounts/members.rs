//! Which QOS each user may name in each account, and what the users of an account have in common.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use schedcheck_models::{Association, Name, Qos};

use super::aliases::Aliases;
use super::database::{Database, Member, ROOT};
use super::rules::OF_MEMBERSHIP;
use super::values::{SHARES_OF_PARENT, Value, Values, names};
use crate::site::notes::Notes;

const OF_SINGLE_USERS: &str =
    "can change a schedule, but the users of one account have the same shares and limits in a run";

/// The default comes first. A list replaces the inherited one, unless its names have signs.
fn usable_qos(database: &Database, member: &Member, aliases: &Aliases) -> Vec<Name> {
    let above = database.lineage(member.account).map(|place| &database.accounts[place].values);
    let holders = Vec::from_iter([&member.values].into_iter().chain(above));
    let (mut usable, mut default) = (BTreeSet::from([Qos::default_name()]), Qos::default_name());
    for values in holders.into_iter().rev() {
        let alias = |name: &String| aliases.qos.get(name.trim_start_matches(['+', '-'])).copied();
        if names(values, "QOS").iter().any(|name| !name.starts_with(['+', '-'])) {
            usable.clear();
        }
        for (name, qos) in names(values, "QOS").iter().filter_map(|name| Some((name, alias(name)?))) {
            _ = if name.starts_with('-') { usable.remove(&qos) } else { usable.insert(qos) };
        }
        default = names(values, "DefaultQOS").first().and_then(alias).unwrap_or(default);
    }
    let first = (usable.remove(&default) || usable.is_empty()).then_some(default);
    first.into_iter().chain(usable).collect()
}

/// One for each user of each account. Slurm's own user has one only if `has_jobs` says so.
pub fn associations(database: &Database, aliases: &Aliases, has_jobs: bool) -> Vec<Association> {
    let (mut seen, mut lists) = (BTreeSet::new(), HashMap::<Vec<Name>, Arc<[Name]>>::new());
    let members = database.members.iter().filter(|own| has_jobs || own.user != ROOT);
    let association = |member: &Member| {
        let qos = lists.entry(usable_qos(database, member, aliases)).or_insert_with_key(|own| own[..].into());
        let (user, account) = (aliases.users[&member.user], aliases.accounts[member.account]);
        Association { user, account, qos: qos.clone() }
    };
    members.filter(|own| seen.insert((&own.user, own.account))).map(association).collect()
}

/// By account: the limits that all its users have alike. What else they have is noted.
pub fn common_values(database: &Database, notes: &mut Notes) -> BTreeMap<usize, Values> {
    let parents = BTreeSet::from_iter(database.accounts.iter().filter_map(|own| own.parent));
    let mut by_account: BTreeMap<usize, Vec<&Values>> = BTreeMap::new();
    for member in database.members.iter().filter(|own| own.user != ROOT) {
        by_account.entry(member.account).or_default().push(&member.values);
        if member.values.contains_key("Partition") {
            notes.left_out(
                "user Partition",
                "can change a schedule, but a user may use every partition in a run",
            );
        }
    }
    let mut common = |(account, all): (usize, Vec<&Values>)| {
        let mut values = Values::new();
        let keys = BTreeSet::from_iter(all.iter().flat_map(|own| own.keys().copied()));
        for key in keys.into_iter().filter(|key| !OF_MEMBERSHIP.contains(key)) {
            let usual = (key == "Fairshare").then_some(&Value::Count(1));
            let value = all[0].get(key).or(usual);
            let is_alike = all.iter().all(|own| own.get(key).or(usual) == value);
            // The accounts below would inherit a limit, and their shares vie with those of the users.
            let is_taken = is_alike && (!parents.contains(&account) || value == usual);
            if key == "Fairshare" && value == Some(&Value::Count(SHARES_OF_PARENT)) && all.len() > 1 {
                let why = "can change a schedule: in a run, the users of an account are ranked by their own usage too";
                notes.left_out("user Fairshare=parent", why);
            } else if !is_taken {
                notes.left_out(&format!("user {key}"), OF_SINGLE_USERS);
            } else if key != "Fairshare" {
                values.extend(value.map(|value| (key, value.clone())));
            }
        }
        (account, values)
    };
    by_account.into_iter().map(&mut common).collect()
}
