//! Plays the twin of a case that has been played, and adds what differs to its outcome.

use std::sync::Arc;

use schedcheck_judge::twins::{Comparison, SecondPlay, Turn};
use schedcheck_judge::{Judge, Moment};
use schedcheck_models::{
    Capabilities, Observation, Promises, Seconds, Subject, Target, TargetError, Twin, Violation,
};
use schedcheck_reports::{Exchange, History, Logs};

use super::logs::with_logs;
use super::{Outcome, Stop};
use crate::interrupt;

/// One play's answers, as far as it got.
struct Answers {
    exchanges: Vec<Exchange>,
    logs: Logs,
    error: Option<TargetError>,
}

/// The orders of a race give jobs other numbers and times, which only the views leave out.
pub(super) fn has_sheets(declared: &Capabilities, twin: Twin) -> bool {
    declared.sheets && twin != Twin::Race
}

fn turns(exchanges: &[Exchange]) -> Vec<Turn<'_>> {
    fn turn(Exchange { step, at, actions, replies, observation, .. }: &Exchange) -> Turn<'_> {
        Turn { step: *step, at: *at, actions, replies, observation }
    }
    exchanges.iter().map(turn).collect()
}

/// Makes the play's calls up to the turn `last`. Nothing judges them.
fn call(
    target: &mut dyn Target,
    declared: &Capabilities,
    play: &SecondPlay,
    firsts: &[Turn],
    last: usize,
) -> Answers {
    let (mut exchanges, mut logs) = (Vec::new(), Logs::default());
    let mut all_calls = || {
        let inspected = |target: &mut dyn Target, mut seen: Observation| {
            if has_sheets(declared, play.twin) {
                seen.sheets = target.inspect()?;
            }
            Ok(seen)
        };
        let mut logged = |target: &mut dyn Target, step, at, answer| match declared.logs {
            true => with_logs(target, answer, |logged| logs.add(step, at, logged)),
            false => answer,
        };
        let started = target.start(&play.cluster).map(|(_, fresh)| (Vec::new(), fresh));
        let (_, fresh) = logged(target, None, None, started)?;
        exchanges.push(Exchange { observation: inspected(target, fresh)?, ..Exchange::default() });
        for own in play.calls.iter().take_while(|own| own.turn <= last && !interrupt::is_requested()) {
            let races = play.races && play.calls.last().is_some_and(|race| std::ptr::eq(race, own));
            let answer =
                if races { target.race(own.at, &own.actions) } else { target.step(own.at, &own.actions) };
            let (replies, seen) = logged(target, firsts[own.turn].step, Some(own.at), answer)?;
            let (Turn { step, at, .. }, observation) = (firsts[own.turn], inspected(target, seen)?);
            exchanges.push(Exchange {
                step,
                at,
                actions: own.actions.clone(),
                replies,
                observation,
                readings: Vec::new(),
            });
        }
        Ok(())
    };
    let error = all_calls().err();
    Answers { exchanges, logs, error }
}

fn call_twin(
    target: &mut dyn Target,
    declared: &Capabilities,
    play: &SecondPlay,
    firsts: &[Turn],
    last: usize,
) -> Answers {
    let mut answers = call(target, declared, play, firsts, last);
    answers.exchanges.iter_mut().for_each(|exchange| play.translate(&mut exchange.observation));
    answers
}

/// The place of the twin's first answer that trips an invariant, or of its death, with what is wrong there.
/// Calls past `reached` were made for another history, so only a death counts among them.
fn own_fault(
    declared: &Capabilities,
    (play, promises): (&SecondPlay, &Promises),
    firsts: &[Turn],
    own: &Answers,
    reached: usize,
) -> Option<(usize, Vec<Violation>)> {
    let mut judge = Judge::new(play.cluster.clone(), promises.clone(), declared);
    let marked = |step, violations: Vec<Violation>| {
        let causes = violations.into_iter().filter(|own| !own.consequence);
        // An answer that differs is the twin's to tell.
        let causes = causes.filter(|own| !["command.answer", "state.refusal"].contains(&&own.invariant[..]));
        let mut causes: Vec<Violation> = causes.map(|own| Violation { step, ..own }).collect();
        causes.iter_mut().for_each(|own| _ = own.signature.context.insert(Violation::IN_TWIN.into()));
        causes
    };
    // These answer in other words than their calls, or in no order.
    let judged = if matches!(play.twin, Twin::Names | Twin::Race) { 0 } else { reached + 1 };
    for (place, exchange) in own.exchanges.iter().enumerate().take(judged) {
        let Exchange { step, actions, replies, observation, .. } = exchange;
        let found =
            marked(*step, judge.observe(Moment { actions, replies, observation: observation.clone() }));
        if !found.is_empty() {
            return Some((place, found));
        }
    }
    let Some(TargetError::Died { kind, detail }) = &own.error else { return None };
    let place = own.exchanges.len();
    let fatal = place.checked_sub(1).map(|call| &play.calls[call]);
    let (step, actions) = fatal.map_or((None, &[][..]), |call| (firsts[call.turn].step, &call.actions));
    Some((place, marked(step, judge.died(actions, kind, detail))))
}

/// An order that could not be played may have been the one, so it counts as agreeing.
fn some_order_agrees(
    target: &mut dyn Target,
    declared: &Capabilities,
    race: &SecondPlay,
    firsts: &[Turn],
    raced: &Answers,
    slack: Seconds,
) -> bool {
    let (raced, written) = (turns(&raced.exchanges), &firsts[..=race.calls.len()]);
    let Some(last) = raced.get(race.calls.len()) else { return true };
    let agrees = |order: &SecondPlay| {
        let own = call(target, declared, order, firsts, usize::MAX);
        own.error.is_some()
            || interrupt::is_requested()
            || order.ends_as(&turns(&own.exchanges), &raced, slack)
    };
    !race.began_as(written, &raced, slack)
        || race.ends_as(written, &raced, slack)
        || race.orders(last.replies).iter().any(agrees)
}

/// Sheets are large, so a history keeps only those of what differs, where it does.
fn thinned(mut history: History, violations: &[Violation]) -> Arc<History> {
    for Exchange { step, observation, .. } in &mut history.exchanges {
        let differs = |subject: Subject| {
            violations.iter().any(|own| own.step == *step && own.subjects.contains(&subject))
        };
        observation.sheets.retain(|sheet| differs(sheet.subject));
    }
    Arc::new(history)
}

/// `outcome` has the history. What follows a violation of the first play is not compared, as that may be its cause.
pub(super) fn compare(
    target: &mut dyn Target,
    declared: &Capabilities,
    twin: Twin,
    outcome: &mut Outcome,
    stop: Stop,
) {
    let Some(history) = outcome.history.take().map(Arc::unwrap_or_clone) else { return };
    outcome.twin_compared = Some(false);
    let of_invariants =
        outcome.violations.iter().filter(|own| own.invariant != Violation::EXPECT && !own.is_custom());
    let wrong = of_invariants.map(|own| own.step).min();
    let mut firsts = turns(&history.exchanges);
    firsts.retain(|turn| wrong.is_none_or(|step| turn.step < step));
    let (cluster, terms) = (history.cluster.clone().complete(), (&declared.options[..], &history.promises));
    let is_sound = !firsts.is_empty() && outcome.error.is_none();
    let Some(second) = is_sound.then(|| SecondPlay::of(twin, &cluster, terms.0, &firsts)).flatten() else {
        outcome.history = Some(thinned(history, &[]));
        return;
    };

    let others = call_twin(target, declared, &second, &firsts, usize::MAX);
    let mut comparison = Comparison::of(&second, terms, &firsts, &turns(&others.exchanges));
    let mut errors = vec![others.error.clone()];
    let fault = own_fault(declared, (&second, terms.1), &firsts, &others, comparison.reached);
    if let Some((wrong, _)) = fault {
        // A difference from there on may follow from that fault.
        comparison = Comparison::of(&second, terms, &firsts, &turns(&others.exchanges[..wrong]));
    }
    if second.races {
        let is_explained = comparison.differences.is_empty()
            || some_order_agrees(target, declared, &second, &firsts, &others, terms.1.resolution);
        comparison.settle_race(is_explained);
    } else if let Some(last) =
        comparison.differences.last().filter(|_| !declared.deterministic).map(|own| own.turn)
    {
        let own = call(target, declared, &SecondPlay::unchanged(twin, &cluster, &firsts), &firsts, last);
        let other = call_twin(target, declared, &second, &firsts, last);
        let again = Comparison::of(&second, terms, &turns(&own.exchanges), &turns(&other.exchanges));
        comparison.confirm(&again.differences);
        errors.extend([own.error, other.error]);
    }
    outcome.error = errors
        .into_iter()
        .flatten()
        .find(|error| matches!(error, TargetError::Adapter(_) | TargetError::Unavailable(_)));
    outcome.twin_compared = Some(comparison.tally().iter().any(|(_, count)| count.applied > 0));
    outcome.tally.merge(&comparison.tally());
    outcome.steps += others.exchanges.len().saturating_sub(1) as u64;

    let mut found: Vec<Violation> = comparison.differences.into_iter().map(|own| own.violation).collect();
    found.extend(fault.into_iter().flat_map(|(_, violations)| violations));
    found.sort_by_key(|violation| violation.step);
    if let Some(last) =
        found.iter().position(|own| !own.consequence && stop(own)).map(|place| found[place].step)
    {
        found.retain(|own| own.step <= last);
    }
    outcome.logs.add_twin(others.logs);
    let other = History { exchanges: others.exchanges, failure: None, ..history.clone() };
    (outcome.history, outcome.twin_history) = (Some(thinned(history, &found)), Some(thinned(other, &found)));
    outcome.violations.extend(found);
    outcome.violations.sort_by_key(|violation| violation.step);
}
