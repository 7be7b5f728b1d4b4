//! What a whole process costs.

use std::process::{Command, Stdio};

use serde_json::Value;

use crate::OWN;

#[derive(Clone, Copy)]
pub struct Cost {
    pub cpu_seconds: f64,
    pub peak_megabytes: f64,
}

#[expect(clippy::zombie_processes, reason = "wait4 reaps it, and also gives its usage")]
pub fn cost(command: &mut Command, exit_code: i32) -> Cost {
    let child = command.stdout(Stdio::null()).spawn().unwrap();
    let mut status = 0;
    // SAFETY: zeros are a valid `rusage`, and both pointers outlive the call.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        assert!(libc::wait4(child.id() as libc::pid_t, &mut status, 0, &mut usage) > 0);
        usage
    };
    assert_eq!(status, exit_code << 8, "{command:?}");
    let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
    Cost {
        cpu_seconds: seconds(usage.ru_utime) + seconds(usage.ru_stime),
        peak_megabytes: usage.ru_maxrss as f64 * 1024.0 / 1e6,
    }
}

/// Returns the cost of `schedcheck ARGUMENTS`, and its report.
pub fn schedcheck(arguments: &[&str]) -> (Cost, Value) {
    let out = tempfile::tempdir().unwrap();
    let mut command = Command::new(OWN);
    let exit_code = if arguments.contains(&"--no-check") { 3 } else { 0 };
    let cost = cost(command.args(arguments).arg("--out").arg(out.path()), exit_code);
    let report: Value =
        serde_json::from_slice(&std::fs::read(out.path().join("report.json")).unwrap()).unwrap();
    assert_eq!(report["workload"]["started"], report["workload"]["jobs"]);
    (cost, report)
}

/// The least CPU time of each, over some rounds in which they take turns.
pub fn least<const N: usize>(rounds: usize, sides: [&dyn Fn() -> Cost; N]) -> [f64; N] {
    (0..rounds)
        .fold([f64::MAX; N], |least, _| std::array::from_fn(|at| least[at].min(sides[at]().cpu_seconds)))
}
