//! `accounting.rollup`, `accounting.possible`, `accounting.associations`, and the widths of their figures.

use std::collections::BTreeMap;

use super::expected::{Association, Expected, WIDE};
use super::review::Review;
use super::span::Bounds;
use crate::World;
use crate::catalog::{AccountingExcuse, Excuse, Id, Symptom, Way};
use crate::invariants::verdicts::Verdict;
use schedcheck_models::{BookEntry, Column, Period, Rollup};

const BILLING: &str = "the billing";

/// One period's report, and what the history allows in it.
#[derive(Clone, Copy)]
struct Sheet<'a> {
    period: Period,
    expected: &'a Expected,
    rollup: &'a Rollup,
    /// What it allows without each excuse.
    stricter: &'a [(AccountingExcuse, Expected)],
}

impl Review<'_> {
    pub fn check_usage(&mut self, period: Period, expected: &Expected, rollup: &Rollup) {
        // No database is asked for figures of more than 64 bits.
        let world = self.world;
        let charged = expected.column(world, period, Column::Charges);
        if expected.reported.most.max(expected.demand.most).max(charged.most) > u64::MAX.into() {
            return;
        }
        let stricter = &expected.stricter(self.history, world, period);
        let sheet = Sheet { period, expected, rollup, stricter };
        self.check_entry(sheet, Id::Possible, Column::Total, is_possible(world, sheet));
        let demand = u128::from(rollup.planned) + u128::from(rollup.overcommitted);
        for (column, shown) in [
            (Column::Reported, rollup.reported.into()),
            (Column::Allocated, rollup.allocated.into()),
            (Column::Down, rollup.down.into()),
            (Column::PlannedDown, rollup.planned_down.into()),
            (Column::Demand, demand),
        ] {
            let bounds = |expected: &Expected| expected.column(world, period, column);
            self.check_figure(sheet, Id::Rollup, column, column.word(), bounds, shown);
        }
        if demand < expected.demand.least && period.length() > Period::HOUR {
            world.excuses(AccountingExcuse::HoldErasesDemand);
        }

        let mut charges: BTreeMap<Association, u128> =
            expected.charges.keys().map(|&owner| (owner, 0)).collect();
        for charge in &rollup.charges {
            *charges.entry((charge.account, charge.user)).or_default() += u128::from(charge.used);
        }
        let sum = |expected: &Expected| expected.sum_of_charges(rollup.allocated.into());
        let figure = "the sum over all associations";
        self.check_figure(sheet, Id::Associations, Column::Charges, figure, sum, charges.values().sum());
        for ((account, user), used) in charges {
            let bounds =
                |expected: &Expected| expected.charges.get(&(account, user)).copied().unwrap_or_default();
            let figure = &format!("the usage of {user} in {account}");
            self.check_figure(sheet, Id::Associations, Column::Charges, figure, bounds, used);
            // Schedulers differ in what the idle time of a reservation is billed.
            if world.bills() && expected.reserved.is_empty() {
                let own = rollup.charges.iter().filter(|own| (own.account, own.user) == (account, user));
                let shown = own.map(|own| u128::from(own.billed.unwrap_or(0))).sum();
                let bounds =
                    |expected: &Expected| expected.billed.get(&(account, user)).copied().unwrap_or_default();
                let figure = &format!("{BILLING} of {user} in {account}");
                self.check_figure(sheet, Id::Associations, Column::Charges, figure, bounds, shown);
            }
        }
    }

    pub fn check_possible(&mut self, period: Period, expected: &Expected, rollup: &Rollup) {
        let sheet = Sheet { period, expected, rollup, stricter: &[] };
        self.check_entry(sheet, Id::Possible, Column::Total, is_possible(self.world, sheet));
    }

    /// `figure` names it for the reader.
    fn check_figure(
        &mut self,
        sheet: Sheet,
        usual: Id,
        column: Column,
        figure: &str,
        bounds_in: impl Fn(&Expected) -> Bounds,
        shown: u128,
    ) {
        let bounds = bounds_in(sheet.expected);
        let verdict = is_within(sheet.period, column, figure, bounds, shown);
        for (excuse, stricter) in sheet.stricter.iter().filter(|_| verdict.is_ok()) {
            if !bounds_in(stricter).holds(shown) && Excuse::from(*excuse).ids().contains(&usual) {
                self.world.excuses_from(usual, *excuse);
            }
        }
        let is_wide = bounds.most >= WIDE;
        if is_wide && !bounds.holds(shown) && has_wrapped(bounds, shown) {
            let verdict = verdict.map_err(|mut problem| {
                problem.symptom = Symptom::FigureWrapped(column);
                problem
            });
            return self.check_entry(sheet, Id::Width, column, verdict);
        }
        if is_wide && verdict.is_ok() {
            self.check_entry(sheet, Id::Width, column, Ok(()));
        }
        self.check_entry(sheet, usual, column, verdict);
    }

    fn check_entry(&mut self, sheet: Sheet, id: Id, column: Column, verdict: Verdict) {
        let Sheet { period, expected, .. } = sheet;
        let entry = BookEntry::Usage { column, period };
        let explained =
            self.wrong.iter().any(|(&cause, &time)| time.overlaps(period) && bears(cause, column, sheet));
        let context = || {
            let length = [(Period::HOUR, "hour"), (Period::DAY, "day")]
                .into_iter()
                .find(|(length, _)| *length == period.length());
            expected
                .context
                .iter()
                .cloned()
                .chain([length.map_or("month", |(_, word)| word).to_string()])
                .collect()
        };
        if !self.check(id, entry, explained, verdict, context) {
            self.mark_wrong(entry, period);
        }
    }
}

/// Whether a fault in the `cause` can make this column wrong.
fn bears(cause: BookEntry, column: Column, Sheet { period, expected, rollup, .. }: Sheet) -> bool {
    use Column::{Allocated, Charges, Demand, Down, PlannedDown, Reported, Total};
    // Where the columns fill the period, each is cut to what the others leave.
    let is_cut = (rollup.idle == 0 || period.length() > Period::HOUR)
        && matches!(column, Allocated | Down | PlannedDown);
    match cause {
        BookEntry::Lookup { .. } => false,
        BookEntry::Records { .. } => {
            matches!(column, Allocated | Demand | Charges | Total) || is_cut && column != Allocated
        }
        BookEntry::Events { node } => match column {
            Down | PlannedDown | Total => true,
            Allocated | Charges => expected.reserved.contains(&node),
            Reported | Demand => false,
        },
        BookEntry::Usage { column: Total, .. } => column == Total,
        BookEntry::Usage { column: wrong, .. } => {
            wrong == column
                || (wrong < column && is_cut)
                || (wrong <= Allocated && column == Charges)
                || (wrong <= PlannedDown && column == Total)
        }
    }
}

fn is_within(period: Period, column: Column, figure: &str, bounds: Bounds, shown: u128) -> Verdict {
    let unit = if figure.starts_with(BILLING) { "seconds of billing" } else { "CPU-seconds" };
    require!(
        bounds.holds(shown),
        Symptom::FigureOff(column, Way::of(shown > bounds.most)),
        "{figure} {period} is {bounds} {unit}",
        "it is {shown}"
    );
    Ok(())
}

/// Whether the figure is negative as a signed number, or right but for a multiple of 2^32.
fn has_wrapped(bounds: Bounds, shown: u128) -> bool {
    const NARROW: u128 = 1 << 32;
    let spread = bounds.most - bounds.least;
    shown >= 1 << 63
        || ((spread < NARROW / 16 || shown < NARROW) && shown.wrapping_sub(bounds.least) % NARROW <= spread)
}

fn is_possible(world: &World, Sheet { period, expected, rollup, .. }: Sheet) -> Verdict {
    let Rollup { reported, allocated, down, planned_down, planned, idle, overcommitted, .. } = *rollup;
    let sum: u128 = [allocated, down, planned_down, planned, idle].into_iter().map(u128::from).sum();
    require!(
        sum == u128::from(reported),
        if sum > reported.into() { Symptom::ColumnsExceedThePeriod } else { Symptom::ColumnsLeaveTimeOut },
        "the columns {period} add up to the {reported} CPU-seconds that are reported",
        "allocated {allocated}, down {down}, planned down {planned_down}, planned {planned} and idle {idle} make {sum}"
    );
    require!(
        overcommitted == 0 || idle == 0 || period.length() > Period::HOUR,
        Symptom::OvercommittedBesideIdle,
        "demand {period} is overcommitted only once no time is idle",
        "{overcommitted} CPU-seconds are overcommitted and {idle} idle"
    );
    let may_complain =
        || expected.may_overflow && world.excuses_from(Id::Possible, AccountingExcuse::TimeCountedTwice);
    if let Some(complaint) = rollup.complaints.first().filter(|_| !may_complain()) {
        let used = expected.allocated + expected.down + expected.planned_down;
        fail!(
            Symptom::MoreTimeThanIsPossible,
            ("{used} of the {} CPU-seconds {period} are allocated or down", expected.reported),
            "the database says: {complaint}"
        );
    }
    Ok(())
}
