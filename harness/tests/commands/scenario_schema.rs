//! `schema scenario`, and options that Slurm would pass over.

use std::process::Command;

use schedcheck_scenarios::SUITE;

use super::Desk;

/// Validates YAML texts as an editor does, without the product's own reading of them.
fn validate(desk: &Desk, code: i32, texts: impl IntoIterator<Item = String>) {
    let mut command = Command::new("jsonschema");
    for (number, text) in texts.into_iter().enumerate() {
        let options = serde_saphyr::options! { strict_booleans: true };
        let value: serde_json::Value = serde_saphyr::from_str_with_options(&text, options).unwrap();
        desk.write(&format!("{number}.json"), &value.to_string());
        command.arg("-i").arg(format!("{number}.json"));
    }
    desk.exits(code, command.arg("schema.json"));
}

fn case(cluster: &str, step: &str) -> String {
    format!(
        "{{schema: 1, cluster: {{nodes: [{{names: [n1, n2]}}], {cluster}}}, steps: [submit: {{job: 1}}, {step}]}}"
    )
}

#[test]
fn the_schema_takes_what_schedcheck_takes_and_no_misspelt_word() {
    let desk = Desk::new();
    desk.write("schema.json", &desk.line(0, "schema scenario"));
    let short = case(
        "users: 'ann,bob', qos: [{name: q, per_user: {memory: 4G, gpus: 4}}], slurm: {KillWait: 10}",
        "submit: {job: b, mem: 100, time: 90, dependency: 'afterok:1', partition: all}, finish: 1, restart",
    );
    validate(&desk, 0, SUITE.iter().map(|(_, text)| text.to_string()).chain([short]));
    for (cluster, step) in [
        ("", "sumbit: {job: b}"),
        ("", "submit: {job: b, gres: 'gpu:2'}"),
        ("", "expect: {job: 1, state: runing}"),
        ("slurm: {PriorityWeightAge: 1}", ""),
        ("qos: [{name: q, group: {gpu: 1}}]", ""),
    ] {
        validate(&desk, 1, [case(cluster, step)]);
    }
}

#[test]
fn a_scenario_with_a_misspelt_option_is_played_and_does_not_pass() {
    let desk = Desk::new();
    for (option, code, remark) in [
        ("bf_window=60,Ignore_NUMA,-defer", 0, "PASS"),
        ("our_own_patch", 0, "warning: case.yaml: SchedulerParameters has no option `our_own_patch`"),
        ("bf_windw=60", 3, "did you mean `bf_window`?"),
    ] {
        desk.write("case.yaml", &case(&format!("slurm: {{SchedulerParameters: '{option}'}}"), ""));
        for command in ["run case.yaml", "diff --against reference case.yaml"] {
            assert!(desk.line(code, command).contains(remark), "{command}: {option}");
            assert_eq!(desk.report()["steps"], 1);
        }
    }
    let text = desk.line(2, "fuzz --target reference --slurm SchedulerParameters=bf_contnue");
    assert!(text.contains("did you mean `bf_continue`?"), "{text}");
}
