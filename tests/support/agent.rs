//! Runs the real binary on a machine of its own: an empty home, no keychain and no proxy.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::{Duration, Instant};
use std::{env, fmt, thread};

use serde_json::Value;
use tempfile::TempDir;

use super::feed::FEED_SECRET;
use super::slack::TOKEN;

pub const KEY: &str = "a fictional pseudonym key of 40 letters!";
pub const UPLOAD_TOKEN: &str = "fictional-upload-token";
/// It is valid base64, as an Azure key must be.
pub const BUCKET_SECRET: &str = "FictionalBucketSecret000";
/// The binary's waits pass this many times faster than real time.
pub const CLOCK_RATE: u32 = 1000;
/// Only a run that hangs takes this long.
const PATIENCE: Duration = Duration::from_secs(300);

pub struct Agent {
    folder: TempDir,
    working_folder: PathBuf,
    /// The binary's whole environment.
    pub env: BTreeMap<&'static str, OsString>,
}

impl Agent {
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let mut env = BTreeMap::from([
            ("DATAYIELD_HOME", folder.path().join("home").into()),
            ("DATAYIELD_CLOCK_RATE", CLOCK_RATE.to_string().into()),
            ("SLACK_TOKEN", TOKEN.into()),
            ("PSEUDONYM_KEY", KEY.into()),
            ("UPLOAD_TOKEN", UPLOAD_TOKEN.into()),
            ("FEED_SECRET", FEED_SECRET.into()),
        ]);
        // Without its own XDG_RUNTIME_DIR the binary would find the developer's keychain.
        env.extend(["HOME", "TMPDIR", "XDG_RUNTIME_DIR"].map(|name| (name, folder.path().into())));
        Self { working_folder: folder.path().into(), folder, env }
    }

    /// A path in the folder where the binary starts.
    pub fn path(&self, relative: &str) -> PathBuf {
        self.folder.path().join(relative)
    }

    pub fn change_folder(&mut self, relative: &str) {
        self.working_folder = self.path(relative);
        fs::create_dir(&self.working_folder).unwrap();
    }

    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(relative), content).unwrap();
    }

    pub fn run(&self, args: &[&str]) -> Outcome {
        self.start(args).wait()
    }

    pub fn start(&self, args: &[&str]) -> Running {
        self.start_with_input(args, "")
    }

    pub fn start_with_input(&self, args: &[&str], input: &str) -> Running {
        let [mut stdin, stdout, stderr] = [(); 3].map(|()| tempfile::tempfile().unwrap());
        stdin.write_all(input.as_bytes()).and_then(|()| stdin.rewind()).unwrap();
        let child = self
            .command(args)
            .stdin(stdin)
            .stdout(stdout.try_clone().unwrap())
            .stderr(stderr.try_clone().unwrap())
            .spawn()
            .unwrap();
        Running { command: args.join(" "), child, stdout, stderr }
    }

    /// Runs a command, which must succeed, with a terminal as standard error. Returns what it drew.
    #[cfg(unix)]
    pub fn screen_of(&self, args: &[&str]) -> String {
        let size = nix::pty::Winsize { ws_row: 24, ws_col: 120, ws_xpixel: 0, ws_ypixel: 0 };
        let terminal = nix::pty::openpty(&size, None).unwrap();
        // The copies, unlike the originals, are not inherited by the processes of other tests.
        let [master, slave] = [terminal.master, terminal.slave].map(|end| end.try_clone().unwrap());
        let mut command = self.command(args);
        command.env("TERM", "xterm").stdout(std::process::Stdio::null()).stderr(slave);
        let mut child = command.spawn().unwrap();
        drop(command);
        let mut screen = Vec::new();
        // Linux reports the end of a terminal's output as an error.
        File::from(master).read_to_end(&mut screen).ok();
        assert!(child.wait().unwrap().success());
        String::from_utf8_lossy(&screen).into()
    }

    /// `DATAYIELD_TEST_BINARY` names another build to test, such as a copy for a long simulation.
    fn command(&self, args: &[&str]) -> Command {
        let binary = env::var_os("DATAYIELD_TEST_BINARY");
        let mut command = Command::new(binary.unwrap_or(env!("CARGO_BIN_EXE_datayield").into()));
        command.args(args).current_dir(&self.working_folder).env_clear().envs(&self.env);
        command
    }

    /// Whether any file on the machine holds `text`, compressed or not.
    pub fn has_on_disk(&self, text: &str) -> bool {
        files_under(self.folder.path()).iter().any(|file| {
            let bytes = fs::read(file).unwrap();
            let bytes = zstd::decode_all(&bytes[..]).unwrap_or(bytes);
            memchr::memmem::find(&bytes, text.as_bytes()).is_some()
        })
    }
}

pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    entries.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path()).collect()
}

/// Killed when dropped, so that a failed test leaves no process behind.
pub struct Running {
    command: String,
    child: Child,
    stdout: File,
    stderr: File,
}

impl Running {
    /// Returns when `condition` holds or the process has ended.
    pub fn until(mut self, mut condition: impl FnMut() -> bool) -> Self {
        let start = Instant::now();
        while !condition() && self.child.try_wait().unwrap().is_none() {
            assert!(start.elapsed() < PATIENCE, "`datayield {}` hangs", self.command);
            thread::sleep(Duration::from_millis(1));
        }
        self
    }

    /// As by `kill -9`.
    pub fn kill(mut self) -> Outcome {
        self.child.kill().unwrap();
        self.wait()
    }

    /// As by Ctrl-C.
    #[cfg(unix)]
    pub fn interrupt(self) -> Outcome {
        use nix::sys::signal::{Signal, kill};
        kill(nix::unistd::Pid::from_raw(self.child.id().cast_signed()), Signal::SIGINT).unwrap();
        self.wait()
    }

    /// However a run ends, it must not panic or print a secret.
    pub fn wait(self) -> Outcome {
        let mut ended = self.until(|| false);
        let outcome = Outcome {
            command: ended.command.clone(),
            code: ended.child.wait().unwrap().code(),
            stdout: read_from_start(&mut ended.stdout),
            stderr: read_from_start(&mut ended.stderr),
        };
        ["panicked", TOKEN, KEY, UPLOAD_TOKEN, BUCKET_SECRET, FEED_SECRET]
            .into_iter()
            .fold(outcome, Outcome::never_says)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).ok();
    }
}

fn read_from_start(file: &mut File) -> String {
    let mut text = String::new();
    file.rewind().and_then(|()| file.read_to_string(&mut text)).unwrap();
    text
}

pub struct Outcome {
    command: String,
    /// `None` if a signal ended the process.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    #[track_caller]
    pub fn succeeds(self) -> Self {
        self.exits(0)
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert!(self.code == Some(code), "expected exit code {code}\n{self}");
        self
    }

    /// On either stream, in any case.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.mentions(text), "expected to read {text:?}\n{self}");
        self
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Self {
        assert!(!self.mentions(text), "expected not to read {text:?}\n{self}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}\n{self}"))
    }

    fn mentions(&self, text: &str) -> bool {
        let text = text.to_lowercase();
        [&self.stdout, &self.stderr].iter().any(|stream| stream.to_lowercase().contains(&text))
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { command, code, stdout, stderr } = self;
        write!(f, "$ datayield {command}\n{stdout}{stderr}[exit code {code:?}]")
    }
}
