//! The page marks the value that a finding calls wrong.

use std::time::Duration;

use schedcheck::drive::{Campaign, Setup, fuzz, run};
use schedcheck_models::Focus;
use schedcheck_reference::Fault;
use schedcheck_reports::{Report, html};

use crate::{cases, reference, without_expects};

/// The marks of each card.
fn marks(report: &Report) -> Vec<Vec<String>> {
    let mark = |rest: &str| rest.split("</mark>").next().unwrap().to_string();
    let of_card = |card: &str| card.split("<mark>").skip(1).map(mark).collect();
    html::render(report.into(), "").split("<details class=\"card").skip(1).map(of_card).collect()
}

fn first_finding(fault: &str, focus: Focus) -> Report {
    let target = || reference(Some(fault));
    let setup = Setup { jobs: 1, fail_fast: true, shrink_time: Duration::ZERO, ..Setup::new(&target) };
    fuzz(&setup, &Campaign { focus: Some(focus), ..cases(20_000) })
}

#[test]
fn the_picture_of_every_planted_fault_has_a_mark() {
    let mut unmarked = Vec::new();
    for fault in Fault::ALL {
        let marks = marks(&first_finding(fault.name(), fault.area()));
        unmarked.extend((marks.is_empty() || marks.iter().any(Vec::is_empty)).then_some(fault.name()));
    }
    assert_eq!(unmarked, [""; 0]);
}

#[test]
fn the_mark_is_on_the_very_value() {
    for (fault, scenario, wanted) in [
        ("completing-slip", "completing-node-keeps-start", "expected at 4h"),
        ("idle-shown-mixed", "idle-node-is-not-mixed", "mixed"),
        ("buffer-size-32-bit", "buffer-size-survives-restart", "928M"),
        ("event-left-open", "board-swap-event-closes", "still open"),
    ] {
        let report = run(&Setup::new(&|| reference(Some(fault))), &without_expects(scenario));
        assert_eq!(marks(&report)[0][0], wanted, "{fault}");
    }
}

#[test]
fn the_mark_has_the_figure_that_the_text_gives() {
    for (fault, focus) in [
        ("job-fills-reservation", Focus::Accounting),
        ("idle-includes-down", Focus::Accounting),
        ("gap-counts-as-down", Focus::Accounting),
        ("user-keeps-destroyed-space", Focus::Cray),
        ("buffer-rounds-down", Focus::Cray),
        ("buddies-misaligned", Focus::Bluegene),
        ("limit-update-keeps-end", Focus::Scheduling),
        ("requeued-job-uncounted", Focus::Scheduling),
    ] {
        let report = first_finding(fault, focus);
        let figure = report.findings[0].violation.observed.rsplit(' ').next().unwrap();
        let own = marks(&report).remove(0);
        assert!(own[0].replace(',', "").split(' ').any(|word| word == figure), "{fault}: {figure}, {own:?}");
    }
}
