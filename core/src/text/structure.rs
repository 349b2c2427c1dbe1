//! Tallies the structural counts of the token mode. Stored models depend on every rule here.

use crate::lex::{Token, name_hash};
use crate::{Count, Tally};

#[derive(Default)]
pub(super) struct Structure {
    in_string: bool,
    depth: u32,
    /// Whether `watch` has a string, a call or a released name to follow.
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

/// The counts whose tokens `watch` must see even when it is looking for nothing.
static WATCHED: [bool; 64] = table!(64, |id| {
    id == Count::Blocks as usize
        || id == Count::BlockEnds as usize
        || id == Count::Strings as usize
        || id == Count::Allocations as usize
        || id == Count::Releases as usize
        || id == Count::Prints as usize
});

impl Structure {
    /// Tallies a token. False if it is not part of the text.
    #[inline(always)]
    pub(super) fn token(&mut self, token: &Token<'_>, tally: &mut Tally) -> bool {
        let is_watched = WATCHED.get(token.count as usize % 64) == Some(&true);
        if (self.watching || is_watched) && !self.watch(token.count, token.portable_text(), tally) {
            return false;
        }
        tally.increment(token.count);
        true
    }

    #[inline(never)]
    fn watch(&mut self, count: Count, text: &[u8], tally: &mut Tally) -> bool {
        // Formatters split and join adjacent strings, so a run of them is one.
        if count == Count::Strings && self.in_string {
            return false;
        }
        self.in_string = matches!(count, Count::Strings | Count::Conversions);
        if count == Count::Blocks {
            self.depth = self.depth.saturating_add(1);
            tally.raise(Count::Depth, self.depth);
        } else if count == Count::BlockEnds {
            self.depth = self.depth.saturating_sub(1);
        }
        let is_following = self.call.is_some() || self.released.is_some();
        let hash = if is_following && count.is_name() { name_hash(text) } else { 0 };
        self.watch_released(count, hash, tally);
        self.watch_call(count, hash, tally);
        self.watching = self.in_string || self.call.is_some() || self.released.is_some();
        true
    }

    /// A released name is followed to the end of its block, or until it is assigned.
    fn watch_released(&mut self, count: Count, hash: u32, tally: &mut Tally) {
        let Some(released) = &mut self.released else { return };
        let assigned = released.just_seen && count == Count::Assignments;
        if released.just_seen && !assigned {
            tally.increment(Count::ReleasedNames);
        }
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
                if call.callee == Count::Prints && !call.has_literal {
                    tally.increment(Count::BarePrints);
                }
                self.call = None;
            }
            _ if call.parens == 0 => self.call = None,
            Count::ParenEnds => call.parens -= 1,
            Count::Strings => call.has_literal = true,
            Count::Stars if call.callee == Count::Allocations && call.parens == 1 => {
                tally.increment(Count::AllocationProducts);
            }
            _ if count.is_name() => call.last_name = hash,
            _ => {}
        }
    }
}
