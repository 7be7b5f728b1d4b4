//! Sorts the lines of the files into settings, nodes, node sets and partitions, following includes.

use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;

use schedcheck_models::{MAX_NODES, Name};

use super::notes::Notes;
use super::syntax::{File, Line, Place, Setting, lines};
use super::{Includes, MAX_BYTES, MAX_INCLUDE_DEPTH, MAX_INCLUDES, MAX_NAMED, Result, SiteError, keys};

/// Outside their own lines, these show that a backslash is missing above.
const OF_NODES_AND_PARTITIONS: [&str; 12] = [
    "CPUs",
    "RealMemory",
    "Sockets",
    "CoresPerSocket",
    "ThreadsPerCore",
    "Gres",
    "Features",
    "Nodes",
    "MaxTime",
    "Default",
    "PriorityTier",
    "State",
];
const PRIVATE_ENDINGS: [&str; 7] =
    ["Host", "Hostname", "Addr", "Machine", "Controller", "Pass", "AllocNodes"];

/// Of a key that comes twice, the last counts.
#[derive(Debug, Clone, Default)]
pub struct Settings(pub BTreeMap<&'static str, Setting>);

impl Settings {
    /// What is never taken is reported as left out. An empty value is none.
    pub fn take(&mut self, key: &str) -> Option<Setting> {
        self.0.remove(key).filter(|setting| !setting.value.is_empty())
    }

    pub fn take_flag(&mut self, key: &str) -> Result<bool> {
        self.take(key).map_or(Ok(false), |setting| setting.yes_or_no())
    }

    pub fn take_number(&mut self, key: &str, most: u64) -> Result<Option<u64>> {
        self.take(key).map(|setting| setting.number(most)).transpose()
    }
}

/// A line that declares something, with what it inherits from `DEFAULT` lines.
pub struct Record {
    pub head: Setting,
    pub settings: Settings,
}

#[derive(Default)]
pub struct Conf {
    pub settings: Settings,
    pub nodes: Vec<Record>,
    pub node_sets: Vec<Record>,
    pub partitions: Vec<Record>,
    /// The lines of gres.conf, each headed by its `Name`.
    pub gres: Vec<Record>,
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

    fn keep_hosts_private(&mut self, setting: &Setting) -> Result<()> {
        if setting.key == "Licenses" {
            let servers =
                setting.value.split('@').skip(1).filter_map(|rest| rest.split([':', '*', ',', ';']).next());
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

    /// The name of a partition, license or GRES, if it is a plain word and not also a host's.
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
            notes.overridden(&stand_in, "stands for a name that is a host's too, or is no plain word");
            Name::new(&stand_in)
        })
    }
}

pub struct Reader<'a, 'b> {
    includes: &'a mut Includes<'b>,
    notes: &'a mut Notes,
    conf: Conf,
    /// By the key that heads their lines.
    defaults: BTreeMap<&'static str, Settings>,
    /// The texts of the files that are being read, outermost first.
    open: Vec<Rc<str>>,
    included: usize,
    in_gres_conf: bool,
}

impl<'a, 'b> Reader<'a, 'b> {
    pub fn new(includes: &'a mut Includes<'b>, notes: &'a mut Notes) -> Self {
        let (conf, defaults, open) = Default::default();
        Reader { includes, notes, conf, defaults, open, included: 0, in_gres_conf: false }
    }

    pub fn read(mut self, slurm_conf: &str, gres_conf: &str) -> Result<Conf> {
        self.file(slurm_conf, File::SlurmConf)?;
        self.in_gres_conf = true;
        self.file(gres_conf, File::GresConf)?;
        for (records, key) in [(&self.conf.nodes, "NodeName"), (&self.conf.partitions, "PartitionName")] {
            if records.is_empty() {
                return Err(SiteError(format!("there is no {key} line; is this the site's slurm.conf?")));
            }
        }
        Ok(self.conf)
    }

    fn file(&mut self, text: &str, file: File) -> Result<()> {
        self.conf.spend(text.len(), &Place { file: file.clone(), line: 1 })?;
        self.open.push(text.into());
        for line in lines(text) {
            match line.include() {
                Some(path) => self.include(path, Place { file: file.clone(), line: line.number })?,
                None => self.line(&line, &file)?,
            }
        }
        self.open.pop();
        Ok(())
    }

    fn include(&mut self, path: &str, place: Place) -> Result<()> {
        self.included += 1;
        if self.included > MAX_INCLUDES {
            return Err(place.error(format_args!("there are more than {MAX_INCLUDES} includes")));
        } else if self.open.len() > MAX_INCLUDE_DEPTH {
            return Err(place.error(format_args!("includes are nested more than {MAX_INCLUDE_DEPTH} deep")));
        }
        let cluster = self.conf.settings.0.get("ClusterName").map(|name| name.value.to_ascii_lowercase());
        let uses = path.matches("%c").count();
        let cluster = cluster.or((uses == 0).then(String::new));
        let cluster =
            cluster.ok_or_else(|| place.error("the include has %c, and no ClusterName comes before it"))?;
        self.conf.spend(uses.saturating_mul(cluster.len()).min(MAX_BYTES + 1), &place)?;
        let text = (self.includes)(&path.replace("%c", &cluster)).map_err(|cause| place.error(cause))?;
        if self.open.iter().any(|open| **open == text) {
            return Err(place.error("the includes form a cycle"));
        }
        self.file(&text, File::Included(Rc::new(place)))
    }

    fn line(&mut self, line: &Line, file: &File) -> Result<()> {
        let (mut head, mut own) = (None, Settings::default());
        for pair in line.pairs(file) {
            let (key, value, place) = pair?;
            let Some(key) = keys::known(key) else {
                self.notes.unknown(&place);
                continue;
            };
            let setting = Setting { key, value: value.into(), place };
            self.conf.keep_hosts_private(&setting)?;
            let is_head = match key {
                _ if self.in_gres_conf => key == "Name",
                "NodeName" | "PartitionName" | "NodeSet" | "DownNodes" | "FrontendName" => true,
                _ => false,
            };
            if is_head && head.is_some() {
                return Err(setting.error("must begin a line; is there a backslash too many above it?"));
            } else if is_head {
                head = Some(setting);
            } else if head.is_some() || self.in_gres_conf {
                own.0.insert(key, setting);
            } else if OF_NODES_AND_PARTITIONS.contains(&key) {
                return Err(
                    setting.error("belongs to a node or a partition; is a backslash missing above it?")
                );
            } else {
                self.conf.settings.0.insert(key, setting);
            }
        }
        match head {
            Some(head) => self.record(head, own),
            None => {
                self.notes.leave_out(own, "gres.conf ");
                Ok(())
            }
        }
    }

    fn record(&mut self, head: Setting, own: Settings) -> Result<()> {
        if head.value.is_empty() {
            return Err(head.error("is empty"));
        }
        let defaults = self.defaults.entry(head.key).or_default();
        if head.is("default") && matches!(head.key, "NodeName" | "PartitionName") {
            defaults.0.extend(own.0);
            return Ok(());
        }
        let inherited = defaults.0.values().map(|setting| setting.key.len() + setting.value.len()).sum();
        self.conf.spend(inherited, &head.place)?;
        let mut settings = defaults.clone();
        settings.0.extend(own.0);
        let (records, most) = match head.key {
            "NodeName" => (&mut self.conf.nodes, MAX_NODES),
            "Name" => (&mut self.conf.gres, MAX_NODES),
            "NodeSet" => (&mut self.conf.node_sets, MAX_NAMED),
            "PartitionName" => (&mut self.conf.partitions, MAX_NAMED),
            _ => {
                self.conf.settings.0.insert(head.key, head);
                return Ok(());
            }
        };
        if records.len() == most {
            return Err(head.error(format_args!("comes on more than {most} lines")));
        }
        records.push(Record { head, settings });
        Ok(())
    }
}
