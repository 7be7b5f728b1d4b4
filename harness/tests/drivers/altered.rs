//! A target that differs from one cluster to the next.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use schedcheck_models::*;

use crate::reference;

/// A target that declares less than it could, and chooses anew what each cluster is.
struct Altered<'a> {
    declare: fn(&mut Capabilities),
    next: &'a (dyn Fn() -> Result<Box<dyn Target>, TargetError> + Sync),
    inner: Box<dyn Target>,
}

impl Target for Altered<'_> {
    fn describe(&mut self) -> Result<Capabilities, TargetError> {
        let mut capabilities = self.inner.describe()?;
        (self.declare)(&mut capabilities);
        Ok(capabilities)
    }

    fn start(&mut self, cluster: &Cluster) -> Result<(Promises, Observation), TargetError> {
        self.inner = (self.next)()?;
        self.inner.start(cluster)
    }

    fn step(&mut self, at: Seconds, actions: &[Action]) -> Result<(Vec<Reply>, Observation), TargetError> {
        self.inner.step(at, actions)
    }

    fn audit(&mut self, audit: &Audit) -> Result<Books, TargetError> {
        self.inner.audit(audit)
    }
}

/// `next` gets the number of the cluster, counted over all threads.
pub fn altered(
    declare: fn(&mut Capabilities),
    next: impl Fn(usize) -> Result<Box<dyn Target>, TargetError> + Sync + 'static,
) -> impl Fn() -> Box<dyn Target> + Sync {
    let started = AtomicUsize::new(0);
    let next = &*Box::leak(Box::new(move || next(started.fetch_add(1, Relaxed))));
    move || Box::new(Altered { declare, next, inner: reference(None) })
}

pub fn unsteady(capabilities: &mut Capabilities) {
    capabilities.deterministic = false;
}
