//! Real Slurm under this build, against the older build that `OLD_SCHEDCHECK` names.
//!
//! Both play on every core, and the figures are real time, so starts of clusters and idle cores count.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use schedcheck::runner;
use schedcheck_judge::{Choices, Generator};
use schedcheck_models::write::to_yaml;
use schedcheck_models::{Scenario, Target};
use schedcheck_reference::Reference;
use serde_json::Value;

use crate::fuzzing::slurm;
use crate::{OWN, needed, row};

const CASES: u64 = 50;
const ROUNDS: u32 = 2;

/// The real seconds that it took, and the report unless the input was refused.
fn timed(command: &mut Command) -> (f64, Option<Value>) {
    let (out, began) = (tempfile::tempdir().unwrap(), Instant::now());
    command.arg("--out").arg(out.path()).stdout(Stdio::null()).stderr(Stdio::null()).status().unwrap();
    let (seconds, report) = (began.elapsed().as_secs_f64(), fs::read(out.path().join("report.json")));
    (seconds, report.ok().map(|report| serde_json::from_slice(&report).unwrap()))
}

fn on_slurm(program: &str, files: &[PathBuf]) -> (f64, Value) {
    let (seconds, report) =
        timed(Command::new(program).args(["run", "--target=slurm", "--known=slurm-22.05"]).args(files));
    (seconds, report.unwrap())
}

/// Cases of a campaign, with only the features that the older build declares.
fn generate(old: &str, folder: &Path) -> Vec<PathBuf> {
    let capabilities = slurm(old).describe().unwrap();
    let write = |case| {
        let generator = Generator::new(Choices::for_case(1, case), &capabilities, None);
        let (scenario, _) =
            runner::generate(&mut Reference::new(None), &capabilities, generator, &mut |_| false);
        let file = folder.join(format!("case-{case}.yaml"));
        fs::write(&file, to_yaml(&Scenario { name: format!("case-{case}"), ..scenario })).unwrap();
        file
    };
    (0..CASES).map(write).collect()
}

pub fn cases() {
    let work = "checked steps of generated cases on Slurm";
    let Some(old) = needed("OLD_SCHEDCHECK", work) else { return };
    let folder = tempfile::tempdir().unwrap();
    let mut files = generate(&old, folder.path());
    files.retain(|file| timed(Command::new(&old).arg("run").arg(file)).1.is_some());
    // A new finding is played again, which would count against the build that has it.
    for program in [OWN, &old] {
        let (_, report) = on_slurm(program, &files);
        let results = report["scenarios"].as_array().unwrap();
        let passed =
            results.iter().filter(|result| ["passed", "known"].iter().any(|own| result["status"] == *own));
        files = passed.map(|result| result["source"].as_str().unwrap().into()).collect();
    }
    let mut sums = [(0.0, 0.0); 2];
    for _ in 0..ROUNDS {
        for (program, (steps, seconds)) in [OWN, &old].into_iter().zip(&mut sums) {
            let (took, report) = on_slurm(program, &files);
            (*steps, *seconds) = (*steps + report["steps"].as_f64().unwrap(), *seconds + took);
        }
    }
    let [ours, theirs] = sums.map(|(steps, seconds)| steps / seconds);
    let sides = format!("{ours:.0} against {theirs:.0} a second, in {} cases", files.len());
    row(work, format!("{:.2} times as many as the older build", ours / theirs), "2.5", sides);
}

pub fn trace() {
    let work = "the first 1,000 jobs of KTH-SP2 on Slurm, 100 nodes";
    let Some((trace, old)) = needed("KTH_TRACE", work).zip(needed("OLD_SCHEDCHECK", work)) else { return };
    let [ours, theirs] = [OWN, &old].map(|program| {
        let (seconds, report) =
            timed(Command::new(program).args(["replay", &trace, "--first=1000", "--target=slurm"]));
        let workload = &report.unwrap()["workload"];
        assert_eq!(workload["started"], workload["jobs"]);
        workload["measures"]["span_seconds"].as_f64().unwrap() / seconds
    });
    let sides = format!("{ours:.0} against {theirs:.0} virtual seconds a second");
    row(work, format!("{:.2} times as fast as the older build", ours / theirs), "2.7, or 13,000", sides);
}
