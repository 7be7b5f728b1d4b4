//! Each exemption lets through what it names, and the invariant fires just outside it.

use std::ops::RangeInclusive;

use schedcheck_models::*;
use schedcheck_reference::Reference;

use crate::rig::{Played, Rig, parse, play};

const QUIRKS: &[&str] = &["ends-when-it-last-ran", "outage-in-maintenance", "overlap-counted-twice"];

/// A scenario on the sound reference, and the violation that is watched for.
struct Probe {
    scenario: Scenario,
    invariant: &'static str,
    symptom: &'static str,
    crash_does: Option<Action>,
}

fn probe(invariant: &'static str, symptom: &'static str, steps: &str) -> Probe {
    Probe {
        scenario: parse("accounts: [{name: a1}, {name: a2}]", steps),
        invariant,
        symptom,
        crash_does: None,
    }
}

impl Probe {
    fn play(&self, tamper: impl Fn(&Audit, &mut Books)) -> Played {
        let rig = Rig { crash_does: self.crash_does.clone(), quirks: QUIRKS, ..Rig::tampering(tamper) };
        play(&mut Reference::new(None), &self.scenario, rig)
    }

    /// Whether it fires if the audit at the end of the first hour is changed so.
    fn fires(&self, tamper: impl Fn(&mut Books)) -> bool {
        let played = self.play(|audit, books| {
            if audit.periods.first() == Some(&Period::hour_of(Seconds::ZERO)) {
                tamper(books)
            }
        });
        played.has(self.invariant, self.symptom)
    }

    #[track_caller]
    fn allows(&self, range: RangeInclusive<u64>, set: impl Fn(&mut Books, u64)) {
        let (least, most) = range.into_inner();
        for value in [least.saturating_sub(1), least, most, most + 1] {
            assert_eq!(self.fires(|books| set(books, value)), value < least || value > most, "{value}");
        }
    }

    /// Idle time takes up the difference.
    #[track_caller]
    fn allows_column(&self, range: RangeInclusive<u64>, column: fn(&mut Rollup) -> &mut u64) {
        self.allows(range, |books, value| {
            let rollup = &mut books.rollups[0];
            rollup.idle = rollup.idle + std::mem::replace(column(rollup), value) - value;
        });
    }
}

fn column(name: &'static str, steps: &str) -> Probe {
    probe("accounting.rollup", name, steps)
}

const TEN_MINUTES: &str = "{reserve: {name: r, nodes: n1, duration: 10m}}";

#[test]
fn only_overlapping_reservations_may_count_once_or_twice() {
    let second = |node| {
        format!("{TEN_MINUTES}, {{reserve: {{name: s, nodes: {node}, duration: 5m, flags: overlap}}}}")
    };
    column("allocated", &second("n1")).allows_column(1200..=1800, |rollup| &mut rollup.allocated);
    column("allocated", &second("n2")).allows_column(1800..=1800, |rollup| &mut rollup.allocated);
}

#[test]
fn an_outage_has_no_fixed_column_only_under_maintenance_that_ignores_jobs() {
    let under =
        |flags| format!("{{reserve: {{name: r, nodes: n1, duration: 10m, flags: [{flags}]}}}}, {{down: n1}}");
    for (flags, down, planned_down) in [
        ("maint, ignore-jobs", 5998..=7200, 0..=1200),
        ("maint", 5998..=6000, 1200..=1200),
        ("ignore-jobs", 7200..=7200, 0..=0),
    ] {
        column("down", &under(flags)).allows_column(down, |rollup| &mut rollup.down);
        column("planned-down", &under(flags)).allows_column(planned_down, |rollup| &mut rollup.planned_down);
    }
}

#[test]
fn a_job_that_stays_inside_its_reservation_adds_nothing() {
    let inside = format!("{TEN_MINUTES}, {{submit: {{job: a, reservation: r, limit: 10m}}}}");
    column("allocated", &inside).allows_column(1200..=1200, |rollup| &mut rollup.allocated);
}

#[test]
fn a_lost_node_may_be_replaced_unseen_only_where_a_purge_can_free_one() {
    let steps = |flags| {
        let others = format!(
            r#"{{reserve: {{name: s, nodes: "n[2-4]", duration: 1h, flags: [ignore-jobs, {flags}]}}}}"#
        );
        format!(
            "{{reserve: {{name: r, count: 1, duration: 10m, flags: replace-down}}}}, {others}, {{down: n1}}"
        )
    };
    assert!(
        !column("allocated", &steps("purge-comp")).fires(|books| assert_eq!(books.rollups[0].allocated, 600))
    );
    column("allocated", &steps("")).allows_column(0..=0, |rollup| &mut rollup.allocated);
}

#[test]
fn only_a_plain_job_must_add_its_whole_wait_to_the_demand() {
    let waiting = |more| {
        format!("{{drain: n1}}, {{submit: {{job: a, nodelist: n1, {more}}}}}, {{at: 100s}}, {{cancel: a}}")
    };
    column("demand", &waiting("")).allows_column(100..=100, |rollup| &mut rollup.planned);
    for more in ["hold: true", "begin: 50s"] {
        column("demand", &waiting(more)).allows_column(0..=100, |rollup| &mut rollup.planned);
    }
}

#[test]
fn a_crash_excuses_only_what_it_may_have_undone() {
    let crashing = |probe: Probe, does| Probe { crash_does: Some(does), ..probe };
    let job = |pause| format!("{{submit: {{job: a}}}}, {{at: {pause}s}}, crash");
    let cancel = || Action::Cancel("a".into());
    crashing(column("allocated", &job(60)), cancel()).allows_column(0..=60, |rollup| &mut rollup.allocated);
    crashing(column("allocated", &job(61)), cancel()).allows_column(61..=61, |rollup| &mut rollup.allocated);

    let reservation = |pause| format!("{TEN_MINUTES}, {{at: {pause}s}}, crash");
    let delete = || Action::DeleteReservation("r".into());
    crashing(column("allocated", &reservation(60)), delete())
        .allows_column(0..=1200, |rollup| &mut rollup.allocated);
    crashing(column("allocated", &reservation(61)), delete())
        .allows_column(122..=122, |rollup| &mut rollup.allocated);

    let undone = |invariant| crashing(probe(invariant, "", &job(60)), cancel());
    for invariant in ["accounting.jobs", "accounting.closed"] {
        assert!(!undone(invariant).fires(|books| books.jobs.clear()));
    }
    assert!(undone("accounting.jobs").fires(|books| books.jobs[0].end = None));
    assert!(
        probe("accounting.closed", "", "{submit: {job: a, runtime: 5s}}, {at: 9s}, crash")
            .fires(|books| books.jobs.clear())
    );
}

#[test]
fn only_a_run_of_no_length_needs_no_record() {
    let run = |length| {
        probe(
            "accounting.jobs",
            "run has no record",
            &format!("{{submit: {{job: a}}}}, {{at: {length}s}}, {{cancel: a}}"),
        )
    };
    assert!(!run(0).fires(|books| books.jobs.clear()));
    assert!(run(1).fires(|books| books.jobs.clear()));
}

#[test]
fn only_a_suspended_job_may_end_when_it_last_ran() {
    let ending = |step| {
        probe(
            "accounting.jobs",
            "end too",
            &format!("{{submit: {{job: a}}}}, {{at: 100s}}, {step}, {{at: 200s}}, {{cancel: a}}"),
        )
    };
    let set = |books: &mut Books, end| books.jobs[0].end = Some(Seconds(end));
    ending("{suspend: a}").allows(100..=200, set);
    ending("reconfigure").allows(200..=200, set);
}

#[test]
fn a_draining_node_may_have_an_event_only_once_a_job_is_suspended_there() {
    let draining = |step| {
        let steps = format!(
            "{{submit: {{job: a, nodelist: n1}}}}, {{drain: n1}}, {{at: 100s}}, {step}, {{at: 200s}}, {{cancel: a}}"
        );
        probe("accounting.events", "", &steps)
    };
    let set = |books: &mut Books, start| books.events[0].start = Seconds(start);
    draining("{suspend: a}").allows(100..=200, set);
    draining("reconfigure").allows(200..=200, set);
}

#[test]
fn the_events_of_one_outage_must_touch() {
    probe("accounting.events", "", "{down: n1}").allows(100..=100, |books, second_starts| {
        books.events.push(NodeEvent { start: Seconds(second_starts), ..books.events[0] });
        books.events[0].end = Some(Seconds(100));
    });
}

#[test]
fn the_database_may_complain_only_where_the_rules_count_more_than_there_was() {
    let all = r#"{reserve: {name: r, nodes: "n[1-4]", duration: 1h}}"#;
    let complain = |books: &mut Books| books.rollups[0].complaints.push("too much".into());
    assert!(probe("accounting.possible", "more time", all).fires(complain));
    let twice = format!("{all}, {{reserve: {{name: s, nodes: n1, duration: 1s, flags: overlap}}}}");
    assert!(!probe("accounting.possible", "more time", &twice).fires(complain));
}

#[test]
fn charges_may_be_rounded_down_and_exceed_the_cluster_only_by_what_it_leaves_out() {
    let set = |books: &mut Books, sum: u64| {
        let charges = &mut books.rollups[0].charges;
        (charges[0].used, charges[1].used) = (sum / 2, sum - sum / 2);
    };
    let sum = |flags| {
        probe(
            "accounting.associations",
            "the sum",
            &format!("{{reserve: {{name: r, nodes: n1, duration: 10m, flags: [{flags}]}}}}"),
        )
    };
    sum("").allows(1199..=1200, set);
    sum("maint").allows(0..=1200, set);
    sum("ignore-jobs").allows(0..=1200, set);
    probe("accounting.associations", "the usage", TEN_MINUTES).allows(600..=600, |books, first| {
        let charges = &mut books.rollups[0].charges;
        (charges[0].used, charges[1].used) = (first, 1200 - first);
    });
}

#[test]
fn a_query_may_leave_out_only_a_run_with_no_second_in_its_time() {
    let finds_nothing_lately = |length| {
        let steps = format!(
            "{{submit: {{job: a, runtime: {length}s}}}}, {{submit: {{job: b}}}}, {{at: 100s}}, crash"
        );
        let played = probe("", "", &steps).play(|audit, books| {
            let lately =
                audit.lookups.iter().zip(&mut books.found).filter(|(lookup, _)| lookup.since > Seconds::ZERO);
            lately.for_each(|(_, found)| found.retain(|record| record.job != "a".into()));
        });
        played.has("order.node-query", "job missing")
    };
    assert!(!finds_nothing_lately(100) && finds_nothing_lately(101));
}
