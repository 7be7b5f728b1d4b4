//! Shards, and which of them `merge` joins.

use serde_json::json;

use super::{Desk, EXAMPLE, SLIP, slip_campaign};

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
    for key in ["verdict", "seed", "cases", "steps", "refused", "invariants", "problems"] {
        assert_eq!(merged[key], whole[key], "{key}");
    }
    assert_eq!(merged["findings"][0]["case"], whole["findings"][0]["case"]);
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
fn a_file_beside_a_finding_is_copied_whatever_it_holds() {
    let (desk, bytes) = (Desk::new(), [0, 0xff, 0xfe]);
    desk.line(1, &slip_campaign("--fail-fast --out shard"));
    std::fs::write(desk.path("shard/findings/1/core"), bytes).unwrap();
    desk.line(1, "merge shard");
    assert_eq!(desk.report()["problems"], json!([]));
    assert_eq!(std::fs::read(desk.path("schedcheck-out/findings/1/core")).unwrap(), bytes);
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
