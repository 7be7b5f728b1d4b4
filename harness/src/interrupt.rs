//! Ctrl-C and its kin. The first signal asks the drivers to end with a report; a second ends the process.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::thread;
use std::time::{Duration, Instant};

/// How often a thread that waits for another process looks for an interruption.
pub(crate) const POLL: Duration = Duration::from_millis(20);
/// `timeout`, `scancel` and systemd signal many processes in turn, and some of them twice. What comes
/// within this time is one signal.
const VOLLEY: Duration = Duration::from_millis(200);
const NEVER: u64 = u64::MAX;

static CATCHING_SINCE: OnceLock<Instant> = OnceLock::new();
/// When the first signal came, in microseconds from `CATCHING_SINCE`.
static SIGNALLED_US: AtomicU64 = AtomicU64::new(NEVER);
static HAS_CHILDREN: AtomicBool = AtomicBool::new(false);

fn signalled() -> Option<Instant> {
    let micros = Some(SIGNALLED_US.load(SeqCst)).filter(|&micros| micros != NEVER)?;
    Some(*CATCHING_SINCE.get()? + Duration::from_micros(micros))
}

pub fn is_requested() -> bool {
    SIGNALLED_US.load(SeqCst) != NEVER
}

/// As a signal does.
#[cfg(target_os = "linux")]
pub(crate) fn request() {
    SIGNALLED_US.fetch_min(0, SeqCst);
}

pub(crate) fn note_child() {
    HAS_CHILDREN.store(true, SeqCst);
}

/// Whether a signal may have caused what was seen at this time. It can reach a scheduler's processes
/// before it reaches ours, so this waits a moment if there are any.
pub fn taints(seen: Instant) -> bool {
    let may_be_late = HAS_CHILDREN.load(SeqCst) && CATCHING_SINCE.get().is_some();
    let until = if may_be_late { seen + VOLLEY } else { seen };
    while !is_requested() && Instant::now() < until {
        thread::sleep(POLL);
    }
    signalled().is_some_and(|signalled| signalled <= until)
}

/// Uses only atomics, the clock, `signal` and `raise`, as a signal handler must.
#[cfg(unix)]
extern "C" fn on_signal(signal: libc::c_int) {
    let now_us = CATCHING_SINCE.get().map_or(0, |since| since.elapsed().as_micros() as u64);
    let first_us = SIGNALLED_US.fetch_min(now_us, SeqCst);
    if Duration::from_micros(now_us.saturating_sub(first_us)) > VOLLEY {
        // SAFETY: both calls are allowed in a handler.
        unsafe {
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
        }
    }
}

/// From here on SIGINT, SIGTERM and SIGHUP interrupt every driver of this process.
pub fn catch_signals() {
    CATCHING_SINCE.get_or_init(Instant::now);
    #[cfg(unix)]
    // SAFETY: see the handler.
    unsafe {
        let handler = on_signal as *const () as libc::sighandler_t;
        libc::signal(libc::SIGINT, handler);
        libc::signal(libc::SIGTERM, handler);
        // Under `nohup`, it stays ignored.
        if libc::signal(libc::SIGHUP, libc::SIG_IGN) != libc::SIG_IGN {
            libc::signal(libc::SIGHUP, handler);
        }
    }
}
