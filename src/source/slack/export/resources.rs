//! The resources that an export's channel indexes hold.

use super::{
    super::resource::{InExport, Place},
    Export,
    archive::parse_list,
};
use crate::{
    error::Result,
    json::Json,
    source::{Listing, Plan, Sink},
    text::printable,
};

impl Export<'_> {
    pub(super) fn read_resources(&self, plan: &Plan<'_>, sink: &dyn Sink) -> Result<()> {
        let chosen: foldhash::HashMap<_, _> =
            plan.channels.iter().map(|it| (it.id.as_str(), it)).collect();
        let (mut archive, mut buffer) = (self.archive.clone(), Vec::new());
        for index in self.indexes.iter().filter(|_| !plan.resources.is_empty()) {
            let label = || format!("the export's {}", printable(&index.name));
            let text = archive.read(index, &mut buffer, label)?;
            for entry in parse_list::<Json<'_>>(&text, label)? {
                let fields = entry.object().unwrap_or_default();
                let Some(channel) = fields.text("id").and_then(|id| chosen.get(&*id)) else {
                    continue;
                };
                for resource in plan.resources {
                    let (value, read) = match resource.place {
                        Place::EachChannel { in_export: InExport::Entry, read, .. } => {
                            (Some(entry), read)
                        }
                        Place::EachChannel { in_export: InExport::Field(key), read, .. } => {
                            (fields.get(key), read)
                        }
                        _ => continue,
                    };
                    let listing = resource.listing(
                        value.into_iter().flat_map(|it| resource.items_in(it, read)).collect(),
                    );
                    sink.list(
                        Some(channel),
                        Listing { is_complete: false, is_live: false, ..listing },
                    )?;
                }
            }
        }
        Ok(())
    }
}
