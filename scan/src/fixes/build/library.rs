//! Every version of a function that has been read, each kept once.

use super::body::Body;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::collections::BTreeSet;
use std::hash::BuildHasher;
use std::ops::Index;
use vulngate_history::{GitError, ObjectId, Outline, Repository};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// A version's place in a [`Library`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct BodyId(usize);

/// The first and last of the sampled revisions that had a version.
#[derive(Clone, Copy, Debug)]
pub(super) struct Seen {
    pub(super) oldest: usize,
    pub(super) newest: usize,
}

#[derive(Default)]
pub(super) struct Library {
    bodies: Vec<Body>,
    seen: Vec<Option<Seen>>,
    /// By a hash of the name and the bytes, which saves lexing most of every file.
    by_text: FxHashMap<u64, BodyId>,
    /// By a hash of the name and the statements.
    by_code: FxHashMap<u64, BodyId>,
    files: FxHashMap<ObjectId, Vec<BodyId>>,
}

impl Library {
    pub(super) fn add(&mut self, body: Body) -> BodyId {
        let code = FxBuildHasher.hash_one((&body.name, body.exact().collect::<Vec<_>>()));
        *self.by_code.entry(code).or_insert_with(|| {
            self.bodies.push(body);
            self.seen.push(None);
            BodyId(self.bodies.len() - 1)
        })
    }

    /// Splits the files that are new to it. One that the clone lacks has no functions.
    pub(super) fn read(
        &mut self,
        repository: &Repository,
        blobs: impl Iterator<Item = ObjectId>,
    ) -> Result<(), GitError> {
        let blobs: BTreeSet<_> = blobs.filter(|blob| !self.files.contains_key(blob)).collect();
        let files = blobs.into_par_iter().map(|blob| {
            let outline = Outline::read(repository, blob)?.unwrap_or_default();
            let functions = outline.functions.iter().map(|function| {
                let code = outline.code(function);
                let text = xxh3_64_with_seed(code, xxh3_64(function.name.as_bytes()));
                let is_new = !self.by_text.contains_key(&text);
                (text, is_new.then(|| Body::new(&function.name, code)))
            });
            Ok((blob, functions.collect::<Vec<_>>()))
        });
        for (blob, functions) in files.collect::<Result<Vec<_>, GitError>>()? {
            let mut ids = Vec::with_capacity(functions.len());
            for (text, body) in functions {
                let id = body.map(|body| self.add(body));
                self.by_text.extend(id.map(|id| (text, id)));
                ids.push(self.by_text[&text]);
            }
            self.files.insert(blob, ids);
        }
        Ok(())
    }

    /// The functions of a file that has been read.
    pub(super) fn file(&self, blob: Option<ObjectId>) -> &[BodyId] {
        blob.and_then(|blob| self.files.get(&blob)).map_or(&[], Vec::as_slice)
    }

    /// Notes that a sampled revision has this file. Revisions come newest first.
    pub(super) fn see(&mut self, blob: ObjectId, sample: usize) {
        for id in self.files.get(&blob).into_iter().flatten() {
            self.seen[id.0].get_or_insert(Seen { oldest: sample, newest: sample }).oldest = sample;
        }
    }

    pub(super) fn seen(&self, id: BodyId) -> Option<Seen> {
        self.seen[id.0]
    }

    pub(super) fn all(&self) -> impl Iterator<Item = (BodyId, &Body)> {
        (0..).map(BodyId).zip(&self.bodies)
    }
}

impl Index<BodyId> for Library {
    type Output = Body;

    fn index(&self, id: BodyId) -> &Body {
        &self.bodies[id.0]
    }
}
