//! An Aho-Corasick automaton that only counts.
//!
//! General matchers stop at every match, and here nearly every byte ends one. This one adds to a
//! counter at every byte, without a branch, and walks four parts of the text at once to hide the
//! latency of its table.
#![expect(clippy::indexing_slicing, reason = "every index comes from the tables built here")]

use crate::TERMS;
use std::collections::VecDeque;
use std::vec;
use std::vec::Vec;

/// Counters: one per term, and spares that share the bytes which end no term.
const SLOTS: usize = 512;
const LANES: usize = 4;

pub(super) struct Automaton {
    /// Per byte, where its row of `next` starts. Bytes in no pattern share row 0.
    rows: [u32; 256],
    /// By row and state. The length is a power of two, so a mask stands in for a bounds check.
    next: Vec<u16>,
    /// Per state, the longest term that ends there, or a spare counter. Also a power of two.
    slots: Vec<u16>,
    /// Terms and the longest other term that each ends with, longest first.
    suffixes: Vec<(u16, u16)>,
    /// The state depends on no more bytes than this.
    memory: usize,
    start: u16,
}

/// Progress through one stream.
pub(super) struct Run {
    state: u16,
    /// Bytes since the counters were last capped.
    uncapped: usize,
    hits: [u32; SLOTS],
}

impl Automaton {
    /// At most [`TERMS`] distinct patterns of 65 bytes or fewer, so states fit 16 bits. Streams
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
        let (mut queue, mut suffixes) = (VecDeque::from([(0, 0)]), Vec::new());
        while let Some((state, suffix)) = queue.pop_front() {
            match (terms[state], terms[suffix]) {
                (Some(term), Some(shorter)) => suffixes.push((term, shorter)),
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
        let states = terms.len();
        let mut next = vec![0; (states * width).next_power_of_two()];
        for (state, edges) in trie.chunks(width).enumerate() {
            edges.iter().enumerate().for_each(|(class, &to)| next[class * states + state] = to);
        }
        terms.resize(states.next_power_of_two(), None);
        let spares = (TERMS as u16..SLOTS as u16).cycle();
        let rows = classes.map(|class| (class * states) as u32);
        let step = |state: u16, &byte| next[rows[usize::from(byte)] as usize + usize::from(state)];
        Self {
            start: prelude.iter().fold(0, step),
            slots: terms.iter().zip(spares).map(|(term, spare)| term.unwrap_or(spare)).collect(),
            memory: patterns.iter().map(Vec::len).max().unwrap_or(0),
            rows,
            next,
            suffixes,
        }
    }

    pub(super) fn start(&self) -> Run {
        Run { state: self.start, uncapped: 0, hits: [0; SLOTS] }
    }

    pub(super) fn feed(&self, run: &mut Run, text: &[u8]) {
        // Capping every 2^16 bytes keeps the counters, and the sums in `counts`, far below 2^31.
        for piece in text.chunks(1 << 16) {
            if run.uncapped >= 1 << 16 {
                run.hits = run.hits.map(|hits| hits.min(u16::MAX.into()));
                run.uncapped = 0;
            }
            run.uncapped += piece.len();
            self.walk(run, piece);
        }
    }

    fn walk(&self, run: &mut Run, mut text: &[u8]) {
        let (Some(next_mask), Some(slot_mask)) =
            (self.next.len().checked_sub(1), self.slots.len().checked_sub(1))
        else {
            return;
        };
        let (next, slots) = (&self.next[..=next_mask], &self.slots[..=slot_mask]);
        let step = |state: usize, byte: u8| {
            usize::from(next[(self.rows[usize::from(byte)] as usize + state) & next_mask])
        };
        let mut count = |state: &mut usize, byte: u8| {
            *state = step(*state, byte);
            run.hits[usize::from(slots[*state & slot_mask]) % SLOTS] += 1;
        };
        let mut state = usize::from(run.state);
        let len = text.len() / LANES;
        if len > self.memory {
            let [a, b, c, d] = core::array::from_fn(|lane| &text[lane * len..][..len]);
            // A lane finds its first state from the end of the lane before.
            let mut later = [0; LANES - 1];
            for at in len - self.memory..len {
                later = [step(later[0], a[at]), step(later[1], b[at]), step(later[2], c[at])];
            }
            for at in 0..len {
                count(&mut state, a[at]);
                count(&mut later[0], b[at]);
                count(&mut later[1], c[at]);
                count(&mut later[2], d[at]);
            }
            (state, text) = (later[2], &text[LANES * len..]);
        }
        text.iter().for_each(|&byte| count(&mut state, byte));
        run.state = state as u16;
    }

    pub(super) fn counts(&self, run: &Run, counts: &mut [u16; TERMS]) {
        let mut hits = run.hits;
        for &(term, shorter) in &self.suffixes {
            hits[usize::from(shorter) % SLOTS] += hits[usize::from(term) % SLOTS];
        }
        for (count, &hits) in counts.iter_mut().zip(&hits) {
            *count = (hits as i32).min(u16::MAX.into()) as u16;
        }
    }
}
