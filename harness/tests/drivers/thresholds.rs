//! `--fail-on`: what is below it is reported, and neither fails a run nor covers for anything.

use std::time::Duration;

use schedcheck::drive::diff::{Against, Cases, diff};
use schedcheck::drive::{Campaign, Setup, fuzz, run};
use schedcheck_models::*;
use schedcheck_reports::{Report, Status, Verdict};

use crate::altered::altered;
use crate::{cases, on_one_node, reference};

/// On `drained-node-used`, job b is planned on the drained node, which is only shown wrongly.
const PLANNED: &str = "submit: {job: a}, drain: n0, submit: {job: b}";

fn failing_on<'a>(fail_on: Severity, target: &'a (dyn Fn() -> Box<dyn Target> + Sync)) -> Setup<'a> {
    Setup { jobs: 1, fail_on: Some(fail_on), shrink_time: Duration::ZERO, ..Setup::new(target) }
}

fn ranks(report: &Report) -> (Verdict, Vec<(Severity, Status)>) {
    (report.verdict, report.findings.iter().map(|found| (found.severity(), found.status())).collect())
}

#[test]
fn a_lesser_finding_is_tolerated_and_hides_no_graver_one() {
    let (faulty, sound) = (|| reference(Some("drained-node-used")), || reference(None));
    let (failed, tolerated) = (Status::Failed, (Severity::Display, Status::Tolerated));
    let started = format!("{PLANNED}, finish: a");
    for (steps, fail_on, wanted) in [
        (PLANNED, Severity::Display, (Verdict::Fail, vec![(Severity::Display, failed)])),
        (PLANNED, Severity::Books, (Verdict::Pass, vec![tolerated])),
        (&started, Severity::Work, (Verdict::Fail, vec![(Severity::Work, failed), tolerated])),
    ] {
        let (setup, written) = (failing_on(fail_on, &faulty), [on_one_node(steps)]);
        assert_eq!(ranks(&run(&setup, &written)), wanted, "{steps}");
        let compared = diff(&setup, &Against { new_target: &sound, out: None }, Cases::Written(&written));
        assert_eq!(ranks(&compared.report), wanted, "{steps}");
    }
}

#[test]
fn fail_fast_goes_on_past_what_is_tolerated() {
    let faulty = || reference(Some("drained-node-used"));
    let campaign = Campaign { focus: Some(Focus::Scheduling), ..cases(200) };
    let fast = |fail_on| fuzz(&Setup { fail_fast: true, ..failing_on(fail_on, &faulty) }, &campaign);
    let (verdict, findings) = ranks(&fast(Severity::Work));
    assert_eq!((verdict, findings[0]), (Verdict::Fail, (Severity::Work, Status::Failed)));
    let whole = fast(Severity::Crash);
    assert_eq!((whole.verdict, whole.cases), (Verdict::Pass, 200));
    assert!(whole.findings.len() > 1 && whole.findings.iter().all(|found| found.tolerated));

    let written = [on_one_node(PLANNED), on_one_node(PLANNED)];
    assert_eq!(run(&Setup { fail_fast: true, ..failing_on(Severity::Work, &faulty) }, &written).cases, 2);
}

#[test]
fn what_is_tolerated_does_not_excuse_a_run_that_checked_too_little() {
    let shirker = altered(
        |_| {},
        |cluster| match cluster {
            ..40 => Ok(reference(Some("idle-shown-mixed"))),
            _ => Err(TargetError::Unsupported("no more".into())),
        },
    );
    let report = fuzz(&failing_on(Severity::Crash, &shirker), &cases(300));
    assert_eq!((report.verdict, report.findings[0].status()), (Verdict::Inconclusive, Status::Tolerated));
}
