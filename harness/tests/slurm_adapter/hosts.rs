//! The machines and builds that users have, each imitated in namespaces or a folder of the test's own.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

/// Runs `script` as root of new namespaces, with `$0` as schedcheck. Returns all that it printed.
#[track_caller]
fn on_host(script: &str, code: i32) -> String {
    let folder = TempDir::new().unwrap();
    let mut shell = Command::new("unshare");
    shell.args([
        "--map-root-user",
        "--mount",
        "--cgroup",
        "sh",
        "-ec",
        script,
        env!("CARGO_BIN_EXE_schedcheck"),
    ]);
    let output = shell.current_dir(&folder).output().unwrap();
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert_eq!(output.status.code(), Some(code), "{text}");
    text
}

#[test]
fn it_runs_for_the_root_of_a_user_namespace_whichever_cgroups_there_are() {
    for kind in ["cgroup2", "tmpfs"] {
        let mount = format!("mount -t tmpfs none /sys/fs/cgroup; mount -rt {kind} none /sys/fs/cgroup");
        let text = on_host(&format!("{mount}; $0 doctor; $0 run --target slurm specialized-cores"), 0);
        assert!(text.contains("ok      a job with accounting") && text.contains("PASS"), "{text}");
    }
}

#[test]
fn doctor_names_the_setting_that_forbids_a_namespace() {
    for kind in ["user", "net", "pid", "mnt"] {
        let text = on_host(&format!("echo 0 >/proc/sys/user/max_{kind}_namespaces; $0 doctor"), 3);
        assert!(text.contains(&format!("user.max_{kind}_namespaces")), "{text}");
    }
}

#[test]
fn the_database_server_may_be_called_mysqld() {
    let script = "mkdir -p db/bin; cp /usr/sbin/mariadbd db/bin/mysqld; ln -s /usr/share db/share
        mount --bind /dev/null /usr/sbin/mariadbd; PATH=$PWD/db/bin:$PATH $0 doctor";
    let text = on_host(script, 0);
    assert!(text.contains("db/bin/mysqld") && text.contains("ok      a job with accounting"), "{text}");
}

/// This machine's Slurm, under a prefix and without some of its plugins.
pub fn build_without(lacked: &[&str]) -> TempDir {
    let prefix = TempDir::new().unwrap();
    let (bin, plugins) = (prefix.path().join("bin"), prefix.path().join("lib/slurm"));
    [&bin, &plugins].into_iter().for_each(|folder| fs::create_dir_all(folder).unwrap());
    for program in ["slurmd", "slurmdbd", "sbatch", "scancel", "scontrol", "sacct", "sacctmgr", "sreport"] {
        let found = ["/usr/bin", "/usr/sbin"].map(|folder| Path::new(folder).join(program));
        symlink(found.iter().find(|file| file.exists()).unwrap(), bin.join(program)).unwrap();
    }
    // The plugins are looked for beside this one, wherever a link leads.
    assert!(Command::new("cp").arg("/usr/sbin/slurmctld").arg(&bin).status().unwrap().success());
    let installed = format!("/usr/lib/{}-linux-gnu/slurm-wlm", std::env::consts::ARCH);
    for plugin in fs::read_dir(installed).unwrap().flatten() {
        if !lacked.iter().any(|name| plugin.file_name() == **name) {
            symlink(plugin.path(), plugins.join(plugin.file_name())).unwrap();
        }
    }
    prefix
}

#[test]
fn a_build_with_only_munge_tells_its_users_apart() {
    let prefix = build_without(&["auth_none.so", "cred_none.so"]);
    let target = format!("--target slurm:{}", prefix.path().display());
    let mixed = format!("--target upgrade:slurm,slurm:{}", prefix.path().display());
    let text = on_host(&format!("$0 doctor {target}; $0 run {target} fair-share; $0 doctor {mixed}"), 0);
    assert!(text.contains("auth/munge") && text.contains("ok      a job across an upgrade"), "{text}");
}

#[test]
fn doctor_is_content_only_with_a_slurm_that_runs_a_job() {
    for (lacked, code, words) in [
        (&["auth_none.so", "auth_munge.so"][..], 3, "neither auth/munge nor auth/none"),
        (&["select_cons_tres.so"], 3, "FAILED  a job on two nodes: slurmctld exited"),
        (&["proctrack_pgid.so"], 3, "FAILED  a job on two nodes: slurmd exited"),
        (&["accounting_storage_slurmdbd.so"], 3, "FAILED  a job with accounting"),
        (&["accounting_storage_mysql.so"], 0, "missing slurmdbd and MariaDB"),
        (&["burst_buffer_datawarp.so"], 0, "missing burst buffer plugin"),
    ] {
        let prefix = build_without(lacked);
        let text = on_host(&format!("$0 doctor --target slurm:{}", prefix.path().display()), code);
        assert!(text.contains(words) && !text.contains("\\n"), "{text}");
    }
}

#[test]
fn a_slurm_that_cannot_be_found_is_named_with_its_cure() {
    for command in ["doctor", "run"] {
        let text = on_host(&format!("mkdir empty; $0 {command} --target slurm:empty"), 3);
        assert!(text.contains("there is no slurmctld in bin or sbin of /"), "{text}");
        let script =
            format!("mount -t tmpfs none /run; mkdir /run/slurm; $0 {command} --target slurm:/run/slurm");
        assert!(on_host(&script, 3).contains("which the sandbox hides"));
    }
}
