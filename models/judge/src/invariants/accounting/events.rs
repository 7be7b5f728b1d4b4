//! `accounting.events` and `accounting.closed`: a node has an event exactly while it is out of service.

use std::collections::{BTreeMap, BTreeSet};

use super::history::{Context, History};
use super::nodes::{Spell, Standing};
use super::review::Review;
use crate::catalog::{AccountingExcuse, Id, Symptom};
use crate::invariants::verdicts::Verdict;
use schedcheck_models::{BookEntry, Name, NodeEvent, Period, ReservationFlag, Seconds, Subject};

pub(super) fn period_of(event: &NodeEvent) -> Period {
    Period { start: event.start, end: event.end.unwrap_or(Seconds::UNLIMITED) }
}

/// The parts of `periods` that lie in none of `covers`. Both are sorted by their starts.
fn uncovered(periods: &[Period], covers: &[Period]) -> Vec<Period> {
    let mut gaps = Vec::new();
    let (mut covers, mut reached) = (covers.iter().peekable(), Seconds::ZERO);
    for period in periods {
        reached = reached.max(period.start);
        while let Some(cover) = covers.next_if(|cover| cover.start < period.end) {
            gaps.push(Period { start: reached, end: cover.start });
            reached = reached.max(cover.end);
        }
        gaps.push(Period { start: reached, end: period.end });
    }
    gaps.retain(|gap| !gap.is_empty());
    gaps
}

/// What befell the node and the cluster as the fault began.
fn context(history: &History, node: Name, time: Seconds) -> Context {
    let then = Period { start: time - Seconds(1), end: time + Seconds(1) };
    let mut context: Context = history.incidents(then).collect();
    for spell in history.nodes.spells_of(node).iter().filter(|spell| spell.span.maybe().overlaps(then)) {
        context.extend((spell.standing == Standing::Draining).then(|| "draining node".to_string()));
    }
    let holds = history.holds.all.iter().filter(|hold| hold.span.maybe().overlaps(then));
    for hold in holds.filter(|hold| hold.view.nodes.names.contains(&node)) {
        context.insert(
            if hold.has(ReservationFlag::Maint) { "maint reservation" } else { "reservation" }.into(),
        );
    }
    context
}

impl Review<'_> {
    pub fn check_events(&mut self, closed: &mut Vec<NodeEvent>) {
        let (history, since) = (self.history, self.audit.since);
        let events: BTreeSet<&NodeEvent> = self.books.events.iter().collect();
        for old in closed.drain(..).filter(|old| old.end > Some(since)) {
            let verdict = is_kept(&old, events.contains(&old));
            self.check_node(Id::Closed, old.node, verdict, &[period_of(&old)]);
        }
        closed.extend(
            events.iter().copied().filter(|event| event.end.is_some() && !period_of(event).is_empty()),
        );

        let mut by_node: BTreeMap<Name, Vec<Period>> =
            history.nodes.spells.keys().map(|&node| (node, Vec::new())).collect();
        self.books
            .events
            .iter()
            .for_each(|event| by_node.entry(event.node).or_default().push(period_of(event)));
        by_node.into_iter().for_each(|(node, periods)| self.check_events_of(node, periods));
    }

    pub fn check_events_of(&mut self, node: Name, periods: Vec<Period>) {
        let (history, since) = (self.history, self.audit.since);
        let asked = Period { start: since, end: Seconds::UNLIMITED };
        let in_order = |periods: &mut dyn Iterator<Item = Period>| {
            let mut periods: Vec<Period> = periods.map(|period| period.shared_with(asked)).collect();
            periods.retain(|period| !period.is_empty());
            periods.sort_unstable();
            periods
        };
        let outages = || {
            history
                .nodes
                .spells_of(node)
                .iter()
                .filter(|spell| spell.is_outage())
                .map(|Spell { span, .. }| span)
        };
        let recorded = in_order(&mut periods.into_iter());
        let extra = uncovered(&recorded, &in_order(&mut outages().map(|span| span.maybe())));
        let missing = uncovered(&in_order(&mut outages().map(|span| span.surely())), &recorded);
        let twice = in_order(&mut recorded.windows(2).map(|pair| pair[0].shared_with(pair[1])));
        for excuse in [AccountingExcuse::DrainedUnderSuspendedJob, AccountingExcuse::OutageUnseen] {
            let spells = history.nodes.spells_of(node).iter();
            let others = spells.filter(|spell| spell.is_outage() && spell.excuse() != Some(excuse));
            if uncovered(&recorded, &in_order(&mut others.map(|spell| spell.span.maybe()))) != extra {
                self.world.excuses_from(Id::Events, excuse);
            }
        }
        let verdict = agree(node, &extra, &missing, &twice);
        self.check_node(Id::Events, node, verdict, &[extra, missing, twice].concat());
    }

    /// The first of the `faults` is the one that the verdict tells of.
    fn check_node(&mut self, id: Id, node: Name, verdict: Verdict, faults: &[Period]) {
        let (history, entry, now) = (self.history, BookEntry::Events { node }, self.world.now);
        let explained = self.verdicts.tainted.has_ever(Subject::Node(node));
        if !self.check(id, entry, explained, verdict, || context(history, node, faults[0].start)) {
            faults
                .iter()
                .for_each(|&fault| self.mark_wrong(entry, Period { end: fault.end.min(now), ..fault }));
        }
    }
}

fn is_kept(old: &NodeEvent, is_there: bool) -> Verdict {
    require!(
        is_there,
        Symptom::EventChanged,
        ("{} keeps its event {}", old.node, period_of(old)),
        "it has none with those times"
    );
    Ok(())
}

fn agree(node: Name, extra: &[Period], missing: &[Period], twice: &[Period]) -> Verdict {
    if let Some(period) = extra.first() {
        let is_open = period.end == Seconds::UNLIMITED;
        fail!(
            Symptom::EventOfANodeInService,
            "no event of {node} {period}, when it was not out of service",
            ("{}", if is_open { "one is still open" } else { "one covers that time" })
        );
    } else if let Some(period) = missing.first() {
        fail!(
            Symptom::OutageHasNoEvent,
            "an event of {node} {period}, when it was out of service",
            "there is none"
        );
    } else if let Some(period) = twice.first() {
        fail!(Symptom::EventsOverlap, "one event of {node} at a time", "it has two {period}");
    }
    Ok(())
}
