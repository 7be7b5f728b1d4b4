//! `accept`, and the upkeep of known files.

use schedcheck::{Known, catalogue, scenario};
use serde_json::{Value, json};

use super::{Desk, EXAMPLE, SLIP, slip_campaign};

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
fn the_scenario_of_a_known_entry_reads_as_its_own_file_would() {
    let text = "{schema: 1, name: own, cluster: {nodes: [{names: n0}]}, steps: [submit: {job: a, health_check: held}]}";
    let entry = format!("{{reason: r, invariant: plan.no-slip, symptom: s, scenario: {text}}}");
    let known = Known::parse("known".as_ref(), &format!("{{schema: 1, findings: [{entry}]}}")).unwrap();
    let inside = known.scenarios().next().unwrap().scenario;
    assert!(inside.cluster.health_check);
    assert_eq!(Ok(inside), scenario::parse("own".as_ref(), text));
}

#[test]
fn an_empty_known_file_accepts_nothing_until_a_finding_is_accepted_into_it() {
    let desk = Desk::new();
    desk.write_bare_example("case.yaml");
    let run = |code| desk.line(code, &format!("run case.yaml --target {SLIP} --known ours.yaml"));
    let blank = ["", "\u{feff}", "\n\n", "# Ours", "# Ours\r\n", "---\n", "schema: 1"];
    let no_entry = ["findings: []", "findings: [ ] # Ours\n", "findings:", "schema: 1\nfindings: ~\n"];
    for empty in blank.into_iter().chain(no_entry) {
        desk.write("ours.yaml", empty);
        run(1);
        desk.line(0, "accept schedcheck-out/findings/1 --known ours.yaml --reason r");
        assert_eq!(desk.read("ours.yaml").contains("# Ours"), empty.contains("# Ours"));
        assert!(run(0).contains("1 known"), "{empty:?}");
    }
    desk.write("ours.yaml", &desk.read("ours.yaml").replacen("schema: 1\n", "", 1));
    assert!(run(2).contains("the schema is missing"));
}

#[test]
#[cfg(unix)]
fn accept_keeps_a_link_and_the_mode_of_its_file() {
    use std::fs;
    use std::os::unix::fs::{PermissionsExt, symlink};

    let desk = Desk::new();
    desk.line(1, &format!("run {EXAMPLE} --target {SLIP}"));
    desk.write("shared/ours.yaml", "");
    fs::set_permissions(desk.path("shared/ours.yaml"), fs::Permissions::from_mode(0o660)).unwrap();
    symlink("shared/ours.yaml", desk.path("link.yaml")).unwrap();
    desk.line(0, "accept schedcheck-out/findings/1 --known link.yaml --reason r");
    assert!(desk.path("link.yaml").is_symlink() && desk.read("shared/ours.yaml").contains("plan.no-slip"));
    assert_eq!(desk.path("shared/ours.yaml").metadata().unwrap().permissions().mode() & 0o777, 0o660);
}

#[test]
fn a_known_finding_carries_the_name_and_the_title_of_its_fault() {
    let desk = Desk::new();
    desk.write_bare_example("case.yaml");
    let catalogued = catalogue::faults().next().unwrap();
    for (keys, fault, title) in [
        (String::new(), Value::Null, Value::Null),
        ("fault: ours-7,".into(), json!("ours-7"), Value::Null),
        ("fault: ours-7, title: A start slips,".into(), json!("ours-7"), json!("A start slips")),
        (format!("fault: {},", catalogued.name), json!(catalogued.name), json!(catalogued.title)),
    ] {
        let entry = format!("{{reason: r, {keys} invariant: plan.no-slip, symptom: expected start slipped}}");
        desk.write("ours.yaml", &format!("{{schema: 1, findings: [{entry}]}}"));
        desk.line(0, &format!("run case.yaml --target {SLIP} --known ours.yaml"));
        let finding = &desk.report()["findings"][0];
        assert_eq!((&finding["fault"], &finding["fault_title"]), (&fault, &title));
    }
}

#[test]
fn explain_prints_a_view_as_a_known_file_and_describes_a_fault() {
    let desk = Desk::new();
    desk.write("copy.yaml", &desk.line(0, "explain slurm-15.08-bgq"));
    let entries = |known| {
        desk.line(0, &format!("run {EXAMPLE} --known {known}"));
        desk.report()["known_entries"].to_string().replace(known, "")
    };
    assert_eq!(entries("copy.yaml"), entries("slurm-15.08-bgq"));
    let fault = desk.line(0, "explain completing-licenses-return-twice");
    assert!(fault.contains("Severity: policy") && fault.contains("`license-returns-once`"), "{fault}");
}

#[test]
fn auto_accepts_nothing_of_a_target_that_has_no_view_and_says_so() {
    let desk = Desk::new();
    let text = desk.line(1, &format!("run {EXAMPLE} --target {SLIP} --known auto"));
    assert!(
        text.contains("--known auto accepts nothing, as no built-in known file is for reference"),
        "{text}"
    );
    assert!(desk.line(2, "accept schedcheck-out/findings/1 --reason r --known auto").contains("built in"));
}
