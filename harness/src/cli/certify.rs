//! `certify` and `verify`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use schedcheck::drive::certify::{
    self, Application, NoCertificate, OtherBuild, Profile, Signed, Signers, SigningKey, Verified, sha256,
};
use schedcheck::drive::{NewTarget, Setup};
use schedcheck::{InputError, interrupt};
use schedcheck_reports::{CAVEAT, Statement, Verdict, printable};

use super::adapters::slurm_adapter_with;
use super::checks::CheckOptions;
use super::foreign::Buffers;
use super::settings::Settings;
use super::target::TargetSpec;
use super::{complain, inconclusive, say};

const MOST_LISTED: usize = 20;

#[derive(Args)]
pub struct CertifyOptions {
    /// core, resources, accounting, datawarp, cray or bluegene
    #[arg(long)]
    profile: &'static Profile,
    /// reference, reference:FAULT, slurm, slurm:DIR, gridengine or exec:COMMAND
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
    /// The target whose faults do not count, such as stock Slurm
    #[arg(long, value_name = "TARGET", requires = "target")]
    baseline: Option<TargetSpec>,
    /// Sign the bundle with this private key of OpenSSH
    #[arg(long, value_name = "KEY")]
    sign: Option<PathBuf>,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    buffer_code: super::foreign::BufferCode,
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
    checks: CheckOptions,
    #[command(flatten)]
    no_site: super::site::NoSite,
}

/// The SHA-256 of a Slurm's main programs, and one of the list of those of all its programs and plugins.
fn binaries(target: &TargetSpec) -> BTreeMap<String, String> {
    let TargetSpec::Slurm(dir) = target else { return BTreeMap::new() };
    // The run itself reports a Slurm that does not answer.
    let listed = slurm_adapter_with(dir, &[], &["--binaries".as_ref()]).output().map(|output| output.stdout);
    let paths: Vec<PathBuf> = serde_json::from_slice(&listed.unwrap_or_default()).unwrap_or_default();
    let digest =
        |path: &PathBuf| Some((path.file_name()?.display().to_string(), sha256(&fs::read(path).ok()?)));
    let mut files: BTreeMap<String, String> = paths.iter().filter_map(digest).collect();
    let list: String = files.iter().map(|(name, digest)| format!("{digest}  {name}\n")).collect();
    let all = (Statement::BINARIES.into(), sha256(list.as_bytes()));
    files.retain(|name, _| ["slurmctld", "slurmd", "libslurmfull.so"].contains(&&**name));
    files.into_iter().chain([all]).collect()
}

/// Beside the bundle, as a shell or an adapter may print its command line on standard error.
fn log_folder(out: &Path) -> PathBuf {
    let named = if out.file_name().is_some() { out.into() } else { out.canonicalize().unwrap_or(out.into()) };
    named.with_added_extension("logs")
}

pub fn certify(options: CertifyOptions) -> Result<ExitCode, InputError> {
    let CertifyOptions {
        profile,
        target,
        out,
        product,
        vendor,
        baseline,
        sign,
        settings,
        jobs,
        known,
        patience,
        checks,
        ..
    } = options;
    if !known.is_empty() {
        say("--known is ignored: known findings waive nothing in a certificate.\n");
    }
    let (slurm, key) = (settings.checked()?, sign.as_deref().map(SigningKey::load).transpose()?);
    if matches!(target, TargetSpec::Reference(_)) && !slurm.is_empty() {
        return Err(InputError::new(
            Path::new("--slurm"),
            "the reference has no slurm.conf, so nothing of it would be certified",
        ));
    }
    let of_baseline = baseline.as_ref().and_then(|spec| binaries(spec).remove(Statement::BINARIES));
    interrupt::catch_signals();
    let style = ProgressStyle::with_template("{spinner} {pos} cases {elapsed}");
    let bar = ProgressBar::no_length().with_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()));
    let logs = log_folder(&out);
    let new_target = target.for_run(&logs, patience);
    let defaults = Setup { checks: checks.load()?.clone(), ..Setup::new(&new_target) };
    let setup = Setup { jobs: jobs.map_or(defaults.jobs, usize::from), watch: &|_| bar.inc(1), ..defaults };
    let vendor = vendor.unwrap_or_default();
    let other =
        baseline.as_ref().map(|spec| (spec.to_string(), spec.for_run_with(Buffers::Stock, &logs, patience)));
    let baseline = other.as_ref().map(|(name, new_target)| (name.clone(), new_target as NewTarget));
    let mut files = binaries(&target);
    files.extend(of_baseline.map(|digest| (Statement::BASELINE_BINARIES.into(), digest)));
    let application =
        Application { profile, product, vendor, target: target.to_string(), slurm, files, baseline, key };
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

fn signature(signed: Option<Signed>) -> String {
    match signed {
        None => "It is unsigned, so anyone could have made it.".into(),
        Some(Signed { fingerprint, principals: Some(names) }) => {
            format!(
                "It is signed with the key {fingerprint}, which --signers allows for `{}`.",
                printable(&names)
            )
        }
        Some(Signed { fingerprint, principals: None }) => {
            format!("It is signed with the key {fingerprint}, which could be anyone's: give --signers.")
        }
    }
}

pub fn verify(bundle: &Path, signers: Option<&Path>, checks: &CheckOptions) -> Result<ExitCode, InputError> {
    let signers = signers.map(Signers::load).transpose()?;
    let rejected = |reasons: &[String]| {
        (
            Verdict::Fail,
            format!("REJECTED: the bundle is changed, incomplete or unreadable.\n{}", listed(reasons)),
        )
    };
    let signed = certify::signed(bundle, signers.as_ref()).map(signature);
    let (verdict, text) = match (certify::verify_with(bundle, checks.load()?), signed) {
        (Ok(Verified::Rejected(reasons)), _) => rejected(&reasons),
        // What an edited certificate says of itself is no ground for advice.
        (Err(error), _) if !bundle.join("certificate.json").exists() => return Err(error),
        (Err(error), Ok(_)) => return Err(error),
        (_, Err(reason)) => rejected(&[reason]),
        (Ok(Verified::Consistent(certificate)), Ok(signed)) => (
            certificate.verdict,
            format!("The bundle is consistent.\n{}{signed}\n{CAVEAT}\n", certificate.text()),
        ),
        (Ok(Verified::OtherBuild(other)), Ok(signed)) => {
            (Verdict::Inconclusive, format!("{}{signed}\n", unverified(&other)))
        }
    };
    say(&text);
    Ok(verdict.exit_code().into())
}
