//! The last check before anything is uploaded.

mod names;

pub use names::Names;
