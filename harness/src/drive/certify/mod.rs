//! Certification. `certify` records a profile's histories and derives a bundle from them; `verify` derives it
//! again, and compares.

mod assess;
mod bundle;
mod profile;
mod promises;
mod record;
mod refusals;
mod syllabus;
mod verify;

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::time::Instant;

use schedcheck_models::Cluster;
use schedcheck_reports::{Certificate, Statement};

pub use self::assess::MOST_DECLINED;
pub(crate) use self::bundle::CERTIFICATE;
use self::bundle::{Digests, HISTORIES, MANIFEST};
pub use self::profile::{PROFILES, Profile};
pub use self::promises::{COARSEST_RESOLUTION, SHORTEST_WINDOW};
use self::syllabus::Syllabus;
pub use self::verify::{Claim, OtherBuild, Verified, verify};
use crate::drive::Setup;
use crate::out::write_whole;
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
    /// As `--target` names it.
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

fn claim(root: &Path) -> io::Result<tempfile::TempDir> {
    fs::create_dir_all(root)?;
    if fs::read_dir(root)?.flatten().any(|entry| !bundle::is_foreign(entry.file_name().as_ref())) {
        let cure = "a bundle needs a folder of its own, and this one is not empty; choose another --out";
        return Err(io::Error::new(ErrorKind::DirectoryNotEmpty, cure));
    }
    tempfile::tempdir_in(root)
}

/// Plays the profile, and writes its bundle into the empty or missing folder `root`, met or not.
pub fn certify(setup: &Setup, application: Application, root: &Path) -> Result<Certificate, NoCertificate> {
    let Application { profile, product, vendor, target, slurm } = application;
    if let Err(bad) = Overrides::of(&Cluster { slurm: slurm.clone(), ..Cluster::default() }) {
        return Err(InputError::new(Path::new("--slurm"), bad.cause).into());
    }
    let draft = claim(root).map_err(|error| InputError::new(root, error))?;
    let (build, began) = (this_build(), Instant::now());
    let declared =
        (setup.new_target)().describe().map_err(|error| NoCertificate::Inconclusive(error.to_string()))?;
    let syllabus = Syllabus::new(profile, &declared)?;
    record::record_all(setup, &syllabus, &slurm, draft.path()).map_err(NoCertificate::Inconclusive)?;
    let statement = Statement {
        schema: Statement::SCHEMA,
        tool: env!("CARGO_PKG_VERSION").into(),
        build,
        profile: profile.name.into(),
        product: product.unwrap_or_else(|| format!("{} {}", declared.name, declared.version)),
        vendor,
        date: jiff::Timestamp::now().strftime("%Y-%m-%dT%H:%M:%S").to_string(),
        seconds: began.elapsed().as_secs() as u32,
        target,
        slurm,
        declared,
    };
    let unsaved = |error: InputError| NoCertificate::Inconclusive(error.to_string());
    let (certificate, report) = assess::assess(&syllabus, statement, draft.path()).map_err(unsaved)?;
    let documents = bundle::documents(&certificate, &report);
    let save = || {
        if !certificate.histories.is_empty() {
            fs::rename(draft.path().join(HISTORIES), root.join(HISTORIES))?;
        }
        for (path, text) in documents.iter().map(|(path, text)| (root.join(path), text)) {
            fs::create_dir_all(path.parent().unwrap_or(root))?;
            write_whole(&path, text)?;
        }
        write_whole(&root.join(MANIFEST), &bundle::manifest(&digests_due(&certificate, &documents)))
    };
    save().map_err(|error| unsaved(InputError::new(root, error)))?;
    Ok(certificate)
}

fn digests_due(certificate: &Certificate, documents: &BTreeMap<String, String>) -> Digests {
    let documents = documents.iter().map(|(path, text)| (path.clone(), bundle::sha256(text.as_bytes())));
    documents.chain(certificate.histories.clone()).collect()
}
