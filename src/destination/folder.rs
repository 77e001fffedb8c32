//! A folder as the destination.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use super::{Backend, Content, PROBE, Upload};
use crate::{
    error::{OnDisk, Result},
    progress::{Event, Observer},
};

pub struct Folder<'a> {
    root: PathBuf,
    /// Keeps the scratch files of shards apart.
    tag: String,
    observer: &'a dyn Observer,
}

impl<'a> Folder<'a> {
    pub fn new(root: PathBuf, tag: String, observer: &'a dyn Observer) -> Self {
        Self { root, tag, observer }
    }

    /// Writes beside the file and then renames, so that no reader sees half of one.
    fn write(&self, path: &Path, content: &Content<'_>) -> io::Result<()> {
        let folder = path.parent().unwrap_or(&self.root);
        fs::create_dir_all(folder)?;
        // One name for all, so that the next delivery takes over what a killed one left.
        let partial = self.root.join(format!(".partial{}", self.tag));
        let written = File::create(&partial).and_then(|mut file| {
            match content {
                Content::File(source) => drop(io::copy(&mut File::open(source)?, &mut file)?),
                Content::Bytes(bytes) => file.write_all(bytes)?,
            }
            file.sync_all()?;
            fs::rename(&partial, path)
        });
        if written.is_err() {
            let _ = fs::remove_file(&partial);
        }
        // Not every file system can sync a folder, and the file itself is safe by now.
        for folder in [folder, &self.root] {
            let _ = File::open(folder).and_then(|folder| folder.sync_all());
        }
        written
    }
}

impl Backend for Folder<'_> {
    fn probe(&self) -> Result<()> {
        let (path, was_there) =
            (self.root.join(format!("{PROBE}{}", self.tag)), self.root.exists());
        self.write(&path, &Content::Bytes(b""))
            .and_then(|()| fs::remove_file(&path))
            .on_disk("write to the destination", &self.root)?;
        if !was_there && self.tag.is_empty() {
            let _ = fs::remove_dir(&self.root);
        }
        Ok(())
    }

    fn put(&self, uploads: &[Upload<'_>]) -> Result<()> {
        for upload in uploads {
            let path = self.root.join(&upload.path);
            self.write(&path, &upload.content).on_disk("write to the destination", &path)?;
            tracing::info!("wrote {} ({} bytes)", upload.path, upload.bytes);
            self.observer.on(Event::Done(1));
        }
        Ok(())
    }

    fn get(&self, path: &str) -> Result<Option<Vec<u8>>> {
        let path = self.root.join(path);
        path.is_file().then(|| fs::read(&path).on_disk("read", &path)).transpose()
    }

    fn list(&self, folder: &str) -> Result<Option<Vec<String>>> {
        let folder = self.root.join(folder);
        if !folder.is_dir() {
            return Ok(Some(Vec::new()));
        }
        let entries = fs::read_dir(&folder)
            .and_then(Iterator::collect::<io::Result<Vec<_>>>)
            .on_disk("list", &folder)?;
        Ok(Some(entries.iter().filter_map(|entry| entry.file_name().into_string().ok()).collect()))
    }

    fn remove(&self, path: &str) -> Result<()> {
        let path = self.root.join(path);
        if path.exists() { fs::remove_file(&path).on_disk("remove", &path) } else { Ok(()) }
    }
}
