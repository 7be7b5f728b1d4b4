//! How closely the history dates a change.

use super::span::Window;
use crate::World;
use crate::invariants::scene::Scene;
use schedcheck_models::{Action, Seconds, Subject};

/// When the changes of one moment happened.
#[derive(Clone, Copy)]
pub(super) struct Timing {
    /// Any change.
    pub moment: Window,
    /// What a command changed. A target moves its clock first, and then spends only a little of it.
    pub commands: Window,
    crashed: bool,
}

impl Timing {
    pub fn of(scene: &Scene) -> Timing {
        let moment = Window { earliest: scene.change.then, latest: scene.world.now };
        let spent = Seconds(scene.world.resolution().0.saturating_mul(scene.actions.len() as u64));
        let crashed = scene.actions.contains(&Action::Crash);
        Timing { moment, commands: moment.not_before(moment.latest - spent), crashed }
    }

    /// Whether a change of the subject may be the crash, undoing what had not been saved.
    pub fn may_undo(&self, world: &World, subject: Subject) -> bool {
        self.crashed && world.is_unsure(subject)
    }
}
