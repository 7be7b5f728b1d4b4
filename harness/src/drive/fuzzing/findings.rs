//! What a campaign does with the violations of a case.

use std::sync::MutexGuard;
use std::time::{Duration, Instant};

use schedcheck_models::Violation;
use schedcheck_reports::{Against, Reruns, Status};

use super::{Fuzzing, Progress};
use crate::drive::examine::{Case, Examiner, SavedFinding, covers, is_alike};
use crate::drive::gate::Baseline;
use crate::drive::groups::Claim;
use crate::interrupt;

impl Fuzzing<'_> {
    /// Returns false if the case must not count: `fail_fast` ended the run before its turn, or a signal
    /// may have caused what it shows.
    pub(super) fn examine(
        &self,
        examiner: &mut Examiner,
        mut baseline: Option<&mut Baseline>,
        case: &Case,
    ) -> bool {
        let known = &self.setup.known;
        // Each is put to the baseline, as no likeness to an inherited one shows that it is inherited too.
        let new: Vec<&Violation> = case.outcome.violations.iter().filter(|own| known.is_new(own)).collect();
        let answers = baseline.as_mut().map(|baseline| baseline.ask(case, &new)).unwrap_or_default();
        let against =
            |violation: &Violation| answers.get(new.iter().position(|own| std::ptr::eq(*own, violation))?);
        let is_inherited =
            |violation: &Violation| !answers.is_empty() && against(violation).is_some_and(|own| own.seen > 0);
        let repeats = if self.setup.fail_fast && baseline.is_none() { is_alike } else { covers };
        let violations = case.firsts(known, &|a, b| repeats(a, b) && is_inherited(a) == is_inherited(b));
        if violations.is_empty() {
            return true;
        }
        // What is a repeat depends on what came before, so findings that must repeat go in order.
        let in_order = examiner.capabilities.deterministic && case.source.is_none();
        let progress = self.lock_when(|progress| !in_order || progress.open.first() == Some(&case.number));
        if self.setup.fail_fast && progress.groups.has_failed(self.setup.fail_on) {
            return false;
        }
        drop(progress);
        for (index, &violation) in violations.iter().enumerate() {
            if let Some((entry, _)) = known.find(violation) {
                self.lock().groups.count_known(entry, 1, || examiner.record(case, violation).finding);
                continue;
            }
            let is_kin = |other: &&Violation| {
                is_alike(other, violation)
                    && known.is_new(other)
                    && is_inherited(other) == is_inherited(violation)
            };
            let (cases, against) =
                (u64::from(!violations[..index].iter().any(is_kin)), against(violation).cloned());
            if is_inherited(violation) {
                if !self.lock().groups.repeats_inherited(violation, cases) {
                    self.take_in(examiner.record_against(case, violation, against));
                }
                continue;
            }
            match self.claim(violation, cases) {
                Claim::Repeat => {}
                _ if interrupt::taints(self.timetable.began + Duration::from_secs_f64(case.seconds)) => {
                    self.lock().groups.release(violation);
                    self.changed.notify_all();
                    return false;
                }
                Claim::Save => self.save_raw(examiner, baseline.as_deref(), case, violation, against),
                Claim::Examine => {
                    let record = examiner.record_against(case, violation, against.clone());
                    // Shrinking may have led to another signature, and so to another bug.
                    if self.shrink(examiner, baseline.as_deref_mut(), record, case, violation)
                        && !self.setup.fail_fast
                        && self.lock_for(violation).groups.claim_room(violation)
                    {
                        self.save_raw(examiner, baseline.as_deref(), case, violation, against);
                    }
                }
            }
        }
        true
    }

    /// Returns false if the baseline has cleared it.
    fn shrink(
        &self,
        examiner: &mut Examiner,
        baseline: Option<&mut Baseline>,
        mut record: SavedFinding,
        case: &Case,
        claimed: &Violation,
    ) -> bool {
        let (began, end) = (Instant::now(), self.timetable.shrinking_end(self.lock().examining));
        match baseline {
            Some(baseline) => {
                baseline.examine(examiner, &mut record, end);
                if record.finding.is_too_rare() {
                    baseline.try_whole_case(examiner, &mut record, case, claimed);
                }
            }
            None => examiner.shrink(&mut record, end),
        }
        let finding = &mut record.finding;
        if finding.status() == Status::Failed && !self.lock().groups.has_better(finding) {
            self.night.complete.iter().for_each(|complete| complete(finding));
        }
        let is_cleared = finding.inherited || finding.is_too_rare();
        let mut progress = self.lock();
        progress.examining += began.elapsed() / self.setup.jobs.max(1) as u32;
        if is_cleared {
            progress.groups.forget(claimed);
        }
        drop(progress);
        self.settle(record);
        !is_cleared
    }

    /// It is not played again, so on a target that is not deterministic it is as sure as others of its kind.
    fn save_raw(
        &self,
        examiner: &mut Examiner,
        baseline: Option<&Baseline>,
        case: &Case,
        violation: &Violation,
        against: Option<Against>,
    ) {
        let is_sure = examiner.capabilities.deterministic || self.lock().groups.has_confirmed(violation);
        let against = against
            .zip(baseline)
            .map(|(own, baseline)| Against { undecided: !is_sure || !baseline.is_sure(&own), ..own });
        self.settle(examiner.record_raw(case, violation, (!is_sure).then_some(Reruns::default()), against));
    }

    fn settle(&self, record: SavedFinding) {
        let mut progress = self.lock();
        let repeats = progress.groups.settle(record);
        self.withdraw(&mut progress, repeats);
    }

    /// For a finding that was never claimed.
    pub(super) fn take_in(&self, record: SavedFinding) {
        let mut progress = self.lock();
        let repeats = progress.groups.take_in(record);
        self.withdraw(&mut progress, repeats);
    }

    fn withdraw(&self, progress: &mut Progress, repeats: Vec<SavedFinding>) {
        for slot in repeats.into_iter().filter_map(|repeat| repeat.slot) {
            self.setup.out.inspect(|out| out.withdraw(&slot));
        }
        progress.has_stopped |= self.setup.fail_fast && progress.groups.has_failed(self.setup.fail_on);
        self.changed.notify_all();
    }

    /// Waits until no other thread works on a violation of this kind.
    fn lock_for(&self, violation: &Violation) -> MutexGuard<'_, Progress> {
        self.lock_when(|progress| !progress.groups.is_pending(violation))
    }

    fn claim(&self, violation: &Violation, cases: u64) -> Claim {
        let mut progress = self.lock_for(violation);
        let is_pressed = self.timetable.is_pressed(progress.examining);
        progress.groups.claim(violation, cases, is_pressed)
    }
}
