//! The command against adapters that misbehave, and the pages and the schema that vendors work from.

use std::fs;
use std::path::Path;

use serde_json::Value;

use super::shell::{blocks, in_project, shell};

#[test]
fn the_committed_schema_is_current_and_has_no_number_that_a_double_would_round() {
    let (_, schema) = shell(Path::new("."), "schedcheck schema protocol");
    assert!(
        schema == fs::read_to_string(in_project("docs/protocol.schema.json")).unwrap(),
        "run `schedcheck schema protocol > docs/protocol.schema.json`"
    );
    let mut values: Vec<Value> = vec![serde_json::from_str(&schema).unwrap()];
    let mut integers = 0;
    while let Some(value) = values.pop() {
        let kinds = value["type"].to_string();
        if kinds.contains("integer") && !kinds.contains("string") {
            integers += 1;
            assert!(value["maximum"].is_u64(), "this needs `Wide`: {value}");
        }
        match value {
            Value::Array(items) => values.extend(items),
            Value::Object(fields) => values.extend(fields.into_values()),
            _ => {}
        }
    }
    assert!(integers > 10);
}

#[test]
fn the_protocol_page_shows_a_real_exchange_and_every_feature() {
    let (_, exchange) = &blocks("docs/protocol.md")[0];
    let side =
        |mark| exchange.lines().filter_map(|line| line.strip_prefix(mark)).collect::<Vec<_>>().join("\n");
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("answers"), side("< ") + "\n").unwrap();
    let mut remote = super::script(&format!("cat '{}/answers'; cat >/dev/null", folder.path().display()));
    let calls: Vec<Value> = side("> ").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let mut output = Vec::new();
    schedcheck::protocol::serve(&mut remote, side("> ").as_bytes(), &mut output).unwrap();
    let output = String::from_utf8(output).unwrap();
    assert!(output.lines().count() == calls.len() && !output.contains("\"error\""), "{output}");

    let page = fs::read_to_string(in_project("docs/protocol.md")).unwrap();
    for feature in schedcheck_models::Feature::ALL {
        assert!(page.contains(&format!("`{feature}`")), "docs/protocol.md lacks the feature `{feature}`");
    }
}

/// Declares two features and keeps time. `$1` is its reply to each action, and it shows nothing.
const BLANK: &str = r#"
import json, sys
for line in sys.stdin:
    [(call, body)] = json.loads(line).items()
    if call == "describe":
        declared = {"name": "blank", "version": "1", "features": ["consumable", "backfill"], "deterministic": True}
        answer = {"described": {"protocol": 1, "capabilities": declared}}
    elif call == "start":
        answer = {"started": {"promises": {}, "observation": {}}}
    else:
        replies = [json.loads(sys.argv[1])] * len(body["actions"])
        answer = {"stepped": {"replies": replies, "observation": {"now": body["at"]}}}
    print(json.dumps(answer), flush=True)
"#;

#[test]
fn an_adapter_that_shows_nothing_cannot_pass() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("blank.py"), BLANK).unwrap();
    for (name, steps) in [("job", "[{submit: {job: a}}, {advance: 2h}]"), ("wait", "[{advance: 2h}]")] {
        let scenario = format!("schema: 1\ncluster: {{nodes: [{{names: n0}}]}}\nsteps: {steps}\n");
        fs::write(folder.path().join(format!("{name}.yaml")), scenario).unwrap();
    }
    for reply in [r#""accepted""#, r#"{"refused": "no"}"#] {
        fs::write(folder.path().join("blank"), format!("exec python3 blank.py '{reply}'")).unwrap();
        for command in
            ["run easy-backfill", "run job.yaml", "run wait.yaml", "fuzz --seed 1 --cases 3 --shrink-time 0s"]
        {
            let (code, text) =
                shell(folder.path(), &format!("schedcheck {command} --fail-fast --target 'exec:sh blank'"));
            assert!([1, 3].contains(&code) && !text.contains("adapter failed"), "{reply}, {command}: {text}");
        }
    }
}

#[test]
fn standard_error_is_kept_and_a_hang_is_inconclusive() {
    let folder = tempfile::tempdir().unwrap();
    let run = |adapter: &str, options: &str| {
        shell(folder.path(), &format!("schedcheck run easy-backfill {options} --target 'exec:{adapter}'"))
    };
    let log = |number| fs::read_to_string(folder.path().join(format!("schedcheck-out/stderr/{number}.log")));
    assert_eq!(run("schedcheck serve", "").0, 0);
    assert!(log(1).is_err());

    assert_eq!(run("echo first >&2; schedcheck serve; printf last >&2", "").0, 0);
    let lines = |text: String| {
        text.lines().map(|line| line.split_once("] ").unwrap().1.to_string()).collect::<Vec<_>>()
    };
    assert_eq!(lines(log(1).unwrap()), ["first", "last"]);

    let (code, text) = run("echo waiting for a lock >&2; sleep 600", "--patience 2s");
    for part in
        ["no answer within 2s", r#"{"describe":{"protocol":1}}"#, "waiting for a lock", "stderr/2.log"]
    {
        assert!(code == 3 && text.contains(part), "{part}: {text}");
    }

    let (code, text) = run(&format!("yes {} >&2", "noise".repeat(1_000)), "");
    assert!(code == 3 && text.contains("more than 64 MiB on standard error"), "{text}");
    assert!(log(3).unwrap().len() < 65 << 20 && log(3).unwrap().ends_with("a log keeps 64 MiB.\n"));
    assert_eq!(lines(log(1).unwrap()), ["first", "last"]);
}
