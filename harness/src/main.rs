//! The `schedcheck` command.

mod cli;

fn main() -> std::process::ExitCode {
    cli::main()
}
