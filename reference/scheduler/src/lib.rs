//! The reference batch scheduler of schedcheck: a whole scheduler, into which a [`Fault`] can be planted.
//!
//! It knows no invariant, and uses no clock, file, thread or hash order.

mod accounting;
mod backfill;
mod burst_buffer;
mod calendar;
mod controller;
mod fault;
mod labels;
mod raw_time;
mod select;
mod span;
mod terms;

pub use burst_buffer::{BackEnd, Instance};
use controller::Controller;
pub use fault::Fault;
use schedcheck_models::{
    Action, Audit, Books, Capabilities, Cluster, Feature, Observation, Promises, Reply, Seconds, Sheet,
    Target, TargetError,
};

/// A job's place in the order of submission.
type JobId = usize;

pub struct Reference {
    fault: Option<Fault>,
    controller: Option<Controller>,
    labels: labels::Labels,
}

impl Reference {
    pub fn new(fault: Option<Fault>) -> Reference {
        Reference { fault, controller: None, labels: Default::default() }
    }
}

impl Target for Reference {
    fn describe(&mut self) -> Result<Capabilities, TargetError> {
        Ok(Capabilities {
            name: self.fault.map_or("reference".into(), |fault| format!("reference:{fault}")),
            version: env!("CARGO_PKG_VERSION").into(),
            features: Feature::ALL.iter().copied().collect(),
            deterministic: true,
            sheets: true,
            options: labels::OFFERS.clone(),
            ..Capabilities::default()
        })
    }

    fn start(&mut self, cluster: &Cluster) -> Result<(Promises, Observation), TargetError> {
        (self.controller, self.labels) = Default::default();
        let controller = Controller::new(cluster.clone(), fault::Planted(self.fault))?;
        let controller = self.controller.insert(controller);
        controller.open_accounts();
        Ok((controller.promises(), controller.snapshot()))
    }

    fn step(&mut self, at: Seconds, actions: &[Action]) -> Result<(Vec<Reply>, Observation), TargetError> {
        let not_started = || TargetError::Adapter("no cluster has been started".into());
        let controller = self.controller.as_mut().ok_or_else(not_started)?;
        let (replies, seen) = (controller.step(at, actions)?, controller.delta());
        for (action, reply) in actions.iter().zip(&replies) {
            self.labels.follow(action, reply, seen.now, fault::Planted(self.fault));
        }
        seen.gone.iter().for_each(|gone| self.labels.forget(&gone.reservations));
        Ok((replies, seen))
    }

    fn inspect(&mut self) -> Result<Vec<Sheet>, TargetError> {
        Ok(self.labels.sheets())
    }

    /// The last to begin wins.
    fn race(&mut self, at: Seconds, actions: &[Action]) -> Result<(Vec<Reply>, Observation), TargetError> {
        let mut reversed = Vec::from_iter(actions.iter().rev().cloned());
        let is_lost =
            fault::Planted(self.fault).is(Fault::ShutdownLosesCommand) && actions.contains(&Action::Restart);
        let lost = is_lost.then(|| reversed.pop());
        let (replies, seen) = self.step(at, &reversed)?;
        Ok((lost.map(|_| Reply::Accepted).into_iter().chain(replies.into_iter().rev()).collect(), seen))
    }

    fn audit(&mut self, audit: &Audit) -> Result<Books, TargetError> {
        let not_started = || TargetError::Adapter("no cluster has been started".into());
        self.controller.as_ref().ok_or_else(not_started)?.audit(audit)
    }
}
