//! `--against`: a regression fails, and nothing else does.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use schedcheck::drive::{Campaign, Event, NewTarget, Night, Setup, fuzz_night};
use schedcheck_models::*;
use schedcheck_reports::{Report, Reruns, Status, Verdict};

use crate::altered::{altered, unsteady};
use crate::{cases, reference};

const MIXED: Option<&str> = Some("idle-shown-mixed");

fn gate(target: NewTarget, against: NewTarget, campaign: &Campaign) -> Report {
    let night = Night { against: Some(against), ..Night::default() };
    fuzz_night(&Setup { jobs: 1, ..Setup::new(target) }, campaign, night)
}

/// It has the fault in about so many of a hundred clusters, by a fixed sequence.
fn flaky(percent: u64, salt: u64) -> impl Fn() -> Box<dyn Target> + Sync {
    altered(unsteady, move |n| {
        let mixed =
            (0..3).fold(n as u64 + (salt << 32), |x, _| (x ^ (x >> 29)).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        Ok(reference(MIXED.filter(|_| (mixed >> 32) % 100 < percent)))
    })
}

fn statuses(report: &Report) -> Vec<Status> {
    let mut statuses = Vec::from_iter(report.findings.iter().map(|finding| finding.status()));
    statuses.sort();
    statuses.dedup();
    statuses
}

#[test]
fn a_target_against_itself_passes_and_shrinks_nothing() {
    for fault in ["completing-slip", "gres-leak", "suspended-underflow", "idle-shown-mixed"] {
        let (faulty, shrunk) = (|| reference(Some(fault)), AtomicUsize::new(0));
        let watch = |event: Event| _ = shrunk.fetch_add(matches!(event, Event::Found(_)).into(), Relaxed);
        let setup = Setup { watch: &watch, fail_fast: true, ..Setup::new(&faulty) };
        let campaign = Campaign { focus: Some(Focus::Scheduling), ..cases(400) };
        let report = fuzz_night(&setup, &campaign, Night { against: Some(&faulty), ..Night::default() });
        assert_eq!((report.verdict, statuses(&report)), (Verdict::Pass, vec![Status::Inherited]), "{fault}");
        assert_eq!((report.cases, shrunk.into_inner()), (400, 0));
    }
}

#[test]
fn another_fault_of_the_same_invariant_excuses_no_regression() {
    let (failed, both) = (vec![Status::Failed], vec![Status::Failed, Status::Inherited]);
    for (new, old, focus, wanted) in [
        ("completing-slip", "licenses-not-planned", Focus::Scheduling, &failed),
        ("gres-leak", "suspended-underflow", Focus::Scheduling, &failed),
        // The first has the second, and the same symptom from epilogs too.
        ("completing-slip", "health-check-slip", Focus::Cray, &both),
    ] {
        let campaign = Campaign { focus: Some(focus), ..cases(200) };
        let report = gate(&|| reference(Some(new)), &|| reference(Some(old)), &campaign);
        assert_eq!((report.verdict, &statuses(&report)), (Verdict::Fail, wanted), "{new} against {old}");
    }
}

#[test]
fn shrinking_does_not_slide_into_an_inherited_fault() {
    /// The fault is old on clusters of one node, which is where shrinking leads.
    struct OldOnOneNode(Box<dyn Target>);

    impl Target for OldOnOneNode {
        fn describe(&mut self) -> Result<Capabilities, TargetError> {
            self.0.describe()
        }

        fn start(&mut self, cluster: &Cluster) -> Result<(Promises, Observation), TargetError> {
            self.0 = reference(MIXED.filter(|_| cluster.node_names().count() == 1));
            self.0.start(cluster)
        }

        fn step(
            &mut self,
            at: Seconds,
            actions: &[Action],
        ) -> Result<(Vec<Reply>, Observation), TargetError> {
            self.0.step(at, actions)
        }
    }

    let nodes = |against: NewTarget| {
        let report =
            gate(&|| reference(MIXED), against, &Campaign { focus: Some(Focus::Scheduling), ..cases(40) });
        let first = &report.findings[0];
        assert_eq!((first.status(), first.shrunk_from.is_some()), (Status::Failed, true));
        first.played.cluster.node_names().count()
    };
    assert_eq!([nodes(&|| reference(None)), nodes(&|| Box::new(OldOnOneNode(reference(None))))], [1, 2]);
}

#[test]
fn what_the_other_cannot_play_is_not_inherited() {
    for (error, verdict) in [
        (TargetError::Unsupported("no".into()), Verdict::Fail),
        (TargetError::Died { kind: "at boot".into(), detail: String::new() }, Verdict::Fail),
        (TargetError::Adapter("broken".into()), Verdict::Inconclusive),
    ] {
        let report = gate(&|| reference(MIXED), &altered(|_| {}, move |_| Err(error.clone())), &cases(40));
        assert_eq!(report.verdict, verdict);
        let is_explained =
            |own: &schedcheck_reports::Finding| own.against.as_ref().is_some_and(|own| own.why.is_some());
        assert!(report.findings.iter().all(|own| !own.inherited && is_explained(own)));
    }
}

#[test]
fn a_flaky_fault_is_inherited_if_both_have_it_and_fails_if_one_has() {
    let campaign = Campaign { focus: Some(Focus::Scheduling), ..cases(150) };
    for (percent, salt) in [(100, 0), (50, 2), (35, 4)] {
        let both = gate(&flaky(percent, salt), &flaky(percent, salt + 100), &campaign);
        assert_eq!(both.verdict, Verdict::Pass, "{percent}");
        assert!(statuses(&both).contains(&Status::Inherited));

        let one = gate(&flaky(percent, salt), &flaky(0, 0), &campaign);
        let (Reruns { seen, runs }, against) =
            (one.findings[0].reruns.unwrap(), one.findings[0].against.clone().unwrap());
        assert_eq!((one.verdict, against.seen), (Verdict::Fail, 0), "{percent}");
        assert!(seen >= 4 && against.runs >= runs, "{seen} of {runs} against {against:?}");
    }
}

#[test]
fn what_never_comes_back_is_listed_and_decides_nothing() {
    let case = gate(&|| reference(MIXED), &|| reference(None), &cases(40)).findings[0].case;
    let once = altered(unsteady, move |n| Ok(reference(MIXED.filter(|_| n as u64 == case))));
    let report = gate(&once, &flaky(0, 0), &cases(40));
    assert_eq!((report.verdict, statuses(&report)), (Verdict::Pass, vec![Status::Unconfirmed]));
    assert_eq!(report.findings[0].reruns, Some(Reruns { seen: 0, runs: 10 }));
}

#[test]
fn a_feature_that_only_later_steps_need_makes_no_regression() {
    let without_restarts = altered(
        |declared| _ = declared.features.remove(&Feature::Restart),
        |_| Ok(reference(Some("gres-leak"))),
    );
    let report = gate(
        &|| reference(Some("gres-leak")),
        &without_restarts,
        &Campaign { focus: Some(Focus::Scheduling), ..cases(100) },
    );
    let mut failed = report.findings.iter().filter(|own| !own.inherited);
    assert!(failed.all(|own| own.played.features().contains(&Feature::Restart)));
    assert!(statuses(&report).contains(&Status::Inherited));
}
