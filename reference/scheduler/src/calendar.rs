//! Advance reservations: the times that they cover, and who may run then.
//!
//! The commands that change them are in `controller/reservations.rs`. No other file looks into a [`Booking`].

use std::collections::BTreeSet;

use schedcheck_models::{Hostlist, Name, NameMap, Reservation, ReservationFlag, Seconds};
use serde::{Deserialize, Serialize};

use crate::fault::{Fault, Planted};
use crate::span::Span;
use crate::{JobId, raw_time};

/// Every recurring reservation repeats within this time.
pub const CYCLE: Seconds = Seconds::days(1);

/// A reservation as it stands, after its updates and past occurrences.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Booking {
    pub name: Name,
    pub nodes: Hostlist,
    /// Of the current or next occurrence.
    #[serde(with = "raw_time")]
    pub start: Seconds,
    #[serde(with = "raw_time")]
    pub duration: Seconds,
    pub users: Vec<Name>,
    pub flags: Vec<ReservationFlag>,
    #[serde(with = "raw_time")]
    pub last_used: Seconds,
    /// The jobs that ask for it and have not ended.
    #[serde(skip)]
    pub jobs: BTreeSet<JobId>,
}

impl Booking {
    pub fn has(&self, flag: ReservationFlag) -> bool {
        self.flags.contains(&flag)
    }

    pub fn period(&self) -> Option<Seconds> {
        self.flags.iter().find_map(|flag| flag.period())
    }

    pub fn span(&self) -> Span {
        Span::new(self.start, self.duration)
    }

    /// The first occurrence that ends after `time`.
    fn occurrence(&self, time: Seconds) -> Option<Span> {
        let Some(late) = time.0.checked_sub(self.span().until.0) else { return Some(self.span()) };
        let period = self.period()?.0;
        Some(Span::new(self.start + Seconds((late / period + 1).saturating_mul(period)), self.duration))
    }

    pub fn overlaps(&self, span: Span) -> bool {
        self.occurrence(span.from).is_some_and(|occurrence| occurrence.overlaps(span))
    }

    pub fn meets(&self, other: &Booking) -> bool {
        if other.period().is_none() {
            return self.overlaps(other.span());
        }
        let from = self.start.max(other.start);
        std::iter::successors(self.occurrence(from), |last| self.occurrence(last.until))
            .take(26) // A day of hours, and one at each edge.
            .any(|occurrence| other.overlaps(occurrence))
    }

    pub fn may_share_nodes(&self) -> bool {
        self.has(ReservationFlag::Maint) || self.has(ReservationFlag::Overlap)
    }

    /// Whether its jobs may use nodes that `other` covers too.
    fn outranks(&self, other: &Booking) -> bool {
        self.has(ReservationFlag::Maint) || (self.may_share_nodes() && !other.has(ReservationFlag::Maint))
    }

    /// When the current occurrence ends if no job uses it until then.
    fn purge_time(&self) -> Seconds {
        match self.has(ReservationFlag::PurgeComp) {
            true => self.start.max(self.last_used) + Reservation::PURGE_AFTER,
            false => Seconds::UNLIMITED,
        }
    }

    /// Of the current occurrence, as things stand.
    fn end(&self, fault: Planted) -> Seconds {
        let is_unused = self.jobs.is_empty() && !fault.is(Fault::UnusedReservationStays);
        self.span().until.min(if is_unused { self.purge_time() } else { Seconds::UNLIMITED })
    }

    fn is_cycling(&self, now: Seconds) -> bool {
        self.period().is_some() && self.start <= now + CYCLE
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Calendar {
    /// In the order in which they were made.
    bookings: Vec<Booking>,
    /// Not saved: a new controller stores each booking anew.
    #[serde(skip)]
    places: NameMap<usize>,
}

impl Calendar {
    pub fn get(&self, name: Name) -> Option<&Booking> {
        self.places.get(&name).map(|&place| &self.bookings[place])
    }

    pub fn get_mut(&mut self, name: Name) -> Option<&mut Booking> {
        self.places.get(&name).map(|&place| &mut self.bookings[place])
    }

    pub fn is_empty(&self) -> bool {
        self.bookings.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Booking> {
        self.bookings.iter()
    }

    pub fn names(&self) -> impl Iterator<Item = Name> {
        self.iter().map(|booking| booking.name)
    }

    pub fn node_lists(&mut self) -> impl Iterator<Item = &mut Hostlist> {
        self.bookings.iter_mut().map(|booking| &mut booking.nodes)
    }

    /// Its name must be new.
    pub fn push(&mut self, booking: Booking) {
        self.places.insert(booking.name, self.bookings.len());
        self.bookings.push(booking);
    }

    pub fn remove(&mut self, name: Name) -> Option<Booking> {
        let gap = self.places.remove(&name)?;
        self.places.values_mut().for_each(|place| *place -= usize::from(*place > gap));
        Some(self.bookings.remove(gap))
    }

    /// The next start or end after `time`, of current occurrences alone or of later ones too.
    pub fn next_edge(&self, time: Seconds, recurring: bool) -> Seconds {
        let spans = self.iter().filter_map(|b| if recurring { b.occurrence(time) } else { Some(b.span()) });
        let edges = spans.map(|span| if span.from > time { span.from } else { span.until });
        edges.filter(|edge| *edge > time).fold(Seconds::UNLIMITED, Seconds::min)
    }

    /// When the next one begins or ends.
    pub fn next_event(&self, now: Seconds, fault: Planted) -> Seconds {
        let next = |booking: &Booking| if booking.start > now { booking.start } else { booking.end(fault) };
        self.iter().map(next).min().unwrap_or(Seconds::UNLIMITED)
    }

    pub fn first_over(&self, now: Seconds, fault: Planted) -> Option<&Booking> {
        self.iter().find(|booking| booking.end(fault) <= now)
    }

    /// Until when nothing happens here but that recurring reservations go round.
    pub fn only_cycles_until(&self, now: Seconds) -> Seconds {
        let others = self.iter().filter(|booking| !booking.is_cycling(now));
        let edges = others.flat_map(|booking| [booking.start, booking.span().until, booking.purge_time()]);
        edges.filter(|edge| *edge > now).fold(Seconds::UNLIMITED, Seconds::min)
    }

    /// Moves those that go round on by whole cycles, and gives their names.
    pub fn skip_cycles(&mut self, now: Seconds, length: Seconds) -> Vec<Name> {
        let cycling = self.bookings.iter_mut().filter(|booking| booking.is_cycling(now));
        let skip = |booking: &mut Booking| {
            booking.start = booking.start + length;
            booking.name
        };
        cycling.map(skip).collect()
    }

    /// Whether a job of the reservation `own`, or of none, may have for the span a node that others are `covering`.
    pub fn lets_run(&self, own: Option<Name>, covering: &[Name], span: Span, fault: Planted) -> bool {
        let own = own.and_then(|name| self.get(name));
        let first_second = Span::new(span.from, Seconds(1));
        let span = if fault.is(Fault::JobRunsIntoReservation) { first_second } else { span };
        let bars = |other: &Booking| {
            other.overlaps(span)
                && !own.is_some_and(|own| own.name == other.name || own.outranks(other))
                && !(fault.is(Fault::MaintAdmitsJobs) && other.has(ReservationFlag::Maint))
        };
        own.is_none_or(|own| own.overlaps(first_second))
            && !covering.iter().any(|name| self.get(*name).is_some_and(bars))
    }
}
