//! Blue Gene: its suite and its campaigns, its files, and each exemption with a case just outside it.

mod bent;
mod blocks;
mod files;
mod jobs;

use std::path::Path;

use schedcheck::drive::{Campaign, Setup, fuzz, run};
use schedcheck::scenario;
use schedcheck_models::*;
use schedcheck_reports::{Status, Verdict};

use bent::{Bent, built_in, faulty, first_of, sound};

fn campaign(seed: u64, cases: u64) -> Campaign {
    Campaign { seed, cases: Some(cases), focus: Some(Focus::Bluegene), ..Campaign::default() }
}

#[test]
fn the_scenarios_pass_and_survive_saving() {
    let suite = scenario::gather(&["bluegene".into()]).unwrap();
    for written in &suite {
        assert_eq!(first_of(sound(), &written.scenario), "none", "{}", written.source);
        let saved = scenario::to_yaml(&written.scenario);
        assert_eq!(scenario::parse(Path::new("saved.yaml"), &saved).unwrap(), written.scenario);
    }
}

#[test]
fn the_incident_trips_the_plan_without_its_expects() {
    for name in ["busy-midplane-is-not-free", "busy-midplane-is-not-free-at-scale"] {
        let mut scenario = built_in(name);
        scenario.steps.retain(|step| !matches!(step, Step::Expect(_)));
        let found = first_of(faulty("busy-midplane-looks-free"), &scenario);
        assert_eq!(found, "plan.feasible: planned block is not free by then", "{name}");
    }
}

#[test]
fn fuzzing_the_sound_reference_applies_every_block_invariant_and_finds_nothing() {
    let report = fuzz(&Setup::new(&|| Box::new(sound())), &campaign(1, 1000));
    assert_eq!((report.verdict, report.unsupported_cases), (Verdict::Pass, 0));
    // These search node by node, which says nothing of blocks.
    let searches = ["plan.earliest", "plan.backfill", "plan.preemption"];
    let judged = |id: &str| id.starts_with("block.") || id.starts_with("plan.") && !searches.contains(&id);
    for invariant in report.invariants.iter().filter(|invariant| judged(&invariant.id)) {
        assert_eq!(invariant.status, Status::Passed, "{}", invariant.id);
    }
}

#[test]
fn a_target_that_is_no_blue_gene_passes_nothing() {
    let new_target = || Box::new(Bent { lacks: Some(Feature::BlueGene), ..sound() }) as Box<dyn Target>;
    let suite = run(&Setup::new(&new_target), &scenario::gather(&["bluegene".into()]).unwrap());
    assert!(suite.scenarios.iter().all(|scenario| scenario.status == Status::Unsupported));
    for report in [suite, fuzz(&Setup::new(&new_target), &campaign(1, 20))] {
        assert_eq!(report.verdict, Verdict::Inconclusive);
        let blocks = report.invariants.iter().filter(|invariant| invariant.id.starts_with("block."));
        assert_eq!(blocks.map(|invariant| invariant.status).collect::<Vec<_>>(), [Status::Unsupported; 7]);
    }
}
