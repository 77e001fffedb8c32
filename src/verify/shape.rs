//! Checks delivered rows against what the format guarantees of them.

use foldhash::HashMap;

use crate::{
    format::run_name,
    readback::{Damage, Found, packed_id},
    table::{Cell, Column, Kind, TABLES, Table},
};

/// The last 64 bits of an id, which are enough to notice that a row is not there.
type ShortId = u64;

#[derive(Default)]
pub struct ShapeCheck {
    /// The sorted ids of the live rows of each table that has been read and is referred to.
    live: HashMap<&'static str, Vec<ShortId>>,
}

pub struct Shape {
    pub misshapen: Option<Damage>,
    pub dangling: Option<Damage>,
    pub live_ids: Vec<ShortId>,
}

/// The tables in an order that lets each reference be checked as it is met.
pub fn referred_to_first() -> Vec<&'static Table> {
    fn depth(table: &Table) -> usize {
        let targets = targets(Kind::Object(table.fields)).into_iter().filter_map(Table::named);
        targets.map(|target| depth(target) + 1).max().unwrap_or_default()
    }
    let mut tables = TABLES.to_vec();
    tables.sort_by_key(|table| depth(table));
    tables
}

fn targets(kind: Kind) -> Vec<&'static str> {
    match kind {
        Kind::List(item) => targets(*item),
        Kind::Object(columns) => {
            columns.iter().flat_map(|c| targets(c.kind).into_iter().chain(c.references)).collect()
        }
        _ => Vec::new(),
    }
}

impl ShapeCheck {
    pub fn check(&self, table: &Table, found: &Found<'_>) -> Shape {
        let columns = table.columns();
        let mut rows = found.latest.iter().chain(&found.superseded).peekable();
        let synced_at = rows.peek().map(|cells| &cells[1]);
        let synced_at =
            synced_at.filter(|at| matches!(at, Cell::Time(at) if found.run.split('_').next() == Some(&run_name(*at))));
        let is_sound = found.malformed.is_empty()
            && rows.all(|cells| Some(&cells[1]) == synced_at && has_its_fields(&columns, cells));

        let live = || found.latest.iter().filter(|cells| cells[2] == Cell::Flag(false));
        let is_whole = live().all(|cells| self.finds_all(&columns, cells));
        let is_target =
            TABLES.iter().any(|other| targets(Kind::Object(other.fields)).contains(&table.name));
        let damage = |fault| Damage::new(found.run, &found.file.path, fault);
        Shape {
            misshapen: (found.is_intact && !is_sound)
                .then(|| damage("holds a row that does not fit the schema")),
            dangling: (!is_whole).then(|| damage("refers to a row that no run holds")),
            live_ids: live().filter(|_| is_target).map(|cells| short_id(&cells[0])).collect(),
        }
    }

    pub fn learn(&mut self, table: &Table, mut live_ids: Vec<ShortId>) {
        live_ids.sort_unstable();
        self.live.insert(table.name, live_ids);
    }

    fn finds_all(&self, columns: &[Column], cells: &[Cell<'_>]) -> bool {
        every_field(columns, cells, &|column, cell| {
            let ids = column.references.and_then(|table| self.live.get(table));
            *cell == Cell::Null || ids.is_none_or(|ids| ids.binary_search(&short_id(cell)).is_ok())
        })
    }
}

fn short_id(cell: &Cell<'_>) -> ShortId {
    packed_id(cell) as ShortId
}

fn has_its_fields(columns: &[Column], cells: &[Cell<'_>]) -> bool {
    match cells {
        [id, _, Cell::Flag(true), fields @ ..] => {
            *id != Cell::Null && fields.iter().all(|cell| *cell == Cell::Null)
        }
        _ => every_field(columns, cells, &|column, cell| column.is_nullable || *cell != Cell::Null),
    }
}

/// Whether `test` holds of each field, and of each item of a list. An item is never nullable.
fn every_field(
    columns: &[Column],
    cells: &[Cell<'_>],
    test: &impl Fn(&Column, &Cell<'_>) -> bool,
) -> bool {
    columns.iter().zip(cells).all(|(column, cell)| match (column.kind, cell) {
        (Kind::List(kind), Cell::Nested(items)) => {
            let item = [Column { kind: *kind, is_nullable: false, ..*column }];
            items.chunks(1).all(|cell| every_field(&item, cell, test))
        }
        (Kind::Object(columns), Cell::Nested(cells)) => every_field(columns, cells, test),
        _ => test(column, cell),
    })
}
