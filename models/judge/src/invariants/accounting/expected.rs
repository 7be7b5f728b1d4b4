//! What the ledger allows for each figure of an hour.

use std::collections::BTreeMap;

use super::history::{Context, History};
use super::holds::Hold;
use super::nodes::{Spell, Standing};
use super::runs::Run;
use super::span::{Bounds, Span};
use crate::World;
use schedcheck_models::ReservationFlag::{IgnoreJobs, Maint};
use schedcheck_models::{Cluster, Name, NameSet, Period, Seconds};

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
    /// How far the charges may fall short of the allocated time, as shares are rounded down.
    pub rounding: u128,
    /// How far they may exceed it, as the rules charge time that they do not count as allocated.
    pub surplus: u128,
    /// The nodes that a reservation may have had.
    pub reserved: NameSet,
    pub context: Context,
}

/// What one reservation's hold had in the hour, in CPU-seconds.
struct Booking<'a> {
    hold: &'a Hold,
    /// Without the time in which its nodes were out of service.
    usable: Bounds,
    used: Bounds,
}

impl Expected {
    pub fn of_hour(history: &History, world: &World, hour: Period) -> Expected {
        let mut expected = Expected { reported: history.nodes.size_in(hour), ..Expected::default() };
        let holds = history.holds.all.iter().filter(|hold| hold.span.maybe().overlaps(hour));
        let mut bookings: Vec<Booking> =
            holds.map(|hold| Booking { hold, usable: Bounds::default(), used: Bounds::default() }).collect();
        expected.add_nodes(history, &mut bookings, hour, world.resolution());
        for (&id, career) in &history.runs.careers {
            for run in career.runs.iter().filter(|run| run.span.maybe().overlaps(hour)) {
                expected.add_run(run, &mut bookings, hour);
            }
            let demand: Bounds = career.waits.iter().map(|wait| wait.span.seconds_in(hour) * wait.cpus).sum();
            expected.note("waiting array", demand.most > 0 && world.jobs[id].request.array.is_some());
            expected.demand += demand;
        }
        bookings.iter().for_each(|booking| expected.share_idle_time(booking, &world.cluster));
        expected.clamp();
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

    /// Makes this the expectation for the day or month that has the hour too.
    pub fn add(&mut self, hour: &Expected) {
        self.reported += hour.reported;
        self.allocated += hour.allocated;
        self.down += hour.down;
        self.planned_down += hour.planned_down;
        // A later hold of a job can take away the time at which it became eligible.
        self.demand += hour.demand.or_less();
        self.may_overflow |= hour.may_overflow;
        hour.charges.iter().for_each(|(&owner, &used)| *self.charges.entry(owner).or_default() += used);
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

    fn add_nodes(&mut self, history: &History, bookings: &mut [Booking], hour: Period, resolution: Seconds) {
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
            let outages: Vec<&Spell> = spells.collect();
            self.note("outage", !outages.is_empty());
            self.note("outage of a reserved node", !outages.is_empty() && !places.is_empty());
            let had_node = aftermaths
                .iter()
                .filter(|(hold, _)| !outages.is_empty() && hold.view.nodes.names.contains(&node));
            let lags: Vec<&Span> = had_node.map(|(_, span)| span).collect();
            let spans = outages
                .iter()
                .map(|spell| &spell.span)
                .chain(lags.iter().copied())
                .chain(places.iter().map(|&place| &bookings[place].hold.span));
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
                    .map_or(cpus, |spell| spell.cpus);
                let out = outages.iter().map(|spell| covers(&spell.span, slice)).sum::<Bounds>();
                let is_noticed = lags.iter().all(|lag| !lag.maybe().overlaps(slice));
                self.add_slice(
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
            } += covers(&hold.span, slice);
        }
        let (any_maint, others) = (maint + ignoring_maint, plain + ignoring);
        let holds = places.iter().map(|&place| bookings[place].hold);
        let mut names =
            holds.filter(|hold| hold.span.maybe().overlaps(slice)).map(|hold| hold.view.reservation);
        let first = names.next();
        self.note("overlapping reservations", names.any(|name| Some(name) != first));
        // Maintenance covers an outage. Where reservations overlap, each may count the node or only one.
        let shown_out = if any_maint.most > 0 { out.or_less() } else { out };
        let is_covered = maint.least > 0 && others.most == 0;
        let down = Bounds {
            least: shown_out.least,
            most: if is_covered { 0 } else { out.most * others.most.max(1) },
        };
        let usable = one - shown_out;
        let once = if maint.most > 0 { 0 } else { plain.least.min(1) };
        self.down += down * size;
        self.allocated += Bounds { least: once, most: plain.most } * usable * size;
        self.planned_down += (Bounds { least: maint.least.min(1), most: maint.most }
            + (out * ignoring_maint).or_less())
            * size;
        for &place in places {
            bookings[place].usable += covers(&bookings[place].hold.span, slice) * usable * size;
        }
    }

    fn add_run(&mut self, run: &Run, bookings: &mut [Booking], hour: Period) {
        let used = run.stints.iter().map(|stint| stint.seconds_in(hour)).sum::<Bounds>() * run.cpus;
        *self.charges.entry((run.terms.account.unwrap_or_default(), run.terms.user)).or_default() += used;
        self.note("suspension", run.was_suspended);
        self.note("requeue", run.restarts > 0);
        let Some(name) = run.terms.reservation else { return self.allocated += used };
        self.note("job in a reservation", true);
        let [mut counted, mut covered] = [0; 2];
        for booking in bookings.iter_mut().filter(|booking| booking.hold.view.reservation == name) {
            let inside = run.stints.iter().map(|stint| stint.seconds_with(&booking.hold.span, hour));
            let inside = inside.sum::<Bounds>() * run.cpus;
            booking.used += inside;
            if booking.hold.has(IgnoreJobs) {
                self.note("suspension in an ignore-jobs reservation", run.was_suspended);
                counted += inside.least;
            } else {
                covered += inside.least;
            }
        }
        // Time that a job spends outside its reservation may count or not.
        self.allocated += Bounds { least: counted, most: used.most.saturating_sub(covered) };
        self.surplus += used.most.saturating_sub(covered + counted);
    }

    fn share_idle_time(&mut self, &Booking { hold, usable, used }: &Booking, cluster: &Cluster) {
        self.note("reservation", true);
        self.note("maint reservation", hold.has(Maint));
        self.note("ignore-jobs reservation", hold.has(IgnoreJobs));
        self.note("reservation changed after its start", hold.was_changed);
        self.note("reserved node replaced", hold.was_swapped);
        self.note("reservation past 2^31", usable.most >= WIDE);
        let mut idle = usable - used;
        self.surplus += (used - usable).most;
        if hold.has(Maint) || hold.has(IgnoreJobs) {
            // The cluster does not count this as allocated, and the owners may be charged or not.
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
        self.rounding += count.checked_sub(1).unwrap_or(idle.most);
        let shares_nodes = self.context.contains("overlapping reservations");
        if shares_nodes {
            // Each reservation's owners may be charged for a node that the cluster counts once.
            self.surplus += usable.most;
        }
        for owner in owners {
            *self.charges.entry(owner).or_default() +=
                Bounds { least: idle.least / count, most: idle.most.div_ceil(count) };
        }
    }

    /// No column takes more than those before it have left.
    fn clamp(&mut self) {
        self.may_overflow = (self.allocated + self.down + self.planned_down).most > self.reported.least;
        self.surplus += (self.allocated - self.reported).most;
        self.allocated = self.allocated.cut_to(self.reported);
        self.down = self.down.cut_to(self.reported - self.allocated);
        self.planned_down = self.planned_down.cut_to(self.reported - self.allocated - self.down);
    }
}

/// One if the span has the slice, which none of its edges cuts, and else zero.
fn covers(span: &Span, slice: Period) -> Bounds {
    Bounds { least: span.surely().overlaps(slice).into(), most: span.maybe().overlaps(slice).into() }
}
