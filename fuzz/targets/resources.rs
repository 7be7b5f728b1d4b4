#![no_main]

use schedcheck_models::Focus;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| schedcheck_fuzz::area(Focus::Resources, bytes));
