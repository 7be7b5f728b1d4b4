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

#[track_caller]
fn await_that(what: &str, is_so: impl Fn() -> bool) {
    let began = Instant::now();
    while !is_so() {
        assert!(began.elapsed() < Duration::from_secs(100), "waited in vain for {what}");
        std::thread::sleep(Duration::from_millis(2));
    }
}

impl Desk {
    #[track_caller]
    fn await_file(&self, name: &str) {
        await_that(name, || self.path(name).exists());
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
fn nothing_that_an_adapter_starts_outlives_the_run() {
    // One leaves the session, and its child loses its parent too.
    let strays = "setsid sh -c '(sleep 600 & echo $! >>pids); echo $$ >>pids; touch left; exec sleep 600' \
                  >/dev/null 2>&1 & until test -e left; do sleep 0.01; done; echo $$ >>pids; touch ready";
    for signal in [None, Some(Signal::SIGTERM), Some(Signal::SIGKILL)] {
        let desk = Desk::new();
        let then = if signal.is_some() { "sleep 600".into() } else { format!("setsid '{BINARY}' serve") };
        let target = format!("exec:{strays}; exec {then}");
        let mut run = desk.command(&["run", EXAMPLE, "--target", &target]).spawn().unwrap();
        desk.await_file("ready");
        signal.into_iter().for_each(|signal| send(&run, signal));
        assert_eq!(run.wait().unwrap().success(), signal.is_none());
        let pids = desk.read("pids");
        assert_eq!(pids.lines().count(), 3);
        for pid in pids.lines() {
            await_that(pid, || !fs::exists(format!("/proc/{pid}")).unwrap());
        }
    }
}

#[test]
fn a_killed_certify_leaves_no_bundle_and_its_folder_serves_again() {
    let desk = Desk::new();
    let certify = ["certify", "--profile", "bluegene", "-j1", "--out", "bundle"];
    let hang = "test -e bundle/.unfinished/histories && touch hung && exec sleep 600";
    let target = format!("exec:{hang}; exec '{BINARY}' serve");
    let mut run = desk.command(&certify).args(["--target", &target]).spawn().unwrap();
    desk.await_file("hung");
    assert!(desk.schedcheck(2, &certify).contains("another run"));
    send(&run, Signal::SIGKILL);
    run.wait().unwrap();
    assert_eq!(desk.exits(0, Command::new("ls").arg("bundle")), "");
    assert!(desk.line(2, "verify bundle").contains("no bundle"));
    desk.schedcheck(0, &certify);
    desk.line(0, "verify bundle");
}

#[test]
fn a_campaign_that_is_killed_as_a_finding_appears_has_saved_it_whole() {
    let desk = Desk::new();
    let mut run = desk.command(&["fuzz", "--target", SLIP, "--focus", "scheduling", "--seed", "3", "-j1"]);
    let mut run = run.spawn().unwrap();
    desk.await_file("schedcheck-out/findings/1");
    send(&run, Signal::SIGKILL);
    run.wait().unwrap();
    for folder in fs::read_dir(desk.path("schedcheck-out/findings")).unwrap() {
        let folder = folder.unwrap().path();
        let finding = schedcheck::read_finding(&folder).unwrap();
        assert_eq!(finding.played.steps.len(), finding.steps);
        assert!(folder.join("history.json").exists() && folder.join("known.yaml").exists());
    }
}

#[test]
fn a_full_disk_leaves_the_old_starts_whole() {
    let desk = Desk::new();
    let rows: String = (1..2000).map(|job| format!("{job} {job}0 -1 5 1 -1 -1 1 60\n")).collect();
    desk.write("t.swf", &rows);
    let script = format!(
        "mkdir small && mount -t tmpfs -o size=4k tmpfs small && echo old >small/starts && \
         {{ '{BINARY}' replay t.swf --procs 1 --starts small/starts; echo exit: $?; cp -r small kept; }}"
    );
    let text = desk.exits(0, Command::new("unshare").args(["-rm", "sh", "-c", &script]));
    assert!(text.contains("exit: 2") && text.contains("No space left"), "{text}");
    assert_eq!(
        (desk.read("kept/starts"), fs::read_dir(desk.path("kept")).unwrap().count()),
        ("old\n".into(), 1)
    );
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
