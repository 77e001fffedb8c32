//! The files of an export, whether it is a ZIP or a folder.

use std::{
    borrow::Cow,
    fs::File,
    io::{self, BufReader, Read, Seek, SeekFrom},
    path::{Path, PathBuf},
};

use serde::Deserialize;
use sync_file::SyncFile;
use walkdir::WalkDir;
use zip::{ZipArchive, result::ZipError};

use crate::{
    error::{Error, Result},
    text::{self, printable},
};

/// A busy channel's day is a few megabytes, and 100,000 members about 200.
const LARGEST_FILE: u64 = 1 << 30;
const DOWNLOAD_AGAIN: &str = "Download the export from Slack again.";

/// A clone reads side by side with the original.
#[derive(Clone)]
pub enum Archive {
    Zip(ZipArchive<SharedFile>),
    Folder(PathBuf),
}

#[derive(Clone, Debug)]
pub struct Entry {
    /// The folders that lead to the file, joined by `/`.
    pub folder: String,
    pub name: String,
    place: Place,
}

#[derive(Clone, Debug)]
enum Place {
    Index(usize),
    Path(PathBuf),
}

impl Archive {
    pub fn open(path: &Path) -> Result<Self> {
        let shown = printable(&path.display().to_string());
        if path.is_dir() {
            return Ok(Self::Folder(path.to_owned()));
        }
        let file = SyncFile::open(path).map_err(|error| {
            Error::usage(
                format!("cannot open the export {shown}: {error}"),
                "Give the path of its ZIP file or folder.",
            )
        })?;
        ZipArchive::new(SharedFile(BufReader::new(file))).map(Self::Zip).map_err(|error| {
            Error::usage(
                format!("the export {shown} is damaged, or is not a ZIP file ({error})"),
                DOWNLOAD_AGAIN,
            )
        })
    }

    /// Every regular file. A link in a folder could lead out of the export, so it is refused.
    pub fn entries(&self) -> Result<Vec<Entry>> {
        match self {
            // Slack writes names in UTF-8 without the flag that says so.
            Self::Zip(zip) => {
                let paths = zip.file_names_raw().map(String::from_utf8_lossy).enumerate();
                Ok(paths
                    .filter_map(|(index, path)| Entry::new(&path, Place::Index(index)))
                    .collect())
            }
            Self::Folder(root) => {
                let mut entries = Vec::new();
                for found in WalkDir::new(root).min_depth(1) {
                    let found = found.map_err(|error| {
                        let cause = error.io_error().map(ToString::to_string).unwrap_or_default();
                        Error::usage(
                            format!("cannot list the export's folder: {cause}"),
                            "Check its permissions.",
                        )
                    })?;
                    if found.path_is_symlink() {
                        let advice = "Links are not followed. Put the file or folder itself there, or remove the link.";
                        return Err(Error::usage(
                            "the export's folder holds a symbolic link",
                            advice,
                        ));
                    }
                    if let (true, Ok(path)) =
                        (found.file_type().is_file(), found.path().strip_prefix(root))
                    {
                        entries.extend(Entry::new(
                            &path.to_string_lossy(),
                            Place::Path(path.to_owned()),
                        ));
                    }
                }
                Ok(entries)
            }
        }
    }

    /// Reads an entry as text, into `buffer`. `label` names it in an error.
    pub fn read<'b>(
        &mut self,
        entry: &Entry,
        buffer: &'b mut Vec<u8>,
        label: impl Fn() -> String,
    ) -> Result<Cow<'b, str>> {
        buffer.clear();
        let outcome = match (self, &entry.place) {
            (Self::Zip(zip), Place::Index(index)) => {
                zip.by_index(*index).and_then(|file| Ok(read_limited(file.size(), file, buffer)?))
            }
            (Self::Folder(root), Place::Path(path)) => File::open(root.join(path))
                .and_then(|file| read_limited(file.metadata()?.len(), file, buffer))
                .map_err(ZipError::Io),
            _ => Err(ZipError::FileNotFound),
        };
        match outcome {
            Ok(()) => text::decode(buffer).ok_or_else(|| {
                Error::usage(
                    format!("{} is not UTF-8 text", label()),
                    "Save it as UTF-8, or download the export again.",
                )
            }),
            Err(ZipError::Io(error)) if error.kind() == io::ErrorKind::FileTooLarge => {
                Err(Error::usage(
                    format!("{} is larger than the limit of {} MiB", label(), LARGEST_FILE >> 20),
                    "Check that this is a Slack export.",
                ))
            }
            Err(ZipError::UnsupportedArchive(_) | ZipError::CompressionMethodNotSupported(_)) => {
                Err(Error::usage(
                    format!("{} is encrypted, or compressed in an unusual way", label()),
                    "Unpack the ZIP, and give the folder instead.",
                ))
            }
            Err(error) => {
                let cause = match error {
                    ZipError::Io(error) => error.to_string(),
                    other => other.to_string(),
                };
                Err(Error::usage(
                    format!("{} is damaged or unreadable ({cause})", label()),
                    DOWNLOAD_AGAIN,
                ))
            }
        }
    }
}

/// Parses a file's text as a JSON list. The error gives a place, since
/// serde's own message would quote the content.
pub fn parse_list<'a, T: Deserialize<'a>>(
    text: &'a str,
    label: impl Fn() -> String,
) -> Result<Vec<T>> {
    serde_json::from_str(text).map_err(|error| {
        let fault = match error.classify() {
            serde_json::error::Category::Data => "is JSON, but not a list of objects",
            serde_json::error::Category::Eof => "is not valid JSON: it ends too soon",
            _ => "is not valid JSON",
        };
        let cause =
            format!("{} {fault} (line {}, column {})", label(), error.line(), error.column());
        Error::usage(cause, "Repair the file, or download the export again. Nothing was sent.")
    })
}

/// A ZIP can lie about `size`, so the limit is also kept while reading.
fn read_limited(size: u64, file: impl Read, buffer: &mut Vec<u8>) -> io::Result<()> {
    if size <= LARGEST_FILE {
        buffer.try_reserve(size as usize).map_err(|_| io::ErrorKind::OutOfMemory)?;
        file.take(size + 1).read_to_end(buffer)?;
    }
    match buffer.len() as u64 {
        _ if size > LARGEST_FILE => Err(io::ErrorKind::FileTooLarge.into()),
        read if read > size => Err(io::Error::other("longer than its stated size")),
        _ => Ok(()),
    }
}

impl Entry {
    /// `None` for a folder, and for what macOS leaves in archives.
    fn new(path: &str, place: Place) -> Option<Self> {
        let mut parts: Vec<&str> = path.split(['/', '\\']).collect();
        let name =
            parts.pop().filter(|name| !name.is_empty() && !name.starts_with('.'))?.to_owned();
        parts.retain(|part| !matches!(*part, "" | "."));
        (!parts.contains(&"__MACOSX")).then(|| Self { folder: parts.join("/"), name, place })
    }
}

/// A buffered file whose clones each keep a position of their own.
pub struct SharedFile(BufReader<SyncFile>);

impl Clone for SharedFile {
    fn clone(&self) -> Self {
        Self(BufReader::new(self.0.get_ref().clone()))
    }
}

impl Read for SharedFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl Seek for SharedFile {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.0.seek(position)
    }

    fn stream_position(&mut self) -> io::Result<u64> {
        self.0.stream_position()
    }
}
