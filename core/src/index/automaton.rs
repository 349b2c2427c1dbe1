//! An Aho-Corasick automaton that only counts.
//!
//! General matchers branch at every byte on whether a match ends there. This one first walks four
//! parts of the text at once, which hides the latency of its table, and notes each state. It then
//! picks the states that end a term out of those notes, a vector at a time.
#![expect(clippy::indexing_slicing, reason = "every index comes from the tables built here")]

use crate::TERMS;
use std::collections::VecDeque;
use std::vec;
use std::vec::Vec;

const LANES: usize = 4;
/// The most bytes that are walked before their states are looked at.
pub(super) const PIECE: usize = 4096;

pub(super) struct Automaton {
    /// Per byte, where its row of `next` starts. Bytes in no pattern share row 0.
    rows: [u32; 256],
    /// By row and state. The length is a power of two, so a mask stands in for a bounds check.
    next: Vec<u16>,
    /// States below this end no term.
    quiet: u16,
    /// For each of the others, the longest term that ends there.
    longest: Vec<u16>,
    /// Terms, each with the longest other term that it ends with; longest first.
    suffixes: Vec<(u16, u16)>,
    /// The state depends on no more bytes than this.
    memory: usize,
    pub(super) start: u16,
}

impl Automaton {
    /// At most [`TERMS`] distinct patterns of 65 bytes or fewer, so states fit 15 bits. Streams
    /// are read as if they began with `prelude`.
    pub(super) fn new(patterns: &[Vec<u8>], prelude: &[u8]) -> Self {
        let (mut classes, mut width) = ([0; 256], 1);
        for &byte in patterns.iter().flatten() {
            if classes[usize::from(byte)] == 0 {
                (classes[usize::from(byte)], width) = (width, width + 1);
            }
        }
        let (mut trie, mut terms) = (vec![0u16; width], vec![None]);
        for (term, pattern) in patterns.iter().enumerate() {
            let mut state = 0;
            for &byte in pattern {
                let edge = state * width + classes[usize::from(byte)];
                if trie[edge] == 0 {
                    trie[edge] = terms.len() as u16;
                    terms.push(None);
                    trie.resize(terms.len() * width, 0);
                }
                state = trie[edge].into();
            }
            terms[state] = Some(term as u16);
        }
        // Breadth first, each state inherits from its longest proper suffix.
        let (mut queue, mut suffixes, mut order) =
            (VecDeque::from([(0, 0)]), Vec::new(), Vec::new());
        while let Some((state, suffix)) = queue.pop_front() {
            order.push(state);
            match (terms[state], terms[suffix]) {
                (Some(term), Some(inherited)) => suffixes.push((term, inherited)),
                (None, inherited) => terms[state] = inherited,
                _ => {}
            }
            for class in 0..width {
                let fallback = if state == 0 { 0 } else { trie[suffix * width + class] };
                match &mut trie[state * width + class] {
                    edge @ 0 => *edge = fallback,
                    child => queue.push_back((usize::from(*child), usize::from(fallback))),
                }
            }
        }
        suffixes.reverse();
        // Shallow states are the busy ones, so this order also keeps them together in the cache.
        order.sort_by_key(|&state| terms[state].is_some());
        let (states, mut number) = (order.len(), vec![0; order.len()]);
        (0..).zip(&order).for_each(|(new, &old)| number[old] = new);
        let mut next = vec![0; (states * width).next_power_of_two()];
        for (new, &old) in order.iter().enumerate() {
            for (class, &to) in trie[old * width..][..width].iter().enumerate() {
                next[class * states + new] = number[usize::from(to)];
            }
        }
        let rows = classes.map(|class| (class * states) as u32);
        let step = |state: u16, &byte| next[rows[usize::from(byte)] as usize + usize::from(state)];
        let longest: Vec<_> = order.iter().filter_map(|&state| terms[state]).collect();
        Self {
            start: prelude.iter().fold(0, step),
            quiet: (states - longest.len()) as u16,
            memory: patterns.iter().map(Vec::len).max().unwrap_or(0),
            rows,
            next,
            longest,
            suffixes,
        }
    }

    /// Counts the terms that end in `text`. `visited` is room for its states.
    pub(super) fn count(
        &self,
        state: &mut u16,
        text: &[u8],
        visited: &mut [u16; PIECE],
        counts: &mut [u16; TERMS],
    ) {
        for piece in text.chunks(PIECE) {
            *state = self.walk(*state, piece, &mut visited[..piece.len()]);
            let groups = &mut visited[..piece.len().next_multiple_of(64)];
            groups[piece.len()..].fill(0);
            // Only the longest term of each match is counted at first. No sum exceeds `PIECE`.
            let mut hits = [0u16; TERMS];
            for group in groups.as_chunks::<64>().0 {
                for_each_at_least(group, self.quiet, |_, state| {
                    hits[usize::from(self.longest[usize::from(state - self.quiet)])] += 1
                });
            }
            self.suffixes
                .iter()
                .for_each(|&(term, shorter)| hits[usize::from(shorter)] += hits[usize::from(term)]);
            counts
                .iter_mut()
                .zip(&hits)
                .for_each(|(count, &hits)| *count = count.saturating_add(hits));
        }
    }

    fn walk(&self, first: u16, text: &[u8], visited: &mut [u16]) -> u16 {
        let Some(mask) = self.next.len().checked_sub(1) else { return 0 };
        let next = &self.next[..=mask];
        let step = |state: &mut u16, byte: u8| {
            *state = next[(self.rows[usize::from(byte)] as usize + usize::from(*state)) & mask];
            *state
        };
        let (mut states, mut done, len) = ([first; LANES], 0, text.len() / LANES);
        if len >= self.memory {
            // A lane finds its first state from the bytes before it.
            let [b, c, d] = [1, 2, 3].map(|lane| &text[lane * len - self.memory..lane * len]);
            for ((&b, &c), &d) in b.iter().zip(c).zip(d) {
                _ = [step(&mut states[1], b), step(&mut states[2], c), step(&mut states[3], d)];
            }
            let [a, b, c, d] = core::array::from_fn(|lane| &text[lane * len..][..len]);
            let mut rest = &mut *visited;
            let [w, x, y, z] =
                core::array::from_fn(|_| &mut rest.split_off_mut(..len).unwrap_or_default()[..len]);
            for at in 0..len {
                w[at] = step(&mut states[0], a[at]);
                x[at] = step(&mut states[1], b[at]);
                y[at] = step(&mut states[2], c[at]);
                z[at] = step(&mut states[3], d[at]);
            }
            done = LANES * len;
        }
        let [.., mut state] = states;
        visited[done..]
            .iter_mut()
            .zip(&text[done..])
            .for_each(|(to, &byte)| *to = step(&mut state, byte));
        state
    }
}

/// Visits the places and values that are at least `low`, which is from 1 to 2^15. They follow no
/// pattern that a branch predictor could learn.
#[inline(always)]
pub(crate) fn for_each_at_least<const N: usize>(
    values: &[u16; N],
    low: u16,
    mut visit: impl FnMut(usize, u16),
) {
    const { assert!(N <= 64 && N.is_multiple_of(16)) };
    let mut found = 0u64;
    for (at, sixteen) in (0..).step_by(16).zip(values.as_chunks::<16>().0) {
        let values = wide::i16x16::from_array(sixteen.map(|value| value as i16));
        // A value of 2^15 or more brings its own top bit.
        found |= u64::from(
            (values.simd_gt(wide::i16x16::splat((low - 1) as i16)) | values).to_bitmask(),
        ) << at;
    }
    while found != 0 {
        let at = found.trailing_zeros() as usize % N;
        visit(at, values[at]);
        found &= found - 1;
    }
}
