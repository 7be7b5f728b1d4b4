#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| schedcheck_fuzz::parser(schedcheck_fuzz::values, bytes));
