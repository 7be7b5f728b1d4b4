//! The plain fields of each job, host and queue, for twins. Those that name nodes are in the views.

use schedcheck_models::{FieldValue, Role, Sheet, SheetField, Subject};

use super::{Live, Object};
use crate::names::{HOST, QUEUE};
use crate::read::xml::Element;

/// Any other field is a setting.
const ROLES: [(&str, Role); 8] = [
    ("JB_job_number", Role::Serial),
    ("JB_exec_file", Role::Serial),
    ("JB_version", Role::Passing),
    ("JB_submission_time", Role::Passing),
    ("JB_execution_time", Role::Passing),
    ("JB_nurg", Role::Passing),
    ("load_values", Role::Passing),
    ("processors", Role::Passing),
];
const NAMING_NODES: [&str; 3] = ["hostname", "hostlist", "seq_no"];

fn sheet<'a>(subject: Subject, fields: impl Iterator<Item = (&'a str, &'a str)>) -> Sheet {
    let field = |(name, text): (&str, &str)| SheetField {
        name: name.into(),
        role: ROLES.iter().find(|(own, _)| *own == name).map_or(Role::Setting, |&(_, role)| role),
        value: FieldValue::Text(text.into()),
    };
    Sheet { subject, fields: fields.filter(|(name, _)| !NAMING_NODES.contains(name)).map(field).collect() }
}

fn of_job(job: &Element) -> impl Iterator<Item = (&str, &str)> {
    let plain = job.children.iter().filter(|own| own.children.is_empty()).map(|own| (&*own.tag, &*own.text));
    plain.chain(job.list("JB_hard_resource_list").map(|own| (own.get("CE_name"), own.get("CE_stringval"))))
}

impl Live {
    pub fn sheets(&self) -> Vec<Sheet> {
        let of_object = |object: &Object| {
            let node = object.get("hostname").and_then(|word| HOST.read(word)).map(Subject::Node);
            let subject = node.or_else(|| Some(Subject::Partition(QUEUE.read(object.get("qname")?)?)))?;
            Some(sheet(subject, object.iter().map(|(key, value)| (&**key, &**value))))
        };
        let live = self
            .tasks
            .iter()
            .filter(|(_, task)| task.view.as_ref().is_some_and(|view| !view.state.has_ended()));
        let jobs = live.filter_map(|(&name, task)| {
            Some(sheet(Subject::Job(name), of_job(&self.jobs.get(&task.id.0)?.fields)))
        });
        let objects = self.objects.iter().flat_map(|(hosts, queues)| hosts.iter().chain(queues));
        objects.filter_map(of_object).chain(jobs).collect()
    }
}
