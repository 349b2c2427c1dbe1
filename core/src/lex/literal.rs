//! String and character literals. Their text is prose, so only the opening quote and the format
//! conversions become tokens.

use super::{Kind, Lexer, Mode, Symbol, TokenSink};
use crate::Count;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Literal {
    String,
    StringEscape,
    Conversion,
    Character,
    CharacterEscape,
    /// Between `R"` and `(`. The lexer's text collects the closing sequence.
    RawDelimiter,
    /// How many bytes of the closing sequence have just been seen.
    Raw(u8),
}

/// The standard's limit for a raw string's delimiter.
const MAX_DELIMITER: usize = 16;

impl Literal {
    /// The literal that `quote` opens, if `word` is an encoding prefix.
    pub(super) fn after_prefix(word: &[u8], quote: u8) -> Option<Self> {
        let rest = match word {
            [b'u', b'8', rest @ ..] | [b'L' | b'u' | b'U', rest @ ..] | rest => rest,
        };
        match (rest, quote) {
            ([], b'"') => Some(Self::String),
            ([], b'\'') => Some(Self::Character),
            ([b'R'], b'"') => Some(Self::RawDelimiter),
            _ => None,
        }
    }
}

impl Lexer {
    pub(super) fn open_literal(&mut self, literal: Literal, end: usize, sink: &mut impl TokenSink) {
        let (quote, symbol) = match literal {
            Literal::Character => (b'\'', Symbol(Kind::Character, Count::Characters)),
            _ => (b'"', Symbol(Kind::String, Count::Strings)),
        };
        self.mode = Mode::Code;
        self.restart_text(quote);
        self.emit(symbol, end, sink);
        self.restart_text(b')');
        self.mode = Mode::Literal(literal);
    }

    /// False if `byte` is not part of the literal: an unclosed quote ends with its line.
    pub(super) fn continue_literal(
        &mut self,
        literal: Literal,
        byte: u8,
        end: usize,
        sink: &mut impl TokenSink,
    ) -> bool {
        let next = match (literal, byte) {
            (Literal::Raw(seen), _) if self.text.get(usize::from(seen)) == Some(&byte) => {
                (byte != b'"').then_some(Literal::Raw(seen + 1))
            }
            (Literal::Raw(_), _) => Some(Literal::Raw(u8::from(byte == b')'))),
            (_, b'\n') => {
                sink.literal_end(end.wrapping_sub(1));
                return false;
            }
            (Literal::RawDelimiter, b'(') => {
                self.keep(b'"');
                Some(Literal::Raw(0))
            }
            (Literal::RawDelimiter, _) if byte != b'"' && self.text.len() <= MAX_DELIMITER => {
                self.keep(byte);
                Some(Literal::RawDelimiter)
            }
            (Literal::StringEscape, _) | (Literal::Conversion, b'%') => Some(Literal::String),
            (Literal::Character, b'\'') => None,
            (Literal::Character, b'\\') => Some(Literal::CharacterEscape),
            (Literal::Character | Literal::CharacterEscape, _) => Some(Literal::Character),
            (Literal::Conversion, b'0'..=b'9' | b'.' | b'*' | b'-' | b'+' | b'#' | b'$')
            | (Literal::Conversion, b'l' | b'h' | b'z' | b'j' | b't' | b'L') => {
                self.keep(byte);
                Some(Literal::Conversion)
            }
            (Literal::Conversion, b'a'..=b'z' | b'A'..=b'Z' | b'[') => {
                self.keep(byte);
                self.emit(Symbol(Kind::Conversion, Count::Conversions), end, sink);
                Some(Literal::String)
            }
            (_, b'"') => None,
            (_, b'\\') => Some(Literal::StringEscape),
            (_, b'%') => {
                self.began = self.place(end.wrapping_sub(1));
                self.restart_text(b'%');
                Some(Literal::Conversion)
            }
            _ => Some(Literal::String),
        };
        if next.is_none() {
            sink.literal_end(end);
        }
        self.mode = next.map_or(Mode::Code, Mode::Literal);
        true
    }

    fn restart_text(&mut self, first: u8) {
        self.text.clear();
        self.keep(first);
    }
}
