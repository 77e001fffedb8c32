//! Times the `http` connector beside a 20-thread Python script that only fetches, gzips and saves
//! the same responses. The server is this program, so it shares the machine with both.

#[expect(dead_code, reason = "the other benchmarks use the rest")]
#[path = "../../tests/support/fiction.rs"]
mod fiction;
#[path = "../support/measure.rs"]
mod measure;

use std::ffi::OsString;
use std::net::{Ipv4Addr, TcpListener};
use std::process::Command;
use std::sync::Arc;
use std::{env, fs, thread};

use axum::body::Bytes;
use axum::extract::Path;
use axum::http::header::CONTENT_TYPE;
use clap::Parser;
use fastrand::Rng;
use serde_json::json;

use measure::Cost;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const PEOPLE: usize = 1000;
/// Past this much, bodies repeat. It is far more than the scrubber remembers.
const DISTINCT_BYTES: usize = 100_000_000;

#[derive(Parser)]
struct Args {
    #[arg(long, default_value_t = 50_000)]
    endpoints: usize,
    /// The size of each response.
    #[arg(long, default_value_t = 2000)]
    bytes: usize,
    /// How often to measure; the round of median CPU time is shown.
    #[arg(long, default_value_t = 3)]
    rounds: u8,
    /// Leave out the Python script.
    #[arg(long)]
    alone: bool,
    /// Run this command and print its cost.
    #[arg(long, hide = true, num_args = 1.., allow_hyphen_values = true)]
    measure: Vec<OsString>,
    /// Passed by `cargo bench`.
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let args = Args::parse();
    if let [program, arguments @ ..] = &args.measure[..] {
        return measure::report(Command::new(program).args(arguments));
    }
    let rng = &mut Rng::with_seed(1);
    let people: Vec<_> = (0..PEOPLE).map(|_| fiction::full_name(rng)).collect();
    let people: Vec<String> =
        people.iter().map(|(given, family)| format!("{given} {family}")).collect();
    let distinct = args.endpoints.min(DISTINCT_BYTES.div_ceil(args.bytes));
    let bodies: Vec<_> = (0..distinct).map(|_| body(args.bytes, &people, rng)).collect();
    let megabytes =
        (0..args.endpoints).map(|n| bodies[n % distinct].len()).sum::<usize>() as f64 / 1e6;
    let port = serve(bodies)?;

    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for _ in 0..args.rounds.max(1) {
        ours.push(sync(port, args.endpoints, &people)?);
        if !args.alone {
            let (script, folder) = (
                concat!(env!("CARGO_MANIFEST_DIR"), "/benches/feed/baseline.py"),
                tempfile::tempdir()?,
            );
            let numbers = [port.to_string(), args.endpoints.to_string()];
            theirs.push(
                measure::run(Command::new("python3").arg(script).args(numbers).arg(folder.path()))?
                    .0,
            );
        }
    }
    println!("{} responses, {megabytes:.0} MB\n", args.endpoints);
    println!(
        "{:<12}{:>9}{:>9}{:>9}{:>13}{:>9}",
        "", "CPU s", "wall s", "peak MB", "responses/s", "MB/s"
    );
    for (job, costs) in
        [("datayield", ours), ("Python", theirs)].into_iter().filter(|it| !it.1.is_empty())
    {
        let Cost { cpu, wall, peak_megabytes } = Cost::median(costs.into_iter());
        let (rate, speed) = (args.endpoints as f64 / wall, megabytes / wall);
        println!("{job:<12}{cpu:>9.2}{wall:>9.2}{peak_megabytes:>9.0}{rate:>13.0}{speed:>9.1}");
    }
    Ok(())
}

/// An array of orders, each with ids, times, numbers, a person, an address and a free-text note.
fn body(bytes: usize, people: &[String], rng: &mut Rng) -> Bytes {
    let mut orders = String::new();
    while orders.len() < bytes {
        let customer = &people[rng.usize(..people.len())];
        let words = rng.usize(4..16);
        let order = json!({
            "id": format!("{:032x}", rng.u128(..)),
            "created_at": jiff::Timestamp::from_second(rng.i64(1_600_000_000..1_800_000_000)).unwrap().to_string(),
            "status": (["open", "paid", "shipped", "returned"][rng.usize(..4)]),
            "currency": "EUR", "total": f64::from(rng.u32(..100_000)) / 100.0, "is_gift": rng.bool(),
            "customer": {"name": customer, "email": format!("{}@example.com", customer.replace(' ', "."))},
            "items": [{"sku": format!("SKU-{}", rng.u16(..)), "quantity": rng.u8(1..9)}],
            "note": fiction::sentence(rng, words),
        });
        orders += &format!("{}{order}", if orders.is_empty() { "[" } else { "," });
    }
    (orders + "]").into()
}

fn serve(bodies: Vec<Bytes>) -> Result<u16> {
    let (listener, bodies) = (TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?, Arc::new(bodies));
    listener.set_nonblocking(true)?;
    let port = listener.local_addr()?.port();
    let answer = async move |Path(number): Path<usize>| {
        ([(CONTENT_TYPE, "application/json")], bodies[number % bodies.len()].clone())
    };
    let router = axum::Router::new().route(
        "/orders/{number}",
        axum::routing::get(move |path| {
            let answer = answer.clone();
            async move { answer(path).await }
        }),
    );
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    thread::spawn(move || {
        runtime.block_on(async {
            axum::serve(tokio::net::TcpListener::from_std(listener)?, router).await
        })
    });
    Ok(port)
}

fn sync(port: u16, endpoints: usize, people: &[String]) -> Result<Cost> {
    let folder = tempfile::tempdir()?;
    let path = |name: &str| folder.path().join(name).display().to_string();
    fs::write(path("names"), people.join("\n"))?;
    fs::write(
        path("list"),
        (0..endpoints).fold("endpoint".to_owned(), |list, n| list + &format!("\n/orders/{n}")),
    )?;
    let binary =
        env::var_os("DATAYIELD_TEST_BINARY").unwrap_or(env!("CARGO_BIN_EXE_datayield").into());
    let datayield = |args: &[&str]| {
        measure::run(
            Command::new(&binary)
                .args(args)
                .env("DATAYIELD_HOME", path("home"))
                .env("SECRET", "fictional"),
        )
    };
    let options = [
        format!("endpoints={}", path("list")),
        format!("extraNames=file:{}", path("names")),
        format!("baseUrl=http://127.0.0.1:{port}"),
        "format=jsonl.gz".into(),
        "auth=hmac-sha256".into(),
        "keyId=bench".into(),
        "secret=env:SECRET".into(),
    ];
    let (out, options) = (path("out"), options.iter().flat_map(|option| ["-o", option]));
    datayield(&Vec::from_iter(["connect", "http", "--to", &out].into_iter().chain(options)))?;
    let (cost, summary) = datayield(&["sync", "--json"])?;
    let rows =
        serde_json::from_str::<serde_json::Value>(&summary)?["rows"]["http_response"].as_u64();
    assert!(rows >= Some(endpoints as u64), "the sync lost responses");
    // The secret would otherwise stay in the keychain.
    datayield(&["disconnect", "http", "--yes"])?;
    Ok(cost)
}
