//! The names that users, accounts and QOS have in a run.

use std::collections::HashMap;

use schedcheck_models::{Name, Qos};

use super::completion::NORMAL;
use super::database::{Database, ROOT};
use crate::site::conf::Conf;
use crate::site::notes::Notes;

pub struct Aliases {
    pub users: HashMap<String, Name>,
    /// In the order of the database's.
    pub accounts: Vec<Name>,
    pub qos: HashMap<String, Name>,
}

impl Aliases {
    pub fn of(database: &Database, conf: &Conf, notes: &mut Notes) -> Aliases {
        let mut users = HashMap::new();
        for member in &database.members {
            let number = users.len() + 1;
            users.entry(member.user.clone()).or_insert_with(|| Name::new(&format!("u{number}")));
        }
        // An account or a QOS is often named after the head of a group, as in `def-LOGIN`.
        let is_personal =
            |name: &str| name.split(['-', '_']).chain([name]).any(|own| users.contains_key(own));
        let mut alias = |name: &str, kind: &str, place: usize| {
            let kept = conf.public(name).filter(|_| !is_personal(name));
            kept.unwrap_or_else(|| {
                let why = "hold a user's or a host's name, or are no plain words, and so are numbered";
                notes.overridden("some names of accounts and QOS", why);
                Name::new(&format!("{kind}.{place}"))
            })
        };
        let below_root = database.accounts.iter().enumerate().skip(1);
        let below_root = below_root.map(|(place, own)| alias(&own.name, "account", place));
        let accounts = [Name::new(ROOT)].into_iter().chain(below_root).collect();
        let qos = database.qos.keys().zip(1..).map(|(name, place)| {
            (name.clone(), if name == NORMAL { Qos::default_name() } else { alias(name, "qos", place) })
        });
        let qos = qos.collect();
        Aliases { users, accounts, qos }
    }
}
