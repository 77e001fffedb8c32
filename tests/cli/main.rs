//! Black-box tests of the `datayield` binary, a module a topic, in one program so that it links once.

#[path = "../support/mod.rs"]
mod support;

mod api;
mod bucket_credentials;
mod bucket_servers;
mod buckets;
mod calls;
mod changes;
mod channels;
mod commands;
mod compact;
mod connect;
mod exports;
mod faults;
mod feed;
mod filters;
mod forget;
mod formats;
mod gate;
mod guide;
mod http_destination;
mod names;
mod preview;
mod races;
mod recipient;
mod reconnect;
mod resources;
mod resume;
mod rules;
mod schedule;
mod secrets;
mod seeding;
mod servers;
mod simulation;
mod status;
mod stored;
mod summaries;
mod tables;
mod text;
mod warehouses;
