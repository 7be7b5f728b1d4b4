//! The choice of nodes for a divided job, against trying every set of them.

use std::collections::BTreeSet;

use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use schedcheck_models::*;
use schedcheck_reference::Reference;

#[derive(Debug, Clone)]
struct Node {
    cpus: u64,
    gpus: u64,
    leaf: usize,
    weight: u32,
    is_required: bool,
}

#[derive(Debug)]
struct Job {
    nodes: Option<u32>,
    tasks: u32,
    gpus: u32,
    switches: Option<u32>,
}

impl Job {
    fn fits(&self, set: &[&Node]) -> bool {
        let count = set.len() as u32;
        let leaves = BTreeSet::from_iter(set.iter().map(|node| node.leaf)).len() as u32;
        self.nodes.is_none_or(|nodes| nodes == count)
            && count <= self.tasks.min(self.gpus)
            && self.switches.is_none_or(|most| leaves <= most)
            && set.iter().map(|node| node.cpus).sum::<u64>() >= self.tasks.into()
            && set.iter().map(|node| node.gpus).sum::<u64>() >= self.gpus.into()
    }

    /// The least of [`heaviest`] over all sets that fit.
    fn lightest(&self, nodes: &[Node]) -> Option<u32> {
        let set = |bits: usize| {
            let has = |place: &usize| bits >> place & 1 == 1 || nodes[*place].is_required;
            Vec::from_iter((0..nodes.len()).filter(has).map(|place| &nodes[place]))
        };
        let fitting = (0..1 << nodes.len()).map(set).filter(|set| self.fits(set));
        fitting.map(|set| heaviest(&set)).min()
    }
}

/// Of the nodes that were chosen freely. None is as good as the lightest.
fn heaviest(set: &[&Node]) -> u32 {
    set.iter().filter(|node| !node.is_required).map(|node| node.weight).fold(1, u32::max)
}

fn names(nodes: &[Node], is_wanted: impl Fn(&Node) -> bool) -> Hostlist {
    let places = (0..nodes.len()).filter(|place| is_wanted(&nodes[*place]));
    places.map(|place| Name::new(&format!("n{place}"))).collect()
}

/// The job as it runs, if it starts at once.
fn start(job: &Job, nodes: &[Node]) -> Option<JobView> {
    let group = |(node, name): (&Node, &Name)| NodeGroup {
        cpus: node.cpus,
        gres: [(Gpus::name(), node.gpus)].into(),
        weight: node.weight,
        ..NodeGroup::new([*name].into_iter().collect())
    };
    let switch = |leaf| Switch {
        name: Name::new(&format!("s{leaf}")),
        nodes: names(nodes, |node| node.leaf == leaf),
        ..Switch::default()
    };
    let cluster = Cluster {
        nodes: nodes.iter().zip(names(nodes, |_| true).iter()).map(group).collect(),
        switches: (1..4).map(switch).collect(),
        ..Cluster::default()
    };
    let request = Request {
        job: "a".into(),
        nodes: job.nodes,
        tasks: Some(job.tasks),
        gpus: Some(Gpus { kind: Gpus::name(), count: job.gpus }),
        switches: job.switches,
        nodelist: names(nodes, |node| node.is_required),
        ..Request::default()
    };
    let mut target = Reference::new(None);
    target.start(&cluster.complete()).unwrap();
    let (_, seen) = target.step(Seconds::ZERO, &[Action::Submit(Box::new(request))]).unwrap();
    seen.jobs.into_iter().find(|view| view.state == JobState::Running)
}

fn any_node() -> impl Strategy<Value = Node> {
    (1..7u64, 1..7u64, 0..4usize, 1..3u32, proptest::bool::weighted(0.1))
        .prop_map(|(cpus, gpus, leaf, weight, is_required)| Node { cpus, gpus, leaf, weight, is_required })
}

fn any_job() -> impl Strategy<Value = Job> {
    (option::of(1..5u32), 1..16u32, 1..16u32, option::of(1..4u32))
        .prop_map(|(nodes, tasks, gpus, switches)| Job { nodes, tasks, gpus, switches })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 10_000, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_job_starts_whenever_some_nodes_fit_and_on_the_lightest(nodes in vec(any_node(), 1..9), job in any_job()) {
        let Some(view) = start(&job, &nodes) else {
            prop_assert_eq!(job.lightest(&nodes), None);
            return Ok(());
        };
        let node = |name: &Name| &nodes[name.as_str()[1..].parse::<usize>().unwrap()];
        let set = Vec::from_iter(view.nodes.names.iter().map(node));
        prop_assert!(job.fits(&set));
        prop_assert!(names(&nodes, |node| node.is_required).iter().all(|name| view.nodes.names.contains(name)));
        prop_assert_eq!(Some(heaviest(&set)), job.lightest(&nodes));
        let given = view.shares.iter().flat_map(|share| share.nodes.iter().map(|_| &share.each));
        let sums = given.fold((0, 0), |sum, each| (sum.0 + each.cpus, sum.1 + each.gres[&Gpus::name()]));
        prop_assert_eq!(sums, (job.tasks.into(), job.gpus.into()));
    }
}
