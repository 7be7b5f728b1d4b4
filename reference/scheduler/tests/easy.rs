//! On whole, alike nodes, EASY backfill starts every job when the textbook's count-based rule does.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use schedcheck_models::*;
use schedcheck_reference::Reference;

const NODES: u32 = 12;

#[derive(Debug, Clone, Copy)]
struct Work {
    submit: u64,
    nodes: u32,
    runtime: u64,
    limit: u64,
}

fn textbook(jobs: &[Work]) -> Vec<Option<u64>> {
    let mut starts: Vec<Option<u64>> = vec![None; jobs.len()];
    for now in 0.. {
        if starts.iter().all(Option::is_some) {
            break;
        }
        // The first waiting job's start, and the nodes that it leaves over.
        let mut promise: Option<(u64, u32)> = None;
        for (id, job) in jobs.iter().enumerate().filter(|(_, job)| job.submit <= now) {
            if starts[id].is_some() {
                continue;
            }
            let free_at = |time: u64| {
                let started = jobs.iter().zip(&starts).filter_map(|(job, start)| Some((job, (*start)?)));
                let busy =
                    started.filter(|(job, start)| start + job.runtime > now && start + job.limit > time);
                NODES - busy.map(|(job, _)| job.nodes).sum::<u32>()
            };
            match (&mut promise, job.nodes <= free_at(now)) {
                (None, true) => starts[id] = Some(now),
                (None, false) => {
                    promise = (now..).find_map(|time| Some((time, free_at(time).checked_sub(job.nodes)?)));
                }
                (Some((time, _)), true) if now + job.limit <= *time => starts[id] = Some(now),
                (Some((_, spare)), true) if job.nodes <= *spare => {
                    *spare -= job.nodes;
                    starts[id] = Some(now);
                }
                _ => {}
            }
        }
    }
    starts
}

fn reference(jobs: &[Work]) -> Vec<Option<u64>> {
    let nodes = vec![NodeGroup::new(format!("n[1-{NODES}]").parse().unwrap())];
    let mut target = Reference::new(None);
    target.start(&Cluster { nodes, select: Select::WholeNode, ..Cluster::default() }.complete()).unwrap();
    let mut starts: Vec<Option<u64>> = vec![None; jobs.len()];
    for now in 0..10_000 {
        let mut actions = Vec::new();
        for (id, work) in jobs.iter().enumerate() {
            let job = Name::new(&id.to_string());
            if work.submit == now {
                let (nodes, limit) = (Some(work.nodes), Some(Seconds(work.limit)));
                actions.push(Action::Submit(Box::new(Request { job, nodes, limit, ..Request::default() })));
            } else if starts[id].is_some_and(|start| start + work.runtime == now) {
                actions.push(Action::Finish(job.into()));
            }
        }
        let (_, seen) = target.step(Seconds(now), &actions).unwrap();
        for job in seen.jobs.iter().filter(|job| job.state == JobState::Running) {
            starts[job.job.as_str().parse::<usize>().unwrap()] = Some(now);
        }
        if starts.iter().all(Option::is_some) {
            break;
        }
    }
    starts
}

/// The queue is long enough to be searched through its index.
#[test]
fn a_long_queue_follows_the_textbook() {
    let work = |id: u64| {
        let (size, runtime) = (1 + (id * id * 7 + id / 3) % 11, 1 + id * 613 % 7);
        let nodes = (size as u32).pow(2).div_ceil(NODES);
        Work { submit: id / 100, nodes, runtime, limit: runtime + id * 37 % 11 }
    };
    let jobs: Vec<Work> = (0..600).map(work).collect();
    assert_eq!(reference(&jobs), textbook(&jobs));
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn easy_follows_the_textbook(shapes in prop::collection::vec((0..4u64, 1..=NODES, 1..12u64, 0..12u64), 1..40)) {
        let mut submit = 0;
        let jobs: Vec<Work> = shapes.into_iter().map(|(gap, size, runtime, unused)| {
            submit += gap;
            Work { submit, nodes: (size * size).div_ceil(NODES), runtime, limit: runtime + unused }
        }).collect();
        prop_assert_eq!(reference(&jobs), textbook(&jobs));
    }
}
