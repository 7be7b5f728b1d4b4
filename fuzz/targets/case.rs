#![no_main]

use schedcheck::property::Case;
use schedcheck_reference::Reference;

libfuzzer_sys::fuzz_target!(|case: Case| case.check(|| Reference::new(schedcheck_fuzz::fault())).unwrap());
