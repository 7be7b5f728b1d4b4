//! The cluster of a scenario: the nodes that matter, and new names for them and for everyone.

use std::collections::{BTreeMap, BTreeSet};

use schedcheck_models::{
    Account, Bytes, Cluster, Counts, Hostlist, Name, NameMap, NameSet, NodeGroup, Partition, PreemptBy, Qos,
    Resources,
};

use crate::postmortem::deeds::Deed;
use crate::postmortem::focus::Focus;
use crate::postmortem::ground::partitions_in;
use crate::postmortem::night::Night;
use crate::trace::sacct::record::Owner;

/// Beyond this, nodes that had the same jobs are thinned.
const USUAL_NODES: usize = 64;

/// The nth name of one kind.
#[derive(Default)]
struct Aliases(NameMap<Name>);

impl Aliases {
    fn of(prefix: &str, names: impl IntoIterator<Item = Name>) -> Aliases {
        let mut aliases = NameMap::default();
        for name in names {
            let next = Name::new(&format!("{prefix}{}", aliases.len() + 1));
            aliases.entry(name).or_insert(next);
        }
        Aliases(aliases)
    }

    fn get(&self, name: Name) -> Option<Name> {
        self.0.get(&name).copied()
    }

    fn all(&self) -> Vec<Name> {
        let mut all = Vec::from_iter(self.0.values().copied());
        all.sort_unstable_by_key(|name| (name.as_str().len(), *name));
        all
    }
}

pub(super) struct Cast {
    pub cluster: Cluster,
    nodes: Aliases,
    partitions: Aliases,
    users: Aliases,
    accounts: Aliases,
    qos: Aliases,
    reservations: Aliases,
    /// One node stands for so many.
    scale: usize,
}

/// In the cluster's order, with how many each stands for.
fn kept_nodes(night: &Night, focus: &Focus) -> (Vec<Name>, usize) {
    let mut uses: NameMap<Vec<usize>> =
        focus.nodes.iter().zip(1..).map(|(&node, own)| (node, vec![usize::MAX - own])).collect();
    for &place in &focus.jobs {
        let job = &night.records.jobs[place];
        let planned =
            job.sightings.iter().filter(|own| own.time <= focus.time && focus.waiting == Some(place));
        let lists =
            job.attempts.iter().map(|own| &own.nodes).chain(planned.rev().take(2).map(|own| &own.planned));
        lists.enumerate().for_each(|(nth, nodes)| {
            nodes.iter().for_each(|&node| uses.entry(node).or_default().extend([place, nth]))
        });
    }
    let all = || night.ground.cluster.node_names();
    // A job may need another node to go to.
    if focus.waiting.is_none() {
        uses.extend(all().find(|node| !uses.contains_key(node)).map(|spare| (spare, Vec::new())));
    }
    let scale = uses.len().div_ceil(USUAL_NODES).max(1);
    let mut counts: BTreeMap<&[usize], usize> = BTreeMap::new();
    let is_kept = |node: &Name| {
        let count = uses.get(node).map(|own| counts.entry(own).and_modify(|count| *count += 1).or_default());
        count.is_some_and(|count| count.is_multiple_of(scale))
    };
    (all().filter(is_kept).collect(), scale)
}

impl Cast {
    pub fn of(night: &Night, focus: &Focus, has_books: bool) -> Cast {
        let (site, (kept, scale)) = (&night.ground.cluster, kept_nodes(night, focus));
        let jobs = || focus.jobs.iter().map(|&place| &night.records.jobs[place]);
        let asked = Vec::from_iter(jobs().flat_map(|job| {
            job.attempts.iter().flat_map(|own| {
                [own.queued - schedcheck_models::Seconds(1), focus.time].map(|time| job.asked(own, time))
            })
        }));
        let owners = || asked.iter().map(|(owner, _)| *owner);
        let used: NameSet = owners().flat_map(|own| partitions_in(own.partition)).collect();
        let is_kept: NameSet = kept.iter().copied().collect();
        let has_nodes = |own: &&Partition| {
            own.nodes.as_ref().is_none_or(|nodes| nodes.iter().any(|node| is_kept.contains(node)))
        };
        let partitions =
            Vec::from_iter(site.partitions.iter().filter(|own| used.contains(&own.name)).filter(has_nodes));
        let named = |name: &Name| *name != Name::default();
        let has_accounts = has_books || focus.waiting.is_none() && owners().any(|own| named(&own.account));
        let qos = owners().map(|own| own.qos).chain(partitions.iter().filter_map(|own| own.qos));
        let reserved = night.deeds.iter().filter_map(|(_, deed)| {
            if let Deed::Reserved(view) = deed { Some(view.reservation) } else { None }
        });
        let mut cast = Cast {
            cluster: Cluster::default(),
            nodes: Aliases::of("n", kept.iter().copied()),
            partitions: Aliases::of("p", partitions.iter().map(|own| own.name)),
            users: Aliases::of("u", owners().map(|own| own.user)),
            accounts: Aliases::of("a", owners().map(|own| own.account).filter(|_| has_accounts)),
            qos: Aliases::of(
                "q",
                qos.filter(named).filter(|&own| has_accounts && own != Qos::default_name()),
            ),
            reservations: Aliases::of("r", reserved),
            scale,
        };
        // A node whose size no file gives is as large as the largest job had.
        let each = |count: fn(&crate::trace::sacct::record::Size) -> u64| {
            asked.iter().map(|(_, own)| count(own).div_ceil(own.nodes.max(1).into())).max().unwrap_or(0)
        };
        let group = |own: &NodeGroup| {
            let names = cast.nodes(&own.names);
            let sized = match night.ground.sizes.contains_key(&own.names[0]) {
                true => NodeGroup { features: Vec::new(), weight: 1, names, ..own.clone() },
                false => NodeGroup {
                    cpus: each(|own| own.cpus.into()).max(1),
                    memory: Bytes::mebibytes(each(|own| own.mebibytes).max(1024)),
                    gres: Counts::from_iter(
                        Some((night.gpu, each(|own| own.gpus.into()))).filter(|own| own.1 > 0),
                    ),
                    ..NodeGroup::new(names)
                },
            };
            Some(sized).filter(|own| !own.names.is_empty())
        };
        let mut nodes = Vec::from_iter(site.nodes.iter().filter_map(group));
        nodes.extend(nodes.is_empty().then(|| NodeGroup::new([Name::new("n1")].into_iter().collect())));
        let partition = |own: &&Partition| Partition {
            name: cast.partitions.0[&own.name],
            nodes: own.nodes.as_ref().map(|nodes| cast.nodes(nodes)),
            tier: own.tier,
            qos: own.qos.and_then(|own| cast.qos.get(own)),
            ..Partition::default()
        };
        let account = |name| {
            let users: BTreeSet<Name> = owners()
                .filter(|own| cast.accounts.get(own.account) == Some(name))
                .map(|own| cast.users.0[&own.user])
                .collect();
            Account {
                name,
                users: users.into_iter().chain([cast.reserver()]).collect(),
                ..Account::default()
            }
        };
        let mut slurm = site.slurm.clone();
        slurm.retain(|key, _| !key.starts_with("Priority") && !key.starts_with("Topology"));
        cast.cluster = Cluster {
            nodes,
            partitions: partitions.iter().map(partition).collect(),
            users: cast.users.all().into_iter().chain([cast.reserver()]).collect(),
            accounts: cast.accounts.all().into_iter().map(account).collect(),
            qos: cast.qos.all().into_iter().map(|name| Qos { name, ..Qos::default() }).collect(),
            preempt: site.preempt.filter(|own| own.by == PreemptBy::Partition),
            accounting: has_books,
            slurm,
            select: site.select,
            by_cpu: site.by_cpu,
            backfill: site.backfill,
            window: site.window,
            resolution: site.resolution,
            ..Cluster::default()
        };
        cast
    }

    /// Those that are kept, under their new names.
    pub fn nodes(&self, all: &[Name]) -> Hostlist {
        all.iter().filter_map(|&node| self.nodes.get(node)).collect()
    }

    pub fn scaled(&self, count: u32) -> u32 {
        (count as usize).div_ceil(self.scale).min(self.cluster.node_names().count()) as u32
    }

    /// What the smallest of these has, or of all if there are none.
    pub fn smallest(&self, nodes: &Hostlist) -> Resources {
        let groups = self
            .cluster
            .nodes
            .iter()
            .filter(|group| nodes.is_empty() || group.names.iter().any(|own| nodes.contains(own)));
        let least = |a: Resources, b: Resources| Resources {
            cpus: a.cpus.min(b.cpus),
            memory: a.memory.min(b.memory),
            gres: a.gres.min(b.gres),
        };
        groups.map(NodeGroup::capacity).reduce(least).unwrap_or_default()
    }

    pub fn partition(&self, name: Name) -> Option<Name> {
        self.partitions.get(name)
    }

    pub fn reservation(&self, name: Name) -> Name {
        self.reservations.0[&name]
    }

    /// Has every reservation, and no job.
    pub fn reserver(&self) -> Name {
        Name::new("staff")
    }

    /// The user, the account and the QOS.
    pub fn owner(&self, owner: Owner) -> [Option<Name>; 3] {
        [self.users.get(owner.user), self.accounts.get(owner.account), self.qos.get(owner.qos)]
    }
}
