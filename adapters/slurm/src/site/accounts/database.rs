//! What the site's database holds, under the site's own names.

use std::collections::{BTreeMap, HashMap};

use super::values::Values;

pub const ROOT: &str = "root";
/// A scenario may have 32, and the root may become one.
const MOST_LEVELS: usize = 31;
const MOST_ENTRIES: usize = 200_000;

/// The user, the account and the QOS of a job, in lower case. What a trace does not say is empty.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Default)]
pub struct Owner {
    pub user: String,
    pub account: String,
    pub qos: String,
}

#[derive(Clone)]
pub(super) struct Branch {
    pub name: String,
    /// The place of an earlier one. Only the root has none.
    pub parent: Option<usize>,
    pub values: Values,
    level: usize,
}

#[derive(Clone)]
pub(super) struct Member {
    pub user: String,
    pub account: usize,
    pub values: Values,
}

/// A site's accounts, users and QOS, and those that its jobs name.
#[derive(Clone)]
pub struct Database {
    /// The root comes first.
    pub(super) accounts: Vec<Branch>,
    pub(super) members: Vec<Member>,
    pub(super) qos: BTreeMap<String, Values>,
    /// Those that were named, and that no file declares.
    pub(super) made_qos: Vec<String>,
    pub(super) owners: Vec<Owner>,
    /// Present once a dump was read.
    pub(super) cluster: Option<String>,
    pub(super) has_unknown_key: bool,
    pub(super) places: HashMap<String, usize>,
}

impl Default for Database {
    fn default() -> Database {
        let root = Branch { name: ROOT.into(), parent: None, values: Values::new(), level: 0 };
        let (members, qos, made_qos, owners, cluster, has_unknown_key) = Default::default();
        let places = [(ROOT.into(), 0)].into();
        Database { accounts: vec![root], members, qos, made_qos, owners, cluster, has_unknown_key, places }
    }
}

impl Database {
    /// A table of QOS is no dump.
    pub fn has_dump(&self) -> bool {
        self.cluster.is_some()
    }

    /// Those of a trace's jobs. The site gets what the dump lacks of them.
    pub fn add_owners(&mut self, owners: impl IntoIterator<Item = Owner>) {
        self.owners.extend(owners);
        self.owners.sort_unstable();
        self.owners.dedup();
    }

    /// Whether cases use these accounts, and make up none.
    pub(super) fn has_tree(&self) -> bool {
        self.cluster.is_some() || !self.owners.is_empty()
    }

    pub(super) fn check_size(&self) -> Result<(), String> {
        match self.accounts.len() + self.members.len() + self.qos.len() {
            ..=MOST_ENTRIES => Ok(()),
            _ => Err(format!("there are more than {MOST_ENTRIES} accounts, users and QOS")),
        }
    }

    /// A second line of an account adds to the first.
    pub(super) fn add_account(&mut self, name: &str, parent: usize, values: Values) -> Result<usize, String> {
        let level = self.accounts[parent].level + 1;
        if let Some(&place) = self.places.get(name) {
            self.accounts[place].values.extend(values);
            return Ok(place);
        } else if level > MOST_LEVELS {
            return Err(format!("the tree of accounts has more than {MOST_LEVELS} levels"));
        }
        self.places.insert(name.into(), self.accounts.len());
        self.accounts.push(Branch { name: name.into(), parent: Some(parent), values, level });
        Ok(self.accounts.len() - 1)
    }

    /// The account, and then those above it.
    pub(super) fn lineage(&self, place: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(place), |&own| self.accounts[own].parent)
    }
}
