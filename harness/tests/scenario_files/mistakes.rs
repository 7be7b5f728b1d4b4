//! All the mistakes of a file come at once, each with what to write, and none that only follows from another.

use super::{HEAD, parse, with_step};

#[track_caller]
fn assert_mistakes(text: &str, wanted: &[(usize, &str)]) {
    let error = parse(text).unwrap_err();
    let all = Vec::from_iter([&error].into_iter().chain(&error.more));
    let is_it = |(own, (line, cause)): (&&schedcheck::InputError, &(usize, &str))| {
        own.line == Some(*line) && own.cause.contains(cause)
    };
    assert!(all.len() == wanted.len() && all.iter().zip(wanted).all(is_it), "{error}");
}

#[test]
fn a_file_written_from_a_ticket_gets_every_hint() {
    let text = r#"schema: 1
cluster:
  nodes:
    - {names: "n[0-1]", cpu: 8, gres: "gpu:2"}
  partitions: [{name: debug, MaxTime: 1h}]
  backfill: conservativ
  KillWait: 10
  slurm:
    JobSubmitPlugins: lua
    PriorityWeightAge: 1000
    SchedulerParameters: bf_windw=60,bf_continue
    SchedulerType: backfill
steps:
  - sumbit: {job: first, gres: {gpu: 1}, time-min: 5m}
  - submit:
      job: second
      partition: debgu
      licenses: matlab:2,cad
  - sleep: 1h
  - reconfigur
  - expect: {job: first, state: runing}
  - cancel: secnod
"#;
    let wanted = [
        (4, "did you mean `cpus`?"),
        (4, "write `gres: {gpu: 2}`"),
        (5, "did you mean `max_time`?"),
        (6, "did you mean `conservative`?"),
        (7, "write `slurm: {KillWait: VALUE}`"),
        (9, "--job-submit"),
        (10, "`priority: {age: N}`"),
        (11, "did you mean `bf_window`?"),
        (12, "`sched/backfill`"),
        (14, "did you mean `submit`?"),
        (14, "did you mean `min_limit`?"),
        (17, "did you mean `debug`?"),
        (18, "write `licenses: {matlab: 2, cad: 1}`"),
        (19, "did you mean `advance`?"),
        (20, "did you mean `reconfigure`?"),
        (21, "did you mean `running`?"),
        (22, "did you mean `second`?"),
    ];
    assert_mistakes(text, &wanted);
    assert_mistakes(&text.replace('\n', "\r\n"), &wanted);
}

#[test]
fn one_mistake_is_told_once() {
    for step in [
        "submit: {job: b, array: 3-}\n  - cancel: b_3",
        "launch: {job: b}\n  - cancel: b",
        "submit: {name: b}\n  - cancel: b",
        "submit: {job: b, nodes: two}\n  - cancel: b",
        "add_nodes: {names: \"m[0-\"}\n  - down: m1",
        "reserve: {name: r, count: x, duration: 1h}\n  - delete_reservation: r",
        "finish: {job: a, exti: 1}",
        "together: [{cancle: a}, {finish: a}]",
        "advance: soon",
    ] {
        assert_mistakes(&with_step(step), &[(7, "")]);
    }
    assert_mistakes(&with_step("down: n1").replace("names:", "hosts:"), &[(4, "`hosts`")]);
}

#[test]
fn a_mistake_behind_an_alias_is_on_each_line_that_uses_it() {
    let text = format!("{HEAD}steps:\n- submit: &big {{job: a, limt: 1h}}\n- submit: {{<<: *big, job: b}}\n");
    assert_mistakes(&text, &[(6, "`limit`"), (7, "`limit`")]);
}

#[test]
fn a_file_of_mistakes_lists_fifty() {
    for step in ["- sleep: 1h\n", "- cancel: a\n"] {
        let error = parse(&format!("{HEAD}steps:\n{}", step.repeat(200))).unwrap_err().to_string();
        assert!(error.lines().count() == 101 && error.ends_with("more mistakes than these 50"), "{error}");
    }
}
