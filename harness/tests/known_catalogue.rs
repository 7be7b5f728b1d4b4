//! The catalogue is consistent, and each target gets its own view of it.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use schedcheck::catalogue::{View, areas, faults};
use schedcheck::drive::Setup;
use schedcheck::drive::diff::{Against, Cases, diff};
use schedcheck::{Known, scenario};
use schedcheck_judge::Symptom;
use schedcheck_models::*;
use schedcheck_reference::{Fault, Reference};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

#[test]
fn every_file_is_built_in_and_every_view_loads() {
    assert_eq!(fs::read_dir(Path::new(ROOT).join("known")).unwrap().count(), areas().len());
    for view in View::all() {
        Known::parse(view.name().as_ref(), &view.text()).unwrap();
        assert!(view.faults().next().is_some(), "{}", view.name());
    }
}

#[test]
fn a_fault_has_a_name_of_its_own_an_example_and_a_symptom_on_each_of_its_releases() {
    let suite: BTreeSet<String> =
        scenario::built_in().unwrap().into_iter().map(|own| own.scenario.name).collect();
    let mut taken = suite.clone();
    taken.extend(Fault::ALL.iter().map(|planted| planted.name().to_string()));
    for fault in faults() {
        let name = &fault.name;
        assert!(taken.insert(name.clone()), "`explain {name}` would be ambiguous");
        assert!(!fault.examples.is_empty(), "{name}");
        assert!(fault.examples.iter().flat_map(|own| &own.scenario).all(|own| suite.contains(own)), "{name}");
        assert!(fault.releases.names().all(|release| fault.symptoms_on(release).next().is_some()), "{name}");
        let of_examples = fault.examples.iter().flat_map(|own| [&own.not_on, &own.real_clock]);
        let narrower = fault.symptoms.iter().map(|own| &own.releases).chain(of_examples).flatten();
        assert!(narrower.flat_map(|own| own.names()).all(|release| fault.releases.has(release)), "{name}");
    }
}

/// The judge assumes the worst of a symptom, so a fault that was examined may be milder. Were it graver,
/// `--fail-on` would let it through.
#[test]
fn a_fault_is_no_graver_than_its_symptoms_and_the_judge_has_each_of_those() {
    let mut wrong = Vec::new();
    for fault in faults() {
        let read = fault.symptoms.iter().flat_map(|own| {
            own.also
                .iter()
                .chain([&own.symptom])
                .map(|words| Symptom::read(&own.invariant, words).expect(words))
        });
        let gravest = read.map(|symptom| symptom.severity()).max().unwrap();
        let is_of_a_kind =
            [Severity::Crash, Severity::Books].map(|kind| (fault.severity == kind) == (gravest == kind));
        if fault.severity > gravest || is_of_a_kind != [true; 2] {
            wrong.push(format!("{} is {}, and its symptoms {gravest}", fault.name, fault.severity));
        }
    }
    assert_eq!(wrong, [""; 0]);
}

#[test]
fn auto_goes_by_the_name_the_version_and_the_build_that_a_target_declares() {
    for (name, version, feature, views) in [
        ("slurm", "22.05.8", None, "slurm-22.05"),
        ("Slurm", "25.11.0-0rc1", None, "slurm-25.11"),
        ("slurm", "15.08.6", Some(Feature::BlueGene), "slurm-15.08-bgq"),
        ("slurm", "20.11.4 to 22.05.8", None, "slurm-20.11 slurm-22.05 slurm-20.11-to-22.05"),
        ("slurm", "24.11.5 to 26.05.5", None, "slurm-24.11 slurm-26.05"),
        ("slurm", "22.05.8 to 22.05.11", None, "slurm-22.05"),
        ("slurm", "15.08.6", None, ""),
        ("slurm", "26.11.0", None, ""),
        ("slurm", "", None, ""),
        ("gridengine", "8.1.9", None, "gridengine-8.1"),
        ("gridengine", "22.05.8", None, ""),
        ("other", "22.05.8", None, ""),
    ] {
        let (name, version, features) = (name.into(), version.into(), feature.into_iter().collect());
        let declared = Capabilities { name, version, features, ..Capabilities::default() };
        let chosen: Vec<String> = View::of_target(&declared).into_iter().map(View::name).collect();
        assert_eq!(chosen.join(" "), views, "{declared:?}");
    }
    let (name, version, features) = ("slurm".into(), "15.08.6".into(), [Feature::BlueGene].into());
    let bluegene = BlueGeneLimits { model: Some(Model::P), ..BlueGeneLimits::default() };
    let declared = Capabilities { name, version, features, bluegene, ..Capabilities::default() };
    assert_eq!(Vec::from_iter(View::of_target(&declared).into_iter().map(View::name)), ["slurm-15.08-bgp"]);
}

/// The reference, under the name of a release of Slurm.
struct Posing(Reference, &'static str);

impl Target for Posing {
    fn describe(&mut self) -> Result<Capabilities, TargetError> {
        let mut declared = self.0.describe()?;
        declared.features.remove(&Feature::BlueGene);
        Ok(Capabilities { name: "slurm".into(), version: self.1.into(), ..declared })
    }

    fn start(&mut self, cluster: &Cluster) -> Result<(Promises, Observation), TargetError> {
        self.0.start(cluster)
    }

    fn step(&mut self, at: Seconds, actions: &[Action]) -> Result<(Vec<Reply>, Observation), TargetError> {
        self.0.step(at, actions)
    }
}

fn posing(version: &'static str, planted: Option<Fault>) -> impl Fn() -> Box<dyn Target> + Sync {
    move || Box::new(Posing(Reference::new(planted), version))
}

#[test]
fn in_a_diff_each_side_is_held_to_its_own_view() {
    let written = scenario::gather(&["license-returns-once".into()]).unwrap();
    // It is a copy of a fault that 22.05 has and 26.05 has not.
    let planted = Some(Fault::LicenseReturnedTwice);
    let compare = |target: &(dyn Fn() -> Box<dyn Target> + Sync),
                   against: &(dyn Fn() -> Box<dyn Target> + Sync)| {
        let known = Known::load("auto".as_ref()).unwrap().for_target(&target().describe().unwrap());
        let against = Against { new_target: against, out: None };
        let compared = diff(&Setup { known, ..Setup::new(target) }, &against, Cases::Written(&written));
        [compared.report.findings, compared.healed]
            .map(|found| found.first().map(|first| first.fault.clone()))
    };
    let (known, new) = (Some(Some("completing-licenses-return-twice".to_string())), Some(None));
    assert_eq!(compare(&posing("22.05.8", planted), &posing("26.05.5", None)), [known.clone(), None]);
    assert_eq!(compare(&posing("26.05.5", None), &posing("22.05.8", planted)), [None, known]);
    assert_eq!(compare(&posing("26.05.5", planted), &posing("22.05.8", None)), [new.clone(), None]);
    assert_eq!(compare(&posing("22.05.8", None), &posing("26.05.5", planted)), [None, new]);
}
