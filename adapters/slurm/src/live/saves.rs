//! Keeps a jump of the clock from delaying the controller's saves past what the promise on crashes allows.
//!
//! The periodic save falls due in a jump and is asked for at its end. If another has just been made, it waits.

use super::Live;
use crate::Outcome;

/// The least time between two saves.
const DELAY_SECONDS: u64 = 5;
const SAVER: &str = "sstate";

impl Live {
    /// Makes the save that waits now, if it would else be made at the end of a jump. Returns whether it would.
    pub(super) fn save_before_jump(&mut self, to: u64) -> Outcome<bool> {
        let due = self.machine.now() + DELAY_SECONDS;
        if to > due {
            self.machine.jump_to(due);
            self.machine.wake_controller_thread(SAVER)?;
        }
        Ok(to > due)
    }

    pub(super) fn note_save_after_jump(&mut self) {
        if self.machine.has_timer(SAVER) {
            self.late_save = self.machine.now() + DELAY_SECONDS;
        }
    }

    /// Lets the controller save what it would have saved during the last jump.
    pub(super) fn await_late_save(&mut self) -> Outcome {
        self.machine.jump_to(self.late_save);
        self.machine.chores()
    }
}
