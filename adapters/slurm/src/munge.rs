//! A private munged, for releases that cannot sign a job's credential without one.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Command;

use super::install::{find_in, system_folders};
use super::machine::{Daemon, Machine, make_folder, write};
use super::{Outcome, failed};
use schedcheck_sandbox::namespaces::{RUN, path};

pub struct Munge(PathBuf);

impl Munge {
    pub fn find() -> Result<Munge, String> {
        find_in(&system_folders(), "munged").map(Munge).ok_or_else(|| {
            "there is no munged, without which this Slurm starts no job. On Debian: apt-get install munge"
                .into()
        })
    }

    /// The line of slurm.conf that points to it.
    pub fn setting() -> String {
        format!("AuthInfo=socket={RUN}/munge/socket\n")
    }

    pub fn start(&self, machine: &mut Machine) -> Outcome {
        make_folder("munge")?;
        // The key guards nothing: only this cluster can reach the socket.
        write("munge/key", [b'k'; 32])?;
        fs::set_permissions(path("munge/key"), Permissions::from_mode(0o600))
            .map_err(failed("hide a file"))?;
        let mut munged = Command::new(&self.0);
        // Without --force it refuses a folder above its own whose owner the namespace does not map.
        munged.env_clear().args(["--foreground", "--force", "--num-threads=1", "--group-update-time=-1"]);
        for (option, file) in
            [("socket", "socket"), ("key-file", "key"), ("pid-file", "pid"), ("seed-file", "seed")]
        {
            munged.arg(format!("--{option}={RUN}/munge/{file}"));
        }
        machine.launch(Daemon::Munge, &mut munged)?;
        machine.settle()
    }
}
