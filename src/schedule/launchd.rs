//! A launchd agent, on macOS.

use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

use super::{
    Definition, Job,
    scheduler::{Backend, call, user_folders, xml},
};
use crate::error::Result;

pub struct Launchd;

impl Backend for Launchd {
    fn folder(&self, _: &Path) -> Result<PathBuf> {
        Ok(user_folders()?.home_dir().join("Library/LaunchAgents"))
    }

    fn definitions(&self, job: &Job) -> Vec<Definition> {
        let label = &job.label;
        let arguments: String = std::iter::once(job.program.clone())
            .chain(job.arguments())
            .map(|argument| format!("    <string>{}</string>\n", xml(&argument)))
            .collect();
        let environment: String = job
            .environment
            .iter()
            .map(|(name, value)| format!("    <key>{name}</key><string>{}</string>\n", xml(value)))
            .collect();
        // On waking, launchd makes up for a missed calendar time, but not for a `StartInterval`.
        let times: String = (0..60)
            .step_by(job.tick().minutes() as usize)
            .map(|minute| {
                format!("    <dict><key>Minute</key><integer>{minute}</integer></dict>\n")
            })
            .collect();
        let agent = format!(
            r#"<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key>
  <string>{label}</string>
  <key>ProgramArguments</key>
  <array>
{arguments}  </array>
  <key>EnvironmentVariables</key>
  <dict>
{environment}  </dict>
  <key>StartCalendarInterval</key>
  <array>
{times}  </array>
  <key>Nice</key>
  <integer>10</integer>
</dict>
</plist>
"#
        );
        vec![Definition::file(job.file("plist"), agent)]
    }

    fn start(&self, job: &Job) -> Result<()> {
        let file = job.file("plist");
        call("launchctl", &["bootstrap", &domain()?, &file.to_string_lossy()]).run().map(drop)
    }

    fn has(&self, job: &Job) -> Result<bool> {
        Ok(job.file("plist").exists())
    }

    fn stop(&self, job: &Job) -> Result<()> {
        let agent = format!("{}/{}", domain()?, job.label);
        // An agent is loaded only while its user is logged in.
        if call("launchctl", &["print", &agent]).run().is_ok() {
            call("launchctl", &["bootout", &agent]).run()?;
        }
        Ok(())
    }

    fn by_hand(&self, job: &Job) -> String {
        format!("Stop it with `launchctl remove {}`, or by logging out.", job.label)
    }
}

/// The user's login session, which is where the keychain is unlocked.
fn domain() -> Result<String> {
    Ok(format!("gui/{}", String::from_utf8_lossy(&call("id", &["-u"]).run()?).trim()))
}
