//! What is particular to an `http` connection: its options, its roster, and its test.

use std::path::Path;

use super::{
    Connection, Connector, Saved, Settings,
    values::{Values, invalid},
};
use crate::{
    error::{Error, Result},
    home::Home,
    net::{self, Endpoint},
    progress::Observer,
    roster::Roster,
    source::http::{Auth, Client, Feed, Shard, Signer},
};

/// `None` unless the options are those of a feed.
pub(super) fn parse(values: &Values<'_>) -> Result<Option<Feed>> {
    let (Some(list), Some(base)) = (values.text("endpoints"), values.text("baseUrl")) else {
        return Ok(None);
    };
    let word = |option, default| {
        let is_word = |text: &&str| text.bytes().all(|byte| byte.is_ascii_graphic());
        values
            .text(option)
            .or(default)
            .filter(is_word)
            .ok_or_else(|| invalid(option, "HMAC needs it, as one word in ASCII."))
    };
    let prefix =
        || Ok::<_, Error>(format!("{} {}", word("authScheme", Some("RTK"))?, word("keyId", None)?));
    let auth = match values.text("auth").unwrap_or("none").to_ascii_lowercase().as_str() {
        "none" => Auth::None,
        "bearer" => Auth::Bearer,
        "hmac-sha1" => Auth::HmacSha1 { prefix: prefix()? },
        "hmac-sha256" => Auth::HmacSha256 { prefix: prefix()? },
        _ => return Err(invalid("auth", "Give none, bearer, hmac-sha1 or hmac-sha256.")),
    };
    let shard = |text| {
        Shard::parse(text)
            .ok_or_else(|| invalid("shard", "Give K/N with K from 1 to N, such as 2/8."))
    };
    Ok(Some(Feed {
        list: list.into(),
        base: Endpoint::parse(base, "`baseUrl`")?,
        auth,
        concurrency: values.number("concurrency", 1..=1000, 20)? as usize,
        roster: values.text("roster").map(String::from),
        shard: values.text("shard").map(shard).transpose()?,
    }))
}

/// The people whom another connection knows, under its key and so with its pseudonyms.
pub(super) fn borrow_roster(home: &Home, lender: &str) -> Result<Roster> {
    let path = Path::new(lender);
    let elsewhere = path.parent().filter(|_| path.is_absolute()).map(Home::at);
    let name = path.file_name().unwrap_or_default().to_string_lossy().parse()?;
    let lender = Connection::open(elsewhere.as_ref().unwrap_or(home), &name)?;
    if lender.saved.connector == Connector::Http {
        return Err(invalid("roster", "Give a slack or slack-export connection."));
    }
    let settings = lender.saved.settings()?;
    let mut roster = lender.roster_or_members(&settings)?;
    let absent = lender.saved.absent(&settings, &roster)?;
    roster.unlink(|id| absent.people.contains(&id));
    settings.add_extra_names(&mut roster);
    Ok(roster)
}

impl Saved {
    pub fn open_feed<'a>(&self, feed: &Feed, observer: &'a dyn Observer) -> Result<Client<'a>> {
        Client::new(feed, Signer::new(&feed.auth, |option| self.secret(option))?, observer)
    }

    /// Reads the whole list, and fetches its first endpoint. Returns what the owner should know.
    pub(super) fn test_feed(
        &self,
        feed: &Feed,
        settings: &Settings,
        home: &Home,
        observer: &dyn Observer,
    ) -> Result<Vec<String>> {
        match &feed.roster {
            Some(lender) => drop(borrow_roster(home, lender)?),
            None if settings.extra_names.is_empty() => {
                let advice = "Add -o roster=NAME, for the people of a Slack connection, or -o extraNames=file:PATH.";
                return Err(Error::usage("http knows no names to remove", advice));
            }
            None => {}
        }
        if feed.shard.is_some() && !self.has_secret("key") {
            let advice =
                "Give every shard the same -o key=env:VAR. `openssl rand -hex 32` makes one.";
            return Err(Error::usage(
                "shards need the option `key`, or their ids would differ",
                advice,
            ));
        }
        let (key, client) = (self.key()?, self.open_feed(feed, observer)?);
        let mut requests = feed.requests(&key)?;
        let Some((_, first)) = requests.next().transpose()? else {
            return Ok(vec!["The list has no endpoint for this connection yet.".to_owned()]);
        };
        let count = requests.try_fold(1_u64, |count, it| it.map(|_| count + 1))?;
        let refusal = net::runtime()?.block_on(client.fetch(&first, async |_, _| Ok(()))).err();
        if let Some(error) = refusal.as_ref().and_then(|refusal| refusal.as_general()) {
            return Err(error);
        }
        let outcome =
            refusal.map_or("answers".to_owned(), |refusal| format!("fails: {}", refusal.cause()));
        Ok(vec![format!("Endpoints: {count}. The first, on line {}, {outcome}.", first.line)])
    }
}
