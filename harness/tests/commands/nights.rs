//! One night after another: `--against`, saved findings, `--time`, `bisect` and the ticket page.

use serde_json::{Value, json};

use super::{BINARY, Desk, SLIP, slip_campaign};

const SOUND: &str = "fuzz --focus scheduling --seed 1 --cases 40";

fn states(report: &Value) -> Value {
    report["earlier"].as_array().into_iter().flatten().map(|own| own["state"].clone()).collect()
}

#[test]
fn every_format_and_a_merge_list_what_is_inherited() {
    let desk = Desk::new();
    for shard in [1, 2] {
        desk.line(0, &slip_campaign(&format!("--against {SLIP} --shard {shard}/2 --out {shard}")));
    }
    let text = desk.line(0, "merge 1 2");
    assert!(text.contains("INHERITED plan.no-slip") && text.contains("showed it in 1 of 1 play"), "{text}");
    assert!(text.contains(&format!("against {SLIP}")) && text.contains(" inherited ("), "{text}");
    let first = &desk.report()["findings"][0];
    assert_eq!(
        [&first["inherited"], &first["against"]["seen"], &first["shrunk_from"]],
        [&json!(true), &json!(1), &json!(null)]
    );
    assert!(desk.read("schedcheck-out/report.html").contains("badge inherited"));
    assert!(desk.read("schedcheck-out/summary.md").contains("inherited: `plan.no-slip"));
    let junit = desk.read("schedcheck-out/junit.xml");
    assert!(
        junit.contains("<skipped message=\"inherited: ")
            && !junit.contains("<failure")
            && !junit.contains("<error")
    );

    desk.line(1, &slip_campaign("--against reference --shard 2/2 --out other"));
    assert!(desk.line(2, "merge 1 other").contains("its --against is `reference "));
    assert!(desk.line(3, &format!("{SOUND} --against exec:false --out broken")).contains("--against: "));
}

#[test]
fn a_night_replays_the_last_and_names_what_healed_once() {
    let desk = Desk::new();
    desk.line(1, &slip_campaign("--fail-fast"));
    let saved = desk.read("schedcheck-out/findings/1/finding.json");
    assert!(!desk.line(1, &slip_campaign("--fail-fast")).contains("shrinking"));
    assert_eq!(
        (states(&desk.report()), &desk.report()["findings"][0]["earlier"]),
        (json!(["back"]), &json!(true))
    );

    let text = desk.line(0, SOUND);
    assert!(
        text.contains("healed: plan.no-slip: ") && text.contains("(schedcheck-out/findings/1)"),
        "{text}"
    );
    assert!(!desk.line(0, SOUND).contains("healed"));
    desk.line(1, &format!("fuzz --target {SLIP} --focus accounting --seed 1 --cases 1"));
    assert!(desk.line(0, SOUND).contains("1 healed"));
    assert_eq!((desk.saved_findings(), desk.read("schedcheck-out/findings/1/finding.json")), (1, saved));
}

#[test]
fn shards_carry_the_findings_of_another_folder_on() {
    let desk = Desk::new();
    desk.line(1, &slip_campaign("--out first"));
    for shard in [1, 2] {
        let text = desk.line(1, &slip_campaign(&format!("--from first --shard {shard}/2 --out {shard}")));
        assert!(!text.contains("shrinking"), "{text}");
    }
    desk.line(1, "merge 1 2 --out second");
    let count =
        |folder: &str| desk.json(&format!("{folder}/report.json"))["findings"].as_array().unwrap().len();
    assert!((1..=count("first")).contains(&count("second")));
    assert!(desk.path("second/findings/1/original.yaml").exists());

    desk.line(0, &slip_campaign(&format!("--from second --against {SLIP} --out third")));
    desk.line(3, &slip_campaign("--from second --time 0s --out idle"));
    assert_eq!(count("idle"), count("second"));
    desk.line(0, &format!("{SOUND} --from idle"));
    assert_eq!(states(&desk.report()), json!(vec!["healed"; count("second")]));
    assert!(desk.line(2, &format!("{SOUND} --from nowhere")).contains("nowhere: there is no such folder"));
}

#[test]
fn a_case_past_its_bound_is_saved_and_silence_ends_with_the_time() {
    let desk = Desk::new();
    let slow =
        format!("exec:while read -r line; do sleep 0.3; printf '%s\\n' \"$line\"; done | '{BINARY}' serve");
    let text =
        desk.schedcheck(3, &["fuzz", "--seed", "1", "--cases", "1", "--case-time", "1s", "--target", &slow]);
    assert!(text.contains("slow: case 0 was ended after"), "{text}");
    desk.line(0, "run schedcheck-out/slow/1/scenario.yaml");

    // Without the promise, this would take the hour.
    let silent = format!("exec:(sed -u 3q; sleep 3600) | '{BINARY}' serve");
    let text = desk.schedcheck(
        3,
        &["fuzz", "--seed", "1", "-j", "1", "--time", "3s", "--patience", "1h", "--target", &silent],
    );
    assert!(text.contains("when --time ended"), "{text}");
}

#[test]
fn bisect_names_the_first_target_and_exits_as_git_wants() {
    let desk = Desk::new();
    desk.line(1, &slip_campaign("--fail-fast"));
    let bisect =
        |code, targets: &str| desk.line(code, &format!("bisect schedcheck-out/findings/1 {targets}"));
    let text = bisect(1, &format!("reference reference:gres-leak {SLIP} reference"));
    assert!(
        text.contains(&format!("FIRST {SLIP} is the first with plan.no-slip")) && text.lines().count() == 4,
        "{text}"
    );
    assert!(bisect(0, "reference").contains("NONE"));
    assert!(bisect(125, "reference exec:false").contains("cannot tell  exec:false"));
    assert!(bisect(1, &format!("exec:false {SLIP}")).contains("unless exec:false has it"));
    desk.line(2, "bisect nowhere reference");
}

#[test]
fn a_finding_has_a_page_for_a_ticket() {
    let desk = Desk::new();
    desk.line(1, &slip_campaign("--fail-fast"));
    let page = desk.read("schedcheck-out/findings/1/ticket.md");
    for part in
        [&format!("**Version:** `{SLIP} "), "**Expected:** `", "**Observed:** `", "```yaml\nschema: 1"]
    {
        assert!(page.contains(part), "{page}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn on_slurm_that_page_has_plain_commands_and_the_log() {
    let desk = Desk::new();
    desk.line(1, "run --target slurm license-returns-once");
    let page = desk.read("schedcheck-out/findings/1/ticket.md");
    for part in [
        "`Slurm 22.05",
        "\nLicenses=cad:2\n",
        "--licenses=cad:1",
        "\nscancel 2\n",
        "SIGTERM to slurmctld",
        "## Log",
    ] {
        assert!(page.contains(part), "{part}: {page}");
    }
    assert!(!page.contains("/dev/shm") && !page.contains("SlurmdPidFile"), "{page}");
}
