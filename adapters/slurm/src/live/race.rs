//! Gives several commands at the same instant, with a main pass or a shutdown in their midst.

use std::hash::{BuildHasher, RandomState};
use std::thread;
use std::time::Duration;

use nix::sys::signal::Signal;
use schedcheck_models::{Action, Backfill, Reply, TargetError};

use super::Live;
use super::actions::reply;
use crate::Outcome;

/// A client reaches the controller within this many microseconds of its start.
const START_US: u64 = 12_000;

impl Live {
    pub fn race(&mut self, actions: &[Action]) -> Outcome<Vec<Reply>> {
        let mut lines = Vec::new();
        for action in actions {
            self.admit(action)?;
            lines.push(match action {
                _ if !action.may_race() => {
                    return Err(TargetError::Unsupported(format!("`{}` cannot race", action.verb())));
                }
                Action::Restart => Err(Reply::Accepted),
                Action::Submit(request) => self.submission(request, action)?.map_err(Reply::Refused),
                _ => self.line(action).map(|line| (line, None)).map_err(Reply::Refused),
            });
        }
        let mut clients = Vec::new();
        for line in lines {
            clients.push(match line {
                Ok((line, uid)) => {
                    Ok(self.machine.begin_beside(self.install.command(line.program).args(line.words), uid)?)
                }
                Err(answer) => Err(answer),
            });
        }
        thread::sleep(Duration::from_micros(RandomState::new().hash_one(0) % START_US));
        if actions.contains(&Action::Restart) {
            self.restart(Signal::SIGTERM, &[])?;
        } else if self.cluster.backfill == Backfill::None {
            // With backfill, no order of steps has a main pass alone.
            self.machine.release_main_pass();
        }
        self.shown = None;
        let answer = |(action, client): (&Action, Result<_, Reply>)| match (action, client) {
            (_, Err(answer)) => Ok(answer),
            (Action::Submit(request), Ok(client)) => {
                self.machine.end(client).and_then(|printed| self.note_submission(request, &printed))
            }
            (_, Ok(client)) => self.machine.end(client).map(|printed| reply(&printed)),
        };
        actions.iter().zip(clients).map(answer).collect()
    }
}
