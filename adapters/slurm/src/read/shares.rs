//! What a job holds on its nodes, in `show job`.

use schedcheck_models::{Hostlist, NodeGroup, Resources, Share, Terms};

use super::record::{Record, counts, parse, ranges};
use super::shape::is_gpu;
use super::{Read, Reader};

/// scontrol cuts a list of CPUs at this length, without a sign.
const LONGEST_CPU_LIST: usize = 127;
/// Slurm counts a node's CPUs in 16 bits.
const MOST_IDS: usize = 1 << 16;

/// Where the list may be cut, the job's total must tell.
fn cpus_on_a_node(job: &Record, list: &str, terms: &Terms) -> Read<u64> {
    if list.len() != LONGEST_CPU_LIST {
        Ok(ranges(list)?.into_iter().map(|range| range.count() as u64).sum())
    } else if job.parse::<u64>("NumCPUs")? <= terms.each.cpus.saturating_mul(terms.nodes.into()) {
        Ok(terms.each.cpus)
    } else {
        Err("a list of CPUs that scontrol has cut".into())
    }
}

fn ids(list: &str) -> Read<Vec<u32>> {
    Ok(ranges(list)?.into_iter().flatten().take(MOST_IDS).collect())
}

/// Of a list such as `bw(CNT:4),gpu:a:2(IDX:0,3),gpu:b:1(IDX:4)`.
fn gpu_ids(gres: &str) -> Read<Vec<u32>> {
    let entries = gres.split(')').filter_map(|entry| entry.split_once("(IDX:"));
    let of_gpus =
        entries.filter(|(kinds, list)| kinds.rsplit(',').next().is_some_and(is_gpu) && *list != "N/A");
    let mut all = of_gpus.map(|(_, list)| ids(list)).collect::<Read<Vec<_>>>()?.concat();
    all.sort_unstable();
    Ok(all)
}

impl Reader<'_> {
    pub(super) fn share(&self, job: &Record, section: &Record, terms: &Terms) -> Read<Share> {
        let (cpu_list, gres_list) = (section.text("CPU_IDs")?, section.optional("GRES"));
        let gres = match self.dialect.shares_show_gres {
            true => counts(gres_list, |kind| self.names.original_gres(kind))?,
            false => terms.each.gres.clone(),
        };
        let cpus = cpus_on_a_node(job, cpu_list, terms)?;
        let mut share = Share {
            nodes: section.hosts("Nodes")?,
            each: Resources { cpus, memory: section.mebibytes("Mem")?, gres },
            ..Share::default()
        };
        if self.tells_cpus_apart(&share.nodes) {
            share.cpu_ids = if cpu_list.len() == LONGEST_CPU_LIST { Vec::new() } else { ids(cpu_list)? };
            share.gpu_ids = gpu_ids(gres_list.unwrap_or_default())?;
        }
        Ok(share)
    }

    /// `CPU_IDs` names whole cores under any unit, and the job's TRES say what it is charged for.
    pub(super) fn spare_cpus(&self, job: &Record, shares: &[Share]) -> Read<u32> {
        let charged: u64 = parse(job.tres(self.dialect.job_resources, "cpu").unwrap_or_default())?;
        let each = shares.iter().map(|share| share.each.cpus.saturating_mul(share.nodes.len() as u64));
        Ok(each.fold(0, u64::saturating_add).saturating_sub(charged).try_into().unwrap_or(u32::MAX))
    }

    fn tells_cpus_apart(&self, nodes: &Hostlist) -> bool {
        let has_layout =
            |group: &&NodeGroup| group.sockets > 1 || group.threads > 1 || !group.gpu_sockets.is_empty();
        let mut groups = self.cluster.nodes.iter().filter(has_layout);
        groups.any(|group| nodes.iter().any(|node| group.names.contains(node)))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_the_numbers_of_gpus_are_read() {
        let shown = "bw(CNT:4),gpu:b:1(IDX:4),disk:1(IDX:7),link:2,gpu:a:3(IDX:0-1,3)";
        assert_eq!(super::gpu_ids(shown), Ok(vec![0, 1, 3, 4]));
    }
}
