//! `schedule`, against stand-ins for the schedulers, which are all that is on the `PATH`.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

use crate::support::slack::TOKEN;
use crate::support::*;

const SCHEDULERS: [&str; 4] = ["systemd", "launchd", "windows", "cron"];
const AWKWARD: &str = r#"it's "100%h" $HOME & <a\\%b> é"#;
const OTHER_JOBS: &[u8] = b"# caf\xe9\nMAILTO=\n@daily backup";

/// A connection whose secrets a scheduled run can reach.
fn desk_at(data_folder: &str) -> Scene {
    let mut scene = Scene::with(&["hello"]);
    let (tools, root) = (scene.agent.path("tools"), Path::new(env!("CARGO_MANIFEST_DIR")));
    fs::create_dir(&tools).unwrap();
    for name in ["systemctl", "launchctl", "schtasks", "crontab"] {
        let script = if name == "crontab" { name } else { "manager" };
        symlink(root.join("testdata/schedulers").join(script), tools.join(name)).unwrap();
    }
    symlink("/usr/bin/id", tools.join("id")).unwrap();
    scene.agent.env.insert("PATH", tools.into());
    scene.agent.env.insert("DATAYIELD_HOME", data_folder.into());
    scene.agent.write("token.txt", TOKEN);
    scene.connect(&["token=file:token.txt", "key="]).succeeds();
    scene
}

fn desk() -> Scene {
    desk_at("home")
}

fn schedule(scene: &Scene, scheduler: &str, more: &[&str]) -> Outcome {
    scene
        .agent
        .run(&[&["schedule", NAME, "--every", "1h", "--scheduler", scheduler], more].concat())
}

/// Schedules with a copy of the binary that has an awkward path, and returns its folder.
fn schedule_awkwardly(scene: &Scene, scheduler: &str, folder_name: &str) -> TempDir {
    let folder =
        tempfile::Builder::new().prefix(folder_name).tempdir_in(env!("CARGO_TARGET_TMPDIR"));
    let folder = folder.unwrap();
    let program = folder.path().join("datayield");
    fs::hard_link(env!("CARGO_BIN_EXE_datayield"), &program).unwrap();
    let mut command = Command::new(program);
    command.current_dir(scene.agent.path("")).env_clear().envs(&scene.agent.env);
    command.args(["schedule", "--every", "1h", "--scheduler", scheduler]);
    assert!(command.output().unwrap().status.success());
    folder
}

fn read(scene: &Scene, file: &str) -> String {
    String::from_utf8_lossy(&fs::read(scene.agent.path(file)).unwrap_or_default()).into()
}

fn job_files(scene: &Scene) -> Vec<std::path::PathBuf> {
    let entries = walkdir::WalkDir::new(scene.agent.path("")).sort_by_file_name().into_iter();
    let is_job = |entry: &walkdir::DirEntry| {
        entry.file_name().to_string_lossy().starts_with("datayield-acme-")
    };
    entries.flatten().filter(is_job).map(|entry| entry.into_path()).collect()
}

fn has_job(scene: &Scene) -> bool {
    scene.agent.path("loaded").exists() || read(scene, "crontab").contains("datayield")
}

fn status(scene: &Scene, code: i32) -> Value {
    scene.agent.run(&["status", "--json"]).exits(code).json()
}

#[test]
fn off_and_disconnect_leave_nothing_in_any_scheduler() {
    for scheduler in SCHEDULERS {
        let scene = desk();
        for ending in [&["schedule", NAME, "--off"][..], &["disconnect", NAME, "--yes"]] {
            schedule(&scene, scheduler, &[]).succeeds().says("next run");
            assert!(has_job(&scene), "{scheduler}");
            assert_eq!(status(&scene, 0)["schedule"]["scheduler"], scheduler);
            scene.agent.run(ending).succeeds();
            assert!(!has_job(&scene) && job_files(&scene).is_empty(), "{scheduler} {ending:?}");
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn systemd_is_chosen_if_it_answers_and_else_cron() {
    let scene = desk();
    scene.agent.run(&["schedule", "--print"]).succeeds().says("OnCalendar=hourly\nPersistent=true");
    fs::remove_file(scene.agent.path("tools/systemctl")).unwrap();
    scene.agent.run(&["schedule", "--print"]).succeeds().says("*/5 * * * * ");
    fs::remove_file(scene.agent.path("tools/crontab")).unwrap();
    scene.agent.run(&["schedule", "--every", "1h"]).exits(1).says("crontab").says("--print");
    assert_eq!(status(&scene, 0)["schedule"], Value::Null);
}

#[test]
fn print_and_a_bare_schedule_change_nothing() {
    let scene = desk();
    for scheduler in SCHEDULERS {
        schedule(&scene, scheduler, &["--print"]).succeeds().says("DATAYIELD_HOME");
    }
    scene.agent.run(&["schedule"]).succeeds().says("none");
    scene.agent.run(&["schedule", "--off"]).succeeds().says("no schedule");
    assert!(!has_job(&scene) && job_files(&scene).is_empty());
}

#[test]
fn a_new_schedule_replaces_the_old_and_the_rest_of_the_crontab_is_kept() {
    let scene = desk();
    scene.agent.write("crontab", OTHER_JOBS);
    schedule(&scene, "cron", &[]).succeeds();
    scene.agent.run(&["schedule", "--every", "1d"]).succeeds();
    let table = read(&scene, "crontab");
    assert!(
        table.matches("--scheduled").count() == 1 && table.contains("--scheduled 1d"),
        "{table}"
    );
    schedule(&scene, "systemd", &[]).succeeds();
    assert_eq!(fs::read(scene.agent.path("crontab")).unwrap(), [OTHER_JOBS, b"\n"].concat());
}

#[test]
fn a_scheduler_that_refuses_is_quoted_and_nothing_is_left() {
    for scheduler in SCHEDULERS {
        let scene = desk();
        scene.agent.write("crontab", OTHER_JOBS);
        scene.agent.write("broken", "");
        schedule(&scene, scheduler, &[]).exits(1).says("failed: ");
        assert!(job_files(&scene).is_empty());
        assert_eq!(fs::read(scene.agent.path("crontab")).unwrap(), OTHER_JOBS);
        assert_eq!(status(&scene, 0)["schedule"], Value::Null);
    }
}

#[test]
fn a_secret_out_of_reach_is_refused_with_the_remedy() {
    let scene = desk();
    scene.reconnect(&["token=env:SLACK_TOKEN"]).succeeds();
    for scheduler in SCHEDULERS {
        schedule(&scene, scheduler, &[]).exits(2).says("SLACK_TOKEN").says("-o token=file:");
    }
    assert!(!has_job(&scene));
}

#[test]
fn proxy_and_certificate_settings_are_carried_but_no_password() {
    let mut scene = desk();
    scene.agent.env.insert("https_proxy", "http://127.0.0.1:3128".into());
    scene.agent.env.insert("SSL_CERT_FILE", "company.pem".into());
    let file = scene.agent.path("company.pem").display().to_string();
    for scheduler in SCHEDULERS {
        schedule(&scene, scheduler, &["--print"]).succeeds().says("127.0.0.1:3128").says(&file);
    }
    scene.agent.env.insert("https_proxy", "http://me:hunter2@127.0.0.1:3128".into());
    schedule(&scene, "cron", &[]).exits(2).says("https_proxy").never_says("hunter2");
    scene.agent.env.insert("https_proxy", "a\n* * * * * b".into());
    schedule(&scene, "cron", &[]).exits(2).says("control character");
}

#[test]
fn the_cron_line_syncs_whatever_is_in_its_paths() {
    let scene = desk_at(AWKWARD);
    let program = schedule_awkwardly(&scene, "cron", AWKWARD);
    let line = read(&scene, "crontab");
    let command = line.strip_prefix("*/5 * * * * ").unwrap();
    // Debian's cron would end the command at a bare %, and halve two backslashes.
    assert!(!command.replace(r"\%", "").contains('%') && !command.contains(r"\\"), "{command}");
    let mut shell = Command::new("/bin/sh");
    shell.env_clear().current_dir("/").args(["-c", &command.replace(r"\%", "%")]);
    assert!(shell.status().unwrap().success());
    assert_eq!(scene.output().texts(), ["hello"]);
    assert_eq!(status(&scene, 0)["last_sync"]["is_scheduled"], true);

    drop(program);
    scene.agent.run(&["status"]).exits(1).says("is gone").says("schedule acme --every 1h");
}

#[test]
fn awkward_paths_stay_text_in_each_format() {
    let scene = desk_at(AWKWARD);
    for (scheduler, escaped) in [
        ("systemd", r#"/it's \"100%%h\" $HOME & <a\\\\%%b> é""#),
        ("launchd", r#"/it's "100%h" $HOME &amp; &lt;a\\%b&gt; é</string>"#),
        ("windows", "/it's ^\"100%%h^\" $HOME ^& ^<a\\\\%%b^> é\r\n"),
    ] {
        schedule(&scene, scheduler, &["--print"]).succeeds().says(escaped);
    }
}

#[test]
#[ignore = "needs systemd-analyze"]
fn systemd_accepts_the_units() {
    for folder_name in ["plain", "100%h & more", AWKWARD] {
        let scene = desk_at(folder_name);
        let _program = schedule_awkwardly(&scene, "systemd", folder_name);
        let mut verify = Command::new("systemd-analyze");
        verify.envs(["HOME", "XDG_RUNTIME_DIR"].map(|name| (name, scene.agent.path(""))));
        let verdict =
            verify.args(["--user", "verify"]).args(&job_files(&scene)[..2]).output().unwrap();
        let complaints = String::from_utf8_lossy(&verdict.stderr);
        assert!(verdict.status.success() && !complaints.contains("datayield"), "{complaints}");
    }
}

#[test]
fn a_copy_of_the_data_folder_does_not_take_the_originals_timer() {
    let mut scene = desk();
    schedule(&scene, "systemd", &[]).succeeds();
    let folders = ["home", "copy"].map(|folder| scene.agent.path(folder));
    assert!(Command::new("cp").arg("-R").args(folders).status().unwrap().success());
    scene.agent.env.insert("DATAYIELD_HOME", "copy".into());
    scene.agent.run(&["status"]).exits(1).says("another place");
    scene.agent.run(&["disconnect", NAME, "--yes"]).succeeds();
    assert!(has_job(&scene));
}

#[test]
fn status_gives_the_next_run_or_says_that_the_timer_is_gone() {
    let mut scene = desk();
    for (zone, minute) in [("UTC0", 0), ("IST-5:30", 30)] {
        scene.agent.env.insert("TZ", zone.into());
        let before = jiff::Timestamp::now();
        schedule(&scene, "launchd", &[]).succeeds();
        let next = status(&scene, 0)["schedule"]["next_run_at"].take();
        let next: jiff::Timestamp = serde_json::from_value(next).unwrap();
        assert!(before < next && next.duration_since(jiff::Timestamp::now()).as_secs() <= 3600);
        assert_eq!(next.as_second() % 3600, minute * 60);
    }
    job_files(&scene).iter().for_each(|file| fs::remove_file(file).unwrap());
    assert_eq!(status(&scene, 1)["schedule"]["next_run_at"], Value::Null);
}
