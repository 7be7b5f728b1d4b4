//! The harness's side: a target that is another program.

use std::borrow::Cow;
use std::process::Command;
use std::time::Duration;

use schedcheck_models::{
    Action, Audit, Books, Capabilities, Cluster, Entrance, Logged, Observation, Promises, Reply, Seconds,
    Sheet, Target, TargetError,
};

use super::child::Child;
use super::stderr::StderrLog;
use schedcheck_models::protocol::{Answer, Call, VERSION, decode, encode, excerpt, version_in};

/// Each cluster gets a process of its own, so that nothing of one case reaches the next.
pub struct Remote {
    command: Box<dyn Fn() -> Command + Send>,
    patience: Duration,
    log: Option<StderrLog>,
    child: Option<Child>,
    /// The child has been sent `start`.
    used: bool,
}

impl Remote {
    pub const DEFAULT_PATIENCE: Duration = Duration::from_secs(120);

    pub fn new(command: impl Fn() -> Command + Send + 'static) -> Remote {
        Remote {
            command: Box::new(command),
            patience: Self::DEFAULT_PATIENCE,
            log: None,
            child: None,
            used: false,
        }
    }

    /// Sets how long, in real time, each answer may take.
    pub fn with_patience(self, patience: Duration) -> Remote {
        Remote { patience, ..self }
    }

    pub fn with_log(self, log: StderrLog) -> Remote {
        Remote { log: Some(log), ..self }
    }

    fn spawn(&mut self) -> Result<(), TargetError> {
        (self.child, self.used) = (None, false);
        let mut command = (self.command)();
        let child = Child::spawn(&mut command, self.log.clone()).map_err(|error| {
            let program = command.get_program().display();
            TargetError::Unavailable(format!("cannot run `{program}`: {error}. Check its path and its mode"))
        })?;
        self.child = Some(child);
        Ok(())
    }

    /// `read` takes what is wanted from the answer, or says what is wrong with it.
    fn call<T>(
        &mut self,
        call: &Call,
        read: impl FnOnce(Answer) -> Result<T, String>,
    ) -> Result<T, TargetError> {
        let child = self.child.as_mut().ok_or(TargetError::Adapter("no cluster is running".into()))?;
        let sent = encode(call).map_err(|error| TargetError::Adapter(error.to_string()))?;
        let quoted = excerpt(&sent, 0);
        let line = child.exchange(sent, self.patience);
        let line = line.map_err(|cause| self.give_up(format!("{cause}\nThe call was `{quoted}`")))?;
        if matches!(call, Call::Describe { .. })
            && let Some(version) = version_in(&line).filter(|&version| version != u64::from(VERSION))
        {
            return Err(TargetError::Unavailable(format!(
                "the adapter speaks protocol {version}, and this schedcheck {VERSION}. Use matching versions"
            )));
        }
        let result = match decode(&line) {
            Ok(Answer::Error(TargetError::Adapter(cause))) => Err(cause),
            Ok(Answer::Error(error)) => return Err(error),
            Ok(answer) => {
                read(answer).map_err(|cause| format!("it printed `{}`: {cause}", excerpt(&line, 0)))
            }
            Err(cause) => Err(format!("it printed {cause}")),
        };
        result.map_err(|cause| self.give_up(cause))
    }

    fn act(&mut self, call: &Call, actions: &[Action]) -> Result<(Vec<Reply>, Observation), TargetError> {
        self.call(call, |answer| match answer {
            Answer::Stepped { replies, observation } if replies.len() == actions.len() => {
                Ok((replies, observation))
            }
            Answer::Stepped { replies, .. } => Err(format!(
                "it gave {} replies to {} actions. Each action gets one, in order",
                replies.len(),
                actions.len()
            )),
            other => Err(mismatch("stepped", &other)),
        })
    }

    /// Ends the child, because its later answers could not be matched with their calls.
    fn give_up(&mut self, cause: String) -> TargetError {
        TargetError::Adapter(cause + &self.child.take().map(Child::last_words).unwrap_or_default())
    }
}

fn mismatch(wanted: &str, answer: &Answer) -> String {
    format!("it answered `{}` where `{wanted}` was due. Each call gets exactly one line", answer.key())
}

impl Target for Remote {
    fn describe(&mut self) -> Result<Capabilities, TargetError> {
        if self.child.is_none() {
            self.spawn()?;
        }
        self.call(&Call::Describe { protocol: VERSION }, |answer| match answer {
            Answer::Described { capabilities, .. } => Ok(capabilities),
            other => Err(mismatch("described", &other)),
        })
    }

    fn start(&mut self, cluster: &Cluster) -> Result<(Promises, Observation), TargetError> {
        if self.child.is_none() || self.used {
            self.spawn()?;
        }
        self.used = true;
        self.call(
            &Call::Start { protocol: VERSION, cluster: Cow::Borrowed(cluster) },
            |answer| match answer {
                Answer::Started { promises, observation } => Ok((promises, observation)),
                other => Err(mismatch("started", &other)),
            },
        )
    }

    fn step(&mut self, at: Seconds, actions: &[Action]) -> Result<(Vec<Reply>, Observation), TargetError> {
        self.act(&Call::Step { at, actions: Cow::Borrowed(actions) }, actions)
    }

    fn race(&mut self, at: Seconds, actions: &[Action]) -> Result<(Vec<Reply>, Observation), TargetError> {
        self.act(&Call::Race { at, actions: Cow::Borrowed(actions) }, actions)
    }

    fn inspect(&mut self) -> Result<Vec<Sheet>, TargetError> {
        self.call(&Call::Inspect {}, |answer| match answer {
            Answer::Inspected(sheets) => Ok(sheets),
            other => Err(mismatch("inspected", &other)),
        })
    }

    fn logs(&mut self) -> Result<Logged, TargetError> {
        self.call(&Call::Logs {}, |answer| match answer {
            Answer::Logged(logged) => Ok(logged),
            other => Err(mismatch("logged", &other)),
        })
    }

    fn visit(&mut self) -> Result<Entrance, TargetError> {
        self.call(&Call::Visit {}, |answer| match answer {
            Answer::Visited(entrance) => Ok(entrance),
            other => Err(mismatch("visited", &other)),
        })
    }

    fn audit(&mut self, audit: &Audit) -> Result<Books, TargetError> {
        self.call(&Call::Audit(Cow::Borrowed(audit)), |answer| match answer {
            Answer::Audited(books) => Ok(books),
            other => Err(mismatch("audited", &other)),
        })
    }
}
