//! `accounting.*` and `order.node-query`: the database against what the history comes to.
//!
//! The history gives each change only to within the moment that showed it, so every figure has a lower
//! and an upper bound. Records and events are judged first: a figure that follows from a wrong one is a
//! consequence.

mod events;
mod expected;
mod history;
mod holds;
mod leeway;
mod nodes;
mod recorded;
mod records;
mod review;
mod runs;
mod schedule;
mod span;
mod timing;
mod usage;

use std::collections::BTreeMap;

use self::expected::{Association, Expected};
use self::history::History;
use self::review::Review;
use self::schedule::Schedule;
use super::Judge;
use super::scene::Scene;

use crate::World;

use schedcheck_models::{
    Audit, BookEntry, Books, Column, JobRecord, NodeEvent, Period, Rollup, Seconds, Violation,
};

#[derive(Default)]
pub(super) struct Auditor {
    history: History,
    schedule: Schedule,
    /// The hours so far of each day and month that has not been read.
    totals: BTreeMap<Period, Expected>,
    /// The hours before this are in the totals.
    summed: Seconds,
    /// What was closed at the last audit.
    closed_records: Vec<JobRecord>,
    closed_events: Vec<NodeEvent>,
    /// For each entry that was found wrong, the time for which it is.
    wrong: BTreeMap<BookEntry, Period>,
}

impl Auditor {
    pub fn follow(&mut self, scene: &Scene) {
        if scene.world.cluster.accounting {
            self.history.follow(scene);
            self.schedule.follow(scene);
        }
    }

    /// Adds the hours that have ended to their days and months, as far as an audit can still ask for those.
    fn sum_hours(&mut self, world: &World) {
        if let Some(from) = self.history.holds.revised_from.take().filter(|&from| from < self.summed) {
            self.totals.retain(|period, _| period.end <= from);
        }
        let last_month = Period::month_of(Period::month_of(world.now).start - Seconds(1));
        let mut hour = Period::hour_of(self.summed.max(last_month.start));
        while hour.end <= world.now {
            let expected = Expected::of_hour(&self.history, world, hour);
            for period in [Period::day_of(hour.start), Period::month_of(hour.start)] {
                if period.start == hour.start {
                    self.totals.insert(period, Expected::default());
                }
                self.totals.get_mut(&period).into_iter().for_each(|total| total.add(&expected));
            }
            hour = Period::hour_of(hour.end);
        }
        self.summed = hour.start;
    }
}

impl Judge {
    /// The end of the last hour in which something happened, unless that hour has been read.
    pub fn closing_time(&self) -> Option<Seconds> {
        self.accounting.schedule.closing_time()
    }

    /// What the database should be asked now, if anything. The answer must go to [`Judge::audit`].
    pub fn next_audit(&mut self, is_last: bool) -> Option<Audit> {
        let Auditor { schedule, history, .. } = &mut self.accounting;
        self.world.cluster.accounting.then(|| schedule.next_audit(&self.world, history, is_last)).flatten()
    }

    /// The least and the most CPU-seconds that each column of a period may have, before its [`Judge::audit`].
    pub fn allowed_usage(&mut self, period: Period) -> Option<[(Column, u128, u128); 5]> {
        let expected = self.expected_in(period)?;
        let columns =
            [Column::Reported, Column::Allocated, Column::Down, Column::PlannedDown, Column::Demand];
        Some(columns.map(|column| {
            let bounds = expected.column(&self.world, period, column);
            (column, bounds.least, bounds.most)
        }))
    }

    /// Likewise for the charges: of all associations together, and then of each account and user.
    pub fn allowed_charges(
        &mut self,
        period: Period,
        rollup: &Rollup,
    ) -> Vec<(Option<Association>, u128, u128)> {
        let Some(mut expected) = self.expected_in(period) else { return Vec::new() };
        for charge in &rollup.charges {
            expected.charges.entry((charge.account, charge.user)).or_default();
        }
        let sum = (None, expected.sum_of_charges(rollup.allocated.into()));
        let each = expected.charges.into_iter().map(|(owner, bounds)| (Some(owner), bounds));
        [sum].into_iter().chain(each).map(|(owner, bounds)| (owner, bounds.least, bounds.most)).collect()
    }

    fn expected_in(&mut self, period: Period) -> Option<Expected> {
        self.accounting.sum_hours(&self.world);
        match period.length() {
            Period::HOUR => Some(Expected::of_hour(&self.accounting.history, &self.world, period)),
            _ => self.accounting.totals.get(&period).cloned(),
        }
    }

    pub fn audit(&mut self, audit: &Audit, books: &Books) -> Vec<Violation> {
        let (world, auditor) = (&self.world, &mut self.accounting);
        auditor.sum_hours(world);
        let Auditor { history, wrong, totals, closed_records, closed_events, .. } = auditor;
        let verdicts = &mut self.verdicts;
        let mut review = Review { world, history, audit, books, wrong, verdicts, violations: Vec::new() };
        review.check_records(closed_records);
        review.check_events(closed_events);
        review.check_lookups();
        for (&period, rollup) in audit.periods.iter().zip(&books.rollups) {
            if period.length() == Period::HOUR {
                review.check_usage(period, &Expected::of_hour(history, world, period), rollup);
            } else if let Some(total) = totals.get(&period) {
                review.check_usage(period, total, rollup);
            }
        }
        let violations = review.violations.into_iter().map(|(_, violation)| violation).collect();
        totals.retain(|period, _| period.end > world.now);
        history.forget(audit.since);
        violations
    }
}
