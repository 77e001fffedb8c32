//! Counts the calls and the waiting of `datayield sync` against a fake Slack with the real rate
//! tiers, on a clock that runs fast, beside the least that any client would need.

#[expect(dead_code, unused_imports, reason = "the tests use the rest")]
#[path = "../tests/support/mod.rs"]
mod support;

use std::time::Duration;

use clap::Parser;

use support::limiter::{Counting, Limiter};
use support::{Fault, REPLIES, Scene, Workspace, busy};

#[derive(Parser)]
struct Args {
    /// How many times faster than real time the clock runs. CPU time is magnified as much.
    #[arg(long, default_value_t = 60)]
    clock_rate: u32,
    /// How many calls the token bucket can save up.
    #[arg(long, default_value_t = 10)]
    burst: u32,
    /// Passed by `cargo bench`.
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() {
    let Args { clock_rate, burst, .. } = Args::parse();
    for counting in [Counting::Window, Counting::Bucket { burst }] {
        println!("\n{counting:?}");
        print_row("", ["minimum", "answered", "429s", "forced s", "took s", "stale"]);
        let bench = Bench { counting, clock_rate };

        let scene = busy_scene(clock_rate);
        scene.connect(&["sweepCalls=0"]).succeeds();
        bench.measure("first sync", &scene, None);
        bench.measure_next_day("next day, sweepCalls=0", &scene);

        let scene = busy_scene(clock_rate);
        scene.agent.write("export.zip", scene.export().zip());
        scene.connect(&["export=export.zip"]).succeeds();
        bench.measure("first sync from an export", &scene, None);
        bench.measure_next_day("next day, defaults", &scene);
    }
    let slowed = time_slowed_by_a_lone_429().as_secs_f64();
    println!("\nAfter a lone 429 with Retry-After: 1, full pace is back in {slowed:.1} s");
}

fn busy_scene(clock_rate: u32) -> Scene {
    let mut scene = Scene::of(busy::workspace());
    scene.agent.env.insert("DATAYIELD_CLOCK_RATE", clock_rate.to_string().into());
    scene
}

/// With no limits and a real clock: from the 429 to the end of the last pause between two calls.
fn time_slowed_by_a_lone_429() -> Duration {
    const PAUSE: Duration = Duration::from_millis(250);
    let scene = busy_scene(1);
    scene.connect(&["sweepCalls=0"]).succeeds();
    scene.slack.fail_next(REPLIES, [Fault::RateLimited(1)]);
    scene.sync().succeeds();
    let calls = scene.slack.take_log().into_iter().filter(|call| call.is(REPLIES));
    let times = Vec::from_iter(calls.map(|call| call.received));
    let last_pause = times.array_windows().rfind(|&&[before, after]| after - before > PAUSE);
    last_pause.expect("Retry-After was ignored")[1] - times[0]
}

struct Bench {
    counting: Counting,
    clock_rate: u32,
}

impl Bench {
    fn measure_next_day(&self, title: &str, scene: &Scene) {
        let known = scene.workspace().clone();
        busy::live_a_day(&mut scene.workspace());
        self.measure(title, scene, Some(&known));
    }

    /// The time taken runs from the first call to the last, on the fast clock.
    fn measure(&self, title: &str, scene: &Scene, known: Option<&Workspace>) {
        let limiter = Limiter::new(self.counting, self.clock_rate);
        let minimum = busy::minimum_calls(&scene.workspace(), known);
        let waits = minimum.iter().map(|(method, &calls)| limiter.forced_wait(method, calls));
        let forced = waits.fold(0.0, f64::max);

        scene.workspace().api.limiter = Some(limiter);
        scene.slack.take_log();
        let output = scene.synced();
        let limited = scene.slack.count(|call| call.status.is_some_and(|status| status == 429));
        let log = scene.slack.take_log();
        let took = (log[log.len() - 1].received - log[0].received) * self.clock_rate;
        let cells = [
            minimum.values().sum(),
            log.len() - limited,
            limited,
            forced.round() as usize,
            took.as_secs_f64().round() as usize,
            busy::differences(&scene.workspace(), &output),
        ];
        print_row(title, cells);
    }
}

fn print_row(title: &str, cells: [impl std::fmt::Display; 6]) {
    println!("{title:<26}{}", cells.map(|cell| format!("{cell:>10}")).concat());
}
