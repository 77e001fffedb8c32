#![no_main]

use datayield_fuzz::{USUAL, check};

libfuzzer_sys::fuzz_target!(|text: &str| check(&USUAL, text, true));
