//! Which bundles `verify` takes, which it rejects, and which it cannot judge.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use super::{BINARY, Desk, SLIP};

const HISTORY: &str = "histories/incidents/completing-node-keeps-start.json";

impl Desk {
    /// Changes a copy of the bundle `core`, recomputes its manifest, and returns what `program` says of it.
    #[track_caller]
    fn verify_copy(&self, code: i32, program: &Path, edit: impl FnOnce(&Path)) -> String {
        self.exits(0, Command::new("sh").args(["-c", "rm -rf copy && cp -r core copy"]));
        edit(&self.path("copy"));
        let sums = "cd copy && find . -type f ! -name SHA256SUMS -exec sha256sum {} + >SHA256SUMS";
        self.exits(0, Command::new("sh").args(["-c", sums]));
        self.exits(code, Command::new(program).args(["verify", "copy"]))
    }

    #[track_caller]
    fn rejects(&self, edit: impl FnOnce(&Path)) -> String {
        let text = self.verify_copy(1, BINARY.as_ref(), edit);
        assert!(text.starts_with("REJECTED") && !text.contains("manifest"), "{text}");
        text
    }
}

fn edit_json(path: &Path, edit: impl FnOnce(&mut Value)) {
    let mut value = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
    edit(&mut value);
    fs::write(path, serde_json::to_string_pretty(&value).unwrap() + "\n").unwrap();
}

fn replace(path: &Path, old: &str, new: &str) {
    let text = fs::read_to_string(path).unwrap();
    assert!(text.contains(old), "{}", path.display());
    fs::write(path, text.replace(old, new)).unwrap();
}

#[test]
fn an_edit_is_rejected_although_the_manifest_was_recomputed() {
    let desk = Desk::new();
    let hostile = "<script>$(touch pwned)</script>\n\u{1b}[31m";
    let known = ["--known", "slurm-22.05"];
    let options = ["certify", "--profile", "core", "--target", SLIP, "--out", "core", "--product", hostile];
    assert!(!desk.schedcheck(1, &[&options[..], &known].concat()).contains('\u{1b}'));
    assert!(!desk.read("core/certificate.html").contains("<script>$"));
    assert!(desk.schedcheck(1, &["verify", "core"]).starts_with("The bundle is consistent.\nNOT MET"));
    desk.schedcheck(1, &["run", "--target", SLIP, "core/findings/1/scenario.yaml"]);

    let text = desk.rejects(|bundle| {
        edit_json(&bundle.join("certificate.json"), |value| value["verdict"] = json!("pass"));
        edit_json(&bundle.join("report.json"), |value| value["verdict"] = json!("pass"));
        let page = fs::read_to_string(bundle.join("certificate.html")).unwrap();
        fs::write(bundle.join("certificate.html"), page.replace("NOT MET", "MET")).unwrap();
    });
    for file in ["certificate.json", "certificate.html", "report.json"] {
        assert!(text.contains(&format!("{file} does not agree")), "{text}");
    }

    let edit_history = |edit: fn(&mut Value)| desk.rejects(|bundle| edit_json(&bundle.join(HISTORY), edit));
    assert!(desk.rejects(|bundle| fs::remove_file(bundle.join(HISTORY)).unwrap()).contains(HISTORY));
    assert!(edit_history(|value| drop(value["exchanges"].as_array_mut().unwrap().pop())).contains(HISTORY));
    assert!(edit_history(|value| drop(value["steps"].as_array_mut().unwrap().pop())).contains(HISTORY));
    assert!(edit_history(|value| value["promises"]["planned"] = json!("none")).contains("certificate.json"));
    let swap = |bundle: &Path| {
        let campaign = bundle.join("histories/campaign");
        fs::copy(campaign.join("001.json"), campaign.join("000.json")).unwrap();
    };
    assert!(desk.rejects(swap).contains("000.json"));

    desk.write("core/histories/extra.json", "{}");
    assert!(desk.schedcheck(1, &["verify", "core"]).contains("extra.json has no place in the manifest"));
}

#[test]
fn another_build_rejects_only_what_no_build_would_write() {
    let desk = Desk::new();
    desk.line(1, &format!("certify --profile core --target {SLIP} --product ours --out core"));
    desk.exits(0, Command::new("sh").args(["-c", "cp \"$0\" other && echo >>other", BINARY]));
    let other = &desk.path("other");

    // An earlier release that differs in nothing but its number.
    let text = desk.verify_copy(1, other, |bundle| {
        edit_json(&bundle.join("certificate.json"), |value| value["tool"] = json!("0.0.1"));
        for file in ["certificate.html", "report.html", "README.txt"] {
            replace(
                &bundle.join(file),
                concat!("schedcheck ", env!("CARGO_PKG_VERSION")),
                "schedcheck 0.0.1",
            );
        }
    });
    assert!(text.starts_with("The bundle is consistent"), "{text}");

    // Sources of this version with another style sheet.
    let text = desk.verify_copy(3, other, |bundle| replace(&bundle.join("report.html"), "1rem", "2rem"));
    for part in ["another build", "- report.html", "ours does not meet profile core", "histories: NOT MET"] {
        assert!(text.starts_with("INCONCLUSIVE") && text.contains(part), "{part}: {text}");
    }

    // Sources with a feature that these lack.
    let text = desk.verify_copy(3, other, |bundle| {
        edit_json(&bundle.join("certificate.json"), |value| value["declared"]["features"][0] = json!("novel"))
    });
    assert!(text.contains("`novel`") && text.contains("ours does not meet"), "{text}");

    let text = desk.verify_copy(2, other, |bundle| {
        edit_json(&bundle.join("certificate.json"), |value| *value = json!({"schema": 2}))
    });
    assert!(text.contains("schema 2 is unknown"), "{text}");

    fs::write(desk.path("copy/certificate.json"), r#"{"schema": 3}"#).unwrap();
    assert!(desk.line(1, "verify copy").contains("does not agree with the manifest"));
    for page in ["Thumbs.db/certificate.html", "stderr/certificate.html"] {
        desk.verify_copy(1, other, |_| {});
        let path = desk.path("copy").join(page);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, "MET").unwrap();
        assert!(desk.line(1, "verify copy").contains(&format!("{page} has no place")));
    }

    let text = desk.verify_copy(1, other, |bundle| fs::remove_file(bundle.join(HISTORY)).unwrap());
    assert!(text.starts_with("REJECTED") && text.contains(&format!("{HISTORY} is missing")), "{text}");
    let text = desk.verify_copy(1, other, |bundle| {
        edit_json(&bundle.join("report.json"), |value| value["verdict"] = json!("pass"));
        edit_json(&bundle.join("certificate.json"), |value| {
            (value["verdict"], value["shortfalls"]) = (json!("pass"), json!([]))
        });
    });
    assert!(text.starts_with("REJECTED") && text.contains("the verdict of certificate.json"), "{text}");
}
