//! A site's file as text.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::limits::MAX_BYTES;

/// Slurm reads bytes, so a comment in another encoding is no error.
pub fn read(file: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    File::open(file)?.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > MAX_BYTES {
        return Err(io::Error::other(format!("the file is larger than {} MiB", MAX_BYTES >> 20)));
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}
