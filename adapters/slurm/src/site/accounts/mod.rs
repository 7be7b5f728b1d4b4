//! A site's accounts, users and QOS, from the output of `sacctmgr` and from what its jobs name.

mod access;
mod aliases;
mod completion;
mod database;
mod members;
mod reader;
mod rules;
mod values;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use schedcheck_models::{Account, Association, Feature, Name, SiteAccounts, SiteModel};

pub use self::access::Gate;
use self::aliases::Aliases;
use self::completion::NORMAL;
use self::database::ROOT;
pub use self::database::{Database, Owner};
use self::rules::Rules;
pub use self::rules::measure_of;
pub use self::values::tres_list;
use super::conf::Conf;
use super::notes::Notes;

/// How many associations the site's own cluster has. A case chooses its own.
const USUAL_ASSOCIATIONS: usize = 8;
const USUAL_QOS: usize = 8;

/// The user, the account and the QOS that the jobs of each owner have in a run.
pub type Owners = HashMap<Owner, [Name; 3]>;

/// What slurm.conf says of the database.
pub struct Terms {
    /// In the order of the cluster's partitions.
    pub gates: Vec<Gate>,
    pub enforces_limits: bool,
    pub has_every_node: bool,
}

/// It must be asked before anything takes the setting.
pub fn enforces_limits(conf: &Conf) -> bool {
    let enforce = conf.settings.0.get("AccountingStorageEnforce");
    enforce.is_some_and(|list| ["limits", "safe", "all", "2"].iter().any(|word| list.has(word)))
}

/// Gives a site that has its nodes and partitions its accounts and QOS.
pub fn add(
    given: Option<&Database>,
    mut terms: Terms,
    conf: &Conf,
    site: &mut SiteModel,
    notes: &mut Notes,
) -> Owners {
    let mut database = given.cloned().unwrap_or_default();
    if site.unused.contains(&Feature::Accounts) {
        terms.gates.iter_mut().for_each(|gate| gate.leave_out_all(notes));
        if database.cluster.is_some() || !database.qos.is_empty() {
            notes.left_out("--accounts", "has no effect, as slurm.conf names no database");
        }
        return Owners::new();
    }
    let owners = complete(&mut database, &mut terms.gates, notes);
    let aliases = Aliases::of(&database, conf, notes);
    let new_qos = Vec::from_iter(database.made_qos.iter().map(|name| aliases.qos[name].as_str()));
    if !new_qos.is_empty() {
        let why = "can change a schedule, but no file declares the QOS, so it is made without them; give \
                   --accounts the output of `sacctmgr -P show qos`";
        notes.left_out(&format!("the priority and limits of QOS {}", new_qos.join(" and ")), why);
    }
    let mut all = tree(&database, &aliases, &owners, &terms, site, notes);
    for (partition, gate) in site.cluster.partitions.iter_mut().zip(&terms.gates) {
        partition.qos = gate.qos.first().map(|name| aliases.qos[name]);
        let access = gate.access(&database, &aliases, notes);
        partition.allow_qos.clone_from(&access.qos);
        all.access.insert(partition.name, access);
    }
    if !database.has_tree() {
        let why = "are in the site's database; without --accounts, cases make up their own, and enforce their limits";
        notes.overridden("users, accounts and QOS", why);
        let is_named =
            terms.gates.iter().any(|own| own.qos.len() + own.allow_qos.len() + own.deny_qos.len() > 0);
        site.cluster.qos = if is_named || all.qos.len() > 1 { all.qos } else { Vec::new() };
        return Owners::new();
    }
    notes.overridden("users", "are numbered; a case has a few of them, with their accounts and those above");
    notes.overridden(
        "the QOS and DefaultQOS of accounts and users",
        "are not enforced: a job names its default, or another QOS that its user has",
    );
    let default_qos: BTreeMap<_, _> =
        all.associations.iter().map(|own| ((own.user, own.account), own.qos[0])).collect();
    let in_run = |owner: &Owner| {
        let (user, account) = (aliases.users[&owner.user], aliases.accounts[database.places[&owner.account]]);
        [user, account, aliases.qos.get(&owner.qos).copied().unwrap_or(default_qos[&(user, account)])]
    };
    let owners = database.owners.iter().cloned().zip(owners.iter().map(in_run)).collect();
    let spread = all.associations.iter().step_by(all.associations.len().div_ceil(USUAL_ASSOCIATIONS).max(1));
    let few = |own: &Association| Association {
        qos: own.qos[..own.qos.len().min(USUAL_QOS)].into(),
        ..own.clone()
    };
    site.cluster = all.part(&site.cluster, &Vec::from_iter(spread.map(few)));
    site.accounts = Some(Arc::new(all));
    owners
}

/// Makes what is named and not declared. Returns the owners as the database knows them.
fn complete(database: &mut Database, gates: &mut [Gate], notes: &mut Notes) -> Vec<Owner> {
    if database.cluster.is_none() {
        gates.iter_mut().for_each(|gate| gate.leave_out_accounts(notes));
    }
    if database.has_unknown_key {
        let why = "can change a schedule, but schedcheck does not know it; check its spelling";
        notes.left_out("a key or a column of --accounts", why);
    }
    let owners = if database.has_tree() { database.admit_owners(notes) } else { Vec::new() };
    for account in gates.iter().flat_map(|gate| &gate.allow_accounts) {
        if !database.places.contains_key(account) {
            database.place_of(account);
            notes
                .overridden("partition AllowAccounts", "names an account that the dump lacks, which is made");
        }
    }
    let of_gates = gates.iter().flat_map(|gate| gate.qos.iter().chain(&gate.allow_qos).chain(&gate.deny_qos));
    let is_named = database.has_tree() || of_gates.clone().any(|name| name == NORMAL);
    database.made_qos = database.admit_qos(of_gates.chain(owners.iter().map(|owner| &owner.qos)));
    database.made_qos.retain(|name| is_named || name != NORMAL);
    owners
}

fn tree(
    database: &Database,
    aliases: &Aliases,
    owners: &[Owner],
    terms: &Terms,
    site: &SiteModel,
    notes: &mut Notes,
) -> SiteAccounts {
    let of_users = members::common_values(database, notes);
    let has_jobs = owners.iter().any(|owner| owner.user == ROOT);
    let associations = members::associations(database, aliases, has_jobs);
    let Terms { enforces_limits, has_every_node: is_whole, .. } = *terms;
    let (cluster, qos) = (&site.cluster, &aliases.qos);
    let mut rules = Rules { cluster, qos, notes, enforces_limits, is_whole, options: Vec::new() };
    let qos = database.qos.iter().map(|(name, values)| rules.qos(aliases.qos[name], values)).collect();
    let mut accounts = Vec::from_iter(database.accounts.iter().enumerate().map(|(place, own)| {
        let (name, parent) = (aliases.accounts[place], own.parent.map(|parent| aliases.accounts[parent]));
        rules.account(name, parent, &own.values, of_users.get(&place).unwrap_or(&BTreeMap::new()))
    }));
    // A target has a root of its own, so the site's is an account only where it has rules or jobs.
    let root = Account { name: accounts[0].name, shares: accounts[0].shares, ..Account::default() };
    let has_options = rules.options.iter().any(|own| own.account == Some(root.name));
    if accounts[0] == root && !has_options && associations.iter().all(|own| own.account != root.name) {
        accounts.remove(0);
        accounts.iter_mut().for_each(|own| own.parent = own.parent.filter(|&parent| parent != root.name));
    }
    SiteAccounts { accounts, qos, associations, access: BTreeMap::new(), options: rules.options }
}
