//! Runs that a signal or a full disk cuts short.

use std::fs;
use std::io::Write;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::json;

use super::{BINARY, Desk, EXAMPLE, SLIP, slip_campaign};

impl Desk {
    #[track_caller]
    fn await_file(&self, name: &str) {
        let began = Instant::now();
        while !self.path(name).exists() {
            assert!(began.elapsed() < Duration::from_secs(100), "{name} never came");
            std::thread::sleep(Duration::from_millis(5));
        }
    }
}

fn send(child: &Child, signal: Signal) {
    kill(Pid::from_raw(child.id() as i32), signal).unwrap();
}

/// An adapter that serves `target` for one cluster, and then hangs.
fn hanging(target: &str) -> String {
    let hang = "echo $$ >pid; mv pid hung; exec sleep 600";
    format!("exec:if mkdir once 2>/dev/null; then exec '{BINARY}' serve {target}; fi; {hang}")
}

#[test]
fn a_signal_ends_a_run_with_a_whole_report_and_no_process() {
    for (command, signal) in [
        (&["fuzz", "--seed", "1"][..], Signal::SIGINT),
        (&["run", "scheduling"], Signal::SIGTERM),
        (&["diff", "--against", "reference", "--seed", "1"], Signal::SIGTERM),
    ] {
        let desk = Desk::new();
        let mut run = desk.command(command).args(["-j1", "--target", &hanging("reference")]).spawn().unwrap();
        desk.await_file("hung");
        send(&run, signal);
        assert_eq!(run.wait().unwrap().code(), Some(3));
        let report = desk.report();
        assert_eq!((&report["interrupted"], &report["cases"]), (&json!(true), &json!(1)), "{command:?}");
        assert_eq!(report["problems"].as_array().unwrap().len(), 1, "{}", report["problems"]);
        assert!(!desk.path("schedcheck-out/problems").exists());
        assert!(!fs::exists(format!("/proc/{}", desk.read("hung").trim())).unwrap());
    }
}

#[test]
fn a_finding_survives_any_signal_that_comes_while_it_is_shrunk() {
    for signal in [Signal::SIGTERM, Signal::SIGKILL] {
        let desk = Desk::new();
        desk.line(1, &slip_campaign("--fail-fast --out first"));
        let case = desk.json("first/report.json")["findings"][0]["case"].as_u64().unwrap() + 1;
        // The case, and its replay for the history, are served. The first attempt to shrink it hangs.
        let hang = "test -e schedcheck-out/findings/1/finding.json && touch hung && exec cat >/dev/null 3>&1";
        let target = format!("exec:{hang}; exec '{BINARY}' serve {SLIP}");
        let mut run =
            desk.command(&["fuzz", "--focus", "scheduling", "--seed", "3", "-j1", "--target", &target]);
        let mut run = run.args(["--shard", &format!("{case}/{case}")]).spawn().unwrap();
        desk.await_file("hung");
        send(&run, signal);
        let status = run.wait().unwrap();
        if signal == Signal::SIGTERM {
            assert_eq!((status.code(), &desk.report()["findings"][0]["known"]), (Some(1), &json!(false)));
        }
        assert_eq!(desk.json("schedcheck-out/findings/1/finding.json")["invariant"], "plan.no-slip");
        desk.line(1, &format!("run --rerun --target {SLIP}"));
    }
}

#[test]
fn a_scheduler_that_gets_the_signal_first_is_no_finding() {
    let death = r#"{"error":{"died":{"kind":"it exited","detail":""}}}"#;
    let describe = format!("read -r call; echo \"$call\" | '{BINARY}' serve");
    let target = format!("exec:{describe}; read -r call; echo '{death}'; kill $PPID; exec sleep 600");
    for command in [&["fuzz"][..], &["run", EXAMPLE]] {
        let desk = Desk::new();
        desk.exits(3, Command::new(BINARY).args(command).args(["-j1", "--target", &target]));
        assert_eq!((&desk.report()["findings"], desk.saved_findings()), (&json!([]), 0));
    }
}

#[test]
fn a_second_signal_ends_a_run_that_cannot_print() {
    let desk = Desk::new();
    let (_unread, mut full) = UnixStream::pair().unwrap();
    full.set_nonblocking(true).unwrap();
    while full.write(&[0; 4096]).is_ok() {}
    full.set_nonblocking(false).unwrap();
    let mut run = desk.command(&["fuzz", "-j1", "--target", &hanging("reference")]);
    let mut run = run.stdout(OwnedFd::from(full)).spawn().unwrap();
    desk.await_file("hung");
    send(&run, Signal::SIGINT);
    desk.await_file("schedcheck-out/report.json");
    std::thread::sleep(Duration::from_millis(300));
    send(&run, Signal::SIGINT);
    assert_eq!(run.wait().unwrap().signal(), Some(Signal::SIGINT as i32));
}

#[test]
fn what_was_saved_before_the_disk_filled_still_opens() {
    let desk = Desk::new();
    desk.write_bare_example("slip.yaml");
    let run = format!("'{BINARY}' run slip.yaml --target {SLIP} --out small");
    let script = format!(
        "mkdir small && mount -t tmpfs -o size=1m tmpfs small && {{ {run}; cp -r small before; \
         rm small/report.html small/junit.xml small/summary.md; \
         head -c 1 /dev/zero >small/room; cat /dev/zero >small/rest; {run}; echo full: $?; \
         rm small/room; {run}; echo filled: $?; rm small/rest; cp -r small schedcheck-out; }}"
    );
    let text = desk.exits(0, Command::new("unshare").args(["-rm", "sh", "-c", &script]));
    for part in ["full: 2", "filled: 1", "could not be saved: No space left"] {
        assert!(text.contains(part), "{part}: {text}");
    }
    assert_eq!(desk.read("schedcheck-out/report.1.json"), desk.read("before/report.json"));
    desk.line(1, &format!("run --rerun --target {SLIP}"));
}
