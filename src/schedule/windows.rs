//! A Windows scheduled task. A task has no environment of its own, so it runs a batch file.

use super::{
    Definition, Job,
    scheduler::{Backend, call, xml},
};
use crate::error::{Error, Result};

pub struct Windows;

impl Backend for Windows {
    fn definitions(&self, job: &Job) -> Vec<Definition> {
        vec![
            Definition::file(job.file("cmd"), batch_file(job)),
            Definition::file(job.file("xml"), task(job)),
        ]
    }

    fn start(&self, job: &Job) -> Result<()> {
        // Task Scheduler expands `%NAME%` in the folder, and has no escape for it.
        let folder = job.folder.to_string_lossy();
        let is_variable = |name: &str| !name.is_empty() && std::env::var_os(name).is_some();
        if folder.rsplit_once('%').is_some_and(|(head, _)| head.split('%').skip(1).any(is_variable))
        {
            return Err(Error::usage(
                "the data folder's path has a variable's name between two % signs, which Task Scheduler would replace",
                "Move the folder, and name its new place in DATAYIELD_HOME.",
            ));
        }
        let file = job.file("xml");
        let arguments = ["/Create", "/F", "/TN", &job.label, "/XML", &file.to_string_lossy()];
        call("schtasks", &arguments).run().map(drop)
    }

    fn has(&self, job: &Job) -> Result<bool> {
        Ok(call("schtasks", &["/Query", "/TN", &job.label]).run().is_ok())
    }

    fn stop(&self, job: &Job) -> Result<()> {
        call("schtasks", &["/Delete", "/F", "/TN", &job.label]).run().map(drop)
    }

    fn by_hand(&self, _: &Job) -> String {
        "Delete it in Task Scheduler.".to_owned()
    }
}

fn batch_file(job: &Job) -> String {
    // Code page 65001 makes the lines after it UTF-8.
    let opening = ["@echo off", "chcp 65001 >nul", "setlocal DisableDelayedExpansion"];
    let variables =
        job.environment.iter().map(|(name, value)| format!("set {name}={}", unquoted(value)));
    let command = format!("\"{}\" {}", job.program.replace('%', "%%"), job.arguments().join(" "));
    let lines = opening.map(str::to_owned).into_iter().chain(variables).chain([command]);
    lines.map(|line| line + "\r\n").collect()
}

/// Makes `text` literal in a batch file, outside quotes.
fn unquoted(text: &str) -> String {
    let escape = |c| match c {
        '%' => "%%".to_owned(),
        '^' | '&' | '|' | '<' | '>' | '(' | ')' | '"' => format!("^{c}"),
        _ => c.to_string(),
    };
    text.chars().map(escape).collect()
}

/// By default a task neither starts nor goes on under battery power, and is ended after three days.
fn task(job: &Job) -> String {
    let Job { connection, every, label, .. } = job;
    let (tick, folder) = (job.tick().minutes(), xml(&job.folder.to_string_lossy()));
    format!(
        r#"<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <RegistrationInfo>
    <Description>datayield sync of {connection}, every {every}</Description>
  </RegistrationInfo>
  <Triggers>
    <TimeTrigger>
      <Repetition><Interval>PT{tick}M</Interval></Repetition>
      <StartBoundary>2020-01-01T00:00:00</StartBoundary>
    </TimeTrigger>
  </Triggers>
  <Principals>
    <Principal id="Owner"><LogonType>InteractiveToken</LogonType></Principal>
  </Principals>
  <Settings>
    <MultipleInstancesPolicy>IgnoreNew</MultipleInstancesPolicy>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <StartWhenAvailable>true</StartWhenAvailable>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
  </Settings>
  <Actions Context="Owner">
    <Exec>
      <Command>%SystemRoot%\System32\cmd.exe</Command>
      <Arguments>/d /c .\{label}.cmd</Arguments>
      <WorkingDirectory>{folder}</WorkingDirectory>
    </Exec>
  </Actions>
</Task>
"#
    )
}
