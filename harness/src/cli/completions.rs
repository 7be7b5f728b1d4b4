//! `completions`: prints the script with which a shell completes the commands and their options.

use std::process::ExitCode;

use clap::CommandFactory;
use clap_complete::Shell;

pub fn print(shell: Shell) -> ExitCode {
    let all = super::Command::command();
    // The generators would offer hidden commands too.
    let shown = all.get_subcommands().filter(|command| !command.is_hide_set()).cloned();
    let mut command = clap::Command::new("schedcheck").version(env!("CARGO_PKG_VERSION")).subcommands(shown);
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "schedcheck", &mut script);
    super::say(&String::from_utf8_lossy(&script));
    ExitCode::SUCCESS
}
