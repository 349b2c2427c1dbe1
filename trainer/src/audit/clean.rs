//! Writes deduplicated, grouped splits.

use super::{AuditError, Material, Split};
use bstr::ByteSlice;
use serde_json::json;
use std::path::Path;
use vulngate_host::output::Staged;

/// The files that are written.
pub const CLEAN_FILES: [&str; 3] = ["train.jsonl", "valid.jsonl", "test.jsonl"];

impl Material<'_> {
    /// Writes training, validation and test rows as JSON Lines, and returns how many of each.
    /// Copies and rows with conflicting labels are left out.
    pub(super) fn write_clean(
        &self,
        folder: &Path,
        split: Split,
        seed: u64,
    ) -> Result<[usize; 3], AuditError> {
        let rows = &self.data.rows;
        let by_folds = |grouping| {
            // Eight parts train. The largest groups fill the first parts, so those are among them.
            let sides = self
                .folds(grouping, 10, seed)
                .into_iter()
                .map(|fold| fold.map(|fold| fold.saturating_sub(7)));
            let sides: Vec<_> = sides.collect();
            [0, 1, 2].map(|side| (0..rows.len()).filter(|&row| sides[row] == Some(side)).collect())
        };
        let mut sides: [Vec<usize>; 3] = match split {
            Split::Given => self.earliest_only(
                &(0..rows.len()).map(|row| Some(self.side(row) as usize)).collect::<Vec<_>>(),
            ),
            Split::Chronological => self.by_date()?,
            Split::Grouped(field) => by_folds(Some(field)),
            Split::Random => by_folds(None),
        };
        let mut is_taken = vec![false; rows.len()];
        self.conflicts().into_iter().for_each(|row| is_taken[self.similar.original[row]] = true);
        std::fs::create_dir_all(folder).map_err(AuditError::writing(folder))?;
        let mut files = Staged::default();
        for (side, name) in sides.iter_mut().zip(CLEAN_FILES) {
            side.retain(|&row| !std::mem::replace(&mut is_taken[self.similar.original[row]], true));
            let path = folder.join(name);
            let written = files.add(&path, |out| {
                for row in side.iter().map(|&row| &rows[row]) {
                    let mut record = json!({ "func": row.code.to_str_lossy(), "target": u8::from(row.vulnerable) });
                    row.metadata
                        .iter()
                        .for_each(|(field, value)| record[field.names()[0]] = json!(value));
                    writeln!(out, "{record}")?;
                }
                Ok(())
            });
            written.map_err(AuditError::writing(&path))?;
        }
        files.commit().map_err(AuditError::writing(folder))?;
        Ok(sides.map(|side| side.len()))
    }
}
