//! The command line: its words, and which code each calls.

mod adapters;
mod bisect;
mod certify;
mod checks;
mod completions;
mod coverage;
#[cfg(target_os = "linux")]
mod debug;
mod decide;
mod diff;
mod doctor;
mod files;
mod foreign;
mod gate;
mod inform;
mod known;
mod logging;
mod nightly;
mod play;
mod postmortem;
mod replay;
mod reproducer;
mod schema;
mod settings;
mod site;
mod target;
mod what_if;

use std::io::{self, Write};
use std::num::NonZeroU64;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::{Args, CommandFactory, FromArgMatches, Parser};
use schedcheck::drive::Shard;
use schedcheck::{protocol, slurm};
use schedcheck_models::Focus;
use schedcheck_models::{ParseError, Seconds, Severity};
use schedcheck_reports::Verdict;

use self::inform::Listing;
use self::target::TargetSpec;

const BAD_INPUT: u8 = 2;
const EXIT_CODES: &str = "Exit codes: 0 pass, 1 a new finding, 2 bad usage or input, 3 inconclusive.";

/// Checks a batch scheduler against invariants, on a virtual clock.
#[derive(Parser)]
#[command(name = "schedcheck", version, after_help = EXIT_CODES)]
enum Command {
    /// Play scenario files or folders; with none, the built-in suite
    Run {
        /// A file, a folder, or an area or a scenario of the built-in suite
        #[arg(value_name = "PATH")]
        paths: Vec<PathBuf>,
        /// Play only the new findings that earlier runs have saved in --out
        #[arg(long, conflicts_with = "paths", requires = "target")]
        rerun: bool,
        /// Play each scenario also as each kind of twin
        #[arg(long)]
        twins: bool,
        #[command(flatten)]
        settings: settings::Settings,
        #[command(flatten)]
        shared: Shared,
        #[command(flatten)]
        no_site: site::NoSite,
    },
    /// Generate scenarios, check them, and shrink those that fail
    Fuzz {
        #[command(flatten)]
        fuzz: FuzzOptions,
        #[command(flatten)]
        night: gate::NightOptions,
        #[command(flatten)]
        settings: settings::Settings,
        #[command(flatten)]
        shared: Shared,
    },
    /// Go on shrinking saved findings from where their time ended
    Shrink {
        /// A finding's folder, such as schedcheck-out/findings/1
        #[arg(value_name = "FINDING", required = true)]
        findings: Vec<PathBuf>,
        /// How long to shrink one finding [default: 90s]
        #[arg(long, value_name = "TIME", value_parser = real_time)]
        shrink_time: Option<Duration>,
        /// Keep each a scenario that this target passes
        #[arg(long, value_name = "TARGET")]
        against: Option<TargetSpec>,
        #[command(flatten)]
        shared: Shared,
    },
    /// Play a scenario to its first violation, and open a shell in its cluster
    #[cfg(target_os = "linux")]
    Debug(debug::DebugOptions),
    /// Name the first of some targets that has a saved finding
    Bisect(bisect::BisectOptions),
    /// Play the same scenarios on two targets: what broke, what healed, and what differs
    Diff(diff::DiffOptions),
    /// Join the reports and findings of a campaign's shards
    Merge(nightly::MergeOptions),
    /// Add a saved finding to a known file
    Accept(nightly::AcceptOptions),
    /// Write a saved finding as Slurm's own files and commands, for a ticket
    Reproducer(reproducer::ReproducerOptions),
    /// Play a profile, and write a certificate with its evidence
    Certify(certify::CertifyOptions),
    /// Check a certificate's bundle, with no target
    Verify {
        bundle: PathBuf,
        /// Take only a bundle that one of these has signed: OpenSSH's allowed_signers, or a public key
        #[arg(long, value_name = "FILE")]
        signers: Option<PathBuf>,
        #[command(flatten)]
        checks: checks::CheckOptions,
    },
    /// Play a workload trace, and report wait, bounded slowdown and utilization
    Replay(replay::ReplayOptions),
    /// Judge what a production cluster recorded: its jobs, events, queue and log
    Postmortem(postmortem::PostmortemOptions),
    /// List invariants, planted faults, built-in scenarios, built-in known files or the options of Slurm
    List { what: Listing },
    /// Describe an invariant, a fault or a built-in scenario, or name the faults behind a message of Slurm's log
    Explain {
        #[arg(value_name = "NAME_OR_MESSAGE", required = true)]
        words: Vec<String>,
    },
    /// Check that this machine can run a target: boot a cluster, and run a job
    Doctor {
        /// slurm, slurm:DIR, upgrade:OLD,NEW, exec:COMMAND or reference
        #[arg(long, default_value = "slurm")]
        target: TargetSpec,
    },
    /// Speak the protocol for a target, on standard input and output
    Serve {
        #[arg(default_value = "reference")]
        target: TargetSpec,
    },
    /// Print a JSON Schema
    Schema { of: schema::Format },
    /// Print the script that completes commands and options in a shell
    Completions { shell: clap_complete::Shell },
    #[command(hide = true)]
    SlurmAdapter(slurm::Releases),
    #[command(hide = true)]
    GridengineAdapter,
    #[cfg(target_os = "linux")]
    #[command(hide = true)]
    Inside(debug::InsideOptions),
}

#[derive(Args)]
struct Shared {
    /// reference, reference:FAULT, slurm, slurm:DIR, upgrade:OLD,NEW, gridengine or exec:COMMAND
    #[arg(long, default_value = "reference")]
    target: TargetSpec,
    /// Where report.json and findings go
    #[arg(long, value_name = "DIR", default_value = "schedcheck-out")]
    out: PathBuf,
    /// Findings that do not fail the run: a file, a built-in one such as slurm-22.05, or auto for the target's own; may be repeated
    #[arg(long, value_name = "FILE")]
    known: Vec<PathBuf>,
    #[command(flatten)]
    checks: checks::CheckOptions,
    /// A site's job_submit.lua, which Slurm then runs in the sandbox
    #[arg(long, value_name = "LUA")]
    job_submit: Option<PathBuf>,
    #[command(flatten)]
    buffer_code: foreign::BufferCode,
    #[command(flatten)]
    logging: logging::Logging,
    /// How long an adapter may take over one answer, in real time [default: 2m]
    #[arg(long, value_name = "TIME", value_parser = real_time)]
    patience: Option<Duration>,
    /// How many clusters to run at once [default: the number of cores]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// Stop after the first finding that fails the run
    #[arg(long)]
    fail_fast: bool,
    #[command(flatten)]
    threshold: Threshold,
}

#[derive(Args)]
struct Threshold {
    /// The least severity that fails the run: display, books, policy, work or crash [default: display]
    #[arg(long, value_name = "SEVERITY")]
    fail_on: Option<Severity>,
}

// clap leaves the group of a struct empty once that flattens another, and `diff` asks the group.
#[derive(Args)]
#[group(args = ["seed", "cases", "time", "focus", "bytes", "shard", "shrink_time", "site"])]
struct FuzzOptions {
    /// [default: a random one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Stop after this many cases, over all shards [default: 1000, unless --time is given]
    #[arg(long, value_name = "N")]
    cases: Option<NonZeroU64>,
    /// How long to go on, in real time [default: 10m, unless --cases is given]
    #[arg(long, value_parser = real_time)]
    time: Option<Duration>,
    /// Generate cases of one area
    #[arg(long, value_name = "AREA")]
    focus: Option<Focus>,
    /// Play the one case that these bytes make, such as a crash file of the area's libFuzzer target
    #[arg(long, value_name = "FILE", requires = "focus")]
    #[arg(conflicts_with_all = ["seed", "cases", "time", "shard"])]
    bytes: Option<PathBuf>,
    /// Play only the Ith of every N cases, from 1/N to N/N
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// How long to shrink one finding [default: 90s]
    #[arg(long, value_name = "TIME", value_parser = real_time)]
    shrink_time: Option<Duration>,
    #[command(flatten)]
    site: site::SiteOptions,
}

fn real_time(text: &str) -> Result<Duration, ParseError> {
    text.parse().map(|time: Seconds| Duration::from_secs(time.min(Seconds::MAX).0))
}

/// A closed pipe, as under `head`, must not change the exit code.
fn say(text: &str) {
    io::stdout().write_all(text.as_bytes()).ok();
}

fn complain(error: impl std::fmt::Display) {
    writeln!(io::stderr(), "error: {error}").ok();
}

fn inconclusive() -> ExitCode {
    Verdict::Inconclusive.exit_code().into()
}

fn serve(target: &TargetSpec) -> ExitCode {
    let served = protocol::serve(&mut *target.new_target(), io::stdin().lock(), io::stdout().lock());
    served.map_err(complain).map_or_else(|()| inconclusive(), |()| ExitCode::SUCCESS)
}

pub fn main() -> ExitCode {
    let line = Command::command().get_matches();
    let command = Command::from_arg_matches(&line).unwrap_or_else(|error| error.exit());
    let result = files::protect_inputs(&line)
        .and_then(|()| foreign::take(&line))
        .and_then(|()| logging::take(&line))
        .and_then(|()| match command {
            Command::Run { paths, rerun, twins, settings, shared, .. } => {
                play::run(&paths, rerun, twins, &settings, &shared)
            }
            Command::Fuzz { fuzz, night, settings, shared } => play::fuzz(&fuzz, &night, &settings, &shared),
            Command::Shrink { findings, shrink_time, against, shared } => {
                play::shrink(&findings, shrink_time, against.as_ref(), &shared)
            }
            #[cfg(target_os = "linux")]
            Command::Debug(options) => debug::debug(&options),
            #[cfg(target_os = "linux")]
            Command::Inside(options) => Ok(debug::inside(&options)),
            Command::Bisect(options) => bisect::bisect(&options),
            Command::Diff(options) => diff::diff(&options),
            Command::Merge(options) => nightly::merge(&options),
            Command::Accept(options) => nightly::accept(&options),
            Command::Reproducer(options) => reproducer::reproducer(&options),
            Command::Certify(options) => certify::certify(options),
            Command::Verify { bundle, signers, checks } => {
                certify::verify(&bundle, signers.as_deref(), &checks)
            }
            Command::Replay(options) => replay::replay(&options),
            Command::Postmortem(options) => postmortem::postmortem(&options),
            Command::List { what } => inform::list(what),
            Command::Explain { words } => inform::explain(&words.join(" ")),
            Command::Doctor { target } => Ok(doctor::doctor(&target)),
            Command::Serve { target } => Ok(serve(&target)),
            Command::Schema { of } => Ok(schema::print(of)),
            Command::Completions { shell } => Ok(completions::print(shell)),
            // No thread exists yet, which entering a user namespace requires.
            Command::SlurmAdapter(releases) => Ok(slurm::adapter_main(&releases)),
            Command::GridengineAdapter => Ok(schedcheck::gridengine::adapter_main()),
        });
    result.map_err(complain).unwrap_or(BAD_INPUT.into())
}
