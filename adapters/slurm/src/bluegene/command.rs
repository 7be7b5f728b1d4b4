//! What jobs and steps ask of blocks, as Slurm's options.

use schedcheck_models::{Action, BlockState, BlockView, BlueGene, Geometry, IoNode, Model, Name, Request};

use super::read::Blocks;
use super::spell;

/// The options of `sbatch` that give a job's size and shape. It needs at least so many `midplanes`.
pub fn size_options(model: Model, asked: &Request, midplanes: u32) -> Vec<String> {
    let whole = |count: u32| count.saturating_mul(BlueGene::MIDPLANE_CNODES);
    let named = asked.cnodes.or(asked.geometry.as_ref().map(Geometry::midplanes).map(whole));
    let cnodes =
        named.filter(|&cnodes| cnodes > whole(midplanes.saturating_sub(1))).unwrap_or(whole(midplanes));
    let mut options = vec![format!("--nodes={cnodes}")];
    options.extend(asked.geometry.iter().map(|geometry| format!("--geometry={geometry}")));
    options.extend(asked.no_rotate.then(|| "--no-rotate".into()));
    // Without this Slurm takes any wiring. One midplane has none, and Slurm would still compare it.
    if cnodes > BlueGene::MIDPLANE_CNODES {
        options.push(format!("--conn-type={}", spell(model, &asked.connection)));
    }
    options
}

/// The blocks that a step is about, and the state to give them. An error is a reason to refuse it.
pub fn updates(action: &Action, at: IoNode, shown: &Blocks) -> Result<(Vec<Name>, &'static str), String> {
    let first = u32::from(at.io_node) * (BlueGene::MIDPLANE_CNODES / u32::from(shown.machine.io_nodes()));
    let has_io_node = |view: &&BlockView| {
        let extent = view.site.part.as_ref().and_then(|part| part.extent(shown.machine));
        view.site.midplanes.contains(&at.midplane) && extent.is_none_or(|extent| extent.contains(&first))
    };
    // Slurm would also free a block that has a job, by ending the job, and one in error, by clearing that.
    let is_idle = |view: &BlockView| {
        view.state == BlockState::Ready && !view.error && !shown.busy.contains(&view.block)
    };
    let (suits, state, kind): (&dyn Fn(&BlockView) -> bool, _, _) = match action {
        Action::BlockError(_) => (&|_| true, "ERROR", "block"),
        Action::ResumeBlock(_) => (&|view| view.error, "RESUME", "block in error"),
        Action::FreeBlock(_) => (&is_idle, "FREE", "booted block without a job or an error"),
        _ => return Err("no boot is under way: the emulation boots a block at once".into()),
    };
    let blocks: Vec<_> =
        shown.views.iter().filter(has_io_node).filter(|view| suits(view)).map(|view| view.block).collect();
    if blocks.is_empty() {
        return Err(format!("no {kind} has I/O node {} of `{}`", at.io_node, at.midplane));
    }
    Ok((blocks, state))
}
