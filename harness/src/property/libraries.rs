//! How each library makes and shrinks a case. A step's number has no smaller or simpler form, so only the list shrinks.

use std::ops::RangeInclusive;

use proptest::arbitrary::{Arbitrary, any};
use proptest::collection::{SizeRange, vec};
use proptest::strategy::{BoxedStrategy, Strategy};

use super::Case;

const USUAL_LENGTH: RangeInclusive<usize> = 0..=60;

impl Case {
    /// A proptest strategy for cases of so many steps.
    pub fn of_length(steps: impl Into<SizeRange>) -> BoxedStrategy<Case> {
        let number = any::<u64>().no_shrink();
        (number, vec(number, steps)).prop_map(|(seed, steps)| Case { seed, steps, ..Case::default() }).boxed()
    }
}

impl Arbitrary for Case {
    type Parameters = ();
    type Strategy = BoxedStrategy<Case>;

    fn arbitrary_with((): ()) -> BoxedStrategy<Case> {
        Case::of_length(USUAL_LENGTH)
    }
}

#[cfg(feature = "quickcheck")]
impl quickcheck::Arbitrary for Case {
    /// It has no more steps than the size of `source`.
    fn arbitrary(source: &mut quickcheck::Gen) -> Case {
        let lengths = source.size().min(*USUAL_LENGTH.end()) as u64 + 1;
        // Its integers lean toward a few edge values, which would repeat cases.
        let mut number =
            || u64::from_le_bytes(std::array::from_fn(|_| quickcheck::Arbitrary::arbitrary(source)));
        Case { seed: number(), steps: (0..number() % lengths).map(|_| number()).collect(), ..Case::default() }
    }

    fn shrink(&self) -> Box<dyn Iterator<Item = Case>> {
        #[derive(Clone)]
        struct Whole(u64);
        impl quickcheck::Arbitrary for Whole {
            fn arbitrary(source: &mut quickcheck::Gen) -> Whole {
                Whole(quickcheck::Arbitrary::arbitrary(source))
            }
        }
        let (case, steps) = (self.clone(), Vec::from_iter(self.steps.iter().copied().map(Whole)));
        let with =
            move |steps: Vec<Whole>| Case { steps: steps.iter().map(|own| own.0).collect(), ..case.clone() };
        Box::new(steps.shrink().map(with))
    }
}

/// Eight bytes make the seed, and eight each step, so that a mutation changes, adds or drops a step and keeps the others.
#[cfg(feature = "arbitrary")]
impl<'a> arbitrary::Arbitrary<'a> for Case {
    fn arbitrary(bytes: &mut arbitrary::Unstructured<'a>) -> arbitrary::Result<Case> {
        let length = (bytes.int_in_range(USUAL_LENGTH)? + 1) * size_of::<u64>();
        Case::arbitrary_take_rest(arbitrary::Unstructured::new(bytes.bytes(length.min(bytes.len()))?))
    }

    fn arbitrary_take_rest(mut bytes: arbitrary::Unstructured<'a>) -> arbitrary::Result<Case> {
        let seed = bytes.arbitrary()?;
        let length = bytes.len().div_ceil(size_of::<u64>()).min(*USUAL_LENGTH.end());
        let steps = (0..length).map(|_| bytes.arbitrary()).collect::<arbitrary::Result<_>>()?;
        Ok(Case { seed, steps, ..Case::default() })
    }
}
