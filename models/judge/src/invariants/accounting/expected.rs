//! What the history allows for each figure of an hour.

use std::collections::{BTreeMap, BTreeSet};

use super::history::{Context, History};
use super::holds::Hold;
use super::leeway::Leeway;
use super::nodes::{Spell, Standing};
use super::runs::Run;
use super::span::{Bounds, Span};
use crate::World;
use crate::catalog::AccountingExcuse;
use schedcheck_models::ReservationFlag::{IgnoreJobs, Maint};
use schedcheck_models::{Column, Name, NameSet, Period, Seconds};

/// An account and a user.
pub(super) type Association = (Name, Name);

/// From here on, usage does not fit a signed 32-bit integer.
pub(super) const WIDE: u128 = 1 << 31;

#[derive(Clone, Default)]
pub(super) struct Expected {
    pub reported: Bounds,
    pub allocated: Bounds,
    pub down: Bounds,
    pub planned_down: Bounds,
    pub demand: Bounds,
    /// The rules count some time twice, and so may come to more than there was.
    pub may_overflow: bool,
    pub charges: BTreeMap<Association, Bounds>,
    /// Billing times seconds, of runs alone.
    pub billed: BTreeMap<Association, Bounds>,
    /// How far the charges may fall short of the allocated time, as shares are rounded down.
    pub rounding: u128,
    /// How far they may exceed it, as the rules charge time that they do not count as allocated.
    pub surplus: u128,
    /// The nodes that a reservation may have had.
    pub reserved: NameSet,
    pub context: Context,
    /// The excuses that may have widened the bounds of an hour.
    pub excuses: BTreeSet<AccountingExcuse>,
}

/// What one reservation's hold had in the hour, in CPU-seconds.
struct Booking<'a> {
    hold: &'a Hold,
    span: Span,
    /// Without the time in which its nodes were out of service.
    usable: Bounds,
    used: Bounds,
}

impl Expected {
    pub fn of_hour(history: &History, world: &World, hour: Period) -> Expected {
        Expected::with(Leeway::new(world, None), history, hour)
    }

    /// The bounds of this hour without each of its excuses in turn.
    pub fn stricter(
        &self,
        history: &History,
        world: &World,
        hour: Period,
    ) -> Vec<(AccountingExcuse, Expected)> {
        let without = |excuse| Expected::with(Leeway::new(world, Some(excuse)), history, hour);
        self.excuses.iter().map(|&excuse| (excuse, without(excuse))).collect()
    }

    fn with(leeway: Leeway, history: &History, hour: Period) -> Expected {
        let world = leeway.world;
        let mut expected = Expected { reported: history.nodes.size_in(hour), ..Expected::default() };
        let holds = history.holds.all.iter().filter(|hold| hold.span.maybe().overlaps(hour));
        let none = Bounds::default();
        let book = |hold| Booking { hold, span: leeway.span_of(hold), usable: none, used: none };
        let mut bookings: Vec<Booking> = holds.filter(|hold| leeway.admits(hold.excuse)).map(book).collect();
        expected.add_nodes(&leeway, history, &mut bookings, hour);
        for (&id, career) in &history.runs.careers {
            if career.is_undone && !leeway.takes(AccountingExcuse::UndoneByCrash) {
                continue;
            }
            for run in career.runs.iter().filter(|run| run.span.maybe().overlaps(hour)) {
                expected.add_run(&leeway, run, &mut bookings, hour);
            }
            let waits = career.waits.iter().filter(|wait| wait.span.maybe().overlaps(hour));
            let waits =
                waits.filter(|wait| wait.is_plain || leeway.takes(AccountingExcuse::EligibilityUnclear));
            let demand: Bounds = waits.map(|wait| wait.span.seconds_in(hour) * wait.cpus).sum();
            expected.note("waiting array", demand.most > 0 && world.jobs[id].request.array.is_some());
            expected.demand += demand;
        }
        bookings.iter().for_each(|booking| expected.share_idle_time(&leeway, booking));
        expected.clamp(&leeway);
        expected.excuses = leeway.into_taken();
        let mut special = world
            .cluster
            .nodes
            .iter()
            .filter(|group| group.specialized > 0)
            .flat_map(|group| group.names.iter());
        expected.note(
            "reserved node with specialized cores",
            special.any(|node| expected.reserved.contains(node)),
        );
        expected.context.extend(history.incidents(hour));
        expected
    }

    /// What the target may show in a column, if this is the expectation for that period.
    pub fn column(&self, world: &World, period: Period, column: Column) -> Bounds {
        let may_shrink =
            || period.length() > Period::HOUR && world.allows(AccountingExcuse::HoldErasesDemand);
        match column {
            Column::Reported | Column::Total => self.reported,
            Column::Allocated => self.allocated,
            Column::Down => self.down,
            Column::PlannedDown => self.planned_down,
            Column::Demand if may_shrink() => self.demand.or_less(),
            Column::Demand => self.demand,
            Column::Charges => self.charges.values().copied().sum(),
        }
    }

    /// What the charges may sum to, beside this allocated time.
    pub fn sum_of_charges(&self, allocated: u128) -> Bounds {
        Bounds { least: allocated.saturating_sub(self.rounding), most: allocated + self.surplus }
    }

    /// Makes this the expectation for the day or month that has the hour too.
    pub fn add(&mut self, hour: &Expected) {
        self.reported += hour.reported;
        self.allocated += hour.allocated;
        self.down += hour.down;
        self.planned_down += hour.planned_down;
        self.demand += hour.demand;
        self.may_overflow |= hour.may_overflow;
        hour.charges.iter().for_each(|(&owner, &used)| *self.charges.entry(owner).or_default() += used);
        hour.billed.iter().for_each(|(&owner, &billed)| *self.billed.entry(owner).or_default() += billed);
        self.rounding += hour.rounding;
        self.surplus += hour.surplus;
        self.reserved.extend(&hour.reserved);
        hour.context.iter().for_each(|word| self.note(word, true));
    }

    fn note(&mut self, word: &str, applies: bool) {
        if applies && !self.context.contains(word) {
            self.context.insert(word.to_string());
        }
    }

    fn add_nodes(&mut self, leeway: &Leeway, history: &History, bookings: &mut [Booking], hour: Period) {
        let resolution = leeway.world.resolution();
        let aftermaths =
            history.holds.all.iter().filter_map(|hold| Some((hold, hold.aftermath(resolution)?)));
        let aftermaths: Vec<_> = aftermaths.filter(|(_, span)| span.maybe().overlaps(hour)).collect();
        let mut nodes: BTreeMap<Name, (u64, Vec<usize>)> = BTreeMap::new();
        for (place, booking) in bookings.iter().enumerate() {
            for &(node, cpus) in &booking.hold.nodes {
                nodes.entry(node).or_insert((cpus, Vec::new())).1.push(place);
            }
        }
        self.reserved.extend(nodes.keys());
        let in_hour = |spell: &&Spell| spell.span.maybe().overlaps(hour);
        for (&node, spells) in &history.nodes.spells {
            for spell in spells.iter().filter(in_hour) {
                self.note("draining node", spell.standing == Standing::Draining);
                nodes.entry(node).or_insert((spell.cpus, Vec::new()));
            }
        }
        for (node, (cpus, places)) in nodes {
            let spells =
                history.nodes.spells_of(node).iter().filter(in_hour).filter(|spell| spell.is_outage());
            let outages: Vec<&Spell> = spells.filter(|spell| leeway.admits(spell.excuse())).collect();
            self.note("outage", !outages.is_empty());
            self.note("outage of a reserved node", !outages.is_empty() && !places.is_empty());
            let had_node = aftermaths
                .iter()
                .filter(|(hold, _)| !outages.is_empty() && hold.view.nodes.names.contains(&node));
            let lags: Vec<&Span> = had_node
                .filter(|_| leeway.takes(AccountingExcuse::MaintenanceEndedLately))
                .map(|(_, span)| span)
                .collect();
            let spans = outages
                .iter()
                .map(|spell| &spell.span)
                .chain(lags.iter().copied())
                .chain(places.iter().map(|&place| &bookings[place].span));
            let mut edges: Vec<Seconds> =
                spans.flat_map(Span::edges).map(|edge| edge.clamp(hour.start, hour.end)).collect();
            edges.sort_unstable();
            edges.dedup();
            for pair in edges.windows(2) {
                let slice = Period { start: pair[0], end: pair[1] };
                // A name may have been given to a node of another size.
                let cpus = outages
                    .iter()
                    .find(|spell| spell.span.maybe().overlaps(slice))
                    .map(|spell| spell.cpus)
                    .or_else(|| {
                        let mut holds = places.iter().map(|&place| bookings[place].hold);
                        let hold = holds.find(|hold| hold.span.maybe().overlaps(slice))?;
                        hold.nodes.iter().find(|(own, _)| *own == node).map(|&(_, cpus)| cpus)
                    })
                    .unwrap_or(cpus);
                let out = outages.iter().map(|spell| covers(&spell.span, slice)).sum::<Bounds>();
                let is_noticed = lags.iter().all(|lag| !lag.maybe().overlaps(slice));
                self.add_slice(
                    leeway,
                    slice,
                    cpus,
                    out.cut_to(Bounds { least: is_noticed.into(), most: 1 }),
                    &places,
                    bookings,
                );
            }
        }
    }

    /// A stretch of one node's time in which nothing began or ended. `out` is zero or one.
    fn add_slice(
        &mut self,
        leeway: &Leeway,
        slice: Period,
        cpus: u64,
        out: Bounds,
        places: &[usize],
        bookings: &mut [Booking],
    ) {
        let size = Bounds::exactly(u128::from(cpus) * u128::from(slice.length().0));
        let one = Bounds::exactly(1_u8);
        // How many reservations of each kind had the node.
        let [mut plain, mut maint, mut ignoring, mut ignoring_maint] = [Bounds::default(); 4];
        for &place in places {
            let hold = bookings[place].hold;
            *match (hold.has(Maint), hold.has(IgnoreJobs)) {
                (false, false) => &mut plain,
                (true, false) => &mut maint,
                (false, true) => &mut ignoring,
                (true, true) => &mut ignoring_maint,
            } += covers(&bookings[place].span, slice);
        }
        let hidden = (out * ignoring_maint).or_less();
        let is_hidden = hidden.most > 0 && leeway.takes(AccountingExcuse::OutageInMaintenance);
        let hidden = if is_hidden { hidden } else { Bounds::default() };
        let others = plain + ignoring;
        let holds = places.iter().map(|&place| bookings[place].hold);
        let mut names =
            holds.filter(|hold| hold.span.maybe().overlaps(slice)).map(|hold| hold.view.reservation);
        let first = names.next();
        self.note("overlapping reservations", names.any(|name| Some(name) != first));
        // Maintenance covers an outage, and any other reservation.
        let shown_out = if maint.most > 0 || is_hidden { out.or_less() } else { out };
        let usable = one - shown_out;
        let once = |count: Bounds| count.cut_to(one);
        let uncovered = one - maint;
        let mut down = Bounds { least: shown_out.least, most: out.most * uncovered.most };
        let (mut allocated, mut planned_down) = (once(plain) * uncovered, once(maint) + once(hidden));
        if (others + maint + ignoring_maint).most > 1 && leeway.takes(AccountingExcuse::OverlapCountedTwice) {
            down.most = down.most.max(out.most * others.most);
            (allocated.most, planned_down.most) = (plain.most, (maint + hidden).most);
        }
        self.down += down * size;
        self.allocated += allocated * usable * size;
        self.planned_down += planned_down * size;
        for &place in places {
            bookings[place].usable += covers(&bookings[place].span, slice) * usable * size;
        }
    }

    fn add_run(&mut self, leeway: &Leeway, run: &Run, bookings: &mut [Booking], hour: Period) {
        let seconds: Bounds = run.stints.iter().map(|stint| stint.seconds_in(hour)).sum();
        let (used, owner) = (seconds * run.cpus, (run.terms.account.unwrap_or_default(), run.terms.user));
        *self.charges.entry(owner).or_default() += used;
        if leeway.world.bills() {
            *self.billed.entry(owner).or_default() += seconds * run.billing;
        }
        self.note("suspension", run.was_suspended);
        self.note("requeue", run.restarts > 0);
        let Some(name) = run.terms.reservation else { return self.allocated += used };
        self.note("job in a reservation", true);
        let [mut counted, mut covered] = [Bounds::default(); 2];
        for booking in bookings.iter_mut().filter(|booking| booking.hold.view.reservation == name) {
            let inside = run.stints.iter().map(|stint| stint.seconds_with(&booking.span, hour));
            let inside = inside.sum::<Bounds>() * run.cpus;
            booking.used += inside;
            if booking.hold.has(IgnoreJobs) {
                self.note("suspension in an ignore-jobs reservation", run.was_suspended);
                counted += inside;
            } else {
                covered += inside;
            }
        }
        let (mut allocated, outside) = (used - covered, (used - covered - counted).most);
        allocated.least = allocated.least.max(counted.least);
        if outside > 0 && leeway.takes(AccountingExcuse::RanOutsideReservation) {
            allocated.least = counted.least;
            self.surplus += outside;
        }
        self.allocated += allocated;
    }

    fn share_idle_time(&mut self, leeway: &Leeway, &Booking { hold, usable, used, .. }: &Booking) {
        let cluster = &leeway.world.cluster;
        self.note("reservation", true);
        self.note("maint reservation", hold.has(Maint));
        self.note("ignore-jobs reservation", hold.has(IgnoreJobs));
        self.note("reservation changed after its start", hold.was_changed);
        self.note("reserved node replaced", hold.was_swapped);
        self.note("reservation past 2^31", usable.most >= WIDE);
        let mut idle = usable - used;
        self.surplus += (used - usable).most;
        let is_allocated = !hold.has(Maint) && !hold.has(IgnoreJobs);
        if !is_allocated {
            if !leeway.takes(AccountingExcuse::UnallocatedTimeCharged) {
                return;
            }
            idle = idle.or_less();
            self.surplus += if hold.has(IgnoreJobs) { idle.most } else { usable.most };
        }
        let owns = |&user: &Name| {
            cluster
                .accounts
                .iter()
                .filter(move |account| account.users.contains(&user))
                .map(move |account| (account.name, user))
        };
        let owners: Vec<Association> = hold.view.users.iter().flat_map(owns).collect();
        let count = owners.len() as u128;
        if count < 2 || leeway.takes(AccountingExcuse::ShareRoundedDown) {
            self.rounding += count.checked_sub(1).unwrap_or(idle.most);
        }
        let shares_nodes = self.context.contains("overlapping reservations");
        if shares_nodes && leeway.takes(AccountingExcuse::OverlapChargedToEach) {
            self.surplus += usable.most;
        }
        for owner in owners {
            *self.charges.entry(owner).or_default() +=
                Bounds { least: idle.least / count, most: idle.most.div_ceil(count) };
        }
    }

    /// No column takes more than those before it have left.
    fn clamp(&mut self, leeway: &Leeway) {
        self.may_overflow = (self.allocated + self.down + self.planned_down).most > self.reported.least;
        let cut = (self.allocated - self.reported).most;
        if cut > 0 && leeway.takes(AccountingExcuse::TimeCountedTwice) {
            self.surplus += cut;
        }
        self.allocated = self.allocated.cut_to(self.reported);
        self.down = self.down.cut_to(self.reported - self.allocated);
        self.planned_down = self.planned_down.cut_to(self.reported - self.allocated - self.down);
    }
}

/// One if the span has the slice, which none of its edges cuts, and else zero.
fn covers(span: &Span, slice: Period) -> Bounds {
    Bounds { least: span.surely().overlaps(slice).into(), most: span.maybe().overlaps(slice).into() }
}
