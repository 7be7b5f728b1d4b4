//! The real time by which a thread must have left its target. An adapter that is still silent then is ended.

use std::cell::Cell;
use std::time::Instant;

thread_local! {
    static END: Cell<Option<Instant>> = const { Cell::new(None) };
}

struct Restore(Option<Instant>);

impl Drop for Restore {
    fn drop(&mut self) {
        END.set(self.0);
    }
}

/// An earlier deadline of the caller's stays.
pub fn within<T>(end: Option<Instant>, work: impl FnOnce() -> T) -> T {
    let _outer = Restore(END.replace(end.into_iter().chain(END.get()).min()));
    work()
}

pub(crate) fn end() -> Option<Instant> {
    END.get()
}

/// A target in this process that may block for long can ask this, and give up.
pub fn has_passed() -> bool {
    END.get().is_some_and(|end| Instant::now() >= end)
}
