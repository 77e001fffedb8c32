//! Derives `chat_user`: every member, and every guest whom another row refers to.

use foldhash::HashSet;

use super::{
    Context,
    diff::{Diff, Rows, version},
};
use crate::{
    pseudonym::PersonId,
    roster::{AliasKind, Person, Standing, Status},
    store::{Ledger, RowId},
    table::{Origin, user},
    text::{Scrubbed, Token},
};

/// Returns the ledger if it has changed.
pub fn diff(
    context: &Context<'_>,
    old: &Ledger,
    mut people: HashSet<PersonId>,
    rows: &mut Rows<'_>,
) -> Option<Ledger> {
    let members =
        context.people.values().filter(|person| person.status.standing == Standing::Member);
    people.extend(members.map(|person| person.pseudonym));
    people.retain(|id| !context.absent.people.contains(id));
    // In the order of their pseudonyms, so that a row's place says nothing of who it is.
    let mut people: Vec<PersonId> = people.into_iter().collect();
    people.sort_unstable();

    let mut diff = Diff::new(context.terms, old, rows);
    for id in people {
        let person = context.person(id);
        let status = person
            .map_or(Status { is_external: true, ..Status::default() }, |person| person.status);
        let address = person
            .and_then(|person| person.aliases_of(AliasKind::Address).next())
            .map(str::to_lowercase);
        let (name, display_name) =
            person.filter(|_| status.is_bot).map(bot_names).unwrap_or_default();

        let texts = [address.as_deref(), name, display_name]
            .map(|text| text.map_or(0, |text| context.key.digest(text.as_bytes())));
        let scrubbed =
            [name, display_name].map(|name| name.map(|it| context.scrubber.scrub_plain(it)));
        let unlinked: usize =
            scrubbed.iter().flatten().map(|name| context.absent.links_in(name)).sum();
        let flags = [status.is_bot, status.is_deactivated, status.is_external].map(i64::from);
        diff.put(
            &user::TABLE,
            RowId::Person(id),
            version(texts.into_iter().chain(flags).chain([unlinked as i64])),
            Origin::default(),
            || {
                let token = || Scrubbed::new(Token::Person(Some(id)).to_string());
                let [name, display_name] = scrubbed.map(|name| {
                    name.map_or_else(token, |name| context.absent.unlink(&name).unwrap_or(name))
                });
                let email = address
                    .as_ref()
                    .map(|address| context.key.record("email", &[address.as_bytes()]));
                user::Row { name, display_name, email, status }.cells()
            },
        );
    }
    let ledger = Ledger { entries: diff.finish(), guests: Vec::new() };
    (ledger != *old).then_some(ledger)
}

/// A bridge's usernames are not among these, so they are never sent.
fn bot_names(bot: &Person) -> (Option<&str>, Option<&str>) {
    let current = |kind| bot.aliases_of(kind).next();
    let name = current(AliasKind::RealName).or_else(|| current(AliasKind::Handle));
    (name, current(AliasKind::DisplayName).or(name))
}
