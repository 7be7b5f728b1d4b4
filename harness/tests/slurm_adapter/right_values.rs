//! What Slurm's manual allows raises no alarm, and what cannot be judged is declined with its cause.

use schedcheck::protocol::Remote;
use schedcheck::{runner, scenario};
use schedcheck_models::{Target, TargetError};

use crate::lab::adapter;

fn play(fields: &str, steps: &str) -> runner::Outcome {
    let nodes = if fields.starts_with("nodes:") { "" } else { "nodes: [{names: 'n[1-2]', cpus: 2}], " };
    let text = format!("schema: 1\ncluster: {{{nodes}{fields}}}\nsteps: [{steps}]\n");
    let scenario = scenario::parse("row".as_ref(), &text).unwrap();
    let slurm = &mut Remote::new(adapter);
    let capabilities = slurm.describe().unwrap();
    runner::play(slurm, &capabilities, &scenario, &mut |_| true)
}

/// What is wrong with the play, if anything.
fn alarm(fields: &str, steps: &str) -> Option<String> {
    let runner::Outcome { violations, error, skipped, .. } = play(fields, steps);
    let is_quiet = violations.is_empty() && error.is_none() && skipped.is_empty();
    (!is_quiet).then(|| format!("{fields}\n  {violations:?} {error:?} {skipped:?}"))
}

#[test]
fn each_row_is_played_whole_and_raises_no_alarm() {
    let rows = include_str!("right_values.txt").lines().filter(|line| !line.starts_with('#'));
    let rows: Vec<_> = rows.filter_map(|line| line.split_once(" | ")).collect();
    let alarms: Vec<_> = rows.iter().filter_map(|(fields, steps)| alarm(fields, steps)).collect();
    assert!(!rows.is_empty() && alarms.is_empty(), "{}", alarms.join("\n"));
}

/// Slurm 22.05 drops a dependency on a job that it has forgotten, whatever that job's end was.
#[test]
fn a_dependency_on_a_forgotten_job_is_sent_and_judged() {
    let steps = "submit: {job: a, limit: 5m}, advance: 20m, submit: {job: b, dependency: 'afterok:a'}";
    let violations = play("min_job_age: 5m", steps).violations;
    let symptoms: Vec<_> = violations.iter().map(|violation| &violation.signature.symptom).collect();
    assert_eq!(symptoms, ["started before afterok was met"]);
}

#[test]
fn a_list_of_cpus_that_scontrol_cuts_is_not_miscounted() {
    let cancels: String = (0..100).step_by(2).map(|task| format!("cancel: a_{task}, ")).collect();
    let steps = format!(
        "submit: {{job: a, array: 0-99}}, together: [{cancels}], submit: {{job: b, cpus: 50}}, \
         expect: {{job: b, state: running}}"
    );
    assert_eq!(alarm("nodes: [{names: n1, cpus: 100}]", &steps), None);
}

#[test]
fn what_cannot_be_judged_is_declined_with_its_cause() {
    for (fields, request, cause) in [
        ("slurm: {SelectTypeParameters: CR_Core}", "", "must count memory"),
        ("slurm: {SelectType: select/linear, SelectTypeParameters: CR_CPU_Memory}", "", "no unit but"),
        ("slurm: {SwitchType: switch/cray_aries}", "", "needs a Cray"),
        ("slurm: {MinJobAge: '2'}", "", "gone before"),
        ("slurm: {FirstJobId: '9', MaxJobId: '3'}", "", "below MaxJobId"),
        ("slurm: {RequeueExit: 0-3}", "", "exit code 0"),
        ("slurm: {PriorityFlags: accrue_always}, priority: {age: 1}", "", "ACCRUE_ALWAYS"),
        ("slurm: {SchedulerParameters: max_rpc_cnt=1}", "", "puts passes off"),
        ("slurm: {JobSubmitPlugins: job_submit/partition}, partitions: [{name: p}, {name: q}]", "", "picks"),
        ("", "memory: 0", "all of a node's"),
        ("", "limit: 0", "none is given"),
        ("", "begin: unlimited", "never comes"),
    ] {
        let error = play(fields, &format!("submit: {{job: a, {request}}}")).error;
        let is_declined = matches!(&error, Some(TargetError::Unsupported(text)) if text.contains(cause));
        assert!(is_declined, "{fields} {request}: {error:?}");
    }
}
