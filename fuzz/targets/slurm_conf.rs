#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| -> libfuzzer_sys::Corpus {
    schedcheck_fuzz::parser(schedcheck_fuzz::slurm_conf, bytes)
});
