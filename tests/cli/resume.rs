//! A run can be stopped anywhere.

use crate::support::agent::Running;
use crate::support::*;

fn scene_with_threads(count: usize) -> Scene {
    let scene = Scene::new();
    for _ in 0..count {
        scene.workspace().thread(GENERAL, PRIYANKA, ["ask Okonkwo", "answer"]);
    }
    scene
}

/// Starts a sync, and returns once it is stuck in its `nth` request to `server`, or has ended.
fn sync_until_request<S: server::Service>(
    scene: &Scene,
    server: &Server<S>,
    nth: usize,
) -> Running {
    let mut requests = 0;
    server.take_log();
    server.fail_when(Fault::Hang, move |_| {
        requests += 1;
        requests >= nth
    });
    let running = scene.agent.start(&["sync"]).until(|| server.is_hanging());
    server.heal();
    running
}

/// Kills a first sync at each request in turn, and checks that the next one makes up for it.
fn assert_survives_every_kill(kill_at: impl Fn(&mut Scene, usize) -> bool) {
    let template = scene_with_threads(1);
    let expected = template.share(&[]);
    for nth in 1.. {
        let mut scene = template.elsewhere();
        let was_killed = kill_at(&mut scene, nth);
        scene.output().assert_same_rows(&expected);
        if !was_killed {
            return assert!(nth > 4, "a sync takes more requests than {nth}");
        }
    }
}

fn kill_and_resume<S: server::Service>(scene: &Scene, server: &Server<S>, nth: usize) -> bool {
    scene.connect(&[]).succeeds();
    let was_killed = sync_until_request(scene, server, nth).kill().code != Some(0);
    assert!(!scene.agent.has_on_disk("ask Okonkwo"));
    scene.sync().succeeds();
    was_killed
}

#[test]
fn a_kill_while_reading_loses_nothing() {
    assert_survives_every_kill(|scene, nth| kill_and_resume(scene, &scene.slack, nth));
}

#[test]
fn a_kill_while_delivering_loses_nothing() {
    assert_survives_every_kill(|scene, nth| {
        let receiver = scene.deliver_over_http();
        kill_and_resume(scene, &receiver, nth)
    });
}

#[test]
fn a_resumed_run_repeats_only_a_few_calls() {
    let scene = scene_with_threads(120);
    scene.workspace().pass(DAY * 100);
    scene.workspace().api.paging = Paging::Capped(4);
    scene.connect(&["sweepCalls=0"]).succeeds();
    sync_until_request(&scene, &scene.slack, 120).kill();
    assert_eq!(scene.synced().messages().len(), 240);

    let needed = 120 + 120 / 4;
    let answered = scene.slack.count(|call| {
        (call.is(HISTORY) || call.is(REPLIES)) && call.is_about(GENERAL) && call.status.is_some()
    });
    assert!(answered <= needed + 20, "{answered} calls where {needed} are needed");
}

#[cfg(unix)]
#[test]
fn ctrl_c_stops_a_waiting_run_and_says_that_it_will_resume() {
    let scene = scene_with_threads(2);
    scene.connect(&[]).succeeds();
    sync_until_request(&scene, &scene.slack, 9).interrupt().exits(130).says("resume");
    scene.sync().succeeds();
    scene.assert_matches_fresh_sync();
}

#[test]
fn a_second_sync_of_one_connection_says_so_and_exits_1() {
    let scene = scene_with_threads(1);
    scene.connect(&[]).succeeds();
    let _first = sync_until_request(&scene, &scene.slack, 3);
    scene.sync().exits(1).says("running");
    scene.agent.run(&["status"]).succeeds();
}

#[test]
fn a_folder_that_was_unavailable_gets_everything_later() {
    let scene = scene_with_threads(1);
    scene.connect(&[]).succeeds();
    std::fs::create_dir_all(scene.output_folder()).unwrap();
    let obstacle = scene.output_folder().join("episode");
    std::fs::write(&obstacle, "a file where a folder should be").unwrap();
    scene.sync().exits(1).says("episode");
    assert_eq!(scene.output().runs.len(), 0);
    std::fs::remove_file(obstacle).unwrap();
    scene.sync().succeeds();
    scene.assert_matches_fresh_sync();
}
