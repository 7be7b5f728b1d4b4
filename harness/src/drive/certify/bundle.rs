//! A bundle's files: the documents that follow from its histories, and the manifest of them all.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use schedcheck_reports::{CAVEAT, Certificate, Report, html, junit, markdown};
use sha2::{Digest, Sha256};

use crate::out::CERTIFICATE;
use crate::protocol::StderrLog;
use crate::scenario::to_yaml;
use schedcheck_models::InputError;

pub(super) const MANIFEST: &str = "SHA256SUMS";
pub(super) const SIGNATURE: &str = "SHA256SUMS.sig";
pub(super) const HISTORIES: &str = "histories";

const MOST_FILE_BYTES: u64 = 256 << 20;
const MOST_FILES: usize = 10_000;
const MOST_DEPTH: usize = 8;
/// Desktops leave these in any folder that they show.
const LITTER: [&str; 3] = [".DS_Store", "Thumbs.db", "desktop.ini"];

/// A SHA-256 for each path in a bundle.
pub(super) type Digests = BTreeMap<String, String>;

pub fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

pub(super) fn is_litter(path: &Path) -> bool {
    LITTER.iter().any(|name| path.ends_with(name))
}

/// Release 0.1.0 kept these in the bundle's folder.
fn is_log(path: &Path) -> bool {
    path.parent() == Some(Path::new(StderrLog::FOLDER))
        && path.extension().is_some_and(|ending| ending == "log")
}

pub(super) fn read(path: &Path) -> Result<Vec<u8>, InputError> {
    let read = || {
        let found = path.symlink_metadata()?;
        if !found.is_file() || found.len() > MOST_FILE_BYTES {
            return Err(io::Error::other("a bundle holds only plain files of at most 256 MiB"));
        }
        let mut bytes = Vec::new();
        File::open(path)?.read_to_end(&mut bytes).map(|_| bytes)
    };
    read().map_err(|error| InputError::new(path, error))
}

/// Of each file that is there, but the manifest and its signature. Nothing may be added to a signed bundle.
pub(super) fn digests(root: &Path) -> Result<Digests, InputError> {
    let is_signed = root.join(SIGNATURE).exists();
    let is_stray = |path: &Path| !is_signed && (is_litter(path) || is_log(path));
    let (mut digests, mut folders, mut seen) = (Digests::new(), vec![String::new()], 0);
    while let Some(folder) = folders.pop() {
        let refuse = |error| InputError::new(&root.join(&folder), error);
        for entry in fs::read_dir(root.join(&folder)).map_err(refuse)? {
            let entry = entry.map_err(refuse)?;
            let path = format!("{folder}{}", entry.file_name().display());
            seen += 1;
            if seen > MOST_FILES || folder.matches('/').count() > MOST_DEPTH {
                let limits = format!("a bundle has at most {MOST_FILES} files, {MOST_DEPTH} folders deep");
                return Err(InputError::new(root, limits));
            } else if entry.file_type().map_err(refuse)?.is_dir() {
                folders.push(path + "/");
            } else if ![MANIFEST, SIGNATURE].contains(&&*path) && !is_stray(Path::new(&path)) {
                digests.insert(path, sha256(&read(&entry.path())?));
            }
        }
    }
    Ok(digests)
}

/// As `sha256sum` writes it.
pub(super) fn manifest(digests: &Digests) -> String {
    digests.iter().map(|(path, digest)| format!("{digest}  {path}\n")).collect()
}

pub(super) fn read_manifest(root: &Path) -> Result<Digests, InputError> {
    let path = root.join(MANIFEST);
    let entry = |(index, line): (usize, &str)| match line.trim_start_matches('\u{feff}').split_once(' ') {
        Some((digest, name)) if digest.len() == 64 => {
            let name = name.trim_start_matches([' ', '*']).trim_start_matches("./");
            Ok((name.to_string(), digest.to_ascii_lowercase()))
        }
        _ => Err(InputError::new(&path, format!("line {} is not a SHA-256 and a path", index + 1))),
    };
    let bytes = read(&path)?;
    String::from_utf8_lossy(&bytes)
        .lines()
        .enumerate()
        .filter(|(_, line)| !line.trim().is_empty())
        .map(entry)
        .collect()
}

fn instructions(certificate: &Certificate) -> String {
    format!(
        "{}\nOpen certificate.html for the certificate, and report.html for the details.\n\n\
         To check this bundle, with schedcheck {} and no target:\n\n    schedcheck verify .\n\n\
         If it has {SIGNATURE}, add --signers with a file that holds the vendor's public key.\n\n{CAVEAT}\n\n\
         To play the profile again, outside this folder:\n\n    {}\n",
        certificate.text(),
        certificate.statement.tool,
        schedcheck_reports::printable(&certificate.reproduce)
    )
}

/// Each file but the histories and the manifest, by its path.
pub(super) fn documents(certificate: &Certificate, report: &Report) -> BTreeMap<String, String> {
    let json = |text: serde_json::Result<String>| text.expect("these types have only text as keys") + "\n";
    let fixed = [
        (CERTIFICATE, json(serde_json::to_string_pretty(certificate))),
        ("certificate.html", html::certificate::render(certificate)),
        ("README.txt", instructions(certificate)),
        ("report.json", json(serde_json::to_string_pretty(report))),
        ("report.html", html::render(report.into(), &certificate.statement.tool)),
        ("junit.xml", junit::render(report.into(), &certificate.statement.date)),
        ("summary.md", markdown::render(report.into())),
    ];
    let findings =
        report.findings.iter().filter_map(|found| Some((found.scenario.clone()?, to_yaml(&found.played))));
    fixed.into_iter().map(|(path, text)| (path.to_string(), text)).chain(findings).collect()
}
