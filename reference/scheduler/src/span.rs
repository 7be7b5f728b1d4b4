//! Stretches of time.

use schedcheck_models::Seconds;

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
