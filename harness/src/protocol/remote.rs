//! The harness's side: a target that is another program.

use std::borrow::Cow;
use std::process::Command;
use std::time::Duration;

use schedcheck_models::{
    Action, Audit, Books, Capabilities, Cluster, Observation, Promises, Reply, Seconds, Target, TargetError,
};

use super::child::Child;
use super::message::{Answer, Call, VERSION, decode, encode};

/// Each cluster gets a process of its own, so that nothing of one case reaches the next.
pub struct Remote {
    command: Box<dyn Fn() -> Command + Send>,
    patience: Duration,
    child: Option<Child>,
    /// The child has been sent `start`.
    used: bool,
}

impl Remote {
    pub const DEFAULT_PATIENCE: Duration = Duration::from_secs(120);

    pub fn new(command: impl Fn() -> Command + Send + 'static) -> Remote {
        Remote { command: Box::new(command), patience: Self::DEFAULT_PATIENCE, child: None, used: false }
    }

    /// Sets how long, in real time, each answer may take.
    pub fn with_patience(self, patience: Duration) -> Remote {
        Remote { patience, ..self }
    }

    fn spawn(&mut self) -> Result<(), TargetError> {
        (self.child, self.used) = (None, false);
        let mut command = (self.command)();
        let child = Child::spawn(&mut command).map_err(|error| {
            let program = command.get_program().display();
            TargetError::Unavailable(format!("cannot run `{program}`: {error}. Check its path and its mode"))
        })?;
        self.child = Some(child);
        Ok(())
    }

    fn call(&mut self, call: &Call) -> Result<Answer, TargetError> {
        let child = self.child.as_mut().ok_or(TargetError::Adapter("no cluster is running".into()))?;
        let line = encode(call).map_err(|error| error.to_string());
        let line = line.and_then(|line| child.exchange(line, self.patience));
        match line.and_then(|line| decode(&line).map_err(|cause| format!("it printed {cause}"))) {
            Ok(Answer::Error(TargetError::Adapter(cause))) | Err(cause) => Err(self.give_up(cause)),
            Ok(Answer::Error(error)) => Err(error),
            Ok(answer) => Ok(answer),
        }
    }

    /// Ends the child, because its later answers could not be matched with their calls.
    fn give_up(&mut self, cause: String) -> TargetError {
        TargetError::Adapter(match self.child.take().map(Child::last_words).unwrap_or_default().as_str() {
            "" => cause,
            stderr => format!("{cause}\nIts standard error ends:\n{stderr}"),
        })
    }

    fn mismatch(&mut self, wanted: &str, answer: &Answer) -> TargetError {
        let key = answer.key();
        self.give_up(format!("it answered `{key}` where `{wanted}` was due. Each call gets exactly one line"))
    }
}

impl Target for Remote {
    fn describe(&mut self) -> Result<Capabilities, TargetError> {
        if self.child.is_none() {
            self.spawn()?;
        }
        match self.call(&Call::Describe { protocol: VERSION })? {
            Answer::Described(capabilities) => Ok(capabilities),
            other => Err(self.mismatch("described", &other)),
        }
    }

    fn start(&mut self, cluster: &Cluster) -> Result<(Promises, Observation), TargetError> {
        if self.child.is_none() || self.used {
            self.spawn()?;
        }
        self.used = true;
        match self.call(&Call::Start { protocol: VERSION, cluster: Cow::Borrowed(cluster) })? {
            Answer::Started { promises, observation } => Ok((promises, observation)),
            other => Err(self.mismatch("started", &other)),
        }
    }

    fn step(&mut self, at: Seconds, actions: &[Action]) -> Result<(Vec<Reply>, Observation), TargetError> {
        match self.call(&Call::Step { at, actions: Cow::Borrowed(actions) })? {
            Answer::Stepped { replies, observation } if replies.len() == actions.len() => {
                Ok((replies, observation))
            }
            Answer::Stepped { replies, .. } => Err(self.give_up(format!(
                "it gave {} replies to {} actions. Each action gets one, in order",
                replies.len(),
                actions.len()
            ))),
            other => Err(self.mismatch("stepped", &other)),
        }
    }

    fn audit(&mut self, audit: &Audit) -> Result<Books, TargetError> {
        match self.call(&Call::Audit(Cow::Borrowed(audit)))? {
            Answer::Audited(books) => Ok(books),
            other => Err(self.mismatch("audited", &other)),
        }
    }
}
