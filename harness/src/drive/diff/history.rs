//! Records what a target is told and what it shows, out of the runner's sight.

use schedcheck_models::*;

/// One cluster's life, as the target answered.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct History {
    pub promises: Promises,
    /// The fresh cluster, and then each step.
    pub exchanges: Vec<Exchange>,
    pub books: Vec<Books>,
    /// A call failed, so the history ends before its scenario does.
    pub is_cut: bool,
}

#[derive(Debug, Clone, PartialEq, Default)]
pub struct Exchange {
    pub at: Seconds,
    pub actions: Vec<Action>,
    pub replies: Vec<Reply>,
    pub observation: Observation,
}

/// A target that keeps the history of its latest cluster.
pub struct Recorder<'a> {
    target: &'a mut dyn Target,
    pub history: History,
}

impl<'a> Recorder<'a> {
    pub fn new(target: &'a mut dyn Target) -> Self {
        Recorder { target, history: History::default() }
    }
}

impl Target for Recorder<'_> {
    fn describe(&mut self) -> Result<Capabilities, TargetError> {
        self.target.describe()
    }

    fn start(&mut self, cluster: &Cluster) -> Result<(Promises, Observation), TargetError> {
        self.history = History { is_cut: true, ..History::default() };
        let (promises, observation) = self.target.start(cluster)?;
        let exchanges = vec![Exchange { observation: observation.clone(), ..Exchange::default() }];
        self.history = History { promises: promises.clone(), exchanges, ..History::default() };
        Ok((promises, observation))
    }

    fn step(&mut self, at: Seconds, actions: &[Action]) -> Result<(Vec<Reply>, Observation), TargetError> {
        let answer = self.target.step(at, actions).inspect_err(|_| self.history.is_cut = true)?;
        let (replies, observation) = answer.clone();
        self.history.exchanges.push(Exchange { at, actions: actions.to_vec(), replies, observation });
        Ok(answer)
    }

    fn audit(&mut self, audit: &Audit) -> Result<Books, TargetError> {
        let books = self.target.audit(audit).inspect_err(|_| self.history.is_cut = true)?;
        self.history.books.push(books.clone());
        Ok(books)
    }
}
