//! A node's sockets, cores and GPUs, and which of them a job gets.
//!
//! Searches go by counts. Ids are chosen only as a job starts.

use std::collections::BTreeSet;
use std::ops::Range;

use schedcheck_models::{Counts, Gpus, Name, NodeGroup, Resources};

use super::{serves, share_of};
use crate::fault::{Fault, Planted};

#[derive(Debug, Clone, PartialEq)]
pub struct Layout {
    pub threads: u64,
    socket_cpus: u64,
    /// The CPUs from here on are specialized.
    usable: u64,
    /// Each type with its ids.
    gpus: Vec<(Name, Range<u32>)>,
    gpu_sockets: Vec<u32>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ids {
    pub cpus: Vec<u32>,
    pub gpus: Vec<u32>,
}

/// What other jobs have on a node.
#[derive(Default)]
pub struct Taken {
    pub cpus: BTreeSet<u32>,
    /// Those of suspended jobs, which are given out last.
    pub lent_cpus: BTreeSet<u32>,
    pub gpus: BTreeSet<u32>,
}

fn id(number: u64) -> u32 {
    number.try_into().unwrap_or(u32::MAX)
}

impl Layout {
    /// Absent for nodes whose CPUs and GPUs are only counted.
    pub fn of(group: &NodeGroup, fault: Planted) -> Option<Layout> {
        if group.sockets <= 1 && group.threads <= 1 && group.gpu_sockets.is_empty() {
            return None;
        }
        let mut next = 0u32;
        let number = |(&kind, &count): (&Name, &u64)| {
            let first = next;
            next = next.saturating_add(id(count));
            (kind, first..next)
        };
        let socket_cpus = (group.cpus / u64::from(group.sockets.max(1))).max(1);
        Some(Layout {
            threads: match fault.0 {
                Some(Fault::CoresSplit) => 1,
                Some(Fault::WholeSocketsGiven) if group.specialized == 0 => socket_cpus,
                _ => group.threads.max(1).into(),
            },
            socket_cpus,
            usable: group.capacity().cpus,
            gpus: group.gres.iter().filter(|(kind, _)| serves(**kind, Gpus::name())).map(number).collect(),
            // On one socket, every CPU is beside every GPU.
            gpu_sockets: if group.sockets > 1 { group.gpu_sockets.clone() } else { Vec::new() },
        })
    }

    pub fn has_bound_gpus(&self) -> bool {
        !self.gpu_sockets.is_empty()
    }

    fn cpus_of(&self, socket: u32) -> Range<u32> {
        let edge = |socket: u64| id(socket.saturating_mul(self.socket_cpus).min(self.usable));
        edge(socket.into())..edge(u64::from(socket) + 1)
    }

    fn bound_gpus(&self) -> impl Iterator<Item = (Name, u32, u32)> {
        let all = self.gpus.iter().flat_map(|(kind, ids)| ids.clone().map(|gpu| (*kind, gpu)));
        all.zip(&self.gpu_sockets).map(|((kind, gpu), socket)| (kind, gpu, *socket))
    }

    /// One GPU on each of enough sockets for so many CPUs, with its type. It takes them off both counts.
    ///
    /// The first sockets have the most CPUs, as the specialized ones are the last.
    fn anchors(
        &self,
        cpus: u64,
        (wanted, free): (&mut Counts, &mut Counts),
        taken: &BTreeSet<u32>,
    ) -> Option<Vec<(Name, u32)>> {
        let (mut anchors, mut reached) = (Vec::new(), 0);
        for socket in BTreeSet::from_iter(self.gpu_sockets.iter().copied()) {
            let has = |counts: &Counts, name: &Name| counts.get(name).is_some_and(|count| *count > 0);
            let found = self.bound_gpus().find_map(|(kind, gpu, own)| {
                let asked_as = [kind, Gpus::name()].into_iter().find(|name| has(wanted, name))?;
                (own == socket && has(free, &kind) && !taken.contains(&gpu)).then_some((kind, asked_as, gpu))
            });
            let Some((kind, asked_as, gpu)) = found else { continue };
            *wanted.get_mut(&asked_as)? -= 1;
            *free.get_mut(&kind)? -= 1;
            anchors.push((kind, gpu));
            reached += self.cpus_of(socket).len() as u64;
            if reached >= cpus {
                return Some(anchors);
            }
        }
        None
    }

    /// As [`share_of`], with GPUs whose sockets have so many CPUs.
    pub fn bound_share(&self, wanted: &Counts, free: &Counts, cpus: u64) -> Option<Counts> {
        let (mut wanted, mut free) = (wanted.clone(), free.clone());
        let anchors = self.anchors(cpus, (&mut wanted, &mut free), &BTreeSet::new())?;
        let mut share = share_of(&wanted, || free)?;
        anchors.into_iter().for_each(|(kind, _)| *share.entry(kind).or_default() += 1);
        Some(share)
    }

    /// A job that `binds` has found the node without running jobs.
    pub fn choose(&self, each: &Resources, binds: bool, taken: &Taken, fault: Planted) -> Ids {
        let anchors = |taken| {
            let mut rest = each.gres.clone();
            let anchors = self.anchors(each.cpus, (&mut rest, &mut each.gres.clone()), taken)?;
            Some((anchors.into_iter().map(|(_, gpu)| gpu).collect(), rest))
        };
        let nothing = BTreeSet::new();
        let bound = binds.then(|| anchors(&taken.gpus).or_else(|| anchors(&nothing))).flatten();
        let (mut gpus, rest): (Vec<u32>, _) = bound.unwrap_or_else(|| (Vec::new(), each.gres.clone()));

        let near: Vec<_> = gpus.iter().map(|gpu| self.cpus_of(self.gpu_sockets[*gpu as usize])).collect();
        let ranges = if near.is_empty() { Vec::from_iter(Some(0..id(self.usable))) } else { near };
        let free = || ranges.iter().cloned().flatten().filter(|cpu| !taken.cpus.contains(cpu));
        let is_lent = |cpu: &u32| taken.lent_cpus.contains(cpu);
        let in_order = free().filter(|cpu| !is_lent(cpu)).chain(free().filter(is_lent));
        let mut cpus: Vec<u32> = in_order.take(each.cpus as usize).collect();

        for (kind, ids) in &self.gpus {
            let first = if fault.is(Fault::GpuIdsIgnoreType) { 0 } else { ids.start };
            let free = (first..ids.end).filter(|gpu| !taken.gpus.contains(gpu) && !gpus.contains(gpu));
            gpus.extend(free.take(rest.get(kind).copied().unwrap_or(0) as usize).collect::<Vec<_>>());
        }
        cpus.sort_unstable();
        gpus.sort_unstable();
        Ids { cpus, gpus }
    }
}
