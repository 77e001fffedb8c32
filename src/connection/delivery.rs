//! A connection's destination: how `connect` settles it, and how a run opens it.

use super::{
    Saved,
    secret::{Given, Reference, Slot},
    values::Values,
};
use crate::{
    destination::{Access, Address, CREDENTIALS, Credentials, Destination, Site},
    error::{Error, Result},
    progress::Observer,
    source::http::Shard,
};

impl Saved {
    pub fn address(&self) -> Result<Address> {
        Address::from_identity(&self.destination, self.site.as_ref())
    }

    /// Where the files go, in words for the owner.
    pub fn describe_destination(&self) -> Result<String> {
        let server =
            self.site.as_ref().and_then(Site::server).map(|server| format!(" at {server}"));
        Ok(self.address()?.describe(&self.name) + &server.unwrap_or_default())
    }

    pub fn open_destination<'a>(&self, observer: &'a dyn Observer) -> Result<Destination<'a>> {
        let address = self.address()?;
        let access = match (&address, &self.site) {
            (Address::Https(_), _) => self.secret("uploadToken")?.map(Access::Token),
            (_, Some(site)) if self.uses_instance()? => {
                Some(Access::Bucket(site.clone(), Credentials::Instance))
            }
            (_, Some(site)) => self
                .secret(CREDENTIALS)?
                .map(|secret| Access::Bucket(site.clone(), Credentials::Secret(secret))),
            (_, None) => None,
        };
        let tag = match self.option("shard").and_then(Shard::parse) {
            Some(shard) => shard.tag(&self.key()?),
            None => String::new(),
        };
        Destination::open(&address, &self.name, &access.unwrap_or(Access::Free), tag, observer)
    }

    /// Given an address, looks afresh for a bucket's server, and for its credentials unless the owner
    /// named them. Without one, both stay, whatever this shell holds. Returns a secret that was dropped.
    pub(super) fn settle_destination(
        &mut self,
        given: Option<Address>,
    ) -> Result<Option<(Reference, Slot)>> {
        let is_given = given.is_some();
        let cloud_before = self.address().ok().and_then(|address| address.cloud());
        let address = given.map_or_else(|| self.address(), Ok)?;
        let uses_instance = self.uses_instance()?;
        let cloud = address.cloud().filter(|_| !uses_instance);

        let is_named_now = self.given.contains_key(CREDENTIALS);
        if is_named_now && cloud.is_none() {
            return Err(Error::usage(
                format!("`{CREDENTIALS}` would not be used"),
                "It needs a bucket in --to, and no `instanceCredentials`.",
            ));
        }
        let is_outdated =
            |saved: &Reference| cloud != cloud_before || (is_given && saved.was_found());
        let dropped = (!is_named_now && self.secrets.get(CREDENTIALS).is_some_and(is_outdated))
            .then(|| self.clear_secret(CREDENTIALS))
            .flatten();
        if let Some(cloud) = cloud.filter(|_| !self.has_secret(CREDENTIALS)) {
            self.given.insert(CREDENTIALS, Given::find_for(cloud)?);
        }

        if is_given {
            self.site = match &address {
                Address::Bucket(bucket) => {
                    Some(Site::find(bucket, self.secret(CREDENTIALS)?.as_ref())?)
                }
                _ => None,
            };
            self.destination = address.identity(self.site.as_ref());
        }
        Ok(dropped)
    }

    fn uses_instance(&self) -> Result<bool> {
        Values(&self.options).flag("instanceCredentials")
    }
}
