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
