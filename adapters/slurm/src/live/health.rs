//! The end of a node health check.

use schedcheck_models::{Action, EndHealthCheck, Reply};

use super::Live;
use crate::Outcome;

impl Live {
    pub(super) fn end_health_check(&mut self, end: &EndHealthCheck) -> Outcome<Reply> {
        let held = self.machine.held_checks().unwrap_or_default();
        let by_number = &self.show()?.by_number;
        let Some(number) = held.into_iter().find(|number| by_number.get(number) == Some(&end.job)) else {
            return Ok(Reply::Refused(format!("no health check of `{}` waits", end.job)));
        };
        // A Cray's check marks the nodes itself, before it returns.
        if !end.down.is_empty()
            && let refusal @ Reply::Refused(_) = self.apply(&Action::Down(end.down.clone()))?
        {
            return Ok(refusal);
        }
        self.machine.end_check(number).map(|()| Reply::Accepted)
    }
}
