//! What the adapter takes from its surroundings, and what it leaves there: nothing.

use std::fs::{self, Permissions};
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::Duration;

use nix::sys::signal::{Signal, kill};
use nix::unistd::{Pid, geteuid};
use schedcheck::protocol::Remote;
use schedcheck_models::{JobState, Seconds, Target, TargetError};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::lab::{FOUR_NODES, Lab, adapter, cluster};

/// An adapter whose pipes and processes the test handles itself.
struct Bare(Child);

impl Bare {
    fn with_a_job(command: &mut Command, fields: &str) -> Bare {
        let mut bare = Bare(command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap());
        bare.start_with_a_job(fields);
        bare
    }

    fn start_with_a_job(&mut self, fields: &str) {
        self.call(json!({"start": {"protocol": 1, "cluster": cluster(&format!("{FOUR_NODES}, {fields}"))}}));
        let answer = self.call(json!({"step": {"at": "0s", "actions": [{"submit": {"job": "a"}}]}}));
        assert_eq!(answer["stepped"]["replies"], json!(["accepted"]), "{answer}");
    }

    fn call(&mut self, call: Value) -> Value {
        writeln!(self.0.stdin.as_ref().unwrap(), "{call}").unwrap();
        let line = BufReader::new(self.0.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        serde_json::from_str(&line).unwrap()
    }

    /// With the name of each.
    fn descendants(&self) -> Vec<(u32, String)> {
        let entry = |entry: fs::DirEntry| {
            let stat = fs::read_to_string(entry.path().join("stat")).ok()?;
            let ((pid, name), rest) =
                stat.rsplit_once(") ").and_then(|(a, b)| Some((a.split_once(" (")?, b)))?;
            Some((pid.parse().ok()?, name.to_string(), rest.split(' ').nth(1)?.parse::<u32>().ok()?))
        };
        let all: Vec<_> = fs::read_dir("/proc").unwrap().flatten().filter_map(entry).collect();
        let (mut parents, mut found) = (vec![self.0.id()], Vec::new());
        while let Some(parent) = parents.pop() {
            for (pid, name, _) in all.iter().filter(|process| process.2 == parent) {
                parents.push(*pid);
                found.push((*pid, name.clone()));
            }
        }
        found
    }
}

impl Drop for Bare {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn all_end(processes: &[(u32, String)]) -> bool {
    (0..2000).any(|_| {
        thread::sleep(Duration::from_millis(10));
        processes.iter().all(|(pid, _)| fs::read_link(format!("/proc/{pid}/exe")).is_err())
    })
}

#[test]
fn nothing_outlives_a_killed_adapter() {
    let scratch = TempDir::new().unwrap();
    let mut command = adapter();
    command.current_dir(&scratch).env("TMPDIR", scratch.path()).env("HOME", scratch.path());
    let mut bare = Bare::with_a_job(&mut command, "qos: [{name: q}]");
    let processes = bare.descendants();
    for daemon in ["slurmctld", "slurmd", "slurmstepd", "slurmdbd", "mariadbd"] {
        assert!(processes.iter().any(|(_, name)| name == daemon), "no {daemon} in {processes:?}");
    }
    assert!(!Path::new("/dev/shm/cluster").exists());
    assert!(!fs::read_to_string("/proc/self/mounts").unwrap().contains(" /etc/passwd "));

    bare.0.kill().unwrap();
    assert!(all_end(&processes));
    assert_eq!(fs::read_dir(&scratch).unwrap().count(), 0);
}

#[test]
fn nothing_outlives_the_reader_of_the_answers() {
    let mut bare = Bare::with_a_job(&mut adapter(), "");
    let processes = bare.descendants();
    // This is what a killed harness does to an adapter that is too busy to see the end of its input.
    drop(bare.0.stdout.take());
    assert!(processes.len() > 5 && all_end(&processes));
}

#[test]
fn a_second_start_replaces_the_cluster() {
    let mut bare = Bare::with_a_job(&mut adapter(), "");
    let mut daemons = bare.descendants();
    daemons.retain(|(_, name)| name.starts_with("slurm"));
    bare.start_with_a_job("users: [other]");
    assert!(daemons.len() > 5 && all_end(&daemons));
}

#[test]
fn the_controllers_crash_is_a_death() {
    let mut bare = Bare::with_a_job(&mut adapter(), "");
    let (pid, _) = bare.descendants().into_iter().find(|(_, name)| name == "slurmctld").unwrap();
    kill(Pid::from_raw(pid as i32), Signal::SIGSEGV).unwrap();
    let answer = bare.call(json!({"step": {"at": "0s", "actions": []}}));
    assert_eq!(answer["error"]["died"]["kind"], "slurmctld got SIGSEGV", "{answer}");
}

#[test]
fn an_unprivileged_user_runs_it_and_slurms_variables_do_not_count() {
    // The build folder may be closed to other users.
    let folder = TempDir::new().unwrap();
    fs::set_permissions(&folder, Permissions::from_mode(0o755)).unwrap();
    let program = folder.path().join("schedcheck");
    assert!(Command::new("cp").arg(adapter().get_program()).arg(&program).status().unwrap().success());
    let slurm = Remote::new(move || {
        let mut command = Command::new(&program);
        command.arg("slurm-adapter").current_dir("/");
        command.envs([
            ("SLURM_CONF", "/nonexistent"),
            ("SBATCH_PARTITION", "nosuch"),
            ("SCANCEL_STATE", "PENDING"),
        ]);
        if geteuid().is_root() {
            command.uid(65_534).gid(65_534);
        }
        command
    });
    let mut lab = Lab::try_start(slurm, &format!("{FOUR_NODES}, qos: [{{name: q}}]")).unwrap();
    lab.play(&["submit: {job: a, qos: q}", "cancel: a"]);
    assert_eq!(lab.job("a").state, JobState::Cancelled);
}

#[test]
fn a_scenario_sets_only_policy() {
    for (fields, words) in [
        ("slurm: {Prolog: x}", "may not set `Prolog`"),
        (r#"slurm: {KillWait: "1\nProlog=x"}"#, "no value for KillWait"),
        ("slurm: {SelectType: ../x}", "no value for SelectType"),
        ("slurm: {SchedulerParameters: bf_interval=-1}", "1 to 3600 seconds"),
        ("slurm: {SchedulerParameters: sched_min_interval=2}", "may not set sched_min_interval"),
        ("slurm: {SchedulerParameters: -nosuch}", "no default `nosuch`"),
        ("licenses: {cad: 2147483649}", "31 bits"),
        ("qos: [{name: q, per_user: {run-minutes: 1}}]", "run minutes"),
    ] {
        let error = Lab::try_start(Remote::new(adapter), &format!("{FOUR_NODES}, {fields}")).err();
        assert!(
            matches!(&error, Some(TargetError::Unsupported(text)) if text.contains(words)),
            "{fields}: {error:?}"
        );
    }
    // This count wraps to none, which the judge must get to see.
    Lab::with("licenses: {cad: 4294967296}");
    let lab = Lab::with("slurm: {schedulerparameters: 'bf_resolution=600,bf_licenses'}");
    assert_eq!((lab.promises.resolution.0, lab.promises.plans_licenses), (600, true));
}

#[test]
fn a_daemon_that_does_not_start_has_died() {
    let fields = format!("{FOUR_NODES}, slurm: {{SelectType: select/none_such}}");
    let error = Lab::try_start(Remote::new(adapter), &fields).err();
    let Some(TargetError::Died { kind, detail }) = error else { panic!("{error:?}") };
    assert!(kind.starts_with("slurmctld exited: "), "{kind}");
    assert!(detail.lines().count() > 1 && detail.contains("select/none_such"), "{detail}");
}

#[test]
fn no_daemon_sees_the_machines_sockets_or_cgroups() {
    let bare = Bare::with_a_job(&mut adapter(), "qos: [{name: q}]");
    let daemons = bare.descendants().into_iter().filter(|(_, name)| name == "slurmd" || name == "mariadbd");
    let mut looked = 0;
    for ((pid, _), folder) in
        daemons.flat_map(|daemon| ["run", "sys/fs/cgroup"].map(|it| (daemon.clone(), it)))
    {
        // A daemon that is not dumpable hides its files, but not what is mounted.
        let mounts = fs::read_to_string(format!("/proc/{pid}/mounts")).unwrap();
        let top = mounts.lines().rfind(|line| line.contains(&format!(" /{folder}"))).unwrap();
        assert!(top.starts_with(&format!("tmpfs /{folder} tmpfs")), "{mounts}");
        if let Ok(entries) = fs::read_dir(format!("/proc/{pid}/root/{folder}")) {
            assert_eq!(entries.count(), 0, "/{folder}");
        }
        looked += 1;
    }
    assert_eq!(looked, 10);
}

#[test]
fn a_time_that_slurm_cannot_reach_is_no_finding() {
    let outcome = Lab::with("").slurm.step(Seconds(1 << 32), &[]);
    assert!(matches!(outcome, Err(TargetError::Unsupported(_))), "{outcome:?}");
}
