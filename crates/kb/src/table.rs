//! Reads a table of entities.

mod cells;

use std::path::Path;

pub use self::cells::parse_id;
use crate::{Entity, KbError, read_sheet};

pub(crate) struct Row {
    pub entity: Entity,
    /// The ids of the entities that were merged into it.
    pub former_ids: Vec<String>,
}

/// Calls `add` with each row. The first bad row ends the reading.
pub(crate) fn read(path: &Path, mut add: impl FnMut(Row) -> Result<(), KbError>) -> Result<(), KbError> {
    read_sheet(path, cells::COLUMNS, cells::row, |_, row| add(row))
}
