//! The page marks the value that a finding calls wrong.

use std::time::Duration;

use schedcheck::drive::{Campaign, Setup, fuzz, run};
use schedcheck_reference::Fault;
use schedcheck_reports::{Report, html};

use crate::{cases, reference, without_expects};

/// The marks of each card.
fn marks(report: &Report) -> Vec<Vec<String>> {
    let mark = |rest: &str| rest.split("</mark>").next().unwrap().to_string();
    let of_card = |card: &str| card.split("<mark>").skip(1).map(mark).collect();
    html::render(report.into(), "").split("<details class=\"card").skip(1).map(of_card).collect()
}

#[test]
fn the_picture_of_every_planted_fault_has_a_mark() {
    let mut unmarked = Vec::new();
    for fault in Fault::ALL {
        let target = || reference(Some(fault.name()));
        let setup = Setup { jobs: 1, fail_fast: true, shrink_time: Duration::ZERO, ..Setup::new(&target) };
        let report = fuzz(&setup, &Campaign { focus: Some(fault.area()), ..cases(20_000) });
        let (marks, first) = (marks(&report), &report.findings[0]);
        println!(
            "{fault}: {} {} / {} {:?}",
            first.summary, first.violation.expected, first.violation.observed, marks[0]
        );
        unmarked.extend(marks.iter().any(Vec::is_empty).then_some(fault.name()));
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
