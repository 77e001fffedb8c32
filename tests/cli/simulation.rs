//! Random lives of a workspace, synced through faults and kills, must end as a fresh sync does.
//!
//! `SIMULATION_FIRST_SEED` and `SIMULATION_SEEDS` pick the seeds. A seed fixes what happens in the
//! workspace; which request meets which fault also depends on the order in which requests arrive.

use std::panic::catch_unwind;
use std::time::{Duration, Instant};

use fastrand::Rng;

use crate::support::server::Service;
use crate::support::*;

const RUNS: usize = 8;
const FAULT_PERCENT: u8 = 10;
const CHANNELS: [&str; 3] = [GENERAL, RANDOM, LOBBY];
const PEOPLE: [&str; 5] = [ANNIKA, TOBIAH, MARISOL, PRIYANKA, DEPLOY_BOT];

#[test]
fn every_life_settles_to_the_rows_of_a_fresh_sync() {
    let setting = |name, default| std::env::var(name).map_or(default, |n| n.parse().unwrap());
    let first: u64 = setting("SIMULATION_FIRST_SEED", 0);
    let seeds = first..first + setting("SIMULATION_SEEDS", 4);
    let failed: Vec<_> = seeds.filter(|&seed| catch_unwind(|| simulate(seed)).is_err()).collect();
    assert!(failed.is_empty(), "failed seeds: {failed:?}");
}

fn simulate(seed: u64) {
    let rng = &mut Rng::with_seed(seed);
    let mut scene = Scene::new();
    scene.grant("users:read.email");
    let receiver = rng.bool().then(|| scene.deliver_over_http());
    scene.workspace().api.paging =
        [Paging::Awkward, Paging::Capped(4), Paging::Full][rng.usize(..3)];
    live(&mut scene.workspace(), rng, 30);

    let lookback = format!("threadLookbackDays={}", [0, 2, 30][rng.usize(..3)]);
    let sweep = format!("sweepCalls={}", [4, 10, 50][rng.usize(..3)]);
    let mut options = vec![lookback.as_str(), sweep.as_str()];
    if rng.u8(..4) == 0 {
        scene.agent.write("export.zip", scene.export().zip());
        options.push("export=export.zip");
    }
    scene.connect(&options).succeeds();

    for _ in 0..RUNS {
        let events = rng.usize(..12);
        live(&mut scene.workspace(), rng, events);
        unsettle_slack(&scene.slack, rng.fork());
        receiver.iter().for_each(|receiver| unsettle_receiver(receiver, rng.fork()));
        sync_and_perhaps_kill(&scene, rng);
        scene.slack.heal();
        receiver.iter().for_each(Server::heal);
        // Reading checks the format: a reader may come at any moment.
        scene.output();
    }

    scene.workspace().channels[..CHANNELS.len()].iter_mut().for_each(|it| it.has_bot = true);
    settle(&scene);
    let output = scene.output();
    output.assert_each_run_names_the_one_before();
    assert!(!output.ever_held("lindqvist") && !output.ever_held("okonkwo"));
    scene.agent.run(&["verify", "--from", "out/acme"]).succeeds();
    assert_same_but_for_history(&output, &scene.elsewhere().share(&[]));
}

fn live(workspace: &mut Workspace, rng: &mut Rng, events: usize) {
    for _ in 0..events {
        let (channel, user) = (CHANNELS[rng.usize(..3)], PEOPLE[rng.usize(..PEOPLE.len())]);
        let text = match rng.u8(..4) {
            0 => format!("note {} for <@{}>", rng.u16(..), PEOPLE[rng.usize(..PEOPLE.len())]),
            1 => format!("note {} from Annika Lindqvist to okonkwo", rng.u16(..)),
            _ => format!("note {}", rng.u16(..)),
        };
        let any = rng.choice(Vec::from_iter(workspace.messages().map(|(posted, _)| posted)));
        match (rng.u8(..20), any) {
            (0..6, Some(message)) => _ = workspace.reply(message, user, &text),
            (6, Some(message)) => _ = workspace.broadcast(message, user, &text),
            (7..9, Some(message)) => _ = workspace.edit(message, &text),
            (9..12, Some(message)) => workspace.delete(message),
            (12, _) => workspace.pass(DAY * rng.u32(1..60)),
            (13, Some(message)) => workspace.delete_thread(message),
            (14, _) => match rng.u8(..3) {
                0 => workspace.channel(channel).name = format!("topic-{}", rng.u32(..)),
                1 => workspace
                    .rename_member(MARISOL, &format!("Marisol {}", fiction::full_name(rng).1)),
                _ => workspace.channel(channel).has_bot ^= true,
            },
            _ => _ = workspace.post(channel, user, &text),
        }
    }
}

/// In one run of four, one kind of request fails for good after a few that succeed.
fn perhaps_break_down<S: Service>(server: &Server<S>, segments: &[&'static str], rng: &mut Rng) {
    if rng.u8(..4) == 0 {
        let (segment, mut successes) = (segments[rng.usize(..segments.len())], 0..rng.u8(..6));
        server.fail_when(Fault::Status(500), move |request| {
            request.is(segment) && successes.next().is_none()
        });
    }
}

/// Makes Slack fail now and then, and the workspace change while it is being read.
fn unsettle_slack(slack: &Server<Workspace>, mut rng: Rng) {
    perhaps_break_down(slack, &[HISTORY, HISTORY, REPLIES, REPLIES, USER_INFO], &mut rng);
    slack.intercept(move |_, workspace| {
        if rng.u8(..40) == 0 {
            live(workspace, &mut rng, 1);
        }
        (rng.u8(..100) < FAULT_PERCENT).then(|| rng.choice(Fault::PASSING).unwrap())
    });
}

fn unsettle_receiver(receiver: &Server<Receiver>, mut rng: Rng) {
    perhaps_break_down(receiver, &["out"], &mut rng);
    let faults = [Fault::Status(503), Fault::RateLimited(1), Fault::Unacknowledged];
    receiver.intercept(move |_, _| {
        (rng.u8(..100) < FAULT_PERCENT).then(|| rng.choice(&faults).unwrap().clone())
    });
}

/// A kill comes after some call, or in the moments after Slack falls silent, which is when the run
/// is sealed and delivered.
fn sync_and_perhaps_kill(scene: &Scene, rng: &mut Rng) {
    let calls = || scene.slack.count(|_| true);
    scene.slack.take_log();
    let running = scene.agent.start(match rng.u8(..10) {
        0 => &["sync", "--full"],
        1 => &["sync", "--dry-run"],
        _ => &["sync"],
    });
    let outcome = match rng.u8(..4) {
        0 => {
            let limit = rng.usize(1..40);
            running.until(|| calls() >= limit).kill()
        }
        1 => {
            let silence = Duration::from_micros(rng.u64(..20_000));
            let mut last = (0, Instant::now());
            let is_silent = || {
                if calls() != last.0 {
                    last = (calls(), Instant::now());
                }
                last.0 > 8 && last.1.elapsed() > silence
            };
            running.until(is_silent).kill()
        }
        _ => running.wait(),
    };
    assert!(matches!(outcome.code, None | Some(0 | 1 | 4)), "{outcome}");
}

/// Syncs until the sweep has found every change, then once more with no limit on it.
fn settle(scene: &Scene) {
    let is_settled = (0..40).any(|_| {
        scene.workspace().pass(DAY);
        let output = scene.synced();
        busy::differences(&scene.workspace(), &output) == 0
    });
    assert!(is_settled, "the destination never caught up with the workspace");
    scene.reconnect(&["sweepCalls=1000"]).succeeds();
    scene.sync().succeeds();
}

/// A row keeps the channel name that it was sent with, and an outsider keeps their row.
fn assert_same_but_for_history(lived: &Output, fresh: &Output) {
    for table in ["chat_message", "chat_participant", "episode"] {
        lived.assert_same_table(fresh, table, &["channel_name"]);
    }
    let [lived, fresh] = [lived, fresh].map(|output| output.comparable("chat_user", &[]));
    assert!(lived.is_superset(&fresh), "{lived:#?} lacks {:#?}", fresh.difference(&lived));
}
