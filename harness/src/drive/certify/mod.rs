//! Certification. `certify` records a profile's histories and derives a bundle from them; `verify` derives it
//! again, and compares.

mod assess;
mod baseline;
mod bundle;
mod draft;
mod flaws;
mod profile;
mod promises;
mod record;
mod refusals;
mod secrets;
mod signature;
mod syllabus;
mod verify;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::time::Instant;

use schedcheck_models::{BufferTool, Cluster, Feature};
use schedcheck_reports::{BaselineStatement, Certificate, Statement};

pub use self::assess::MOST_DECLINED;
use self::baseline::Baseline;
pub use self::bundle::sha256;
use self::bundle::{Digests, MANIFEST, SIGNATURE};
use self::draft::Draft;
pub use self::profile::{PROFILES, Profile};
pub use self::promises::{COARSEST_RESOLUTION, SHORTEST_WINDOW};
use self::record::Recorder;
use self::secrets::Secrets;
pub use self::signature::{Signed, Signers, SigningKey, signed};
use self::syllabus::Syllabus;
pub use self::verify::{Claim, OtherBuild, Verified, verify, verify_with};
use crate::drive::NewTarget;
use crate::drive::setup::Setup;
use schedcheck_models::InputError;
use schedcheck_slurm::overrides::Overrides;

/// The SHA-256 of the running program.
fn this_build() -> Option<String> {
    std::env::current_exe().and_then(fs::read).ok().map(|program| bundle::sha256(&program))
}

pub struct Application<'a> {
    pub profile: &'static Profile,
    /// Left out: the name and version that the target gives.
    pub product: Option<String>,
    pub vendor: String,
    /// As `--target` names it. The command line of `exec:` stays out of the bundle.
    pub target: String,
    /// Parameters of slurm.conf for every cluster.
    pub slurm: BTreeMap<String, String>,
    /// The SHA-256 of what is certified, by a name for each file.
    pub files: BTreeMap<String, String>,
    /// Its faults do not count. It is named as `target` is.
    pub baseline: Option<(String, NewTarget<'a>)>,
    pub key: Option<SigningKey>,
}

#[derive(Debug, thiserror::Error)]
pub enum NoCertificate {
    #[error(transparent)]
    BadInput(#[from] InputError),
    /// It says nothing about the scheduler.
    #[error("{0}")]
    Inconclusive(String),
}

/// Plays the profile, and writes its bundle into the empty or missing folder `root`, met or not.
pub fn certify(setup: &Setup, application: Application, root: &Path) -> Result<Certificate, NoCertificate> {
    let Application { profile, product, vendor, target, slurm, mut files, baseline, key } = application;
    if let Err(bad) = Overrides::of(&Cluster { slurm: slurm.clone(), ..Cluster::default() }) {
        return Err(InputError::new(Path::new("--slurm"), bad.cause).into());
    }
    let draft = Draft::begin(root).map_err(|error| InputError::new(root, error))?;
    let (build, began) = (this_build(), Instant::now());
    let secrets = Secrets::of([&*target].into_iter().chain(baseline.iter().map(|(name, _)| &**name)));
    let describe = |new_target: NewTarget, option: &str| {
        let declared = new_target().describe();
        let mut declared =
            declared.map_err(|error| NoCertificate::Inconclusive(format!("{option}{error}")))?;
        secrets.hide_in_declaration(&mut declared);
        Ok::<_, NoCertificate>(declared)
    };
    let declared = describe(setup.new_target, "")?;
    if let Some(BufferTool { name, sha256, folder_sha256, plugin, .. }) = declared.buffer_tool.clone() {
        if !profile.required().any(|feature| feature == Feature::BurstBuffer) {
            let cause = format!("profile {} never calls the tool; use datawarp or cray", profile.name);
            return Err(InputError::new(Path::new(&format!("--{}", plugin.option())), cause).into());
        }
        files.extend([(format!("the folder of {name}"), folder_sha256), (name, sha256)]);
    }
    files.extend(setup.checks.rules().map(|rule| (rule.id.clone(), rule.version.clone())));
    let other = baseline.as_ref().map(|(name, new_target)| {
        describe(*new_target, "--baseline: ")
            .map(|declared| BaselineStatement { target: secrets::shown(name), declared })
    });
    let statement = Statement {
        schema: Statement::SCHEMA,
        tool: env!("CARGO_PKG_VERSION").into(),
        build,
        profile: profile.name.into(),
        product: product.unwrap_or_else(|| format!("{} {}", declared.name, declared.version)),
        vendor,
        date: String::new(),
        seconds: 0,
        target: secrets::shown(&target),
        slurm,
        files,
        baseline: other.transpose()?,
        declared,
    };
    let syllabus = Syllabus::new(&statement, profile, &setup.checks)?;
    let baseline = Baseline::of(&syllabus, &statement).zip(baseline.map(|(_, new_target)| new_target));
    let recorder = Recorder { syllabus: &syllabus, baseline, secrets: &secrets, root: &draft.path() };
    recorder.record_all(setup).map_err(NoCertificate::Inconclusive)?;
    let statement =
        Statement { date: crate::out::date_now(), seconds: began.elapsed().as_secs() as u32, ..statement };
    let unsaved = |error: InputError| NoCertificate::Inconclusive(error.to_string());
    let (certificate, report) = assess::assess(&syllabus, statement, &draft.path()).map_err(unsaved)?;
    let mut files = bundle::documents(&certificate, &report);
    let manifest = bundle::manifest(&digests_due(&certificate, &files));
    let signature = key.map(|key| key.sign(&manifest)).transpose();
    let signature =
        signature.map_err(|error| NoCertificate::Inconclusive(format!("cannot sign: {error}")))?;
    files.extend(
        signature.map(|text| (SIGNATURE.into(), text)).into_iter().chain([(MANIFEST.into(), manifest)]),
    );
    draft.publish(&files).map_err(|error| unsaved(InputError::new(root, error)))?;
    Ok(certificate)
}

fn digests_due(certificate: &Certificate, documents: &BTreeMap<String, String>) -> Digests {
    let documents = documents.iter().map(|(path, text)| (path.clone(), bundle::sha256(text.as_bytes())));
    documents.chain(certificate.histories.clone()).collect()
}
