//! Scripts that run on a private Slurm without the shim: a reproducer, and the job array of the examples.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use super::{BINARY, Desk};

const FOLDER: &str = "schedcheck-out/findings/1/slurm";

/// The fault is that the license of the completing job is no longer counted after the restart.
const SCENARIO: &str = r#"
schema: 1
cluster:
  nodes: [{names: "n[1-2]", cpus: 4, memory: 8G}]
  licenses: {cad: 2}
steps:
  - together:
      - submit: {job: "'; touch oops #\n$(touch oops)", nodelist: n2, licenses: {cad: 1}}
      - submit: {job: b, nodelist: n1, licenses: {cad: 1}, epilog: held}
  - finish: b
  - restart
"#;

/// In that scenario, Slurm has acted on a step once each job waits in its script or in its epilog.
const AWAIT_JOBS: &str = r#"
each_job_waits() { [ "$(find "$RUN/waiting" -type p | wc -l)" = "$(scontrol -o show job | grep -c JobId=)" ]; }
await each_job_waits
"#;

/// A reproducer's pauses have a fixed length, which may be too short on a busy machine.
fn patient(script: &str) -> String {
    let line = |line: &str| format!("{line}{}", if line.starts_with("pause ") { AWAIT_JOBS } else { "\n" });
    script.lines().map(line).collect()
}

fn desk_with_a_reproducer() -> Desk {
    let desk = Desk::new();
    desk.write("a.yaml", SCENARIO);
    let text = desk.schedcheck(1, &["run", "a.yaml", "--target", "slurm"]);
    assert!(text.contains(&format!("sh {FOLDER}/reproduce.sh")), "{text}");
    desk
}

#[test]
fn a_reproducer_shows_the_fault_without_schedcheck() {
    let desk = desk_with_a_reproducer();
    let script = format!("{FOLDER}/reproduce.sh");
    let written = desk.read(&script);
    desk.write(&script, &patient(&written));
    let text = desk.exits(0, Command::new("sh").arg(&script).env("TMPDIR", desk.path("")));
    let (before, after) = text.split_once("What Slurm shows at last").unwrap();
    assert!(before.contains("Total=2 Used=2"), "{text}");
    for part in ["JobState=RUNNING", "JobState=COMPLETING", "Total=2 Used=1"] {
        assert!(after.contains(part), "{part}: {text}");
    }
    assert!(!desk.path(FOLDER).join("oops").exists());
    std::fs::remove_dir_all(desk.path(FOLDER)).unwrap();
    desk.schedcheck(0, &["reproducer", "schedcheck-out/findings/1"]);
    // The adapter asks twice if the controller drops a connection.
    assert_eq!(BTreeSet::from_iter(desk.read(&script).lines()), BTreeSet::from_iter(written.lines()));
}

/// Debian's Slurm, as another directory would hold it.
#[test]
fn a_reproducer_runs_the_slurm_that_it_was_found_on() {
    let desk = Desk::new();
    desk.write("a.yaml", SCENARIO);
    std::os::unix::fs::symlink("/usr", desk.path("our slurm")).unwrap();
    desk.schedcheck(1, &["run", "a.yaml", "--target", "slurm:our slurm"]);
    std::fs::remove_dir_all(desk.path(FOLDER)).unwrap();
    desk.schedcheck(0, &["reproducer", "schedcheck-out/findings/1"]);
    let script = format!("{FOLDER}/reproduce.sh");
    desk.write(&script, &(start_of(&desk) + "\nls -A /run | sed /^mount$/d; command -v slurmctld\n"));
    let run = |code, dir: Option<&str>| {
        let variables = dir.map(|dir| ("SLURM_DIR", dir));
        desk.exits(code, Command::new("sh").arg(&script).env("TMPDIR", desk.path("")).envs(variables))
    };
    let own = run(0, None);
    assert!(own.ends_with(&format!(".\n{}\n", desk.path("our slurm/sbin/slurmctld").display())), "{own}");
    assert!(run(0, Some("/")).contains("/run/confined/slurmctld"));
    assert!(run(2, Some("nowhere")).contains("There is no slurmctld in"));
}

#[test]
fn a_reproducer_ends_its_cluster_on_sigterm() {
    let desk = desk_with_a_reproducer();
    let script = format!("{FOLDER}/reproduce.sh");
    desk.write(&script, &(start_of(&desk) + "\necho ready; sleep 20; echo survived\n"));
    let mut shell = Command::new("sh");
    let shell = shell.arg(desk.path(&script)).env("TMPDIR", desk.path("")).stdout(Stdio::piped());
    let mut outer = shell.spawn().unwrap();
    let mut lines = BufReader::new(outer.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.any(|line| line == "ready"));
    kill(Pid::from_raw(outer.id() as i32), Signal::SIGTERM).unwrap();
    outer.wait().unwrap();
    // The first process of the namespaces holds the pipe, and takes all others with it.
    assert_eq!(lines.next(), None);
}

/// The script up to where its cluster runs.
fn start_of(desk: &Desk) -> String {
    desk.read(&format!("{FOLDER}/reproduce.sh")).split_once("\nbegin").unwrap().0.into()
}

/// It borrows the cluster of a reproducer.
#[test]
fn the_job_array_of_the_examples_fuzzes_and_merges() {
    let desk = desk_with_a_reproducer();
    let file = |name: &str| format!("{FOLDER}/{name}");
    desk.write(&file("array.sh"), include_str!("../../../examples/nightly/slurm-array.sh"));
    let night = format!(
        "\nbegin 1\nPATH='{}':$PATH SHARDS=3 sh array.sh --cases 12 --focus scheduling\n\
         await test -e schedcheck-1/report.json\ncat ./*.log\n",
        Path::new(BINARY).parent().unwrap().display()
    );
    desk.write(&file("reproduce.sh"), &(start_of(&desk) + &night));
    let text = desk.exits(0, Command::new("sh").arg(file("reproduce.sh")).env("TMPDIR", desk.path("")));
    let report = desk.json(&file("schedcheck-1/report.json"));
    assert_eq!((&report["verdict"], &report["cases"]), (&"pass".into(), &12.into()), "{text}");
    assert_eq!(report["campaign"]["shards"], serde_json::json!([1, 2, 3]));
}
