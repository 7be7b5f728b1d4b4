//! Stops and starts slurmdbd, and keeps it up to date with the controller.

use nix::sys::signal::Signal;
use schedcheck_models::{Audit, Books, Feature, Reply, Seconds};

use super::Live;
use crate::accounting::Clients;
use crate::programs::Daemon;
use crate::spelling::EPOCH;
use crate::{Outcome, database};

/// After a failure, the controller does not try slurmdbd again for this many seconds.
const RECONNECT_SECONDS: u64 = 10;

impl Live {
    pub(super) fn set_database_stopped(&mut self, is_stopped: bool) -> Outcome<Reply> {
        if !self.cluster.accounting {
            return Ok(Reply::Refused("the cluster has no accounting".into()));
        } else if self.machine.pid_of(&Daemon::Accounting).is_none() == is_stopped {
            return Ok(Reply::Refused("the database is in that state already".into()));
        } else if is_stopped {
            self.catch_up()?;
            self.machine.stop(&Daemon::Accounting, Signal::SIGTERM)?;
        } else {
            database::start_slurmdbd(&mut self.machine, &self.install)?;
            self.machine.jump_to(self.machine.now() + RECONNECT_SECONDS);
            self.machine.chores()?;
        }
        Ok(Reply::Accepted)
    }

    /// New jobs reach slurmdbd by a thread that runs every five seconds. Left to a jump of the clock,
    /// it would run hours late.
    pub(super) fn catch_up(&mut self) -> Outcome {
        if self.cluster.accounting { self.machine.wake_controller_thread("dbinx") } else { Ok(()) }
    }

    /// Whether a node's event may still be marked as maintenance that is over. Slurm looks every five seconds.
    pub(super) fn may_end_maintenance(&self) -> bool {
        let mut nodes = self.shown.iter().flat_map(|shown| &shown.observation.nodes);
        self.cluster.accounting && nodes.any(|node| !node.is_in_service())
    }

    pub fn audit(&mut self, audit: &Audit) -> Outcome<Books> {
        // Showing an array marks its waiting tasks to be sent again.
        self.catch_up()?;
        let now = Seconds(self.machine.now().saturating_sub(EPOCH));
        let has_billing = self.registry.outset.uses(Feature::Billing);
        Clients { machine: &mut self.machine, install: &self.install, names: &self.names, has_billing, now }
            .audit(audit)
    }
}
