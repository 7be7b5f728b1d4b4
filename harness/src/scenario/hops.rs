//! The steps that take a case with one upgrade through a target's further hops.

use schedcheck_models::{Action, Request, Seconds, Step};

/// A job with a longer limit, or none, makes the case unsupported if it still runs.
const LONGEST_WAIT: Seconds = Seconds::days(7);

/// Before each hop, the jobs that ran through the last one get the time to end. Nothing, for a case without an upgrade.
pub fn further_hops(steps: &[Step], hops: usize) -> Vec<Step> {
    let actions = || steps.iter().flat_map(Step::actions);
    let Some(made) = actions().filter(|action| **action == Action::Upgrade).count().checked_sub(1) else {
        return Vec::new();
    };
    let limits = actions().filter_map(|action| match action {
        Action::Submit(request) => Some(request.limit.unwrap_or(Request::DEFAULT_LIMIT)),
        Action::Update(update) => update.limit,
        _ => None,
    });
    let wait = limits.max().unwrap_or_default().min(LONGEST_WAIT) + Seconds::minutes(10);
    let hop = [Step::Advance(wait), Step::Do(Action::Upgrade)];
    (made..hops).flat_map(|_| hop.clone()).collect()
}
