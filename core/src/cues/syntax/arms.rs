//! Chooses one arm of each `#if`, so that the parser sees plain C however the arms cut it.
//!
//! A function is analysed again, with other choices, until each arm has been seen. Within one
//! round a condition keeps the truth that it was first given.

use super::lexing::Source;
use super::words::{Sym, Word};
use crate::lex::kept::Conditional;
use core::ops::Range;

/// Conditionals that nest deeper are left out.
const MAX_NESTING: u32 = 12;

#[derive(Default)]
struct Round {
    assumed: heapless::Vec<(u32, bool), 24, u8>,
    saw_new_arm: bool,
}

impl Round {
    /// Whether the arm's condition is already true or false.
    fn truth(&self, arm: Word) -> Option<bool> {
        if arm.has(Word::DEAD) || arm.sym == Sym::Arm(Conditional::Else) {
            return Some(!arm.has(Word::DEAD));
        }
        let (_, truth) = self.assumed.iter().find(|(condition, _)| *condition == arm.hash())?;
        Some(*truth != arm.has(Word::NEGATED))
    }

    fn assume(&mut self, arm: Word, truth: bool) {
        if self.truth(arm).is_none() {
            // Past its capacity a condition is free each time.
            let _ = self.assumed.push((arm.hash(), truth != arm.has(Word::NEGATED)));
        }
    }
}

fn is_unseen(word: &Word) -> bool {
    matches!(word.sym, Sym::Arm(arm) if arm != Conditional::End) && !word.has(Word::SEEN)
}

impl Source<'_> {
    /// The words of the next round, or `None` if it would see nothing new.
    pub(crate) fn next_round(&mut self, is_first: bool) -> Option<Range<usize>> {
        self.words.truncate(self.len);
        if !self.has_arms {
            return is_first.then_some(0..self.len);
        }
        if !is_first && !self.words.all().iter().any(is_unseen) {
            return None;
        }
        let mut round = Round::default();
        self.copy_chosen(0..self.len, 0, &mut round);
        (is_first || round.saw_new_arm).then_some(self.len..self.words.len())
    }

    fn copy_chosen(&mut self, range: Range<usize>, nesting: u32, round: &mut Round) {
        let mut at = range.start;
        while at < range.end {
            let word = self.words.get(at);
            match word.sym {
                Sym::Arm(Conditional::End) => {}
                Sym::Arm(conditional) => {
                    // An `#else` with no `#if` is an alternative to the function's own head.
                    if conditional == Conditional::If
                        && nesting < MAX_NESTING
                        && let Some(arm) = self.choose(at, round)
                    {
                        let start = self.words.len();
                        self.copy_chosen(arm + 1..self.arm_end(arm), nesting + 1, round);
                        for copy in self.words.all_mut().iter_mut().skip(start) {
                            copy.flags |= word.flags & Word::CONFIGURED;
                        }
                    }
                    at = self.arms(at).last().map_or(at, |last| self.arm_end(last));
                }
                _ => _ = self.words.push(word),
            }
            at += 1;
        }
    }

    /// Takes the first possible arm that holds something unseen, or else the first possible one.
    fn choose(&mut self, first: usize, round: &mut Round) -> Option<usize> {
        let mut chosen = None;
        for arm in self.arms(first) {
            let truth = round.truth(self.words.get(arm));
            if truth == Some(false) {
                continue;
            }
            let is_new = self.words.slice(arm..self.arm_end(arm)).iter().any(is_unseen);
            if is_new || chosen.is_none() {
                chosen = Some(arm);
            }
            if is_new || truth == Some(true) {
                break;
            }
        }
        let chosen = chosen?;
        for arm in self.arms(first).take_while(|&arm| arm <= chosen) {
            round.assume(self.words.get(arm), arm == chosen);
        }
        round.saw_new_arm |= is_unseen(&self.words.get(chosen));
        self.words.edit(chosen, |word| word.flags |= Word::SEEN);
        Some(chosen)
    }

    /// The positions of this arm and of its alternatives.
    fn arms(&self, first: usize) -> impl Iterator<Item = usize> {
        core::iter::successors(Some(first), |&arm| {
            let end = self.arm_end(arm);
            (end < self.len && self.words.get(end).sym != Sym::Arm(Conditional::End)).then_some(end)
        })
    }

    fn arm_end(&self, arm: usize) -> usize {
        let mut nesting = 0usize;
        for (at, word) in (arm + 1..).zip(self.words.slice(arm + 1..self.len)) {
            match word.sym {
                Sym::Arm(Conditional::If) => nesting += 1,
                Sym::Arm(_) if nesting == 0 => return at,
                Sym::Arm(Conditional::End) => nesting -= 1,
                _ => {}
            }
        }
        self.len
    }
}
