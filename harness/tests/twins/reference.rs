//! Twins on the reference, as a campaign and as `run --twins`.

use std::path::Path;

use schedcheck::drive::{Campaign, Setup, fuzz, run};
use schedcheck::scenario::{self, Written, to_yaml, with_twins};
use schedcheck_models::{Focus, Severity, Target, TargetError};
use schedcheck_reference::Reference;
use schedcheck_reports::{Report, Status, Verdict, html};

use crate::bent::Bent;
use crate::{found, play, written};

fn campaign(fault: Option<&str>, cases: u64) -> Report {
    let new_target =
        move || -> Box<dyn Target> { Box::new(Reference::new(fault.map(|name| name.parse().unwrap()))) };
    let setup = Setup { fail_fast: true, ..Setup::new(&new_target) };
    fuzz(&setup, &Campaign { seed: 1, cases: Some(cases), focus: Some(Focus::Twins), ..Campaign::default() })
}

#[test]
fn the_sound_reference_agrees_with_each_kind_of_twin() {
    let report = campaign(None, 1_000);
    let findings = report.findings.iter().map(|own| format!("{:?}\n{}", own.violation, to_yaml(&own.played)));
    assert_eq!(
        (findings.collect::<String>(), report.verdict),
        (String::new(), Verdict::Pass),
        "{:?}",
        report.problems
    );
    for invariant in report.invariants.iter().filter(|invariant| invariant.id.starts_with("twin.")) {
        assert!(invariant.applied > 0, "{} never applied", invariant.id);
    }
}

#[test]
fn a_finding_is_shrunk_plays_again_from_its_file_and_shows_both_plays() {
    let report = campaign(Some("restart-loses-labels"), 200);
    let finding = &report.findings[0];
    assert_eq!((finding.steps, finding.severity(), finding.histories.len()), (2, Severity::Policy, 2));
    let saved = scenario::parse(Path::new("a"), &to_yaml(&finding.played)).unwrap();
    let faulty = &mut Reference::new("restart-loses-labels".parse().ok());
    assert_eq!(found(&play(faulty, &saved)), ["twin.restart: job setting label"]);
    let page = html::render((&report).into(), "0");
    assert!(page.contains("<h4>The twin</h4>") && page.contains("<mark>(none)</mark>"));
}

#[test]
fn a_written_scenario_has_a_twin_of_every_kind() {
    let steps =
        "submit: {job: a, slurm: ['--comment=a']}; resume: a; advance: 1m; expect: {job: a, state: running}";
    let scenario = written("cluster: {nodes: [{names: n1}]}", steps);
    let all = with_twins(Written { source: "a".into(), scenario });
    let report = run(&Setup::new(&|| Box::new(Reference::new(None))), &all);
    assert_eq!(report.verdict, Verdict::Pass);
    assert!(report.invariants.iter().all(|own| own.applied > 0 || !own.id.starts_with("twin.")));
}

#[test]
fn an_option_is_checked_against_the_table_and_then_against_the_offers() {
    let text = "schema: 1\ncluster: {nodes: [{names: n1}]}\nsteps:\n  - submit: {job: a, slurm: [--nice, --wrap=id]}";
    let error = scenario::parse(Path::new("a.yaml"), text).unwrap_err().to_string();
    assert!(error.contains("a.yaml:4:") && error.contains("`--wrap=id` is no option"), "{error}");
    let scenario = written("cluster: {nodes: [{names: n1}]}", "submit: {job: a, slurm: [--nice]}");
    let error = play(&mut Reference::new(None), &scenario).error;
    assert_eq!(error, Some(TargetError::Unsupported("it does not offer `--nice`".into())));
}

#[test]
fn what_only_the_twin_does_wrong_is_a_finding() {
    let scenario = written("twin: restart, cluster: {nodes: [{names: n1}]}", "submit: {job: a}; restart");
    let doubles = Bent {
        bend: |seen| {
            seen.nodes.iter_mut().for_each(|node| node.capacity.cpus *= 2);
            Ok(())
        },
        ..Bent::default()
    };
    let dies = Bent {
        bend: |_| Err(TargetError::Died { kind: "gone".into(), detail: String::new() }),
        ..Bent::default()
    };
    for (mut target, invariant) in [(doubles, "state.reads-back"), (dies, "target.alive")] {
        let violations = play(&mut target, &scenario).violations;
        assert!(
            violations.iter().any(|own| own.invariant == invariant && own.needs_twin()),
            "{violations:?}"
        );
    }
}

#[test]
fn a_scenario_whose_twin_has_nothing_to_change_is_not_exercised() {
    let scenario = written("twin: restart, cluster: {nodes: [{names: n1}]}", "submit: {job: a}");
    let report =
        run(&Setup::new(&|| Box::new(Reference::new(None))), &[Written { source: "a".into(), scenario }]);
    assert_eq!((report.scenarios[0].status, report.verdict), (Status::NotExercised, Verdict::Inconclusive));
}
