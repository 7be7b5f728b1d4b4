//! Tells a cluster that spins from one that gets too little of a crowded machine.

use std::io;
use std::time::{Duration, Instant};

use crate::census::{Census, visitors};

/// Real time after which a daemon that stays busy, or does not answer, has hung.
pub const PATIENCE: Duration = Duration::from_secs(30);
const LOOK: Duration = Duration::from_secs(1);
/// No work that ends takes this much CPU time, and [`PATIENCE`] of real time.
const SPIN: Duration = Duration::from_secs(10);
/// Less than the runner waits for an answer, unless it is told otherwise.
const LONGEST: Duration = Duration::from_secs(100);

/// Returns `None` once every thread is blocked, or a thread that spins.
pub fn await_rest(census: &mut Census) -> io::Result<Option<i32>> {
    let started = Instant::now();
    let mut first_cpu_time = None;
    while let Some(busy) = census.await_rest(Instant::now() + LOOK)? {
        let cpu_time = census.cpu_time();
        let used = cpu_time.saturating_sub(*first_cpu_time.get_or_insert(cpu_time));
        if spins(visitors::unheld_since(started).elapsed(), used)? {
            return Ok(Some(busy));
        }
    }
    Ok(None)
}

fn spins(waited: Duration, used: Duration) -> io::Result<bool> {
    if used < SPIN && waited > LONGEST {
        let (used, waited) = (used.as_secs(), waited.as_secs());
        return Err(io::Error::other(format!(
            "the cluster is still busy, and got only {used} s of CPU time in {waited} s; is the machine overloaded?"
        )));
    }
    Ok(used >= SPIN && waited > PATIENCE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_cluster_that_got_its_cpu_time_spins() {
        let after = |waited, used| spins(Duration::from_secs(waited), Duration::from_secs(used)).ok();
        assert_eq!([after(29, 29), after(31, 9), after(31, 10)], [Some(false), Some(false), Some(true)]);
        assert_eq!([after(101, 9), after(101, 10)], [None, Some(true)]);
    }
}
