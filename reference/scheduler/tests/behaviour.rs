//! What the reference does where the invariants allow more than one thing. Each file is a list of scenarios.
//!
//! There is no runner here: `advance` is one jump, and every action is sent as it is.

use schedcheck_judge::{INVARIANTS, Judge, Moment};
use schedcheck_models::*;
use schedcheck_reference::{Fault, Reference};

/// Every action must be accepted, unless the next step expects otherwise.
fn play(fault: Option<Fault>, yaml: &str) {
    for Scenario { name, cluster, steps, .. } in serde_saphyr::from_str::<Vec<Scenario>>(yaml).unwrap() {
        let (cluster, mut target) = (cluster.complete(), Reference::new(fault));
        let (promises, observation) = target.start(&cluster).unwrap();
        let mut judge = Judge::new(cluster, promises, &target.describe().unwrap());
        judge.observe(Moment { actions: &[], replies: &[], observation });
        let mut accepted = None;
        for (place, step) in steps.iter().enumerate() {
            let at = match step {
                Step::Expect(expect) => {
                    assert_eq!(judge.expect(expect, accepted, None), None, "{name}, step {place}");
                    continue;
                }
                Step::Advance(length) => judge.world().now + *length,
                Step::At(time) => *time,
                _ => judge.world().now,
            };
            let (replies, observation) = target.step(at, step.actions()).unwrap();
            if !replies.is_empty() {
                accepted = Some(replies.iter().all(Reply::is_accepted));
            }
            let refuses =
                matches!(steps.get(place + 1), Some(Step::Expect(next)) if next.accepted == Some(false));
            assert!(
                replies.iter().all(|reply| reply.is_accepted() != refuses),
                "{name}, step {place}: {replies:?}"
            );
            assert_eq!(observation.complaints, [], "{name}, step {place}");
            judge.observe(Moment { actions: step.actions(), replies: &replies, observation });
        }
    }
}

#[test]
fn plans() {
    play(None, include_str!("plans.yaml"));
}

#[test]
fn commands() {
    play(None, include_str!("commands.yaml"));
}

#[test]
fn resources() {
    play(None, include_str!("resources.yaml"));
}

#[test]
fn a_pass_ends_although_a_fault_leaves_a_held_job_in_the_queue() {
    let scenario = "
- schema: 1
  name: its-buffer-is-another-users-by-now
  cluster: {nodes: [{names: n1}], users: [ann, bob], pools: [{name: pool, granularity: 1G, granules: 4}]}
  steps:
    - submit: {job: a, user: ann, buffer: {size: 1G, create: data}}
    - destroy_buffer: data
    - submit: {job: b, user: bob, buffer: {size: 1G, create: data}}
    - requeue: a
    - advance: 3m
    - expect: {job: a, state: pending}
";
    play(Some(Fault::RequeueIgnoresHold), scenario);
}

/// These numbers have no spelling, so only a program can send them.
#[test]
fn times_past_every_limit_are_refused_or_saved() {
    let nodes = vec![NodeGroup::new("n[0-9]".parse().unwrap())];
    let mut target = Reference::new(None);
    target.start(&Cluster { nodes, ..Cluster::default() }.complete()).unwrap();
    for (time, accepted) in [(1 << 40, true), ((1 << 40) + 1, false), (1 << 63, false), (u64::MAX, true)] {
        let request =
            Request { job: Name::new(&time.to_string()), limit: Some(Seconds(time)), ..Request::default() };
        let (replies, _) =
            target.step(Seconds(time), &[Action::Submit(Box::new(request)), Action::Restart]).unwrap();
        assert_eq!((replies[0].is_accepted(), replies[1].is_accepted()), (accepted, true), "{time}");
    }
}

#[test]
fn faults_are_found_by_name_and_trip_a_real_invariant() {
    for fault in Fault::ALL {
        assert_eq!(fault.to_string().to_uppercase().parse(), Ok(*fault));
        assert!(INVARIANTS.iter().any(|invariant| invariant.id.starts_with(fault.trips())), "{fault}");
    }
    assert!("nosuch".parse::<Fault>().is_err());
}
