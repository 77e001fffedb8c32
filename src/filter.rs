//! The scrubber and the gate over plain text, outside any sync.

use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::{
    error::{Error, Exit, Result},
    gate::Names,
    roster::Roster,
    scrub::{Rules, Scrubber},
    text::Scrubbed,
};

const BUFFER: usize = 64 << 10;
const LONGEST_LINE: usize = 64 << 20;
/// Far more than any private key, so that a stray header cannot hold back the rest.
const LONGEST_BLOCK: usize = 64 << 10;

/// Scrubs text, and lets it out only if no known name is left.
///
/// ```
/// use datayield::{filter::Filter, roster::Roster, scrub::Rules};
///
/// let filter = Filter::new(&Roster::of_names(["Will Okafor"]), &Rules::default())?;
/// let text = filter.scrub("Okafor says we will ship. Write to ops@example.com")?;
/// assert_eq!(text.as_str(), "[PERSON] says we will ship. Write to [EMAIL]");
/// # Ok::<(), datayield::error::Error>(())
/// ```
pub struct Filter {
    scrubber: Scrubber,
    gate: Names,
}

impl Filter {
    pub fn new(roster: &Roster, rules: &Rules) -> Result<Self> {
        Ok(Self { scrubber: Scrubber::new(roster, rules)?, gate: Names::new(roster, rules)? })
    }

    pub fn scrub(&self, text: &str) -> Result<Scrubbed> {
        let scrubbed = self.scrubber.scrub_plain(text);
        if self.gate.survive_in(scrubbed.as_str()) {
            let advice =
                "This is a fault in datayield: please report it, and meanwhile take that text out.";
            return Err(Error::new(Exit::NameSurvived, "a name survived scrubbing", advice));
        }
        Ok(scrubbed)
    }

    /// Scrubs a line at a time, and writes out whenever it would wait for more.
    /// A reader that has gone away ends it quietly.
    pub fn stream(&self, input: impl Read, output: impl Write) -> Result<()> {
        let decoded =
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input);
        let mut input = BufReader::with_capacity(BUFFER, decoded);
        let mut output = BufWriter::with_capacity(BUFFER, output);
        let (mut piece, mut line) = (String::new(), 1);
        loop {
            let at_line = |error: Error| {
                Error::new(error.exit(), format!("line {line}: {}", error.cause()), error.advice())
            };
            let lines = read_piece(&mut input, &mut piece).map_err(at_line)?;
            if lines == 0 {
                return Ok(());
            }
            let written =
                output.write_all(self.scrub(&piece).map_err(at_line)?.as_str().as_bytes());
            let would_wait = !input.buffer().contains(&b'\n');
            match written.and_then(|()| if would_wait { output.flush() } else { Ok(()) }) {
                Ok(()) => line += lines,
                Err(error) if error.kind() == io::ErrorKind::BrokenPipe => return Ok(()),
                Err(error) => {
                    return Err(Error::failed(
                        format!("cannot write the output: {error}"),
                        "Check where it goes.",
                    ));
                }
            }
        }
    }
}

/// Reads a line, or a whole PEM block, since a private key is one secret. Returns the lines read.
fn read_piece(input: &mut impl BufRead, piece: &mut String) -> Result<usize> {
    piece.clear();
    let (mut lines, mut is_in_block) = (0, false);
    loop {
        let start = piece.len();
        match input.take(LONGEST_LINE as u64 + 1).read_line(piece) {
            Ok(0) => return Ok(lines),
            Ok(length) if length <= LONGEST_LINE => lines += 1,
            Ok(_) => {
                return Err(Error::usage(
                    format!("it is past the limit of {} MiB", LONGEST_LINE >> 20),
                    "Split it into shorter lines.",
                ));
            }
            // A name in another encoding would not be found.
            Err(error) if error.kind() == io::ErrorKind::InvalidData => {
                return Err(Error::usage(
                    "the input is not UTF-8 text",
                    "Convert it, for example with `iconv -t UTF-8`.",
                ));
            }
            Err(error) => {
                return Err(Error::failed(
                    format!("cannot read the input: {error}"),
                    "Check where it comes from.",
                ));
            }
        }
        let (begin, end) = (piece[start..].rfind("-----BEGIN"), piece[start..].rfind("-----END"));
        is_in_block = if begin == end { is_in_block } else { begin > end };
        if !is_in_block || piece.len() > LONGEST_BLOCK {
            return Ok(lines);
        }
    }
}
