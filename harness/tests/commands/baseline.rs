//! `certify --baseline`, and `--slurm` on the commands that play.

use std::fs;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use schedcheck::drive::Setup;
use schedcheck::drive::certify::{self, Application, Verified};
use schedcheck_models::{
    Action, Capabilities, Cluster, Observation, Promises, Reply, Seconds, Target, TargetError,
};
use schedcheck_reference::{Fault, Reference};
use schedcheck_reports::{Statement, Verdict};

use super::{Desk, EXAMPLE, SLIP};

fn certify(desk: &Desk, code: i32, baseline: &str, out: &str) -> String {
    desk.schedcheck(
        code,
        &["certify", "--profile", "core", "--target", SLIP, "--baseline", baseline, "--out", out],
    )
}

#[test]
fn a_fault_that_the_baseline_has_too_is_inherited_and_stands_on_the_face() {
    let desk = Desk::new();
    let text = certify(&desk, 0, SLIP, "bundle");
    assert!(text.starts_with("MET") && text.contains("inherited fault"), "{text}");
    let page = desk.read("bundle/certificate.html");
    assert!(page.split("</header>").next().unwrap().contains("Not counted"), "{page}");
    assert!(
        page.contains("href=\"report.html#finding-1\"")
            && desk.read("bundle/report.html").contains("id=\"finding-1\"")
    );
    assert_eq!(desk.json("bundle/report.json")["findings"][0]["inherited"], true);
    assert!(desk.schedcheck(0, &["verify", "bundle"]).contains("inherited fault"));

    // The baseline's histories are the only ground for that.
    fs::remove_dir_all(desk.path("bundle/histories/baseline")).unwrap();
    let manifest = desk.read("bundle/SHA256SUMS");
    desk.write(
        "bundle/SHA256SUMS",
        &Vec::from_iter(manifest.lines().filter(|line| !line.contains("/baseline/"))).join("\n"),
    );
    assert!(desk.schedcheck(1, &["verify", "bundle"]).starts_with("REJECTED"));
}

#[test]
fn a_fault_counts_if_the_baseline_has_none_or_another() {
    let desk = Desk::new();
    for (baseline, out) in [("reference", "sound"), ("reference:newest-job-first", "other")] {
        assert!(certify(&desk, 1, baseline, out).contains("plan.no-slip is violated"), "{baseline}");
    }
}

/// Of all its clusters, one dies at its first step.
struct DiesOnce(Reference, &'static AtomicUsize);

impl Target for DiesOnce {
    fn describe(&mut self) -> Result<Capabilities, TargetError> {
        self.0.describe()
    }

    fn start(&mut self, cluster: &Cluster) -> Result<(Promises, Observation), TargetError> {
        self.0.start(cluster)
    }

    fn step(&mut self, at: Seconds, actions: &[Action]) -> Result<(Vec<Reply>, Observation), TargetError> {
        match self.1.fetch_add(1, Relaxed) {
            0 => Err(TargetError::Died { kind: "a race".into(), detail: String::new() }),
            _ => self.0.step(at, actions),
        }
    }
}

#[test]
fn only_a_fault_of_the_baselines_own_binaries_that_does_not_repeat_is_inherited_unseen() {
    let slip = "completing-slip".parse::<Fault>().ok();
    for (fault, digest, verdict) in
        [(None, "1", Verdict::Pass), (None, "2", Verdict::Fail), (slip, "1", Verdict::Fail)]
    {
        let (desk, steps) = (Desk::new(), &*Box::leak(Box::default()));
        let racing = || Box::new(DiesOnce(Reference::new(fault), steps)) as Box<dyn Target>;
        let sound = || Box::new(Reference::new(None)) as Box<dyn Target>;
        let files = [(Statement::BINARIES, "1"), (Statement::BASELINE_BINARIES, digest)];
        let application = Application {
            profile: "core".parse().unwrap(),
            product: None,
            vendor: String::new(),
            target: "racing".into(),
            slurm: Default::default(),
            files: files.map(|(name, digest)| (name.into(), digest.into())).into(),
            baseline: Some(("sound".into(), &sound)),
            key: None,
        };
        let certificate = certify::certify(&Setup::new(&racing), application, &desk.path("bundle")).unwrap();
        assert_eq!((certificate.verdict, certificate.inherited.len()), (verdict, usize::from(digest == "1")));
        assert!(matches!(certify::verify(&desk.path("bundle")), Ok(Verified::Consistent(_))));
    }
}

#[test]
fn settings_reach_every_cluster_and_lists_are_joined() {
    let desk = Desk::new();
    let settings = [
        "--slurm=SchedulerParameters=bf_continue",
        "--slurm=schedulerparameters=bf_busy_nodes",
        "--target",
        SLIP,
    ];
    desk.schedcheck(1, &[&["run", EXAMPLE], &settings[..]].concat());
    assert!(desk.read("schedcheck-out/findings/1/scenario.yaml").contains("bf_continue,bf_busy_nodes"));
    let fuzz = ["fuzz", "--seed=32", "--focus=scheduling", "--fail-fast", "--out=fuzzed"];
    desk.schedcheck(1, &[&fuzz[..], &settings].concat());
    assert!(desk.read("fuzzed/findings/1/original.yaml").contains("bf_continue,bf_busy_nodes"));
    desk.schedcheck(
        1,
        &[&["diff", EXAMPLE, "--against=reference", "--out=compared"], &settings[..]].concat(),
    );
    assert!(desk.read("compared/findings/1/scenario.yaml").contains("bf_continue,bf_busy_nodes"));
    for (given, words) in
        [(["Epilog=/bin/sh", "KillWait=1"], "may not set"), (["KillWait=1", "killwait=2"], "twice")]
    {
        let text =
            desk.schedcheck(2, &["run", "--target=reference", "--slurm", given[0], "--slurm", given[1]]);
        assert!(text.contains(words), "{text}");
    }
}
