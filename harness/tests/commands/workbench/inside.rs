//! `debug`.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, Stdio};
use std::thread;
use std::time::Duration;

use super::LICENSES;
use crate::Desk;

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("case.yaml", LICENSES);
    desk
}

/// Of the processes in a pid namespace. One that has ended has no program.
fn living_in(space: &str) -> Vec<PathBuf> {
    let all = fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path());
    let inside =
        all.filter(|own| fs::read_link(own.join("ns/pid")).is_ok_and(|its| its.as_os_str() == space));
    inside.filter_map(|own| fs::read_link(own.join("exe")).ok()).collect()
}

#[track_caller]
fn assert_in_order(text: &str, parts: &[&str]) {
    parts.iter().fold(text, |rest, part| {
        rest.split_once(part).unwrap_or_else(|| panic!("no `{part}` in:\n{text}")).1
    });
}

/// The breakpoint is held for longer than Slurm's own commands wait for an answer.
#[test]
fn slurm_stops_at_a_fault_for_squeue_and_gdb_and_goes_on() {
    let script = "readlink /proc/self/ns/pid
        squeue -h -o '%j %T %M %r'
        judge || echo judged $?
        attach slurmctld -batch -ex 'break job_complete' -ex 'shell step 2 >stepped &' -ex continue \
            -ex 'shell sleep 12; echo held with $(wc -l <stepped) lines' -ex detach
        until [ -s stepped ]; do sleep 0.1; done
        cat stepped
        advance 5h
        squeue -h -o '%j %T'
        exit 7";
    let desk = desk();
    let text = desk.schedcheck(7, &["debug", "case.yaml", "--", "sh", "-ec", script]);
    assert_in_order(
        &text,
        &["c PENDING 0:00 BeginTime", "a RUNNING 10:0", "VIOLATED counter.matches-jobs", "judged 1"],
    );
    assert_in_order(
        &text,
        &["Breakpoint 1, ", "job_complete", "held with 0 lines", " 8. finish: a", "after step 8 of 8"],
    );
    assert_in_order(
        &text,
        &["The clock stands at 5h10m", "c RUNNING", "licenses too low", "after step 6 of 8"],
    );
    assert_in_order(&text, &["after step 6 of 8", "waiting    c (BeginTime)"]);
    assert_eq!(living_in(text.lines().next().unwrap()), Vec::<PathBuf>::new());

    desk.line(0, "run --target slurm --known slurm-22.05 case.yaml");
    assert!(desk.report()["findings"][0]["fault"].is_string());
}

/// A shell in which gdb holds the controller, with its pid namespace.
fn held_by_gdb(desk: &Desk) -> (Child, String) {
    let mut command = desk.command(&["debug", "case.yaml", "--step", "1"]);
    let mut debug =
        command.env("TMPDIR", desk.path("")).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let hold =
        "attach slurmctld -batch -ex 'shell step >/dev/null & readlink /proc/self/ns/pid; sleep 1000' &";
    writeln!(debug.stdin.as_ref().unwrap(), "{hold}").unwrap();
    let mut lines = BufReader::new(debug.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
    let space = lines.find(|line| line.starts_with("pid:[")).unwrap();
    let living = format!("{:?}", living_in(&space));
    for name in ["/slurmctld", "/slurmd", "/slurmstepd", "/gdb", "/bash"] {
        assert!(living.contains(name), "no {name} in {living}");
    }
    (debug, space)
}

#[test]
fn nothing_outlives_a_killed_shell_or_a_killed_schedcheck() {
    for kills_shell in [true, false] {
        let desk = desk();
        let (mut debug, space) = held_by_gdb(&desk);
        // It is kept open, so that the shell does not end by itself.
        let mut input = debug.stdin.take().unwrap();
        if kills_shell { writeln!(input, "kill -KILL $$") } else { debug.kill() }.unwrap();
        assert_eq!(debug.wait().unwrap().code(), kills_shell.then_some(137));
        while !kills_shell && !living_in(&space).is_empty() {
            thread::sleep(Duration::from_millis(10));
        }
        assert_eq!(living_in(&space), Vec::<PathBuf>::new());
        assert_eq!(fs::read_dir(desk.path("")).unwrap().count(), 1);
    }
}

#[test]
fn the_books_and_the_logs_can_be_read_after_any_step() {
    let desk = Desk::new();
    desk.write("case.yaml", &LICENSES.replace("cluster: {", "cluster: {accounting: true, "));
    let script =
        "sacct -X -n -P -o JobName,Elapsed; scontrol show job 1; date +%FT%R; steps; logs slurmctld; judge";
    let text = desk.schedcheck(0, &["debug", "case.yaml", "--step", "3", "--", "sh", "-ec", script]);
    assert_in_order(&text, &["a|00:10:0", "RunTime=00:10:0", "2020-01-01T00:10", ">  4. submit"]);
    assert_in_order(&text, &["==== step 1: submit", "JobId=1", "0 violations so far"]);
}

#[test]
fn a_cluster_outlasts_its_controller_and_bad_orders() {
    let script = "step x; echo $?; advance soon; echo $?; attach nosuch; echo $?
        attach slurmctld -batch -ex 'shell kill -SEGV $(pidof slurmctld)' -ex detach
        step >/dev/null; judge; step; echo $?; attach";
    let text = desk().schedcheck(2, &["debug", "case.yaml", "--step", "0", "--", "sh", "-c", script]);
    assert_in_order(
        &text,
        &["2\n2\n2\n", "VIOLATED target.alive: slurmctld got SIGSEGV", "cannot go on", "3\n"],
    );
    assert_in_order(
        &text,
        &["`x` is no number", "one of: slurmctld slurmd-n1", "one of: slurmd-n1 slurmd-n2"],
    );
}

/// gdb passes Ctrl-C on as this signal.
#[test]
fn an_interrupt_stops_in_gdb_and_leaves_the_daemon_running() {
    let script = "attach slurmctld -batch -ex 'shell kill -INT $(pidof slurmctld)' -ex continue -ex detach; step; judge";
    let text = desk().schedcheck(0, &["debug", "case.yaml", "--step", "0", "--", "sh", "-ec", script]);
    assert_in_order(&text, &["received signal", "detached", "after step 1 of 8", "0 violations"]);
}

#[test]
fn a_check_that_is_missing_or_has_an_error_is_no_pass() {
    let desk = desk();
    desk.write("case.yaml", &LICENSES.replace("cluster: {", "checks: [custom.own]\ncluster: {"));
    desk.write("own.lua", "function check(cluster) expect(#cluster.jobs == 0 or cluster.jobs[1].usr) end");
    assert_in_order(&desk.line(3, "debug case.yaml -- judge"), &["needs the check custom.own"]);
    let words = ["debug", "case.yaml", "--step", "0", "--check", "own.lua", "--", "sh", "-c", "step; judge"];
    assert_in_order(&desk.schedcheck(3, &words), &["own.lua:1: ", "0 violations"]);
}

#[test]
fn what_cannot_be_stepped_into_is_refused() {
    let desk = desk();
    for (code, line, cause) in [
        (2, "debug case.yaml --target reference", "has no cluster to step into"),
        (2, "debug case.yaml --step 9", "ends with step 8"),
        (2, "debug accounting", "scenarios; name one"),
        (3, "debug case.yaml --debug-flags Nosuch -- true", "has no flag `Nosuch`"),
        (127, "debug case.yaml --step 0 -- nosuch", "cannot run `nosuch`"),
    ] {
        assert_in_order(&desk.line(code, line), &[cause]);
    }
}
