//! Starts one daemon after another, each with other settings and no saved state.

use std::collections::{BTreeMap, HashSet};
use std::fs;

use nix::sys::signal::Signal;
use schedcheck_models::{Account, Cluster, Name, Qos, TargetError};
use schedcheck_sandbox::log::Trace;
use schedcheck_sandbox::namespaces::{self, path};

use super::blame::messages;
use super::files::{self, Part};
use crate::config::accounts::Sacctmgr;
use crate::database::Database;
use crate::files::make_folder;
use crate::install::Install;
use crate::machine::Machine;
use crate::names::{ADMIN, Names};
use crate::programs::Daemon;
use crate::site::{AsWritten, Pair, Row};
use crate::spelling::EPOCH;
use crate::{Outcome, failed};

pub struct Bench<'a> {
    pub install: &'a Install,
    pub starts: usize,
    machine: Machine,
    /// What the daemons say with no setting of the site's.
    usual: HashSet<String>,
}

pub struct Start {
    pub is_up: bool,
    pub messages: Vec<String>,
    pub shown: BTreeMap<String, String>,
}

fn without_numbers(message: &str) -> String {
    message.replace(|c: char| c.is_ascii_digit(), "")
}

/// One node, in one partition.
fn least(has_database: bool) -> AsWritten {
    let row = |pairs: &[(&str, &str)]| Row {
        file: "slurm.conf".into(),
        pairs: pairs.iter().map(|(key, value)| Pair::new(key, value)).collect(),
        partition: None,
    };
    let mut rows = vec![row(&[("NodeName", "n0")]), row(&[("PartitionName", "all"), ("Nodes", "n0")])];
    rows.extend(has_database.then(|| row(&[("AccountingStorageType", "accounting_storage/slurmdbd")])));
    AsWritten { rows }
}

/// The accounts and QOS that partitions name, which a controller expects in its database.
fn named_in(written: &AsWritten) -> Cluster {
    let named = |keys: &'static [&str]| {
        let pairs = written.rows.iter().flat_map(|row| &row.pairs).filter(|pair| keys.contains(&&*pair.key));
        let names = pairs.flat_map(Pair::items).map(str::to_ascii_lowercase).filter(|name| name != "all");
        std::collections::BTreeSet::from_iter(names).into_iter().map(|name| Name::new(&name))
    };
    Cluster {
        qos: named(&["QOS", "AllowQos", "DenyQos"]).map(|name| Qos { name, ..Qos::default() }).collect(),
        accounts: Vec::from_iter(
            named(&["AllowAccounts", "DenyAccounts"]).map(|name| Account { name, ..Account::default() }),
        ),
        accounting: true,
        ..Cluster::default()
    }
    .complete()
}

impl<'a> Bench<'a> {
    pub fn new(install: &'a Install, written: &AsWritten, trace: Trace) -> Outcome<Bench<'a>> {
        let mut machine = Machine::new(EPOCH, install.dialect, trace)?;
        namespaces::set_users(ADMIN, [("user", 2000)].into_iter()).map_err(failed("make the users"))?;
        install.link_plugins().map_err(failed("link the plugins"))?;
        let least = least(written.has_database());
        if written.has_database() {
            files::write_all(install, Part::Controller, &least)?;
            Database::find(install).map_err(TargetError::Unavailable)?.start(&mut machine, install)?;
            let script = Sacctmgr { cluster: &named_in(written), names: &Names::new(true) }.creation();
            let script = script.map_err(TargetError::Unsupported)?;
            machine.run(install.command("sacctmgr").args(["-i", "-Q"]), None, &script)?;
        }
        let mut bench = Bench { install, starts: 0, machine, usual: HashSet::new() };
        for part in [Part::Controller, Part::Node] {
            let Start { is_up, messages, .. } = bench.start(part, &least)?;
            if !is_up {
                return Err(TargetError::Unavailable(format!(
                    "it does not start at all: {}",
                    messages.join("; ")
                )));
            }
            bench.usual.extend(messages.iter().map(|message| without_numbers(message)));
        }
        Ok(bench)
    }

    pub fn start(&mut self, part: Part, written: &AsWritten) -> Outcome<Start> {
        self.starts += 1;
        _ = fs::remove_dir_all(path("state"));
        make_folder("state")?;
        let node = files::write_all(self.install, part, written)?;
        let (daemon, options) = match part {
            Part::Controller => (Daemon::Controller, vec!["-D", "-v"]),
            Part::Node => (Daemon::Node(node.as_str()), vec!["-D", "-v", "-N", node.as_str()]),
        };
        let mut command = self.install.command(daemon.program());
        let (mut is_up, mut log) = self.machine.launch_on_trial(daemon.clone(), command.args(options))?;
        let mut shown = BTreeMap::new();
        if is_up && part == Part::Controller {
            let printed =
                self.machine.run(self.install.command("scontrol").args(["show", "config"]), None, "")?;
            let own = printed.stdout.lines().take_while(|line| !line.ends_with("Configuration:"));
            let pairs = own.filter_map(|line| line.split_once('='));
            shown.extend(pairs.map(|(key, value)| (key.trim().to_owned(), value.trim().to_owned())));
            is_up = printed.succeeded;
            if !is_up {
                // It may have come to its trouble only while scontrol tried to reach it.
                log += &(self.machine.read_log(daemon.program())? + &printed.stderr);
            }
        }
        self.machine.stop(&daemon, Signal::SIGKILL)?;
        self.machine.read_log(daemon.program())?;
        let mut messages = messages(&log);
        messages.retain(|message| !self.usual.contains(&without_numbers(message)));
        Ok(Start { is_up, messages, shown })
    }
}
