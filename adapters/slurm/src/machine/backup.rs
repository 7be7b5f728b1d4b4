//! The backup controller. Its main thread sleeps between looks at the primary, and wakes only here.

use super::{Daemon, Machine};
use crate::Outcome;

/// It answers nobody for its first five sleeps.
const SLEEPS_TO_STAND_BY: u32 = 7;

impl Machine {
    fn wake_backup(&mut self, pid: i32) -> Outcome {
        self.all
            .live_waits()
            .iter()
            .filter(|wait| wait.tid == pid)
            .for_each(|wait| _ = self.all.clock.release(wait));
        self.settle()
    }

    pub fn let_backup_stand_by(&mut self) -> Outcome {
        let Some(pid) = self.pid_of(&Daemon::Backup) else { return Ok(()) };
        (0..SLEEPS_TO_STAND_BY).try_for_each(|_| self.wake_backup(pid))
    }

    /// For a backup that has been told to take over.
    pub fn promote_backup(&mut self) -> Outcome {
        let Some(pid) = self.pid_of(&Daemon::Backup) else { return Ok(()) };
        self.daemons.insert(pid, Daemon::Controller);
        self.wake_backup(pid)
    }
}
