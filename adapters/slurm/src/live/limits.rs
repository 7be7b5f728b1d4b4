//! Fills the database with accounts and QOS, and changes their limits.

use schedcheck_models::{Action, LimitUpdate, Reply, TargetError};

use super::Live;
use super::actions::{refused, reply};
use crate::command::CommandLine;
use crate::config::accounts::Sacctmgr;
use crate::config::changes;
use crate::database::Database;
use crate::{Outcome, options};

impl Live {
    fn sacctmgr(&self) -> Sacctmgr<'_> {
        Sacctmgr { cluster: &self.cluster, names: &self.names }
    }

    pub(super) fn create_accounts(&mut self) -> Outcome {
        let script = self.sacctmgr().creation().map_err(TargetError::Unsupported)?;
        let database = Database::find(&self.install).map_err(TargetError::Unsupported)?;
        database.start(&mut self.machine, &self.install)?;
        self.fill_database(&script)
    }

    /// Once the controller runs.
    pub(super) fn complete_accounts(&mut self) -> Outcome {
        let script = self.sacctmgr().completion().map_err(TargetError::Unsupported)?;
        if script.is_empty() { Ok(()) } else { self.fill_database(&script) }
    }

    fn fill_database(&mut self, script: &str) -> Outcome {
        let printed = self.machine.run(self.install.command("sacctmgr").args(["-i", "-Q"]), None, script)?;
        if printed.succeeded {
            Ok(())
        } else {
            Err(TargetError::Unsupported(format!("sacctmgr: {}", printed.stderr)))
        }
    }

    pub(super) fn set_limits(&mut self, update: &LimitUpdate, action: &Action) -> Outcome<Reply> {
        if let Some(cause) = self.overruled(action) {
            return refused(cause);
        }
        let next = changes::after(action, &self.cluster);
        let lines = match (Sacctmgr { cluster: &next, names: &self.names }).update(update) {
            Ok(lines) if self.cluster.has_accounts() => lines,
            Ok(_) => return refused("the cluster has no accounts"),
            Err(cause) => return refused(cause),
        };
        let words = |line: &str| ["-i"].into_iter().chain(line.split(' ')).map(String::from).collect();
        let mut commands: Vec<Vec<String>> = lines.iter().map(|line| words(line)).collect();
        if let Some(name) = update.qos.or(update.account).filter(|_| !update.slurm.is_empty()) {
            let entity = if update.qos.is_some() { "qos" } else { "account" };
            let mut words = words(&format!("modify {entity} where Name={} set", self.names.word(name)));
            options::add_to(&mut words, action, 0);
            commands.push(words);
        }
        // sacctmgr fails where the limits are already as asked, so one success is enough.
        let mut outcome = Reply::Refused("no limit is named".into());
        for words in commands {
            let printed = self.run(&CommandLine { program: "sacctmgr", words }, None)?;
            if !outcome.is_accepted() {
                outcome = reply(&printed);
            }
        }
        if outcome.is_accepted() {
            self.cluster = next;
        }
        Ok(outcome)
    }
}
