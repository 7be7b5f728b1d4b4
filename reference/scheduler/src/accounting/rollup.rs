//! Rolls the records up into hours, and those into days and months. `docs/accounting.md` has the rules.

use std::collections::BTreeMap;

use schedcheck_models::ReservationFlag::{IgnoreJobs, Maint};
use schedcheck_models::{Charge, Name, Period, ReservationFlag, Rollup, Seconds};

use super::database::{Database, Dated, JobRow, ReservedNodes};
use crate::fault::Fault;

#[derive(Default)]
struct CpuSeconds {
    reported: u128,
    allocated: u128,
    down: u128,
    planned_down: u128,
    planned: u128,
    idle: u128,
    overcommitted: u128,
    /// By account and user.
    charges: BTreeMap<(Name, Name), u128>,
    /// The same for billing, in place of CPUs.
    billed: BTreeMap<(Name, Name), u128>,
    complaints: Vec<String>,
}

/// One occurrence of a reservation, cut to the hour.
struct Occurrence<'a> {
    period: Period,
    booked: &'a ReservedNodes,
    /// What its jobs have left of the time in which its nodes were in service.
    unused: u128,
}

fn seconds(a: Period, b: Period) -> u128 {
    a.shared_with(b).length().0.into()
}

impl Database {
    pub fn roll_up(&self, period: Period) -> Rollup {
        let usage = self.usage(period);
        let full = |figure: u128| u64::try_from(figure).unwrap_or(u64::MAX);
        let shown = |figure: u128| match self.fault.0 {
            Some(Fault::UsageIn32Bits) => (figure as u32).into(),
            _ => full(figure),
        };
        let charge = |((account, user), used)| {
            let billed = usage.billed.get(&(account, user)).copied().unwrap_or(0);
            Charge { account, user, used: shown(used), billed: self.bills.then(|| full(billed)) }
        };
        Rollup {
            reported: full(usage.reported),
            allocated: full(usage.allocated),
            down: full(usage.down),
            planned_down: full(usage.planned_down),
            planned: full(usage.planned),
            idle: full(usage.idle),
            overcommitted: full(usage.overcommitted),
            charges: usage.charges.into_iter().map(charge).collect(),
            complaints: usage.complaints,
        }
    }

    /// A month is the sum of its days, and a day of its hours.
    fn usage(&self, period: Period) -> CpuSeconds {
        if period.length() <= Period::HOUR {
            return self.hour(period);
        }
        let part = if period.length() > Period::DAY { Period::DAY } else { Period::HOUR };
        let skipped = Seconds(self.fault.is(Fault::DayLosesFirstHour).into());
        let mut sum = CpuSeconds::default();
        let mut start = (period.start + skipped).round_up(part);
        while start < period.end {
            sum.add(self.usage(Period { start, end: start + part }));
            start = start + part;
        }
        sum
    }

    fn hour(&self, hour: Period) -> CpuSeconds {
        let mut usage = CpuSeconds::default();
        for list in self.node_lists.iter().filter(|list| list.period.overlaps(hour)) {
            let cpus: u128 = list.value.iter().map(|&(_, cpus)| u128::from(cpus)).sum();
            usage.reported += cpus * seconds(list.period, hour);
        }
        let mut slots: Vec<Occurrence> =
            self.reservations.values().flatten().flat_map(|row| slots(row, hour)).collect();
        self.add_events(&mut usage, &mut slots, hour);
        self.add_reserved_nodes(&mut usage, &slots, hour);
        self.jobs.values().for_each(|job| self.add_job(&mut usage, &mut slots, job, hour));
        for slot in &slots {
            let owners = self.associations.iter().filter(|(_, user)| slot.booked.view.users.contains(user));
            let count = owners.clone().count() as u128;
            owners.for_each(|&owner| *usage.charges.entry(owner).or_default() += slot.unused / count);
        }
        usage.clamp();
        if self.fault.is(Fault::IdleIncludesDown) {
            usage.idle += usage.down;
        }
        usage
    }

    fn add_events(&self, usage: &mut CpuSeconds, slots: &mut [Occurrence], hour: Period) {
        for (&node, events) in &self.events {
            for event in events.iter().filter(|event| event.period.overlaps(hour)) {
                let (outage, cpus) = (event.period.shared_with(hour), u128::from(event.value));
                let mut maintenance = Vec::new();
                for slot in slots.iter_mut().filter(|slot| slot.booked.view.nodes.names.contains(&node)) {
                    if slot.has(Maint) && !slot.has(IgnoreJobs) {
                        maintenance.push(slot.period.shared_with(outage));
                    } else {
                        slot.unused = slot.unused.saturating_sub(cpus * seconds(slot.period, outage));
                    }
                    if self.fault.is(Fault::GapCountsAsDown) {
                        let shared = slot.period.shared_with(outage);
                        usage.down += cpus * u128::from((shared.start - shared.end).0);
                    }
                }
                usage.down += cpus * seconds_outside(outage, maintenance);
            }
        }
    }

    /// A node counts once, however many reservations have it: as planned down, or else as allocated while in service.
    fn add_reserved_nodes(&self, usage: &mut CpuSeconds, slots: &[Occurrence], hour: Period) {
        let mut by_node: BTreeMap<(Name, u64), [Vec<Period>; 2]> = BTreeMap::new();
        for slot in slots.iter().filter(|slot| !slot.has(IgnoreJobs)) {
            for &node in &slot.booked.nodes {
                by_node.entry(node).or_default()[usize::from(slot.has(Maint))].push(slot.period);
            }
        }
        for ((node, cpus), [plain, mut taken]) in by_node {
            let maintained = seconds(hour, hour) - seconds_outside(hour, taken.clone());
            let outages = self.events.get(&node).into_iter().flatten();
            taken.extend(outages.map(|event| event.period.shared_with(hour)));
            let usable = seconds_outside(hour, taken.clone());
            usage.planned_down += u128::from(cpus) * maintained;
            usage.allocated += u128::from(cpus) * (usable - seconds_outside(hour, [taken, plain].concat()));
        }
    }

    fn add_job(&self, usage: &mut CpuSeconds, slots: &mut [Occurrence], job: &JobRow, hour: Period) {
        usage.planned +=
            job.waits.iter().map(|wait| u128::from(wait.value) * seconds(wait.period, hour)).sum::<u128>();
        let record = &job.record;
        let Some(start) = record.start else { return };
        let run = Period { start, end: record.end.unwrap_or(Seconds::UNLIMITED) }.shared_with(hour);
        if run.is_empty() {
            return;
        }
        let seconds_in = |period: Period| {
            let pauses = job.suspensions.iter().filter(|_| !self.fault.is(Fault::SuspensionIsCharged));
            seconds_outside(run.shared_with(period), pauses.map(|row| row.period).collect())
        };
        let used_in = |period| u128::from(record.cpus) * seconds_in(period);
        if let Some(billing) = record.billing {
            let rate = if self.fault.is(Fault::ChargeBillsCpus) { record.cpus } else { billing };
            *usage.billed.entry((record.account, record.user)).or_default() +=
                u128::from(rate) * seconds_in(hour);
        }
        let mut uncounted = used_in(hour);
        *usage.charges.entry((record.account, record.user)).or_default() += uncounted;
        for slot in slots.iter_mut().filter(|slot| Some(slot.booked.view.reservation) == job.reservation) {
            let inside = used_in(slot.period);
            let fills = self.fault.is(Fault::JobFillsReservation);
            slot.unused = slot.unused.saturating_sub(if fills {
                slot.cpus() * seconds(run, slot.period)
            } else {
                inside
            });
            if !slot.has(IgnoreJobs) {
                uncounted -= inside;
            }
        }
        usage.allocated += uncounted;
    }
}

/// The occurrences of a reservation in the hour, while the row held.
fn slots(row: &Dated<ReservedNodes>, hour: Period) -> Vec<Occurrence<'_>> {
    let (view, within) = (&row.value.view, row.period.shared_with(hour));
    let every = view.flags.iter().find_map(|flag| flag.period()).unwrap_or(Seconds::UNLIMITED);
    let mut shift = Seconds((within.start - view.start).0 / every.0 * every.0);
    let mut slots = Vec::new();
    while view.start + shift < within.end {
        let period = Period { start: view.start + shift, end: view.end + shift }.shared_with(within);
        let mut slot = Occurrence { period, booked: &row.value, unused: 0 };
        slot.unused = slot.cpus() * u128::from(period.length().0);
        slots.extend((!period.is_empty()).then_some(slot));
        shift = shift + every;
    }
    slots
}

/// How much of the period lies in none of the others.
fn seconds_outside(period: Period, mut others: Vec<Period>) -> u128 {
    others.sort_unstable();
    let (mut rest, mut outside) = (period, 0);
    for other in others.into_iter().filter(|other| !other.is_empty()) {
        outside += seconds(rest, Period { start: Seconds::ZERO, end: other.start });
        rest.start = rest.start.max(other.end);
    }
    outside + u128::from(rest.length().0)
}

impl Occurrence<'_> {
    fn has(&self, flag: ReservationFlag) -> bool {
        self.booked.view.flags.contains(&flag)
    }

    fn cpus(&self) -> u128 {
        self.booked.nodes.iter().map(|&(_, cpus)| u128::from(cpus)).sum()
    }
}

impl CpuSeconds {
    /// Each column gets no more than those before it have left, and idle time is the rest.
    fn clamp(&mut self) {
        let (counted, demand) = (self.allocated + self.down + self.planned_down, self.planned);
        if counted > self.reported {
            self.complaints.push(format!("more time than is possible: {counted} > {}", self.reported));
        }
        self.idle = self.reported;
        for column in [&mut self.allocated, &mut self.down, &mut self.planned_down, &mut self.planned] {
            *column = self.idle.min(*column);
            self.idle -= *column;
        }
        self.overcommitted = demand - self.planned;
    }

    fn add(&mut self, part: CpuSeconds) {
        self.reported += part.reported;
        self.allocated += part.allocated;
        self.down += part.down;
        self.planned_down += part.planned_down;
        self.planned += part.planned;
        self.idle += part.idle;
        self.overcommitted += part.overcommitted;
        part.charges.into_iter().for_each(|(owner, used)| *self.charges.entry(owner).or_default() += used);
        part.billed.into_iter().for_each(|(owner, more)| *self.billed.entry(owner).or_default() += more);
        self.complaints.extend(part.complaints);
    }
}
