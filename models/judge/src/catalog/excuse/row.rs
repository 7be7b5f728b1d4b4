//! The form of an area's table.

use crate::catalog::invariant::Id;

pub(super) struct Row {
    pub name: &'static str,
    pub sentence: &'static str,
    pub invariants: &'static [Id],
    pub is_quirk: bool,
}

/// `scopes` says what an invariant covers, where its rule does not. An excuse is
/// `Variant = "name" [Invariants] "Sentence."`, with `quirk` before the sentence if a target must declare it.
macro_rules! excuses {
    (@is_quirk) => { false };
    (@is_quirk quirk) => { true };
    (
        scopes { $($scoped:ident: $scope:literal)* }
        $area:ident { $($variant:ident = $name:literal [$($id:ident),+] $($quirk:ident)? $sentence:literal)* }
    ) => {
        use $crate::catalog::excuse::row::Row;
        use $crate::catalog::invariant::Id;

        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub enum $area {
            $($variant),*
        }

        impl $area {
            /// Its place in `ROWS`.
            #[inline]
            pub(super) fn place(self) -> usize {
                match self {
                    $($area::$variant => $area::$variant as usize),*
                }
            }
        }

        pub(super) const SCOPES: &[(Id, &str)] = &[$((Id::$scoped, $scope)),*];

        pub(super) const ROWS: &[Row] = &[$(Row {
            name: $name,
            sentence: $sentence,
            invariants: &[$(Id::$id),+],
            is_quirk: excuses!(@is_quirk $($quirk)?),
        }),*];
    };
}
