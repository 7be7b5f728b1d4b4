//! Collects the files that the manual of `postmortem` tells an administrator to collect.

use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;

use schedcheck_models::Seconds;
use schedcheck_sandbox::namespaces::path;

use super::Live;
use crate::programs::Daemon;
use crate::records::{VARIABLE, commands};
use crate::spelling::EPOCH;
use crate::{Outcome, failed};

/// How often the database is read. The last reading stays.
const MINUTES_BETWEEN_READINGS: u64 = 10;

/// A folder of its own for a new cluster, if records are asked for.
pub(super) fn new_folder() -> Outcome<Option<PathBuf>> {
    let Some(root) = std::env::var_os(VARIABLE).map(PathBuf::from) else { return Ok(None) };
    let made =
        (1..).map(|number: u32| root.join(number.to_string())).find_map(|folder| {
            match fs::create_dir(&folder) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => None,
                made => Some(made.map(|()| folder)),
            }
        });
    made.transpose().map_err(failed(&format!("make a folder in {VARIABLE}")))
}

fn date(time: u64) -> String {
    Seconds(time).date().replace(' ', "T")
}

impl Live {
    /// Does what cron would have done, if a minute has begun since the last call.
    pub(super) fn record(&mut self) -> Outcome {
        let Some(folder) = self.machine.records.clone() else { return Ok(()) };
        let save =
            |name: &str, text: &str| fs::write(folder.join(name), text).map_err(failed("save records"));
        let now = self.machine.now();
        let last = std::mem::replace(&mut self.recorded_minute, now / 60);
        if last == now / 60 {
            return Ok(());
        }
        let mut snapshot = date(now) + "\n";
        for command in commands::SNAPSHOT {
            snapshot += &self.collect(command)?;
        }
        save(&format!("squeue-{:05}.txt", now.saturating_sub(EPOCH) / 60), &snapshot)?;
        let is_due = last / MINUTES_BETWEEN_READINGS != now / 60 / MINUTES_BETWEEN_READINGS;
        if is_due && self.machine.pid_of(&Daemon::Accounting).is_some() {
            let since = date(EPOCH - 3600);
            save("sacct.txt", &self.collect(&format!("{} -S {since}", commands::JOBS))?)?;
            save("events.txt", &self.collect(&format!("{} Start={since}", commands::EVENTS))?)?;
        }
        Ok(())
    }

    /// The configuration as it is last.
    pub(super) fn record_configuration(&self) -> Outcome {
        let names =
            ["slurm.conf", "gres.conf", "topology.conf"].into_iter().filter(|name| path(name).exists());
        for (name, folder) in names.filter_map(|name| Some((name, self.machine.records.as_ref()?))) {
            fs::copy(path(name), folder.join(name)).map_err(failed("save records"))?;
        }
        Ok(())
    }

    /// As under cron, a command that fails leaves only what it has printed.
    fn collect(&mut self, line: &str) -> Outcome<String> {
        let mut words = line.split(' ');
        let mut command = self.install.command(words.next().unwrap_or_default());
        Ok(self.machine.run(command.args(words).env("SLURM_TIME_FORMAT", "standard"), None, "")?.stdout)
    }
}
