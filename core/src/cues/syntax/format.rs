//! Reads the formats of `printf` and `scanf`.

use super::tree::{Syntax, Tree};
use super::types::NodeId;
use super::words::Sym;
use crate::cues::base::behaviour::Effect;
use core::ops::Range;

/// Stands for a macro between two strings, such as `PRIu64`.
const MACRO: u8 = 0xff;

/// One part of a format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Piece {
    /// A character that stands for itself.
    Plain,
    /// A macro, which may hold conversions of its own.
    Unknown,
    Conversion(Conversion),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Conversion {
    /// Its argument among those after the format, unless it takes none.
    pub argument: Option<usize>,
    pub is_text: bool,
    pub is_wide: bool,
    /// The least that `printf` writes, or the most that `scanf` reads.
    pub width: Option<u32>,
    pub precision: Precision,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Precision {
    #[default]
    None,
    Fixed(u32),
    Argument,
}

/// The pieces of a literal. It borrows nothing, so the tree may be used between two of them.
pub(crate) struct Format {
    words: Range<usize>,
    characters: Range<usize>,
    scans: bool,
    /// How many arguments the conversions so far have taken.
    taken: usize,
}

impl Format {
    /// `None` unless the node is a literal, or the translation of one.
    pub(crate) fn of(tree: &Tree<'_>, node: NodeId, scans: bool) -> Option<Self> {
        let mut syntax = tree.uncast(node).syntax;
        if let Syntax::Call { arguments, behaviour, .. } = syntax
            && let Effect::Passes(argument) = behaviour.effect
        {
            syntax = tree.uncast(tree.list(arguments).nth(argument.into())?).syntax;
        }
        let Syntax::Text { start, end } = syntax else { return None };
        Some(Self { words: start as usize..end as usize, characters: 0..0, scans, taken: 0 })
    }

    pub(crate) fn character(&mut self, tree: &Tree<'_>) -> Option<u8> {
        loop {
            if let Some(at) = self.characters.next() {
                return Some(tree.bytes.get(at));
            }
            let word = tree.words.get(self.words.next()?);
            match word.sym {
                Sym::Text => self.characters = word.characters(),
                _ => return Some(MACRO),
            }
        }
    }

    pub(crate) fn next(&mut self, tree: &Tree<'_>) -> Option<Piece> {
        match self.character(tree)? {
            b'%' => self.conversion(tree),
            MACRO => Some(Piece::Unknown),
            0 => None,
            _ => Some(Piece::Plain),
        }
    }

    fn conversion(&mut self, tree: &Tree<'_>) -> Option<Piece> {
        let mut found = Conversion::default();
        let mut position = None;
        let mut is_skipped = false;
        let mut allocates = false;
        let letter = loop {
            match (self.character(tree)?, &mut found.precision) {
                (b'%', _) => return Some(Piece::Plain),
                (digit @ b'0'..=b'9', Precision::Fixed(number)) => *number = append(*number, digit),
                (digit @ b'0'..=b'9', _) => {
                    found.width = Some(append(found.width.unwrap_or(0), digit));
                }
                (b'$', _) => {
                    position = found.width.take().map(|nth| nth.saturating_sub(1) as usize)
                }
                (b'.', precision) => *precision = Precision::Fixed(0),
                (b'*', _) if self.scans => is_skipped = true,
                (b'*', precision) => {
                    self.taken += 1;
                    if *precision != Precision::None {
                        *precision = Precision::Argument;
                    }
                }
                (b'm', _) if self.scans => allocates = true,
                (b'l' | b'w', _) => found.is_wide = true,
                (b'-' | b'+' | b' ' | b'#' | b'\'', _) => {}
                (b'h' | b'L' | b'q' | b'j' | b'z' | b't' | b'I', _) => {}
                (letter, _) => break letter,
            }
        };
        match letter {
            b'[' if self.scans => self.skip_set(tree)?,
            b'm' => is_skipped = true,
            MACRO => {}
            _ if b"diouxXeEfFgGaAcCsSpn".contains(&letter) => {}
            _ => return Some(Piece::Unknown),
        }
        found.is_wide |= letter == b'S';
        found.is_text = matches!(letter, b's' | b'S' | b'[') && !allocates;
        if !is_skipped {
            found.argument = Some(position.unwrap_or(self.taken));
            self.taken += 1;
        }
        Some(Piece::Conversion(found))
    }

    /// A `]` that comes first in a set is one of its members.
    fn skip_set(&mut self, tree: &Tree<'_>) -> Option<()> {
        if self.character(tree)? == b'^' {
            self.character(tree)?;
        }
        while self.character(tree)? != b']' {}
        Some(())
    }
}

fn append(number: u32, digit: u8) -> u32 {
    number.saturating_mul(10).saturating_add((digit & 0xf).into())
}
