//! What the files declare, and which of their words must stay private.

use std::collections::HashSet;

use schedcheck_models::Name;

use super::limits::MAX_BYTES;
use super::notes::{Notes, STAND_IN};
use super::place::{File, Place, Result};
use super::setting::{Setting, Settings};
use super::syntax::Line;

const PRIVATE_ENDINGS: [&str; 8] =
    ["Host", "Hostname", "Addr", "Machine", "Controller", "Pass", "AllocNodes", "SwitchName"];

/// A line that declares something, with what it inherits from `DEFAULT` lines.
#[derive(Clone)]
pub struct Record {
    pub head: Setting,
    pub settings: Settings,
}

#[derive(Clone, Default)]
pub struct Conf {
    pub settings: Settings,
    pub nodes: Vec<Record>,
    pub node_sets: Vec<Record>,
    pub partitions: Vec<Record>,
    /// The lines of gres.conf, each headed by its `Name`.
    pub gres: Vec<Record>,
    /// The lines of topology.conf, if it describes a tree.
    pub switches: Vec<Record>,
    /// Every line, with the file that it belongs to and the one that it stands in.
    pub lines: Vec<(File, File, Line)>,
    /// What was not understood. It is only compared.
    pub unknown: Vec<String>,
    /// Host names and passwords, in lower case.
    private: HashSet<String>,
    bytes: usize,
}

impl Conf {
    /// Counts text that is read, or work that a short text causes.
    pub fn spend(&mut self, bytes: usize, place: &Place) -> Result<()> {
        self.bytes += bytes;
        let cause =
            || format!("with its includes, defaults and node sets, the text is over {} MiB", MAX_BYTES >> 20);
        if self.bytes > MAX_BYTES { Err(place.error(cause())) } else { Ok(()) }
    }

    pub fn keep_hosts_private(&mut self, setting: &Setting) -> Result<()> {
        if setting.key == "Licenses" {
            let servers = setting
                .value
                .split('@')
                .skip(1)
                .filter_map(|rest| rest.split([':', '=', '*', ',', ';']).next());
            servers.for_each(|server| self.keep_private(server));
        } else if PRIVATE_ENDINGS.iter().any(|ending| setting.key.ends_with(ending)) {
            setting.value.split([',', '(', ')']).for_each(|word| self.keep_private(word));
            // A password is no hostlist, and need not read as one.
            for host in setting.hostlist().iter().flat_map(|hosts| hosts.iter()) {
                self.spend(host.as_str().len(), &setting.place)?;
                self.keep_private(host.as_str());
            }
        }
        Ok(())
    }

    pub fn keep_private(&mut self, word: &str) {
        let labels = [word, word.split('.').next().unwrap_or(word)];
        self.private.extend(labels.map(str::to_ascii_lowercase));
    }

    /// The name of a partition, license, feature or GRES, if it is a plain word and not also a host's.
    pub fn public(&self, name: &str) -> Option<Name> {
        let is_plain = (1..=64).contains(&name.len())
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
        let is_public = is_plain && !self.private.contains(&name.to_ascii_lowercase());
        is_public.then(|| Name::new(name)).filter(|&name| name != Name::undefined())
    }

    /// Stand-ins hold a dot, which no name that is kept does.
    pub fn name_or(&self, name: &str, kind: &str, index: usize, notes: &mut Notes) -> Name {
        self.public(name).unwrap_or_else(|| {
            let stand_in = format!("{kind}.{}", index + 1);
            notes.overridden(&stand_in, STAND_IN);
            Name::new(&stand_in)
        })
    }
}
