//! The preview as one HTML file that needs nothing else.
//!
//! No text of the owner's is ever written as markup. It travels as JSON, and the
//! script puts it into text nodes. Should that fail, the page's policy still lets
//! only our script and style run, and lets nothing be fetched.

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use sha2::{Digest, Sha256};

use super::Preview;
use crate::{
    destination::Address,
    error::{Error, OnDisk, Result},
    text::printable,
};

const MARKUP: &str = include_str!("page.html");
const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("page.js");

/// A place where the page may be written.
pub struct File {
    folder: PathBuf,
    path: PathBuf,
}

impl File {
    /// Call this first, so that a wrong path costs no reading.
    pub fn new(path: &Path, destination: &Address) -> Result<Self> {
        let refuse = |fault: &str| {
            let cause = format!("{} {fault}", printable(&path.display().to_string()));
            Error::usage(cause, "Give --html another path, such as preview.html.")
        };
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
        let folder = folder.unwrap_or(Path::new(".")).canonicalize().ok();
        let folder =
            folder.filter(|it| it.is_dir()).ok_or_else(|| refuse("is in no folder that exists"))?;
        let is_special = |_: &_| path.symlink_metadata().is_ok_and(|it| !it.is_file());
        let name = path.file_name().filter(|name| !is_special(name));
        let name = name.ok_or_else(|| refuse("is a folder, a link or a device"))?;
        if let Address::Folder(shared) = destination
            && shared.canonicalize().is_ok_and(|shared| folder.starts_with(shared))
        {
            return Err(refuse("is inside the destination, and the page holds unscrubbed text"));
        }
        Ok(Self { path: folder.join(name), folder })
    }

    /// A new file, which only its owner can read, takes the place of any old one.
    /// Changing the old one's mode would not stop those who have it open.
    pub fn write(&self, preview: &Preview) -> Result<&Path> {
        let write = || {
            let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
            file.write_all(render(preview)?.as_bytes())?;
            Ok(file.persist(&self.path).map(drop)?)
        };
        write().on_disk("write", &self.path).map(|()| self.path.as_path())
    }
}

fn render(preview: &Preview) -> std::io::Result<String> {
    // With no `<` in it, nothing in the data can end its element.
    let data = serde_json::to_string(preview)?.replace('<', r"\u003c");
    // A browser hashes the text with its line ends made `\n`, whatever a checkout made them.
    let [style, script] = [STYLE, SCRIPT].map(|source| source.replace("\r\n", "\n"));
    let hash = |source: &str| BASE64_STANDARD.encode(Sha256::digest(source));
    let policy = format!(
        "default-src 'none'; base-uri 'none'; form-action 'none'; style-src 'sha256-{}'; \
         script-src 'sha256-{}'; require-trusted-types-for 'script'",
        hash(&style),
        hash(&script)
    );
    // The data goes in last, so that nothing in it is taken for a placeholder.
    let slots = [("{policy}", policy), ("{style}", style), ("{script}", script), ("{data}", data)];
    Ok(slots.iter().fold(MARKUP.to_owned(), |page, (slot, text)| page.replacen(slot, text, 1)))
}
