//! A tree as it stood on some day, measured with what was known then, and labelled with what came.

use super::figures::Outcome;
use vulngate_history::{ObjectId, Record, Role, Snapshot};
use vulngate_scan::priority::Profile;
use vulngate_scan::{FunctionId, OwnedModel};

pub(super) struct Trial {
    /// Of the whole tree. The labels never reach it.
    pub profile: Profile,
    /// The functions of the product, which are those that are judged.
    pub functions: Vec<FunctionId>,
    /// For each of those, the first later fix.
    pub fixed_by: Vec<Option<ObjectId>>,
}

impl Trial {
    pub(super) fn new(snapshot: Snapshot, record: &Record, model: &OwnedModel) -> Self {
        let mut functions = Vec::new();
        let mut fixed_by = Vec::new();
        let mut sources = Vec::new();
        for (file, source) in (0..).zip(snapshot.files) {
            if source.role == Role::Product {
                functions.extend(
                    (0..source.fixed_by.len() as u32).map(|index| FunctionId { file, index }),
                );
                fixed_by.extend(source.fixed_by);
            }
            sources.push((source.path, source.outline.text));
        }
        Self { profile: Profile::new(sources, model, record), functions, fixed_by }
    }

    pub(super) fn outcomes(&self) -> Vec<Outcome> {
        let outcomes = self.functions.iter().zip(&self.fixed_by).map(|(&id, fix)| Outcome {
            file: id.file,
            lines: self.profile.function(id).lines(),
            fixed: fix.is_some(),
        });
        outcomes.collect()
    }
}
