//! What the jobs of a finding asked for, beside what each node gave them, where that can differ by node.

use schedcheck_models::{Action, Cluster, JobView, Name, NodeGroup, Subject};

use crate::Markup;
use crate::html::parts::{figure, sayings};
use crate::html::phrases::{joined, list};
use crate::html::scene::Scene;
use crate::html::story::{Story, Thing, View};
use crate::html::{demands, shares};
use crate::wording::counted;

const MOST_JOBS: usize = 3;
const MOST_ROWS: usize = 9;

/// As it was last declared.
fn group_of<'a>(story: &Story<'a>, node: Name) -> Option<&'a NodeGroup> {
    let actions =
        story.moments.iter().flat_map(|moment| moment.exchange.actions.iter().zip(&moment.exchange.replies));
    let added = actions.filter_map(|(action, reply)| match action {
        Action::AddNodes(group) if reply.is_accepted() => Some::<&NodeGroup>(group),
        _ => None,
    });
    story.history.cluster.nodes.iter().chain(added).rfind(|group| group.names.contains(&node))
}

fn leaves(cluster: &Cluster, job: &JobView) -> Vec<Name> {
    let leaf = |node| cluster.switches.iter().find(|own| own.nodes.contains(node)).map(|own| own.name);
    let mut leaves =
        Vec::from_iter(job.nodes.names.iter().map(|node| leaf(node).unwrap_or("(unlisted)".into())));
    leaves.sort();
    leaves.dedup();
    leaves
}

fn of_job(story: &Story, job: &JobView) -> Markup {
    let (terms, cluster) = (&job.terms, &story.history.cluster);
    let is_numbered = job.shares.iter().any(|share| !share.cpu_ids.is_empty() || !share.gpu_ids.is_empty());
    let mut asked = match &terms.shape {
        Some(shape) => demands::of(shape).map(|(_, text)| text).collect(),
        None if is_numbered => vec![counted(terms.nodes, "node"), format!("{} on each", terms.each)],
        None => return Markup::default(),
    };
    if terms.shape.is_some() {
        asked.extend(terms.each.gres.iter().map(|(kind, count)| format!("{kind}:{count} a node")));
    }
    asked.extend(terms.exclusive.then(|| "whole nodes".into()));
    let mut rows = vec![("asks for".into(), asked)];
    if !cluster.switches.is_empty() && !job.shares.is_empty() {
        rows.push(("is under".into(), vec![joined(leaves(cluster, job))]));
    }
    rows.extend(job.shares.iter().map(|share| {
        let group = share.nodes.first().and_then(|&node| group_of(story, node));
        let each = if share.nodes.len() > 1 { "each of " } else { "" };
        (format!("has on {each}{}", list(&share.nodes)), vec![shares::described(share, group)])
    }));
    figure(&format!("Job {}, as asked and as given", job.job), sayings(["The job", "What"], &rows, MOST_ROWS))
}

pub fn render(scene: &Scene) -> Markup {
    let story = scene.story;
    let job = |&subject: &Subject| match story.shown.get(&Thing::Subject(subject))? {
        View::Job(job) => Some(of_job(story, job)).filter(|drawn| !drawn.is_empty()),
        _ => None,
    };
    scene.mark.in_order.iter().filter_map(job).take(MOST_JOBS).collect()
}
