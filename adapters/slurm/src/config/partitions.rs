//! A partition as a line of slurm.conf.

use schedcheck_models::{Cluster, Measure, Name, Partition, Seconds, Select};

use super::TURNS;
use super::accounts::lineage;
use crate::dialect::Dialect;
use crate::names::{Names, node_list};
use crate::spelling;

pub fn line(
    cluster: &Cluster,
    partition: &Partition,
    is_default: bool,
    names: &Names,
    dialect: &Dialect,
) -> Result<String, String> {
    if partition.tier > 65_533 {
        return Err(format!("the tier of `{}` is above Slurm's highest, 65533", partition.name));
    }
    let nodes = partition.nodes.as_ref().map_or(Ok("ALL".into()), node_list)?;
    let mut line = format!(
        "PartitionName={} Nodes=\"{nodes}\" {}={} MaxTime={} State={}",
        names.word(partition.name),
        dialect.word("PriorityTier"),
        partition.tier,
        spelling::length(partition.max_time.unwrap_or(Seconds::UNLIMITED)),
        spelling::partition_state(partition.state),
    );
    if is_default {
        line += " Default=YES";
    }
    // Older releases have one key for both.
    let has_factor = cluster.slurm.keys().any(|key| key.trim().eq_ignore_ascii_case("PriorityJobFactor"));
    if has_factor && dialect.word("PriorityTier") == "PriorityTier" {
        line += &format!(" PriorityJobFactor={}", partition.tier);
    }
    if let Some(qos) = partition.qos {
        line += &format!(" QOS={}", names.word(qos));
    }
    let sharing = dialect.word("OverSubscribe");
    if dialect.is_bluegene() {
        // The select plugin decides which jobs share a midplane.
        line += &format!(" {sharing}=FORCE");
    } else if partition.exclusive || cluster.select == Select::WholeNode {
        line += &format!(" {sharing}=EXCLUSIVE");
    } else if cluster.preempt == Some(TURNS) {
        // Within one partition, a preemptor needs leave to use the CPUs of its suspended victim.
        line += &format!(" {sharing}=FORCE:1");
    }
    line += &memory_rules(partition)?;
    line += &access(cluster, partition, names, dialect)?;
    if let Some(grace) = partition.grace_time {
        line += &format!(" GraceTime={}", spelling::grace_time(grace)?);
    }
    // Without a database nothing is billed, and Slurm knows no GRES or license to give a weight.
    if !partition.billing.is_empty() && cluster.has_accounts() {
        line += &format!(" TRESBillingWeights=\"{}\"", weights(partition, names)?);
    }
    Ok(line + "\n")
}

fn memory_rules(partition: &Partition) -> Result<String, String> {
    let rules = [
        ("DefMemPerNode", partition.default_memory),
        ("DefMemPerCPU", partition.default_memory_per_cpu),
        ("MaxMemPerNode", partition.max_memory),
        ("MaxMemPerCPU", partition.max_memory_per_cpu),
    ];
    let set = rules.into_iter().filter_map(|(key, size)| Some((key, size?)));
    set.map(|(key, size)| Ok(format!(" {key}={}", spelling::whole_mebibytes(size, "a partition")?))).collect()
}

fn access(
    cluster: &Cluster,
    partition: &Partition,
    names: &Names,
    dialect: &Dialect,
) -> Result<String, String> {
    let mut accounts = partition.allow_accounts.clone();
    if !dialect.allows_accounts_below {
        let is_below =
            |&own: &Name| lineage(cluster, own).any(|above| partition.allow_accounts.contains(&above.name));
        let others = cluster.accounts.iter().map(|account| account.name);
        accounts.extend(others.filter(|own| !partition.allow_accounts.contains(own)).filter(is_below));
    }
    let lists = [("AllowAccounts", &accounts), ("AllowQOS", &partition.allow_qos)];
    let setting = |(key, list): (&str, &Vec<Name>)| match cluster.has_accounts() {
        true => Ok(format!(" {key}={}", names.list(list))),
        false => Err(format!("`{}` allows accounts or QOS, and the cluster has none", partition.name)),
    };
    lists.into_iter().filter(|(_, list)| !list.is_empty()).map(setting).collect()
}

fn weights(partition: &Partition, names: &Names) -> Result<String, String> {
    let weight = |(&measure, &weight): (&Measure, &f64)| {
        if !measure.is_tres() || measure == Measure::Billing || !weight.is_finite() || weight < 0.0 {
            return Err(format!("Slurm cannot bill {weight} for `{measure}`"));
        }
        let unit = if measure == Measure::Memory { "G" } else { "" };
        Ok(format!("{}={weight}{unit}", spelling::tres(measure, names)))
    };
    Ok(partition.billing.iter().map(weight).collect::<Result<Vec<_>, _>>()?.join(","))
}
