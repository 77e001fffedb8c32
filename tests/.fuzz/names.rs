//! The first line is a name, so that the scrubber's folding meets the gate's on any character.
#![no_main]

use datayield_fuzz::{check, engine};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (name, text) = input.split_once('\n').unwrap_or((input, ""));
    check(&engine([name]), &format!("{text} {name}{text}"), false);
});
