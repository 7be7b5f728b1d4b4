//! What a target's daemons logged.

use schedcheck_models::{Logged, Target, TargetError};

/// Asks what was logged during the call that got this answer. A death stands without its logs.
pub(super) fn with_logs<T>(
    target: &mut dyn Target,
    answer: Result<T, TargetError>,
    keep: impl FnOnce(Logged),
) -> Result<T, TargetError> {
    match &answer {
        Ok(_) => keep(target.logs()?),
        Err(TargetError::Died { .. }) => keep(target.logs().unwrap_or_default()),
        Err(_) => {}
    }
    answer
}
