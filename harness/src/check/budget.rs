//! How much a check may compute in one moment. Neither measure depends on the machine's load.

use std::cell::Cell;
use std::time::{Duration, Instant};

pub(super) const MOST_MEMORY: usize = 64 << 20;
/// How many instructions pass between two looks at the budget.
pub(super) const STRIDE: u32 = 100;
const MOST_INSTRUCTIONS: u64 = 100_000_000;
/// For the few instructions that take long, such as those that copy a large text.
const MOST_CPU_TIME: Duration = Duration::from_secs(5);
/// The CPU time costs a system call, so it is read only after so much real time, which most moments do not last.
const BETWEEN_READINGS: Duration = Duration::from_millis(10);

#[derive(Default)]
pub(super) struct Budget {
    instructions: Cell<u64>,
    next_reading: Cell<Option<Instant>>,
    /// The thread's CPU time at the first reading.
    began: Cell<Option<Duration>>,
}

#[cfg(target_os = "linux")]
fn cpu_time() -> Duration {
    nix::time::ClockId::CLOCK_THREAD_CPUTIME_ID.now().map(Duration::from).unwrap_or_default()
}

#[cfg(not(target_os = "linux"))]
fn cpu_time() -> Duration {
    std::time::UNIX_EPOCH.elapsed().unwrap_or_default()
}

impl Budget {
    pub fn renew(&self) {
        self.instructions.set(0);
        self.next_reading.set(None);
        self.began.set(None);
    }

    fn is_out_of_time(&self) -> bool {
        let (now, due) = (Instant::now(), self.next_reading.get());
        if due.is_some_and(|due| now < due) {
            return false;
        }
        self.next_reading.set(Some(now + BETWEEN_READINGS));
        let Some(used) = due.map(|_| cpu_time()) else { return false };
        self.began.set(self.began.get().or(Some(used)));
        self.began.get().is_some_and(|began| used.saturating_sub(began) > MOST_CPU_TIME)
    }

    pub fn spend(&self, instructions: u64) -> Result<(), String> {
        self.instructions.set(self.instructions.get().saturating_add(instructions));
        let limit = if self.instructions.get() > MOST_INSTRUCTIONS {
            format!("{} million instructions", MOST_INSTRUCTIONS / 1_000_000)
        } else if self.is_out_of_time() {
            format!("{} s of CPU time", MOST_CPU_TIME.as_secs())
        } else {
            return Ok(());
        };
        Err(format!("it needs more than {limit} for one moment; look for a loop that does not end"))
    }
}
