//! Plays a scenario as a person asks for it: a step at a time, with a stop at each violation.

use std::cell::Cell;

use schedcheck_judge::{Invariant, World};
use schedcheck_models::{Blame, Entrance, Scenario, Seconds, Step, Target, TargetError, Violation};
use schedcheck_reports::{Logs, WaitingJob};

use super::{Ended, Line, Outcome, Rules, Run};

pub struct Session<'a, 't> {
    run: Run<'a, 't>,
    steps: &'a [Step],
    /// Whether a violation ends the call in which it shows.
    stops: &'a Cell<bool>,
    /// Where the clock was going when a violation stopped it.
    unfinished: Option<Seconds>,
    has_closed_books: bool,
}

/// Starts the scenario's cluster. `counts` tells the violations at which the session stops.
pub fn with_session<'a, R>(
    target: &mut dyn Target,
    rules: impl Into<Rules<'a>>,
    scenario: &Scenario,
    counts: impl Fn(&Violation) -> bool,
    work: impl FnOnce(&mut Session) -> R,
) -> R {
    let stops = &Cell::new(false);
    let stop = &mut |violation: &Violation| stops.get() && counts(violation);
    let rules = rules.into();
    let line = Line::for_twin(target, rules.declared, None);
    let (run, _) = Run::start(line, rules, &scenario.cluster, stop, None);
    work(&mut Session { run, steps: &scenario.steps, stops, unfinished: None, has_closed_books: false })
}

impl Session<'_, '_> {
    pub fn world(&self) -> &World {
        self.run.judge.world()
    }

    pub fn outcome(&self) -> &Outcome {
        &self.run.outcome
    }

    pub fn logs(&self) -> Option<&Logs> {
        self.run.target.logs.as_ref()
    }

    pub fn waiting(&self) -> Vec<WaitingJob> {
        self.run.target.history.as_ref().map(|own| own.waiting_at(Seconds::UNLIMITED)).unwrap_or_default()
    }

    /// How many steps have been begun.
    pub fn begun(&self) -> usize {
        self.run.step.map_or(0, |step| step + 1)
    }

    /// Whether a violation has stopped the clock within the last of those.
    pub fn is_within_step(&self) -> bool {
        self.unfinished.is_some()
    }

    /// The scheduler has died, or its adapter or a vendor's tool has failed.
    pub fn is_broken(&self) -> bool {
        let is_fatal = |own: &Violation| {
            own.invariant == "target.alive" || Invariant::blame(&own.invariant) == Blame::Tool
        };
        self.outcome().error.is_some() || self.outcome().violations.iter().any(is_fatal)
    }

    pub fn has_more(&self) -> bool {
        let has_open_books = self.world().cluster.accounting && !self.has_closed_books;
        !self.is_broken() && (self.is_within_step() || self.begun() < self.steps.len() || has_open_books)
    }

    /// Plays the rest of a step, or the next. After the last it closes the books, as every case does.
    pub fn play_next(&mut self, stops: bool) {
        self.stops.set(stops);
        let played = match (self.unfinished.take(), self.steps.get(self.begun())) {
            (Some(end), _) => self.go_on(Some(end), |run| run.advance_to(end)),
            (None, Some(step)) => {
                self.run.step = Some(self.begun());
                let end = match step {
                    Step::Advance(length) => Some(self.run.now() + *length),
                    Step::At(time) => Some(*time),
                    _ => None,
                };
                self.go_on(end, |run| run.step(step))
            }
            (None, None) => {
                let closed = self.run.close_books();
                self.has_closed_books = closed.is_ok() || self.run.judge.closing_time().is_none();
                return;
            }
        };
        // What a violation has kept from being read is read after the next step.
        _ = played.and_then(|()| self.run.audit(false));
    }

    fn go_on(
        &mut self,
        end: Option<Seconds>,
        play: impl FnOnce(&mut Run) -> Result<(), Ended>,
    ) -> Result<(), Ended> {
        let played = play(&mut self.run);
        self.unfinished = end.filter(|&end| played.is_err() && end > self.run.now());
        played
    }

    /// Moves the clock, up to the first violation. That is no step of the scenario.
    pub fn advance(&mut self, length: Seconds) {
        self.stops.set(true);
        _ = self.run.advance_to(self.run.now() + length).and_then(|()| self.run.audit(false));
    }

    /// See [`Target::visit`]. A daemon may die of what the person does, which is a violation.
    pub fn visit(&mut self) -> Result<Entrance, TargetError> {
        let visited = self.run.target.visit();
        match visited {
            Err(error) if !self.is_broken() && !matches!(error, TargetError::Adapter(_)) => {
                _ = self.run.judge_moment(&[], Err(error));
                self.run.target.visit()
            }
            visited => visited,
        }
    }
}
