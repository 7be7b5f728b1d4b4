//! The job script, the prolog and the epilog. Each waits at a named pipe for the code with which it is to exit.

use std::fs::{self, File, Permissions};
use std::io::Write;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::PathBuf;

use schedcheck_models::{Epilog, Name, Request};

use super::files::{make_folder, write};
pub use super::programs::{EPILOG, JOB, POWER_OFF, POWER_ON, PROLOG};
use super::reproducer::journal;
use super::{Outcome, failed};
use schedcheck_sandbox::namespaces::{RUN, path};

/// By a job's number, a file that names its working folder.
const FOLDERS: &str = "folders";

const CHECKED: &str = "checked";

/// The working folder tells how the epilog and the health check go, for a job and for every task of an array.
pub fn working_folder(request: &Request) -> String {
    let epilog = match request.epilog {
        Epilog::Instant => "instant",
        Epilog::Failing => "failing",
        Epilog::Held | Epilog::Timed(_) => "held",
    };
    format!("{}/{epilog}", if request.health_check.waits() { CHECKED } else { "work" })
}

/// Tells the shim when the epilog would exit with 0 at once, so that no shell is started for that on each node.
pub fn idle_epilog() -> [(&'static str, String); 2] {
    let folder = working_folder(&Request::default());
    [
        ("SCHEDCHECK_IDLE_SCRIPT", format!("{RUN}/{EPILOG}")),
        ("SCHEDCHECK_IDLE_WITH", format!("SLURM_JOB_WORK_DIR={RUN}/{folder}")),
    ]
}

/// Whether a step is to end the job's health check.
pub fn holds_check(job_id: u32) -> bool {
    let folder = fs::read_to_string(path(format!("{FOLDERS}/{job_id}")));
    folder.is_ok_and(|folder| folder.starts_with(&format!("{RUN}/{CHECKED}/")))
}

/// For a job whose script may never run. A script notes its own, as only it knows the number of a task.
pub fn note_folder(job_id: u32, request: &Request) -> Outcome {
    write(&format!("{FOLDERS}/{job_id}"), format!("{RUN}/{}\n", working_folder(request)))
}

fn write_script(name: &str, text: &str) -> Outcome {
    write(name, format!("#!/bin/sh\n{text}"))?;
    fs::set_permissions(path(name), Permissions::from_mode(0o755)).map_err(failed("mark a script"))
}

pub fn install() -> Outcome {
    make_folder(FOLDERS)?;
    // Older releases do not tell the epilog the working folder.
    let note = format!("{RUN}/{FOLDERS}/$SLURM_JOB_ID");
    let by_folder = format!(
        "folder=$SLURM_JOB_WORK_DIR\n[ \"$folder\" ] || read folder <{note}\n\
         case $folder in */held) ;; */failing) exit 1 ;; *) exit 0 ;; esac\n"
    );
    let by_node = format!(
        "how=works\n[ ! -e {RUN}/spool/$SLURMD_NODENAME/{PROLOG} ] || read how <{RUN}/spool/$SLURMD_NODENAME/{PROLOG}\n\
         case $how in hangs) ;; fails) exit 1 ;; *) exit 0 ;; esac\n"
    );
    for stub in [POWER_OFF, POWER_ON] {
        write_script(stub, &format!("echo \"$1\" >>{RUN}/{stub}.asked\n"))?;
    }
    for (script, prelude) in [(JOB, format!("pwd -P >{note}\n")), (EPILOG, by_folder), (PROLOG, by_node)] {
        make_folder(&format!("waiting/{script}"))?;
        let pipe = format!("{RUN}/waiting/{script}/$SLURM_JOB_ID,$SLURMD_NODENAME,$$");
        // Without the subshell dash uses vfork, and never looks blocked if its child is suspended before the exec.
        let wait = "(PATH=/usr/bin:/bin; exec mkfifo \"$pipe\")\nread code <\"$pipe\"\nexit $code\n";
        write_script(script, &format!("{prelude}pipe={pipe}\n{wait}"))?;
    }
    Ok(())
}

/// A script that waits, or did until it was killed.
pub struct Waiter {
    pub job_id: u32,
    pub node: Name,
    pid: u32,
    pipe: PathBuf,
}

/// The newest come first.
pub fn waiters(script: &str) -> Outcome<Vec<Waiter>> {
    let entries = fs::read_dir(path("waiting").join(script)).map_err(failed("list the scripts"))?;
    let waiter = |entry: fs::DirEntry| {
        let name = entry.file_name();
        let [job_id, node, pid] = name.to_str()?.split(',').collect::<Vec<_>>()[..] else { return None };
        Some(Waiter {
            job_id: job_id.parse().ok()?,
            node: node.into(),
            pid: pid.parse().ok()?,
            pipe: entry.path(),
        })
    };
    let mut waiters: Vec<_> = entries.flatten().filter_map(waiter).collect();
    waiters.sort_by_key(|waiter| std::cmp::Reverse(waiter.pid));
    Ok(waiters)
}

impl Waiter {
    pub fn lives(&self) -> bool {
        PathBuf::from(format!("/proc/{}", self.pid)).exists()
    }

    /// Returns false if the script is stopped or gone.
    pub fn exit_with(&self, code: u8) -> bool {
        let pipe = File::options().write(true).custom_flags(libc::O_NONBLOCK).open(&self.pipe);
        let told = pipe.and_then(|mut pipe| pipe.write_all(format!("{code}\n").as_bytes())).is_ok();
        if told {
            journal::end_script(&self.pipe, code);
        }
        told && fs::remove_file(&self.pipe).is_ok()
    }
}
