//! Real Slurm's wrong figures, to the second. They are those of 22.05.8, and of 26.05.5 too.

use std::process::Command;

use schedcheck::protocol::Remote;
use schedcheck_models::*;

use crate::rig::{Played, Rig, built_in, parse, play};

fn on_slurm(scenario: &Scenario) -> Played {
    let mut slurm = Remote::new(|| {
        let mut adapter = Command::new(env!("CARGO_BIN_EXE_schedcheck"));
        adapter.arg("slurm-adapter");
        adapter
    });
    let played = play(&mut slurm, scenario, Rig::default());
    assert_eq!(played.error, None);
    played
}

#[test]
fn an_action_happens_in_the_second_that_at_names() {
    let steps = "{at: 100s}, {submit: {job: a, nodelist: n1}}, {at: 217s}, {down: n2}, {at: 333s}, {cancel: a}, \
                 {at: 400s}, {resume_node: n2}";
    let played = on_slurm(&parse("", steps));
    assert_eq!(played.violations, []);
    let Books { jobs, events, .. } = &played.audits[0].2;
    assert_eq!((jobs[0].start, jobs[0].end), (Some(Seconds(100)), Some(Seconds(333))));
    assert_eq!(events[..], [NodeEvent { node: "n2".into(), start: Seconds(217), end: Some(Seconds(400)) }]);
}

#[test]
fn a_reservation_inflates_down_time() {
    let played = on_slurm(&built_in("outage-before-a-reservation"));
    assert!(played.has("accounting.rollup", "down too high"));
    assert_eq!(played.hour(0).down, 5800);
    assert!(played.violations[0].expected.contains("198 to 202"));

    let played = on_slurm(&built_in("busy-hour-has-no-more-time-than-possible"));
    assert!(played.has("accounting.possible", "more time than is possible"));
    let hour = played.hour(0);
    assert_eq!((hour.down, hour.idle), (5200, 0));
    assert_eq!(hour.complaints, ["We have more time than is possible (23600+5800+0)(29400) > 28800"]);
}

#[test]
fn the_idle_time_of_a_reservation_overflows_or_is_lost() {
    let played = on_slurm(&built_in("idle-reservation-past-31-bits"));
    assert!(played.has("width.round-trip", "charges wrapped"));
    assert_eq!(
        (played.hour(1).allocated, played.charges(1)),
        (2_160_000_000, vec![18_446_744_071_574_584_320])
    );

    let played = on_slurm(&built_in("accounts-share-a-whole-reservation"));
    assert!(played.has("accounting.associations", "charges too low"));
    assert_eq!((played.hour(0).allocated, played.charges(0)), (4800, vec![2099, 1798]));
}

#[test]
fn a_crash_in_an_outage_leaves_an_event_open() {
    let played = on_slurm(&built_in("event-closes-after-crash-in-an-outage"));
    assert!(played.has("accounting.events", "event of a node in service"));
    assert_eq!([played.hour(0).down, played.hour(1).down], [6000, 7200]);
    assert_eq!(
        played.hour(2).complaints,
        ["We have more time than is possible (28800+7200+0)(36000) > 28800"]
    );
}

#[test]
fn a_new_node_misleads_queries_by_node() {
    // The nodes whose query returns the job in the last audit, over all time or only since the change.
    let finders = |played: &Played, over_all_time: bool| -> Vec<&str> {
        let (_, audit, books) = played.audits.last().unwrap();
        let answers = audit.lookups.iter().zip(&books.found);
        let finders = answers
            .filter(|(lookup, found)| (lookup.since == Seconds::ZERO) == over_all_time && !found.is_empty());
        finders.map(|(lookup, _)| lookup.node.as_str()).collect()
    };
    let played = on_slurm(&built_in("query-finds-job-after-node-is-added"));
    assert!(played.has("order.node-query", "job missing"));
    assert_eq!((finders(&played, true), finders(&played, false)), (vec!["n2"], vec![]));

    let played = on_slurm(&built_in("updated-job-stays-under-its-node"));
    assert!(played.has("order.node-query", "job of another node"));
    assert_eq!(finders(&played, true), ["n3"]);
}
