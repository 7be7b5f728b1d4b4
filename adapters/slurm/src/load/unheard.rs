//! Slurm looks for each option of a list by its name, and says nothing of one that it does not look for.

use std::fs;

use schedcheck_models::{Objection, Reception};

use crate::install::Install;
use crate::site::{AsWritten, Pair};

/// The options whose names stand in none of the release's programs and plugins.
pub fn options(install: &Install, written: &AsWritten) -> Vec<Objection> {
    // Slurm puts the names of these together from parts.
    let is_list = |pair: &&Pair| {
        ["Parameters", "Params", "Param"].iter().any(|end| pair.key.ends_with(end))
            && pair.key != "SelectTypeParameters"
    };
    let mut unheard: Vec<(&Pair, &str)> = Vec::new();
    for pair in written.general().filter(is_list) {
        unheard
            .extend(pair.items().filter_map(|item| item.split(['=', ':']).next()).map(|name| (pair, name)));
    }
    for file in install.binaries() {
        if unheard.is_empty() {
            break;
        }
        let mut bytes = fs::read(file).unwrap_or_default();
        bytes.make_ascii_lowercase();
        unheard
            .retain(|(_, name)| memchr::memmem::find(&bytes, name.to_ascii_lowercase().as_bytes()).is_none());
    }
    let objection = |(pair, name): (&Pair, &str)| {
        super::objection(
            install,
            Reception::Ignored,
            &Pair { value: name.into(), ..pair.clone() },
            Vec::new(),
        )
    };
    unheard.into_iter().map(objection).collect()
}
