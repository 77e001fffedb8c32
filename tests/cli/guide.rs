//! The guided `connect`, and the help that is made for shells and for `man`.

use crate::support::*;

#[test]
fn without_a_terminal_connect_gives_the_link_and_never_asks() {
    let scene = Scene::new();
    let api = format!("apiUrl={}", scene.slack.url("api/"));
    let piped = scene.agent.start_with_input(&["connect", "-o", &api], slack::TOKEN).wait();
    piped.exits(2).says("new_app=1").never_says("paste");
    assert_eq!(scene.slack.take_log().len(), 0);
}

#[test]
fn completions_and_the_manual_know_the_commands() {
    let agent = Agent::new();
    for shell in ["bash", "zsh", "fish", "powershell"] {
        agent.run(&["completions", shell]).succeeds().says("disconnect").says("every");
    }
    agent.run(&["man"]).succeeds().says(".TH datayield 1").says("Exit codes");
    agent.run(&["man", "pages"]).succeeds();
    assert!(agent.path("pages/datayield-connect.1").exists());
}

#[cfg(target_os = "linux")]
mod on_a_terminal {
    use std::fs::File;
    use std::io::{Read, Write};
    use std::process::Command;

    use nix::sys::termios::{LocalFlags, tcgetattr};

    use super::*;

    const PROMPT: &str = "(hidden): ";

    /// Runs `connect`, and types an answer at each prompt. Returns the exit code and the screen.
    fn converse(scene: &Scene, answers: &[&str]) -> (Option<i32>, String) {
        let terminal = nix::pty::openpty(None, None).unwrap();
        let [mut master, slave] =
            [terminal.master, terminal.slave].map(|end| File::from(end.try_clone().unwrap()));
        let echoes =
            |master: &File| tcgetattr(master).unwrap().local_flags.contains(LocalFlags::ECHO);
        // The prompt opens the controlling terminal, which must be ours and not the developer's.
        let mut child = Command::new("/usr/bin/setsid")
            .args(["--ctty", "--wait", env!("CARGO_BIN_EXE_datayield"), "connect", "-o"])
            .arg(format!("apiUrl={}", scene.slack.url("api/")))
            .current_dir(scene.agent.path(""))
            .env_clear()
            .envs(&scene.agent.env)
            .stdin(slave.try_clone().unwrap())
            .stdout(slave.try_clone().unwrap())
            .stderr(slave)
            .spawn()
            .unwrap();
        let (mut screen, mut answers, mut byte) = (Vec::new(), answers.iter(), [0]);
        while master.read_exact(&mut byte).is_ok() {
            screen.extend(byte);
            if screen.ends_with(PROMPT.as_bytes()) {
                while echoes(&master) {
                    std::thread::yield_now();
                }
                master.write_all(answers.next().unwrap().as_bytes()).unwrap();
            }
        }
        assert!(echoes(&master), "the terminal was left without echo");
        (child.wait().unwrap().code(), String::from_utf8(screen).unwrap())
    }

    #[test]
    #[ignore = "needs setsid"]
    fn the_steps_lead_to_the_channels_and_the_token_is_neither_shown_nor_saved() {
        let mut scene = Scene::with(&["hello"]);
        let (code, screen) = converse(&scene, &["hunter2\n", &format!(" {} \n", slack::TOKEN)]);
        assert_eq!(code, Some(0), "{screen}");
        for expected in ["new_app=1", "3. In each", "not it", "#general", "export SLACK_BOT_TOKEN"]
        {
            assert!(screen.contains(expected), "no {expected} in\n{screen}");
        }
        assert!(!screen.contains(slack::TOKEN) && !screen.contains("hunter2"));
        assert!(!scene.agent.has_on_disk(slack::TOKEN));
        assert_eq!(scene.slack.count(|call| call.bearer() != Some(slack::TOKEN)), 0);

        scene.agent.env.insert("SLACK_BOT_TOKEN", slack::TOKEN.into());
        scene.sync().succeeds();
        assert_eq!(converse(&scene, &[]).0, Some(0));
    }

    #[test]
    #[ignore = "needs setsid"]
    fn giving_up_saves_nothing() {
        for (answers, expected) in [(&["\n"; 3][..], 2), (&["xoxb-wrong\n"], 2), (&["xo\x03"], 130)]
        {
            let scene = Scene::new();
            let (code, screen) = converse(&scene, answers);
            assert_eq!(code, Some(expected), "{screen}");
            scene.agent.run(&["status"]).succeeds().says("No connections");
        }
    }

    #[test]
    #[ignore = "needs a keychain"]
    fn with_a_keychain_the_token_is_kept_and_only_cron_cannot_reach_it() {
        let mut scene = Scene::with(&["hello"]);
        let bus =
            std::env::var_os("TEST_KEYCHAIN_BUS").expect("run this with scripts/test-servers.sh");
        scene.agent.env.insert("DBUS_SESSION_BUS_ADDRESS", bus);
        let (code, screen) = converse(&scene, &[&format!("{}\n", slack::TOKEN)]);
        assert!(code == Some(0) && !screen.contains("SLACK_BOT_TOKEN"), "{screen}");
        scene.sync().succeeds();
        scene.agent.run(&["schedule", "--print", "--scheduler", "systemd"]).succeeds();
        scene.agent.run(&["schedule", "--print", "--scheduler", "cron"]).exits(2).says("keychain");
        scene.agent.run(&["disconnect", "slack", "--yes"]).succeeds();
    }
}
