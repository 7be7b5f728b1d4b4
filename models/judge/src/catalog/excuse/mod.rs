//! Every exemption from an invariant. Each area has a file with its table.

#[macro_use]
mod row;

pub(super) mod accounting;
pub(super) mod block;
pub(super) mod buffer;
pub(super) mod gap;
pub(super) mod health;
pub(super) mod job;
pub(super) mod limit;
pub(super) mod node;
pub(super) mod option;
pub(super) mod plan;
pub(super) mod reservation;
pub(super) mod resource;
pub(super) mod state;
pub(super) mod twin;

use std::collections::BTreeSet;
use std::fmt;
use std::sync::LazyLock;

use super::invariant::{Id, Invariant};
use row::Row;

/// A named reason for which an invariant lets something pass. It is any value of any area's enum.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Excuse(usize);

macro_rules! areas {
    ($($area:ident::$kind:ident),+) => {
        const TABLES: &[&[Row]] = &[$($area::ROWS),+];
        const SCOPES: &[&[(Id, &str)]] = &[$($area::SCOPES),+];
        areas!(@from 0; $($area::$kind)+);
    };
    (@from $first:expr;) => {};
    (@from $first:expr; $area:ident::$kind:ident $($others:tt)*) => {
        impl From<$area::$kind> for Excuse {
            #[inline]
            fn from(excuse: $area::$kind) -> Excuse {
                Excuse(excuse.place() + const { $first })
            }
        }
        areas!(@from $first + $area::ROWS.len(); $($others)*);
    };
}

areas!(
    plan::PlanExcuse,
    resource::ResourceExcuse,
    job::JobExcuse,
    node::NodeExcuse,
    state::StateExcuse,
    limit::LimitExcuse,
    reservation::ReservationExcuse,
    accounting::AccountingExcuse,
    health::HealthExcuse,
    buffer::BufferExcuse,
    block::BlockExcuse,
    twin::TwinExcuse,
    option::OptionExcuse,
    gap::Gap
);

/// Each row, with the place of its first invariant among those of all rows.
static ROWS: LazyLock<Vec<(&Row, usize)>> = LazyLock::new(|| {
    let rows = TABLES.iter().copied().flatten();
    rows.scan(0, |next, row| Some((row, std::mem::replace(next, *next + row.invariants.len())))).collect()
});

impl Excuse {
    pub fn all() -> impl Iterator<Item = Excuse> {
        (0..ROWS.len()).map(Excuse)
    }

    pub fn named(name: &str) -> Option<Excuse> {
        Excuse::all().find(|excuse| excuse.name() == name)
    }

    pub fn name(self) -> &'static str {
        ROWS[self.0].0.name
    }

    pub fn sentence(self) -> &'static str {
        ROWS[self.0].0.sentence
    }

    /// A quirk applies only to a target that declares it.
    #[inline]
    pub fn is_quirk(self) -> bool {
        ROWS[self.0].0.is_quirk
    }

    pub fn invariants(self) -> impl Iterator<Item = &'static Invariant> {
        self.ids().iter().map(|id| id.invariant())
    }

    #[inline]
    pub(crate) fn ids(self) -> &'static [Id] {
        ROWS[self.0].0.invariants
    }

    /// Each invariant with each of its excuses, in the order of [`Excuse::slot`].
    pub(super) fn slots() -> impl Iterator<Item = (Id, Excuse)> {
        Excuse::all().flat_map(|excuse| excuse.ids().iter().map(move |&id| (id, excuse)))
    }

    pub(super) fn slot_count() -> usize {
        ROWS.last().map_or(0, |(row, first)| first + row.invariants.len())
    }

    #[inline]
    pub(super) fn slot(self, id: Id) -> usize {
        let place = self.ids().iter().position(|&own| own == id);
        debug_assert!(place.is_some(), "{self} is no excuse of {id:?}");
        ROWS[self.0].1 + place.unwrap_or(0)
    }
}

impl fmt::Display for Excuse {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for Excuse {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Fails on the first of a target's declared names that is no quirk.
pub fn check_quirks(declared: &BTreeSet<String>) -> Result<(), String> {
    let unknown = declared.iter().find(|name| !Excuse::named(name).is_some_and(Excuse::is_quirk));
    let Some(name) = unknown else { return Ok(()) };
    let name: String = name.escape_debug().take(80).collect();
    Err(format!("it declares `{name}`, which is no quirk; see `schedcheck list excuses`"))
}

impl Invariant {
    pub fn excuses(&self) -> impl Iterator<Item = Excuse> + use<> {
        let id = self.key;
        Excuse::all().filter(move |excuse| excuse.ids().contains(&id))
    }

    /// What it covers, where its rule does not say.
    pub fn scope(&self) -> Option<&'static str> {
        SCOPES.iter().copied().flatten().find(|(id, _)| *id == self.key).map(|(_, scope)| *scope)
    }

    /// Its scope, what it needs and its excuses, as Markdown that reads well on a terminal too.
    pub fn explanation(&self) -> String {
        let needs: Vec<String> = self.needs.iter().map(|feature| format!("`{feature}`")).collect();
        let needs = (!needs.is_empty()).then(|| format!("The target must declare {}.", needs.join(", ")));
        let item = |excuse: Excuse| {
            format!("- `{excuse}`{}: {}", if excuse.is_quirk() { " (quirk)" } else { "" }, excuse.sentence())
        };
        let items = Vec::from_iter(self.excuses().map(item)).join("\n");
        let excuses =
            if items.is_empty() { "It has no excuse.".into() } else { format!("Excuses:\n\n{items}") };
        Vec::from_iter([self.scope().map(String::from), needs, Some(excuses)].into_iter().flatten())
            .join("\n\n")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_excuse_has_a_name_of_its_own_and_a_sentence() {
        for excuse in Excuse::all() {
            assert_eq!(Excuse::named(excuse.name()), Some(excuse));
            assert!(excuse.name().bytes().all(|letter| matches!(letter, b'a'..=b'z' | b'-')), "{excuse}");
            assert!(excuse.sentence().ends_with('.'), "{excuse}");
        }
    }

    #[test]
    fn only_a_quirk_can_be_declared() {
        for excuse in Excuse::all() {
            assert_eq!(check_quirks(&[excuse.name().into()].into()).is_ok(), excuse.is_quirk());
        }
        assert!(check_quirks(&["nonsense".into()].into()).unwrap_err().contains("`nonsense`"));
    }
}
