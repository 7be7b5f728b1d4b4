//! `accounting.rollup`, `accounting.possible`, `accounting.associations`, and the widths of their figures.

use std::collections::BTreeMap;

use super::Review;
use super::expected::{Association, Expected, WIDE};
use super::span::Bounds;
use crate::catalog::{Id, Symptom, Way};
use crate::invariants::verdicts::Verdict;
use schedcheck_models::{BookEntry, Column, Period, Rollup};

/// One period's report, and what the ledger allows in it.
#[derive(Clone, Copy)]
struct Sheet<'a> {
    period: Period,
    expected: &'a Expected,
    rollup: &'a Rollup,
}

impl Review<'_> {
    pub fn check_usage(&mut self, period: Period, expected: &Expected, rollup: &Rollup) {
        // No database is asked for figures of more than 64 bits.
        let charged: Bounds = expected.charges.values().copied().sum();
        if expected.reported.most.max(expected.demand.most).max(charged.most) > u64::MAX.into() {
            return;
        }
        let sheet = Sheet { period, expected, rollup };
        self.check_entry(sheet, Id::Possible, Column::Total, is_possible(sheet));
        for (column, bounds, shown) in [
            (Column::Reported, expected.reported, rollup.reported.into()),
            (Column::Allocated, expected.allocated, rollup.allocated.into()),
            (Column::Down, expected.down, rollup.down.into()),
            (Column::PlannedDown, expected.planned_down, rollup.planned_down.into()),
            (Column::Demand, expected.demand, u128::from(rollup.planned) + u128::from(rollup.overcommitted)),
        ] {
            self.check_figure(sheet, Id::Rollup, column, column.word(), bounds, shown);
        }

        let mut charges: BTreeMap<Association, u128> =
            expected.charges.keys().map(|&owner| (owner, 0)).collect();
        for charge in &rollup.charges {
            *charges.entry((charge.account, charge.user)).or_default() += u128::from(charge.used);
        }
        let allocated = u128::from(rollup.allocated);
        let sum =
            Bounds { least: allocated.saturating_sub(expected.rounding), most: allocated + expected.surplus };
        let figure = "the sum over all associations";
        self.check_figure(sheet, Id::Associations, Column::Charges, figure, sum, charges.values().sum());
        for ((account, user), used) in charges {
            let bounds = expected.charges.get(&(account, user)).copied().unwrap_or_default();
            let figure = &format!("the usage of {user} in {account}");
            self.check_figure(sheet, Id::Associations, Column::Charges, figure, bounds, used);
        }
    }

    /// `figure` names it for the reader.
    fn check_figure(
        &mut self,
        sheet: Sheet,
        usual: Id,
        column: Column,
        figure: &str,
        bounds: Bounds,
        shown: u128,
    ) {
        let verdict = is_within(sheet.period, column, figure, bounds, shown);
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
fn bears(cause: BookEntry, column: Column, Sheet { period, expected, rollup }: Sheet) -> bool {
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
    require!(
        bounds.holds(shown),
        Symptom::FigureOff(column, Way::of(shown > bounds.most)),
        "{figure} {period} is {bounds} CPU-seconds",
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

fn is_possible(Sheet { period, expected, rollup }: Sheet) -> Verdict {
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
    if let Some(complaint) = rollup.complaints.first().filter(|_| !expected.may_overflow) {
        let used = expected.allocated + expected.down + expected.planned_down;
        fail!(
            Symptom::MoreTimeThanIsPossible,
            ("{used} of the {} CPU-seconds {period} are allocated or down", expected.reported),
            "the database says: {complaint}"
        );
    }
    Ok(())
}
