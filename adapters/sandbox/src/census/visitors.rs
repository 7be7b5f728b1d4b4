//! What changes once a person may step inside: their processes never keep the cluster from resting, and time in
//! which their debugger holds a daemon is no sign of a hang.

use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use crate::clock::Clock;
use crate::namespaces::path;

/// Between two looks at a thread that is held, which may be for hours.
const PAUSE: Duration = Duration::from_millis(5);

thread_local! {
    static CLOCK: RefCell<Option<Clock>> = const { RefCell::new(None) };
    static LAST_HOLD: Cell<Option<Instant>> = const { Cell::new(None) };
}

/// For the current cluster. It must come before anyone steps inside.
pub fn admit() -> io::Result<()> {
    if !are_admitted() {
        CLOCK.set(Some(Clock::open(&path("clock"))?));
    }
    Ok(())
}

pub fn are_admitted() -> bool {
    CLOCK.with_borrow(Option::is_some)
}

pub(super) fn is_one(tid: i32) -> bool {
    let space = |id: i32| fs::read_link(format!("/proc/{id}/ns/ipc")).ok();
    are_admitted() && space(tid).is_some_and(|its| space(1) != Some(its))
}

pub(super) fn note_hold() {
    if are_admitted() {
        CLOCK.with_borrow(|clock| clock.iter().for_each(Clock::prolong_polls));
        thread::sleep(PAUSE);
        LAST_HOLD.set(Some(Instant::now()));
    }
}

/// The later of this time and the end of the last hold.
pub(crate) fn unheld_since(time: Instant) -> Instant {
    LAST_HOLD.get().map_or(time, |hold| hold.max(time))
}
