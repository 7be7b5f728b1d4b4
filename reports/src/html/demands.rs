//! What a job with a shape asks for, in plain words.

use schedcheck_judge::Field;
use schedcheck_models::{Constraint, Gpus, Name, Shape};

use crate::wording::counted;

fn gpus(Gpus { kind, count }: Gpus) -> String {
    counted(count, &kind.as_str().split_once(':').map_or("GPU".into(), |(_, model)| format!("{model} GPU")))
}

fn constraint(constraint: &Constraint) -> String {
    let joined = |names: &[Name], word: &str| Vec::from_iter(names.iter().map(Name::as_str)).join(word);
    let grouped = |groups: &[Vec<Name>], outer: &str, inner: &str| {
        let group = |names: &Vec<Name>| match joined(names, inner) {
            text if names.len() > 1 && groups.len() > 1 => format!("({text})"),
            text => text,
        };
        format!("nodes with {}", Vec::from_iter(groups.iter().map(group)).join(outer))
    };
    match constraint {
        Constraint::All(groups) => grouped(groups, " and ", " or "),
        Constraint::Any(groups) => grouped(groups, " or ", " and "),
        Constraint::Same(features) => format!("nodes that all have {}", joined(features, " or all have ")),
        Constraint::Counted(counts) => {
            let part = |&(feature, count): &(Name, u32)| format!("{} with {feature}", counted(count, "node"));
            format!("at least {}", Vec::from_iter(counts.iter().map(part)).join(" and "))
        }
    }
}

/// One phrase for each thing that it sets, with the field under which the judge reads that back.
pub(super) fn of(shape: &Shape) -> impl Iterator<Item = (Field, String)> + use<> {
    let at_most = if shape.tasks.is_some() { "at most " } else { "" };
    let wait = shape.switch_wait.unwrap_or(Shape::DEFAULT_SWITCH_WAIT);
    let switches = |count| {
        format!(
            "at most {count} leaf switch{} until it has waited {wait}",
            if count == 1 { "" } else { "es" }
        )
    };
    let phrases = [
        (Field::NodeCount, shape.nodes.map(|count| counted(count, "node"))),
        (Field::Tasks, shape.tasks.map(|count| counted(count, "task"))),
        (
            Field::Tasks,
            shape.tasks_per_node.map(|count| format!("{at_most}{} a node", counted(count, "task"))),
        ),
        (Field::Cpus, shape.cpus_per_task.map(|count| format!("{} a task", counted(count, "CPU")))),
        (Field::Memory, shape.memory.map(|size| format!("{size} of memory a node"))),
        (Field::Memory, shape.memory_per_cpu.map(|size| format!("{size} of memory a CPU"))),
        (Field::Memory, shape.memory_per_gpu.map(|size| format!("{size} of memory a GPU"))),
        (Field::Gpus, shape.gpus.map(|own| format!("{} in all", gpus(own)))),
        (Field::Gpus, shape.gpus_per_node.map(|own| format!("{} a node", gpus(own)))),
        (Field::Gpus, shape.gpus_per_task.map(|own| format!("{} a task", gpus(own)))),
        (Field::Binding, shape.enforce_binding.then(|| "CPUs on the sockets of its GPUs".into())),
        (Field::Constraint, shape.constraint.as_ref().map(constraint)),
        (Field::Switches, shape.switches.map(switches)),
    ];
    phrases.into_iter().filter_map(|(field, text)| Some((field, text?)))
}
