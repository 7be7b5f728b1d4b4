//! Makes the target that `--target` names, and the commands of the built-in adapters.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use schedcheck::protocol::{Remote, StderrLog};
use schedcheck::slurm::Location;
use schedcheck_models::Target;
use schedcheck_reference::Reference;

use super::foreign::{self, Buffers};
use super::target::TargetSpec;

fn this_program() -> Command {
    Command::new(std::env::current_exe().unwrap_or_else(|_| "schedcheck".into()))
}

pub fn gridengine_adapter() -> Command {
    let mut adapter = this_program();
    adapter.arg("gridengine-adapter");
    adapter
}

pub fn slurm_adapter(dir: &Location, later: &[Location]) -> Command {
    slurm_adapter_with(dir, later, &[])
}

pub fn slurm_adapter_with(dir: &Location, later: &[Location], options: &[&OsStr]) -> Command {
    adapter_of(Buffers::AsGiven, dir, later, options)
}

fn adapter_of(buffers: Buffers, dir: &Location, later: &[Location], options: &[&OsStr]) -> Command {
    let mut adapter = this_program();
    let hops = later.iter().map(|dir| format!("--upgrade-to={}", dir.clone().unwrap_or_default().display()));
    adapter.arg("slurm-adapter").args(hops).args(foreign::for_adapter(buffers)).args(options);
    adapter.args(super::logging::for_adapter()).arg("--").args(dir).envs(super::coverage::environment());
    adapter
}

impl TargetSpec {
    pub fn new_target(&self) -> Box<dyn Target> {
        self.new_target_with(Buffers::AsGiven, |remote| remote)
    }

    #[cfg(target_os = "linux")]
    pub fn with_patience(&self, patience: Duration) -> Box<dyn Target> {
        self.new_target_with(Buffers::AsGiven, |remote| remote.with_patience(patience))
    }

    /// Makes the targets of a run. Their adapters get its patience, and share one log in its output folder.
    pub fn for_run(&self, out: &Path, patience: Option<Duration>) -> impl Fn() -> Box<dyn Target> + Sync {
        self.for_run_with(Buffers::AsGiven, out, patience)
    }

    pub fn for_run_with(
        &self,
        buffers: Buffers,
        out: &Path,
        patience: Option<Duration>,
    ) -> impl Fn() -> Box<dyn Target> + Sync {
        let (log, patience) = (StderrLog::in_folder(out), patience.unwrap_or(Remote::DEFAULT_PATIENCE));
        move || self.new_target_with(buffers, |remote| remote.with_patience(patience).with_log(log.clone()))
    }

    fn new_target_with(&self, buffers: Buffers, set_up: impl Fn(Remote) -> Remote) -> Box<dyn Target> {
        let remote = |remote| Box::new(set_up(remote));
        match self.clone() {
            TargetSpec::Reference(fault) => Box::new(Reference::new(fault)),
            TargetSpec::Slurm(dir) => remote(Remote::new(move || adapter_of(buffers, &dir, &[], &[]))),
            TargetSpec::Upgrade(all) => {
                remote(Remote::new(move || adapter_of(buffers, &all[0], &all[1..], &[])))
            }
            TargetSpec::GridEngine => remote(Remote::new(gridengine_adapter)),
            TargetSpec::Exec(command) => remote(Remote::new(move || {
                let mut shell = Command::new("sh");
                shell.args(["-c", &command]);
                shell
            })),
        }
    }
}
