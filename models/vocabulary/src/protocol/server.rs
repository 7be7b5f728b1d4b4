//! The adapter's side: offers a target to whoever writes calls.

use std::io::{self, BufRead, Write};

use crate::{Target, TargetError};

use super::message::{Answer, Call, VERSION, decode, encode, read_line};

/// Answers calls until the input ends. A line that is no call is answered with an error.
pub fn serve(target: &mut dyn Target, mut input: impl BufRead, mut output: impl Write) -> io::Result<()> {
    let mut started = false;
    while let Some(line) = read_line(&mut input)? {
        let call = decode(&line).map_err(|cause| TargetError::Adapter(format!("it was sent {cause}")));
        let answer = call.and_then(|call| answer(target, call, &mut started)).unwrap_or_else(Answer::Error);
        output.write_all(&encode(&answer)?)?;
        output.flush()?;
    }
    Ok(())
}

fn answer(target: &mut dyn Target, call: Call, started: &mut bool) -> Result<Answer, TargetError> {
    match call {
        Call::Describe { protocol } | Call::Start { protocol, .. } if protocol != VERSION => {
            Err(TargetError::Unavailable(format!(
                "this adapter speaks protocol {VERSION}, not {protocol}. Use matching versions"
            )))
        }
        Call::Describe { .. } => {
            target.describe().map(|capabilities| Answer::Described { protocol: VERSION, capabilities })
        }
        Call::Start { cluster, .. } => {
            let outcome = target.start(&cluster.into_owned().complete());
            *started = outcome.is_ok();
            outcome.map(|(promises, observation)| Answer::Started { promises, observation })
        }
        // A daemon may have died as it started.
        Call::Logs {} => target.logs().map(Answer::Logged),
        Call::Step { .. } if !*started => Err(TargetError::Adapter("`step` came before `start`".into())),
        Call::Audit(_) if !*started => Err(TargetError::Adapter("`audit` came before `start`".into())),
        _ if !*started => Err(TargetError::Adapter("no cluster has been started".into())),
        Call::Inspect {} => target.inspect().map(Answer::Inspected),
        Call::Visit {} => target.visit().map(Answer::Visited),
        Call::Race { at, actions } => {
            target.race(at, &actions).map(|(replies, observation)| Answer::Stepped { replies, observation })
        }
        Call::Audit(audit) => target.audit(&audit).map(Answer::Audited),
        Call::Step { at, actions } => {
            target.step(at, &actions).map(|(replies, observation)| Answer::Stepped { replies, observation })
        }
    }
}
