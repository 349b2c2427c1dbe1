//! The definitions that some files make, and whether they agree.

use super::definitions::{Definition, Meaning, Record};
use crate::file::FunctionId;
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;

/// What some files' definitions of one name come to.
#[derive(Clone, Copy)]
pub(super) enum Verdict<'t> {
    /// With the index of its file.
    Agreed(u32, &'t Definition),
    /// Several functions, which may yet behave alike. [`Scope::rivals`] has them.
    Functions,
    Disputed {
        has_macro: bool,
    },
}

#[derive(Default)]
pub(super) struct Scope<'t> {
    pub names: FxHashMap<u32, Verdict<'t>>,
    pub rivals: FxHashMap<u32, Vec<FunctionId>>,
    pub records: FxHashMap<u32, Option<(u32, &'t Record)>>,
}

impl<'t> Scope<'t> {
    pub(super) fn add(&mut self, file: u32, new: &'t Definition) {
        let mut slot = match self.names.entry(new.name) {
            Entry::Occupied(slot) => slot,
            Entry::Vacant(slot) => {
                slot.insert(Verdict::Agreed(file, new));
                return;
            }
        };
        let is_macro = matches!(new.meaning, Meaning::Macro(_));
        let verdict = match (*slot.get(), new.meaning) {
            (Verdict::Disputed { has_macro }, _) => {
                Verdict::Disputed { has_macro: has_macro || is_macro }
            }
            (Verdict::Functions, Meaning::Function(index)) => {
                self.rivals.entry(new.name).or_default().push(FunctionId { file, index });
                return;
            }
            (Verdict::Functions, Meaning::Behaves(_)) => Verdict::Agreed(file, new),
            (Verdict::Functions, _) => Verdict::Disputed { has_macro: is_macro },
            (Verdict::Agreed(old_file, old), _) => match (old.meaning, new.meaning) {
                (Meaning::Function(first), Meaning::Function(index)) => {
                    let first = FunctionId { file: old_file, index: first };
                    self.rivals.insert(new.name, vec![first, FunctionId { file, index }]);
                    Verdict::Functions
                }
                // A declaration yields to a definition that says more.
                (Meaning::Variable(_), Meaning::Constant(..) | Meaning::Behaves(_))
                | (Meaning::Function(_), Meaning::Behaves(_)) => Verdict::Agreed(file, new),
                (Meaning::Constant(..) | Meaning::Behaves(_), Meaning::Variable(_))
                | (Meaning::Behaves(_), Meaning::Function(_)) => return,
                _ if old.fingerprint == new.fingerprint => return,
                _ => Verdict::Disputed {
                    has_macro: is_macro || matches!(old.meaning, Meaning::Macro(_)),
                },
            },
        };
        slot.insert(verdict);
    }

    pub(super) fn add_record(&mut self, file: u32, new: &'t Record) {
        let slot = self.records.entry(new.tag).or_insert(Some((file, new)));
        *slot = slot.filter(|(_, old)| old.fingerprint == new.fingerprint);
    }
}
