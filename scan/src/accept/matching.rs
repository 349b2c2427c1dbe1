//! Pairs what was known with what is found now. Each known entry accepts one finding, so a copy is
//! always new.

use super::identity::Identity;
use std::collections::HashMap;
use std::hash::Hash;

/// What became of the place where an entry was known.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    /// Its file was scanned, and still has a function of that name.
    Scanned,
    /// Its function is no longer in its file.
    Gone,
    /// Its function is still there, outside the scan.
    Elsewhere,
}

/// Whether each of `found` was known. `origin` is asked only of entries that are not found in place.
pub(super) fn accepted(
    known: &[Identity],
    found: &[Identity],
    mut origin: impl FnMut(&Identity) -> Origin,
) -> Vec<bool> {
    let mut pairing = Pairing { found, accepted: vec![false; found.len()] };
    let mut left = pairing.pair(known.iter(), |it| it);
    // The rest need a look at other files, which is wasted if all is accepted.
    if pairing.accepted.contains(&false) {
        left.retain(|entry| origin(entry) != Origin::Elsewhere);
        // The function has moved to another file.
        left = pairing.pair(left.into_iter(), |it| (&it.function, &it.rule, it.fingerprint));
        // It was renamed. Only a statement is evidence enough of that.
        left.retain(|entry| entry.fingerprint != 0 && origin(entry) == Origin::Gone);
        pairing.pair(left.into_iter(), |it| (&it.file, &it.rule, it.fingerprint));
    }
    pairing.accepted
}

struct Pairing<'a> {
    found: &'a [Identity],
    accepted: Vec<bool>,
}

impl<'a> Pairing<'a> {
    /// Accepts a finding for each entry with the same key, and returns the entries that are left.
    fn pair<K: Eq + Hash>(
        &mut self,
        entries: impl Iterator<Item = &'a Identity>,
        key: impl Fn(&'a Identity) -> K,
    ) -> Vec<&'a Identity> {
        let mut open = HashMap::<K, Vec<usize>>::new();
        // Backwards, so that of equal findings the last is the new one.
        for at in (0..self.found.len()).rev().filter(|&at| !self.accepted[at]) {
            open.entry(key(&self.found[at])).or_default().push(at);
        }
        let is_left = |entry: &&'a Identity| match open.get_mut(&key(entry)).and_then(Vec::pop) {
            Some(at) => {
                self.accepted[at] = true;
                false
            }
            None => true,
        };
        entries.filter(is_left).collect()
    }
}
