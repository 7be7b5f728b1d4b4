//! Stacks the boxes of one row.

use std::ops::Range;

pub(super) const MOST_LANES: usize = 8;
const SPARE_LANES: usize = 4;
/// Boxes that overlap by less than this part of the width may share a lane.
const SLACK: f64 = 0.004;

/// A box that is shown at some stops, across a part of the width.
pub(super) struct Extent {
    pub stops: Range<usize>,
    pub across: Range<f64>,
}

/// Rows within a row, so that no box hides another.
#[derive(Default)]
pub(super) struct Lanes(Vec<Vec<Extent>>);

impl Lanes {
    /// Puts the boxes into the first lane that has room for all of them. Some lanes are kept for what `is_concerned`.
    pub fn place(&mut self, boxes: Vec<Extent>, is_concerned: bool) -> Option<usize> {
        let collide = |a: &Extent, b: &Extent| {
            a.stops.start.max(b.stops.start) < a.stops.end.min(b.stops.end)
                && a.across.start.max(b.across.start) + SLACK < a.across.end.min(b.across.end)
        };
        let has_room = |lane: &Vec<Extent>| !lane.iter().any(|old| boxes.iter().any(|new| collide(old, new)));
        let lane = self.0.iter().position(has_room).unwrap_or(self.0.len());
        if lane >= MOST_LANES + if is_concerned { SPARE_LANES } else { 0 } {
            return None;
        }
        self.0.resize_with(self.0.len().max(lane + 1), Vec::new);
        self.0[lane].extend(boxes);
        Some(lane)
    }

    pub fn count(&self) -> usize {
        self.0.len().max(1)
    }
}
