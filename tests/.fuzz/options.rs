#![no_main]

use datayield::connection::{Change, Settings};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let changes = text.split('\0').filter_map(|option| option.parse::<Change>().ok());
    // The fuzzer must not choose files to open.
    let changes = changes.filter(|change| !change.value.contains("file:"));
    drop(Settings::parse(&changes.map(|it| (it.option.to_owned(), it.value)).collect()));
});
