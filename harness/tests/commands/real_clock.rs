//! Scripts that run on a private Slurm without the shim: a reproducer, and the job array of the examples.

use std::path::Path;
use std::process::Command;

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
    let mut script = Command::new("sh");
    let text = desk.exits(0, script.arg(format!("{FOLDER}/reproduce.sh")).env("TMPDIR", desk.path("")));
    let (before, after) = text.split_once("What Slurm shows at last").unwrap();
    assert!(before.contains("Total=2 Used=2"), "{text}");
    for part in ["JobState=RUNNING", "JobState=COMPLETING", "Total=2 Used=1"] {
        assert!(after.contains(part), "{part}: {text}");
    }
    assert!(!desk.path(FOLDER).join("oops").exists());
    let written = desk.read(&format!("{FOLDER}/reproduce.sh"));
    std::fs::remove_dir_all(desk.path(FOLDER)).unwrap();
    desk.schedcheck(0, &["reproducer", "schedcheck-out/findings/1"]);
    assert_eq!(desk.read(&format!("{FOLDER}/reproduce.sh")), written);
}

/// It borrows the cluster of a reproducer.
#[test]
fn the_job_array_of_the_examples_fuzzes_and_merges() {
    let desk = desk_with_a_reproducer();
    let file = |name: &str| format!("{FOLDER}/{name}");
    desk.write(&file("array.sh"), include_str!("../../../examples/nightly/slurm-array.sh"));
    let start = desk.read(&file("reproduce.sh"));
    let night = format!(
        "\nbegin 1\nPATH='{}':$PATH SHARDS=3 sh array.sh --cases 12 --focus scheduling\n\
         await test -e schedcheck-1/report.json\ncat ./*.log\n",
        Path::new(BINARY).parent().unwrap().display()
    );
    desk.write(&file("reproduce.sh"), &(start.split_once("\nbegin").unwrap().0.to_string() + &night));
    let text = desk.exits(0, Command::new("sh").arg(file("reproduce.sh")).env("TMPDIR", desk.path("")));
    let report = desk.json(&file("schedcheck-1/report.json"));
    assert_eq!((&report["verdict"], &report["cases"]), (&"pass".into(), &12.into()), "{text}");
    assert_eq!(report["campaign"]["shards"], serde_json::json!([1, 2, 3]));
}
