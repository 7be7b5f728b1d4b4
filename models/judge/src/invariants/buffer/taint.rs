//! How far a wrong buffer reaches: to its pool and its user, for as long as either side has it.

use crate::World;
use crate::invariants::verdicts::Verdicts;
use schedcheck_models::{Name, Subject};

/// The pool and the user of each wrong buffer, as the back end has it and as it is shown.
fn wrong_buffers<'a>(world: &'a World, verdicts: &'a Verdicts) -> impl Iterator<Item = (Name, Name)> + 'a {
    let buffers = verdicts.tainted.iter().filter_map(|subject| match subject {
        Subject::Buffer(buffer) => Some(buffer),
        _ => None,
    });
    buffers.flat_map(|buffer| {
        let real = world.buffers.real.get(buffer).map(|real| (real.order.pool, real.order.user));
        let shown = world.buffers.shown.get(buffer).map(|view| (world.pool_or_first(view.pool), view.user));
        real.into_iter().chain(shown)
    })
}

pub(super) fn reaches_pool(world: &World, verdicts: &Verdicts, pool: Name) -> bool {
    verdicts.tainted.contains(&Subject::Pool(pool))
        || wrong_buffers(world, verdicts).any(|(its, _)| its == pool)
}

pub(super) fn reaches_user(world: &World, verdicts: &Verdicts, user: Name) -> bool {
    wrong_buffers(world, verdicts).any(|(_, its)| its == user)
}
