//! Keeps a cluster on a core of its own, if one is free.
//!
//! A cluster mostly passes one message at a time from thread to thread. On one core that wakes no idle
//! processor, and the driver needs no timer to wait: it yields.

use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixDatagram};
use std::sync::OnceLock;

use nix::sched::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};
use nix::unistd::Pid;

/// The cores that the process had before, and the name that tells other clusters that its own is taken.
static CLAIM: OnceLock<(CpuSet, UnixDatagram)> = OnceLock::new();

/// Must come before the sandbox, whose network hides the other clusters' claims. They end with their processes.
pub fn claim_one() {
    let own = Pid::from_raw(0);
    let (Ok(allowed), Ok(current)) = (sched_getaffinity(own), sched_getcpu()) else { return };
    let take = |core: usize| {
        let name = SocketAddr::from_abstract_name(format!("schedcheck-core-{core}")).ok()?;
        let (claim, mut one) = (UnixDatagram::bind_addr(&name).ok()?, CpuSet::new());
        one.set(core).and_then(|()| sched_setaffinity(own, &one)).ok().map(|()| claim)
    };
    let cores = (current..CpuSet::count()).chain(0..current);
    if let Some(claim) = cores.filter(|&core| allowed.is_set(core) == Ok(true)).find_map(take) {
        _ = CLAIM.set((allowed, claim));
    }
}

/// Gives every core back to the caller, to these threads, and so to all that they start.
pub fn spread(threads: impl Iterator<Item = i32>) {
    if let Some((allowed, _)) = CLAIM.get()
        && sched_getaffinity(Pid::from_raw(0)).is_ok_and(|own| own != *allowed)
    {
        threads.chain([0]).for_each(|tid| _ = sched_setaffinity(Pid::from_raw(tid), allowed));
    }
}
