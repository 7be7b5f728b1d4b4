//! Reads the columns that only a site's own cluster has a use for.

use schedcheck_slurm::site::{Owner, tres_list};

use super::values::{count, is_missing};
use crate::trace::details::{Details, Memory};

/// The columns, each with its other names.
pub(super) const COLUMNS: [&[&str]; 11] = [
    &["user", "uid"],
    &["account"],
    &["qos"],
    &["partition"],
    &["nnodes", "allocnodes", "reqnodes"],
    &["ntasks"],
    &["reqcpus"],
    &["reqmem"],
    &["alloctres"],
    &["reqtres"],
    &["constraints"],
];

pub(super) fn resources(text: &str, column: &str) -> Result<Vec<(String, u64)>, String> {
    if text.ends_with('+') {
        return Err(format!("{column} is cut short; run sacct with --parsable2"));
    }
    tres_list(text).ok_or_else(|| format!("`{text}` in {column} is no list such as cpu=4,mem=16G"))
}

/// Before Slurm 21.08, a last letter says whether it is for each CPU or each node.
pub(super) fn asked_memory(text: &str) -> Result<Option<Memory>, String> {
    let amount = text.trim_end_matches(['c', 'n', 'C', 'N', '?']);
    if is_missing(text) {
        return Ok(None);
    }
    let size = tres_list(&format!("mem={}", amount.replace(',', "."))).and_then(|list| Some(list.first()?.1));
    let size = size.ok_or_else(|| format!("`{text}` in reqmem is no size such as 4000M or 4Gc"))?;
    Ok((size > 0).then(|| match &text[amount.len()..] {
        "c" | "C" => Memory::PerCpu(size),
        "n" | "N" => Memory::PerNode(size),
        _ => Memory::InAll(size),
    }))
}

/// What a job was given counts before what it asked for, as that is what it kept from others.
pub(super) fn details(texts: Vec<Option<String>>) -> Result<Details, String> {
    let mut texts = texts.into_iter();
    let texts: [String; COLUMNS.len()] = std::array::from_fn(|_| texts.next().flatten().unwrap_or_default());
    let [user, account, qos, partition, nodes, tasks, cpus, memory, given, asked, constraint] = &texts;
    let (given, asked) = (resources(given, "alloctres")?, resources(asked, "reqtres")?);
    let amount = |list: &[(String, u64)], name: &str| {
        list.iter().find(|(own, amount)| own == name && *amount > 0).map(|&(_, amount)| amount)
    };
    let either = |name: &str| amount(&given, name).or(amount(&asked, name));
    let or_else = |count: u64, other: Option<u64>| if count > 0 { count } else { other.unwrap_or(0) };
    let mut others = if given.is_empty() { asked.clone() } else { given.clone() };
    others
        .retain(|(name, amount)| *amount > 0 && (name.starts_with("gres/") || name.starts_with("license/")));
    // A job is shown with the type of GPU that it got, which it need not have asked for.
    others.retain(|(name, _)| {
        let is_typed_only = name.split_once(':').is_none_or(|(untyped, _)| either(untyped).is_none());
        is_typed_only || asked.is_empty() || amount(&asked, name).is_some()
    });
    Ok(Details {
        owner: Owner { user: user.to_lowercase(), account: account.to_lowercase(), qos: qos.to_lowercase() },
        partition: partition.clone(),
        nodes: or_else(count((nodes, "nnodes"))?, either("node")),
        tasks: count((tasks, "ntasks"))?,
        asked_cpus: or_else(count((cpus, "reqcpus"))?, amount(&asked, "cpu")),
        memory: either("mem").map(Memory::InAll).or(asked_memory(memory)?),
        others,
        constraint: if is_missing(constraint) { String::new() } else { constraint.clone() },
    })
}
