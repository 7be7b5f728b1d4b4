//! A target whose calls are timed, and end when their time does.

use std::time::{Duration, Instant};

use schedcheck_models::{
    Action, Audit, Books, Capabilities, Cluster, Logged, Observation, Promises, Reply, Seconds, Sheet,
    Target, TargetError,
};

use crate::deadline;

/// A death that takes less is no hang.
const SHORTEST_HANG: Duration = Duration::from_secs(1);

/// What ended a play early.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Cut {
    Deadline,
    Bound,
    Haste,
}

pub(super) struct Timed<'a> {
    target: &'a mut dyn Target,
    /// No call begins after this. One that has begun may end, so that a hang is still told from slowness.
    bound: Option<Instant>,
    /// A running cluster that is silent for this long is given up.
    haste: Option<Duration>,
    slowest_answer: Duration,
    /// How long the last call that got no answer took.
    pub silence: Duration,
    pub cut: Option<Cut>,
}

impl<'a> Timed<'a> {
    pub fn new(target: &'a mut dyn Target, bound: Option<Instant>, haste: Option<Duration>) -> Self {
        Timed { target, bound, haste, slowest_answer: Duration::ZERO, silence: Duration::ZERO, cut: None }
    }

    /// If the play ended in a hang: a much shorter silence that tells it from every answer.
    pub fn sign_of_hang(&self) -> Option<Duration> {
        let sign = (self.silence / 10).max(self.slowest_answer * 3);
        (self.silence >= SHORTEST_HANG && sign < self.silence / 2).then_some(sign)
    }

    fn call<T>(
        &mut self,
        is_start: bool,
        call: impl FnOnce(&mut dyn Target) -> Result<T, TargetError>,
    ) -> Result<T, TargetError> {
        let began = Instant::now();
        let ends = [(Cut::Deadline, deadline::end()), (Cut::Bound, self.bound)];
        let passed = ends.into_iter().find(|(_, end)| end.is_some_and(|end| began >= end));
        self.cut = self.cut.or(passed.map(|(cut, _)| cut));
        if self.cut.is_some() {
            return Err(TargetError::Adapter("the time is over".into()));
        }
        let haste = self.haste.filter(|_| !is_start);
        let answer = deadline::within(haste.map(|haste| began + haste), || call(self.target));
        let took = began.elapsed();
        match &answer {
            Ok(_) if is_start => {}
            Ok(_) => self.slowest_answer = self.slowest_answer.max(took),
            Err(_) => self.silence = took,
        }
        if matches!(answer, Err(TargetError::Adapter(_))) {
            let is_hasty = haste.is_some_and(|haste| took >= haste);
            self.cut = deadline::has_passed().then_some(Cut::Deadline).or(is_hasty.then_some(Cut::Haste));
        }
        answer
    }
}

impl Target for Timed<'_> {
    fn describe(&mut self) -> Result<Capabilities, TargetError> {
        self.target.describe()
    }

    fn start(&mut self, cluster: &Cluster) -> Result<(Promises, Observation), TargetError> {
        self.call(true, |target| target.start(cluster))
    }

    fn step(&mut self, at: Seconds, actions: &[Action]) -> Result<(Vec<Reply>, Observation), TargetError> {
        self.call(false, |target| target.step(at, actions))
    }

    fn race(&mut self, at: Seconds, actions: &[Action]) -> Result<(Vec<Reply>, Observation), TargetError> {
        self.call(false, |target| target.race(at, actions))
    }

    fn inspect(&mut self) -> Result<Vec<Sheet>, TargetError> {
        self.call(false, |target| target.inspect())
    }

    /// It belongs to the call before it, and is not timed.
    fn logs(&mut self) -> Result<Logged, TargetError> {
        self.target
            .logs()
            .or_else(|error| if deadline::has_passed() { Ok(Logged::new()) } else { Err(error) })
    }

    fn audit(&mut self, audit: &Audit) -> Result<Books, TargetError> {
        self.call(false, |target| target.audit(audit))
    }
}
