//! What `plan.*` needs to know of blocks: a free midplane is no use to a job unless a block can be made of it.

use crate::catalog::{Id, Symptom};
use crate::invariants::reading::same_nodes;
use crate::invariants::verdicts::Verdict;
use crate::{Job, World};
use schedcheck_models::{BlueGene, JobState, Layout, Seconds, Terms};

/// Whether a job with the `own` terms could have the seat, or a part of it, of any job with `its`.
pub(in crate::invariants) fn fits_wherever(world: &World, own: &Terms, its: &Terms) -> bool {
    let (Some(machine), Some(own), Some(its)) = (&world.machine, &own.block, &its.block) else { return true };
    let grid = &machine.grid;
    let splits = grid.config.layout == Layout::Dynamic && own.cnodes <= BlueGene::MIDPLANE_CNODES;
    let (own_size, its_size) = (grid.granted(own), grid.granted(its));
    let nests =
        splits || grid.is_sub_block_job(its) || own_size == its_size && its_size <= BlueGene::MIDPLANE_CNODES;
    own == its || nests && own_size <= its_size
}

/// Whether a waiting job's trial block can be had once the jobs that do not `stay` are gone. Busy nodes
/// are a fault of the plan, and cables or boxes that are taken twice are the same fault planned as started.
pub(in crate::invariants) fn judge_trial(
    world: &World,
    job: &Job,
    start: Seconds,
    stay: impl Fn(&Job) -> bool,
) -> (Id, Verdict) {
    let mut id = Id::Feasible;
    let verdict = is_free_by(world, job, start, stay, &mut id);
    (id, verdict)
}

fn is_free_by(world: &World, job: &Job, start: Seconds, stay: impl Fn(&Job) -> bool, id: &mut Id) -> Verdict {
    let (Some(machine), Some(shown)) = (&world.machine, &job.view.block) else { return Ok(()) };
    let (name, site, grid) = (job.name(), &shown.site, &machine.grid);
    let seat = match machine.seat(shown) {
        Ok(seat) => seat,
        Err(illegal) => {
            fail!(Symptom::PlannedBlockIsIllegal, ("{}", illegal.rule), "{name} is planned on {site}")
        }
    };
    require!(
        same_nodes(&site.midplanes, &job.view.planned),
        Symptom::PlannedBlockAndNodesDisagree,
        "{name} is planned on the midplanes of {site}",
        ("it is planned on {}", job.view.planned)
    );
    for (other, its) in machine.near(&seat.block) {
        let is_dynamic = grid.config.layout == Layout::Dynamic;
        require!(
            !other.view.error
                || if is_dynamic { its.shared_midplane(&seat.block).is_none() } else { *its != *seat.block },
            Symptom::PlannedBlockIsInError,
            ("{name} is not planned on {}, which is in error", other.view.site),
            "it is planned on {site}"
        );
        let shares_hardware = its.shared_midplane(&seat.block).is_some()
            || its.shared_cables(&seat.block).any(|cable| grid.is_plain_ring(cable.dimension));
        let tenants = machine.tenants(other.view.block).map(|id| &world.jobs[id]);
        for tenant in tenants.filter(|tenant| shares_hardware && tenant.is(JobState::Running) && stay(tenant))
        {
            let Some(taken) = machine.seats.get(&tenant.id).filter(|taken| taken.may_conflict(&seat)) else {
                continue;
            };
            if taken.beside(&seat).is_some() {
                *id = Id::SubBlock;
            } else if its.shared_midplane(&seat.block).is_none() {
                *id = Id::BlockWiring;
            }
            fail!(
                Symptom::PlannedBlockIsNotFreeByThen,
                "{site} is free for {name} at {start}",
                ("{} has {} until {}", tenant.name(), other.view.site, tenant.limit_ends())
            );
        }
    }
    Ok(())
}
