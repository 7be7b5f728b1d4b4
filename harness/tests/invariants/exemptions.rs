//! Each exemption twice: once where it applies, and once just outside it, where the invariant must fire.

use std::sync::Arc;

use schedcheck_models::*;

use crate::liar::{Said, Trial, trial};

const TWO_NODES: &str = "nodes: [{names: 'n[0-1]', cpus: 2}]";
const FILL: &str = "submit: {job: a, nodes: 2, exclusive: true}";
const WAIT: &str = "submit: {job: b, exclusive: true}";

fn with(settings: &str) -> String {
    format!("{TWO_NODES}, {settings}")
}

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
fn a_job_may_slip_only_behind_a_higher_one_whose_plans_are_not_all_shown() {
    let cluster = with("backfill: conservative, partitions: [{name: p}, {name: q}]");
    for (higher, findings) in [
        ("submit: {job: higher, nodes: 2, partition: [p, q]}", ""),
        ("submit: {job: higher, nodes: 2, partition: q}", "plan.no-slip"),
    ] {
        assert_eq!(slipping(trial(&cluster, &[FILL, higher, WAIT, "advance: 1m"])), findings);
    }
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
    assert_eq!(slipped("submit: {job: b, limit: 61}"), "");
    assert_eq!(slipped("submit: {job: b, limit: 60}"), "plan.no-slip");
}

#[test]
fn without_backfill_a_job_of_several_partitions_needs_a_witness_in_each() {
    let stuck = |backfill| {
        let cluster =
            with(&format!("backfill: {backfill}, partitions: [{{name: p, nodes: n0}}, {{name: q}}]"));
        let steps = [
            "submit: {job: a, exclusive: true}",
            "submit: {job: b, partition: [p, q], hold: true}",
            "release: b",
            "advance: 1m",
        ];
        trial(&cluster, &steps).with_fault("released-job-not-queued").findings()
    };
    assert_eq!((stuck("none"), stuck("easy")), ("".into(), "plan.progress".into()));
}

#[test]
fn a_drained_partition_may_be_left_out_of_several() {
    let left_out = |state| {
        let update = format!("update_partition: {{name: q, state: {state}}}");
        let lie = |said: &mut Said| Arc::make_mut(&mut said.job("b").terms).partitions = vec!["p".into()];
        trial(
            &with("partitions: [{name: p}, {name: q}]"),
            &["submit: {job: b, partition: [p, q], hold: true}", &update],
        )
        .lying(1, &lie)
        .findings()
    };
    assert_eq!((left_out("drain"), left_out("down")), ("".into(), "state.reads-back".into()));
}

#[test]
fn a_suspended_victim_may_keep_its_cpus_counted() {
    let counted = |mode, cpus| {
        let cluster = with(&format!("partitions: [{{name: p}}], preempt: {{by: partition, mode: {mode}}}"));
        let lie = |said: &mut Said| said.node("n0").used.cpus = cpus;
        trial(&cluster, &["submit: {job: a, nodelist: n0}", "suspend: a"]).lying(1, &lie).findings()
    };
    assert_eq!(counted("suspend", 1), "");
    assert_eq!(counted("suspend", 2), "counter.matches-jobs");
    assert_eq!(counted("cancel", 1), "counter.matches-jobs");
}

#[test]
fn no_start_is_promised_behind_a_job_that_a_limit_may_hold_back() {
    let limited = |jobs| {
        let cluster = with(&format!("backfill: conservative, qos: [{{name: q, group: {{jobs: {jobs}}}}}]"));
        let higher = ["submit: {job: a, nodes: 2, exclusive: true, qos: q}", "submit: {job: first, qos: q}"];
        slipping(trial(&cluster, &[&higher[..], &[WAIT, "advance: 1m"]].concat()))
    };
    assert_eq!((limited(1), limited(2)), ("".into(), "plan.no-slip".into()));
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
fn a_scheduler_may_lift_only_its_own_hold() {
    let lifted = |request| {
        let steps = [
            "reserve: {name: r, nodes: n0, start: 1h, duration: 2h}",
            request,
            "delete_reservation: r",
            "advance: 1s",
        ];
        trial(TWO_NODES, &steps).lying(1, &|said| said.job("b").held = false).findings()
    };
    assert_eq!(lifted("submit: {job: b, reservation: r}"), "");
    assert_eq!(lifted("submit: {job: b, reservation: r, hold: true}"), "job.transition");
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
fn a_planned_node_need_not_be_free_of_a_job_that_was_resumed() {
    let planned_early = |steps: &[&str]| {
        let lie = |said: &mut Said| said.job("b").start = Some(Seconds::minutes(30));
        trial(TWO_NODES, &[&[FILL], steps, &[WAIT, "advance: 1m"]].concat()).lying(1, &lie).findings()
    };
    assert_eq!(planned_early(&["suspend: a", "resume: a"]), "");
    assert_eq!(planned_early(&[]), "plan.feasible");
}

#[test]
fn counters_have_only_the_leeway_that_their_jobs_leave() {
    let cluster = with("qos: [{name: q}], partitions: [{name: p, qos: q}]");
    let counted = |steps: &[&str], qos, measure, count| {
        trial(&cluster, steps).lying(1, &|said| said.count(qos, measure, count)).findings()
    };
    let completing = ["submit: {job: a, epilog: held}", "cancel: a"];
    let running = ["submit: {job: a, cpus: 2, limit: 1h}"];
    for (steps, qos, measure, inside, outside) in [
        (&completing[..], "normal", Measure::Submitted, 1, 2),
        (&completing, "normal", Measure::Accruing, 1, 2),
        (&running, "normal", Measure::RunMinutes, 120, 121),
        (&[FILL, WAIT], "q", Measure::Accruing, 0, 2),
        (&[FILL, WAIT], "normal", Measure::Accruing, 1, 0),
    ] {
        assert_eq!(counted(steps, qos, measure, inside), "", "{measure}");
        assert_eq!(counted(steps, qos, measure, outside), "counter.matches-jobs", "{measure}");
    }
}

#[test]
fn a_wrapped_counter_is_an_underflow() {
    let lie = |said: &mut Said| said.node("n0").used.cpus = u64::from(u32::MAX);
    assert_eq!(trial(TWO_NODES, &[FILL, "finish: a"]).lying(1, &lie).findings(), "counter.no-underflow");
}

#[test]
fn a_resumed_job_may_share_cpus_but_not_memory() {
    let resumed = |memory: u64| {
        let lie = |said: &mut Said| {
            said.replies = vec![Reply::Accepted];
            (said.job("a").state, said.job("a").end) = (JobState::Running, Some(Seconds::hours(1)));
            said.node("n0").used.memory = Bytes::mebibytes(memory);
        };
        let steps = ["submit: {job: a}", "suspend: a", "submit: {job: b}", "resume: a"];
        trial("nodes: [{names: n0}]", &steps).lying(1, &lie).findings()
    };
    assert_eq!((resumed(2), resumed(1)), ("".into(), "counter.matches-jobs".into()));
}

#[test]
fn an_end_may_be_off_by_the_resolution() {
    let ending =
        |at| trial(TWO_NODES, &[FILL]).lying(1, &|said| said.job("a").end = Some(Seconds(at))).findings();
    assert_eq!([3598, 3599, 3601, 3602].map(ending), ["job.time-limit", "", "", "job.time-limit"]);
}

#[test]
fn an_end_may_move_by_a_jump_in_which_preemption_may_have_suspended_the_job() {
    let ending = |mode, minutes| {
        let cluster = with(&format!("partitions: [{{name: p}}], preempt: {{by: partition, mode: {mode}}}"));
        let lie = |said: &mut Said| said.job("a").end = Some(Seconds::minutes(minutes));
        trial(&cluster, &[FILL, "advance: 10m"]).lying(1, &lie).findings()
    };
    assert_eq!(ending("suspend", 70), "");
    assert_eq!([ending("suspend", 71), ending("cancel", 70)], ["job.time-limit"; 2]);
}

#[test]
fn a_command_may_change_the_priority_of_the_job_that_it_names() {
    let demoted = |step| {
        let steps = [FILL, WAIT, "submit: {job: later}", step];
        trial(&with("backfill: none"), &steps).lying(1, &|said| said.job("b").priority = 1).findings()
    };
    assert_eq!((demoted("suspend: b"), demoted("advance: 1s")), ("".into(), "plan.priority".into()));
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
