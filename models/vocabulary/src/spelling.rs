//! Serde support for values that people write as text.

use std::fmt;
use std::marker::PhantomData;
use std::str::FromStr;

use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

/// Text that does not spell a value of the wanted kind.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ParseError(pub String);

impl ParseError {
    pub(crate) fn new(text: &str, kind: &str, cause: impl fmt::Display) -> Self {
        let (text, cause) = (shortened(text, 60), shortened(&cause.to_string(), 600));
        ParseError(format!("`{}` is not {kind}: {cause}", text.escape_debug()))
    }
}

fn shortened(text: &str, most_chars: usize) -> String {
    text.char_indices()
        .nth(most_chars)
        .map_or_else(|| text.to_string(), |(end, _)| format!("{}...", &text[..end]))
}

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Hands a scalar to `visit_str` whether it was written as text or as a number.
macro_rules! visit_numbers_as_text {
    () => {
        visit_numbers_as_text!(visit_u64: u64, visit_i64: i64, visit_u128: u128, visit_f64: f64, visit_bool: bool);
    };
    ($($method:ident: $kind:ty),+) => {$(
        fn $method<E: de::Error>(self, value: $kind) -> Result<Self::Value, E> {
            self.visit_str(&value.to_string())
        }
    )+};
}
pub(crate) use visit_numbers_as_text;

pub(crate) struct Scalar<T>(pub &'static str, pub fn(&str) -> Result<T, ParseError>);

impl<T> Visitor<'_> for Scalar<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.0)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        (self.1)(text).map_err(E::custom)
    }

    visit_numbers_as_text!();
}

/// Describes a value in JSON Schema as text.
macro_rules! text_schema {
    ($kind:ty, $description:literal) => {
        impl schemars::JsonSchema for $kind {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($kind).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!({"description": $description, "type": "string"})
            }
        }
    };
}
pub(crate) use text_schema;

/// Serializes through `Display` and deserializes through `FromStr`.
macro_rules! spelled {
    ($kind:ty, $expecting:literal, $method:ident) => {
        $crate::spelling::text_schema!($kind, $expecting);
        $crate::spelling::spelled!(@serde $kind, $expecting, $method);
    };
    (@serde $kind:ty, $expecting:literal, $method:ident) => {
        impl serde::Serialize for $kind {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $kind {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserializer.$method($crate::spelling::Scalar($expecting, str::parse))
            }
        }
    };
}
pub(crate) use spelled;

/// An enum of words, read in any letter case and with `-` or `_` between parts.
macro_rules! words {
    ($(#[$meta:meta])* $kind:ident, $expecting:literal { $($(#[$variant_meta:meta])* $variant:ident = $word:literal),+ $(,)? }) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, schemars::JsonSchema)]
        pub enum $kind {
            $($(#[$variant_meta])* #[schemars(rename = $word)] $variant),+
        }

        impl $kind {
            pub const ALL: &[$kind] = &[$($kind::$variant),+];

            pub fn word(self) -> &'static str {
                match self {
                    $($kind::$variant => $word),+
                }
            }
        }

        impl std::fmt::Display for $kind {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.pad(self.word())
            }
        }

        impl std::str::FromStr for $kind {
            type Err = $crate::ParseError;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                let plain = |letter: u8| if letter == b'_' { b'-' } else { letter.to_ascii_lowercase() };
                let is_it = |known: &Self| known.word().bytes().map(plain).eq(text.trim().bytes().map(plain));
                Self::ALL.iter().copied().find(is_it).ok_or_else(|| {
                    $crate::ParseError::new(text, $expecting, $crate::hint::hint(text, &[$($word),+]))
                })
            }
        }

        $crate::spelling::spelled!(@serde $kind, $expecting, deserialize_str);
    };
}
pub(crate) use words;

/// Reads `T` from a map, or from the bare name of its subject: `finish: a`.
pub(crate) fn name_or_map<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de> + From<super::Name>,
{
    struct Either<T>(PhantomData<T>);

    impl<'de, T: Deserialize<'de> + From<super::Name>> Visitor<'de> for Either<T> {
        type Value = T;

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("a name or a map")
        }

        fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
            text.parse::<super::Name>().map(T::from).map_err(E::custom)
        }

        fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<T, A::Error> {
            T::deserialize(de::value::MapAccessDeserializer::new(map))
        }

        visit_numbers_as_text!();
    }

    deserializer.deserialize_any(Either(PhantomData))
}

/// Reads a list, or its items in one text with commas between: `partition: "batch,debug"`.
pub(crate) fn list<'de, D, T>(deserializer: D) -> Result<Vec<T>, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de> + FromStr<Err = ParseError>,
{
    struct Items<T>(PhantomData<T>);

    impl<'de, T: Deserialize<'de> + FromStr<Err = ParseError>> Visitor<'de> for Items<T> {
        type Value = Vec<T>;

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("one item or a list")
        }

        fn visit_str<E: de::Error>(self, text: &str) -> Result<Vec<T>, E> {
            text.split(',').map(|item| item.trim().parse().map_err(E::custom)).collect()
        }

        fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Vec<T>, A::Error> {
            Vec::deserialize(de::value::SeqAccessDeserializer::new(items))
        }

        visit_numbers_as_text!();
    }

    deserializer.deserialize_any(Items(PhantomData))
}
