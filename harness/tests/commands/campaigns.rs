//! Campaigns that are cut short, share a folder or are spread over shards, and the upkeep of known files.

use std::fs;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use schedcheck::{Known, runner, scenario};
use schedcheck_models::{Choices, Focus, Generator, Target};
use schedcheck_reference::Reference;
use serde_json::{Value, json};

use super::{BINARY, Desk, EXAMPLE, SLIP};

impl Desk {
    /// `line` is split at its spaces.
    #[track_caller]
    fn line(&self, code: i32, line: &str) -> String {
        self.schedcheck(code, &line.split(' ').collect::<Vec<_>>())
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(BINARY);
        command.args(arguments).current_dir(&self.0).stdout(Stdio::null()).stderr(Stdio::null());
        command
    }

    pub(super) fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    #[track_caller]
    fn await_file(&self, name: &str) {
        let began = Instant::now();
        while !self.path(name).exists() {
            assert!(began.elapsed() < Duration::from_secs(100), "{name} never came");
            std::thread::sleep(Duration::from_millis(5));
        }
    }

    fn saved_findings(&self) -> usize {
        fs::read_dir(self.path("schedcheck-out/findings")).map_or(0, Iterator::count)
    }
}

fn slip_campaign(more: &str) -> String {
    format!("fuzz --target {SLIP} --focus scheduling --seed 3 --cases 40 {more}")
}

/// The sum of a number in each item of a list.
fn total(list: &Value, key: &str) -> u64 {
    list.as_array().unwrap().iter().map(|item| item[key].as_u64().unwrap()).sum()
}

#[cfg(target_os = "linux")]
mod signals {
    use std::io::Write;
    use std::os::fd::OwnedFd;
    use std::os::unix::net::UnixStream;
    use std::os::unix::process::ExitStatusExt;

    use nix::sys::signal::{Signal, kill};
    use nix::unistd::Pid;

    use super::*;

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
            let mut run =
                desk.command(command).args(["-j1", "--target", &hanging("reference")]).spawn().unwrap();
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
            let hang =
                "test -e schedcheck-out/findings/1/finding.json && touch hung && exec cat >/dev/null 3>&1";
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
}

#[test]
fn runs_that_share_a_folder_each_keep_their_report_and_their_finding() {
    let desk = Desk::new();
    desk.write_bare_example("slip.yaml");
    let runs: Vec<Child> =
        (0..6).map(|_| desk.command(&["run", "slip.yaml", "--target", SLIP]).spawn().unwrap()).collect();
    runs.into_iter().for_each(|mut run| assert_eq!(run.wait().unwrap().code(), Some(1)));
    let names = ["report", "report.1", "report.2", "report.3", "report.4", "report.5"];
    let mut saved = names
        .map(|name| desk.json(&format!("schedcheck-out/{name}.json"))["findings"][0]["scenario"].to_string());
    saved.sort();
    assert_eq!(saved, [1, 2, 3, 4, 5, 6].map(|number| format!("\"findings/{number}/scenario.yaml\"")));
}

#[test]
fn a_rerun_plays_each_new_finding_once_and_saves_no_copy() {
    let desk = Desk::new();
    let rerun = format!("run --rerun --target {SLIP}");
    assert!(desk.line(2, &rerun).contains("no run has saved a new finding"));
    for _ in 0..2 {
        desk.line(1, &slip_campaign("--fail-fast"));
    }
    let saved = desk.read("schedcheck-out/findings/1/finding.json");
    desk.line(1, &rerun);
    assert_eq!((&desk.report()["cases"], desk.saved_findings()), (&json!(1), 2));
    assert_eq!(desk.report()["findings"][0]["scenario"], "findings/1/scenario.yaml");
    assert_eq!(desk.read("schedcheck-out/findings/1/finding.json"), saved);
    desk.line(0, "run --rerun --target reference");
    assert!(desk.line(2, "run --rerun").contains("--target"));
}

#[test]
fn merged_shards_count_what_the_whole_campaign_does() {
    let desk = Desk::new();
    desk.line(1, &slip_campaign("--out whole"));
    for shard in 1..=3 {
        desk.command(
            &slip_campaign(&format!("--shard {shard}/3 --out {shard}")).split(' ').collect::<Vec<_>>(),
        )
        .status()
        .unwrap();
    }
    desk.line(1, "merge 2 1 --out two");
    assert_eq!(desk.json("two/report.json")["problems"], json!(["missing shards: 3/3"]));
    desk.line(1, "merge 3 two");
    let (merged, whole) = (desk.report(), desk.json("whole/report.json"));
    for key in ["verdict", "seed", "cases", "steps", "invariants", "problems"] {
        assert_eq!(merged[key], whole[key], "{key}");
    }
    assert_eq!(total(&merged["findings"], "occurrences"), total(&whole["findings"], "occurrences"));
    let apart = ["1", "2", "3"]
        .map(|shard| desk.json(&format!("{shard}/report.json"))["findings"].as_array().unwrap().len());
    let findings = merged["findings"].as_array().unwrap();
    assert!(findings.len() < apart.iter().sum() && findings.len() == desk.saved_findings(), "{apart:?}");
    let replay = findings[0]["replay"].as_str().unwrap();
    assert_eq!(replay, format!("schedcheck run --target {SLIP} schedcheck-out/findings/1/scenario.yaml"));
    assert!(desk.path("schedcheck-out/findings/1/original.yaml").exists());
    desk.line(1, replay.strip_prefix("schedcheck ").unwrap());
}

#[test]
fn a_merge_passes_only_with_each_shard_of_one_campaign_once() {
    let desk = Desk::new();
    let entry = "{reason: r, invariant: plan.no-slip, symptom: s}";
    desk.write("known.yaml", "schema: 1\nfindings: []\n");
    let shard = |options: &str| desk.line(0, &format!("fuzz --known known.yaml --cases 8 {options}"));
    shard("--seed 1 --shard 1/2 --out a");
    shard("--seed 1 --shard 2/2 --out b");
    shard("--seed 2 --shard 2/2 --out seed");
    desk.line(3, "fuzz --known known.yaml --cases 8 --seed 1 --shard 2/2 --time 0s --out idle");
    shard("--seed 1 --shard 2/3 --out count");
    shard("--seed 1 --shard 2/2 --out focus --focus scheduling");
    desk.write("known.yaml", &format!("schema: 1\nfindings: [{entry}]\n"));
    shard("--seed 1 --shard 2/2 --out known");
    desk.line(0, &format!("run {EXAMPLE} --out suite"));
    desk.write("killed/findings/1/scenario.yaml", "");
    desk.write("cut/report.json", &desk.read("b/report.json")[..500]);
    for (folders, code, says) in [
        ("a b", 0, "8 cases"),
        ("b", 3, "missing shards: 1/2"),
        ("a idle", 3, "idle: nothing was checked"),
        ("a killed", 3, "killed has no report.json"),
        ("killed", 2, "no shard has a report"),
        ("a b ./b", 2, "shard 2/2 is in b too"),
        ("a seed", 2, "its --seed is `2`, not `1`"),
        ("a count", 2, "its number of shards is `3`"),
        ("a focus", 2, "its --focus is `scheduling`"),
        ("a known", 2, "known entries"),
        ("a suite", 2, "no report of `fuzz`"),
        ("a cut", 2, "EOF"),
        ("a absent", 2, "no such folder"),
        ("a b --out ./a", 2, "choose another --out"),
    ] {
        let text = desk.line(code, &format!("merge {folders}"));
        assert!(text.contains(says), "{folders}: {text}");
    }
}

#[test]
fn an_accepted_finding_passes_until_it_is_reported_gone() {
    let desk = Desk::new();
    let old = "\u{feff}# Ours\r\nfindings:\r\n- {reason: r, invariant: plan.kept, symptom: s} # old\r\n\r\n";
    desk.write("ours.yaml", &format!("{old}schema: 1"));
    desk.line(1, &slip_campaign("--fail-fast"));
    let reason = "planted: \"it\"\n- is #1";
    let accept = ["accept", "schedcheck-out/findings/1", "--known", "ours.yaml", "--reason", reason];
    assert!(desk.schedcheck(0, &accept).contains("entry 2 of ours.yaml now accepts plan.no-slip"));
    let text = desk.read("ours.yaml");
    assert!(
        text.starts_with(old.strip_suffix("\r\n").unwrap()) && text.ends_with("\r\n\r\nschema: 1"),
        "{text}"
    );
    assert!(desk.schedcheck(0, &accept).contains("already") && desk.read("ours.yaml") == text);

    let states = || {
        ["0", "1"]
            .map(|entry| desk.report().pointer(&format!("/known_entries/{entry}/state")).cloned().unwrap())
    };
    desk.line(0, &format!("run --rerun --target {SLIP} --known ours.yaml --known slurm-22.05"));
    assert_eq!(
        (states(), &desk.report()["findings"][0]["reason"]),
        (["not-met", "met"].map(Value::from), &json!(reason))
    );
    assert!(!desk.line(0, "fuzz --cases 5 --seed 1 --known ours.yaml").contains("GONE"));
    assert_eq!(states(), ["not-met", "not-met"]);
    assert!(desk.line(0, "run --known ours.yaml").contains("GONE plan.no-slip"));
    assert_eq!(states(), ["not-met", "gone"]);
}

#[test]
fn a_finding_of_the_suite_is_accepted_by_its_scenarios_name() {
    let desk = Desk::new();
    desk.line(1, &format!("run {EXAMPLE} --target {SLIP}"));
    let accept = |code, known| {
        desk.line(code, &format!("accept schedcheck-out/findings/1 --reason r --known {known}"))
    };
    assert!(accept(2, "slurm-22.05").contains("built in") && !desk.path("slurm-22.05").exists());
    desk.write("flow.yaml", "{schema: 1, findings: []}");
    assert!(
        accept(2, "flow.yaml").contains("layout") && desk.read("flow.yaml") == "{schema: 1, findings: []}"
    );
    accept(0, "new.yaml");
    assert!(desk.read("new.yaml").ends_with(&format!("    shown_by: {EXAMPLE}\n")));
    assert!(desk.line(0, &format!("run {EXAMPLE} --known new.yaml")).contains("1 gone"));
    assert!(!desk.line(0, "run cancel --known new.yaml").contains("GONE"));
    assert!(
        !desk
            .schedcheck(3, &["run", EXAMPLE, "--known", "new.yaml", "--target", "exec:true"])
            .contains("GONE")
    );
    desk.write("new.yaml", &desk.read("new.yaml").replace(EXAMPLE, "nosuch"));
    assert!(desk.line(2, "run --known new.yaml").contains("no such scenario"));
}

#[test]
fn a_known_file_reads_the_same_however_it_was_saved() {
    let desk = Desk::new();
    desk.write_bare_example("case.yaml");
    let run = |code| desk.line(code, &format!("run case.yaml --target {SLIP} --known ours.yaml"));
    let clean = "# Ours\nschema: 1\nfindings:\n- reason: r\n  invariant: plan.no-slip\n  \
        symptom: expected start slipped\n  after: [time]\n  with: [\"other job: required nodes\"]\n";
    for saved in [
        clean.replace('\n', "\r"),
        clean.replace("symptom: ", "symptom: >\n    "),
        ["plan", "expected", "time", "other"]
            .iter()
            .fold(clean.into(), |text: String, word| text.replace(word, &word.to_uppercase())),
    ] {
        desk.write("ours.yaml", &saved);
        assert!(run(0).contains("1 known"), "{saved}");
    }
    let emptied = "\u{feff}schema: 1\nfindings:\n";
    let utf16 = emptied.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [emptied.replace('\n', "\r").into_bytes(), utf16] {
        std::fs::write(desk.path("ours.yaml"), saved).unwrap();
        run(1);
        desk.line(0, "accept schedcheck-out/findings/1 --known ours.yaml --reason r");
        run(0);
    }
}

#[test]
fn every_built_in_known_file_loads_by_its_name() {
    let desk = Desk::new();
    let listed = desk.line(0, "list known");
    assert!(listed.contains("slurm-22.05") && desk.line(2, "run --known slurm-1").contains("slurm-22.05"));
    for name in listed.lines().map(|line| line.split(' ').next().unwrap()) {
        desk.line(0, &format!("run {EXAMPLE} --known {name}"));
        assert_eq!(desk.report()["known_entries"][0]["file"], name);
    }
}

#[test]
fn a_crash_file_becomes_a_shrunk_scenario() {
    // This is how the libFuzzer target of an area plays its input.
    let crashes = |bytes: &Vec<u8>| {
        let mut target = Reference::new("completing-slip".parse().ok());
        let capabilities = target.describe().unwrap();
        let generator = Generator::new(Choices::from_bytes(bytes), &capabilities, Some(Focus::Scheduling));
        let (scenario, outcome) = runner::generate(&mut target, &capabilities, generator, &mut |_| true);
        outcome.violations.first().map(|violation| (bytes.clone(), scenario, violation.invariant.clone()))
    };
    let mut random = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    let mut inputs = (0..2_000).map(|_| (0..1_000).map(|_| random.next_u32() as u8).collect());
    let (bytes, whole, invariant) = inputs.find_map(|bytes| crashes(&bytes)).unwrap();
    let desk = Desk::new();
    fs::write(desk.path("crash"), bytes).unwrap();

    desk.line(1, &format!("fuzz --target {SLIP} --focus scheduling --bytes crash"));
    let report = desk.report();
    assert_eq!((&report["cases"], &report["seed"]), (&json!(1), &Value::Null));
    assert_eq!(report["findings"][0]["invariant"], json!(invariant));
    let saved = "schedcheck-out/findings/1/scenario.yaml";
    assert!(scenario::load(&desk.path(saved)).unwrap().steps.len() < whole.steps.len());
    desk.line(1, &format!("run --target {SLIP} {saved} --out again"));
    desk.line(0, &format!("run {saved} --out sound"));

    // Another area would make another case of the same bytes.
    assert!(desk.line(2, "fuzz --bytes crash").contains("--focus"));
    assert!(desk.line(2, "fuzz --focus cray --bytes crash --seed 1").contains("--seed"));
    assert!(desk.line(2, "fuzz --focus cray --bytes gone").contains("gone: "));
}

#[test]
fn the_scenario_of_a_known_entry_reads_as_its_own_file_would() {
    let text = "{schema: 1, name: own, cluster: {nodes: [{names: n0}]}, steps: [submit: {job: a, health_check: held}]}";
    let entry = format!("{{reason: r, invariant: plan.no-slip, symptom: s, scenario: {text}}}");
    let known = Known::parse("known".as_ref(), &format!("{{schema: 1, findings: [{entry}]}}")).unwrap();
    let inside = known.scenarios().next().unwrap().scenario;
    assert!(inside.cluster.health_check);
    assert_eq!(Ok(inside), scenario::parse("own".as_ref(), text));
}
