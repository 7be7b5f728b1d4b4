//! How much a check may compute in one moment. Neither measure depends on the machine's load.

use std::cell::Cell;
use std::time::Duration;

pub(super) const MOST_MEMORY: usize = 64 << 20;
/// How many instructions pass between two looks at the budget.
pub(super) const STRIDE: u32 = 1_000;
const MOST_INSTRUCTIONS: u64 = 100_000_000;
/// For the few instructions that take long, such as those that copy a large text.
const MOST_CPU_TIME: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(super) struct Budget {
    instructions: Cell<u64>,
    /// The thread's CPU time at the first look, which most moments do not reach.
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
        self.began.set(None);
    }

    pub fn spend(&self, instructions: u64) -> Result<(), String> {
        self.instructions.set(self.instructions.get().saturating_add(instructions));
        let now = cpu_time();
        let began = self.began.get().unwrap_or(now);
        self.began.set(Some(began));
        let limit = if self.instructions.get() > MOST_INSTRUCTIONS {
            format!("{} million instructions", MOST_INSTRUCTIONS / 1_000_000)
        } else if now.saturating_sub(began) > MOST_CPU_TIME {
            format!("{} s of CPU time", MOST_CPU_TIME.as_secs())
        } else {
            return Ok(());
        };
        Err(format!("it needs more than {limit} for one moment; look for a loop that does not end"))
    }
}
