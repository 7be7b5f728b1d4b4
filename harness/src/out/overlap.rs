//! No output may replace an input or another output, by any name or link.

use std::path::{Path, PathBuf};

use schedcheck_models::InputError;

use super::whole::{destination, is_stream};

#[derive(PartialEq)]
enum Identity {
    #[cfg(unix)]
    Inode(u64, u64),
    Path(PathBuf),
}

/// Resolves the links in as much of the path as exists.
fn resolved(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) => resolved(parent).join(name),
        _ => path.into(),
    })
}

fn identity(path: &Path) -> Option<Identity> {
    match path.metadata() {
        Ok(found) if is_stream(path) && !found.is_file() => None,
        #[cfg(unix)]
        Ok(found) => {
            use std::os::unix::fs::MetadataExt;
            Some(Identity::Inode(found.dev(), found.ino()))
        }
        _ => Some(Identity::Path(resolved(&destination(path).ok()?))),
    }
}

/// Each output comes with the option that chooses it.
pub fn refuse_overlap(inputs: &[PathBuf], outputs: &[(&str, PathBuf)]) -> Result<(), InputError> {
    let mut taken: Vec<_> = inputs.iter().map(|input| (identity(input), input, "reads")).collect();
    for (option, output) in outputs {
        let own = identity(output);
        if let Some((_, other, verb)) = taken.iter().find(|(other, ..)| own.is_some() && *other == own) {
            let other = other.display();
            let cause = format!("this would replace {other}, which the run {verb}; choose another {option}");
            return Err(InputError::new(output, cause));
        }
        taken.push((own, output, "writes"));
    }
    Ok(())
}
