//! Finds and reads a site's files, which are often a copy on another machine.

use std::io;
use std::path::{Component, Path, PathBuf};

use schedcheck_models::{InputError, SettingChange, SiteModel};

use super::accounts::Database;
use super::as_written::AsWritten;
use super::changes;
use super::decode::read;
use super::import::{Imported, build, parse_for, sorted};
use super::notes::Notes;
use super::place::SiteError;
use super::records::Includes;
use super::release::Release;
use super::texts::Texts;
use super::thinning::Scale;

/// More than any real path has. It bounds the search for a copy.
const MOST_COMPONENTS: usize = 32;

/// Takes gres.conf and topology.conf from the same folder, if they are there, and reads all as the newest release does.
pub fn load(slurm_conf: &Path, scale: Scale) -> Result<Imported, InputError> {
    load_for(&[], slurm_conf, scale)
}

/// Reads the files as these releases do. See [`parse_for`].
pub fn load_for(releases: &[Release], slurm_conf: &Path, scale: Scale) -> Result<Imported, InputError> {
    load_with(releases, slurm_conf, scale, &Database::default())
}

/// The same, with the site's accounts.
pub fn load_with(
    releases: &[Release],
    slurm_conf: &Path,
    scale: Scale,
    database: &Database,
) -> Result<Imported, InputError> {
    with_texts(slurm_conf, |texts, includes| {
        parse_for(releases, &Texts { database: Some(database), ..*texts }, includes, scale)
    })
}

/// The settings in which an old and a new slurm.conf differ. `seen` gives what a run has of a site.
pub fn differences<T: PartialEq>(
    release: Option<Release>,
    [old, new]: [&Path; 2],
    scale: Scale,
    database: &Database,
    seen: impl Fn(&SiteModel) -> T,
) -> Result<Vec<SettingChange>, InputError> {
    let notes = || Notes::new(release.unwrap_or(Release::NEWEST));
    let conf = |file: &Path| {
        let mut conf = with_texts(file, |texts, includes| sorted(texts, includes, &mut notes()))?;
        conf.unknown.push(read_if_there(&file.with_file_name("topology.yaml"))?);
        Ok::<_, InputError>(conf)
    };
    let import = |conf| build(conf, Some(database), scale, &mut notes()).ok().map(|imported| imported.site);
    Ok(changes::between(conf(old)?, conf(new)?, import, seen))
}

/// With the cgroup.conf beside it too.
pub fn as_written(slurm_conf: &Path) -> Result<AsWritten, InputError> {
    let cgroup_conf = read_if_there(&slurm_conf.with_file_name("cgroup.conf"))?;
    with_texts(slurm_conf, |texts, includes| AsWritten::read(texts, &cgroup_conf, includes))
}

fn with_texts<T>(
    slurm_conf: &Path,
    parse: impl FnOnce(&Texts, &mut Includes) -> Result<T, SiteError>,
) -> Result<T, InputError> {
    let folder = slurm_conf.parent().unwrap_or(Path::new(""));
    let text = read(slurm_conf).map_err(|error| InputError::new(slurm_conf, error))?;
    let (gres_conf, topology_conf) = (folder.join("gres.conf"), folder.join("topology.conf"));
    let texts = Texts {
        slurm_conf: &text,
        gres_conf: &read_if_there(&gres_conf)?,
        topology_conf: &read_if_there(&topology_conf)?,
        has_topology_yaml: folder.join("topology.yaml").is_file(),
        database: None,
    };
    let own = [slurm_conf, &gres_conf, &topology_conf].map(|file| file.canonicalize().ok());
    let includes = &mut |path: &str| included(Path::new(path), folder, &own);
    parse(&texts, includes).map_err(|error| InputError::new(slurm_conf, error))
}

fn read_if_there(file: &Path) -> Result<String, InputError> {
    if file.is_file() { read(file).map_err(|error| InputError::new(file, error)) } else { Ok(String::new()) }
}

/// Where a copy of the file at an absolute path would be: under the longest ending of that path.
fn copy_of(path: &Path, folder: &Path, own: &[Option<PathBuf>]) -> Option<PathBuf> {
    let is_name = |part: &Component| matches!(part, Component::Normal(_));
    let mut names: Vec<Component> =
        path.components().rev().take_while(is_name).take(MOST_COMPONENTS).collect();
    names.reverse();
    let mut candidates = (0..names.len()).map(|first| folder.join(PathBuf::from_iter(&names[first..])));
    candidates.find(|candidate| candidate.is_file() && !own.contains(&candidate.canonicalize().ok()))
}

fn included(path: &Path, folder: &Path, own: &[Option<PathBuf>]) -> Result<String, String> {
    // Only plain files: opening a pipe or a device could wait forever.
    let named = Some(folder.join(path)).filter(|file| file.is_file());
    let copy = path.has_root().then(|| copy_of(path, folder, own)).flatten();
    let texts = named.iter().chain(&copy).map(|file| read(file)).collect::<io::Result<Vec<_>>>();
    let mut texts = texts.map_err(|error| format!("the included file cannot be read: {error}"))?;
    texts.dedup();
    match (texts.pop(), texts.is_empty()) {
        (Some(text), true) => Ok(text),
        (Some(_), false) => {
            Err("the included file is at its absolute path and beside slurm.conf too, and the two \
                                 differ; make the include a relative path, or remove the wrong file"
                .into())
        }
        (None, _) => {
            Err("the included file is not on this machine; copy it beside slurm.conf, or remove the line"
                .into())
        }
    }
}
