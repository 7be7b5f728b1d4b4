//! Reads the accounting database when the judge asks for it, and closes the books at the end of a case.

use schedcheck_models::{Action, Audit, Books, TargetError};

use super::{Ended, Run};

impl Run<'_, '_> {
    pub(super) fn audit(&mut self, is_last: bool) -> Result<(), Ended> {
        let Some(audit) = self.judge.next_audit(is_last) else { return Ok(()) };
        let books = self.read_books(&audit)?;
        let violations = self.judge.audit(&audit, &books);
        self.record(violations)
    }

    pub(super) fn read_books(&mut self, audit: &Audit) -> Result<Books, Ended> {
        let error = match self.target.audit(audit) {
            Ok(books)
                if (books.rollups.len(), books.found.len()) == (audit.periods.len(), audit.lookups.len()) =>
            {
                return Ok(books);
            }
            Ok(_) => TargetError::Adapter(
                "an audit needs one rollup for each period, and one list for each lookup".into(),
            ),
            Err(error) => error,
        };
        self.judge_moment(&[], Err(error)).and(Err(Ended))
    }

    /// Usage is reported by the hour, so the last hour in which anything happened must end.
    pub(super) fn close_books(&mut self) -> Result<(), Ended> {
        if self.judge.world().database_is_stopped {
            self.send(self.now(), &[Action::StartDatabase])?;
        }
        if let Some(end) = self.judge.closing_time() {
            self.advance_to(end)?;
        }
        self.audit(true)
    }
}
