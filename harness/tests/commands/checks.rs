//! `--check`: a site's own rules, as invariants.

use std::fs;

use serde_json::{Value, json};

use super::Desk;

const GPUS: &str = "--check gpus-per-user.lua";
const FINDING: &str = "schedcheck-out/findings/1";
const SITE: &str =
    "SelectType=select/cons_tres\nSelectTypeParameters=CR_Core_Memory\nDefMemPerCPU=100\nGresTypes=gpu
AccountingStorageType=accounting_storage/slurmdbd\nAccountingStorageEnforce=associations,limits,qos
AccountingStorageTRES=gres/gpu\nNodeName=g[1-3] CPUs=8 RealMemory=16000 Gres=gpu:4
PartitionName=gpu Nodes=g[1-3] Default=YES\n";

fn desk() -> Desk {
    let desk = Desk::new();
    for file in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/checks")).unwrap() {
        let (path, name) = file.map(|file| (file.path(), file.file_name())).unwrap();
        let text = fs::read_to_string(path).unwrap();
        assert!(text.lines().count() < 15, "{text}");
        desk.write(name.to_str().unwrap(), &text);
    }
    desk
}

fn result(desk: &Desk, id: &str) -> Value {
    desk.report()["invariants"].as_array().unwrap().iter().find(|own| own["id"] == id).unwrap().clone()
}

fn write_case(desk: &Desk, cluster: &str, steps: &str) {
    let nodes = "nodes: [{names: 'n[1-2]', cpus: 4, memory: 8G, gres: {'gpu:a100': 3}}]";
    desk.write("case.yaml", &format!("{{schema: 1, cluster: {{{nodes}, {cluster}}}, steps: [{steps}]}}"));
}

/// The body is on line 3.
fn write_check(desk: &Desk, body: &str) {
    let text =
        format!("function check(cluster)\n  for _, job in ipairs(cluster.jobs) do\n    {body}\n  end\nend\n");
    desk.write("own.lua", &text);
}

fn a_breach_is_found_and_the_limit_cures_it(options: &str) {
    let desk = desk();
    let fuzz = |code, limit: &str| {
        let accounts = format!(
            "QOS - 'normal':Priority=0{limit}\nCluster - 'x':QOS='normal'\nParent - 'root'\nAccount - 'lab'\n\
             Parent - 'lab'\nUser - 'ann':DefaultAccount='lab'\nUser - 'bob':DefaultAccount='lab'\n"
        );
        desk.write("dump.cfg", &accounts);
        desk.line(code, &format!("fuzz {GPUS} --site slurm.conf --accounts dump.cfg --fail-fast {options}"));
    };
    desk.write("slurm.conf", SITE);
    fuzz(1, "");
    let finding = &desk.report()["findings"][0];
    assert_eq!(finding["invariant"], "custom.gpus-per-user");
    assert!(finding["steps"].as_u64() <= Some(3), "{finding}");
    assert!(finding["cluster_lines"].to_string().contains("cpus: 8"), "the site is kept whole: {finding}");

    fuzz(0, ":MaxTRESPerUser=gres/gpu=4");
    assert_eq!(result(&desk, "custom.gpus-per-user")["status"], "passed");
}

#[test]
fn the_gpu_rule_is_broken_on_the_reference_until_the_site_has_its_limit() {
    a_breach_is_found_and_the_limit_cures_it("--seed 1 --cases 200");
}

#[test]
#[cfg(target_os = "linux")]
fn the_gpu_rule_is_broken_on_slurm_until_the_site_has_its_limit() {
    a_breach_is_found_and_the_limit_cures_it("--target slurm --known auto --seed 1 --cases 2");
}

#[test]
fn a_finding_is_in_every_report_and_never_passes_without_its_check() {
    let desk = desk();
    let text = desk.line(1, &format!("fuzz {GPUS} --seed 1 --cases 50"));
    assert!(text.contains("FAILED custom.gpus-per-user") && text.contains("steps to 1"), "{text}");
    let (report, counts) = (desk.report(), result(&desk, "custom.gpus-per-user"));
    assert_eq!(report["findings"].as_array().unwrap().len(), 1);
    assert!(counts["applied"].as_u64() > counts["violated"].as_u64() && counts["status"] == "failed");
    for name in ["report.html", "junit.xml", "summary.md"] {
        assert!(desk.read(&format!("schedcheck-out/{name}")).contains("custom.gpus-per-user"), "{name}");
    }
    desk.line(
        1,
        &report["findings"][0]["replay"].as_str().unwrap().replace("schedcheck run", "run --out other"),
    );
    for (command, without) in [
        (format!("run {FINDING}/scenario.yaml --out other"), 3),
        (format!("shrink {FINDING} --out other"), 3),
        (format!("bisect {FINDING} reference"), 2),
        ("run --rerun --target reference".into(), 3),
        ("fuzz --seed 1 --cases 2".into(), 3),
    ] {
        desk.line(1, &format!("{command} {GPUS}"));
        assert!(desk.line(without, &command).contains("with --check"), "{command}");
    }
    desk.line(3, &format!("diff --against reference {FINDING}/scenario.yaml --out other"));

    desk.schedcheck(0, &["accept", FINDING, "--known", "known.yaml", "--reason", "no limit yet"]);
    let text = desk.line(0, &format!("run {FINDING}/scenario.yaml {GPUS} --known known.yaml --out other"));
    assert!(text.contains("no limit yet") && !text.contains("warning"), "{text}");
}

#[test]
fn a_wait_counts_from_when_the_job_could_have_started() {
    let desk = desk();
    let wide = "submit: {job: a, nodes: 2, exclusive: true, limit: 4d, runtime: 50h}";
    for (steps, observed) in [
        ("submit: {job: b}, advance: 47h", None),
        ("submit: {job: b}, advance: 49h", Some("2.0 days")),
        ("submit: {job: b}, advance: 72h", Some("2.1 days")),
        ("submit: {job: b, begin: 3h}, advance: 72h", None),
        ("submit: {job: b, hold: true}, advance: 3h, release: b, advance: 72h", None),
        ("submit: {job: b, dependency: 'afterany:a'}, advance: 72h", None),
        ("submit: {job: b, dependency: 'after:a'}, advance: 72h", Some("2.1 days")),
    ] {
        write_case(&desk, "", &format!("{wide}, {steps}"));
        desk.line(observed.is_some().into(), "run case.yaml --check no-long-wait.lua");
        let finding = &desk.report()["findings"][0];
        assert_eq!(finding["observed"], json!(observed.map(|days| format!("it has waited for {days}"))));
        assert_eq!(result(&desk, "custom.no-long-wait")["violated"], u64::from(observed.is_some()));
    }
    desk.line(0, "run case.yaml --check debug-starts-soon.lua");
    assert_eq!(result(&desk, "custom.debug-starts-soon")["status"], "not-exercised");
    for (minutes, code) in [(5, 0), (6, 1)] {
        write_case(
            &desk,
            "partitions: [{name: debug}]",
            &format!("{wide}, submit: {{job: b}}, advance: {minutes}m"),
        );
        desk.line(code, "run case.yaml --check debug-starts-soon.lua");
    }
    desk.line(0, "run case.yaml --check debug-starts-soon.lua --fail-on work");
    assert!(
        desk.line(3, "fuzz --cases 5 --seed 1 --out other --check debug-starts-soon.lua")
            .contains("never applied")
    );
}

#[test]
fn a_check_sees_jobs_nodes_and_reservations_as_they_are_now() {
    let desk = desk();
    let steps = "submit: {job: a, nodes: 2, cpus: 2, memory: 1G, gres: {gpu: 1}}, \
                 reserve: {name: r, nodes: n2, start: 2h, duration: 1h}, advance: 1m, finish: a";
    write_case(&desk, "users: ann", steps);
    write_check(
        &desk,
        "local node, kept = cluster.nodes[2], cluster.reservations[1] or {nodes = {}}
         seen = (job.state == 'running' and cluster.now == 0 and not kept.name) and '' or seen
         seen = seen .. table.concat({cluster.now, #cluster.running, job.user, job.state, job.cpus, job.memory, job.gpus,
           node.name, node.gpus, node.used_cpus, kept.nodes[1] or '-', kept.end_time or '-'}, ' ') .. ';'
         expect(job.state == 'running', node, seen)",
    );
    desk.line(1, "run case.yaml --check own.lua");
    let finding = &desk.report()["findings"][0];
    assert_eq!(finding["subjects"], json!([{"node": "n2"}]));
    assert_eq!(
        finding["observed"],
        "0 1 ann running 4 2048 2 n2 3 2 - -;0 1 ann running 4 2048 2 n2 3 2 n2 10800;\
         60 1 ann running 4 2048 2 n2 3 2 n2 10800;60 0 ann completed 4 2048 2 n2 3 0 n2 10800;"
    );
}

#[test]
fn everyday_searches_and_lists_are_within_the_limits() {
    let desk = desk();
    write_case(&desk, "", "submit: {job: a}");
    write_check(
        &desk,
        "local all = {3, 1}
         table.insert(all, 2) table.insert(all, 1, 5) table.sort(all) table.remove(all, 1) table.remove(all)
         expect(table.concat(all) == '23')
         table.sort(all, function(a, b) return a > b end)
         expect(table.concat(all) == '32')
         for _ = 1, 1000 do
           expect(('big-batch-of-a-large-lab-b12'):match('^big%-batch%-[a-z0-9_-]+%-b[0-9]+$'), job)
           expect(('2020-01-01 10:00:00'):find('^(%d+)%-(%d+)%-(%d+) (%d+):(%d+):(%d+)$') == 1)
           expect(not ('x'):rep(400):find('a-b-c-d-e-f-g', 1, true))
         end",
    );
    desk.line(0, "run case.yaml --check own.lua");
    assert_eq!(result(&desk, "custom.own")["applied"], 3002);
}

#[test]
fn each_case_begins_with_fresh_globals() {
    let desk = desk();
    desk.write(
        "own.lua",
        "last = 0\nfunction check(cluster) expect(cluster.now >= last) last = cluster.now end",
    );
    desk.line(0, "fuzz --check own.lua --seed 1 --cases 10 -j 1");
}

#[test]
fn an_error_names_its_line_and_is_never_a_pass() {
    let desk = desk();
    write_case(&desk, "", "submit: {job: a}");
    for (body, cause) in [
        ("while true do end", "100 million instructions"),
        ("string.find(('a'):rep(5000), '.-.-.-.-b')", "could take too long"),
        ("string.match(('['):rep(5000), '%b[].-.-.-.-[b]')", "could take too long"),
        (
            "local all = {} for power = 60, 0, -1 do all[1 << power] = 1 end all[3] = 1 table.insert(all, 1, 0)",
            "100 million",
        ),
        (
            "local text, all = ('x'):rep(9e6), {} for place = 1, 1e5 do all[place] = text end table.sort(all)",
            "5 s of CPU",
        ),
        ("pcall(error)", "no `pcall`"),
        ("expect(job, job.cpus > 9)", "the condition first"),
        ("expect('it is wide', job.cpus > 9)", "the condition first"),
        ("local text = 'x' while true do text = text .. text end", "64 MiB"),
        ("local all = {} while true do all[#all + 1] = {} end", "64 MiB"),
        ("io.open('made', 'w')", "no `io`"),
        ("os.remove('case.yaml')", "no `os`"),
        ("require('site')", "no `require`"),
        ("expect(job.usr ~= 'ann')", "did you mean `user`?"),
        ("expect(#cluster.job < 9)", "did you mean `jobs`?"),
        ("expect(job.limit < HOURS)", "did you mean `HOUR`?"),
        ("expect(job.account .. '' ~= '')", "nil value"),
        ("job.user = 'ann'", "cannot set `user`"),
    ] {
        write_check(&desk, body);
        let text = desk.line(3, "run case.yaml --check own.lua");
        assert!(text.contains("own.lua:3: ") && text.contains(cause), "{text}");
    }
    assert!(!desk.path("made").exists());
    for command in ["fuzz --seed 1", "diff --against reference", "certify --profile core --out bundle"] {
        assert!(desk.line(3, &format!("{command} --check own.lua")).contains("own.lua:3: "), "{command}");
    }
    write_check(&desk, "expect(true) assert(cluster.now < HOUR)");
    desk.line(3, "fuzz --seed 1 --check own.lua");
    assert_eq!(result(&desk, "custom.own")["status"], "inconclusive");
    write_check(&desk, "return job.cpus < 4");
    assert!(desk.line(3, "run case.yaml --check own.lua").contains("with `expect`"));
    for (text, cause) in [
        ("\nx = = 1", "own.lua:2: "),
        ("\nwhile true do end", "own.lua:2: "),
        (
            "function check(all)\nexpect(all.jobs[1].state ~= 'FAILED') end",
            "own.lua:2: no job or node has the state `FAILED`; did you mean `failed`?",
        ),
        ("local function check() end", "no `function check(cluster)`"),
        (
            "function check() end\nseverity = 'wrok'",
            "own.lua:2: `wrok` is not a severity: did you mean `work`?",
        ),
    ] {
        desk.write("own.lua", text);
        assert!(desk.line(2, "run --check own.lua").contains(cause), "{text}");
    }
}

#[test]
fn replay_diff_and_certify_take_a_check() {
    let desk = desk();
    write_check(&desk, "expect(job.waited == 0, job)");
    desk.write(
        "trace.swf",
        "1 0 0 100 2 -1 -1 2 100 -1 1 1 1 1 1 1 -1 -1\n2 10 0 100 2 -1 -1 2 100 -1 1 1 1 1 1 1 -1 -1\n",
    );
    desk.line(0, "replay trace.swf --procs 4 --check own.lua");
    assert!(desk.line(1, "replay trace.swf --procs 2 --check own.lua").contains("FAILED custom.own"));

    write_case(&desk, "", "submit: {job: a}");
    desk.line(0, "diff --against reference case.yaml --check own.lua");
    assert_eq!(result(&desk, "custom.own")["applied"], 1);

    desk.write("sound.lua", "function check(cluster) expect(cluster.now >= 0) end");
    desk.line(0, "certify --profile core --out bundle --check sound.lua");
    assert!(desk.read("bundle/certificate.html").contains("custom.sound"));
    assert!(desk.line(2, "verify bundle").contains("custom.sound"));
    desk.line(0, "verify bundle --check sound.lua");
    desk.write("sound.lua", "function check(cluster) expect(true) end");
    desk.line(2, "verify bundle --check sound.lua");
    assert!(
        desk.line(1, "certify --profile core --out failed --check own.lua")
            .contains("custom.own is violated")
    );
}
