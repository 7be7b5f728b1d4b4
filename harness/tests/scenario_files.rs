//! Scenario files: what loads, what is refused and where, and that what is saved loads the same.

#[path = "scenario_files/mistakes.rs"]
mod mistakes;
#[path = "scenario_files/resources.rs"]
mod resources;

use std::fs;
use std::path::Path;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use schedcheck::{InputError, scenario};
use schedcheck_models::{Action, Name, Request, Scenario, Step};

const HEAD: &str =
    "schema: 1\ncluster:\n  nodes:\n    - {names: \"n[0-1]\", cpus: 2, gres: {\"gpu:a\": 1}}\n";

fn parse(text: &str) -> Result<Scenario, InputError> {
    scenario::parse(Path::new("case.yaml"), text)
}

/// The step is on line 7.
fn with_step(step: &str) -> String {
    format!("{HEAD}steps:\n  - submit: {{job: a}}\n  - {step}\n  - restart\n")
}

#[track_caller]
fn assert_refused(text: &str, line: usize, cause: &str) {
    let error = parse(text).expect_err(cause).to_string();
    assert!(error.starts_with(&format!("case.yaml:{line}: ")) && error.contains(cause), "{error}");
}

#[test]
fn a_bad_step_is_refused_on_its_line() {
    for (step, cause) in [
        ("sumbit: {job: b}", "sumbit"),
        ("submit: {job: b, limt: 1h}", "limt"),
        ("submit: {job: b, job: c}", "duplicate"),
        ("submit: {job: b, nodes: 4294967296}", "0 to 4294967295"),
        ("submit: {job: b, cpus: 99999999999999999999999}", "0 to 18446744073709551615"),
        ("submit: {job: b, cpus: 010}", "leading zeros"),
        ("submit: {job: b, memory: 99999999999999999999G}", "64 bits"),
        ("submit: {job: b, exclusive: maybe}", "bool"),
        ("submit: {job: b, nodelist: n[0-1]}", "in quotes"),
        ("submit: {job: a}", "job `a` is defined twice"),
        ("submit: {job: a, array: 0-1}", "job `a` is defined twice"),
        ("submit: {job: nosuch}", "kept as the name"),
        ("submit: {job: b, nodelist: n7}", "no node `n7`"),
        ("submit: {job: b, nodelist: \"n0,n0\"}", "listed twice"),
        ("submit: {job: b, partition: p}", "no partition `p`"),
        ("submit: {job: b, licenses: {cad: 1}}", "no license `cad`"),
        ("submit: {job: b, gres: {\"gpu:b\": 1}}", "no GRES `gpu:b`"),
        ("submit: {job: b, gres: {gpu: 0}}", "zero"),
        ("submit: {job: b, user: ann}", "no user `ann`"),
        ("submit: {job: b, account: main}", "no account `main`"),
        ("submit: {job: b, qos: high}", "no QOS `high`"),
        ("submit: {job: b, reservation: r}", "reservation `r`"),
        ("submit: {job: b, dependency: \"afterok:c\"}", "job `c`"),
        ("submit: {job: b, array: 0-4000000000}", "more than"),
        ("cancel:", "value is missing"),
        ("cancel:\u{a0}a", "no-break space"),
        ("submit", "needs a value"),
        ("submit: b", "expected a map"),
        ("restart: now", "takes no value"),
        ("cancel: [a]", "one name"),
        ("together: a", "expected a list"),
        ("cancel: b", "job `b`"),
        ("together: [{cancel: a}, {finish: b}]", "job `b`"),
        ("together: [{advance: 1h}]", "unknown step `advance`"),
        ("down: \"n[0-99999999999]\"", "more than"),
        ("down: \"\"", "empty"),
        ("add_nodes: {names: n1}", "node `n1` is defined twice"),
        ("advance: 90", "seconds or minutes"),
        ("advance: unlimited", "without limit"),
        ("reserve: {name: r, duration: 1h}", "`nodes` or `count`"),
        ("set_limits: {group: {jobs: 1}}", "`qos` or `account`"),
        ("expect: {job: a, state: gone, start: 1h}", "what is gone"),
        ("expect: {job: a, state: gone, nodes: n0}", "what is gone"),
        ("expect: {job: a, state: gone, limit: 1h}", "what is gone"),
        ("expect: {job: a, state: gone, partition: all}", "what is gone"),
        ("expect: {job: a}", "expects nothing"),
        ("expect: {state: running}", "needs one of"),
        ("expect: {job: a, state: idle}", "no state of a job"),
        ("expect: {node: n0, limit: 1h}", "only a job"),
    ] {
        assert_refused(&with_step(step), 7, cause);
    }
}

#[test]
fn a_bad_cluster_is_refused_on_its_line() {
    for (line, cause) in [
        ("    - {names: n1}", "node `n1` is defined twice"),
        ("    - {names: m, cpus: 0}", "at least one CPU"),
        ("    - {names: m, cpus: 2, specialized: 2}", "specialized"),
        ("  partitions: [{name: p}, {name: p}]", "partition `p` is defined twice"),
        ("  partitions: [{name: p, nodes: nosuch}]", "no node `nosuch`"),
        ("  partitions: [{name: p, qos: q}]", "no QOS `q`"),
        ("  accounts: [{name: a, users: bob}]", "no user `bob`"),
        ("  qos: [{name: q, usage_factor: -1}]", "usage factor"),
        ("  slurm: {KilWait: \"10\"}", "may not set `KilWait`"),
        ("  slurm: {KillWait: \"1 0\"}", "no value for KillWait"),
        ("  slurm: {KillWait: soon}", "write a number from 0 to 65533"),
        ("  slurm: {PriorityMaxAge: 7d}", "write a time such as"),
        ("  slurm: {RequeueExit: 1-300}", "exit codes up to 255"),
        ("  slurm: {KillWait: \"1\", killwait: \"2\"}", "set twice"),
        ("  slurm: {SchedulerParameters: -bf_windw}", "no default `bf_windw`"),
        ("  window: 0", "zero"),
        ("  select: shared", "whole-node"),
    ] {
        assert_refused(&format!("{HEAD}{line}\nsteps: []\n"), 5, cause);
    }
    assert_refused(&with_step("restart").replace("schema: 1", "schema: 2"), 1, "schema 2");
}

#[test]
fn in_block_style_the_line_is_that_of_the_field() {
    assert_refused(&with_step("submit:\n      job: b\n      cpus: 1\n      qos: q"), 10, "no QOS");
    assert_refused(
        &format!("{HEAD}  slurm:\n    killwait: \"1\"\n    Prolog: x\nsteps: []\n"),
        7,
        "`Prolog`",
    );
}

#[test]
fn a_step_has_one_key() {
    let error = parse(&with_step("cancel: a\n    advance: 1h")).unwrap_err();
    assert!(error.line == Some(8) && error.cause.contains("one key"), "{error}");
}

#[test]
fn what_may_be_named() {
    for step in [
        "cancel: nosuch",
        "submit: {job: b, gres: {gpu: 1}, partition: all, user: user, licenses: {nosuch: 1}}",
        "remove_nodes: n1\n  - down: n1\n  - add_nodes: {names: n1}",
        "submit: {job: b, array: 3-4}\n  - cancel: b_4",
        "submit: {job: b, mem: 100, time: 90, nodelist: [n0, n1]}",
    ] {
        parse(&with_step(step)).unwrap_or_else(|error| panic!("{error}"));
    }
}

#[test]
fn names_that_look_like_something_else_stay_names() {
    for name in ["n", "no", "on", "y", "007", "1_0", "12"] {
        let text = format!(
            "schema: 1\ncluster: {{nodes: [{{names: {name}}}], users: {name}}}\nsteps:\n\
             - submit: {{job: {name}, nodelist: {name}}}\n- finish: {name}\n- down: {name}\n"
        );
        let loaded = parse(&text).unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(loaded.cluster.nodes[0].names[0].as_str(), name);
        assert_eq!(loaded.cluster.users[0].as_str(), name);
        assert_eq!(loaded.steps[1].actions()[0].job(), Some(Name::new(name)));
    }
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("case.yaml");
    let clean = with_step("submit: {job: é, limit: 1h, epilog: held, exclusive: true}");
    let utf16 = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [
        clean.replace('\n', "\r\n").into_bytes(),
        format!("# A title\n{clean}").replace('\n', "\r").into_bytes(),
        clean.replace(": ", ":\t").into_bytes(),
        format!("\u{feff}{clean}").into_bytes(),
        format!("---\n{}\n\n", clean.replace('\n', "  \n\n")).into_bytes(),
        clean.replace("1h", "1H").replace("held", "Held").replace("true", "TRUE").into_bytes(),
        utf16,
    ] {
        fs::write(&file, bytes).unwrap();
        assert_eq!(scenario::load(&file), parse(&clean));
    }
    let error = parse(&with_step("sumbit").replace('\n', "\r")).unwrap_err().to_string();
    assert!(error.ends_with("7 |   - sumbit"), "{error}");
    fs::write(&file, [HEAD.as_bytes(), b"about: caf\xe9\nsteps: []\n"].concat()).unwrap();
    let error = scenario::load(&file).unwrap_err();
    assert!(error.line == Some(5) && error.cause.contains("UTF-8"), "{error}");
}

#[test]
fn input_past_a_limit_is_refused() {
    let cause = |text: &str| parse(text).unwrap_err().cause;
    assert!(cause("# nothing\n").contains("empty"));
    assert!(cause(&format!("{HEAD}steps: {}", "[".repeat(100_000))).len() < 1_000);
    let aliases = format!("{HEAD}steps:\n- &a restart\n{}", "- *a\n".repeat(10_001));
    assert!(cause(&aliases).contains("10000 aliases"));
    let long = format!("{HEAD}steps:\n- down: &a n0{}n1\n{}", " ".repeat(1 << 20), "- down: *a\n".repeat(8));
    assert!(cause(&long).contains("8 MiB"));
    let lists = format!("{HEAD}steps:\n{}", "- down: m[1-400000]\n".repeat(1_000));
    assert!(cause(&lists).contains("more than 4000000 names"));
    let long_names = format!("{HEAD}steps:\n- down: m[1-9]\n- down: {}[1-500000]\n", "m".repeat(240));
    assert!(cause(&long_names).contains("a long name counted as several"));
    let arrays: String = (0..1_000).map(|n| format!("- submit: {{job: j{n}, array: 1-100000}}\n")).collect();
    assert!(cause(&format!("{HEAD}steps:\n{arrays}")).contains("more than 1000000 jobs"));

    let large = tempfile::NamedTempFile::new().unwrap();
    large.as_file().set_len(1 << 30).unwrap();
    assert!(scenario::load(large.path()).unwrap_err().cause.contains("8 MiB"));
}

#[test]
fn an_error_shows_no_control_code() {
    let error = parse(&with_step(r#"cancel: "\e[2J""#)).unwrap_err().to_string();
    assert!(error.contains(r"\u{1b}[2J") && !error.contains('\x1b'), "{error}");
}

#[test]
fn the_suite_is_saved_as_it_reads() {
    let suite = scenario::built_in().unwrap();
    assert!(suite.len() > 50);
    for written in suite {
        assert!(written.source.ends_with(&format!("/{}", written.scenario.name)), "{}", written.source);
        assert!(!written.scenario.about.is_empty(), "{}", written.source);
        assert_eq!(parse(&scenario::to_yaml(&written.scenario)), Ok(written.scenario));
    }
}

#[test]
fn a_saved_step_is_one_line() {
    let text = "schema: 1\nname: case\ncluster:\n  nodes:\n    - {names: \"n[0-3]\", cpus: 8, memory: 16G}\nsteps:\n  \
                - submit: {job: a, exclusive: true, limit: 1h30m}\n  - finish: a\n  - restart\n  \
                - together: [{requeue: a}, reconfigure]\n  - advance: 1h1m\n";
    assert_eq!(scenario::to_yaml(&parse(text).unwrap()), text);
}

proptest! {
    #![proptest_config(Config { cases: 1_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_name_reads_back(name in r"(?s).{1,8}|[0-9a-fxoE_. +~-]{1,4}|(?i)(null|true|no|\.inf|nan|<<)") {
        let mut written = parse(&with_step("restart")).unwrap();
        let job = Name::new(&name);
        written.about = name;
        written.cluster.users = vec![job];
        written.cluster.licenses.insert(job, 1);
        let submit = Action::Submit(Box::new(Request { job, ..Request::default() }));
        written.steps = vec![Step::Do(submit), Step::Do(Action::Finish(job.into())), Step::Do(Action::Cancel(job))];
        prop_assert_eq!(parse(&scenario::to_yaml(&written)), Ok(written));
    }

    #[test]
    fn a_damaged_file_never_panics(at in 0..150usize, length in 0..4usize, noise in r#"[\[\]{}:,&*!|>"'#\n\r\t é-]{0,3}"#) {
        let mut text = with_step("together: [{finish: a}, {down: \"n[0-1]\"}]");
        text.replace_range(at..at + length, &noise);
        if let Err(error) = parse(&text) {
            prop_assert!(error.to_string().starts_with("case.yaml:"));
        }
    }
}

#[test]
fn numbers_that_multiply_past_a_limit_are_refused() {
    let names = |stem: &str, count| (0..count).map(|n| format!("{{name: {stem}{n}}}, ")).collect::<String>();
    let users: String = (0..1000).map(|n| format!("u{n}, ")).collect();
    for (fields, steps, cause) in [
        (String::new(), "submit: {job: a, nodes: 5000, array: 0-2000}".into(), "10000000 nodes together"),
        (String::new(), "restart, ".repeat(2001), "10000000 nodes together"),
        (format!("partitions: [{}]", names("p", 2001)), String::new(), "10000000 nodes together"),
        (format!("partitions: [{}]", names("p", 10_001)), String::new(), "10000 partitions"),
        (
            format!("users: [{users}], accounts: [{}]", names("a", 1001)),
            String::new(),
            "1000000 users together",
        ),
    ] {
        let text = format!(
            "{{schema: 1, cluster: {{nodes: [{{names: 'n[1-5000]'}}], {fields}}}, steps: [{steps}]}}"
        );
        assert_refused(&text, 1, cause);
    }
}
