//! Turns the answers that a feed has fetched into gated files in the outbox.

use super::Tally;
use crate::{
    error::{Error, Exit, Result},
    gate::Gate,
    outbox::Outbox,
    pseudonym::Key,
    store::{Fetched, Store, StoredPart},
    table::{Batch, Origin, response},
    time::Moment,
    workers,
};

pub fn seal(
    store: &Store,
    key: &Key,
    gate: &Gate,
    outbox: &Outbox,
    synced_at: Moment,
) -> Result<Tally> {
    let id = |(fetched, part): &(Fetched, StoredPart)| {
        key.record("response", &[fetched.endpoint.as_bytes(), &part.number.to_le_bytes()])
    };
    let seal_lot = |scratch: &mut Vec<u8>, lot: Vec<(Fetched, StoredPart)>| {
        let (mut batch, mut tally) = (Batch::new(&response::TABLE), Tally::default());
        for entry @ (Fetched { status, at, .. }, StoredPart { number, content }) in &lot {
            let fields = content.iter().flat_map(|(label, body)| {
                body.tokens().for_each(|(_, token)| tally.count_replacement(token));
                response::Row {
                    label,
                    status: *status,
                    fetched_at: *at,
                    part: *number as usize,
                    body,
                }
                .cells()
            });
            let marker = [id(entry).into(), synced_at.into(), content.is_none().into()];
            batch.push(Origin::default(), marker.into_iter().chain(fields));
        }
        let passed = gate.check(batch).map_err(|survivor| {
            let entry = lot.iter().find(|entry| id(entry).as_str() == survivor.row);
            let line = entry.map_or(0, |(fetched, _)| fetched.line);
            Error::new(
                Exit::NameSurvived,
                format!("a name survived scrubbing in the `{}` of line {line} of the endpoints, so nothing of this instalment was uploaded", survivor.field),
                "This is a fault in datayield: please report it, and meanwhile take that line out.",
            )
        })?;
        outbox.append(&passed, scratch).map(|()| tally)
    };
    let (mut place, mut total) = (0, Tally::default());
    let next_lot = || Ok(Some(store.next_parts(&mut place)?).filter(|lot| !lot.is_empty()));
    workers::spread(next_lot, Vec::new, seal_lot, |tally| {
        total.add(tally);
        Ok(())
    })?;
    Ok(total)
}
