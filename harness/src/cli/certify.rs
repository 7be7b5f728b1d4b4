//! `certify` and `verify`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use schedcheck::drive::Setup;
use schedcheck::drive::certify::{self, Application, NoCertificate, Profile, Verified};
use schedcheck::protocol::Remote;
use schedcheck::{InputError, interrupt};
use schedcheck_reports::{CAVEAT, Verdict, printable};

use super::target::TargetSpec;
use super::{complain, inconclusive, say};

const MOST_LISTED: usize = 20;

#[derive(Args)]
pub struct CertifyOptions {
    /// core, accounting, datawarp, cray or bluegene
    #[arg(long)]
    profile: &'static Profile,
    /// reference, reference:FAULT, slurm, slurm:DIR or exec:COMMAND
    #[arg(long, default_value = "reference")]
    target: TargetSpec,
    /// Where the bundle goes: a new or empty folder
    #[arg(long, value_name = "DIR", default_value = "schedcheck-out")]
    out: PathBuf,
    /// What is certified [default: the name and version that the target gives]
    #[arg(long, value_name = "TEXT")]
    product: Option<String>,
    /// Who supplies it
    #[arg(long, value_name = "TEXT")]
    vendor: Option<String>,
    /// A parameter of slurm.conf for every cluster; may be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = parameter)]
    slurm: Vec<(String, String)>,
    /// How many clusters to run at once [default: the number of cores]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// How long an adapter may take over one answer, in real time [default: 2m]
    #[arg(long, value_name = "TIME", value_parser = super::real_time)]
    patience: Option<Duration>,
    /// Has no effect: known findings waive nothing here
    #[arg(long, value_name = "FILE")]
    known: Vec<PathBuf>,
    #[command(flatten)]
    no_site: super::site::NoSite,
}

fn parameter(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("write it as in slurm.conf, such as KillWait=10")?;
    Ok((key.into(), value.into()))
}

pub fn certify(options: CertifyOptions) -> Result<ExitCode, InputError> {
    let CertifyOptions { profile, target, out, product, vendor, slurm, jobs, known, patience, .. } = options;
    let patience = patience.unwrap_or(Remote::DEFAULT_PATIENCE);
    if !known.is_empty() {
        say("--known is ignored: known findings waive nothing in a certificate.\n");
    }
    let given = slurm.len();
    let slurm: BTreeMap<String, String> = slurm.into_iter().collect();
    if slurm.len() < given {
        return Err(InputError::new(
            Path::new("--slurm"),
            "a parameter is given twice; join a list's items with commas",
        ));
    }
    interrupt::catch_signals();
    let style = ProgressStyle::with_template("{spinner} {pos} cases {elapsed}");
    let bar = ProgressBar::no_length().with_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()));
    let new_target = || target.new_target_with(|remote| remote.with_patience(patience));
    let defaults = Setup::new(&new_target);
    let setup = Setup { jobs: jobs.map_or(defaults.jobs, usize::from), watch: &|_| bar.inc(1), ..defaults };
    let vendor = vendor.unwrap_or_default();
    let application = Application { profile, product, vendor, target: target.to_string(), slurm };
    let result = certify::certify(&setup, application, &out);
    bar.finish_and_clear();
    match result {
        Ok(certificate) => {
            let page = printable(&out.join("certificate.html").to_string_lossy());
            say(&format!("{}The certificate is {page}, with its bundle beside it.\n", certificate.text()));
            Ok(certificate.verdict.exit_code().into())
        }
        Err(NoCertificate::BadInput(error)) => Err(error),
        Err(NoCertificate::Inconclusive(why)) => {
            complain(why.lines().map(printable).collect::<Vec<_>>().join("\n"));
            say("INCONCLUSIVE: no bundle was made.\n");
            Ok(inconclusive())
        }
    }
}

pub fn verify(bundle: &Path) -> Result<ExitCode, InputError> {
    let (verdict, text) = match certify::verify(bundle)? {
        Verified::Consistent(certificate) => {
            (certificate.verdict, format!("The bundle is consistent.\n{}{CAVEAT}\n", certificate.text()))
        }
        Verified::Rejected(reasons) => {
            let listed = reasons.iter().take(MOST_LISTED).map(|why| format!("  - {}\n", printable(why)));
            let more =
                reasons.len().checked_sub(MOST_LISTED + 1).map(|more| format!("  and {} more\n", more + 1));
            (
                Verdict::Fail,
                format!(
                    "REJECTED: the bundle was changed, or other sources of this version made it.\n{}",
                    listed.chain(more).collect::<String>()
                ),
            )
        }
        Verified::OtherRelease(tool) => {
            let text = format!(
                "INCONCLUSIVE: the files match the manifest, but this release does not derive them from the \
                 histories. Verify the bundle with schedcheck {}, which it names as its maker.\n",
                printable(&tool)
            );
            (Verdict::Inconclusive, text)
        }
    };
    say(&text);
    Ok(verdict.exit_code().into())
}
