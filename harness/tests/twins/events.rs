//! Events, failovers and races on the Slurm of this machine.

use schedcheck::runner;
use schedcheck_judge::{Choices, Generator};
use schedcheck_models::*;

use crate::slurm::slurm;
use crate::{found, play, written};

/// Each with the rest of its cluster, and steps whose expectations show that it happened.
const EVENTS: [(&str, &str); 8] = [
    ("", "submit: {job: a, nodes: 2}; event: {job: a, slurm: [step=--ntasks=1]}; event: {job: a, slurm: [step-limit=30]};
        expect: {accepted: true}; finish: a; expect: {job: a, state: completed}"),
    ("", "event: {slurm: [heterogeneous-job=--nodes=1]}; advance: 1m; restart; event: {slurm: [aside=requeue]};
        expect: {accepted: true}"),
    ("", "submit: {job: a, nodes: 2}; event: {nodes: n1, slurm: [slurmd-restarts]}; event: {nodes: n2, slurm: [slurmd-hangs]};
        cancel: a; advance: 1m; event: {nodes: n2, slurm: [slurmd-dies]};
        event: {nodes: n2, slurm: [slurmd-returns]}; expect: {job: a, state: cancelled}"),
    ("", "event: {nodes: n2, slurm: [slurmd-shrinks]}; advance: 1m; expect: {node: n2, state: drain}"),
    ("slurm: {PrologFlags: Alloc}", "event: {nodes: n1, slurm: [prolog=fails]}; submit: {job: a, nodelist: n1};
        expect: {node: n1, state: drain}"),
    ("slurm: {SuspendTime: 600}", "event: {nodes: n1, slurm: [power=POWER_DOWN]}; expect: {accepted: true}; advance: 1m; advance: 1m;
        submit: {job: a, nodes: 2}; advance: 1m; advance: 1m; advance: 1m; finish: a; expect: {job: a, state: completed}"),
    ("qos: [{name: q}]", "failover; set_limits: {qos: normal, group: {jobs: 1}}; submit: {job: a}; submit: {job: b};
        expect: {job: b, state: pending}"),
    ("qos: [{name: q}]", "submit: {job: a}; finish: a; advance: 3d; event: {slurm: [archive=1hours]}; expect: {accepted: true}"),
];

fn cluster(rest: &str) -> String {
    format!("cluster: {{nodes: [{{names: 'n[1-2]', cpus: 2, gres: {{gpu: 2}}}}], {rest}}}")
}

#[test]
fn each_kind_of_event_happens() {
    for (rest, steps) in EVENTS {
        assert_eq!(found(&play(&mut slurm(), &written(&cluster(rest), steps))), [""; 0], "{steps}");
    }
}

#[test]
fn what_slurm_is_free_to_do_is_no_finding() {
    for (twin, rest, steps) in [
        ("restart", "", "submit: {job: a}; suspend: a; restart; resume: a"),
        ("restart", "priority: {fair_share: 10000}, accounts: [{name: x}, {name: z}], qos: [{name: q}]",
            "set_limits: {qos: q, slurm: [UsageFactor=0]}; submit: {job: c, account: x, qos: q}; advance: 2m; finish: c; drain: 'n[1-2]';
            advance: 11m; submit: {job: a, account: z}; submit: {job: b, account: x}"),
        ("reconfigure", "", "submit: {job: a, array: '0-2%2'}; reconfigure"),
        (
            "reconfigure",
            "",
            "submit: {job: a}; submit: {job: b}; submit: {job: c, dependency: ['afternotok:a', 'afterok:b']}; reconfigure; finish: a",
        ),
        (
            "update",
            "partitions: [{name: p, max_time: 1m}]",
            "submit: {job: a, hold: true}; update: {job: a, limit: 4h}; release: a",
        ),
        (
            "restart",
            "",
            "reserve: {name: r, nodes: n1, duration: 1h, slurm: [CoreCnt=1]}; submit: {job: a, nodelist: n1}; restart",
        ),
    ] {
        let scenario = written(&format!("twin: {twin}, {}", cluster(rest)), steps);
        assert_eq!(found(&play(&mut slurm(), &scenario)), [""; 0], "{steps}");
    }
}

#[test]
fn an_epilog_that_cannot_end_is_not_tried_at_every_second() {
    let steps =
        "submit: {job: a, epilog: 10s}; event: {nodes: n1, slurm: [slurmd-dies]}; requeue: a; advance: 10m";
    let outcome = play(&mut slurm(), &written(&cluster(""), steps));
    assert!(outcome.steps < 20, "{}", outcome.steps);
}

#[test]
fn a_race_with_a_shutdown_ends_as_some_order_does() {
    let steps = "submit: {job: a, epilog: held}; together: [{cancel: a}, {submit: {job: b}}, restart]";
    let outcome = play(&mut slurm(), &written(&format!("twin: race, {}", cluster("backfill: none")), steps));
    assert_eq!((found(&outcome), outcome.twin_compared), (Vec::new(), Some(true)));
}

/// Accepts a restart or a reconfigure and does none, so that the two plays of such a twin have no change between them.
struct Unshaken<T>(T);

impl<T: Target> Target for Unshaken<T> {
    fn describe(&mut self) -> Result<Capabilities, TargetError> {
        self.0.describe()
    }

    fn start(&mut self, cluster: &Cluster) -> Result<(Promises, Observation), TargetError> {
        self.0.start(cluster)
    }

    fn step(&mut self, at: Seconds, actions: &[Action]) -> Result<(Vec<Reply>, Observation), TargetError> {
        match actions {
            [Action::Restart | Action::Reconfigure] => Ok((vec![Reply::Accepted], self.0.step(at, &[])?.1)),
            _ => self.0.step(at, actions),
        }
    }

    fn inspect(&mut self) -> Result<Vec<Sheet>, TargetError> {
        self.0.inspect()
    }
}

/// `UNCHANGED_TWINS` gives another number of them.
#[test]
fn twins_with_no_change_between_them_agree() {
    let wanted: usize = std::env::var("UNCHANGED_TWINS").map_or(3, |count| count.parse().unwrap());
    let target = &mut Unshaken(slurm());
    let declared = target.describe().unwrap();
    let cases =
        (0..).map(|case| (case, Generator::new(Choices::for_case(1, case), &declared, Some(Focus::Twins))));
    let shaken = cases.filter(|(_, own)| matches!(own.twin(), Some(Twin::Restart | Twin::Reconfigure)));
    let outcomes =
        shaken.map(|(case, own)| (case, runner::generate(target, &declared, own, &mut |_| false).1));
    let mut differences = Vec::new();
    for (case, outcome) in outcomes.filter(|(_, outcome)| outcome.twin_compared == Some(true)).take(wanted) {
        let of_twin = outcome.violations.into_iter().filter(|own| own.invariant.starts_with("twin."));
        differences
            .extend(of_twin.map(|own| format!("case {case}: {}, and not {}", own.observed, own.expected)));
    }
    assert_eq!(differences, [""; 0]);
}

#[test]
fn a_backup_knows_the_nodes_that_were_added() {
    let steps = "add_nodes: {names: x1, gres: {nic: 1}}; failover; submit: {job: a, gres: {nic: 1}}; expect: {job: a, state: running}";
    assert_eq!(found(&play(&mut slurm(), &written(&cluster("backup: true"), steps))), [""; 0]);
}
