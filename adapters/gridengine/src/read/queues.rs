//! `qstat -f`: the queue instances, and the tasks that wait or run in them.

use std::collections::BTreeMap;

use schedcheck_models::{Name, Seconds};

use super::amount;
use super::xml::Element;
use crate::names::{HOST, QUEUE, Task, read_date};

pub const COMMAND: [&str; 9] = ["qstat", "-xml", "-u", "*", "-f", "-g", "dt", "-urg", "-F"];

#[derive(Default)]
pub struct Host {
    /// The letters of the state of each of its queue instances.
    pub states: Vec<String>,
    /// What is left of each consumable.
    pub free: BTreeMap<String, i128>,
}

#[derive(Default)]
pub struct Listed {
    /// Its letters, such as `hqw`.
    pub state: String,
    pub urgency: u64,
    pub start: Option<Seconds>,
    /// The partition and the host of each of its slots.
    pub slots: Vec<(Name, Name)>,
}

#[derive(Default)]
pub struct Queues {
    pub hosts: BTreeMap<Name, Host>,
    pub tasks: BTreeMap<Task, Listed>,
}

impl Queues {
    pub fn read(tree: &Element) -> Queues {
        let mut queues = Queues::default();
        tree.all("job_list").into_iter().for_each(|job| _ = queues.note(job));
        for instance in tree.all("Queue-List") {
            let Some((queue, host)) = instance.get("name").split_once('@') else { continue };
            let Some(name) = HOST.read(host) else { continue };
            let host = queues.hosts.entry(name).or_default();
            host.states.push(instance.get("state").into());
            let left = |own: &Element| Some((own.attribute("name").to_string(), amount(&own.text)?));
            host.free.extend(instance.all("resource").into_iter().filter_map(left));
            for job in instance.all("job_list") {
                let slot = QUEUE.read(queue).map(|partition| (partition, name));
                if let Some((task, slot)) =
                    queues.note(job).zip(slot).filter(|(task, slot)| !task.slots.contains(slot))
                {
                    task.slots.push(slot);
                }
            }
        }
        queues
    }

    fn note(&mut self, job: &Element) -> Option<&mut Listed> {
        let task = Task(job.get("JB_job_number").parse().ok()?, job.get("tasks").parse().unwrap_or(1));
        let listed = self.tasks.entry(task).or_default();
        listed.state = job.get("state").into();
        let parts = ["JB_rrcontr", "JB_wtcontr"].map(|tag| amount(job.get(tag)));
        listed.urgency = parts.into_iter().sum::<Option<i128>>().map_or(listed.urgency, |sum| sum as u64);
        listed.start = read_date(job.get("JAT_start_time")).or(listed.start);
        Some(listed)
    }
}
