//! Keeps the daemons answering while a person is in the cluster.

use std::collections::BTreeMap;

use schedcheck_sandbox::census::visitors;

use super::Machine;
use crate::{Outcome, failed};

impl Machine {
    /// Each settling lets some timers tick, so there is none unless something has stirred since the last.
    pub fn serve_visitors(&mut self) -> Outcome {
        visitors::admit().map_err(failed("share the clock"))?;
        let state = |machine: &Machine| (machine.all.census.generation(), machine.all.live_waits());
        self.await_rest()?;
        if self.last_served != state(self) {
            self.settle()?;
            self.last_served = state(self);
        }
        Ok(())
    }

    /// The ids of those that live, by their labels.
    pub fn living_daemons(&self) -> BTreeMap<String, i32> {
        let living =
            self.daemons.iter().filter(|(pid, _)| std::path::Path::new(&format!("/proc/{pid}")).exists());
        living.map(|(&pid, daemon)| (daemon.label(), pid)).collect()
    }
}
