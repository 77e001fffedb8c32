//! Where runs are delivered.
//!
//! A destination takes only a [`Run`] from the outbox, writes its manifest
//! last, and then issues the [`Receipt`] without which no run counts as sent.

mod bucket;
mod folder;
mod https;
mod link;

use std::{collections::BTreeSet, fmt, path::PathBuf};

use secrecy::SecretString;

pub use self::bucket::{BucketAddress, CREDENTIALS, Cloud, Credentials, Lookup, Site};
use crate::{
    error::{Error, OnDisk, Result},
    format::{self, Manifest},
    home::Name,
    net::Endpoint,
    outbox::Run,
    progress::{Event, Observer, Stage},
    text::printable,
};

/// The file that `connect` writes to test a destination.
const PROBE: &str = "_check";

/// What the owner gave as `--to`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Address {
    Folder(PathBuf),
    Https(Endpoint),
    Bucket(BucketAddress),
}

/// What opening an address takes, besides the address.
pub enum Access {
    Free,
    Token(SecretString),
    Bucket(Site, Credentials),
}

impl Access {
    /// What this shell and this user's files offer, for those who have no connection.
    pub fn ambient(address: &Address) -> Result<Self> {
        let Address::Bucket(bucket) = address else { return Ok(Self::Free) };
        let (_, secret) = Lookup::first(bucket.cloud)?;
        Ok(Self::Bucket(Site::find(bucket, Some(&secret))?, Credentials::Secret(secret)))
    }

    pub fn site(&self) -> Option<&Site> {
        if let Self::Bucket(site, _) = self { Some(site) } else { None }
    }
}

impl Address {
    /// A relative path is made absolute, since later runs start elsewhere.
    pub fn parse(text: &str) -> Result<Self> {
        // A mistyped bucket must not become a folder.
        let start = text.trim_start();
        let scheme = [":", "//"].iter().find_map(|end| Cloud::meant_by(start.split_once(end)?.0));
        if let Some(cloud) = scheme {
            return BucketAddress::parse(cloud, text).map(Self::Bucket);
        }
        match text.split_once("://").map(|(scheme, _)| scheme.to_ascii_lowercase()).as_deref() {
            Some("http" | "https") => Ok(Self::Https(Endpoint::parse(text, "the destination")?)),
            None if !text.trim().is_empty() => Ok(Self::Folder(absolute(text)?)),
            _ => Err(Error::usage(
                "this version cannot deliver to that destination",
                "Give a folder, or an address that begins with https://, s3://, gs:// or az://.",
            )),
        }
    }

    /// Where the files of the connection `name` go, in words for the owner.
    pub fn describe(&self, name: &Name) -> String {
        printable(self.below(name).to_string().trim_end_matches('/'))
    }

    pub fn cloud(&self) -> Option<Cloud> {
        if let Self::Bucket(bucket) = self { Some(bucket.cloud) } else { None }
    }

    /// Tells this place from any other, such as a bucket of the same name on another server.
    pub fn identity(&self, site: Option<&Site>) -> String {
        site.and_then(Site::server).map_or(self.to_string(), |server| format!("{self}#{server}"))
    }

    /// The address in an [`Address::identity`] that was made with `site`.
    pub fn from_identity(identity: &str, site: Option<&Site>) -> Result<Self> {
        Self::parse(site.and(identity.split_once('#')).map_or(identity, |(address, _)| address))
    }

    fn below(&self, name: &Name) -> Self {
        match self {
            Self::Folder(folder) => Self::Folder(folder.join(name.as_str())),
            Self::Https(endpoint) => Self::Https(endpoint.below(name.as_str())),
            Self::Bucket(bucket) => Self::Bucket(bucket.below(name.as_str())),
        }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Folder(folder) => folder.display().fmt(f),
            Self::Https(endpoint) => f.write_str(endpoint.as_str()),
            Self::Bucket(bucket) => bucket.fmt(f),
        }
    }
}

/// A path as typed, made absolute. A shell leaves the `~` in `path=~/x` as it is.
pub(crate) fn absolute(typed: &str) -> Result<PathBuf> {
    let in_home = typed.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    let path = in_home.unwrap_or_else(|| typed.into());
    Ok(std::path::absolute(&path).on_disk("find", &path)?.components().collect())
}

/// One file to write, by its path below the connection's folder.
struct Upload<'a> {
    path: String,
    content: Content<'a>,
    bytes: u64,
    sha256: String,
}

enum Content<'a> {
    File(PathBuf),
    Bytes(&'a [u8]),
}

impl<'a> Upload<'a> {
    fn of_bytes(path: String, bytes: &'a [u8]) -> Self {
        Self {
            path,
            content: Content::Bytes(bytes),
            bytes: bytes.len() as u64,
            sha256: format::sha256(bytes),
        }
    }

    fn digest(&self) -> Vec<u8> {
        hex::decode(&self.sha256).unwrap_or_default()
    }
}

trait Backend {
    /// Proves that files can be written.
    fn probe(&self) -> Result<()>;

    /// Returns once every file is safely stored. Storing the same file twice is harmless.
    fn put(&self, uploads: &[Upload<'_>]) -> Result<()>;

    fn get(&self, path: &str) -> Result<Option<Vec<u8>>>;

    /// The names of the files in one of the connection's folders. `None` if the
    /// destination cannot list, or may not.
    fn list(&self, folder: &str) -> Result<Option<Vec<String>>>;

    /// Removing a file that is already gone is no error.
    fn remove(&self, path: &str) -> Result<()>;
}

pub struct Destination<'a> {
    backend: Box<dyn Backend + 'a>,
    tag: String,
    observer: &'a dyn Observer,
}

/// Proof that a whole run arrived.
pub struct Receipt {
    run: String,
}

impl Receipt {
    pub fn run(&self) -> &str {
        &self.run
    }
}

impl<'a> Destination<'a> {
    /// `tag` is a shard's, and otherwise empty.
    pub fn open(
        address: &Address,
        name: &Name,
        access: &Access,
        tag: String,
        observer: &'a dyn Observer,
    ) -> Result<Self> {
        Self::at(address.below(name), access, tag, observer)
    }

    /// Opens `DEST/NAME` for a recipient, who has no connection and so no saved secrets.
    pub fn open_published(place: &str, observer: &'a dyn Observer) -> Result<Self> {
        let place = Address::parse(place)?;
        let access = Access::ambient(&place)?;
        Self::at(place, &access, String::new(), observer)
    }

    fn at(
        place: Address,
        access: &Access,
        tag: String,
        observer: &'a dyn Observer,
    ) -> Result<Self> {
        let token = if let Access::Token(token) = access { Some(token) } else { None };
        let backend: Box<dyn Backend> = match (place, access) {
            (Address::Folder(folder), _) => {
                Box::new(folder::Folder::new(folder, tag.clone(), observer))
            }
            (Address::Https(endpoint), _) => {
                Box::new(https::Https::new(endpoint, token, observer)?)
            }
            (Address::Bucket(address), Access::Bucket(site, credentials)) => {
                Box::new(bucket::Bucket::new(address, site, credentials, observer)?)
            }
            (Address::Bucket(_), _) => {
                return Err(Error::usage(
                    "there are no credentials for the bucket",
                    "Run `connect` again with --to, where the cloud's variables or files are at hand.",
                ));
            }
        };
        Ok(Self { backend, tag, observer })
    }

    /// What the names of this connection's runs end in.
    pub fn tag(&self) -> &str {
        &self.tag
    }

    pub fn probe(&self) -> Result<()> {
        self.backend.probe()
    }

    pub fn deliver(&self, run: &Run) -> Result<Receipt> {
        let manifest = run.manifest();
        let upload = |file: &format::FileEntry| Upload {
            path: file.path.clone(),
            content: Content::File(run.place_of(file)),
            bytes: file.bytes,
            sha256: file.sha256.clone(),
        };
        self.observer.on(Event::Began(Stage::Delivering));
        self.observer.on(Event::Planned(manifest.files.len() as u64 + 1));
        self.backend.put(&manifest.files.iter().map(upload).collect::<Vec<_>>())?;
        // A crash before this leaves files that no manifest lists, which readers ignore.
        self.backend
            .put(&[Upload::of_bytes(Manifest::path_of(&manifest.run), &manifest.to_bytes())])?;
        Ok(Receipt { run: manifest.run.clone() })
    }

    /// A receipt for a run whose manifest arrived although the answer did not.
    pub fn find_receipt(&self, manifest: &Manifest) -> Option<Receipt> {
        let found = self.get(&Manifest::path_of(&manifest.run)).ok()??;
        (found == manifest.to_bytes()).then(|| Receipt { run: manifest.run.clone() })
    }

    /// Reads a file back. A `path` that could lead out of the connection's folder reads as missing.
    pub fn get(&self, path: &str) -> Result<Option<Vec<u8>>> {
        if is_within(path) { self.backend.get(path) } else { Ok(None) }
    }

    /// The runs that have a manifest, oldest first, but for those of the shards that work beside
    /// this one. `None` if the destination cannot list them.
    pub fn visible_runs(&self) -> Result<Option<BTreeSet<String>>> {
        let family = self.tag.find("of").map(|start| &self.tag[start..]);
        let is_siblings =
            |run: &str| family.is_some_and(|it| run.ends_with(it) && !run.ends_with(&self.tag));
        let run = |name: String| {
            Some(name.strip_suffix(".json")?.to_owned())
                .filter(|run| !run.starts_with('.') && !is_siblings(run))
        };
        Ok(self.list(format::MANIFESTS)?.map(|names| names.into_iter().filter_map(run).collect()))
    }

    pub fn list(&self, folder: &str) -> Result<Option<Vec<String>>> {
        self.backend.list(folder)
    }

    pub fn remove(&self, path: &str) -> Result<()> {
        if is_within(path) { self.backend.remove(path) } else { Ok(()) }
    }
}

fn is_within(path: &str) -> bool {
    path.split('/').all(|part| part == format::MANIFESTS || part.parse::<Name>().is_ok())
}
