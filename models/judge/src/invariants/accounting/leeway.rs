//! The excuses with which the bounds of an hour are worked out.
//!
//! Bounds are needed before the figures are read, so an excuse is counted afterwards: when a figure is within
//! them, and outside those that are worked out without it.

use std::cell::RefCell;
use std::collections::BTreeSet;

use super::holds::Hold;
use super::span::Span;
use crate::World;
use crate::catalog::AccountingExcuse;

pub(super) struct Leeway<'a> {
    pub world: &'a World,
    withheld: Option<AccountingExcuse>,
    taken: RefCell<BTreeSet<AccountingExcuse>>,
}

impl<'a> Leeway<'a> {
    /// All that the target may have, but for the one that is `withheld`.
    pub fn new(world: &'a World, withheld: Option<AccountingExcuse>) -> Leeway<'a> {
        Leeway { world, withheld, taken: RefCell::default() }
    }

    /// Asked only where the excuse's cause is there.
    pub fn takes(&self, excuse: AccountingExcuse) -> bool {
        let is_allowed = self.withheld != Some(excuse) && self.world.allows(excuse);
        self.taken.borrow_mut().extend(is_allowed.then_some(excuse));
        is_allowed
    }

    /// Whether something counts that may need an excuse to.
    pub fn admits(&self, excuse: Option<AccountingExcuse>) -> bool {
        excuse.is_none_or(|excuse| self.takes(excuse))
    }

    pub fn span_of(&self, hold: &Hold) -> Span {
        let mut span = hold.span;
        for (edge, commanded) in [&mut span.start, &mut span.end].into_iter().zip(hold.backdated) {
            if let Some(time) = commanded.filter(|_| !self.takes(AccountingExcuse::ReservationBackdated)) {
                edge.earliest = time.min(edge.latest);
            }
        }
        span
    }

    pub fn into_taken(self) -> BTreeSet<AccountingExcuse> {
        self.taken.into_inner()
    }
}
