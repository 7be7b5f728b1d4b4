//! Checks a bundle against its manifest, and against what its histories call for.

use std::collections::BTreeSet;
use std::path::Path;

use schedcheck_reports::{Certificate, Statement, Verdict};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::bundle::{self, CERTIFICATE, Digests, HISTORIES, MANIFEST};
use super::syllabus::Syllabus;
use super::{TOOL, assess, digests_due};
use crate::out::REPORT;
use crate::yaml::InputError;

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
    let statement: Statement = read_json(path)?;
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
        Ok(Verified::Rejected(_)) | Err(_) if tool != TOOL => Ok(match self_contradictions(root, found)? {
            none if none.is_empty() => Verified::OtherRelease(tool),
            some => Verified::Rejected(some),
        }),
        derived => derived,
    }
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, InputError> {
    serde_json::from_slice(&bundle::read(path)?).map_err(|error| InputError::new(path, error))
}

/// What no release would have written, however it plays and judges.
fn self_contradictions(root: &Path, mut found: Digests) -> Result<Vec<String>, InputError> {
    #[derive(Deserialize)]
    struct Claimed {
        verdict: Verdict,
        shortfalls: Vec<IgnoredAny>,
        histories: Digests,
    }
    #[derive(Deserialize)]
    struct Reported {
        verdict: Verdict,
    }
    let (claimed, reported): (Claimed, Reported) =
        (read_json(&root.join(CERTIFICATE))?, read_json(&root.join(REPORT))?);
    found.retain(|path, _| Path::new(path).starts_with(HISTORIES));
    let mut reasons = contradictions(&found, &claimed.histories, CERTIFICATE);
    if claimed.verdict != reported.verdict
        || claimed.shortfalls.is_empty() != (claimed.verdict == Verdict::Pass)
    {
        reasons.push(format!(
            "the verdict of {CERTIFICATE} does not agree with its shortfalls or with {REPORT}"
        ));
    }
    Ok(reasons)
}
