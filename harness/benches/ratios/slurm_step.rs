//! The cost of a random step on four nodes of real Slurm, with its observation.
//!
//! With `SLURM_PROTOTYPE` set to the folder of the Python prototype, plays the same steps there too, and
//! prints the ratio. The prototype must be run by root.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use schedcheck_models::{Action, Cluster, JobState, JobView, Observation, Seconds, Target};
use serde_json::{Value, json};

use crate::fuzzing::slurm;
use crate::{Dice, OWN, needed, row};

const ROUNDS: u64 = 5;
const STEPS: usize = 100;

/// Plays steps of the form `[seconds, method, argument]`, and prints the milliseconds that one took.
const PROTOTYPE_DRIVER: &str = r#"
from lab import *
c = Cluster('22.05', sched=',bf_window_linear=1'); c.step(); c.step(4)
shows = "scontrol -a -d -o <<.\nshow job\nshow node\nshow partition\nshow reservation\nshow licenses\n."
started = time.time()
steps = json.loads(sys.argv[1])
for seconds, method, argument in steps:
    try:
        if method == 'submit':
            job = c.submit(argument['options'])
            for node in c.nodes * argument['held']: c.hold(job, node)
        elif method == 'finish': c.end(argument)
        elif method == 'cancel': c.do('scancel', str(argument), check=False)
        elif method == 'end_epilog':
            for node in argument['nodes']: c.unhold(argument['job'], node)
    except OSError: pass
    c.step(seconds, True)
    [dict(re.findall(r'(\w+)=(\S*)', line)) for line in c.do('sh', '-c', 'exec ' + shows).splitlines()]
    c.log()
print((time.time() - started) * 1000 / len(steps))
"#;

/// A step in our words and in the prototype's. A job is named after the number that Slurm gives it.
fn random_step(dice: &mut Dice, shown: &Observation) -> (u64, Option<Value>, Value) {
    let those = |state| shown.jobs.iter().filter(|job| job.state == state).collect::<Vec<_>>();
    let (waiting, running, completing) =
        (those(JobState::Pending), those(JobState::Running), those(JobState::Completing));
    let number = |job: &JobView| job.job.as_str()[1..].parse::<u32>().unwrap();
    let weights = [
        ("submit", if waiting.len() < 5 { 6 } else { 0 }),
        ("advance", 3),
        ("finish", running.len().min(1)),
        ("cancel", running.len().min(1)),
        ("end_epilog", 2 * completing.len().min(1)),
    ];
    let verb = dice.pick(&weights.map(|(verb, weight)| vec![verb; weight]).concat());
    let (ours, theirs) = match verb {
        "advance" => return (dice.pick(&[10, 60, 600, 1800, 3600]), None, json!([verb, null])),
        "submit" => {
            let (nodes, cpus) = (dice.pick(&[1, 2, 3, 4]), dice.pick(&[1, 2, 4, 8]));
            let (limit, memory) = (dice.pick(&[5, 30, 60, 90, 120, 240]), dice.pick(&[1000, 8000, 16000]));
            let epilog = dice.pick(&["held", "instant", "instant"]);
            let job = format!("j{}", shown.jobs.len() + 1);
            let options = format!("-N{nodes} -c{cpus} -t{limit} --mem={memory}");
            (
                json!({"job": job, "nodes": nodes, "cpus": cpus, "limit": limit, "memory": memory, "epilog": epilog}),
                json!({"options": options, "held": epilog == "held"}),
            )
        }
        "end_epilog" => {
            let job = dice.pick(&completing);
            (json!(job.job), json!({"job": number(job), "nodes": job.nodes.names.to_vec()}))
        }
        _ => {
            let job = dice.pick(&running);
            (json!(job.job), json!(number(job)))
        }
    };
    (1, Some(json!({verb: ours})), json!([verb, theirs]))
}

/// Returns the milliseconds of the start and of one step, and the steps for the prototype.
fn play(seed: u64) -> (f64, f64, Value) {
    let mut slurm = slurm(OWN);
    let cluster = json!({"nodes": [{"names": "n[0-3]", "cpus": 8, "memory": 16000}]});
    let cluster = serde_json::from_value::<Cluster>(cluster).unwrap().complete();
    let launched = Instant::now();
    let (_, mut shown) = slurm.start(&cluster).unwrap();
    let (started, mut dice, mut played) = (Instant::now(), Dice(seed), Vec::new());
    for _ in 0..STEPS {
        let (seconds, ours, theirs) = random_step(&mut dice, &shown);
        let actions = Vec::from_iter(ours.map(|action| serde_json::from_value::<Action>(action).unwrap()));
        let (replies, observation) = slurm.step(shown.now + Seconds(seconds), &actions).unwrap();
        assert!(replies.iter().all(|reply| reply.is_accepted()), "{actions:?}: {replies:?}");
        shown = observation;
        played.push(json!([seconds, theirs[0], theirs[1]]));
    }
    let step_ms = started.elapsed().as_secs_f64() * 1000.0 / STEPS as f64;
    ((started - launched).as_secs_f64() * 1000.0, step_ms, played.into())
}

fn prototype_step_ms(folder: &Path, steps: &Value) -> f64 {
    let mut run = Command::new("sh");
    run.arg(folder.join("run")).args(["-c", PROTOTYPE_DRIVER, &steps.to_string()]);
    let output = run.output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    printed.trim().parse().unwrap_or_else(|_| panic!("{printed}{}", String::from_utf8_lossy(&output.stderr)))
}

pub fn against_the_prototype() {
    let work = "a random step on Slurm, four nodes";
    let prototype = needed("SLURM_PROTOTYPE", "the prototype's step");
    let [mut start_ms, mut step_ms, mut same_ms] = [0.0; 3];
    // The two take turns, so that other load on the machine falls on both.
    for seed in 1..=ROUNDS {
        let (start, step, steps) = play(seed);
        start_ms += start / ROUNDS as f64;
        step_ms += step / ROUNDS as f64;
        if let Some(folder) = &prototype {
            same_ms += prototype_step_ms(folder.as_ref(), &steps) / ROUNDS as f64;
        }
    }
    let ours = format!("{step_ms:.1} ms after a start of {start_ms:.0} ms");
    match prototype {
        Some(_) => {
            let figure = format!("{:.2} times as fast as the prototype", same_ms / step_ms);
            row(work, figure, "1.5", format!("{ours}, against {same_ms:.1} ms"));
        }
        None => row(work, String::new(), "", ours),
    }
}
