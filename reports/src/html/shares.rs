//! What a job has on one node, in plain words.

use schedcheck_models::{NodeGroup, Share};

use super::phrases::joined;

/// As in `CPUs 0-3,8`.
fn named(noun: &str, mut ids: Vec<u32>) -> Option<String> {
    ids.sort_unstable();
    ids.dedup();
    let runs = ids.chunk_by(|&a, &b| a + 1 == b).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    (!ids.is_empty()).then(|| format!("{noun}{} {}", if ids.len() == 1 { "" } else { "s" }, joined(runs)))
}

/// As in `CPUs 0-3 on socket 0`. `socket` knows that of a number, if it has one.
fn placed(noun: &str, ids: &[u32], socket: impl Fn(u32) -> Option<u32>) -> Option<String> {
    let sockets = named(" on socket", ids.iter().filter_map(|&id| socket(id)).collect());
    named(noun, ids.to_vec()).map(|own| own + &sockets.unwrap_or_default())
}

/// With the node's `group`, it also says which sockets the CPUs and GPUs are on.
pub(super) fn described(share: &Share, group: Option<&NodeGroup>) -> String {
    let group = group.filter(|group| group.sockets > 1);
    let of_cpu = |id| {
        let group = group?;
        u64::from(id).checked_div(group.cpus / u64::from(group.sockets)).map(|socket| socket as u32)
    };
    let of_gpu = |id| group?.gpu_sockets.get(id as usize).copied();
    let places = [placed("CPU", &share.cpu_ids, of_cpu), placed("GPU", &share.gpu_ids, of_gpu)];
    match Vec::from_iter(places.into_iter().flatten()).join(", ") {
        places if places.is_empty() => share.each.to_string(),
        places => format!("{} ({places})", share.each),
    }
}
