//! A site's files, setting by setting, as a real Slurm is to read them. No program, path, address or password is in here.

use schedcheck_models::{Hostlist, Name};
use serde::{Deserialize, Serialize};

use super::keys;
use super::limits::MAX_HOSTLIST_NAMES;
use super::notes::Notes;
use super::place::{File, Place, Result};
use super::records::{Includes, Reader};
use super::release::Release;
use super::stand_ins::{StandIn, is_policy, stand_in};
use super::syntax::{Line, lines};
use super::texts::Texts;

pub const SLURM_CONF: &str = "slurm.conf";
/// The keys whose line declares something.
const HEADS: [&str; 6] = ["NodeName", "PartitionName", "NodeSet", "DownNodes", "FrontendName", "SwitchName"];

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct AsWritten {
    pub rows: Vec<Row>,
}

/// A line. Those of an included file stand in the place of its `Include`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub file: String,
    pub pairs: Vec<Pair>,
    /// What a run calls the partition that it declares.
    pub partition: Option<Name>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Pair {
    pub key: String,
    /// Of one with a stand-in, only the names of plugins, or a range such as `[0-3]` that ends it.
    pub value: String,
    pub place: String,
    pub stand_in: Option<StandIn>,
}

/// What a release makes of a site's files.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Loaded {
    pub objections: Vec<schedcheck_models::Objection>,
    /// With the nearest settings that work.
    pub works: AsWritten,
    /// Its last words, if no change of one setting got a daemon any further.
    pub stuck: Option<String>,
    /// `scontrol show config`.
    pub shown: std::collections::BTreeMap<String, String>,
}

impl Pair {
    pub fn new(key: &str, value: &str) -> Pair {
        Pair { key: key.into(), value: value.into(), ..Pair::default() }
    }

    pub fn items(&self) -> impl Iterator<Item = &str> {
        self.value.split(',').map(str::trim).filter(|item| !item.is_empty())
    }
}

impl Row {
    pub fn head(&self) -> Option<&Pair> {
        self.pairs.iter().find(|pair| HEADS.contains(&&*pair.key))
    }

    /// Whether it sets something for the whole cluster.
    pub fn is_general(&self) -> bool {
        self.file == SLURM_CONF && self.head().is_none()
    }
}

impl AsWritten {
    pub fn general(&self) -> impl Iterator<Item = &Pair> {
        self.rows.iter().filter(|row| row.is_general()).flat_map(|row| &row.pairs)
    }

    /// Of a key that comes twice, the last counts.
    pub fn get(&self, key: &str) -> Option<&Pair> {
        self.general().filter(|pair| pair.key == key).last()
    }

    pub fn has_database(&self) -> bool {
        self.get("AccountingStorageType").is_some_and(|pair| pair.value.ends_with("slurmdbd"))
    }

    pub fn policy(&self) -> impl Iterator<Item = &Pair> {
        self.general().filter(|pair| is_policy(&pair.key))
    }

    /// A partition's rules, each once, with those of the `DEFAULT` lines above it.
    pub fn rules_of(&self, partition: Name) -> Vec<&Pair> {
        let is_default =
            |head: &Pair| head.key == "PartitionName" && head.value.eq_ignore_ascii_case("default");
        let Some(last) = self.rows.iter().position(|row| row.partition == Some(partition)) else {
            return vec![];
        };
        let defaults = self.rows[..last].iter().filter(|row| row.head().is_some_and(is_default));
        let mut rules: Vec<&Pair> = Vec::new();
        for pair in defaults.chain([&self.rows[last]]).flat_map(|row| &row.pairs) {
            rules.retain(|rule| rule.key != pair.key);
            rules.push(pair);
        }
        rules.retain(|rule| rule.stand_in.is_none() && !["PartitionName", "Nodes"].contains(&&*rule.key));
        rules
    }

    pub(super) fn read(texts: &Texts, cgroup_conf: &str, includes: &mut Includes) -> Result<AsWritten> {
        let notes = &mut Notes::new(Release::NEWEST);
        let conf = Hostlist::within_total(MAX_HOSTLIST_NAMES, || Reader::new(includes, notes).read(texts))?;
        // The reader of the cluster takes only a tree.
        let others = [(File::TopologyConf, texts.topology_conf), (File::CgroupConf, cgroup_conf)];
        let mut rows = Vec::new();
        for (outermost, file, line) in &conf.lines {
            rows.push(row(outermost, file, line)?);
        }
        for (file, text) in
            others.iter().filter(|(file, _)| conf.lines.iter().all(|own| own.0.name() != file.name()))
        {
            add_rows(&mut rows, (file, file), text, includes)?;
        }
        rows.retain(|row| !row.pairs.is_empty());
        let declared = rows.iter_mut().filter_map(|row| {
            let head = row.head().filter(|head| head.key == "PartitionName")?.value.clone();
            (!head.eq_ignore_ascii_case("default")).then_some((row, head))
        });
        for (index, (row, name)) in declared.enumerate() {
            row.partition = Some(conf.name_or(&name, "partition", index, notes));
        }
        Ok(AsWritten { rows })
    }
}

/// Of a file that the reader of the cluster has not read.
fn add_rows(
    rows: &mut Vec<Row>,
    (outermost, file): (&File, &File),
    text: &str,
    includes: &mut Includes,
) -> Result<()> {
    for line in lines(text) {
        let place = Place { file: file.clone(), line: line.number };
        match line.include() {
            None => rows.push(row(outermost, file, &line)?),
            Some(_) if matches!(file, File::Included(_)) => {
                return Err(place.error(format_args!("includes of {} are not followed further", file.name())));
            }
            Some(path) => {
                let text = includes(path).map_err(|cause| place.error(cause))?;
                add_rows(rows, (outermost, &File::Included(place.into())), &text, includes)?;
            }
        }
    }
    Ok(())
}

fn row(outermost: &File, file: &File, line: &Line) -> Result<Row> {
    let mut row = Row { file: outermost.name().into(), pairs: Vec::new(), partition: None };
    for pair in line.pairs(file) {
        let (word, value, place) = pair?;
        let (known, value) = (keys::known(word), value.unwrap_or_default());
        // What follows a password or a reason on its line may be a part of it.
        let follows_text =
            row.pairs.iter().any(|pair| matches!(pair.stand_in, Some(StandIn::Word | StandIn::Own)));
        if known.is_none() && follows_text {
            continue;
        }
        let is_plain = ["yes", "no"].contains(&&*value.to_ascii_lowercase()) || value.parse::<f32>().is_ok();
        let stand_in = match known {
            Some(key) => stand_in(key),
            None if matches!(outermost, File::CgroupConf) && is_plain => None,
            None if word.eq_ignore_ascii_case("CgroupPlugin") => Some(StandIn::Own),
            None => Some(StandIn::Unknown),
        };
        let value = match stand_in {
            None => harmless(value),
            Some(StandIn::File) if matches!(outermost, File::GresConf) => device_numbers(value),
            // The names of plugins are no secret, and a build may lack one.
            Some(StandIn::Own)
                if ["type", "types", "plugin"].iter().any(|end| word.to_lowercase().ends_with(end)) =>
            {
                harmless(value)
            }
            Some(_) => String::new(),
        };
        row.pairs.push(Pair { key: known.unwrap_or(word).into(), value, place: place.with_file(), stand_in });
    }
    Ok(row)
}

/// `/dev/nvidia[0-3]` keeps its `[0-3]`, and `/dev/nvidia2` its 2.
fn device_numbers(paths: &str) -> String {
    let start = paths.trim_end_matches(|c: char| c.is_ascii_digit() || "[]-,".contains(c)).len();
    paths[start..].trim_start_matches(['-', ',']).into()
}

/// Without the options that hold a path, the servers of licenses, and the signs that would end a value.
fn harmless(value: &str) -> String {
    let is_path = |item: &&str| {
        item.starts_with(['/', '.']) || item.contains("=/") || item.contains("=.") || item.contains(":/")
    };
    let without_server = |item: &str| match item.split_once('@') {
        Some((name, rest)) => format!("{name}@host{}", rest.trim_start_matches(|c| !":=*;".contains(c))),
        None => item.to_owned(),
    };
    let items: Vec<_> = value.split(',').filter(|item| !is_path(item)).map(without_server).collect();
    items.join(",").replace(|c: char| c.is_control() || "\"#\\".contains(c), "")
}
