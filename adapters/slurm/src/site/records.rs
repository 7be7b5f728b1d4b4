//! Sorts the lines of the files into settings, nodes, node sets, partitions and switches, following includes.

use std::collections::BTreeMap;
use std::rc::Rc;

use schedcheck_models::MAX_NODES;

use super::conf::{Conf, Record};
use super::keys;
use super::limits::{MAX_BYTES, MAX_INCLUDE_DEPTH, MAX_INCLUDES, MAX_NAMED, MAX_SWITCHES};
use super::notes::Notes;
use super::place::{File, Place, Result, SiteError};
use super::release::NEW_KEYS;
use super::setting::{Setting, Settings};
use super::switches;
use super::syntax::{Line, lines};
use super::texts::Texts;

/// Gives the text of the file that an `Include` line names, or a cause that does not hold the name.
pub type Includes<'a> = dyn FnMut(&str) -> std::result::Result<String, String> + 'a;

/// Outside their own lines, these show that a backslash is missing above.
const OF_NODES_AND_PARTITIONS: [&str; 18] = [
    "CPUs",
    "Procs",
    "Feature",
    "Shared",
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
    "Weight",
    "GraceTime",
    "TRESBillingWeights",
];

pub struct Reader<'a, 'b> {
    includes: &'a mut Includes<'b>,
    notes: &'a mut Notes,
    conf: Conf,
    /// By the key that heads their lines.
    defaults: BTreeMap<&'static str, Settings>,
    /// The texts of the files that are being read, outermost first.
    open: Vec<Rc<str>>,
    included: usize,
    /// The one of the three files that is being read, itself or through includes.
    outermost: File,
}

impl<'a, 'b> Reader<'a, 'b> {
    pub fn new(includes: &'a mut Includes<'b>, notes: &'a mut Notes) -> Self {
        let (conf, defaults, open) = Default::default();
        Reader { includes, notes, conf, defaults, open, included: 0, outermost: File::SlurmConf }
    }

    pub fn read(mut self, texts: &Texts) -> Result<Conf> {
        self.outer_file(texts.slurm_conf, File::SlurmConf)?;
        self.outer_file(texts.gres_conf, File::GresConf)?;
        if switches::is_tree(&self.conf.settings) {
            self.outer_file(texts.topology_conf, File::TopologyConf)?;
        }
        if let Some(most) = self.conf.settings.0.get("MaxNodeCount").filter(|_| self.conf.nodes.is_empty()) {
            return Err(most.error(
                "is set and there is no NodeName line, so all nodes are dynamic and their shapes are not in \
                 the file. Add to a copy of it a NodeName line for each kind of node, as `slurmd -C` prints \
                 it there, with the node's Gres and Features",
            ));
        }
        for (records, key) in [(&self.conf.nodes, "NodeName"), (&self.conf.partitions, "PartitionName")] {
            if records.is_empty() {
                return Err(SiteError(format!("there is no {key} line; is this the site's slurm.conf?")));
            }
        }
        Ok(self.conf)
    }

    fn outer_file(&mut self, text: &str, file: File) -> Result<()> {
        self.outermost = file.clone();
        self.file(text, file)
    }

    fn file(&mut self, text: &str, file: File) -> Result<()> {
        self.conf.spend(text.len(), &Place { file: file.clone(), line: 1 })?;
        self.open.push(text.into());
        for line in lines(text) {
            match line.include() {
                Some(path) => {
                    let place = Place { file: file.clone(), line: line.number };
                    if line.text.starts_with(char::is_whitespace) || line.text.contains('"') {
                        self.notes.refused("an indented or quoted Include", &place);
                    }
                    self.include(path, place)?
                }
                None if line.text.trim().is_empty() => {}
                None => {
                    self.line(&line, &file)?;
                    self.conf.lines.push((self.outermost.clone(), file.clone(), line));
                }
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
        let in_slurm_conf = matches!(self.outermost, File::SlurmConf);
        for (index, pair) in line.pairs(file).enumerate() {
            let (key, value, place) = pair?;
            let Some(key) = keys::known(key) else {
                self.notes.unknown(&place);
                self.conf.unknown.push(format!("{key}={}", value.unwrap_or_default()));
                continue;
            };
            let setting = Setting { key, value: value.unwrap_or_default().into(), place };
            if in_slurm_conf {
                setting.check()?;
                if let Some((_, span)) = NEW_KEYS.into_iter().find(|&(new, _)| new == key) {
                    self.notes.only_in(span, &setting);
                }
                if value.is_none() {
                    self.notes.refused(&format!("{key} without a value"), &setting.place);
                } else if index > 0 && head.is_none() {
                    self.notes.refused("a second setting on one line", &setting.place);
                }
            }
            self.conf.keep_hosts_private(&setting)?;
            let is_head = match self.outermost {
                File::GresConf => key == "Name",
                File::TopologyConf => key == "SwitchName",
                _ => matches!(key, "NodeName" | "PartitionName" | "NodeSet" | "DownNodes" | "FrontendName"),
            };
            if is_head && head.is_some() {
                return Err(setting.error("must begin a line; is there a backslash too many above it?"));
            } else if is_head {
                head = Some(setting);
            } else if head.is_some() || matches!(self.outermost, File::GresConf) {
                own.0.insert(key, setting);
            } else if !in_slurm_conf {
                return Err(setting.error("must follow a SwitchName; is a backslash missing above it?"));
            } else if OF_NODES_AND_PARTITIONS.contains(&key) {
                return Err(
                    setting.error("belongs to a node or a partition; is a backslash missing above it?")
                );
            } else {
                self.conf.settings.0.insert(key, setting);
            }
        }
        match (head, own.0.values().next()) {
            (Some(head), _) => self.record(head, own),
            (None, Some(some)) if !own.0.contains_key("AutoDetect") => Err(some
                .place
                .error("the line has no Name and no AutoDetect; check its quotes and backslashes")),
            (None, _) => {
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
        // Slurm looks for this key only on a partition's own line.
        settings.0.remove("ExclusiveTopo");
        // Of all pairs of names, only here does either outrank both on a DEFAULT line.
        if own.0.contains_key("Features") {
            settings.0.remove("Feature");
        }
        settings.0.extend(own.0);
        let (records, most) = match head.key {
            "NodeName" => (&mut self.conf.nodes, MAX_NODES),
            "Name" => (&mut self.conf.gres, MAX_NODES),
            "SwitchName" => (&mut self.conf.switches, MAX_SWITCHES),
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
