//! What a command costs, as the kernel counts it.

use std::env;
use std::process::{Command, Stdio};
use std::time::Instant;

use serde::{Deserialize, Serialize};

use crate::Result;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Cost {
    /// User and system seconds, over all threads and child processes.
    pub cpu: f64,
    pub wall: f64,
    pub peak_megabytes: f64,
}

impl Cost {
    pub fn median(costs: impl Iterator<Item = Cost>) -> Cost {
        let mut costs: Vec<_> = costs.collect();
        costs.sort_by(|a, b| a.cpu.total_cmp(&b.cpu));
        costs[costs.len() / 2]
    }
}

/// Runs `command`, and returns its cost and its standard output.
///
/// The kernel keeps one memory peak for all the children of a process, so each command gets a
/// parent of its own: this program again, in [`report`].
pub fn run(command: &mut Command) -> Result<(Cost, String)> {
    let output = Command::new(env::current_exe()?)
        .arg("--measure")
        .arg(command.get_program())
        .args(command.get_args())
        .envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))))
        .stderr(Stdio::inherit())
        .output()?;
    if !output.status.success() {
        return Err(format!("could not measure {command:?}").into());
    }
    Ok(serde_json::from_slice(&output.stdout)?)
}

pub fn report(command: &mut Command) -> Result<()> {
    let start = Instant::now();
    let output = command.stderr(Stdio::inherit()).output()?;
    let cost = cost_of_children(start.elapsed().as_secs_f64())?;
    if !output.status.success() {
        return Err(output.status.to_string().into());
    }
    println!("{}", serde_json::to_string(&(cost, String::from_utf8(output.stdout)?))?);
    Ok(())
}

#[cfg(unix)]
fn cost_of_children(wall: f64) -> Result<Cost> {
    use nix::sys::resource::{UsageWho, getrusage};
    use nix::sys::time::TimeValLike;

    let usage = getrusage(UsageWho::RUSAGE_CHILDREN)?;
    let cpu = (usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6;
    let unit = if cfg!(target_os = "macos") { 1.0 } else { 1024.0 };
    Ok(Cost { cpu, wall, peak_megabytes: usage.max_rss() as f64 * unit / 1e6 })
}

#[cfg(not(unix))]
fn cost_of_children(_wall: f64) -> Result<Cost> {
    Err("this benchmark needs getrusage".into())
}
