//! Accounting: the suite's figures, the planted faults, and the edge of each exemption.

mod exemptions;
mod rig;
#[cfg(target_os = "linux")]
mod slurm;

use schedcheck::drive::{Campaign, Setup, fuzz};
use schedcheck::runner;
use schedcheck_judge::*;
use schedcheck_models::*;
use schedcheck_reference::{Fault, Reference};

use rig::{Rig, built_in, parse, play};

fn faulty(fault: &str) -> Reference {
    Reference::new(Some(fault.parse().unwrap()))
}

fn sound(name: &str) -> rig::Played {
    let played = play(&mut Reference::new(None), &built_in(name), Rig::default());
    assert_eq!(played.violations, [], "{name}");
    played
}

#[test]
fn the_reference_has_the_figures_that_follow_from_the_steps() {
    assert_eq!(sound("outage-before-a-reservation").hour(0).down, 200);
    let busy = sound("busy-hour-has-no-more-time-than-possible").hour(0);
    assert_eq!((busy.allocated, busy.down, busy.complaints.len()), (23_600, 200, 0));
    assert_eq!(sound("idle-reservation-past-31-bits").charges(1), [2_160_000_000]);
    assert_eq!(sound("accounts-share-a-whole-reservation").charges(0), [2550, 2249]);
    let crashed = sound("event-closes-after-crash-in-an-outage");
    assert_eq!([0, 1, 2].map(|hour| crashed.hour(hour).down), [1200, 0, 0]);

    let month = sound("day-and-month-are-their-hours");
    let whole = |period| month.rollup(period).map(|rollup| (rollup.reported, rollup.allocated, rollup.down));
    assert_eq!(whole(Period::day_of(Seconds::days(30))), Some((8 * 86_400, 4 * 4200, 2 * 5400)));
    assert_eq!(whole(Period::month_of(Seconds::ZERO)), Some((31 * 8 * 86_400, 4 * 4200, 2 * 5400)));
}

#[test]
fn both_orders_catch_indices_that_are_read_in_sorted_order() {
    for name in ["snowflake-order", "two-groups-order"] {
        let played = play(&mut faulty("sorted-node-index"), &built_in(name), Rig::default());
        assert!(played.has("order.node-query", "job missing"), "{name}");
        assert!(played.has("order.node-query", "job of another node"), "{name}");
    }
}

#[test]
fn an_open_event_is_caught_in_a_quiet_hour_and_not_only_in_a_full_one() {
    let played = play(&mut faulty("event-left-open"), &built_in("board-swap-event-closes"), Rig::default());
    let seen: Vec<_> =
        played.violations.iter().map(|seen| (&seen.invariant[..], seen.time.0, seen.consequence)).collect();
    assert_eq!(seen[..2], [("accounting.events", 7200, false), ("accounting.rollup", 7200, true)]);
    assert!(seen.contains(&("accounting.possible", 10_800, true)));
    let (quiet, full) = (played.hour(1), played.hour(2));
    assert_eq!((quiet.allocated, quiet.down * 16, quiet.complaints.len()), (0, quiet.reported, 0));
    assert_eq!((full.allocated, full.down, full.complaints.len()), (full.reported, 0, 1));
}

#[test]
fn a_wrong_figure_blinds_no_other_column_and_no_other_hour() {
    let scenario = parse("", "{down: n1}, {at: 3h}");
    let rig = Rig::tampering(|_, books| {
        books.rollups[0].planned_down += 1;
        books.rollups[0].down -= 1;
        books.rollups[1].down -= 1;
        books.rollups[1].idle += 1;
    });
    let played = play(&mut Reference::new(None), &scenario, rig);
    let subjects = played.violations.iter().filter(|seen| !seen.consequence).flat_map(|seen| &seen.subjects);
    let subjects: Vec<String> = subjects.map(Subject::to_string).collect();
    assert_eq!(subjects, ["down from 0s to 1h", "down from 2h to 3h", "planned-down from 0s to 1h"]);
}

#[test]
fn the_database_is_read_only_when_it_can_tell_something() {
    let times = |steps| play(&mut Reference::new(None), &parse("", steps), Rig::default()).audit_times();
    assert_eq!(times("{submit: {job: a}}, {advance: 10m}, {down: n4}, restart"), [3600]);
    assert_eq!(times("{at: 10m}, {add_nodes: {names: x}}, {at: 70m}, {down: n4}"), [600, 4200, 7200]);
    assert_eq!(times("stop_database, {at: 150m}"), [10_800]);
}

#[test]
fn thousands_of_years_are_one_short_audit() {
    let played = play(&mut Reference::new(None), &parse("", "{down: n1}, {at: 1000000w}"), Rig::default());
    assert_eq!(played.violations, []);
    assert_eq!(played.audits[0].1.periods.len(), 4);
}

#[test]
fn a_database_step_needs_a_cluster_with_accounting() {
    let text = "schema: 1\ncluster: {nodes: [{names: n0}]}\nsteps:\n- stop_database\n";
    let error = schedcheck::scenario::parse("a.yaml".as_ref(), text).unwrap_err().to_string();
    assert!(error.contains("a.yaml:4") && error.contains("accounting: true"), "{error}");
    assert!(parse("", "").features().contains(&Feature::Accounting));
}

#[test]
fn an_answer_that_leaves_out_a_period_is_the_adapters_fault() {
    let rig = Rig::tampering(|_, books| books.rollups.clear());
    let played = play(&mut Reference::new(None), &parse("", "{at: 1h}"), rig);
    assert!(matches!(played.error, Some(TargetError::Adapter(_))) && played.violations.is_empty());
}

#[test]
fn each_planted_fault_is_found_and_shrunk_on_ten_seeds() {
    let faults = Fault::ALL.iter().filter(|fault| fault.area() == Focus::Accounting);
    for (&fault, seed) in faults.flat_map(|fault| (1..=10).map(move |seed| (fault, seed))) {
        let new_target = move || Box::new(Reference::new(Some(fault))) as Box<dyn Target>;
        let setup = Setup { fail_fast: true, jobs: 1, ..Setup::new(&new_target) };
        let campaign =
            Campaign { seed, cases: Some(3000), focus: Some(Focus::Accounting), ..Campaign::default() };
        let report = fuzz(&setup, &campaign);
        let is_it = |found: &schedcheck_reports::Finding| {
            // Under a limit, wrong billing shows in a counter before the books are read.
            let is_billing = found.violation.signature.symptom.starts_with("billing");
            (found.violation.invariant.starts_with(fault.trips()) || is_billing) && found.steps <= 10
        };
        assert!(report.findings.iter().any(is_it), "{fault}, seed {seed}");
    }
}

#[test]
fn cases_without_a_focus_apply_every_accounting_invariant() {
    let mut target = Reference::new(None);
    let (capabilities, mut tally, mut with_accounting) = (target.describe().unwrap(), Tally::default(), 0);
    for case in 0..300 {
        let generator = |focus| Generator::new(Choices::for_case(1, case), &capabilities, focus);
        assert!(!generator(Some(Focus::Scheduling)).cluster().accounting);
        let (scenario, outcome) =
            runner::generate(&mut target, &capabilities, generator(None), &mut |_| false);
        with_accounting += u32::from(scenario.cluster.accounting);
        tally.merge(&outcome.tally);
    }
    assert!((10..100).contains(&with_accounting));
    for (invariant, count) in
        tally.iter().filter(|(invariant, _)| invariant.needs.contains(&Feature::Accounting))
    {
        assert!(count.applied > 0 && count.violated == 0, "{}", invariant.id);
    }
}
