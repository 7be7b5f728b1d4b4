//! What other programs print: an adapter, and Slurm's clients.

use std::fmt::Debug;
use std::path::Path;

use schedcheck::protocol::{Answer, Call, decode, encode};
use schedcheck::{runner, scenario};
use schedcheck_models::{
    Action, Audit, Books, Capabilities, Cluster, Observation, Promises, Reply, Seconds, Target, TargetError,
};
use schedcheck_slurm::printed;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::cases::reference;
use crate::{parts, with_crlf};

/// Sends a message as one line, and checks that it arrives unchanged if it arrives.
fn send<T: Serialize + DeserializeOwned + Debug>(message: &T) -> Result<(), String> {
    let line = encode(message).expect("a message can be written");
    assert_eq!(line.iter().position(|byte| *byte == b'\n'), Some(line.len() - 1));
    decode(&line).map(|arrived: T| assert_eq!(format!("{arrived:?}"), format!("{message:?}")))
}

/// A target that gives these answers, whatever it is asked.
struct Recited(std::vec::IntoIter<Answer>);

fn out_of_turn<T>(answer: Option<Answer>) -> Result<T, TargetError> {
    match answer {
        Some(Answer::Error(error)) => Err(error),
        _ => Err(TargetError::Adapter("no such answer is next".into())),
    }
}

impl Target for Recited {
    fn describe(&mut self) -> Result<Capabilities, TargetError> {
        match self.0.next() {
            Some(Answer::Described { capabilities, .. }) => Ok(capabilities),
            other => out_of_turn(other),
        }
    }

    fn start(&mut self, _: &Cluster) -> Result<(Promises, Observation), TargetError> {
        match self.0.next() {
            Some(Answer::Started { promises, observation }) => Ok((promises, observation)),
            other => out_of_turn(other),
        }
    }

    fn step(&mut self, _: Seconds, _: &[Action]) -> Result<(Vec<Reply>, Observation), TargetError> {
        match self.0.next() {
            Some(Answer::Stepped { replies, observation }) => Ok((replies, observation)),
            other => out_of_turn(other),
        }
    }

    fn audit(&mut self, _: &Audit) -> Result<Books, TargetError> {
        match self.0.next() {
            Some(Answer::Audited(books)) => Ok(books),
            other => out_of_turn(other),
        }
    }
}

/// The parts are a scenario, and the lines of its calls and answers. The answers are then judged: the judge
/// may object to anything, and must never panic.
pub fn protocol(bytes: &[u8]) -> Result<(), String> {
    let text = String::from_utf8_lossy(bytes);
    let [scenario, lines] = parts(&text);
    let mut answers = Vec::new();
    for line in lines.lines().filter(|line| !line.is_empty()).map(str::as_bytes) {
        if let Ok(call) = decode::<Call>(line) {
            send(&call).expect("a call that was read can be sent");
        } else {
            let answer = decode::<Answer>(line)?;
            send(&answer).expect("an answer that was read can be sent");
            answers.push(answer);
        }
    }
    let scenario = scenario::parse(Path::new("input"), scenario).map_err(|error| error.to_string())?;
    let mut target = Recited(answers.into_iter());
    let capabilities = target.describe().unwrap_or_else(|_| reference(None).1);
    runner::play(&mut target, &capabilities, &scenario, &mut |_| false);
    Ok(())
}

/// The parts are Slurm's version, then what scontrol, the daemons' logs, sacctmgr, sacct and sreport print.
pub fn slurm_output(bytes: &[u8]) -> Result<(), String> {
    let read = |text: &str| {
        let [version, scontrol, log, sacctmgr, sacct, sreport] = parts(text);
        (printed::observation(version.trim(), scontrol, log), printed::books(sacctmgr, sacct, sreport, log))
    };
    let text = String::from_utf8_lossy(bytes);
    let (observation, books) = read(&text);
    if observation.is_err() && books.is_err() {
        return observation.map(drop);
    }
    if let Some((other_observation, other_books)) = with_crlf(&text).as_deref().map(read) {
        assert_eq!(other_observation.ok(), observation.clone().ok());
        assert_eq!(other_books.ok(), books.clone().ok());
    }
    // A value that the protocol cannot hold makes the case inconclusive. It must not become another.
    let sent = [observation.and_then(|read| send(&read)), books.and_then(|read| send(&read))];
    sent.into_iter().collect()
}
