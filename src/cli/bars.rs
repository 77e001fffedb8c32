//! Progress on standard error: a bar on a terminal, and plain lines in a pipe.

use std::{
    io::{IsTerminal, stderr},
    sync::{Arc, Mutex, PoisonError},
    time::{Duration, Instant},
};

use indicatif::{ProgressBar, ProgressState, ProgressStyle};

use super::output::warn;
use crate::progress::{Event, Observer, Stage};

const TICK: Duration = Duration::from_millis(100);
/// In a pipe, a long stretch of rate limits is mentioned this often.
const QUIET_BETWEEN_WAITS: Duration = Duration::from_secs(300);

/// Who asked for a pause, and when it ends.
type Pause = Option<(String, Instant)>;

pub struct Bars {
    bar: ProgressBar,
    pause: Arc<Mutex<Pause>>,
}

impl Bars {
    /// A bar would tear the log's lines, so `-v` has none.
    pub fn new(is_verbose: bool) -> Self {
        let is_shown = stderr().is_terminal() && !is_verbose;
        let bar = if is_shown { ProgressBar::no_length() } else { ProgressBar::hidden() };
        if is_shown {
            bar.enable_steady_tick(TICK);
        }
        let bars = Self { bar, pause: Arc::default() };
        bars.set_template("{spinner} {msg} {pause}");
        bars
    }

    fn set_template(&self, template: &str) {
        let pause = Arc::clone(&self.pause);
        let show_pause = move |_: &ProgressState, out: &mut dyn std::fmt::Write| {
            if let Some((server, until)) = &*pause.lock().unwrap_or_else(PoisonError::into_inner)
                && let Some(left) = until.checked_duration_since(Instant::now())
            {
                let _ = write!(out, "{}", waiting(server, left));
            }
        };
        if let Ok(style) = ProgressStyle::with_template(template) {
            self.bar.set_style(style.progress_chars("=> ").with_key("pause", show_pause));
        }
    }

    fn note_pause(&self, server: &str, wait: Duration) {
        let (mut pause, now) =
            (self.pause.lock().unwrap_or_else(PoisonError::into_inner), Instant::now());
        if self.bar.is_hidden() {
            if pause.as_ref().is_some_and(|(_, until)| now < *until + QUIET_BETWEEN_WAITS) {
                return;
            }
            warn(waiting(server, wait));
        }
        *pause = Some((server.to_owned(), now + wait));
    }
}

fn waiting(server: &str, left: Duration) -> String {
    format!("waiting for {server}'s rate limit ({:.0} s)", left.as_secs_f64().ceil())
}

impl Observer for Bars {
    fn on(&self, event: Event<'_>) {
        match event {
            Event::Began(stage) => {
                self.set_template("{spinner} {msg} {pause}");
                self.bar.set_position(0);
                self.bar.unset_length();
                self.bar.set_message(match stage {
                    Stage::Members => "Reading members",
                    Stage::Reading => "Reading messages",
                    Stage::Checking => "Checking for names",
                    Stage::Delivering => "Uploading",
                    Stage::Verifying => "Reading the files back",
                    Stage::Compacting => "Keeping the latest rows",
                    Stage::Removing => "Removing the old files",
                });
            }
            Event::Planned(steps) if self.bar.length().is_none() => {
                self.set_template("{spinner} {msg} [{bar:16}] {human_pos}/{human_len} {pause}");
                self.bar.set_length(steps);
            }
            Event::Planned(steps) => self.bar.inc_length(steps),
            Event::Done(steps) => self.bar.inc(steps),
            Event::Waiting { server, wait } => self.note_pause(server, wait),
            Event::Notice(notice) => self.bar.suspend(|| warn(notice)),
        }
    }
}

impl Drop for Bars {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
