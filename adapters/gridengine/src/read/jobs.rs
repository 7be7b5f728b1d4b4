//! `qstat -j`: what each job asks for.

use std::collections::BTreeMap;

use schedcheck_models::{Bytes, Name, Resources, Seconds, Terms};

use super::amount;
use super::xml::Element;
use crate::config::{CPUS, EXCLUSIVE, MEMORY};
use crate::names::{self, GRES, HOST, LICENSE, QUEUE, USER};

pub const COMMAND: [&str; 4] = ["qstat", "-xml", "-j", "*"];

pub struct Job {
    pub terms: Terms,
    pub submitted: Seconds,
    pub begin: Option<Seconds>,
    /// Whether it waits for other jobs, which `qstat` shows as a hold.
    pub is_dependent: bool,
    pub fields: Element,
}

/// The consumables of a host, or those that a job takes there.
pub fn resources<'a>(amounts: impl Iterator<Item = (&'a str, u64)>) -> Resources {
    let mut resources = Resources::default();
    for (complex, amount) in amounts {
        match complex {
            CPUS => resources.cpus = amount,
            MEMORY => resources.memory = Bytes(amount.saturating_mul(1 << 20)),
            _ => resources.gres.extend(GRES.read(complex).map(|kind| (kind, amount))),
        }
    }
    resources
}

fn terms(job: &Element) -> Terms {
    let asked: BTreeMap<&str, &Element> =
        job.list("JB_hard_resource_list").map(|own| (own.get("CE_name"), own)).collect();
    let text = |complex| asked.get(complex).map_or("", |own| own.get("CE_stringval"));
    let amounts =
        || asked.iter().filter_map(|(&name, own)| Some((name, amount(own.get("CE_doubleval"))? as u64)));
    let queues = |list| job.list(list).map(|queue| queue.get("QR_name"));
    let hosts = || text("hostname").split(['&', '|', '(', ')']);
    let masters = queues("JB_master_hard_queue_list").filter_map(|queue| queue.strip_prefix("*@"));
    let mut nodelist: Vec<Name> = hosts().chain(masters).filter_map(|host| HOST.read(host)).collect();
    nodelist.dedup();
    let project = names::read_project(job.get("JB_project"));
    Terms {
        nodes: job.list("JB_pe_range").next().and_then(|range| range.get("RN_min").parse().ok()).unwrap_or(1),
        each: resources(amounts()),
        licenses: amounts().filter_map(|(complex, count)| Some((LICENSE.read(complex)?, count))).collect(),
        exclusive: amounts().any(|own| own == (EXCLUSIVE, 1)),
        nodelist: nodelist.into_iter().collect(),
        exclude: hosts().filter_map(|host| HOST.read(host.strip_prefix('!')?)).collect(),
        limit: names::read_length(text("h_rt")).unwrap_or(Seconds::UNLIMITED),
        partitions: queues("JB_hard_queue_list").filter_map(|queue| QUEUE.read(queue)).collect(),
        user: USER.read(job.get("JB_owner")).unwrap_or_default(),
        account: project.map(|(account, _)| account),
        qos: project.map(|(_, qos)| qos),
        ..Terms::default()
    }
}

/// By number.
pub fn read(tree: &Element) -> BTreeMap<u32, Job> {
    let job = |job: &Element| {
        let time = |tag| job.get(tag).parse().ok().filter(|&time| time > 0).map(names::since_zero);
        let read = Job {
            terms: terms(job),
            submitted: time("JB_submission_time").unwrap_or_default(),
            begin: time("JB_execution_time"),
            is_dependent: job.list("JB_jid_predecessor_list").next().is_some(),
            fields: job.clone(),
        };
        Some((job.get("JB_job_number").parse().ok()?, read))
    };
    tree.all("djob_info").into_iter().flat_map(|all| &all.children).filter_map(job).collect()
}
