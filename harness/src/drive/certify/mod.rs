//! Certification. `certify` records a profile's histories and derives a bundle from them; `verify` derives it
//! again, and compares.

mod assess;
mod bundle;
mod draft;
mod profile;
mod promises;
mod record;
mod refusals;
mod secrets;
mod syllabus;
mod verify;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::time::Instant;

use schedcheck_models::Cluster;
use schedcheck_reports::{Certificate, Statement};

pub use self::assess::MOST_DECLINED;
use self::bundle::{Digests, MANIFEST};
use self::draft::Draft;
pub use self::profile::{PROFILES, Profile};
pub use self::promises::{COARSEST_RESOLUTION, SHORTEST_WINDOW};
use self::secrets::Secrets;
use self::syllabus::Syllabus;
pub use self::verify::{Claim, OtherBuild, Verified, verify};
use crate::drive::setup::Setup;
use schedcheck_models::InputError;
use schedcheck_slurm::overrides::Overrides;

/// The SHA-256 of the running program.
fn this_build() -> Option<String> {
    std::env::current_exe().and_then(fs::read).ok().map(|program| bundle::sha256(&program))
}

pub struct Application {
    pub profile: &'static Profile,
    /// Left out: the name and version that the target gives.
    pub product: Option<String>,
    pub vendor: String,
    /// As `--target` names it. The command line of `exec:` stays out of the bundle.
    pub target: String,
    /// Parameters of slurm.conf for every cluster.
    pub slurm: BTreeMap<String, String>,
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
    let Application { profile, product, vendor, target, slurm } = application;
    if let Err(bad) = Overrides::of(&Cluster { slurm: slurm.clone(), ..Cluster::default() }) {
        return Err(InputError::new(Path::new("--slurm"), bad.cause).into());
    }
    let draft = Draft::begin(root).map_err(|error| InputError::new(root, error))?;
    let (build, began) = (this_build(), Instant::now());
    let mut declared =
        (setup.new_target)().describe().map_err(|error| NoCertificate::Inconclusive(error.to_string()))?;
    let secrets = Secrets::of(&target);
    secrets.hide_in_declaration(&mut declared);
    let syllabus = Syllabus::new(profile, &declared)?;
    record::record_all(setup, &syllabus, &slurm, &secrets, &draft.path())
        .map_err(NoCertificate::Inconclusive)?;
    let statement = Statement {
        schema: Statement::SCHEMA,
        tool: env!("CARGO_PKG_VERSION").into(),
        build,
        profile: profile.name.into(),
        product: product.unwrap_or_else(|| format!("{} {}", declared.name, declared.version)),
        vendor,
        date: crate::out::date_now(),
        seconds: began.elapsed().as_secs() as u32,
        target: secrets::shown(&target),
        slurm,
        declared,
    };
    let unsaved = |error: InputError| NoCertificate::Inconclusive(error.to_string());
    let (certificate, report) = assess::assess(&syllabus, statement, &draft.path()).map_err(unsaved)?;
    let mut files = bundle::documents(&certificate, &report);
    files.insert(MANIFEST.into(), bundle::manifest(&digests_due(&certificate, &files)));
    draft.publish(&files).map_err(|error| unsaved(InputError::new(root, error)))?;
    Ok(certificate)
}

fn digests_due(certificate: &Certificate, documents: &BTreeMap<String, String>) -> Digests {
    let documents = documents.iter().map(|(path, text)| (path.clone(), bundle::sha256(text.as_bytes())));
    documents.chain(certificate.histories.clone()).collect()
}
