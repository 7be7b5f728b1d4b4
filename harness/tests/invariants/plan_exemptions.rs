//! Each exemption of `plan.*` twice: where it applies, and just outside it, where the invariant must fire.

use schedcheck_models::*;

use crate::liar::{FILL, Said, TWO_NODES, Trial, WAIT, trial, with};

fn slip(seconds: u64) -> impl Fn(&mut Said) {
    move |said| said.job("b").start = said.job("b").start.map(|start| start + Seconds(seconds))
}

fn slipping(trial: Trial) -> String {
    trial.lying(1, &slip(600)).findings()
}

#[test]
fn a_start_may_slip_by_the_resolution_and_small_slips_add_up() {
    let steps = [FILL, WAIT, "advance: 1m", "advance: 1m"];
    assert_eq!(trial(TWO_NODES, &steps).lying(1, &slip(1)).findings(), "");
    assert_eq!(trial(TWO_NODES, &steps).lying(1, &slip(2)).findings(), "plan.no-slip");
    let seconds = std::cell::Cell::new(0);
    let creep = |said: &mut Said| slip(seconds.replace(seconds.get() + 1) + 1)(said);
    assert_eq!(trial(TWO_NODES, &steps).lying(2, &creep).findings(), "plan.no-slip");
}

#[test]
fn nothing_is_promised_beyond_the_declared_depth() {
    let partitions = "partitions: [{name: p, nodes: 'n[0-1]'}, {name: q, nodes: n2}]";
    let cluster = format!("nodes: [{{names: 'n[0-2]'}}], backfill: conservative, {partitions}");
    let behind = |higher: &str, promise: fn(&mut Promises)| {
        let steps = [FILL, "submit: {job: c, partition: q}", higher, WAIT, "advance: 1m"];
        slipping(trial(&cluster, &steps).promising(promise))
    };
    let (stranger, rival) = ("submit: {job: higher, partition: q}", "submit: {job: higher, nodes: 2}");
    assert_eq!(behind(stranger, |promises| promises.depth = Some(1)), "");
    assert_eq!(behind(stranger, |promises| promises.depth = Some(2)), "plan.no-slip");
    assert_eq!(behind(stranger, |promises| promises.rival_depth = Some(1)), "plan.no-slip");
    assert_eq!(behind(rival, |promises| promises.rival_depth = Some(1)), "");
    assert_eq!(behind(rival, |promises| promises.rival_depth = Some(2)), "plan.no-slip");
}

#[test]
fn declared_factors_excuse_an_order_of_priorities_only_as_far_as_they_reach() {
    let cluster = with("backfill: none, priority: {age: 24000}");
    let overtaken = |promise: fn(&mut Promises)| {
        let steps = ["submit: {job: a, nodes: 2, limit: 9h, exclusive: true}", WAIT, "advance: 2h"];
        let steps = [&steps[..], &["submit: {job: later, exclusive: true}"]].concat();
        trial(&cluster, &steps)
            .promising(promise)
            .lying(1, &|said| said.job("later").priority = 9_000)
            .findings()
    };
    assert_eq!(overtaken(|promises| promises.other_weights = 1_000), "plan.priority");
    assert_eq!(overtaken(|promises| promises.other_weights = 2_000), "");
    assert_eq!(overtaken(|promises| promises.full_age = Some(Seconds::days(7))), "plan.priority");
    assert_eq!(overtaken(|promises| promises.full_age = Some(Seconds::days(999))), "");
}

#[test]
fn only_a_cause_excuses_a_slip() {
    let cluster = "nodes: [{names: 'n[0-2]'}], qos: [{name: q}], partitions: [{name: p}]";
    let setting = [
        "drain: n2",
        "submit: {job: a, limit: 2h}",
        "submit: {job: other, limit: 1h}",
        "submit: {job: b, nodes: 2}",
        "submit: {job: lower, limit: 5h}",
    ];
    let after = |step| slipping(trial(cluster, &[&setting[..], &[step]].concat()));
    for cause in [
        "down: n1",
        "restart",
        "reconfigure",
        "requeue: other",
        "suspend: other",
        "update: {job: other, limit: 90m}",
        "update: {job: b, limit: 2h}",
        "update_partition: {name: p, max_time: 1d}",
        "set_limits: {qos: q, group: {jobs: 9}}",
        "reserve: {name: r, nodes: n0, start: 2d, duration: 1h}",
    ] {
        assert_eq!(after(cause), "", "{cause}");
    }
    for no_cause in [
        "finish: other",
        "update: {job: other, limit: 30m}",
        "update: {job: lower, limit: 6h}",
        "cancel: lower",
        "submit: {job: lowest}",
    ] {
        assert_eq!(after(no_cause), "plan.no-slip", "{no_cause}");
    }
}

#[test]
fn a_job_that_starts_is_a_cause_unless_it_is_lower() {
    let cluster = with("partitions: [{name: p}, {name: urgent, tier: 1}]");
    let passed_by = |step| {
        slipping(trial(&cluster, &["submit: {job: a}", "submit: {job: b, nodes: 2, exclusive: true}", step]))
    };
    assert_eq!(passed_by("submit: {job: c, limit: 5m, partition: urgent}"), "");
    assert_eq!(passed_by("submit: {job: c, limit: 5m}"), "plan.no-slip");
}

#[test]
fn no_start_is_promised_beyond_the_window_behind_a_limit_or_for_unplanned_licenses() {
    let steps = [FILL, WAIT, "advance: 1m"];
    assert_eq!(
        slipping(trial(TWO_NODES, &steps).promising(|promises| promises.window = Seconds::minutes(59))),
        ""
    );
    assert_eq!(
        slipping(trial(TWO_NODES, &steps).promising(|promises| promises.window = Seconds::minutes(61))),
        "plan.no-slip"
    );

    let limited =
        |jobs| slipping(trial(&with(&format!("qos: [{{name: normal, group: {{jobs: {jobs}}}}}]")), &steps));
    assert_eq!((limited(1), limited(2)), ("".into(), "plan.no-slip".into()));

    let steps = ["submit: {job: a, licenses: {x: 1}}", "submit: {job: b, licenses: {x: 1}}", "advance: 1m"];
    let licensed = || trial(&with("licenses: {x: 1}"), &steps);
    assert_eq!(slipping(licensed().promising(|promises| promises.plans_licenses = false)), "");
    assert_eq!(slipping(licensed()), "plan.no-slip");
}

#[test]
fn a_job_that_is_due_keeps_its_slot_unless_a_reservation_may_take_it() {
    let due = [
        "submit: {job: a, nodes: 2, epilog: held}",
        "submit: {job: b, nodes: 2, exclusive: true}",
        "advance: 61m",
    ];
    assert_eq!(slipping(trial(TWO_NODES, &due)), "plan.no-slip");
    let reserved = [&["reserve: {name: r, nodes: n0, start: 1d, duration: 1h}"], &due[..]].concat();
    assert_eq!(slipping(trial(TWO_NODES, &reserved)), "");
    let not_yet_due = [&reserved[..3], &["advance: 59m"]].concat();
    assert_eq!(slipping(trial(TWO_NODES, &not_yet_due)), "plan.no-slip");
}

#[test]
fn a_start_is_not_promised_if_the_limit_reaches_into_a_higher_plan() {
    let slipped = |request| {
        let steps = [
            "submit: {job: a, limit: 2h}",
            "submit: {job: c, limit: 1h}",
            "submit: {job: first, nodes: 2}",
            request,
            "advance: 1m",
        ];
        let moments = std::cell::Cell::new(0);
        let lie = |said: &mut Said| {
            let (start, nodes) = if moments.replace(1) == 0 { (1, "n1") } else { (3, "n0") };
            (said.job("b").start, said.job("b").planned) =
                (Some(Seconds::hours(start)), nodes.parse().unwrap());
        };
        trial("nodes: [{names: 'n[0-1]'}], backfill: conservative", &steps).lying(2, &lie).findings()
    };
    assert_eq!(slipped("submit: {job: b, limit: 3601s}"), "");
    assert_eq!(slipped("submit: {job: b, limit: 60}"), "plan.no-slip");
}

#[test]
fn the_end_of_a_run_is_a_cause_for_all_but_the_first_job() {
    let after = |queue: &[&str]| {
        let running = ["submit: {job: a, nodes: 2}", "submit: {job: short, limit: 5m}"];
        slipping(trial(&with("backfill: conservative"), &[&running[..], queue, &["finish: short"]].concat()))
    };
    assert_eq!(after(&["submit: {job: first, nodes: 2, exclusive: true}", WAIT]), "");
    assert_eq!(after(&[WAIT]), "plan.no-slip");
}

#[test]
fn the_second_job_is_followed_only_if_every_job_is_planned() {
    let steps = [FILL, "submit: {job: first, nodes: 2, exclusive: true}", WAIT, "advance: 1m"];
    let conservative = || trial(&with("backfill: conservative"), &steps);
    assert_eq!(slipping(conservative()), "plan.no-slip");
    assert_eq!(slipping(conservative().promising(|promises| promises.planned = Planned::FirstJob)), "");
}

#[test]
fn progress_needs_a_witness_for_more_than_two_resolutions() {
    let stuck = |steps: &[&str]| {
        let steps = [&["submit: {job: b, nodes: 2, hold: true}"], steps].concat();
        trial(&with("backfill: none"), &steps).with_fault("released-job-not-queued").findings()
    };
    assert_eq!(stuck(&["release: b", "advance: 2s"]), "");
    assert_eq!(stuck(&["release: b", "advance: 3s"]), "plan.progress");
    assert_eq!(stuck(&["drain: n1", "release: b", "advance: 1h"]), "");
    let reserved = |start| stuck(&[start, "release: b", "advance: 3s"]);
    assert_eq!(reserved("reserve: {name: r, nodes: n0, start: 59m, duration: 1h}"), "");
    assert_eq!(reserved("reserve: {name: r, nodes: n0, start: 61m, duration: 1h}"), "plan.progress");
}

#[test]
fn a_command_may_change_the_priority_of_the_job_that_it_names() {
    let demoted = |step| {
        let steps = [FILL, WAIT, "submit: {job: later}", step];
        trial(&with("backfill: none"), &steps).lying(1, &|said| said.job("b").priority = 1).findings()
    };
    assert_eq!((demoted("suspend: b"), demoted("advance: 1s")), ("".into(), "plan.priority".into()));
}
