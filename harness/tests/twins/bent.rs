//! The reference, which shows one field more and may declare its options otherwise.

use schedcheck_models::{
    Action, Audit, Books, Capabilities, Cluster, Observation, Offer, Promises, Reply, Seconds, Sheet, Target,
    TargetError, Verb,
};
use schedcheck_reference::Reference;

/// Gets the number of the play, from zero, and the time.
type Extra = Box<dyn Fn(u64, Seconds) -> Option<Sheet>>;

pub struct Bent {
    pub inner: Reference,
    pub declare: Box<dyn Fn(&mut Offer)>,
    pub is_steady: bool,
    pub extra: Extra,
    /// The second play refuses this.
    pub refuses: Option<Verb>,
    /// The second play shows this at each step, or dies of it.
    pub bend: fn(&mut Observation) -> Result<(), TargetError>,
    pub plays: u64,
    pub now: Seconds,
}

impl Default for Bent {
    fn default() -> Bent {
        let (declare, extra) = (Box::new(|_: &mut Offer| {}), Box::new(|_, _| None));
        Bent {
            inner: Reference::new(None),
            declare,
            is_steady: true,
            extra,
            refuses: None,
            bend: |_| Ok(()),
            plays: 0,
            now: Seconds::ZERO,
        }
    }
}

impl Target for Bent {
    fn describe(&mut self) -> Result<Capabilities, TargetError> {
        let declared = self.inner.describe()?;
        let mut options = declared.options.to_vec();
        options.iter_mut().for_each(&self.declare);
        Ok(Capabilities { options: options.into(), deterministic: self.is_steady, ..declared })
    }

    fn start(&mut self, cluster: &Cluster) -> Result<(Promises, Observation), TargetError> {
        (self.plays, self.now) = (self.plays + 1, Seconds::ZERO);
        self.inner.start(cluster)
    }

    fn step(&mut self, at: Seconds, actions: &[Action]) -> Result<(Vec<Reply>, Observation), TargetError> {
        let refuses =
            self.plays == 2 && self.refuses.is_some() && actions.first().map(Action::verb) == self.refuses;
        let (mut replies, mut seen) = self.inner.step(at, &actions[usize::from(refuses)..])?;
        replies.splice(0..0, refuses.then(|| Reply::Refused("no".into())));
        if self.plays == 2 {
            (self.bend)(&mut seen)?;
        }
        self.now = seen.now;
        Ok((replies, seen))
    }

    fn audit(&mut self, audit: &Audit) -> Result<Books, TargetError> {
        self.inner.audit(audit)
    }

    fn inspect(&mut self) -> Result<Vec<Sheet>, TargetError> {
        Ok(self.inner.inspect()?.into_iter().chain((self.extra)(self.plays - 1, self.now)).collect())
    }
}
