//! Turns a table of faults into their type.

macro_rules! faults {
    ($($area:ident: { $($variant:ident = $name:literal, $trips:literal, $about:literal;)+ })+) => {
        /// One bug. Search for a variant's name to find the line that plants it.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Fault {
            $($(#[doc = $about] $variant,)+)+
        }

        impl Fault {
            pub const ALL: &[Fault] = &[$($(Fault::$variant,)+)+];

            pub fn name(self) -> &'static str {
                match self {
                    $($(Fault::$variant => $name,)+)+
                }
            }

            /// What goes wrong, in one sentence.
            pub fn about(self) -> &'static str {
                match self {
                    $($(Fault::$variant => $about,)+)+
                }
            }

            /// The focus under which `fuzz` finds it soonest.
            pub fn area(self) -> Focus {
                match self {
                    $($(Fault::$variant => Focus::$area,)+)+
                }
            }

            /// The id of the invariant that must catch this, or a prefix such as `plan.`.
            pub fn trips(self) -> &'static str {
                match self {
                    $($(Fault::$variant => $trips,)+)+
                }
            }
        }
    };
}
