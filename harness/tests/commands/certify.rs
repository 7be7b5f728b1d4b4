//! Who earns a profile.

use std::fs;
use std::path::Path;
use std::process::Command;

use schedcheck::drive::Setup;
use schedcheck::drive::certify::{self, Application, PROFILES};
use schedcheck_models::*;
use schedcheck_reference::{Fault, Reference};
use schedcheck_reports::{Certificate, Verdict};

use super::{BINARY, Desk};

const PYTHON: &str =
    concat!("exec:python3 -B '", env!("CARGO_MANIFEST_DIR"), "/../examples/python/adapter.py'");

impl Desk {
    #[track_caller]
    fn certify(&self, code: i32, profile: &str, target: &str) -> String {
        self.schedcheck(code, &["certify", "--profile", profile, "--target", target, "--out", profile])
    }
}

#[test]
fn the_reference_earns_every_profile() {
    let desk = Desk::new();
    for profile in PROFILES {
        assert!(desk.certify(0, profile.name, "reference").starts_with("MET"));
        let certificate = desk.json(&format!("{}/certificate.json", profile.name));
        assert_eq!(certificate["requirements"].as_array().unwrap().len(), profile.counts().count());
    }
    assert!(desk.schedcheck(0, &["verify", "cray"]).contains("does not show who ran it"));
    desk.exits(0, Command::new("sh").args(["-c", "cd cray && sha256sum --quiet --check SHA256SUMS"]));
    assert!(desk.certify(2, "cray", "reference").contains("not empty"));
    assert!(desk.schedcheck(2, &["run", "cancel", "--out", "cray"]).contains("spoil the bundle"));
    assert!(desk.schedcheck(2, &["verify", "."]).contains("no bundle"));
}

fn assert_lost(profile: &str, faults: &[&str]) {
    for name in faults {
        let text = Desk::new().certify(1, profile, &format!("reference:{name}"));
        let tripped = format!("- {}", name.parse::<Fault>().unwrap().trips());
        assert!(text.starts_with("NOT MET") && text.contains(&tripped), "{name}: {text}");
    }
}

#[test]
fn the_scheduling_and_blue_gene_incidents_lose_their_profiles() {
    assert_lost("core", &["completing-slip", "suspended-underflow", "idle-shown-mixed"]);
    assert_lost("bluegene", &["busy-midplane-looks-free"]);
}

#[test]
fn a_wrong_division_of_a_job_loses_the_profile_of_resources() {
    assert_lost("resources", &["job-gpus-on-each-node"]);
}

#[test]
fn the_accounting_incidents_lose_their_profile() {
    assert_lost("accounting", &["sorted-node-index", "event-left-open", "zero-start-time", "runaway-job"]);
}

#[test]
fn the_cray_incidents_lose_their_profiles() {
    assert_lost("datawarp", &["buffer-size-32-bit"]);
    assert_lost("cray", &["health-check-slip", "cleaning-underflow"]);
}

#[test]
fn the_python_example_earns_core_and_no_more() {
    let desk = Desk::new();
    desk.certify(0, "core", PYTHON);
    for profile in PROFILES.iter().filter(|profile| profile.name != "core") {
        assert!(desk.certify(1, profile.name, PYTHON).contains("it does not declare"));
        assert!(desk.schedcheck(1, &["verify", profile.name]).starts_with("The bundle is consistent"));
    }
}

/// The reference, with what it declares changed.
#[derive(Clone, Copy)]
struct Evasion {
    fault: Option<Fault>,
    declare: fn(&mut Capabilities),
    refuses: &'static [Verb],
    promise: fn(&Cluster, &mut Promises) -> Result<(), TargetError>,
}

struct Evader(Reference, Evasion);

impl Target for Evader {
    fn describe(&mut self) -> Result<Capabilities, TargetError> {
        let mut capabilities = self.0.describe()?;
        (self.1.declare)(&mut capabilities);
        Ok(capabilities)
    }

    fn start(&mut self, cluster: &Cluster) -> Result<(Promises, Observation), TargetError> {
        let (mut promises, observation) = self.0.start(cluster)?;
        (self.1.promise)(cluster, &mut promises)?;
        Ok((promises, observation))
    }

    fn step(&mut self, at: Seconds, actions: &[Action]) -> Result<(Vec<Reply>, Observation), TargetError> {
        if actions.iter().any(|action| self.1.refuses.contains(&action.verb())) {
            return Ok((vec![Reply::Refused("no".into()); actions.len()], self.0.step(at, &[])?.1));
        }
        self.0.step(at, actions)
    }
}

const HONEST: Evasion = Evasion { fault: None, refuses: &[], declare: |_| {}, promise: |_, _| Ok(()) };

fn try_core(evasion: Evasion, folder: &Path) -> Result<Certificate, certify::NoCertificate> {
    let new_target = || Box::new(Evader(Reference::new(evasion.fault), evasion)) as Box<dyn Target>;
    let (profile, target) = ("core".parse().unwrap(), "evader".into());
    let slurm = [("SelectType".into(), "select/own".into())].into();
    let application = Application {
        profile,
        product: None,
        vendor: String::new(),
        target,
        slurm,
        files: Default::default(),
        baseline: None,
        key: None,
    };
    certify::certify(&Setup::new(&new_target), application, folder)
}

fn shortfalls(evasion: Evasion) -> String {
    let certificate = try_core(evasion, &Desk::new().path("bundle")).unwrap();
    assert_eq!(certificate.verdict, Verdict::Fail);
    certificate.shortfalls.join("\n")
}

#[test]
fn no_declaration_lets_a_target_escape() {
    let text = shortfalls(Evasion {
        promise: |_, promises| {
            (promises.resolution, promises.window) = (Seconds(61), Seconds(86_399));
            (promises.planned, promises.rival_depth) = (Planned::None, Some(99));
            Ok(())
        },
        ..HONEST
    });
    for cause in ["`resolution`", "`window`", "no start", "depth", "plan.no-slip is not exercised"] {
        assert!(text.contains(cause), "{cause}: {text}");
    }

    let avoid = |capabilities: &mut Capabilities| {
        let avoid = |verb| Avoid { verb, while_job: JobState::Suspended, why: "no".into() };
        capabilities.avoid = vec![avoid(Verb::Reconfigure), avoid(Verb::Restart)];
    };
    let text = shortfalls(Evasion { fault: Some(Fault::SuspendedUnderflow), declare: avoid, ..HONEST });
    assert!(text.contains("counter."), "{text}");

    let every_quirk = |capabilities: &mut Capabilities| {
        let quirks = schedcheck_judge::Excuse::all().filter(|excuse| excuse.is_quirk());
        capabilities.quirks = quirks.map(|quirk| quirk.to_string()).collect();
    };
    let evasion = Evasion { fault: Some(Fault::SuspendedUnderflow), declare: every_quirk, ..HONEST };
    let certificate = try_core(evasion, &Desk::new().path("bundle")).unwrap();
    assert_eq!(certificate.verdict, Verdict::Fail);
    assert!(certificate.text().contains("victim-keeps-cpus"), "{}", certificate.text());

    let refuses = &[Verb::Reconfigure, Verb::Restart];
    let text = shortfalls(Evasion { fault: Some(Fault::SuspendedUnderflow), refuses, ..HONEST });
    assert!(text.contains("command.answer is violated: restart refused without a cause"), "{text}");

    let text = shortfalls(Evasion {
        promise: |cluster, _| match cluster.backfill {
            Backfill::Easy => Err(TargetError::Unsupported(cluster.slurm["SelectType"].clone())),
            _ => Ok(()),
        },
        ..HONEST
    });
    assert!(
        text.contains("easy-backfill is unsupported: select/own") && text.contains("may decline"),
        "{text}"
    );
}

#[test]
fn a_failing_adapter_leaves_no_bundle() {
    let (desk, promise) =
        (Desk::new(), |_: &Cluster, _: &mut Promises| Err(TargetError::Adapter("no".into())));
    let result = try_core(Evasion { promise, ..HONEST }, &desk.path("bundle"));
    assert!(matches!(result, Err(certify::NoCertificate::Inconclusive(_))));
    assert_eq!(fs::read_dir(desk.path("bundle")).unwrap().count(), 0);
}

#[test]
fn standard_error_is_kept_beside_the_bundle() {
    let desk = Desk::new();
    let text = desk.certify(3, "bluegene", "exec:echo no server >&2");
    assert!(text.contains("kept in bluegene.logs/stderr/1.log"), "{text}");

    // The folder serves again, and its logs are no part of the bundle.
    desk.certify(0, "bluegene", &format!("exec:echo ready >&2; exec '{BINARY}' serve"));
    assert!(desk.read("bluegene.logs/stderr/1.log").contains("no server"));
    assert!(desk.read("bluegene.logs/stderr/2.log").contains("ready"));
    assert!(!desk.path("bluegene/stderr").exists());
    desk.schedcheck(0, &["verify", "bluegene"]);
}

#[test]
fn a_product_needs_a_target_and_every_form_of_the_certificate_shows_it() {
    let desk = Desk::new();
    for option in ["--product=Acme", "--vendor=Acme", "--slurm=KillWait=10"] {
        assert!(desk.schedcheck(2, &["certify", "--profile=core", option]).contains("--target"));
    }
    assert!(!desk.path("schedcheck-out").exists());
    // The working folder cannot be replaced, so this bundle is moved into it file by file.
    let said = desk.line(0, "certify --profile=bluegene --product=Acme --target=reference --out=.");
    for text in [said, desk.line(0, "verify ."), desk.read("certificate.html"), desk.read("README.txt")] {
        assert!(text.contains("reference, which calls itself reference"), "{text}");
    }
}

#[test]
fn no_file_of_a_bundle_quotes_the_command_line() {
    // It names its arguments in its refusals and on standard error, and has findings.
    let adapter = format!(
        r#"echo "$@" >&2; '{BINARY}' serve reference:completing-slip | sed -u 's/"refused":"/&'"$*"' /g'"#
    );
    let desk = Desk::new();
    desk.write("adapter", &adapter);
    desk.certify(1, "core", "exec:sh adapter --token=open-sesame");
    desk.exits(1, Command::new("grep").args(["-r", "-e", "open-sesame", "-e", "sh adapter", "core"]));
    desk.exits(0, Command::new("grep").args(["-rqF", r#""refused":"...=..."#, "core/histories"]));
    assert!(desk.line(1, "verify core").contains("consistent.\nNOT MET"));
    assert!(desk.read("core/README.txt").contains("--target=exec:COMMAND"));
}
