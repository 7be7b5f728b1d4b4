//! Advance reservations, and the times that they cover.

use std::collections::BTreeSet;

use schedcheck_models::{Hostlist, Name, NameMap, Reservation, ReservationFlag, Seconds};
use serde::{Deserialize, Serialize};

use crate::{JobId, raw_time};

/// A time that includes `from` and ends just before `until`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Span {
    pub from: Seconds,
    pub until: Seconds,
}

impl Span {
    pub fn new(from: Seconds, length: Seconds) -> Span {
        Span { from, until: from + length }
    }

    pub fn overlaps(self, other: Span) -> bool {
        self.from < other.until && other.from < self.until
    }

    pub fn contains(self, time: Seconds) -> bool {
        self.from <= time && time < self.until
    }
}

/// Every recurring reservation repeats within this time.
pub const CYCLE: Seconds = Seconds::days(1);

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
    pub fn occurrence(&self, time: Seconds) -> Option<Span> {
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
    pub fn outranks(&self, other: &Booking) -> bool {
        self.has(ReservationFlag::Maint) || (self.may_share_nodes() && !other.has(ReservationFlag::Maint))
    }

    /// When the current occurrence ends if no job uses it until then.
    pub fn purge_time(&self) -> Seconds {
        match self.has(ReservationFlag::PurgeComp) {
            true => self.start.max(self.last_used) + Reservation::PURGE_AFTER,
            false => Seconds::UNLIMITED,
        }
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

impl std::ops::Deref for Calendar {
    type Target = [Booking];

    fn deref(&self) -> &[Booking] {
        &self.bookings
    }
}

impl Calendar {
    pub fn get(&self, name: Name) -> Option<&Booking> {
        self.places.get(&name).map(|&place| &self.bookings[place])
    }

    pub fn get_mut(&mut self, name: Name) -> Option<&mut Booking> {
        self.places.get(&name).map(|&place| &mut self.bookings[place])
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Booking> {
        self.bookings.iter_mut()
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
}
