//! A campaign opens with the findings of earlier runs.

use schedcheck_reports::{EarlierState, Status};

use super::Fuzzing;
use crate::drive::examine::{Case, Examiner};
use crate::drive::gate::Baseline;
use crate::drive::revisit::Revisited;
use crate::out::Earlier;
use crate::{deadline, interrupt};

/// One that a thread has taken. It is done even in a panic, so that no other thread waits for it forever.
struct Taken<'a>(&'a Fuzzing<'a>, &'a Earlier);

impl Drop for Taken<'_> {
    fn drop(&mut self) {
        self.0.lock().earlier_done += 1;
        self.0.changed.notify_all();
    }
}

impl Fuzzing<'_> {
    /// Returns when all threads are done with them, so that no case shrinks what one of them explains.
    pub(super) fn revisit_all(&self, examiner: &mut Examiner, mut baseline: Option<&mut Baseline>) {
        while let Some(taken) = self.take_earlier(examiner.capabilities.deterministic) {
            self.revisit(examiner, baseline.as_deref_mut(), taken.1);
        }
        drop(self.lock_when(|progress| progress.earlier_done == progress.earlier_taken));
    }

    fn take_earlier(&self, in_order: bool) -> Option<Taken<'_>> {
        let mut progress =
            self.lock_when(|progress| !in_order || progress.earlier_done == progress.earlier_taken);
        let earlier =
            self.night.earlier.get(progress.earlier_taken).filter(|_| !interrupt::is_requested())?;
        progress.earlier_taken += 1;
        Some(Taken(self, earlier))
    }

    fn revisit(&self, examiner: &mut Examiner, mut baseline: Option<&mut Baseline>, earlier: &Earlier) {
        let progress = self.lock();
        let (has_stopped, is_explained) =
            (progress.has_stopped, progress.groups.explains(&earlier.finding.violation));
        drop(progress);
        if is_explained && earlier.is_open() && earlier.finding.shrunk_from.is_none() {
            return self.lock().earlier.push(earlier.result(EarlierState::Back, None));
        }
        // They leave half of the time to the cases, and those that failed nothing three quarters.
        let Revisited { state, why, record, outcome } =
            if has_stopped || self.timetable.is_past(if earlier.is_open() { 2 } else { 1 }) {
                examiner.pass_over(earlier, "the run had no time for it")
            } else {
                deadline::within(self.timetable.at_quarter(3), || {
                    examiner.revisit(earlier, baseline.as_deref_mut())
                })
            };
        let is_gone = matches!(state, EarlierState::Healed | EarlierState::NotSeen);
        if let Some(out) =
            self.setup.out.filter(|_| is_gone != earlier.has_healed && state != EarlierState::NotPlayed)
        {
            examiner.saved(out.note_healed(&earlier.folder, is_gone));
        }
        if !earlier.has_healed || state == EarlierState::Back {
            self.lock().earlier.push(earlier.result(state, why));
        }
        if let Some(mut record) = record {
            if record.finding.status() == Status::Failed {
                self.lock().groups.note_examined(&record.finding.violation);
                self.night.complete.iter().for_each(|complete| complete(&mut record.finding));
            }
            self.take_in(record);
        }
        // Its scenario may show something else now.
        let (source, seconds) =
            (earlier.folder.display().to_string(), self.timetable.began.elapsed().as_secs_f64());
        let case = Case {
            number: 0,
            seconds,
            source: Some(&source),
            scenario: &earlier.finding.played,
            outcome: &outcome,
        };
        self.examine(examiner, baseline, &case);
    }
}
