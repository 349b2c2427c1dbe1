//! `printf`, `scanf` and their families.

use super::calls::Call;
use super::event::Event;
use super::machine::Flow;
use super::strings::{bounded_string, concatenated, limited};
use super::value::{Bound, Origin, Text, Value};
use crate::cues::base::behaviour::{Argument, Effect};
use crate::cues::syntax::format::{Conversion, Format, Piece, Precision};
use crate::cues::syntax::types::{BYTES, WIDE_CHARACTERS};

/// What a number prints as, short of a huge width or a huge `%f`.
const NUMBER: Text = Text { min: 1, max: 24, high: Bound::Checked, ..Text::from(Origin::Constant) };
const UNKNOWN: Text = Text { high: Bound::Checked, ..Text::from(Origin::Opaque) };

impl Flow<'_, '_> {
    pub(super) fn print(&mut self, effect: Effect, call: Call) -> Value {
        let Effect::Prints { format: position, buffered, listed, wide } = effect else {
            return Value::UNKNOWN;
        };
        let format = self.argument(call, position);
        let first = usize::from(position) + 1;
        let is_unbounded = buffered && position == 1;
        let to = self.argument(call, 0u8);
        // Some project's function of the same name may take its format first.
        if call.count < first
            || (position > 0
                && Format::of(self.tree, self.argument_node(call, 0u8), false).is_some())
        {
            return Value::UNKNOWN;
        }
        self.note_format(&format, listed && !is_unbounded);
        let text = match Format::of(self.tree, self.argument_node(call, position), false) {
            Some(pieces) if !listed => self.print_pieces(call, pieces, first, is_unbounded),
            Some(_) => UNKNOWN,
            None => {
                let has_arguments = listed || call.count > first;
                self.tell(Event::Format { format: &format, has_arguments }, call.at);
                if is_unbounded && listed {
                    self.copy_whole(&to, &format, bounded_string(&format), 0, call.at);
                }
                Text { origin: format.text.origin.max(Origin::Opaque), ..UNKNOWN }
            }
        };
        if is_unbounded {
            self.pointer_argument(call, 0);
            let least = Text { high: Bound::Checked, ..text };
            self.copy_whole(&to, &Value::UNKNOWN, least, 0, call.at);
            self.overwrite(call, 0u8, text);
        } else if buffered {
            let mut size = self.length_argument(call, 0, 1);
            size.unit = size.unit.max(if wide { WIDE_CHARACTERS } else { BYTES });
            self.reach(call, 0, &size);
            self.overwrite(call, 0u8, limited(text, &size));
        }
        Value::UNKNOWN
    }

    /// The text that a literal format gives.
    fn print_pieces(
        &mut self,
        call: Call,
        mut format: Format,
        first: usize,
        is_unbounded: bool,
    ) -> Text {
        let to = self.argument(call, 0u8);
        let mut text = Text::literal(0);
        while let Some(piece) = format.next(self.tree) {
            let conversion = match piece {
                Piece::Plain => {
                    text = concatenated(text, Text::literal(1));
                    continue;
                }
                Piece::Unknown => return concatenated(text, UNKNOWN),
                Piece::Conversion(conversion) => conversion,
            };
            let position = conversion.argument.map(|argument| first.saturating_add(argument));
            if position.is_some_and(|position| position >= call.count) {
                self.check_arguments(call);
                return concatenated(text, UNKNOWN);
            }
            let mut piece = NUMBER;
            if let Some(position) = position.filter(|_| conversion.is_text) {
                let source = self.argument(call, position);
                self.note_use_if_present(&source);
                self.tell_of(&source, |source| Event::Handover(source), call.at);
                piece = printed(&source, conversion);
                if is_unbounded {
                    self.copy_whole(&to, &source, piece, text.min, call.at);
                }
            }
            piece.min = piece.min.max(conversion.width.unwrap_or(0));
            piece.max = piece.max.max(piece.min);
            text = concatenated(text, piece);
        }
        text
    }

    /// Tells of a missing argument, unless a macro may stand for several.
    fn check_arguments(&mut self, call: Call) {
        use crate::cues::syntax::tree::{PlaceKind, Syntax};
        let may_be_many = |position| {
            let node = self.tree.node(self.argument_node(call, position));
            match node.syntax {
                Syntax::Call { behaviour, .. } => {
                    matches!(behaviour.effect, Effect::Macro | Effect::Unknown)
                }
                Syntax::Variable => {
                    matches!(
                        self.tree.place(node.place).kind,
                        PlaceKind::Constant | PlaceKind::Undeclared
                    )
                }
                syntax => matches!(syntax, Syntax::Garbled | Syntax::Unknown),
            }
        };
        if !(0..call.count).any(may_be_many) {
            self.tell(Event::MissingArgument, call.at);
        }
    }

    pub(super) fn scan(&mut self, call: Call, position: Argument, from_text: bool) -> Value {
        let source = match from_text {
            true => self.pointer_argument(call, 0),
            false => Value { at: call.at, text: Text::from(Origin::Input), ..Value::UNKNOWN },
        };
        let whole = Text { min: 0, ..bounded_string(&source) };
        let origin = if whole.origin > Origin::Opaque { Origin::Input } else { Origin::Opaque };
        let first = usize::from(position) + 1;
        let mut format = Format::of(self.tree, self.argument_node(call, position), true);
        for position in first..call.count {
            self.overwrite(call, position, UNKNOWN);
        }
        while let Some(piece) = format.as_mut().and_then(|format| format.next(self.tree)) {
            let Piece::Conversion(Conversion { argument: Some(argument), is_text, width, .. }) =
                piece
            else {
                if piece == Piece::Unknown {
                    break;
                }
                continue;
            };
            let position = first.saturating_add(argument);
            let to = self.argument(call, position);
            let mut text = Text { origin, examined: true, ..whole };
            if let Some(width) = width.filter(|&width| width < text.max) {
                text = Text { max: width, high: Bound::Open, ..text };
            }
            if is_text {
                let copied = if whole.origin > Origin::Opaque { text } else { whole };
                let from = Value { form: Value::UNKNOWN.form, ..source };
                self.copy_whole(&to, &from, copied, 0, call.at);
            }
            self.overwrite(call, position, text);
        }
        Value::UNKNOWN
    }
}

/// What `%s` makes of a string.
fn printed(source: &Value, conversion: Conversion) -> Text {
    let text = bounded_string(source);
    match conversion.precision {
        Precision::None => text,
        Precision::Fixed(most) => limited(text, &Value::number(i64::from(most) + 1, 0)),
        Precision::Argument => Text { min: 0, high: Bound::Checked, ..text },
    }
}
