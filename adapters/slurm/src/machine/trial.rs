//! Starts a daemon that may well refuse to.

use std::process::Command;

use schedcheck_models::TargetError;

use super::{Daemon, Machine};
use crate::Outcome;

impl Machine {
    /// Returns whether it stays up, and what it has logged.
    pub fn launch_on_trial(&mut self, daemon: Daemon, command: &mut Command) -> Outcome<(bool, String)> {
        self.launch(daemon.clone(), command)?;
        let pid = self.pid_of(&daemon).unwrap_or_default();
        self.awaited.insert(pid, None);
        let settled = self.settle();
        let has_ended = self.awaited.remove(&pid).flatten().is_some();
        if has_ended {
            self.daemons.remove(&pid);
        }
        match settled {
            Err(TargetError::Died { kind, detail }) if has_ended => {
                Ok((false, format!("{detail}\nfatal: {kind}")))
            }
            _ => Ok((settled.map(|()| !has_ended)?, self.read_log(daemon.program())?)),
        }
    }
}
