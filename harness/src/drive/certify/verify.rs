//! Checks a bundle against its manifest, and against what its histories call for.

use std::collections::BTreeSet;
use std::path::Path;

use schedcheck_judge::Checks;
use schedcheck_reports::{Certificate, Statement, Verdict};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::bundle::{self, Digests, HISTORIES, MANIFEST};
use super::syllabus::Syllabus;
use super::{assess, digests_due, this_build};
use crate::out::{CERTIFICATE, REPORT};
use schedcheck_models::{InputError, Violation};

pub enum Verified {
    /// Each file is what the histories call for. The profile may still not be met.
    Consistent(Box<Certificate>),
    /// With what contradicts the rest.
    Rejected(Vec<String>),
    OtherBuild(Box<OtherBuild>),
}

/// The files match the manifest and each other, but another build made them, and this one derives others.
/// That build may have had other sources, so this does not show an edit.
pub struct OtherBuild {
    pub claim: Claim,
    pub differences: Vec<String>,
    /// What this build makes of the histories, if it plays the same cases.
    pub judged: Option<Certificate>,
}

/// The part of certificate.json that no release spells otherwise.
#[derive(Deserialize)]
pub struct Claim {
    pub tool: String,
    build: Option<String>,
    pub profile: String,
    pub product: String,
    pub target: String,
    pub verdict: Verdict,
    pub shortfalls: Vec<String>,
    histories: Digests,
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

/// Needs no target. An error means that `root` is no bundle, or one of an unknown schema.
pub fn verify(root: &Path) -> Result<Verified, InputError> {
    verify_with(root, Checks::NONE)
}

/// A bundle holds no code, so the very checks with which it was made must be given again.
fn require_checks(root: &Path, checks: &Checks) -> Result<(), InputError> {
    let Ok(Statement { files, .. }) = read_json(&root.join(CERTIFICATE)) else { return Ok(()) };
    let is_check = |name: &String| name.starts_with(Violation::CUSTOM);
    let is_given =
        |(id, version): (&String, &String)| checks.rule(id).is_some_and(|rule| rule.version == *version);
    let cause = if let Some((id, version)) = files.iter().find(|own| is_check(own.0) && !is_given(*own)) {
        format!("it was made with the check {id}; give --check that file, whose SHA-256 is {version}")
    } else if let Some(rule) = checks.rules().find(|rule| !files.contains_key(&rule.id)) {
        format!("it was made without the check {}", rule.id)
    } else {
        return Ok(());
    };
    Err(InputError::new(root, cause))
}

pub fn verify_with(root: &Path, checks: &Checks) -> Result<Verified, InputError> {
    #[derive(Deserialize)]
    struct Versioned {
        schema: u32,
    }
    let path = root.join(CERTIFICATE);
    if !path.exists() && !root.join(MANIFEST).exists() {
        return Err(InputError::new(
            root,
            format!("this is no bundle: a bundle is a folder with {CERTIFICATE}"),
        ));
    }
    let found = match as_listed(root) {
        Ok(found) => found,
        Err(causes) => return Ok(Verified::Rejected(causes)),
    };
    if let Ok(Versioned { schema }) = read_json(&path)
        && schema != Statement::SCHEMA
    {
        let cause = format!("schema {schema} is unknown; this schedcheck reads schema {}", Statement::SCHEMA);
        return Err(InputError::new(&path, cause));
    }
    require_checks(root, checks)?;
    Ok(check(root, found, checks).unwrap_or_else(|error| Verified::Rejected(vec![error.to_string()])))
}

/// The files, if they are those of the manifest.
fn as_listed(root: &Path) -> Result<Digests, Vec<String>> {
    let cause = |error: InputError| vec![error.to_string()];
    let found = bundle::digests(root).map_err(cause)?;
    let unlisted = contradictions(&found, &bundle::read_manifest(root).map_err(cause)?, "the manifest");
    if unlisted.is_empty() { Ok(found) } else { Err(unlisted) }
}

fn check(root: &Path, found: Digests, checks: &Checks) -> Result<Verified, InputError> {
    let claim: Claim = read_json(&root.join(CERTIFICATE))?;
    let (judged, differences) = match derive(root, checks) {
        Ok((certificate, due)) if due == found => return Ok(Verified::Consistent(Box::new(certificate))),
        Ok((certificate, due)) => {
            (Some(certificate), contradictions(&found, &due, "the histories, judged again"))
        }
        Err(error) => (None, vec![error.to_string()]),
    };
    if claim.build.is_some() && claim.build == this_build() {
        return Ok(Verified::Rejected(differences));
    }
    Ok(match self_contradictions(root, &claim, found)? {
        none if none.is_empty() => Verified::OtherBuild(Box::new(OtherBuild { claim, differences, judged })),
        some => Verified::Rejected(some),
    })
}

/// The certificate and the files that the statement and the histories call for.
fn derive(root: &Path, checks: &Checks) -> Result<(Certificate, Digests), InputError> {
    let path = root.join(CERTIFICATE);
    let statement: Statement = read_json(&path)?;
    let profile = statement.profile.parse().map_err(|cause: String| InputError::new(&path, cause))?;
    let (certificate, report) =
        assess::assess(&Syllabus::new(&statement, profile, checks)?, statement, root)?;
    let due = digests_due(&certificate, &bundle::documents(&certificate, &report));
    Ok((certificate, due))
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, InputError> {
    serde_json::from_slice(&bundle::read(path)?).map_err(|error| InputError::new(path, error))
}

/// What no build would have written, however it plays and judges.
fn self_contradictions(root: &Path, claim: &Claim, mut found: Digests) -> Result<Vec<String>, InputError> {
    #[derive(Deserialize)]
    struct Reported {
        verdict: Verdict,
        findings: Vec<Found>,
    }
    #[derive(Deserialize)]
    struct Found {
        #[serde(default)]
        inherited: bool,
    }
    let reported: Reported = read_json(&root.join(REPORT))?;
    found.retain(|path, _| Path::new(path).starts_with(HISTORIES));
    let mut reasons = contradictions(&found, &claim.histories, CERTIFICATE);
    let is_flawless = claim.shortfalls.is_empty() && reported.findings.iter().all(|found| found.inherited);
    if claim.verdict != reported.verdict || is_flawless != (claim.verdict == Verdict::Pass) {
        reasons.push(format!(
            "the verdict of {CERTIFICATE} does not agree with its shortfalls or with {REPORT}"
        ));
    }
    Ok(reasons)
}
