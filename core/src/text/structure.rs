//! Tallies the structural counts of the token mode. Stored models depend on every rule here.

use crate::lex::{Kind, Token};
use crate::{Count, Tally};

pub(super) struct Structure {
    previous: Count,
    depth: u32,
    deepest: u32,
    /// Sums that would cost a load and a store per token if kept in the tally.
    tokens: u32,
    depth_sum: u32,
    calls: u32,
    /// One bit per hash of a name: close to the number of distinct names until it fills.
    names: [u32; 8],
    /// Whether `watch` has a call open or a released name to look for.
    watching: bool,
    call: Option<Call>,
    released: Option<Released>,
}

/// An allocation, release or print whose arguments are being read.
#[derive(Clone, Copy)]
struct Call {
    callee: Count,
    parens: u8,
    has_literal: bool,
    last_name: u32,
}

#[derive(Clone, Copy)]
struct Released {
    name: u32,
    depth: u32,
    just_seen: bool,
}

impl Default for Structure {
    fn default() -> Self {
        Self {
            previous: Count::OtherMarks,
            depth: 0,
            deepest: 0,
            tokens: 0,
            depth_sum: 0,
            calls: 0,
            names: [0; 8],
            watching: false,
            call: None,
            released: None,
        }
    }
}

impl Structure {
    /// Tallies a token. False if it is not part of the text.
    #[inline]
    pub(super) fn token(&mut self, token: &Token<'_>, tally: &mut Tally) -> bool {
        let count = token.count;
        // Formatters split and join adjacent strings, so a run of them is one.
        let in_string = matches!(self.previous, Count::Strings | Count::Conversions);
        if (token.kind == Kind::DirectiveEnd) | ((count == Count::Strings) & in_string) {
            return false;
        }
        tally.add(count, 1);
        self.tokens = self.tokens.saturating_add(1);
        let is_call = (count == Count::Parens) & self.previous.is_name();
        self.calls = self.calls.saturating_add(is_call.into());
        let nesting = if count == Count::Statements { self.depth } else { 0 };
        self.depth_sum = self.depth_sum.saturating_add(nesting);
        if let Some(bits) = self.names.get_mut((token.hash >> 29) as usize) {
            *bits |= u32::from(count.is_name()) << (token.hash >> 24 & 31);
        }
        let is_watched = matches!(count, Count::Allocations | Count::Releases | Count::Prints);
        if self.watching | is_watched | matches!(count, Count::Blocks | Count::BlockEnds) {
            self.watch(count, token.hash, tally);
        }
        self.previous = count;
        true
    }

    /// Brings the tally up to date.
    pub(super) fn settle(&self, tally: &mut Tally) {
        tally.set(Count::Tokens, self.tokens);
        tally.set(Count::Depth, self.deepest);
        tally.set(Count::DepthSum, self.depth_sum);
        tally.set(Count::Calls, self.calls);
        tally.set(Count::DistinctNames, self.names.iter().map(|bits| bits.count_ones()).sum());
    }

    #[inline(never)]
    fn watch(&mut self, count: Count, hash: u32, tally: &mut Tally) {
        if count == Count::Blocks {
            if self.deepest == 0 {
                tally.set(Count::Parameters, tally.get(Count::Commas));
            }
            self.depth = self.depth.saturating_add(1);
            self.deepest = self.deepest.max(self.depth);
        } else if count == Count::BlockEnds {
            self.depth = self.depth.saturating_sub(1);
        }
        self.watch_released(count, hash, tally);
        self.watch_call(count, hash, tally);
        self.watching = self.call.is_some() || self.released.is_some();
    }

    /// A released name is followed to the end of its block, or until it is assigned.
    fn watch_released(&mut self, count: Count, hash: u32, tally: &mut Tally) {
        let Some(released) = &mut self.released else { return };
        let assigned = released.just_seen && count == Count::Assignments;
        tally.add(Count::ReleasedNames, (released.just_seen && !assigned).into());
        released.just_seen = count.is_name() && hash == released.name;
        if assigned || self.depth < released.depth || matches!(count, Count::Elses | Count::Breaks)
        {
            self.released = None;
        }
    }

    fn watch_call(&mut self, count: Count, hash: u32, tally: &mut Tally) {
        let Some(call) = &mut self.call else {
            if matches!(count, Count::Allocations | Count::Releases | Count::Prints) {
                self.call =
                    Some(Call { callee: count, parens: 0, has_literal: false, last_name: 0 });
            }
            return;
        };
        match count {
            Count::Parens => call.parens = call.parens.saturating_add(1),
            Count::ParenEnds if call.parens == 1 => {
                if call.callee == Count::Releases {
                    let (name, depth) = (call.last_name, self.depth);
                    self.released = Some(Released { name, depth, just_seen: false });
                }
                let is_bare = call.callee == Count::Prints && !call.has_literal;
                tally.add(Count::BarePrints, is_bare.into());
                self.call = None;
            }
            _ if call.parens == 0 => self.call = None,
            Count::ParenEnds => call.parens -= 1,
            Count::Strings => call.has_literal = true,
            Count::Stars if call.callee == Count::Allocations && call.parens == 1 => {
                tally.add(Count::AllocationProducts, 1);
            }
            _ if count.is_name() => call.last_name = hash,
            _ => {}
        }
    }
}
