//! The `schedcheck` command.

use std::path::Path;
use std::process::ExitCode;

fn main() -> ExitCode {
    match &std::env::args_os().skip(1).collect::<Vec<_>>()[..] {
        [command, dir @ ..] if command == "slurm-adapter" => {
            schedcheck::slurm::adapter_main(dir.first().map(Path::new))
        }
        _ => ExitCode::from(2),
    }
}
