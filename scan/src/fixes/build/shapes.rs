//! Chooses the statements by which a function is recognised.

use super::body::Body;
use super::library::{BodyId, Library};
use rustc_hash::{FxHashMap, FxHashSet};

/// How many landmarks a function needs, by how many its shape has. The fewer, the less is spared.
const NEEDED: [usize; 9] = [2, 2, 2, 3, 4, 4, 5, 5, 5];
const MOST_LANDMARKS: usize = NEEDED.len() - 1;
/// With fewer names and constants than this in its landmarks, a function is too like strangers.
const LEAST_WORDS: u32 = 6;
/// A statement that this many functions of the tip have says little.
const COMMON: usize = 4;

/// A function as it was for some time.
pub(super) struct Shape {
    pub(super) landmarks: Vec<u32>,
    /// Every known version of any function that has enough of them.
    pub(super) members: Vec<BodyId>,
}

impl Shape {
    pub(super) fn needed(&self) -> usize {
        NEEDED[self.landmarks.len()]
    }

    /// Whether a version has it with a landmark to spare, for a vendor to edit.
    pub(super) fn suits(&self, body: &Body) -> bool {
        let present = self.landmarks.iter().filter(|&&landmark| body.features().has(landmark));
        present.count() >= self.landmarks.len().min(self.needed() + 1)
    }
}

/// The shapes of the flawed versions. Versions that are much alike share one.
pub(super) struct Shapes {
    pub(super) all: Vec<Shape>,
    /// None for a version that is too small or generic.
    pub(super) of: FxHashMap<BodyId, usize>,
}

impl Shapes {
    pub(super) fn new(library: &Library, flawed: impl Iterator<Item = BodyId>, tip: usize) -> Self {
        let mut uses = FxHashMap::<u32, usize>::default();
        for (id, body) in library.all() {
            if library.seen(id).is_some_and(|seen| seen.newest == tip) {
                let distinct: FxHashSet<_> = body.loose.iter().collect();
                distinct.into_iter().for_each(|&hash| *uses.entry(hash).or_default() += 1);
            }
        }
        let mut shapes = Self { all: Vec::new(), of: FxHashMap::default() };
        let mut by_name = FxHashMap::<&str, Vec<usize>>::default();
        for id in flawed {
            let body = &library[id];
            let known = by_name.entry(&body.name).or_default();
            if let Some(&shape) = known.iter().find(|&&shape| shapes.all[shape].suits(body)) {
                shapes.of.insert(id, shape);
            } else if let Some(landmarks) = landmarks(body, &uses) {
                known.push(shapes.all.len());
                shapes.of.insert(id, shapes.all.len());
                shapes.all.push(Shape { landmarks, members: Vec::new() });
            }
        }
        shapes.find_members(library);
        shapes
    }

    fn find_members(&mut self, library: &Library) {
        let mut owners = FxHashMap::<u32, Vec<usize>>::default();
        for (place, shape) in self.all.iter().enumerate() {
            shape.landmarks.iter().for_each(|&hash| owners.entry(hash).or_default().push(place));
        }
        for (id, body) in library.all() {
            let present: FxHashSet<_> =
                body.loose.iter().filter(|hash| owners.contains_key(hash)).collect();
            let mut votes: Vec<_> = present.into_iter().flat_map(|hash| &owners[hash]).collect();
            votes.sort_unstable();
            for votes in votes.chunk_by(|one, next| one == next) {
                let shape = &mut self.all[*votes[0]];
                if votes.len() >= shape.needed() {
                    shape.members.push(id);
                }
            }
        }
    }
}

/// The rarest statements. Among equals the hash decides, so that like versions choose alike.
fn landmarks(body: &Body, uses: &FxHashMap<u32, usize>) -> Option<Vec<u32>> {
    let least_weight = if body.weighty(2).count() >= 4 { 2 } else { 1 };
    let mut chosen: Vec<_> = body.weighty(least_weight).collect();
    chosen.sort_by_key(|&(hash, detail)| {
        let is_common = uses.get(&hash).is_some_and(|&uses| uses >= COMMON);
        (is_common, detail.weight() < 3, hash)
    });
    chosen.dedup_by_key(|(hash, _)| *hash);
    chosen.truncate(MOST_LANDMARKS);
    let words = chosen.iter().fold(0, |words, (_, detail)| words | detail.words);
    let is_telling = chosen.len() >= 2 && words.count_ones() >= LEAST_WORDS;
    is_telling.then(|| chosen.into_iter().map(|(hash, _)| hash).collect())
}
