//! The runner's own part: timers, stops and skipped steps.

use crate::liar::trial;

const NODE: &str = "nodes: [{names: n0}]";

#[test]
fn a_runtime_leaves_out_suspensions_and_a_timed_epilog_follows_it() {
    let steps = [
        "submit: {job: a, runtime: 10m, epilog: 5m}",
        "advance: 4m",
        "suspend: a",
        "advance: 1h",
        "resume: a",
        "at: 69m59s",
        "expect: {job: a, state: running}",
        "at: 74m59s",
        "expect: {job: a, state: completing}",
        "at: 75m",
        "expect: {job: a, state: completed}",
    ];
    assert_eq!(trial(NODE, &steps).findings(), "");
    assert_eq!(
        trial(NODE, &[&steps[..], &["expect: {job: a, state: timeout}"]].concat()).findings(),
        "scenario.expect"
    );
}

#[test]
fn an_advance_stops_at_each_end_so_that_a_slip_that_heals_is_seen() {
    let steps = [
        "submit: {job: a, nodelist: n0, epilog: 5m}",
        "submit: {job: long, nodelist: n1, limit: 3h}",
        "submit: {job: b}",
        "advance: 1d",
    ];
    let healed = trial("nodes: [{names: 'n[0-1]'}]", &steps);
    assert_eq!(healed.with_fault("completing-slip").findings(), "plan.no-slip");
}

#[test]
fn a_step_that_does_not_apply_is_skipped_and_named() {
    let steps = ["submit: {job: a, hold: true}", "finish: a", "at: 1h", "at: 5m", "suspend: a"];
    let outcome = trial(NODE, &steps).outcome();
    assert_eq!(outcome.skipped.iter().map(|skipped| skipped.step).collect::<Vec<_>>(), [1, 3]);
    assert_eq!(outcome.steps, 3);
}

#[test]
fn an_endless_advance_past_a_recurring_reservation_ends() {
    let outcome =
        trial(NODE, &["reserve: {name: r, nodes: n0, duration: 5m, flags: [hourly]}", "advance: 400d"])
            .outcome();
    assert_eq!((outcome.violations.len(), outcome.steps), (0, 1002));
}
