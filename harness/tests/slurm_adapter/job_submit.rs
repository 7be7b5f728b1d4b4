//! A site's job_submit.lua: it runs only when the option names it, and harms nothing.

use std::fs;
use std::io::ErrorKind;
use std::net::TcpListener;
use std::os::unix::net::UnixListener;
use std::process::Command;

use tempfile::TempDir;

const CLUSTER: &str = "schema: 1
cluster: {nodes: [{names: 'n[0-1]', cpus: 2}], partitions: [{name: a, nodes: n0}, {name: high-Mem, nodes: n1}]}
steps:
  - submit: {job: j}
";

/// Plays the steps under a script whose submit hook has this body.
#[track_caller]
fn run(folder: &TempDir, body: &str, steps: &str, code: i32) -> String {
    let hooks = format!(
        "function slurm_job_submit(job)\n{body}\nreturn 0 end\nfunction slurm_job_modify() return 0 end"
    );
    fs::write(folder.path().join("job_submit.lua"), hooks).unwrap();
    fs::write(folder.path().join("case.yaml"), format!("{CLUSTER}{steps}")).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_schedcheck"));
    command.args(["run", "case.yaml", "--target", "slurm", "--job-submit", "job_submit.lua"]);
    let output = command.current_dir(folder).output().unwrap();
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert_eq!(output.status.code(), Some(code), "{text}");
    text
}

#[test]
fn what_a_script_changes_or_refuses_is_no_finding() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("rules.lua"), "return {big = 'high-Mem'}").unwrap();
    let body = "if job.cpus_per_task == 2 then slurm.log_user('too wide') return slurm.ERROR end
        job.partition, job.time_limit = dofile('/etc/slurm/rules.lua').big, require('rules').big and 5";
    let steps =
        "  - expect: {job: j, state: running, nodes: n1}\n  - submit: {job: k, cpus: 2}\n  - advance: 10m
  - expect: {job: j, state: timeout}\n";
    let text = run(&folder, body, steps, 0);
    assert!(text.contains("too wide"), "{text}");
}

#[test]
fn a_finding_is_replayed_with_the_script() {
    let text =
        run(&TempDir::new().unwrap(), "job.partition = 'high-Mem'", "  - expect: {job: j, nodes: n0}\n", 1);
    assert!(text.contains("--job-submit job_submit.lua"), "{text}");
}

#[test]
fn a_script_that_writes_to_the_host_writes_nothing() {
    let folder = TempDir::new().unwrap();
    let (file, kept) = (folder.path().join("written"), folder.path().join("case.yaml"));
    let body =
        format!("os.remove({kept:?}) os.execute('touch ' .. {file:?})\nassert(io.open({file:?}, 'w'))");
    let text = run(&folder, &body, "", 3);
    assert!(
        text.contains("job_submit.lua:3: ") && text.contains("line 3 of job_submit.lua writes to"),
        "{text}"
    );
    assert!(kept.exists() && !file.exists());
}

#[test]
fn only_the_sandboxs_own_memory_can_be_written() {
    let body = "for line in io.lines('/proc/self/mounts') do
        assert(line:find(' ro[, ]') or line:find('^tmpfs /tmp ') or line:find('^tmpfs /dev/shm ') or line:find('^tmpfs /etc/'), line) end";
    run(&TempDir::new().unwrap(), body, "  - expect: {job: j, state: running}\n", 0);
}

#[test]
fn a_script_that_opens_a_socket_reaches_none() {
    let folder = TempDir::new().unwrap();
    let (tcp, path) = (TcpListener::bind("127.0.0.1:0").unwrap(), folder.path().join("socket"));
    let (port, _unix) = (tcp.local_addr().unwrap().port(), UnixListener::bind(&path).unwrap());
    let body = format!(
        "os.execute('bash -c \"echo >/dev/tcp/127.0.0.1/{port}\"')
        assert(io.popen('test -S ' .. {path:?} .. ' && echo seen'):read('*a') == '')"
    );
    let text = run(&folder, &body, "", 0);
    assert!(
        text.contains("line 2 of job_submit.lua runs a program, in a sandbox without the network"),
        "{text}"
    );
    tcp.set_nonblocking(true).unwrap();
    assert_eq!(tcp.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
    let text = run(&folder, "pcall(require, 'socket')", "", 0);
    assert!(text.contains("asks for the network"), "{text}");
}

#[test]
fn a_script_that_never_returns_is_no_fault_of_slurm() {
    let text = run(&TempDir::new().unwrap(), "while true do end", "", 3);
    assert!(text.contains("the script of --job-submit does not return"), "{text}");
}

#[test]
fn a_script_that_does_not_load_gets_its_line() {
    let text = run(&TempDir::new().unwrap(), "if then", "", 3);
    assert!(text.contains("the script of --job-submit fails: job_submit.lua:2:"), "{text}");
}

#[test]
fn only_slurm_takes_a_script() {
    let words = ["run", "--job-submit", "job_submit.lua"];
    let output = Command::new(env!("CARGO_BIN_EXE_schedcheck")).args(words).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("`reference` is no Slurm"));
}

#[test]
fn what_a_script_misses_is_listed_and_its_commands_are_not_quoted() {
    let body = "loadfile('/absent/rules.lua') pcall(require, 'helpers') pcall(io.lines, '/absent/users')
        os.execute('A=1 PASSWORD=canary true')";
    let text = run(&TempDir::new().unwrap(), body, "", 0);
    for deed in ["reads /absent/rules.lua", "asks for the module helpers", "reads /absent/users"] {
        assert!(text.contains(&format!("line 2 of job_submit.lua {deed}")), "{deed}: {text}");
    }
    assert!(!text.contains("canary"), "{text}");
}
