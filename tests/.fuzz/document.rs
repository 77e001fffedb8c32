#![no_main]

use datayield::{
    scrub::DocumentScrubber,
    table::{Batch, Cell, Origin, response},
};
use datayield_fuzz::USUAL;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if serde_json::from_str::<serde_json::Value>(text).is_ok() {
        let body = DocumentScrubber::new(&USUAL.0).scrub(text);
        serde_json::from_str::<serde_json::Value>(body.as_str()).unwrap();
        let mut batch = Batch::new(&response::TABLE);
        batch.push(Origin::default(), vec![Cell::Null; 7].into_iter().chain([(&body).into()]));
        assert!(USUAL.1.check(batch).is_ok(), "{body}");
    }
});
