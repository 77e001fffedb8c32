//! `datayield preview`

use std::path::PathBuf;

use console::style;

use super::{
    Outcome,
    bars::Bars,
    output::{counted, counts, number, say, section},
};
use crate::{
    connection::Connection,
    error::{Error, Exit, Result},
    home::Home,
    preview::{self, Message, Part, Preview, Remedy, Request, Tuning, Verdict, page},
    text::printable,
};

const TERMINAL_LIMIT: u32 = 40;
const PAGE_LIMIT: u32 = 2000;
const LARGEST_LIMIT: i64 = 100_000;
const WORDS_SHOWN: usize = 10;

#[derive(clap::Args)]
pub struct Args {
    /// The connection [default: the only one]
    name: Option<String>,
    /// Show at most this many messages [default: 40, or 2000 with --html]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=LARGEST_LIMIT))]
    limit: Option<u32>,
    /// Read only these of the shared channels, by name or id
    #[arg(long = "channel", value_name = "CHANNEL", value_delimiter = ',')]
    channels: Vec<String>,
    /// Write a page to this file instead. It holds unscrubbed text
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

pub fn run(args: &Args, is_verbose: bool) -> Result<Outcome> {
    let home = Home::locate()?;
    let name = super::one_connection(&home, args.name.as_deref())?;
    let connection = Connection::open(&home, &name)?;
    let file = args.html.as_deref().map(|it| page::File::new(it, &connection.saved.address()?));
    let file = file.transpose()?;
    let limit = args.limit.unwrap_or(if file.is_some() { PAGE_LIMIT } else { TERMINAL_LIMIT });
    let request = Request { limit: limit as usize, channels: &args.channels };
    let preview = preview::run(&connection, &request, &Bars::new(is_verbose))?;

    match &file {
        Some(file) => {
            show_summary(&preview);
            write_page(file, &preview)?;
        }
        None => {
            preview.messages.iter().for_each(|message| show_message(&preview, message));
            show_summary(&preview);
            show_tuning("Names left?", "replace", &preview.names_left);
            show_tuning("Words lost?", "keep", &preview.words_replaced);
            say(format_args!("For a page with more: datayield preview {name} --html preview.html"));
        }
    }
    match preview.count(|verdict| matches!(verdict, Verdict::Stopped(_))) {
        0 if preview.unread.is_empty() => Ok(Ok(())),
        0 => Ok(Err(Exit::Partial)),
        stopped => Err(Error::new(
            Exit::NameSurvived,
            format!("a name survived in {}, so a sync would stop", counted(stopped, "message")),
            "This is a fault in datayield: please report it. Meanwhile leave out what is marked \
             as stopped, with excludeMatching or excludeChannels.",
        )),
    }
}

pub fn write_page(file: &page::File, preview: &Preview) -> Result<()> {
    let path = printable(&file.write(preview)?.display().to_string());
    say(format_args!("Wrote {path}. Open it in a browser."));
    say("It holds unscrubbed text, so only you can read it. Delete it when you are done.");
    Ok(())
}

pub fn show_message(preview: &Preview, message: &Message) {
    let heading = [
        Some(preview.channels[message.channel].before.clone()),
        Some(message.sent.clone()),
        message.sender.clone(),
        message.is_reply.then(|| "reply".to_owned()),
    ];
    say(style(printable(&heading.into_iter().flatten().collect::<Vec<_>>().join(" · "))).bold());
    section("Before", lines(&message.before, |text| style(text).yellow().to_string()));
    match &message.verdict {
        Verdict::Skipped { reason } => section("Skipped", [style(reason).dim()]),
        Verdict::Sent(row) | Verdict::Stopped(row) => {
            section("After", lines(message.after(), |text| style(text).cyan().to_string()));
            section("After", row.after.is_none().then_some("(no text is sent)"));
            section("Cut", row.is_truncated.then_some("at maxBodyLength"));
            let types = row.file_types.join(", ");
            section(
                "Files",
                (!types.is_empty()).then(|| format!("{types}; only the type is sent")),
            );
        }
    }
    let is_stopped = matches!(message.verdict, Verdict::Stopped(_));
    section("Stopped", is_stopped.then(|| style("the gate found a name").red()));
    say("");
}

/// Text that is safe to print, with `paint` over each replacement.
fn lines(parts: &[Part], paint: impl Fn(&str) -> String) -> Vec<String> {
    let mut text = String::new();
    for part in parts {
        let plain = part.text.replace("\r\n", "\n").replace('\t', "    ");
        let safe = plain.split('\n').map(printable);
        let painted = safe.map(|line| if part.kind.is_some() { paint(&line) } else { line });
        text.push_str(&painted.collect::<Vec<_>>().join("\n"));
    }
    text.lines().map(str::to_owned).collect()
}

fn show_summary(preview: &Preview) {
    let skipped = preview.count(|verdict| matches!(verdict, Verdict::Skipped { .. }));
    let sent = preview.count(|verdict| matches!(verdict, Verdict::Sent(_)));
    say(format_args!("{}: a preview, so nothing was uploaded", preview.connection));
    section("Read", [&preview.extent]);
    section("Messages", counts([("would be sent", sent as u64), ("skipped", skipped as u64)]));
    let replacements = preview.replacements().into_iter();
    section("Replaced", counts(replacements.map(|(kind, count)| (format!("[{kind}]"), count))));
    section("Not read", &preview.unread);
    section("Note", &preview.notes);
}

fn show_tuning(label: &str, verb: &str, Tuning { option, words, remedy }: &Tuning) {
    let Some(example) = words.iter().min_by_key(|word| word.is_known_name) else { return };
    let listed = words.iter().take(WORDS_SHOWN).map(|word| {
        let warning = if word.is_known_name { ", also a known person's name" } else { "" };
        format!("{} ({}{warning})", word.text, number(word.count))
    });
    let mut lines = vec![listed.collect::<Vec<_>>().join(", ")];
    match remedy {
        Remedy::Command(start, end) => lines.extend([
            format!("To {verb} {}, run this. More words go after it, with commas.", example.text),
            format!("{start}{}{end}", example.text),
        ]),
        Remedy::File(path) => {
            lines.push(format!("To {verb} one, add it to the file that {option} reads: {path}"));
        }
    }
    section(label, lines.iter().map(|line| printable(line)));
}
