//! Times and amounts that the history gives only between bounds.

use std::fmt;
use std::iter::Sum;
use std::ops::{Add, AddAssign, Mul, Sub};

use schedcheck_models::{Period, Seconds};

/// An instant. Both ends are included.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Window {
    pub earliest: Seconds,
    pub latest: Seconds,
}

impl Window {
    pub const NEVER: Window = Window::at(Seconds::UNLIMITED);

    pub const fn at(time: Seconds) -> Window {
        Window { earliest: time, latest: time }
    }

    pub fn holds(self, time: Seconds) -> bool {
        (self.earliest..=self.latest).contains(&time)
    }

    /// Whichever of the two comes first.
    pub fn first_of(self, other: Window) -> Window {
        Window { earliest: self.earliest.min(other.earliest), latest: self.latest.min(other.latest) }
    }

    pub fn not_before(self, time: Seconds) -> Window {
        Window { earliest: self.earliest.max(time), latest: self.latest.max(time) }
    }
}

impl fmt::Display for Window {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.earliest == self.latest {
            write!(f, "at {}", self.earliest)
        } else {
            write!(f, "between {} and {}", self.earliest, self.latest)
        }
    }
}

/// The time between two instants.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Span {
    pub start: Window,
    pub end: Window,
}

impl Span {
    pub fn open(start: Window) -> Span {
        Span { start, end: Window::NEVER }
    }

    /// Any part of the window, or none.
    pub fn somewhere_in(window: Window) -> Span {
        Span { start: window, end: window }
    }

    pub fn is_open(&self) -> bool {
        self.end == Window::NEVER
    }

    pub fn surely(&self) -> Period {
        Period { start: self.start.latest, end: self.end.earliest }
    }

    pub fn maybe(&self) -> Period {
        Period { start: self.start.earliest, end: self.end.latest }
    }

    /// Leaves nothing sure.
    pub fn doubt(&mut self) {
        self.start.latest = Seconds::UNLIMITED;
    }

    /// How many of its seconds lie in the period.
    pub fn seconds_in(&self, period: Period) -> Bounds {
        self.seconds_with(&Span { start: Window::at(period.start), end: Window::at(period.end) }, period)
    }

    /// How many seconds of the period both spans have.
    pub fn seconds_with(&self, other: &Span, period: Period) -> Bounds {
        let length = |a: Period, b| a.shared_with(b).shared_with(period).length().0.into();
        Bounds { least: length(self.surely(), other.surely()), most: length(self.maybe(), other.maybe()) }
    }

    pub fn edges(&self) -> [Seconds; 4] {
        [self.start.earliest, self.start.latest, self.end.earliest, self.end.latest]
    }
}

/// An amount. It is wide enough for any cluster's month, and a difference stops at zero.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub(super) struct Bounds {
    pub least: u128,
    pub most: u128,
}

impl Bounds {
    pub fn exactly(amount: impl Into<u128>) -> Bounds {
        let amount = amount.into();
        Bounds { least: amount, most: amount }
    }

    pub fn holds(self, amount: impl Into<u128>) -> bool {
        (self.least..=self.most).contains(&amount.into())
    }

    /// Anything from nothing up to this.
    pub fn or_less(self) -> Bounds {
        Bounds { least: 0, ..self }
    }

    pub fn cut_to(self, room: Bounds) -> Bounds {
        Bounds { least: self.least.min(room.least), most: self.most.min(room.most) }
    }
}

impl Add for Bounds {
    type Output = Bounds;

    fn add(self, other: Bounds) -> Bounds {
        Bounds { least: self.least + other.least, most: self.most + other.most }
    }
}

impl AddAssign for Bounds {
    fn add_assign(&mut self, other: Bounds) {
        *self = *self + other;
    }
}

impl Sub for Bounds {
    type Output = Bounds;

    fn sub(self, other: Bounds) -> Bounds {
        Bounds { least: self.least.saturating_sub(other.most), most: self.most.saturating_sub(other.least) }
    }
}

impl Mul for Bounds {
    type Output = Bounds;

    fn mul(self, other: Bounds) -> Bounds {
        Bounds { least: self.least * other.least, most: self.most * other.most }
    }
}

impl Sum for Bounds {
    fn sum<I: Iterator<Item = Bounds>>(all: I) -> Bounds {
        all.fold(Bounds::default(), Add::add)
    }
}

impl fmt::Display for Bounds {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.least == self.most {
            write!(f, "{}", self.least)
        } else {
            write!(f, "{} to {}", self.least, self.most)
        }
    }
}
