//! A vendor's tool on real Slurm: the examples pass, and each faulty copy is blamed.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixListener;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

/// The option, and the example's path.
type Kind = (&'static str, &'static str);
const TOOL: Kind = ("--buffer-tool", "tool/dw_wlm_cli");
const LUA: Kind = ("--buffer-lua", "lua/burst_buffer.lua");

/// One job goes through all stages, and another's stage-in fails.
const CASE: &str = "schema: 1
cluster: {nodes: [{names: n1}], pools: [{name: flash, granularity: 1G, granules: 12}]}
steps:
  - submit: {job: a, buffer: {size: 5G}}
  - advance: 2m
  - finish: a
  - submit: {job: b, buffer: {size: 1G, stage_in: held}}
  - advance: 2m
  - end_stage: {job: b, fails: true}
";

/// A copy of an example in a folder of its own.
struct Vendor {
    folder: TempDir,
    option: &'static str,
    file: PathBuf,
}

impl Vendor {
    fn changed((option, example): Kind, from: &str, to: &str) -> Vendor {
        let (folder, file) = (TempDir::new().unwrap(), example.into());
        let text = fs::read_to_string(
            Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples/buffer").join(example),
        );
        let (vendor, text) = (Vendor { folder, option, file }, text.unwrap());
        assert!(text.contains(from), "{example} has no `{from}`");
        vendor.add(example, &text.replacen(from, to, 1));
        vendor.add("case.yaml", CASE);
        vendor
    }

    fn add(&self, name: &str, text: &str) {
        let path = self.folder.path().join(name);
        fs::create_dir_all(path.with_file_name("")).unwrap();
        fs::write(&path, text).unwrap();
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    }

    fn play(&self, line: &str) -> (Option<i32>, Value, String) {
        _ = fs::remove_dir_all(self.folder.path().join("out"));
        let mut command = Command::new(env!("CARGO_BIN_EXE_schedcheck"));
        command.args(line.split(' ')).args([
            "--target",
            "slurm",
            "--known",
            "auto",
            "--out",
            "out",
            self.option,
        ]);
        let output = command.arg(&self.file).current_dir(&self.folder).output().unwrap();
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        let report = fs::read(self.folder.path().join("out/report.json")).unwrap_or_default();
        (output.status.code(), serde_json::from_slice(&report).unwrap_or_default(), text)
    }

    /// On a busy machine, a race of Slurm's Lua plugin breaks a scenario's `expect`, which no known file can accept.
    #[track_caller]
    fn exits(&self, code: i32, line: &str) -> (Value, String) {
        let mut play = self.play(line);
        for _ in 0..3 {
            if play.0 != Some(code) && play.2.contains("== lua-cancel-leaks-buffer") {
                play = self.play(line);
            }
        }
        let (given, report, text) = play;
        assert_eq!(given, Some(code), "{text}");
        (report, text)
    }

    #[track_caller]
    fn is_blamed(&self, line: &str, symptom: &str) {
        let (report, text) = self.exits(1, line);
        let new =
            Vec::from_iter(report["findings"].as_array().unwrap().iter().filter(|own| own["known"] == false));
        assert!(new.iter().all(|finding| finding["blame"] == "tool"), "{text}");
        let finding = new.iter().find(|own| own["signature"]["symptom"] == symptom).expect(&text);
        let field = |name: &str| finding[name].as_str().unwrap();
        assert!(field("summary").contains("the buffer tool") && field("observed").contains(" -> "), "{text}");
        assert!(field("replay").contains(self.option), "{text}");
    }
}

#[test]
fn both_examples_pass_the_area_and_a_campaign() {
    for kind in [TOOL, LUA] {
        let example = Vendor::changed(kind, "", "");
        for line in ["run cray", "fuzz --focus cray --seed 1 --cases 6"] {
            let (report, text) = example.exits(0, line);
            let rows = report["invariants"].as_array().unwrap().iter();
            let of_tool = rows.filter(|row| row["id"].as_str().unwrap().starts_with("tool."));
            assert_eq!(of_tool.filter(|row| row["status"] == "passed").count(), 4, "{text}");
            assert!(report["findings"].as_array().unwrap().iter().all(|own| own["blame"] == "scheduler"));
        }
    }
}

#[test]
fn each_faulty_program_is_blamed() {
    for (from, to, symptom) in [
        (
            "$((granules * granularity))",
            "$((granules * granularity % 4294967296))",
            "a buffer is smaller than ordered",
        ),
        ("$size, \\\"units", "$((size * 2)), \\\"units", "a buffer's size changes"),
        (
            "teardown) needs_buffer",
            "teardown) [ -e data_out.$token ] || exit 0; needs_buffer",
            "a buffer is left",
        ),
        ("\"links\": {\"session\": %s}}", "\"links\": {\"session\": %s}", "an answer is malformed"),
        ("No matching session: token not found", "no such buffer", "a teardown cannot be repeated"),
        ("free - $3 / granularity", "free - 1", "free space too high"),
        ("$owner $(date", "0 $(date", "a buffer has another owner"),
        ("pre_run | post_run) ;;", "pre_run) ;; post_run) kill -SEGV $$ ;;", "a call crashes"),
        (
            "while [ $#",
            "[ $2 = job_process ] && grep -q capacity=5 $4 && exit 1\nwhile [ $#",
            "a request that fits is refused",
        ),
        ("paths) echo", "paths) exit 1; echo", "a call fails"),
        ("paths) echo", "paths) exit 0; echo", "an answer is malformed"),
        ("real_size)\n", "real_size) exit 1\n", "a call fails"),
        ("'{\"pools\": ['", "'{\"status\": \"ok\", \"pools\": ['", "an answer is malformed"),
        ("-le \"$free\"", "-le 4", "a buffer is refused beside free space"),
    ] {
        Vendor::changed(TOOL, from, to).is_blamed("run case.yaml", symptom);
    }
}

#[test]
fn each_faulty_script_is_blamed() {
    for (from, to, symptom) in [
        (
            "SUCCESS, digits(buffer.size)",
            "SUCCESS, digits(buffer.size % 2^32)",
            "a buffer is smaller than ordered",
        ),
        (
            "buffers[job_id] = nil",
            "if (buffers[job_id] or {}).stage ~= 'empty' then buffers[job_id] = nil end",
            "space is not given back",
        ),
        ("local buffers = {}", "local buffers = {} os.exit(1)", "a call crashes"),
        (".. \"]}\"", ".. \"]\"", "an answer is malformed"),
        ("buffers[job_id] = nil", "buffers[job_id].size, buffers[job_id] = 0, nil", "a call crashes"),
        (
            "buffers[job_id].stage = stage",
            "if stage == 'staged-out' then return slurm.ERROR end",
            "a call fails",
        ),
    ] {
        Vendor::changed(LUA, from, to).is_blamed("run case.yaml", symptom);
    }
}

#[test]
fn sound_scripts_of_other_styles_pass() {
    let once = "BOOKS = BOOKS or load_buffers()\nlocal function load_buffers() return BOOKS end\nlocal function save(";
    Vendor::changed(LUA, "local function save(", once).exits(0, "run case.yaml");
    let uncounted = Vendor::changed(LUA, ", \"free\": %s}", "}");
    let script = fs::read_to_string(uncounted.folder.path().join(LUA.1)).unwrap();
    let late = "buffer.stage == 'empty' and error('not yet') or slurm.SUCCESS, digits(buffer.size + 2^30)";
    uncounted.add(LUA.1, &script.replace("slurm.SUCCESS, digits(buffer.size)", late));
    let (report, text) = uncounted.exits(0, "run case.yaml");
    let is_capacity = |row: &&Value| row["id"] == "tool.capacity";
    assert_eq!(
        report["invariants"].as_array().unwrap().iter().find(is_capacity).unwrap()["applied"],
        0,
        "{text}"
    );
}

#[test]
fn a_tool_that_cannot_be_judged_is_told_why() {
    for (from, to, cause) in [
        ("while [ $#", "echo '9 flash 0 0 0' >buffer.old\nwhile [ $#", "must start with none"),
        ("[ -e pools ] || printf '%s\\n' 'flash", "printf '%s\\n' 'a@b", "has a pool `a@b`"),
        ("job_process | pre_run", "job_process) exit 1 ;; pre_run", "schedcheck-directive"),
    ] {
        assert!(Vendor::changed(TOOL, from, to).exits(3, "run case.yaml").1.contains(cause), "{to}");
    }
    assert!(
        Vendor::changed(TOOL, "", "").exits(2, "certify --profile core").1.contains("never calls the tool")
    );
}

#[test]
fn a_hang_is_blamed() {
    for (kind, from, to) in [
        (TOOL, "data_in | data_out)", "data_in | data_out) [ $token = 1 ] || sleep 1000;"),
        (TOOL, "make_buffer() {", "make_buffer() { sleep 1000"),
        (LUA, "slurm_bb_real_size(job_id)", "slurm_bb_real_size(job_id) os.execute('sleep 1000')"),
    ] {
        Vendor::changed(kind, from, to).is_blamed("run case.yaml --buffer-patience 3s", "a call hangs");
    }
}

#[test]
fn a_tool_with_fixed_pools_gets_cases_with_those() {
    let fixed = Vendor::changed(TOOL, "[ -e pools ] || printf '%s\\n' 'flash", "printf '%s\\n' 'Own-1");
    let (report, text) = fixed.exits(0, "fuzz --focus cray --seed 1 --cases 3");
    let tool = &report["target"]["buffer_tool"];
    assert!(tool["takes_pools"] == false && tool["pools"][0]["name"] == "Own-1", "{tool}");
    assert_eq!(report["unsupported_cases"], 0, "{text}");
    assert!(fixed.exits(3, "run case.yaml").1.contains("the tool has no pool flash"));
}

#[test]
fn a_tool_has_its_files_and_its_service_and_no_more() {
    let checks = r#"here=${0%/*}
[ -f "$here/lib/data" ] && [ ! -e "$here/socket" ] && ! touch "$here/new" 2>&- || fail "wrong walls"
kill -0 "$(cat service)" && grep -qs 'type=own' ../job-0 || [ $2 != setup ] || fail "no service"
while"#;
    let vendor = Vendor::changed(TOOL, "while", checks);
    vendor.add("tool/lib/data", "");
    vendor.add(
        "tool/schedcheck-service",
        "#!/bin/sh\nmkdir /tmp/lock || exit\nsleep 1000 &\necho $! >service\n",
    );
    vendor.add("tool/schedcheck-directive", "\u{feff}#DW jobdw type=own capacity={size} pool={pool}\r\n\r\n");
    let _socket = UnixListener::bind(vendor.folder.path().join("tool/socket")).unwrap();
    vendor.exits(0, "run case.yaml");
    vendor.add("tool/schedcheck-service", "#!/bin/sh\necho no licence\nexit 1\n");
    assert!(vendor.exits(3, "run case.yaml").1.contains("no licence"));
}
