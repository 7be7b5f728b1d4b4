//! The alarms and the coverage of a controller, which is this machine's Slurm 22.05 with a plugin of the test's own.
#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

/// Slurm calls `job_submit` for each submission. The names before it are what it asks of any plugin.
const PLUGIN: &str = r#"
#include <assert.h>
#include <stdlib.h>
const char plugin_name[] = "test", plugin_type[] = "job_submit/test";
const unsigned plugin_version = VERSION;
int job_modify(void) { return 0; }
volatile int zero;
void faulty(void) { FAULT; }
int job_submit(void) { faulty(); return zero; }
"#;

fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn compile(source: &str, flags: &[&str], to: &Path) {
    let file = to.with_extension("c");
    fs::write(&file, source).unwrap();
    succeed(Command::new("cc").args(["-g", "-fPIC"]).arg(file).args(flags).arg("-o").arg(to));
}

/// This machine's Slurm under a prefix, but for its controller.
fn prefix() -> TempDir {
    let prefix = TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let [bin, _, plugins] = ["bin", "sbin", "lib/slurm"].map(|folder| {
        fs::create_dir_all(prefix.path().join(folder)).unwrap();
        prefix.path().join(folder)
    });
    for program in
        ["/usr/sbin/slurmd", "/usr/bin/sbatch", "/usr/bin/scancel", "/usr/bin/scontrol"].map(Path::new)
    {
        symlink(program, bin.join(program.file_name().unwrap())).unwrap();
    }
    for entry in
        fs::read_dir(format!("/usr/lib/{}-linux-gnu/slurm-wlm", std::env::consts::ARCH)).unwrap().flatten()
    {
        symlink(entry.path(), plugins.join(entry.file_name())).unwrap();
    }
    prefix
}

fn schedcheck(prefix: &Path, words: &[&str]) -> (Option<i32>, String, Value) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_schedcheck"));
    let output = command
        .args(words)
        .arg(format!("--target=slurm:{}", prefix.display()))
        .current_dir(prefix)
        .output()
        .unwrap();
    let report = fs::read(prefix.join("schedcheck-out/report.json")).unwrap_or_default();
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    (output.status.code(), printed, serde_json::from_slice(&report).unwrap_or_default())
}

/// The one finding of a submission that runs this C statement: its symptom, its context and what it observed.
fn alarm(fault: &str, is_sanitized: bool) -> (String, Value, String) {
    let prefix = prefix();
    let version = succeed(Command::new("/usr/sbin/slurmd").arg("-V").env("SLURM_CONF", "/dev/null"));
    let numbers =
        version.split_whitespace().last().unwrap().split('.').map(|number| number.parse::<u32>().unwrap());
    let source = PLUGIN.replace("VERSION", &numbers.fold(0, |all, number| all << 8 | number).to_string());
    let flags = ["-shared", if is_sanitized { "-fsanitize=address" } else { "-O0" }];
    compile(&source.replace("FAULT", fault), &flags, &prefix.path().join("lib/slurm/job_submit_test.so"));
    // The runtime comes after the shim, as it does in a sanitized build.
    let runtime = if is_sanitized {
        succeed(Command::new("cc").arg("-print-file-name=libasan.so"))
    } else {
        String::new()
    };
    let controller = prefix.path().join("sbin/slurmctld");
    let script =
        format!("#!/bin/sh\nLD_PRELOAD=\"$LD_PRELOAD {}\" exec /usr/sbin/slurmctld \"$@\"\n", runtime.trim());
    fs::write(&controller, script).unwrap();
    fs::set_permissions(controller, fs::Permissions::from_mode(0o755)).unwrap();
    let scenario = "{schema: 1, cluster: {nodes: [{names: n1}], slurm: {JobSubmitPlugins: job_submit/test}}, steps: [submit: {job: a}]}";
    fs::write(prefix.path().join("a.yaml"), scenario).unwrap();
    let (code, printed, report) = schedcheck(prefix.path(), &["run", "a.yaml"]);
    assert_eq!(code, Some(1), "{printed}");
    let (finding, text) = (&report["findings"][0], |value: &Value| value.as_str().unwrap().to_string());
    (
        text(&finding["signature"]["symptom"]),
        finding["signature"]["context"].clone(),
        text(&finding["observed"]),
    )
}

#[test]
fn a_crash_an_assertion_and_a_sanitizers_report_each_have_their_place_and_their_stack() {
    for (fault, is_sanitized, wanted, words) in [
        ("*(int *)(long)zero = 1", false, "slurmctld got SIGSEGV", "(job_submit+"),
        ("assert(zero)", false, "slurmctld got SIGABRT", "Assertion `zero' failed"),
        (
            "char *p = malloc(1); p[zero + 1] = 1",
            true,
            "slurmctld exited: AddressSanitizer: heap-buffer-overflow",
            "in job_submit",
        ),
    ] {
        let (symptom, context, observed) = alarm(fault, is_sanitized);
        assert_eq!(symptom, wanted, "{observed}");
        assert!(observed.starts_with("place: faulty\n"), "{context}: {observed}");
        assert!(observed.contains(words), "{observed}");
    }
}

#[test]
fn coverage_counts_the_blocks_that_ran_and_needs_an_instrumented_build() {
    let prefix = prefix();
    let (controller, stub) = (prefix.path().join("sbin/slurmctld"), prefix.path().join("lib/libtrace-pc.so"));
    let source = r#"#include <unistd.h>
        int unused(int count) { return count ? getpid() : getppid(); }
        int main(int count, char **words) { return execv("/usr/sbin/slurmctld", words); }"#;
    let campaign = ["fuzz", "--coverage", "--cases=1", "--seed=1", "--known=auto", "--focus=scheduling"];
    compile(source, &[], &controller);
    let (code, printed, _) = schedcheck(prefix.path(), &campaign);
    assert!(code == Some(2) && printed.contains("-fsanitize-coverage=trace-pc"), "{printed}");

    compile("void __sanitizer_cov_trace_pc(void) {}", &["-shared"], &stub);
    compile(source, &["-fsanitize-coverage=trace-pc", stub.to_str().unwrap()], &controller);
    let (_, printed, report) = schedcheck(prefix.path(), &campaign);
    let [blocks, ran] = ["blocks", "ran"].map(|key| report["coverage"][key].as_u64().expect(&printed));
    assert!(0 < ran && ran < blocks, "{printed}");
    assert_eq!(report["coverage"]["files"][0]["file"], "slurmctld.c");
    assert!(
        fs::read_to_string(prefix.path().join("schedcheck-out/report.html"))
            .unwrap()
            .contains("slurmctld.c in slurmctld")
    );
}
