//! What holds of generated cases about resources, whatever the judge says of them.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

use schedcheck::{runner, scenario};
use schedcheck_judge::{Choices, Generator};
use schedcheck_models::{
    Action, Bytes, Capabilities, Cluster, Feature, Features, Focus, NodeGroup, Partition, Request, Scenario,
    SiteModel, Target,
};
use schedcheck_reference::Reference;

fn resources() -> Features {
    Focus::Resources.needs_one_of().iter().copied().collect()
}

fn declared() -> Capabilities {
    let mut declared = Reference::new(None).describe().unwrap();
    declared.features.extend(resources());
    declared
}

/// The case reads back from its file, and needs only what was declared.
fn played(generator: Generator, declared: &Capabilities) -> Scenario {
    let (played, _) = runner::generate(&mut Reference::new(None), declared, generator, &mut |_| false);
    let text = scenario::to_yaml(&played);
    let read = scenario::parse("case.yaml".as_ref(), &text).unwrap_or_else(|error| panic!("{error}\n{text}"));
    assert!((&read.cluster.nodes, &read.steps) == (&played.cluster.nodes, &played.steps), "{text}");
    assert!(played.features().is_subset(&declared.features), "{text}");
    played
}

#[test]
fn cases_are_valid_and_use_each_feature_but_one_that_the_target_lacks() {
    let mut uses = Vec::new();
    for (case, lacked) in (0..600).zip(Focus::Resources.needs_one_of().iter().cycle()) {
        let mut declared = declared();
        declared.features.remove(lacked);
        let generator = Generator::new(Choices::for_case(1, case), &declared, Some(Focus::Resources));
        uses.extend(played(generator, &declared).features());
    }
    for feature in resources() {
        let cases = uses.iter().filter(|&&used| used == feature).count();
        assert!(cases >= 50, "{feature} is in {cases} cases");
    }
}

#[test]
fn only_some_areas_have_resources() {
    let declared = declared();
    for (focus, share) in [
        (None, 25..45),
        (Some(Focus::Accounting), 15..35),
        (Some(Focus::Upgrade), 8..30),
        (Some(Focus::Scheduling), 0..1),
        (Some(Focus::Bluegene), 0..1),
        (Some(Focus::Twins), 0..1),
    ] {
        let generators = (0..500).map(|case| Generator::new(Choices::for_case(1, case), &declared, focus));
        let cases = generators.filter(|own| !own.cluster().features().is_disjoint(&resources())).count();
        assert!(share.contains(&cases.div_ceil(5)), "{focus:?}: {cases} of 500");
    }
}

#[test]
fn a_site_keeps_its_resources_and_its_jobs_ask_for_them() {
    let text = "{schema: 1, steps: [], cluster: {
        nodes: [
          {names: 'g[1-2]', cpus: 16, sockets: 2, threads: 2, gres: {'gpu:a100': 2}, gpu_sockets: [0, 1], features: [ib, 'a=b']},
          {names: 'c[1-2]', cpus: 600, memory: 4G, weight: 10}],
        switches: [{name: leaf, nodes: 'g1,c1'}], accounts: [{name: a1}], qos: [{name: q1}],
        partitions: [{name: p, default_memory_per_cpu: 2M, allow_accounts: a1, allow_qos: q1}]}}";
    let cluster = scenario::parse("site.yaml".as_ref(), text).unwrap().cluster;
    let (site, declared) = (SiteModel { cluster, unused: Features::new(), accounts: None }, declared());
    let mut asked = Features::new();
    for case in 0..100 {
        let played =
            played(Generator::on_site(Choices::for_case(1, case), &declared, None, &site), &declared);
        let (own, given) = (&played.cluster, &site.cluster);
        assert_eq!(
            (&own.nodes, &own.switches, &own.partitions),
            (&given.nodes, &given.switches, &given.partitions)
        );
        asked.extend(played.steps.iter().flat_map(|step| step.actions()).flat_map(|own| own.features()));
    }
    for feature in
        [Feature::Tasks, Feature::Gpus, Feature::GpuBinding, Feature::Constraints, Feature::Switches]
    {
        assert!(asked.contains(&feature), "{feature}");
    }
}

/// Each amount that the cluster states for a job of fixed size, with how the request compares to it.
fn sides(cluster: &Cluster, request: &Request) -> Vec<(&'static str, Ordering)> {
    let partition = match request.partition[..] {
        [] => cluster.partitions.first(),
        [only] => cluster.find_partition(only),
        _ => None,
    };
    let tasks = u64::from(request.tasks_per_node.unwrap_or(1));
    let cpus = request.cpus.unwrap_or(tasks * u64::from(request.cpus_per_task.unwrap_or(1)));
    let cpus = Some(cpus).filter(|_| request.tasks.is_none());
    let size = |size: Option<Bytes>| size.map(|size| size.0 >> 20);
    let of = |rule: fn(&Partition) -> Option<Bytes>| size(partition.and_then(rule));
    let for_cpus = |each: Option<u64>| Some(each? * cpus?);
    let gpus = |group: &NodeGroup| {
        group.gres.iter().filter(|own| own.0.as_str().starts_with("gpu")).map(|own| own.1).sum()
    };
    let fewest_gpus = cluster.nodes.iter().map(gpus).filter(|&count: &u64| count > 0).min();
    let is_mixed = !cluster.switches.is_empty() && cluster.nodes.iter().any(|group| group.weight != 1);
    let pairs = [
        ("largest memory", size(request.memory), of(|own| own.max_memory)),
        ("default memory", size(request.memory), of(|own| own.default_memory)),
        ("largest memory of its CPUs", size(request.memory), for_cpus(of(|own| own.max_memory_per_cpu))),
        ("largest memory a CPU", size(request.memory_per_cpu), of(|own| own.max_memory_per_cpu)),
        ("default memory a CPU", size(request.memory_per_cpu), of(|own| own.default_memory_per_cpu)),
        (
            "GPUs of the least kind, among weights and switches",
            request.gpus.zip(request.nodes).map(|(gpus, nodes)| gpus.count.div_ceil(nodes).into()),
            fewest_gpus.filter(|_| is_mixed),
        ),
    ];
    pairs.into_iter().filter_map(|(name, asked, stated)| Some((name, asked?.cmp(&stated?)))).collect()
}

#[test]
fn requests_lie_below_at_and_past_each_amount_that_the_cluster_states() {
    let (declared, mut cases) = (declared(), BTreeMap::<_, u32>::new());
    for case in 0..1000 {
        let generator = Generator::new(Choices::for_case(1, case), &declared, Some(Focus::Resources));
        let (played, _) = runner::generate(&mut Reference::new(None), &declared, generator, &mut |_| false);
        let met = played.steps.iter().flat_map(|step| step.actions()).flat_map(|action| match action {
            Action::Submit(request) => sides(&played.cluster, request),
            _ => Vec::new(),
        });
        BTreeSet::from_iter(met).into_iter().for_each(|side| *cases.entry(side).or_default() += 1);
    }
    assert!(cases.len() == 6 * 3 && cases.values().all(|&count| count >= 25), "{cases:#?}");
}
