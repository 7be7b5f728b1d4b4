//! A partition's `QOS`, and its lists of the accounts and QOS that it allows or denies.

use std::collections::BTreeSet;

use schedcheck_models::{Access, Name};

use super::aliases::Aliases;
use super::database::Database;
use crate::site::notes::Notes;
use crate::site::release;
use crate::site::setting::Settings;

/// Under the site's own names, in lower case.
#[derive(Default)]
pub struct Gate {
    pub qos: Vec<String>,
    pub allow_qos: Vec<String>,
    pub deny_qos: Vec<String>,
    pub allow_accounts: Vec<String>,
    pub deny_accounts: Vec<String>,
}

const NO_DUMP: &str = "can change a schedule, but names what is in the site's database; give --accounts";

impl Gate {
    /// A list of those allowed makes Slurm ignore that of those denied.
    pub fn read(settings: &mut Settings) -> Gate {
        let mut list = |key: &str| {
            let list = settings.take(key).filter(|list| !(key.starts_with("Allow") && list.is("all")));
            Vec::from_iter(list.iter().flat_map(|list| list.items()).map(str::to_lowercase))
        };
        let [qos, allow_qos, mut deny_qos, allow_accounts, mut deny_accounts] =
            ["QOS", "AllowQos", "DenyQos", "AllowAccounts", "DenyAccounts"].map(&mut list);
        deny_qos.retain(|_| allow_qos.is_empty());
        deny_accounts.retain(|_| allow_accounts.is_empty());
        Gate { qos, allow_qos, deny_qos, allow_accounts, deny_accounts }
    }

    fn leave_out<const N: usize>(lists: [(&str, &mut Vec<String>); N], why: &str, notes: &mut Notes) {
        for (key, list) in lists.into_iter().filter(|(_, list)| !list.is_empty()) {
            list.clear();
            notes.left_out(&format!("partition {key}"), why);
        }
    }

    /// Without a dump, nothing says which accounts lie below those that are named.
    pub fn leave_out_accounts(&mut self, notes: &mut Notes) {
        let lists = [("AllowAccounts", &mut self.allow_accounts), ("DenyAccounts", &mut self.deny_accounts)];
        Gate::leave_out(lists, NO_DUMP, notes);
    }

    pub fn leave_out_all(&mut self, notes: &mut Notes) {
        self.leave_out_accounts(notes);
        let lists =
            [("QOS", &mut self.qos), ("AllowQos", &mut self.allow_qos), ("DenyQos", &mut self.deny_qos)];
        Gate::leave_out(lists, "can change a schedule, but slurm.conf names no database for it", notes);
    }

    /// A cluster lists only those that are allowed.
    pub fn access(&self, database: &Database, aliases: &Aliases, notes: &mut Notes) -> Access {
        let places = |names: &[String]| -> BTreeSet<usize> {
            names.iter().filter_map(|name| database.places.get(name).copied()).collect()
        };
        let (mut allowed, denied) = (places(&self.allow_accounts), places(&self.deny_accounts));
        let has_heirs = |own: &usize| allowed.contains(own) || denied.contains(own);
        if !release::ACCESS_OF_ACCOUNTS_BELOW.contains(&notes.release)
            && database.accounts.iter().filter_map(|own| own.parent).any(|parent| has_heirs(&parent))
        {
            let why = "can change a schedule: in the run it covers the accounts below those named, as it does \
                       from Slurm 23.02";
            notes.overridden("partition AllowAccounts or DenyAccounts", why);
        }
        if !denied.is_empty() {
            let above = BTreeSet::from_iter(denied.iter().flat_map(|&own| database.lineage(own).skip(1)));
            let is_open =
                |own: &usize| !above.contains(own) && !database.lineage(*own).any(|up| denied.contains(&up));
            allowed = (0..database.accounts.len()).filter(is_open).collect();
            if database.members.iter().any(|own| own.account > 0 && above.contains(&own.account)) {
                let why = "can change a schedule: in the run it also denies the users of the accounts above";
                notes.overridden("partition DenyAccounts", why);
            }
        }
        let is_allowed = |name: &&String| match self.deny_qos.is_empty() {
            true => self.allow_qos.contains(name),
            false => !self.deny_qos.contains(name),
        };
        let qos: Vec<Name> = database.qos.keys().filter(is_allowed).map(|name| aliases.qos[name]).collect();
        // The root is no account of most runs, and allows every other.
        let accounts = if allowed.contains(&0) { BTreeSet::new() } else { allowed };
        if (qos.is_empty() && !self.deny_qos.is_empty()) || (accounts.is_empty() && !denied.is_empty()) {
            notes.left_out(
                "a partition's list that denies all",
                "can change a schedule, but the run allows all",
            );
        }
        Access { accounts: accounts.into_iter().map(|place| aliases.accounts[place]).collect(), qos }
    }
}
