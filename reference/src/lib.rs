//! The reference batch scheduler of schedcheck.

mod fault;

pub use fault::Fault;
use schedcheck_models::*;

pub struct Reference {
    fault: Option<Fault>,
}

impl Reference {
    pub fn new(fault: Option<Fault>) -> Reference {
        Reference { fault }
    }

    fn missing<T>(&self) -> Result<T, TargetError> {
        Err(TargetError::Unavailable(format!(
            "the reference has no controller yet (fault: {:?})",
            self.fault
        )))
    }
}

impl Target for Reference {
    fn describe(&mut self) -> Result<Capabilities, TargetError> {
        self.missing()
    }

    fn start(&mut self, _: &Cluster) -> Result<(Promises, Observation), TargetError> {
        self.missing()
    }

    fn step(&mut self, _: Seconds, _: &[Action]) -> Result<(Vec<Reply>, Observation), TargetError> {
        self.missing()
    }
}
