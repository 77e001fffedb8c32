//! `DEST/NAME`, as far as a warehouse has to know it.

use std::path::{Path, PathBuf};

use crate::{
    destination::absolute,
    error::{Error, Result},
    format::sha256,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cloud {
    Amazon,
    Google,
    Azure,
}

#[derive(Debug)]
pub struct Place {
    /// `None` for a folder.
    pub(super) cloud: Option<Cloud>,
    /// An absolute path, or `bucket/prefix`. It ends with `/`.
    pub(super) path: String,
}

impl Place {
    pub fn parse(text: &str) -> Result<Self> {
        let (cloud, path) = match text.split_once("://") {
            Some((scheme, path)) => (Some(cloud_of(scheme)?), path.to_owned()),
            None => (None, absolute(text)?.display().to_string()),
        };
        let path = if cfg!(windows) { path.replace('\\', "/") } else { path };
        let holds_credentials =
            path.contains('?') || path.split('/').take(1).any(|bucket| bucket.contains('@'));
        if cloud.is_some() && (holds_credentials || path.starts_with('/') || path.is_empty()) {
            return Err(Error::usage(
                "that is not the address of a bucket",
                "Give it as s3://BUCKET/PREFIX/NAME, and leave the credentials to the warehouse.",
            ));
        }
        if path.contains(char::is_control) {
            return Err(unusable_path("a control character"));
        }
        Ok(Self { cloud, path: format!("{}/", path.trim_end_matches('/')) })
    }

    pub fn cloud(&self) -> Option<Cloud> {
        self.cloud
    }

    /// Whether this is a folder whose subfolder `name` holds a file of a run.
    pub fn has_files_in(&self, name: &str) -> bool {
        let entries = self.folder().and_then(|folder| folder.join(name).read_dir().ok());
        let mut names = entries.into_iter().flatten().flatten().map(|entry| entry.file_name());
        names.any(|name| name.as_encoded_bytes().first().is_some_and(u8::is_ascii_digit))
    }

    pub fn folder(&self) -> Option<PathBuf> {
        self.cloud.is_none().then(|| Path::new(&self.path).into())
    }

    /// A name that keeps this place's stage or variable apart from another's.
    pub(super) fn tag(&self) -> String {
        format!("datayield_{:.8}", sha256(format!("{:?} {}", self.cloud, self.path).as_bytes()))
    }
}

fn cloud_of(scheme: &str) -> Result<Cloud> {
    match scheme.to_ascii_lowercase().as_str() {
        "s3" => Ok(Cloud::Amazon),
        "gs" => Ok(Cloud::Google),
        "az" => Ok(Cloud::Azure),
        _ => Err(Error::usage(
            "a warehouse can list only a folder or a bucket",
            "Give --from the folder, or the s3://, gs:// or az:// address, where the files are kept.",
        )),
    }
}

pub(super) fn unusable_path(fault: &str) -> Error {
    Error::usage(
        format!("the warehouse cannot list a path with {fault} in it"),
        "Make a link to the folder under a plainer name, and give that to --from.",
    )
}
