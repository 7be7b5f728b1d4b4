//! `certify` and `verify`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use schedcheck::drive::Setup;
use schedcheck::drive::certify::{self, Application, NoCertificate, OtherBuild, Profile, Verified};
use schedcheck::{InputError, interrupt};
use schedcheck_reports::{CAVEAT, Verdict, printable};

use super::target::TargetSpec;
use super::{complain, inconclusive, say};

const MOST_LISTED: usize = 20;

#[derive(Args)]
pub struct CertifyOptions {
    /// core, resources, accounting, datawarp, cray or bluegene
    #[arg(long)]
    profile: &'static Profile,
    /// reference, reference:FAULT, slurm, slurm:DIR or exec:COMMAND
    #[arg(long, default_value = "reference")]
    target: TargetSpec,
    /// Where the bundle goes: a new or empty folder
    #[arg(long, value_name = "DIR", default_value = "schedcheck-out")]
    out: PathBuf,
    /// What is certified [default: the name and version that the target gives]
    #[arg(long, value_name = "TEXT", requires = "target")]
    product: Option<String>,
    /// Who supplies it
    #[arg(long, value_name = "TEXT", requires = "target")]
    vendor: Option<String>,
    /// A parameter of slurm.conf for every cluster; may be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = parameter, requires = "target")]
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

/// Beside the bundle, as a shell or an adapter may print its command line on standard error.
fn log_folder(out: &Path) -> PathBuf {
    let named = if out.file_name().is_some() { out.into() } else { out.canonicalize().unwrap_or(out.into()) };
    named.with_added_extension("logs")
}

pub fn certify(options: CertifyOptions) -> Result<ExitCode, InputError> {
    let CertifyOptions { profile, target, out, product, vendor, slurm, jobs, known, patience, .. } = options;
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
    let logs = log_folder(&out);
    let new_target = target.for_run(&logs, patience);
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

fn listed(reasons: &[String]) -> String {
    let listed = reasons.iter().take(MOST_LISTED).map(|why| format!("  - {}\n", printable(why)));
    let more = (reasons.len() > MOST_LISTED).then(|| format!("  and {} more\n", reasons.len() - MOST_LISTED));
    listed.chain(more).collect()
}

fn unverified(OtherBuild { claim, differences, judged }: &OtherBuild) -> String {
    let [tool, product, profile, target] =
        [&claim.tool, &claim.product, &claim.profile, &claim.target].map(|text| printable(text));
    let meets = if claim.verdict == Verdict::Pass { "meets" } else { "does not meet" };
    let judged =
        judged.as_ref().map(|judged| format!("As this build judges its histories: {}", judged.text()));
    format!(
        "INCONCLUSIVE: another build, of schedcheck {tool}, made this bundle. The files match the manifest, but \
         this build, of {}, does not derive them:\n{}\
         The bundle states that {product} {meets} profile {profile}, played on the target {target}.\n{}{}\
         Either the two builds play, judge or write differently, or the bundle was edited and its manifest \
         made anew. To tell which, verify it with a build from the sources that made it.\n",
        env!("CARGO_PKG_VERSION"),
        listed(differences),
        listed(&claim.shortfalls),
        judged.unwrap_or_default()
    )
}

pub fn verify(bundle: &Path) -> Result<ExitCode, InputError> {
    let (verdict, text) = match certify::verify(bundle)? {
        Verified::Consistent(certificate) => {
            (certificate.verdict, format!("The bundle is consistent.\n{}{CAVEAT}\n", certificate.text()))
        }
        Verified::Rejected(reasons) => (
            Verdict::Fail,
            format!("REJECTED: the bundle is changed, incomplete or unreadable.\n{}", listed(&reasons)),
        ),
        Verified::OtherBuild(other) => (Verdict::Inconclusive, unverified(&other)),
    };
    say(&text);
    Ok(verdict.exit_code().into())
}
