//! Certification. `certify` records a profile's histories and derives a bundle from them; `verify` derives it
//! again, and compares.

mod assess;
mod bundle;
mod profile;
mod promises;
mod record;
mod syllabus;

use std::collections::{BTreeMap, BTreeSet};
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
use crate::drive::Setup;
use crate::out::write_whole;
use crate::slurm::overrides::Overrides;
use crate::yaml::InputError;

const TOOL: &str = env!("CARGO_PKG_VERSION");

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
    if fs::read_dir(root)?.next().is_some() {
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
    let began = Instant::now();
    let declared =
        (setup.new_target)().describe().map_err(|error| NoCertificate::Inconclusive(error.to_string()))?;
    let syllabus = Syllabus::new(profile, &declared)?;
    record::record_all(setup, &syllabus, &slurm, draft.path()).map_err(NoCertificate::Inconclusive)?;
    let statement = Statement {
        schema: Statement::SCHEMA,
        tool: TOOL.into(),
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

pub enum Verified {
    /// Each file is what the histories call for. The profile may still not be met.
    Consistent(Box<Certificate>),
    /// With what contradicts the rest.
    Rejected(Vec<String>),
    /// The files match the manifest. This release of schedcheck made them, and it plays or judges otherwise.
    OtherRelease(String),
}

/// `source` is what `due` comes from.
fn contradictions(found: &Digests, due: &Digests, source: &str) -> Vec<String> {
    let paths: BTreeSet<&String> = found.keys().chain(due.keys()).collect();
    let contradiction = |path: &String| match (found.get(path), due.get(path)) {
        (None, _) => Some(format!("{path} is missing")),
        (_, None) => Some(format!("{path} has no place in {source}")),
        (found, due) => (found != due).then(|| format!("{path} does not agree with {source}")),
    };
    paths.into_iter().filter_map(contradiction).collect()
}

/// Needs no target. An error means that `root` is no bundle.
pub fn verify(root: &Path) -> Result<Verified, InputError> {
    let path = root.join(CERTIFICATE);
    if !path.exists() && !root.join(MANIFEST).exists() {
        return Err(InputError::new(
            root,
            format!("this is no bundle: a bundle is a folder with {CERTIFICATE}"),
        ));
    }
    Ok(check(root, &path).unwrap_or_else(|error| Verified::Rejected(vec![error.to_string()])))
}

fn check(root: &Path, path: &Path) -> Result<Verified, InputError> {
    let found = bundle::digests(root)?;
    let unlisted = contradictions(&found, &bundle::read_manifest(root)?, "the manifest");
    if !unlisted.is_empty() {
        return Ok(Verified::Rejected(unlisted));
    }
    let statement: Statement =
        serde_json::from_slice(&bundle::read(path)?).map_err(|error| InputError::new(path, error))?;
    let tool = statement.tool.clone();
    let derive = || {
        if statement.schema != Statement::SCHEMA {
            return Err(InputError::new(path, format!("its schema is not {}", Statement::SCHEMA)));
        }
        let profile = statement.profile.parse().map_err(|cause: String| InputError::new(path, cause))?;
        let (certificate, report) =
            assess::assess(&Syllabus::new(profile, &statement.declared)?, statement, root)?;
        let due = digests_due(&certificate, &bundle::documents(&certificate, &report));
        Ok(match contradictions(&found, &due, "the histories, judged again") {
            none if none.is_empty() => Verified::Consistent(Box::new(certificate)),
            some => Verified::Rejected(some),
        })
    };
    match derive() {
        Ok(Verified::Rejected(_)) | Err(_) if tool != TOOL => Ok(Verified::OtherRelease(tool)),
        derived => derived,
    }
}
