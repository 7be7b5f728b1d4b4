//! Both ends of the protocol: `serve` against lines, and `Remote` against shell scripts that misbehave.
#![cfg(unix)]

#[path = "protocol/command.rs"]
mod command;
#[path = "protocol/front_ends.rs"]
mod front_ends;
#[path = "manual/shell.rs"]
mod shell;

use std::process::Command;
use std::time::Duration;

use schedcheck::protocol::{Remote, serve};
use schedcheck_models::{
    Action, Capabilities, Cluster, Observation, Promises, Reply, Seconds, Target, TargetError,
};
use serde_json::{Value, json};

/// Refuses each action with its verb.
struct Contrary;

impl Target for Contrary {
    fn describe(&mut self) -> Result<Capabilities, TargetError> {
        Ok(Capabilities { name: "contrary".into(), ..Capabilities::default() })
    }

    fn start(&mut self, cluster: &Cluster) -> Result<(Promises, Observation), TargetError> {
        match cluster.nodes.len() {
            0 => Err(TargetError::Unsupported("no nodes".into())),
            _ => Ok(Default::default()),
        }
    }

    fn step(&mut self, now: Seconds, actions: &[Action]) -> Result<(Vec<Reply>, Observation), TargetError> {
        let replies = actions.iter().map(|action| Reply::Refused(action.verb().to_string())).collect();
        Ok((replies, Observation { now, ..Observation::default() }))
    }
}

fn answers(calls: &str) -> Vec<Value> {
    let mut output = Vec::new();
    serve(&mut Contrary, calls.as_bytes(), &mut output).unwrap();
    String::from_utf8(output).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn serve_answers_each_call_with_one_line() {
    let answers = answers(concat!(
        "\u{feff}{\"describe\": {\"protocol\": 1}}\r\n\n",
        r#"{"start": {"protocol": 1, "cluster": {"nodes": [{"names": "n1"}]}}}"#,
        "\n",
        r#"{"step": {"at": "90s", "actions": ["restart", {"cancel": "a"}]}}"#,
    ));
    assert_eq!(answers.len(), 3);
    assert_eq!(answers[0]["described"]["capabilities"]["name"], "contrary");
    assert_eq!(answers[1]["started"]["observation"]["now"], "0s");
    assert_eq!(answers[2]["stepped"]["replies"], json!([{"refused": "restart"}, {"refused": "cancel"}]));
    assert_eq!(answers[2]["stepped"]["observation"]["now"], "1m30s");
}

#[test]
fn serve_answers_bad_calls_with_errors_and_goes_on() {
    let calls = [
        (r#"{"describe": {"protocol": 2}}"#, "unavailable", "protocol 1, not 2"),
        (r#"{"start": {"protocol": 1, "cluster": {"nodes": []}}}"#, "unsupported", "no nodes"),
        (r#"{"step": {"at": "0s", "actions": []}}"#, "adapter", "before `start`"),
        (r#"{"stop": {}}"#, "adapter", "unknown variant `stop`"),
        (&"[".repeat(10_000), "adapter", "JSON object"),
    ];
    let answers = answers(&calls.map(|(call, ..)| call).join("\n"));
    assert_eq!(answers.len(), calls.len());
    for (answer, (_, kind, words)) in answers.iter().zip(calls) {
        assert!(answer["error"][kind].as_str().is_some_and(|text| text.contains(words)), "{answer}");
    }
}

const STARTED: &str = r#"{"started": {"promises": {}, "observation": {}}}"#;

fn script(text: &str) -> Remote {
    let text = text.to_string();
    Remote::new(move || {
        let mut command = Command::new("sh");
        command.args(["-c", &text]);
        command
    })
}

fn complaint_of(mut remote: Remote) -> String {
    match remote.start(&Cluster::default()).and_then(|_| remote.step(Seconds::ZERO, &[Action::Restart])) {
        Err(TargetError::Adapter(text)) => text,
        other => panic!("expected the adapter to fail, not {other:?}"),
    }
}

#[test]
fn bad_output_is_quoted_with_the_likely_mistake() {
    let no_reply =
        format!("echo '{STARTED}'; echo '{{\"stepped\": {{\"replies\": [], \"observation\": {{}}}}}}'");
    let cases = [
        ("echo Loading...", ["`Loading...`", "belongs on standard error"]),
        ("printf '{\\n  \"started\":\\n'", ["`{`", "one line"]),
        ("echo \"{'started': 1}\"", ["`{'started': 1}`", "double quotes"]),
        (r#"echo '{"started": {"promise": {}}}'"#, ["unknown field `promise`", "docs/protocol.md"]),
        (
            &format!("echo '{STARTED}'; echo '{STARTED}'"),
            [
                r#"`{"started": {"promises": {}, "observation": {}}}`: it answered `started`"#,
                "`stepped` was due",
            ],
        ),
        (&no_reply, ["0 replies to 1 actions", "in order"]),
        ("echo no licence server >&2; exit 7", ["exit status: 7", "no licence server"]),
        ("yes noise | head -n 200000 >&2; echo last >&2; exit 1", ["noise\nlast", "ended without an answer"]),
        ("printf loop; cat /dev/zero", ["longer than 256 MiB: `loop", "cannot be read"]),
        ("exec >&-; sleep 600", ["closed its standard output", r#"The call was `{"start":"#]),
        (r"printf '{\377\033[2J\n'", ["`{\u{fffd} [2J`", "exactly one JSON object"]),
        (r#"printf '{"%09000d": 1}\n' 7"#, ["unknown variant `000", "docs/protocol.md"]),
    ];
    for (text, parts) in cases {
        let complaint = complaint_of(script(&format!("{text}; cat >/dev/null")));
        assert!(
            parts.iter().all(|part| complaint.contains(part)) && complaint.len() < 3000,
            "{text}: {complaint}"
        );
    }
}

#[test]
fn a_short_line_cannot_spell_endless_names() {
    let partitions = vec![json!({"nodes": {"names": "n[1-500000]"}}); 100];
    let answer = json!({"started": {"promises": {}, "observation": {"partitions": partitions}}});
    assert!(complaint_of(script(&format!("echo '{answer}'"))).contains("more than 20000000 names"));
}

#[test]
fn the_handshake_names_both_versions_and_checks_the_capabilities() {
    let describe = |body: Value| script(&format!("echo '{}'", json!({"described": body}))).describe();
    let later = describe(json!({"protocol": 2, "novelty": true}));
    assert!(
        matches!(later, Err(TargetError::Unavailable(text)) if text.contains("protocol 2, and this schedcheck 1"))
    );
    let declaring = |features: Value, verb: &str| {
        let avoid = json!([{"verb": verb, "while_job": "running", "why": ""}]);
        describe(
            json!({"protocol": 1, "capabilities": {"name": "a", "version": "1", "features": features, "avoid": avoid}}),
        )
    };
    assert_eq!(declaring(json!(["cancel"]), "restart").unwrap().features.len(), 1);
    for (error, cause) in [
        (
            describe(json!({"capabilities": {"name": "a", "version": "1", "features": []}})),
            "missing field `protocol`",
        ),
        (declaring(json!(["cancle"]), "restart"), "`cancle` is not a feature"),
        (declaring(json!([]), "reboot"), "`reboot` is not a verb"),
    ] {
        assert!(matches!(&error, Err(TargetError::Adapter(text)) if text.contains(cause)), "{error:?}");
    }
}

#[test]
fn a_silent_adapter_is_given_up_on_even_if_it_reads_nothing() {
    let mut remote = script("exec sleep 600").with_patience(Duration::from_millis(200));
    let larger_than_a_pipe = Cluster { users: vec!["someone".into(); 100_000], ..Cluster::default() };
    let error = remote.start(&larger_than_a_pipe).unwrap_err();
    assert!(
        matches!(&error, TargetError::Adapter(text) if text.contains("no answer within 200ms")),
        "{error}"
    );
}

#[test]
fn the_adapters_own_errors_pass_through() {
    let mut remote = script(r#"echo '{"error": {"died": {"kind": "abort", "detail": "core"}}}'"#);
    assert_eq!(remote.describe(), Err(TargetError::Died { kind: "abort".into(), detail: "core".into() }));
    let missing = Remote::new(|| Command::new("/nonexistent/adapter")).describe();
    assert!(matches!(missing, Err(TargetError::Unavailable(text)) if text.contains("/nonexistent/adapter")));
}

#[test]
#[cfg(target_os = "linux")]
fn each_start_has_a_process_of_its_own_and_none_is_left() {
    // The clock shows the number of a grandchild that ignores the end of the input.
    let answer = r#"{"started": {"promises": {}, "observation": {"now": "'$!'s"}}}"#;
    let mut remote = script(&format!("sleep 600 & while read call; do echo '{answer}'; done"));
    let pids = [(); 2].map(|()| remote.start(&Cluster::default()).unwrap().1.now.0);
    assert_ne!(pids[0], pids[1]);
    let lives = |pid| std::fs::read_link(format!("/proc/{pid}/exe")).is_ok();
    assert!(lives(pids[1]));
    drop(remote);
    let all_end = (0..1000).any(|_| {
        std::thread::sleep(Duration::from_millis(10));
        !pids.into_iter().any(lives)
    });
    assert!(all_end);
}
