//! The default and the largest memory of a job, of the cluster and of its partitions.

use schedcheck_models::{Bytes, Feature, Partition, SiteModel};

use super::notes::Notes;
use super::place::Result;
use super::setting::Settings;
use super::shape::MOST_MEBIBYTES;

/// At most one of the two is set. With neither, there is no such default or limit.
#[derive(Clone, Copy, Default, PartialEq)]
struct Amount {
    per_node: Option<Bytes>,
    per_cpu: Option<Bytes>,
}

/// None: a partition has what the cluster has.
#[derive(Clone, Copy)]
pub struct MemoryRules {
    default: Option<Amount>,
    most: Option<Amount>,
}

/// The key for a node outranks that for a CPU, even from a `DEFAULT` line. Only its zero is the same as no key.
fn amount(settings: &mut Settings, per_node: &str, per_cpu: &str) -> Result<Option<Amount>> {
    let Some(setting) = settings.take_either(per_node, per_cpu) else { return Ok(None) };
    let mebibytes = if setting.is_endless() { None } else { Some(setting.number(MOST_MEBIBYTES)?) };
    let size = mebibytes.filter(|&size| size > 0).map(Bytes::mebibytes);
    Ok(if setting.key == per_cpu {
        Some(Amount { per_node: None, per_cpu: size })
    } else {
        (mebibytes != Some(0)).then_some(Amount { per_node: size, per_cpu: None })
    })
}

impl MemoryRules {
    pub fn read(settings: &mut Settings) -> Result<MemoryRules> {
        let default = amount(settings, "DefMemPerNode", "DefMemPerCPU")?;
        Ok(MemoryRules { default, most: amount(settings, "MaxMemPerNode", "MaxMemPerCPU")? })
    }
}

/// `settings` are the cluster's.
pub fn apply<'a>(
    settings: &mut Settings,
    partitions: impl Iterator<Item = (&'a mut Partition, MemoryRules)>,
    site: &SiteModel,
    notes: &mut Notes,
) -> Result<()> {
    let of_cluster = MemoryRules::read(settings)?;
    for (partition, memory) in partitions {
        // A partition can lift the cluster's limit, but not its default.
        let default = memory.default.filter(|&own| own != Amount::default());
        let default = default.or(of_cluster.default).unwrap_or_default();
        let most = memory.most.or(of_cluster.most).unwrap_or_default();
        if site.unused.contains(&Feature::Memory) {
            if [default, most] != [Amount::default(); 2] {
                notes
                    .left_out("default and largest memory", "no job asks for memory where it is not counted");
            }
            continue;
        } else if default == Amount::default() {
            let why = "a job that asks for none gets 1M, and not all that its nodes have";
            notes.overridden("a partition without a default memory", why);
        }
        *partition = Partition {
            default_memory: default.per_node,
            default_memory_per_cpu: default.per_cpu,
            max_memory: most.per_node,
            max_memory_per_cpu: most.per_cpu,
            ..std::mem::take(partition)
        };
    }
    Ok(())
}
