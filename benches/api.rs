//! Counts the calls and the waiting of `datayield sync` against a fake Slack with the real rate
//! tiers, on a clock that runs fast, beside the least that any client would need.

#[expect(dead_code, unused_imports, reason = "the tests use the rest")]
#[path = "../tests/support/mod.rs"]
mod support;

use clap::Parser;

use support::limiter::{Counting, Limiter};
use support::{Scene, Workspace, busy};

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

        let scene = bench.scene();
        scene.connect(&["sweepCalls=0"]).succeeds();
        bench.measure("first sync", &scene, None);
        bench.measure_next_day("next day, sweepCalls=0", &scene);

        let scene = bench.scene();
        scene.agent.write("export.zip", scene.export().zip());
        scene.connect(&["export=export.zip"]).succeeds();
        bench.measure("first sync from an export", &scene, None);
        bench.measure_next_day("next day, defaults", &scene);
    }
}

struct Bench {
    counting: Counting,
    clock_rate: u32,
}

impl Bench {
    fn scene(&self) -> Scene {
        let mut scene = Scene::of(busy::workspace());
        scene.agent.env.insert("DATAYIELD_CLOCK_RATE", self.clock_rate.to_string().into());
        scene
    }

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
