//! Each other exemption twice: where it applies, and just outside it, where the invariant must fire.

use std::sync::Arc;

use schedcheck_models::*;

use crate::liar::{FILL, Said, TWO_NODES, trial, with};

#[test]
fn a_wrapped_counter_is_an_underflow() {
    let lie = |said: &mut Said| said.node("n0").used.cpus = u64::from(u32::MAX);
    assert_eq!(trial(TWO_NODES, &[FILL, "finish: a"]).lying(1, &lie).findings(), "counter.no-underflow");
}

#[test]
fn an_end_may_be_off_by_the_resolution() {
    let ending =
        |at| trial(TWO_NODES, &[FILL]).lying(1, &|said| said.job("a").end = Some(Seconds(at))).findings();
    assert_eq!([3598, 3599, 3601, 3602].map(ending), ["job.time-limit", "", "", "job.time-limit"]);
}

#[test]
fn a_crash_may_lose_only_what_is_recent() {
    let lost_after = |pause| {
        let trial = trial(TWO_NODES, &["submit: {job: b, hold: true}", pause, "crash"]);
        trial
            .promising(|promises| promises.crash_loses = Seconds(5))
            .lying(1, &|said| said.jobs.clear())
            .findings()
    };
    assert_eq!((lost_after("advance: 5s"), lost_after("advance: 6s")), ("".into(), "job.not-lost".into()));
}

#[test]
fn only_a_job_that_has_ended_may_be_forgotten() {
    let forgotten = |step| {
        trial(TWO_NODES, &["submit: {job: b, hold: true}", step, "advance: 1h"])
            .lying(1, &|said| said.jobs.clear())
            .findings()
    };
    assert_eq!((forgotten("cancel: b"), forgotten("advance: 1s")), ("".into(), "job.not-lost".into()));
}

#[test]
fn a_scheduler_may_hold_only_a_job_that_can_never_run() {
    let held_after = |update| {
        let steps = [FILL, "submit: {job: b, nodes: 2, begin: 1d}", update, "advance: 1s"];
        trial(&with("partitions: [{name: p}]"), &steps).lying(1, &|said| said.job("b").held = true).findings()
    };
    assert_eq!(held_after("update_partition: {name: p, nodes: n0}"), "");
    assert_eq!(held_after("drain: n0"), "job.transition");
}

#[test]
fn a_limit_reads_back_but_for_rounding_and_a_minimum_time() {
    let shown = |request, minutes| {
        let lie = |said: &mut Said| Arc::make_mut(&mut said.job("b").terms).limit = Seconds::minutes(minutes);
        let trial =
            trial(TWO_NODES, &[request]).promising(|promises| promises.limit_unit = Seconds::minutes(1));
        trial.lying(1, &lie).findings()
    };
    let odd = "submit: {job: b, hold: true, limit: 90s}";
    assert_eq!([1, 2, 3].map(|minutes| shown(odd, minutes)), ["state.reads-back", "", "state.reads-back"]);
    let flexible = "submit: {job: b, hold: true, limit: 60, min_limit: 30}";
    assert_eq!([29, 30].map(|minutes| shown(flexible, minutes)), ["state.reads-back", ""]);
    assert_eq!(shown("submit: {job: b, hold: true, limit: 65537}", 1), "width.round-trip");
}

#[test]
fn a_limit_binds_unless_it_is_overridden() {
    let second_job = |qos: &str, request| {
        let cluster = with(&format!("accounts: [{{name: lab, group: {{jobs: 1}}}}], qos: [{qos}]"));
        trial(&cluster, &["submit: {job: a}", request]).with_fault("job-limit-off-by-one").findings()
    };
    assert_eq!(second_job("{name: q, group: {jobs: 2}}", "submit: {job: b, qos: q}"), "");
    assert_eq!(second_job("{name: q, group: {cpus: 2}}", "submit: {job: b, qos: q}"), "limit.usage");
}

#[test]
fn an_administrator_may_take_a_job_past_the_maximum_time() {
    let started = |steps: &[&str]| {
        trial(&with("partitions: [{name: p, max_time: 1h}]"), steps).with_fault("max-time-ignored").findings()
    };
    assert_eq!(started(&["submit: {job: b, hold: true}", "update: {job: b, limit: 2h}", "release: b"]), "");
    assert_eq!(started(&["submit: {job: b, hold: true, limit: 2h}", "release: b"]), "limit.partition");
}

#[test]
fn a_job_may_use_reserved_nodes_only_if_it_ends_in_time() {
    let started = |request| {
        let steps = ["reserve: {name: r, nodes: 'n[0-1]', start: 1h, duration: 1h}", request];
        trial(TWO_NODES, &steps).with_fault("job-runs-into-reservation").findings()
    };
    assert_eq!(started("submit: {job: b, limit: 60}"), "");
    assert_eq!(started("submit: {job: b, limit: 61}"), "reservation.owners");
}

#[test]
fn a_reservation_goes_only_at_its_end_or_when_purged() {
    let gone = |flags: &str, pause| {
        let reserve = format!("reserve: {{name: r, nodes: n0, duration: 1h, flags: [{flags}]}}");
        trial(TWO_NODES, &[&reserve, pause]).lying(1, &|said| said.reservations.clear()).findings()
    };
    assert_eq!(
        (gone("", "advance: 59m59s"), gone("", "advance: 59m58s")),
        ("".into(), "reservation.lifetime".into())
    );
    assert_eq!(gone("purge-comp", "advance: 4m59s"), "");
    assert_eq!(gone("purge-comp", "advance: 4m58s"), "reservation.lifetime");
}

#[test]
fn a_violation_taints_its_subjects_and_nothing_else() {
    let steps = ["submit: {job: a, nodelist: n0}", "advance: 1s", "advance: 1s"];
    let moments = std::cell::Cell::new(0);
    let then = |node: &'static str| {
        moments.set(0);
        let lie = |said: &mut Said| {
            said.node("n0").used.cpus = 2;
            if moments.replace(1) == 1 {
                said.node(node).state = NodeState::Allocated;
            }
        };
        trial(TWO_NODES, &steps).lying(2, &lie).findings()
    };
    assert_eq!(then("n0"), "counter.matches-jobs");
    assert_eq!(then("n1"), "counter.matches-jobs node.state");
}
