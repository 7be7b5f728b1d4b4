//! Records the calls that a case makes of its target, and answers them again from the record.

use std::sync::Arc;

use schedcheck_judge::Generator;
use schedcheck_models::{
    Action, Audit, Books, Capabilities, Cluster, Entrance, Holder, Observation, Offer, Promises, Reply,
    Scenario, Seconds, Step, Target, TargetError, Twin,
};
use schedcheck_reports::{Call, Exchange, FailedCall, History, Logs, Reading};

use super::logs::with_logs;
use super::{Outcome, Rules, Stop, play_generated, play_steps, skip, twin};

/// As [`play`](super::play), and the outcome has the history.
pub fn record<'a>(
    target: &mut dyn Target,
    rules: impl Into<Rules<'a>>,
    scenario: &Scenario,
    stop: Stop,
) -> Outcome {
    let rules @ Rules { declared: capabilities, .. } = rules.into();
    if let Some(refused) = rules.refuse(scenario) {
        return refused;
    }
    if let Err(lack) = skip::check_lacks(capabilities, |detail| scenario.needs.contains(&detail)) {
        let mut declining = skip::Declining(lack);
        let line = Line::for_twin(&mut declining, capabilities, None);
        return play_steps(line, rules, &scenario.cluster, &[], stop);
    }
    let line = Line::for_twin(target, capabilities, scenario.twin);
    let mut outcome = play_steps(line, rules, &scenario.cluster, &scenario.steps, stop);
    scenario.twin.into_iter().for_each(|twin| twin::compare(target, capabilities, twin, &mut outcome, stop));
    outcome
}

/// As [`generate`](super::generate), and the outcome has the history.
pub fn record_generated<'a>(
    target: &mut dyn Target,
    rules: impl Into<Rules<'a>>,
    generator: Generator,
    stop: Stop,
) -> (Scenario, Outcome) {
    let rules @ Rules { declared: capabilities, .. } = rules.into();
    let line = Line::for_twin(target, capabilities, generator.twin());
    let (scenario, mut outcome) = play_generated(line, rules, generator, stop);
    scenario.twin.into_iter().for_each(|twin| twin::compare(target, capabilities, twin, &mut outcome, stop));
    (scenario, outcome)
}

/// Plays a history's steps against its own answers. The outcome's history equals the given one just if that
/// is a whole case: each call is the one that the runner makes, and none is missing or left over.
pub fn judge_again(history: &History, stop: Stop) -> Outcome {
    let playback = &mut Playback::new(history);
    play_steps(Line::recorded(playback), (&history.target).into(), &history.cluster, &history.steps, stop)
}

/// The runner's way to its target.
pub(super) struct Line<'a> {
    target: &'a mut dyn Target,
    pub history: Option<History>,
    /// Only if they are kept.
    pub logs: Option<Logs>,
    /// Each observation gets the sheets.
    inspects: bool,
}

impl<'a> Line<'a> {
    pub fn direct(target: &'a mut dyn Target) -> Self {
        Line { target, history: None, logs: None, inspects: false }
    }

    fn recorded(target: &'a mut dyn Target) -> Self {
        Line { target, history: Some(History::default()), logs: None, inspects: false }
    }

    pub fn for_twin(target: &'a mut dyn Target, declared: &Capabilities, twin: Option<Twin>) -> Self {
        let inspects = twin.is_some_and(|twin| twin::has_sheets(declared, twin));
        Line { inspects, logs: declared.logs.then(Logs::default), ..Line::recorded(target) }
    }

    fn logged<T>(&mut self, at: Option<Seconds>, answer: Result<T, TargetError>) -> Result<T, TargetError> {
        let Some(logs) = &mut self.logs else { return answer };
        let step = self.history.as_ref().and_then(|history| history.steps.len().checked_sub(1));
        with_logs(self.target, answer, |logged| logs.add(step, at, logged))
    }

    fn inspected<T>(
        &mut self,
        answer: Result<(T, Observation), TargetError>,
    ) -> Result<(T, Observation), TargetError> {
        let (first, mut observation) = answer?;
        if self.inspects {
            observation.sheets = self.target.inspect()?;
        }
        Ok((first, observation))
    }

    pub fn begin_step(&mut self, step: &Step) {
        self.history.iter_mut().for_each(|history| history.steps.push(step.clone()));
    }

    pub fn into_history(self, target: &Capabilities, cluster: &Cluster) -> Option<Arc<History>> {
        let history = self.history?;
        // A whole table of options would be most of a history.
        let of_steps =
            history.steps.iter().flat_map(Step::actions).flat_map(|action| action.offers(&target.options));
        let of_cluster =
            cluster.options().map(|option| Offer::find(&target.options, Holder::Cluster, &option));
        let used: Vec<&Offer> = of_steps.map(|(_, offer)| offer).chain(of_cluster).flatten().collect();
        let options =
            target.options.iter().filter(|offer| !used.is_empty() && used.contains(offer)).cloned().collect();
        let target = Capabilities { options, ..target.clone() };
        Some(Arc::new(History { target, cluster: cluster.clone(), ..history }))
    }

    /// `keep` notes an answer, and gets the step to which it belongs.
    fn note<T>(
        &mut self,
        answer: Result<T, TargetError>,
        call: impl FnOnce() -> Call,
        keep: impl FnOnce(&mut History, Option<usize>, &T),
    ) -> Result<T, TargetError> {
        if let Some(history) = &mut self.history {
            let step = history.steps.len().checked_sub(1);
            match &answer {
                Ok(answer) => keep(history, step, answer),
                Err(error) => history.failure = Some(FailedCall { step, call: call(), error: error.clone() }),
            }
        }
        answer
    }

    pub fn start(&mut self, cluster: &Cluster) -> Result<(Promises, Observation), TargetError> {
        let answer = self.target.start(cluster);
        let answer = self.logged(None, answer);
        let answer = self.inspected(answer);
        self.note(
            answer,
            || Call::Start,
            |history, _, (promises, observation)| {
                history.promises = promises.clone();
                history.exchanges.push(Exchange { observation: observation.clone(), ..Exchange::default() });
            },
        )
    }

    pub fn step(
        &mut self,
        at: Seconds,
        actions: &[Action],
    ) -> Result<(Vec<Reply>, Observation), TargetError> {
        if self.history.is_none() {
            return self.target.step(at, actions);
        }
        let answer = self.target.step(at, actions);
        let answer = self.logged(Some(answer.as_ref().map_or(at, |(_, seen)| seen.now)), answer);
        let answer = self.inspected(answer);
        self.note(
            answer,
            || Call::Step { at, actions: actions.to_vec() },
            |history, step, answer| {
                let (actions, (replies, observation)) = (actions.to_vec(), answer.clone());
                history.exchanges.push(Exchange {
                    step,
                    at,
                    actions,
                    replies,
                    observation,
                    readings: Vec::new(),
                });
            },
        )
    }

    pub fn visit(&mut self) -> Result<Entrance, TargetError> {
        let answer = self.target.visit();
        self.logged(None, answer)
    }

    pub fn audit(&mut self, audit: &Audit) -> Result<Books, TargetError> {
        let answer = self.target.audit(audit);
        let answer = self.logged(None, answer);
        self.note(
            answer,
            || Call::Audit(audit.clone()),
            |history, step, books| {
                if let Some(last) = history.exchanges.last_mut() {
                    last.readings.push(Reading { step, audit: audit.clone(), books: books.clone() });
                }
            },
        )
    }
}

/// A target that answers from a history. A call that is not the history's next fails as an adapter does.
pub struct Playback<'a> {
    history: &'a History,
    /// What is left of the history's exchanges, and of the readings after the last that was given.
    exchanges: &'a [Exchange],
    readings: &'a [Reading],
}

impl<'a> Playback<'a> {
    pub fn new(history: &'a History) -> Self {
        Playback { history, exchanges: &history.exchanges, readings: &[] }
    }

    fn exchange(&mut self, at: Seconds, actions: &[Action]) -> Option<&'a Exchange> {
        let (next, rest) = self.exchanges.split_first()?;
        let is_it = self.readings.is_empty() && next.at == at && next.actions == actions;
        is_it.then(|| {
            (self.exchanges, self.readings) = (rest, &next.readings);
            next
        })
    }

    fn error_of(&self, call: &Call) -> TargetError {
        let is_over = self.exchanges.is_empty() && self.readings.is_empty();
        match &self.history.failure {
            Some(failure) if is_over && failure.call == *call => failure.error.clone(),
            _ => {
                let answered = self.history.exchanges.len() - self.exchanges.len();
                TargetError::Adapter(format!("the history lacks the call that follows its moment {answered}"))
            }
        }
    }
}

impl Target for Playback<'_> {
    fn describe(&mut self) -> Result<Capabilities, TargetError> {
        Ok(self.history.target.clone())
    }

    fn start(&mut self, cluster: &Cluster) -> Result<(Promises, Observation), TargetError> {
        *self = Playback::new(self.history);
        if *cluster != self.history.cluster.clone().complete() {
            return Err(TargetError::Adapter("the history is of another cluster".into()));
        }
        let fresh = self.exchange(Seconds::ZERO, &[]).ok_or_else(|| self.error_of(&Call::Start))?;
        Ok((self.history.promises.clone(), fresh.observation.clone()))
    }

    fn step(&mut self, at: Seconds, actions: &[Action]) -> Result<(Vec<Reply>, Observation), TargetError> {
        let answer = self.exchange(at, actions).map(|next| (next.replies.clone(), next.observation.clone()));
        answer.ok_or_else(|| self.error_of(&Call::Step { at, actions: actions.to_vec() }))
    }

    fn audit(&mut self, audit: &Audit) -> Result<Books, TargetError> {
        match self.readings.split_first() {
            Some((next, rest)) if next.audit == *audit => {
                self.readings = rest;
                Ok(next.books.clone())
            }
            _ => Err(self.error_of(&Call::Audit(audit.clone()))),
        }
    }
}
