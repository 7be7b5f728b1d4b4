//! `--check`: checks of your own, for each command that judges.

use std::path::PathBuf;
use std::sync::OnceLock;

use clap::Args;
use schedcheck::InputError;
use schedcheck::check::{self, Checks};

#[derive(Args)]
pub struct CheckOptions {
    /// A check of your own, reported as custom.FILE; may be repeated
    #[arg(long = "check", value_name = "FILE.lua")]
    pub checks: Vec<PathBuf>,
    #[arg(skip)]
    loaded: OnceLock<Result<Checks, InputError>>,
}

impl CheckOptions {
    /// Reads the files only once.
    pub fn load(&self) -> Result<&Checks, InputError> {
        self.loaded.get_or_init(|| check::load(&self.checks)).as_ref().map_err(Clone::clone)
    }
}
