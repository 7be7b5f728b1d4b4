//! The job script and the epilog. Each waits at a named pipe for the code with which it is to exit.

use std::fs::{self, File, Permissions};
use std::io::Write;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::PathBuf;

use schedcheck_models::{Epilog, Name};

use super::machine::sandbox::{RUN, path};
use super::machine::{make_folder, write};
use super::{Outcome, failed};

pub const JOB: &str = "job";
pub const EPILOG: &str = "epilog";

/// The working folder is the one thing that an epilog learns of every job and every task of an array.
pub fn working_folder(epilog: Epilog) -> &'static str {
    match epilog {
        Epilog::Instant => "work/instant",
        Epilog::Failing => "work/failing",
        Epilog::Held | Epilog::Timed(_) => "work/held",
    }
}

pub fn install() -> Outcome {
    for epilog in [Epilog::Instant, Epilog::Failing, Epilog::Held] {
        make_folder(working_folder(epilog))?;
    }
    let by_folder = "case $SLURM_JOB_WORK_DIR in */instant) exit 0 ;; */failing) exit 1 ;; esac\n";
    for (script, prelude) in [(JOB, ""), (EPILOG, by_folder)] {
        make_folder(&format!("waiting/{script}"))?;
        let pipe = format!("{RUN}/waiting/{script}/$SLURM_JOB_ID,$SLURMD_NODENAME,$$");
        let wait = "PATH=/usr/bin:/bin mkfifo \"$pipe\"\nread code <\"$pipe\"\nexit $code\n";
        write(script, format!("#!/bin/sh\n{prelude}pipe={pipe}\n{wait}"))?;
        fs::set_permissions(path(script), Permissions::from_mode(0o755)).map_err(failed("mark a script"))?;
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
    /// Returns false if the script is stopped or gone.
    pub fn exit_with(&self, code: u8) -> bool {
        let pipe = File::options().write(true).custom_flags(libc::O_NONBLOCK).open(&self.pipe);
        let told = pipe.and_then(|mut pipe| pipe.write_all(format!("{code}\n").as_bytes())).is_ok();
        told && fs::remove_file(&self.pipe).is_ok()
    }
}
