//! What each of the shell's commands does to the play.

use schedcheck_models::{Capabilities, Seconds, printable};

use super::{Until, Visit};
use crate::runner::Session;
use crate::scenario::step_line;

pub(super) const VERBS: [&str; 5] = ["step", "advance", "judge", "steps", "logs"];
pub(super) const HELP: &str = "  step [N]        play the next step, or the next N, up to a violation
  advance TIME    move the clock, up to a violation
  judge           list the violations so far; exits with 1 if one is new
  steps           list the scenario's steps
  logs [DAEMON]   print the daemons' logs, cut by step
  attach DAEMON   run gdb on a daemon. In there: break FUNCTION, shell step &, continue
  exit            end the cluster
";

pub(super) struct Answer {
    /// As schedcheck's own exit codes.
    pub code: u8,
    pub text: String,
}

/// Leads a session, and knows what the person has been told of it.
pub(super) struct Guide<'a, 's, 't> {
    pub session: &'a mut Session<'s, 't>,
    pub visit: &'a Visit<'a>,
    pub declared: &'a Capabilities,
    /// How many violations, refusals and skips.
    pub told: [usize; 3],
}

fn usage(cause: &str) -> Answer {
    Answer { code: 2, text: format!("{}\n{HELP}", printable(cause)) }
}

impl<'a, 's, 't> Guide<'a, 's, 't> {
    pub fn new(session: &'a mut Session<'s, 't>, visit: &'a Visit<'a>, declared: &'a Capabilities) -> Self {
        Guide { session, visit, declared, told: [0; 3] }
    }

    /// Among the violations from this one on.
    fn has_new(&self, first: usize) -> bool {
        self.session.outcome().violations[first..].iter().any(|own| self.visit.known.is_new(own))
    }

    pub fn play(&mut self, until: Until) {
        let goes_on = |guide: &Self| match until {
            Until::FirstViolation => !guide.has_new(0),
            Until::Step(last) => guide.session.begun() < last,
        };
        while self.session.has_more() && goes_on(self) {
            self.session.play_next(matches!(until, Until::FirstViolation));
        }
    }

    fn step(&mut self, count: usize) -> Answer {
        let (before, mut played) = (self.session.outcome().violations.len(), String::new());
        if !self.session.has_more() {
            return Answer {
                code: 2,
                text: "the scenario is at its end; `advance TIME` moves the clock\n".into(),
            };
        }
        for _ in 0..count {
            if self.session.has_more() && !self.has_new(before) {
                let next = self.session.begun() - usize::from(self.session.is_within_step());
                played += &self.numbered(next).unwrap_or("the books are closed\n".into());
                self.session.play_next(true);
            }
        }
        self.moved(played)
    }

    /// An error, as in a check, leaves it open whether anything is violated.
    fn code_of_play(&self) -> u8 {
        if self.session.outcome().error.is_some() { 3 } else { 0 }
    }

    fn moved(&mut self, played: String) -> Answer {
        Answer { code: self.code_of_play(), text: played + &self.news() + &self.place() }
    }

    fn logs(&self, wanted: Option<&str>) -> Answer {
        let steps = Vec::from_iter(self.visit.scenario.steps.iter().map(step_line));
        let files = self.session.logs().map(|logs| logs.files(&steps)).unwrap_or_default();
        let text = match wanted.map(|daemon| files.get(daemon)) {
            Some(Some(text)) => text.clone(),
            Some(None) => {
                let daemons = Vec::from_iter(files.keys().copied()).join(" ");
                return Answer { code: 2, text: format!("only these have logged anything: {daemons}\n") };
            }
            None => files.iter().map(|(daemon, text)| format!("######## {daemon}\n{text}")).collect(),
        };
        Answer {
            code: 0,
            text: text.lines().map(|line| printable(&line.replace('\t', " ")) + "\n").collect(),
        }
    }

    pub fn obey(&mut self, words: &[String]) -> Answer {
        let words = Vec::from_iter(words.iter().map(String::as_str));
        match words[..] {
            ["step" | "advance", ..] if self.session.is_broken() => {
                Answer { code: 3, text: self.news() + &self.place() }
            }
            ["step"] => self.step(1),
            ["step", count] => match count.parse() {
                Ok(count @ 1..) => self.step(usize::min(count, self.visit.scenario.steps.len() + 2)),
                _ => usage(&format!("`{count}` is no number of steps")),
            },
            ["advance", length] => match length.parse() {
                Ok(Seconds::UNLIMITED) => usage("the clock cannot move without limit"),
                Ok(length) => {
                    self.session.advance(length);
                    self.moved(String::new())
                }
                Err(cause) => usage(&cause.to_string()),
            },
            ["judge"] if self.has_new(0) => Answer { code: 1, text: self.verdict() },
            ["judge"] => Answer { code: self.code_of_play(), text: self.verdict() },
            ["steps"] => Answer { code: 0, text: self.steps() },
            ["logs"] | ["logs", _] => self.logs(words.get(1).copied()),
            _ => usage(&format!("`{}` is none of these:", words.join(" "))),
        }
    }
}
