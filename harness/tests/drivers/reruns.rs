//! Findings on a target that does not promise to repeat itself.

use std::time::Duration;

use schedcheck::drive::{Setup, fuzz, run};
use schedcheck_reports::{Reruns, Status, Verdict};

use crate::altered::{altered, unsteady};
use crate::{cases, reference, without_expects};

#[test]
fn a_finding_on_an_unsteady_target_gets_its_rate() {
    for (faulty_starts, seen, verdict) in [(1, 0, Verdict::Inconclusive), (3, 2, Verdict::Fail)] {
        let target =
            altered(unsteady, move |n| Ok(reference((n < faulty_starts).then_some("completing-slip"))));
        let report = run(&Setup::new(&target), &without_expects("completing-node-keeps-start"));
        assert_eq!((report.findings[0].reruns, report.verdict), (Some(Reruns { seen, runs: 3 }), verdict));
    }
}

#[test]
fn a_generated_finding_that_never_returns_is_unconfirmed() {
    let fault = Some("idle-shown-mixed");
    let steady = altered(unsteady, move |_| Ok(reference(fault)));
    let report = fuzz(&Setup { jobs: 1, fail_fast: true, ..Setup::new(&steady) }, &cases(20_000));
    assert_eq!(report.findings[0].reruns, Some(Reruns { seen: 3, runs: 3 }));

    let case = report.findings[0].case;
    let once = altered(unsteady, move |n| Ok(reference(fault.filter(|_| n as u64 == case))));
    let report = fuzz(&Setup { jobs: 1, ..Setup::new(&once) }, &cases(case + 5));
    assert_eq!((report.findings[0].status(), report.verdict), (Status::Unconfirmed, Verdict::Inconclusive));
    assert_eq!(report.findings[0].shrunk_from, None);
}

#[test]
fn without_time_to_shrink_a_finding_is_still_confirmed() {
    let target = altered(unsteady, |_| Ok(reference(Some("idle-shown-mixed"))));
    let setup = Setup { jobs: 1, fail_fast: true, shrink_time: Duration::ZERO, ..Setup::new(&target) };
    let finding = fuzz(&setup, &cases(20_000)).findings.remove(0);
    assert_eq!((finding.shrunk_from, finding.status()), (Some(finding.steps), Status::Failed));
}
