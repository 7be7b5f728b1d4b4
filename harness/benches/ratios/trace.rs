//! `KTH_TRACE` names KTH-SP2 without its odd jobs, and `EASY_BASELINE` a Python script for textbook EASY
//! backfilling that takes a trace and a number of processors.

use std::process::Command;

use crate::process::{cost, least, schedcheck};
use crate::{needed, row};

pub fn on_the_reference() {
    let work = "KTH-SP2 on the reference";
    let Some((trace, script)) = needed("KTH_TRACE", work).zip(needed("EASY_BASELINE", work)) else { return };
    let replay = |options: &[&str]| schedcheck(&[&["replay", &trace], options].concat()).0;
    let [baseline, times @ ..] = least(
        5,
        [
            &|| cost(Command::new("python3").args([&script, &trace, "100"]), 0),
            &|| replay(&["--no-check"]),
            &|| replay(&[]),
            &|| replay(&["--no-check", "--cpus-per-node=100"]),
            &|| replay(&["--cpus-per-node=100"]),
        ],
    );
    let rows = [
        ("`--no-check`", "10"),
        ("every invariant on", "2"),
        ("as one node of 100 CPUs, `--no-check`", ""),
        ("as one node of 100 CPUs, every invariant on", ""),
    ];
    for ((how, goal), time) in rows.into_iter().zip(times) {
        let figure = format!("{:.2} times as fast as the script", baseline / time);
        row(&format!("{work}, {how}"), figure, goal, format!("{time:.3} s against {baseline:.3} s"));
    }
}

pub fn on_slurm() {
    let work = "the first 1,000 jobs of KTH-SP2 on Slurm, 100 nodes";
    let Some(trace) = needed("KTH_TRACE", work) else { return };
    let (cost, report) = schedcheck(&["replay", &trace, "--first=1000", "--target=slurm"]);
    let (span, real) = (report["workload"]["measures"]["span_seconds"].as_f64().unwrap(), cost.real_seconds);
    let figure = format!("{:.0} virtual seconds a second", span / real);
    row(work, figure, "4,000", format!("{span} s in {real:.0} s of real time"));
}
