//! Times, sizes, names and hostlists: what each spelling means, and that what is written reads back.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use schedcheck_models::{Bytes, Hostlist, MAX_NAME_BYTES, MAX_NODES, Name, Resources, Seconds};

#[test]
fn times_in_every_spelling() {
    for (text, seconds) in [
        ("0", 0),
        ("90s", 90),
        ("1h30m", 5_400),
        (" 1H 30 min ", 5_400),
        ("1.5h", 5_400),
        ("2 weeks", 1_209_600),
        ("5:30", 330),
        ("01:00:00", 3_600),
        ("1-12", 129_600),
        ("1-12:30", 131_400),
        ("1-12:00:01", 129_601),
        ("UNLIMITED", u64::MAX),
    ] {
        assert_eq!(text.parse(), Ok(Seconds(seconds)), "{text}");
    }
    assert_eq!(Seconds::parse_limit("90"), Ok(Seconds(5_400)));
}

#[test]
fn bad_times_say_why() {
    for (text, cause) in [
        ("90", "seconds or minutes"),
        ("1h30", "needs a unit"),
        ("-1h", "negative"),
        ("1:2:3:4", "too many fields"),
        ("1:2-3", "negative"),
        ("0.5s", "fraction"),
        ("3 fortnights", "unknown"),
        ("99999999999999d", "more than 2^40"),
        ("9999999999999999999999999999999999999999s", "too large"),
        ("", "number"),
    ] {
        let error = text.parse::<Seconds>().unwrap_err().0;
        assert!(error.contains(cause), "{text}: {error}");
    }
}

#[test]
fn sizes_are_powers_of_1024() {
    for (text, bytes) in [
        ("4G", 1 << 32),
        ("4 gib", 1 << 32),
        ("4GB", 1 << 32),
        ("1.5K", 1_536),
        ("100", 100 << 20),
        ("218016M", 228_606_345_216),
        ("18446744073709551615B", u64::MAX),
    ] {
        assert_eq!(text.parse(), Ok(Bytes(bytes)), "{text}");
    }
    for text in ["16E", "-1G", "4X", "4G4", "0.1K", "4BB", "G", ""] {
        assert!(text.parse::<Bytes>().is_err(), "{text}");
    }
}

#[test]
fn hostlists_keep_order_and_padding() {
    for (text, names) in [
        ("n[0-2]", "n0 n1 n2"),
        ("n[08-10]", "n08 n09 n10"),
        ("s[001-002,000],login", "s001 s002 s000 login"),
        ("r[1-2]n[0,5]-ib", "r1n0-ib r1n5-ib r2n0-ib r2n5-ib"),
        ("a, b  c,", "a b c"),
        ("", ""),
    ] {
        let list: Hostlist = text.parse().unwrap();
        assert_eq!(list.iter().map(Name::as_str).collect::<Vec<_>>().join(" "), names);
    }
    assert_eq!("n1,n2,n3,n05,n9,n10".parse::<Hostlist>().unwrap().to_string(), "n[1-3,05,9-10]");
}

#[test]
fn bad_hostlists_say_why() {
    for (text, cause) in [
        ("n[3-1]", "backwards"),
        ("n[1-3", "never closed"),
        ("n1]", "cannot hold"),
        ("n[]", "no range"),
        ("n[1-2-3]", "no range"),
        ("n[[1]]", "no range"),
        ("n$(id)", "cannot hold"),
        ("n[0-18446744073709551615]", "more than"),
        ("a[0-999]b[0-999]c[0-999]", "more than"),
        (&format!("n[0-{MAX_NODES}]"), "more than"),
        (&"n[1]".repeat(100_000), "longer than"),
    ] {
        let error = text.parse::<Hostlist>().unwrap_err().0;
        assert!(error.contains(cause) && error.len() < 500, "{error}");
    }
}

#[test]
fn hostlists_share_a_total() {
    let both = || ["a[1-6]", "b[1-5]"].map(|text| text.parse::<Hostlist>().is_ok());
    assert_eq!(Hostlist::within_total(10, both), [true, false]);
    assert_eq!(Hostlist::within_total(11, both), [true, true]);
    assert_eq!(both(), [true, true]);
}

#[test]
fn names_are_bounded() {
    assert!("".parse::<Name>().is_err());
    assert!("x".repeat(MAX_NAME_BYTES).parse::<Name>().is_ok());
    assert!("x".repeat(MAX_NAME_BYTES + 1).parse::<Name>().is_err());
}

proptest! {
    #![proptest_config(Config { cases: 2_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn times_and_sizes_read_back(seconds in 0..=Seconds::MAX.0, bytes: u64, shift in 0..64) {
        prop_assert_eq!(Seconds(seconds).to_string().parse(), Ok(Seconds(seconds)));
        prop_assert_eq!(Bytes(bytes << shift).to_string().parse(), Ok(Bytes(bytes << shift)));
    }

    #[test]
    fn counts_survive_a_reader_of_doubles(count: u64, shift in 0..64) {
        let count = count >> shift;
        let written = Resources { cpus: count, gres: [("gpu".into(), count)].into(), ..Resources::default() };
        let mut json = serde_json::to_value(&written).unwrap();
        for place in ["/cpus", "/gres/gpu"] {
            let value = json.pointer_mut(place).unwrap();
            prop_assert_eq!(value.is_number(), count < 1 << 53);
            *value = value.as_f64().map_or(value.clone(), Into::into);
        }
        prop_assert_eq!(serde_json::from_value::<Resources>(json).unwrap(), written);
    }

    #[test]
    fn hostlists_read_back(names in prop::collection::vec("(n|n-|a1b|)(0{0,2}[0-9]{1,2}|1{19,21})(x?)", 0..12)) {
        let list: Hostlist = names.iter().map(|name| Name::new(name)).collect();
        prop_assert_eq!(list.to_string().parse(), Ok(list));
    }

    #[test]
    fn what_parses_is_stable(text in r"[n0-9\[\],:. hmGé+-]{0,9}") {
        if let Ok(time) = text.parse::<Seconds>() {
            prop_assert_eq!(time.to_string().parse(), Ok(time));
        }
        if let Ok(size) = text.parse::<Bytes>() {
            prop_assert_eq!(size.to_string().parse(), Ok(size));
        }
        if let Ok(list) = text.parse::<Hostlist>() {
            prop_assert_eq!(list.to_string().parse(), Ok(list));
        }
    }
}
