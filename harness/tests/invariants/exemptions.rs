//! Each other exemption twice: where it applies, and just outside it, where the invariant must fire.

use std::sync::Arc;

use schedcheck_models::*;

use crate::liar::{FILL, Said, TWO_NODES, WAIT, trial, with};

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
fn a_node_may_be_mixed_by_the_memory_of_a_suspended_job() {
    let shown_as = |last, state| {
        let steps = ["submit: {job: a, nodelist: n0, memory: 1M}", last];
        trial(TWO_NODES, &steps).lying(1, &|said| said.node("n0").state = state).findings()
    };
    assert_eq!(shown_as("suspend: a", NodeState::Mixed), "");
    assert_eq!(shown_as("suspend: a", NodeState::Allocated), "node.state");
    assert_eq!(shown_as("cancel: a", NodeState::Mixed), "node.state");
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
fn only_a_job_with_no_limit_may_be_given_one_for_its_deadline() {
    let cut = |limit| {
        let lie = |said: &mut Said| {
            let terms = Terms {
                limit: Seconds::hours(1),
                deadline: Some(Seconds::days(1)),
                ..said.job("a").terms.as_ref().clone()
            };
            let view = JobView { job: "b".into(), terms: Arc::new(terms), held: true, ..JobView::default() };
            said.jobs.insert("b".into(), view);
            said.replies = vec![Reply::Accepted];
        };
        let request = format!("submit: {{job: b, hold: true, deadline: 1d, limit: {limit}}}");
        trial(TWO_NODES, &["submit: {job: a}", &request]).lying(1, &lie).findings()
    };
    assert_eq!((cut("unlimited"), cut("2h")), ("".into(), "state.reads-back".into()));
}

#[test]
fn a_job_may_lose_only_a_reservation_that_is_no_longer_its_users() {
    let loose = |owner: &'static str| {
        let lie = |said: &mut Said| {
            said.replies = vec![Reply::Accepted];
            said.reservations.get_mut(&"r".into()).unwrap().users = vec![owner.into()];
            Arc::make_mut(&mut said.job("b").terms).reservation = None;
        };
        let update = format!("update_reservation: {{name: r, users: {owner}}}");
        let steps =
            ["reserve: {name: r, nodes: n0, duration: 2h}", "submit: {job: b, reservation: r}", &update];
        trial(&with("users: [own, other]"), &steps).lying(1, &lie).findings()
    };
    assert_eq!((loose("other"), loose("own")), ("".into(), "state.reads-back".into()));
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

#[test]
fn the_cpus_of_a_health_check_may_show_in_a_nodes_state() {
    let shown_as = |request, state| {
        let steps = [request, "finish: a"];
        trial(TWO_NODES, &steps).lying(1, &|said| said.node("n0").state = state).findings()
    };
    let (part, whole) = (
        "submit: {job: a, nodelist: n0, health_check: held}",
        "submit: {job: a, nodelist: n0, exclusive: true, health_check: held}",
    );
    assert_eq!(shown_as(part, NodeState::Mixed), "");
    assert_eq!(shown_as(part, NodeState::Allocated), "node.state");
    assert_eq!(shown_as(whole, NodeState::Mixed), "node.state");
    assert_eq!(shown_as("submit: {job: a, nodelist: n0, epilog: held}", NodeState::Mixed), "node.state");
}
