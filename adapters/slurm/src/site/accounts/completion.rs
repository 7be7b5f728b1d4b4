//! Gives the database what slurm.conf or a trace names and the dump lacks.

use std::collections::{HashMap, HashSet};

use super::database::{Database, Member, Owner};
use super::values::{Values, names};
use crate::site::notes::Notes;

pub const NORMAL: &str = "normal";
/// The account of a user who has none, and the user of a job that has none.
const UNNAMED: &str = "main";

/// The one known name that begins so, if sacct's padded table has cut this one short.
fn whole<'a>(name: &'a str, known: impl Iterator<Item = &'a String>) -> &'a str {
    let Some(start) = name.strip_suffix('+') else { return name };
    let mut fitting = known.filter(|own| own.starts_with(start));
    fitting.next().filter(|_| fitting.next().is_none()).map_or(name, String::as_str)
}

impl Database {
    /// An account that is made lies right under the root.
    pub(super) fn place_of(&mut self, account: &str) -> usize {
        self.add_account(account, 0, Values::new()).unwrap_or_default()
    }

    /// Returns each owner with whole names, and with the user's default account if it named none.
    pub(super) fn admit_owners(&mut self, notes: &mut Notes) -> Vec<Owner> {
        let mut defaults: HashMap<String, String> = HashMap::new();
        for Member { user, account, values } in &self.members {
            let named = names(values, "DefaultAccount").first().filter(|own| self.places.contains_key(*own));
            defaults.entry(user.clone()).or_insert(named.unwrap_or(&self.accounts[*account].name).clone());
        }
        let mut pairs: HashSet<_> = self.members.iter().map(|own| (own.user.clone(), own.account)).collect();
        let (accounts, members) = (self.accounts.len(), self.members.len());
        let mut admitted = Vec::new();
        for owner in self.owners.clone() {
            let user = whole(&owner.user, defaults.keys()).to_string();
            let account = match whole(&owner.account, self.places.keys()) {
                "" => defaults.get(&user).map_or(UNNAMED, String::as_str),
                account => account,
            };
            let (account, qos) = (account.to_string(), whole(&owner.qos, self.qos.keys()).to_string());
            let place = self.place_of(&account);
            if pairs.insert((user.clone(), place)) {
                self.members.push(Member { user: user.clone(), account: place, values: Values::new() });
            }
            admitted.push(Owner { user, account, qos });
        }
        let why = "can change a schedule: the trace names them and no dump has them, so each gets one share \
                   and no limits; give --accounts a dump that has them";
        let made = [(self.accounts.len() - accounts, "accounts"), (self.members.len() - members, "users")];
        for (count, what) in made.into_iter().filter(|(count, _)| *count > 0) {
            notes.left_out(&format!("the shares and limits of {count} of the {what}"), why);
        }
        if self.members.iter().all(|own| own.user == super::database::ROOT) && admitted.is_empty() {
            notes.overridden("users", "the dump has none, so each account gets one");
            let first = usize::from(self.accounts.len() > 1);
            let member = |account| Member { user: UNNAMED.into(), account, values: Values::new() };
            self.members = (first..self.accounts.len()).map(member).collect();
        }
        admitted
    }

    /// Declares every QOS that these names or the database itself mention, and returns those that were new.
    pub(super) fn admit_qos<'a>(&mut self, named: impl Iterator<Item = &'a String>) -> Vec<String> {
        let holders = self.accounts.iter().map(|own| &own.values);
        let holders = holders.chain(self.members.iter().map(|own| &own.values)).chain(self.qos.values());
        let own = holders.flat_map(|values| ["QOS", "DefaultQOS", "Preempt"].map(|key| names(values, key)));
        let own =
            own.flatten().filter(|name| !name.starts_with('-')).map(|name| name.trim_start_matches('+'));
        let mut new = Vec::from_iter(own.chain([NORMAL]).map(String::from).chain(named.cloned()));
        new.retain(|name| !name.is_empty() && !self.qos.contains_key(name));
        new.sort_unstable();
        new.dedup();
        self.qos.extend(new.iter().map(|name| (name.clone(), Values::new())));
        new
    }
}
