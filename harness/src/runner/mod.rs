//! Plays steps on a target, and judges each moment.

mod agenda;
mod answers;
mod audit;
mod expect;
mod history;
mod logs;
mod rules;
mod session;
mod skip;
mod stream;
mod twin;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;

use schedcheck_judge::{Generator, Invariant, Judge, Moment, Tally, check_quirks};
use schedcheck_models::{
    Action, Blame, Capabilities, Cluster, Detail, Observation, Promises, Reply, Scenario, Seconds, Step,
    Target, TargetError, Violation,
};
use schedcheck_reports::{History, Logs};

use crate::interrupt;
use crate::scenario::further_hops;
use agenda::Agenda;
pub use answers::{Answers, VerbAnswers};
use history::Line;
pub use history::{Playback, judge_again, record, record_generated};
pub use rules::Rules;
pub use session::{Session, with_session};
pub use stream::{Source, stream};

#[derive(Debug, Clone, Default)]
pub struct Outcome {
    /// In the order in which they showed, consequences too.
    pub violations: Vec<Violation>,
    pub tally: Tally,
    /// How often the target was stepped and judged. One `advance` can be several.
    pub steps: u64,
    pub skipped: Vec<Undone>,
    pub refused: Vec<Undone>,
    pub submissions: Submissions,
    pub answers: Answers,
    /// What a site's script tried that the sandbox does not give it.
    pub script_reached: BTreeSet<String>,
    /// Absent if the cluster did not start.
    pub promises: Option<Promises>,
    /// Why the case could not go on. A scheduler's death is a violation instead.
    pub error: Option<TargetError>,
    /// `error` is about a check of your own: one that has an error, or one that the scenario needs and lacks.
    pub has_broken_check: bool,
    pub lacks_check: bool,
    /// Only if the case was recorded.
    pub history: Option<Arc<History>>,
    /// Likewise, and only of a target that has any.
    pub logs: Logs,
    /// Of a scenario with a twin: whether anything was compared.
    pub twin_compared: Option<bool>,
    pub twin_history: Option<Arc<History>>,
}

impl Outcome {
    pub fn died_at_start(&self) -> bool {
        self.promises.is_none() && !self.violations.is_empty()
    }
}

/// A step, or one action of a `together`, that did not apply or that the target refused.
#[derive(Debug, Clone, PartialEq)]
pub struct Undone {
    pub step: usize,
    pub why: String,
}

/// How far jobs got. Most invariants hold of a scheduler that runs none.
#[derive(Debug, Clone, Copy, Default)]
pub struct Submissions {
    pub sent: u64,
    pub accepted: u64,
    pub any_started: bool,
}

impl Submissions {
    pub fn merge(&mut self, other: Submissions) {
        self.sent += other.sent;
        self.accepted += other.accepted;
        self.any_started |= other.any_started;
    }
}

/// Asked about each violation that is no consequence. True ends the case.
pub type Stop<'a> = &'a mut dyn FnMut(&Violation) -> bool;

pub fn play<'a>(
    target: &mut dyn Target,
    rules: impl Into<Rules<'a>>,
    scenario: &Scenario,
    stop: Stop,
) -> Outcome {
    let rules = rules.into();
    if scenario.twin.is_some() || !scenario.needs.is_empty() {
        return record(target, rules, scenario, stop);
    }
    let play = || play_steps(Line::direct(target), rules, &scenario.cluster, &scenario.steps, stop);
    rules.refuse(scenario).unwrap_or_else(play)
}

fn play_steps(target: Line, rules: Rules, cluster: &Cluster, steps: &[Step], stop: Stop) -> Outcome {
    let mut steps = steps.iter();
    drive(target, rules, cluster, stop, None, |run| steps.next().map(|step| run.step(step)))
}

/// Plays a case as the generator makes it, and returns the steps that were played.
pub fn generate<'a>(
    target: &mut dyn Target,
    rules: impl Into<Rules<'a>>,
    generator: Generator,
    stop: Stop,
) -> (Scenario, Outcome) {
    if generator.twin().is_some() {
        return record_generated(target, rules, generator, stop);
    }
    play_generated(Line::direct(target), rules.into(), generator, stop)
}

fn play_generated(target: Line, rules: Rules, mut generator: Generator, stop: Stop) -> (Scenario, Outcome) {
    let (cluster, mut steps) = (generator.cluster().clone(), Vec::new());
    let mut hops = None;
    let outcome = drive(target, rules, &cluster, stop, None, |run| {
        let generated = hops.is_none().then(|| generator.next_step(run.judge.world())).flatten();
        let further = || further_hops(&steps, rules.declared.further_hops.into()).into_iter();
        let step = generated.or_else(|| hops.get_or_insert_with(further).next())?;
        let result = run.step(&step);
        steps.push(step);
        Some(result)
    });
    (Scenario { twin: generator.twin(), ..Scenario::new(cluster, steps) }, outcome)
}

fn drive(
    target: Line,
    rules: Rules,
    declared: &Cluster,
    stop: Stop,
    source: Option<&mut dyn Source>,
    mut play_next: impl FnMut(&mut Run) -> Option<Result<(), Ended>>,
) -> Outcome {
    let (mut run, mut result) = Run::start(target, rules, declared, stop, source.map(|own| own as _));
    while result.is_ok() {
        let last = run.step.replace(run.step.map_or(0, |step| step + 1));
        result = match play_next(&mut run) {
            Some(played) => played.and_then(|()| run.audit(false)),
            None => {
                run.step = last;
                run.close_books().and(Err(Ended))
            }
        };
    }
    let logs = run.target.logs.take().unwrap_or_default();
    let history = run.target.into_history(rules.declared, declared);
    Outcome { tally: run.judge.tally(), history, logs, ..run.outcome }
}

/// The case is over; the outcome says why.
struct Ended;

struct Run<'a, 't> {
    target: Line<'t>,
    capabilities: &'a Capabilities,
    stop: Stop<'a>,
    source: Option<&'a mut dyn Source>,
    judge: Judge,
    agenda: Agenda,
    skips: skip::Skips,
    step: Option<usize>,
    /// Whether the target accepted all of the last step that had actions. Absent if any was skipped.
    accepted: Option<bool>,
    outcome: Outcome,
}

impl<'a, 't> Run<'a, 't> {
    /// Starts the cluster, and judges it.
    fn start(
        mut target: Line<'t>,
        rules: Rules<'a>,
        declared: &Cluster,
        stop: Stop<'a>,
        source: Option<&'a mut dyn Source>,
    ) -> (Self, Result<(), Ended>) {
        let (cluster, capabilities) = (declared.clone().complete(), rules.declared);
        let started = check_quirks(&capabilities.quirks)
            .map_err(TargetError::Adapter)
            .and_then(|()| skip::check_lacks(capabilities, |detail| detail.is_in_cluster(&cluster)))
            .and_then(|()| target.start(&cluster));
        let promises = started.as_ref().map(|(promises, _)| promises.clone()).ok();
        let judge =
            Judge::new(cluster, promises.clone().unwrap_or_default(), capabilities).with_checks(rules.checks);
        let mut run = Run {
            target,
            capabilities,
            stop,
            source,
            judge,
            agenda: Agenda::default(),
            skips: skip::Skips::of(declared),
            step: None,
            accepted: None,
            outcome: Outcome { promises, ..Outcome::default() },
        };
        let result = run.judge_moment(&[], started.map(|(_, observation)| (Vec::new(), observation)));
        (run, result)
    }

    fn now(&self) -> Seconds {
        self.judge.world().now
    }

    fn step(&mut self, step: &Step) -> Result<(), Ended> {
        self.heed_signal()?;
        self.target.begin_step(step);
        match step {
            Step::Advance(length) => self.advance_to(self.now() + *length),
            Step::At(time) if *time + self.judge.world().resolution() < self.now() => {
                self.skip(format!("the clock is past {time} already"));
                Ok(())
            }
            Step::At(time) => self.advance_to(*time),
            Step::Expect(expect) => self.expect(expect),
            Step::Do(_) | Step::Together(_) => {
                let (mut actions, mut kept) = (Cow::from(step.actions()), 0);
                while let Some(action) = actions.get(kept) {
                    match self.skips.reason(self.judge.world(), self.capabilities, &actions[..kept], action) {
                        Some(why) => self.skip_action(&actions.to_mut().remove(kept), &why),
                        None => kept += 1,
                    }
                }
                self.accepted = (actions.len() == step.actions().len()).then_some(true);
                if actions.is_empty() { Ok(()) } else { self.act(&actions) }
            }
        }
    }

    /// Sends a step's own actions, as against those that fall due while the clock moves.
    fn act(&mut self, actions: &[Action]) -> Result<(), Ended> {
        let mut options = actions.iter().flat_map(|action| action.offers(&self.capabilities.options));
        if let Some((option, _)) = options.find(|(_, offer)| offer.is_none()) {
            self.outcome.error = Some(TargetError::Unsupported(format!("it does not offer `{option}`")));
            return Err(Ended);
        }
        let world = self.judge.world();
        let is_needed = |detail: Detail| {
            actions.iter().any(|action| detail.is_in(action, &world.cluster, world.state_of_subject(action)))
        };
        if let Err(error) = skip::check_lacks(self.capabilities, is_needed) {
            self.outcome.error = Some(error);
            return Err(Ended);
        }
        let result = self.target.step(self.now(), actions);
        self.outcome.steps += 1;
        for (action, reply) in actions.iter().zip(result.iter().flat_map(|(replies, _)| replies)) {
            if let Action::Submit(_) = action {
                self.outcome.submissions.sent += 1;
                self.outcome.submissions.accepted += u64::from(reply.is_accepted());
            }
            if let Reply::Refused(why) = reply {
                self.accepted = self.accepted.and(Some(false));
                let why = format!("{}: {why}", action.verb());
                self.outcome.refused.push(Undone { step: self.step.unwrap_or(0), why });
            }
        }
        self.judge_moment(actions, result)
    }

    fn skip(&mut self, why: String) {
        self.outcome.skipped.push(Undone { step: self.step.unwrap_or(0), why });
    }

    fn skip_action(&mut self, action: &Action, why: &str) {
        if self.capabilities.avoid.iter().any(|avoid| avoid.verb == action.verb()) {
            self.outcome.answers.note_avoided(self.judge.world(), action);
        }
        self.skip(format!("{}: {why}", action.verb()));
    }

    /// A target in this process waits for nothing, so no one else would notice a signal.
    fn heed_signal(&mut self) -> Result<(), Ended> {
        if interrupt::is_requested() {
            self.outcome.error = Some(TargetError::Adapter("a signal interrupted the case".into()));
            return Err(Ended);
        }
        Ok(())
    }

    /// Stops on the way wherever something is due, as a slip can heal.
    fn advance_to(&mut self, end: Seconds) -> Result<(), Ended> {
        let end = end.min(Seconds::MAX);
        self.agenda.begin_advance();
        loop {
            let stop = self.agenda.next_stop(self.judge.world(), end);
            let (at, actions) = stop.unwrap_or((end, Vec::new()));
            if at <= self.now() && actions.is_empty() {
                return Ok(());
            }
            self.send(at, &actions)?;
            if self.now() < at {
                let behind = format!("its clock shows {} after a step to {at}", self.now());
                self.outcome.error = Some(TargetError::Adapter(behind));
                return Err(Ended);
            }
        }
    }

    fn send(&mut self, at: Seconds, actions: &[Action]) -> Result<(), Ended> {
        self.heed_signal()?;
        let result = self.target.step(at, actions);
        self.outcome.steps += 1;
        self.judge_moment(actions, result)
    }

    fn judge_moment(
        &mut self,
        actions: &[Action],
        result: Result<(Vec<Reply>, Observation), TargetError>,
    ) -> Result<(), Ended> {
        match result {
            Ok((replies, observation)) if replies.len() == actions.len() => {
                self.outcome.answers.note(self.judge.world(), actions, &replies);
                for filtered in &observation.filtered {
                    self.outcome.script_reached.extend(filtered.reached.iter().cloned());
                }
                let moment = Moment { actions, replies: &replies, observation };
                let violations = if self.source.as_ref().is_none_or(|source| source.is_checked()) {
                    self.judge.observe(moment)
                } else {
                    self.judge.follow_jobs(moment);
                    Vec::new()
                };
                self.source.iter_mut().for_each(|source| source.watch(&self.judge));
                self.agenda.follow(&self.judge);
                let started = &mut self.outcome.submissions.any_started;
                *started = *started || self.judge.changed_jobs().any(|(job, _)| job.view.state.is_active());
                let recorded = self.record(violations);
                let Some(failure) = self.judge.check_failure() else { return recorded };
                self.outcome.error = Some(TargetError::Unavailable(failure.into()));
                self.outcome.has_broken_check = true;
            }
            Ok((replies, _)) => {
                let miscount = format!("it gave {} replies to {} actions", replies.len(), actions.len());
                self.outcome.error = Some(TargetError::Adapter(miscount));
            }
            Err(TargetError::Died { kind, detail }) => {
                let violations = self.judge.died(actions, &kind, &detail);
                self.record(violations)?;
            }
            Err(error) => self.outcome.error = Some(error),
        }
        Err(Ended)
    }

    fn record(&mut self, violations: Vec<Violation>) -> Result<(), Ended> {
        let mut ended = false;
        for mut violation in violations {
            violation.step = self.step;
            ended |= !violation.consequence && (self.stop)(&violation);
            // All that follows would rest on a faulty tool.
            ended |= Invariant::blame(&violation.invariant) == Blame::Tool;
            self.outcome.violations.push(violation);
        }
        if ended { Err(Ended) } else { Ok(()) }
    }
}
