//! `tool.*`: a vendor's tool against what it was told and what it said before.
//!
//! Only its own answers are read, so a fault of the scheduler is never held against it.

use std::collections::{BTreeMap, VecDeque};

use crate::catalog::{Id, Invariant, Symptom, Way};
use crate::invariants::counter::bytes;
use crate::invariants::verdicts::{Verdict, Verdicts};
use schedcheck_models::{
    Blame, BufferPlugin, BufferTool, Bytes, Name, Said, Subject, ToolBuffer, ToolCall, ToolFailure, ToolPool,
    Violation,
};

/// A buffer that the tool has said that it made.
struct Made {
    order: ToolBuffer,
    pool: Name,
    /// As the tool first gave it away.
    size: Option<Bytes>,
}

#[derive(Default)]
pub(in crate::invariants) struct Contract {
    buffers: BTreeMap<Name, Made>,
    /// As first reported, before any buffer was made.
    pools: BTreeMap<Name, ToolPool>,
    /// The last call that could change anything was a teardown, or a setup that failed.
    has_cleaned_up: bool,
    last_calls: VecDeque<String>,
    is_lua: bool,
}

impl Contract {
    pub fn of(tool: Option<&BufferTool>) -> Contract {
        Contract { is_lua: tool.is_some_and(|tool| tool.plugin == BufferPlugin::Lua), ..Contract::default() }
    }

    /// Stops at the first call that breaks it, and returns whether none did.
    pub fn check(&mut self, calls: &[ToolCall], verdicts: &mut Verdicts) -> bool {
        calls.iter().all(|call| {
            if self.last_calls.len() == ToolCall::SHOWN {
                self.last_calls.pop_front();
            }
            self.last_calls.push_back(call.text.clone());
            let checks = call.said.as_ref().map(|said| self.follow(said)).unwrap_or_default();
            [(Id::ToolAnswers, Ok(()))].into_iter().chain(checks).all(|(id, verdict)| {
                let holds = verdict.is_ok();
                verdicts.check(id, &[], verdict);
                holds
            })
        })
    }

    /// Adds the last calls to each violation that is about buffers, and names the Lua plugin, which has faults of its own.
    pub fn with_calls(&self, mut violations: Vec<Violation>) -> Vec<Violation> {
        for violation in violations.iter_mut().filter(|_| !self.last_calls.is_empty()) {
            violation.signature.context.extend(self.is_lua.then(|| Violation::WITH_LUA.into()));
            if violation.signature.symptom.parse::<ToolFailure>().is_ok() {
                // The adapter has added them, with the call that it could not finish.
                continue;
            } else if Invariant::blame(&violation.invariant) == Blame::Scheduler {
                if !violation.subjects.iter().any(|own| matches!(own, Subject::Buffer(_) | Subject::Pool(_)))
                {
                    continue;
                }
                violation.observed += "\nThe scheduler is to blame, as the tool has kept its contract.";
            }
            violation.observed.extend(self.last_calls.iter().flat_map(|call| ["\n", call]));
        }
        violations
    }

    fn follow(&mut self, said: &Said) -> Vec<(Id, Verdict)> {
        match *said {
            Said::Pools(ref pools) => self.pools(pools),
            Said::Buffers(ref listed) => {
                vec![(Id::ToolTeardown, self.lists_no_other(listed)), (Id::ToolSizes, self.lists_all(listed))]
            }
            Said::Setup { order, pool, done } => {
                self.has_cleaned_up = !done;
                if done {
                    self.buffers.entry(order.token).or_insert(Made { order, pool, size: None });
                    return Vec::new();
                }
                vec![(Id::ToolCapacity, self.may_refuse(order, pool))]
            }
            Said::Size { token, size } => vec![(Id::ToolSizes, self.has_size(token, size))],
            Said::Work { token, done } => vec![(Id::ToolAnswers, self.works(token, done))],
            Said::Teardown { token, done } => {
                self.has_cleaned_up = true;
                vec![(Id::ToolTeardown, tears_down(token, self.buffers.remove(&token).is_some(), done))]
            }
        }
    }

    fn works(&self, token: Name, done: bool) -> Verdict {
        require!(
            done || !self.buffers.contains_key(&token),
            Symptom::ToolCallFails,
            "a call on buffer {token} succeeds, as nothing was made to fail",
            "it failed"
        );
        Ok(())
    }

    fn granularity(&self, pool: Name) -> Bytes {
        self.pools.get(&pool).map_or(Bytes(1), |pool| pool.granularity)
    }

    /// What the pool's buffers take together, with each size changed by `counted`.
    fn taken(&self, pool: Name, counted: impl Fn(Bytes) -> Bytes) -> u128 {
        let own = self.buffers.values().filter(|made| made.pool == pool);
        own.map(|made| u128::from(counted(made.size.unwrap_or(made.order.size)).0)).sum()
    }

    fn has_size(&mut self, token: Name, size: Bytes) -> Verdict {
        let Some(grain) = self.buffers.get(&token).map(|made| self.granularity(made.pool)) else {
            return Ok(());
        };
        let Some(made) = self.buffers.get_mut(&token) else { return Ok(()) };
        let (ordered, first) = (made.order.size, *made.size.get_or_insert(size));
        require!(
            size >= ordered,
            Symptom::ToolSizeTooSmall,
            "buffer {token} has at least the {ordered} that were ordered",
            "it has {size}"
        );
        require!(
            size.round_up(grain) == first.round_up(grain),
            Symptom::ToolSizeChanges,
            "buffer {token} still has {first}",
            "it has {size}"
        );
        Ok(())
    }

    fn lists_no_other(&self, listed: &[ToolBuffer]) -> Verdict {
        for (place, ToolBuffer { token, .. }) in listed.iter().enumerate() {
            require!(
                self.buffers.contains_key(token) && listed[..place].iter().all(|other| other.token != *token),
                Symptom::ToolKeepsBuffer,
                "only buffers that were made and not torn down are listed, and each once",
                "buffer {token} is listed too"
            );
        }
        Ok(())
    }

    fn lists_all(&mut self, listed: &[ToolBuffer]) -> Verdict {
        for ToolBuffer { token, uid, size } in Vec::from_iter(self.buffers.values().map(|made| made.order)) {
            match listed.iter().find(|own| own.token == token) {
                None if size == Bytes::ZERO => {}
                None => fail!(Symptom::ToolLosesBuffer, "buffer {token} is listed", "it is not"),
                Some(own) => {
                    require!(
                        own.uid == uid,
                        Symptom::ToolChangesOwner,
                        "buffer {token} is of user {uid}",
                        ("it is of user {}", own.uid)
                    );
                    self.has_size(token, own.size)?;
                }
            }
        }
        Ok(())
    }

    /// A tool may grant more than is ordered, so it needs room to spare.
    fn may_refuse(&self, ToolBuffer { token, size, .. }: ToolBuffer, pool: Name) -> Verdict {
        let Some(first) = self.pools.get(&pool).filter(|_| !self.buffers.contains_key(&token)) else {
            return Ok(());
        };
        let whole = |size: Bytes| size.round_up(first.granularity);
        let free = u128::from(first.free.unwrap_or(first.total).0).saturating_sub(self.taken(pool, whole));
        require!(
            free < 2 * u128::from(whole(size).0),
            Symptom::ToolRefusesRoom,
            ("buffer {token} is made with {size}, as pool {pool} has {} free", bytes(free)),
            "it was refused"
        );
        Ok(())
    }

    fn pools(&mut self, pools: &[ToolPool]) -> Vec<(Id, Verdict)> {
        for pool in pools {
            self.pools.entry(pool.name).or_insert(*pool);
        }
        let firsts = Vec::from_iter(self.pools.values().copied());
        let check = |first: ToolPool| {
            let now = pools.iter().find(|own| own.name == first.name);
            let verdict = self.adds_up(first, now);
            let is_leak = verdict.as_ref().is_err_and(|problem| problem.symptom == Symptom::ToolKeepsSpace);
            // Without free space to compare, nothing was checked.
            let is_checked = verdict.is_err() || now.is_some_and(|now| now.free.is_some());
            is_checked.then_some((if is_leak { Id::ToolTeardown } else { Id::ToolCapacity }, verdict))
        };
        firsts.into_iter().filter_map(check).collect()
    }

    fn adds_up(&mut self, first: ToolPool, now: Option<&ToolPool>) -> Verdict {
        let ToolPool { name, granularity, total, free } = first;
        let same = now.filter(|now| (now.granularity, now.total) == (granularity, total));
        let Some(now) = same else {
            fail!(
                Symptom::ToolPoolChanges,
                "pool {name} still has {total} in granules of {granularity}",
                (
                    "{}",
                    now.map_or("it is gone".into(), |now| format!(
                        "it has {} in {}",
                        now.total, now.granularity
                    ))
                )
            )
        };
        let Some((empty, free)) = free.zip(now.free) else { return Ok(()) };
        let whole = |size: Bytes| size.round_up(granularity);
        let used = i128::from(empty.0) - i128::from(free.0);
        let (least, most) = (self.taken(name, |size| size), self.taken(name, whole) as i128);
        let mut new = self.buffers.values_mut().filter(|made| made.pool == name && made.size.is_none());
        if let Some(made) = new.next().filter(|_| used >= most) {
            // A Lua script lists no buffers, so the space that a new one takes is its size.
            made.size = Some(Bytes(whole(made.order.size).0.saturating_add((used - most) as u64)));
            return Ok(());
        }
        require!(
            (least as i128..=most).contains(&used),
            match used > most {
                true if self.has_cleaned_up => Symptom::ToolKeepsSpace,
                is_low => Symptom::ToolFreeSpaceOff(Way::of(!is_low)),
            },
            ("pool {name} has {empty} free, less the {} of its buffers", bytes(least)),
            "it has {free} free"
        );
        Ok(())
    }
}

fn tears_down(token: Name, was_there: bool, done: bool) -> Verdict {
    require!(
        done || !was_there,
        Symptom::ToolTeardownFails,
        "buffer {token} is torn down",
        "the call failed"
    );
    require!(
        done,
        Symptom::ToolTeardownNotRepeatable,
        "a teardown of {token}, which is not there, succeeds or says that there is no such buffer",
        "the call failed"
    );
    Ok(())
}
