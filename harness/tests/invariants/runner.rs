//! The runner's own part: timers, stops and skipped steps.

use schedcheck::runner;
use schedcheck_judge::{Choices, Generator};
use schedcheck_models::{Capabilities, Seconds, Target, TargetError};
use schedcheck_reference::Reference;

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

fn skipped(cluster: &str, steps: &[&str]) -> Vec<usize> {
    trial(cluster, steps).outcome().skipped.iter().map(|skipped| skipped.step).collect()
}

#[test]
fn a_job_with_a_shape_or_under_rules_on_memory_is_not_resized() {
    let steps = [
        "submit: {job: a, hold: true, tasks: 1}",
        "submit: {job: b, hold: true}",
        "update: {job: a, nodes: 1}",
        "update: {job: a, limit: 5m}",
        "update: {job: b, memory: 2M}",
        "together: [submit: {job: c, tasks: 1}, update: {job: c, memory: 2M}]",
    ];
    assert_eq!(skipped(NODE, &steps), [2, 5]);
    assert_eq!(skipped(&format!("{NODE}, partitions: [{{name: p, max_memory: 1G}}]"), &steps), [2, 4, 5]);
}

#[test]
fn a_job_in_its_grace_time_is_neither_updated_nor_suspended() {
    let policy = "partitions: [{name: low, grace_time: 10m}, {name: high, tier: 1}], preempt: {by: partition, mode: cancel}";
    let steps = [
        "submit: {job: a}",
        "update: {job: a, limit: 2h}",
        "submit: {job: b, partition: high}",
        "update: {job: a, limit: 3h}",
        "suspend: a",
        "cancel: a",
    ];
    assert_eq!(skipped(&format!("{NODE}, {policy}"), &steps), [3, 4]);
}

#[test]
fn a_dependency_on_an_array_is_skipped_only_if_the_array_was_refused() {
    let steps = [
        "submit: {job: a, array: 0-1}",
        "submit: {job: b, dependency: 'afterok:a'}",
        "together: [submit: {job: c, array: 0-1}, submit: {job: d, dependency: 'after:c'}]",
        "submit: {job: e, array: 0-1, partition: nosuch}",
        "submit: {job: f, dependency: 'afterany:e'}",
    ];
    assert_eq!(skipped(NODE, &steps), [4]);
}

#[test]
fn an_endless_advance_past_a_recurring_reservation_ends() {
    let outcome =
        trial(NODE, &["reserve: {name: r, nodes: n0, duration: 5m, flags: [hourly]}", "advance: 400d"])
            .outcome();
    assert_eq!((outcome.violations.len(), outcome.steps), (0, 1002));
}

#[test]
fn a_job_is_forgotten_at_its_age_unless_another_waits_for_it() {
    let steps = [
        "submit: {job: a, runtime: 1m}",
        "submit: {job: b, limit: 1m}",
        "submit: {job: c, dependency: 'afterok:b'}",
        "at: 5m59s",
        "expect: {job: a, state: completed}",
        "restart",
        "at: 6m",
        "expect: {job: a, state: gone}",
        "at: 1h",
        "expect: {job: b, state: timeout}",
    ];
    assert_eq!(trial(&format!("{NODE}, min_job_age: 5m"), &steps).findings(), "");
}

#[test]
fn forgetting_jobs_raises_no_alarm_in_generated_cases() {
    let reference = &mut Reference::new(None);
    let capabilities = reference.describe().unwrap();
    let mut steps_on_forgotten_jobs = 0;
    for case in 0..300 {
        let generator = Generator::new(Choices::for_case(1, case), &capabilities, None);
        let (mut scenario, kept) = runner::generate(reference, &capabilities, generator, &mut |_| true);
        scenario.cluster.min_job_age = Some(Seconds(case % 3 * 60));
        let outcome = runner::play(reference, &capabilities, &scenario, &mut |_| true);
        assert_eq!(outcome.violations, [], "case {case}");
        steps_on_forgotten_jobs += outcome.refused.len().saturating_sub(kept.refused.len());
    }
    assert!(steps_on_forgotten_jobs > 10);
}

#[test]
fn a_target_that_declares_an_unknown_quirk_is_not_played() {
    let mut reference = Reference::new(None);
    let declared = Capabilities { quirks: ["anything-goes".into()].into(), ..reference.describe().unwrap() };
    let scenario = schedcheck::scenario::built_in().unwrap().remove(0).scenario;
    let error = schedcheck::runner::play(&mut reference, &declared, &scenario, &mut |_| false).error;
    assert!(
        matches!(&error, Some(TargetError::Adapter(cause)) if cause.contains("`anything-goes`")),
        "{error:?}"
    );
}
