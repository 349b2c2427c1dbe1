//! Operations on numbers. They are followed as in mathematics, with a note where C would wrap.

use super::value::{Bound, Form, Origin, Range, Text, Value, Wrap};
use crate::cues::syntax::folding::{calculate, convert};
use crate::cues::syntax::types::{BYTES, Type};
use crate::cues::syntax::words::Op;

/// `size_t` may have 32 bits.
const MAX_SIZE: i64 = u32::MAX as i64;
/// What a unit is taken to hold at most, for whether a count of them can wrap.
const LARGE_UNIT: i64 = 256;

pub(super) fn operate(op: Op, a: &Value, b: &Value, at: u32) -> Value {
    if let Some(number) = a.exact().zip(b.exact()).and_then(|(a, b)| calculate(op, a, b)) {
        return Value::number(number, at);
    }
    let mut result = match (op, b.exact()) {
        _ if a.has_buffer() || b.has_buffer() => Value::UNKNOWN,
        (Op::Mul, _) => multiply(a, b),
        (Op::Shl, Some(shift @ 0..32)) => multiply(a, &Value::number(1 << shift, at)),
        _ if a.unit != b.unit => mixed(a, b),
        (Op::Add, _) => add(a, b),
        (Op::Sub, Some(number)) => add(a, &Value::number(number.saturating_neg(), at)),
        (Op::Div, Some(divisor @ 1..)) => divide(a, divisor),
        (Op::Shr, Some(shift @ 0..63)) => divide(a, 1 << shift),
        (Op::Rem, Some(divisor @ 1..)) => cut(a, divisor - 1, a.range.lo < 0),
        (Op::BitAnd, Some(mask @ 0..)) => cut(a, mask, false),
        (Op::BitOr, _) if a.range.lo >= 0 && b.range.lo >= 0 && a.origin == b.origin => {
            let sum = Value { wrap: Wrap::None, form: Form::NONE, ..add(a, b) };
            Value { range: Range { lo: 0, ..sum.range }, parts: parts(a, b), ..sum }
        }
        _ => Value { wrap: Wrap::None, ..mixed(a, b) },
    };
    result.joined = a.joined.max(b.joined);
    if result.wrap != Wrap::None && a.wrap == Wrap::None && b.wrap == Wrap::None {
        result.at = at;
    }
    result
}

/// The two symbols that a result is most worth tracing to.
fn parts(a: &Value, b: &Value) -> [u32; 2] {
    let traced = |value: &Value| match value.origin {
        Origin::Constant => [0; 3],
        _ => [value.form.symbol, value.parts[0], value.parts[1]],
    };
    let ([a0, a1, a2], [b0, b1, b2]) = (traced(a), traced(b));
    let mut symbols = [a0, b0, a1, b1, a2, b2].into_iter().filter(|&symbol| symbol != 0);
    [symbols.next().unwrap_or(0), symbols.next().unwrap_or(0)]
}

/// A result whose range is not followed.
fn mixed(a: &Value, b: &Value) -> Value {
    let wider = if a.origin >= b.origin { a } else { b };
    let wrapped = if a.wrap == Wrap::None { b } else { a };
    Value {
        origin: wider.origin,
        at: if wrapped.wrap == Wrap::None { wider.at } else { wrapped.at },
        wrap: wrapped.wrap,
        parts: parts(a, b),
        // It may be a pointer of an unknown type.
        text: Text { min: 0, examined: true, ..a.text },
        ..Value::UNKNOWN
    }
}

fn both(a: Bound, b: Bound) -> Bound {
    if a == Bound::Open && b == Bound::Open { a } else { Bound::Checked }
}

fn add(a: &Value, b: &Value) -> Value {
    let (a, b) = if a.range.exact().is_some() { (b, a) } else { (a, b) };
    let range = a.range.plus(b.range);
    let mut sum = match b.range.exact() {
        Some(number) => Value {
            range,
            nonzero: false,
            form: a.form.plus(number),
            limit: a.limit.plus(number),
            ..*a
        },
        None => {
            let is_peer = a.origin == b.origin;
            let high = if is_peer { both(a.high, b.high) } else { Bound::Checked };
            Value { range, high, low: both(a.low, b.low), unit: a.unit, ..mixed(a, b) }
        }
    };
    let can_wrap = |term: &Value, other: &Value| {
        term.is_unchecked(Origin::Input)
            && !term.is_length()
            && term.range.hi >= MAX_SIZE
            && other.range.hi > 0
    };
    if sum.wrap == Wrap::None && (can_wrap(a, b) || can_wrap(b, a)) {
        sum.wrap = Wrap::Sum;
    }
    sum
}

fn multiply(a: &Value, b: &Value) -> Value {
    if a.unit != BYTES && b.unit != BYTES {
        return Value::UNKNOWN;
    }
    let (a, b) = if a.range.exact().is_some() { (b, a) } else { (a, b) };
    let range = a.range.times(b.range);
    let unit = a.unit.max(b.unit);
    let mut product = match b.range.exact() {
        Some(number @ 1..) => {
            Value { range, unit, form: a.form.times(number), limit: a.limit.times(number), ..*a }
        }
        _ => Value { range, unit, ..mixed(a, b) },
    };
    let greatest = range.hi.saturating_mul(if unit == BYTES { 1 } else { LARGE_UNIT });
    // A length is of something that fits in memory, and is seldom multiplied by much.
    let is_free = |factor: &&Value| {
        factor.is_unchecked(Origin::Stored)
            && !factor.is_length()
            && factor.range.hi > u16::MAX.into()
    };
    let origin = [a, b].into_iter().filter(is_free).map(|factor| factor.origin).max();
    if let Some(origin) = origin
        && greatest > MAX_SIZE
        && b.exact() != Some(1)
    {
        product.wrap = Wrap::Product(origin);
    }
    product
}

fn divide(value: &Value, divisor: i64) -> Value {
    let end = |end: i64| match end {
        i64::MIN | i64::MAX => end,
        _ => end.checked_div(divisor).unwrap_or(end),
    };
    // A shift rounds down, and a division towards zero.
    let lo = end(value.range.lo).saturating_sub((value.range.lo < 0).into());
    let range = Range { lo, hi: end(value.range.hi) };
    let high = if value.range.hi > u16::MAX.into() { Bound::Checked } else { value.high };
    Value { range, high, wrap: Wrap::None, ..mixed(value, &Value::number(divisor, 0)) }
}

/// Keeps a number's low part, which is at most `top`.
fn cut(value: &Value, top: i64, keeps_sign: bool) -> Value {
    let hi = if value.range.lo >= 0 { value.range.hi.min(top) } else { top };
    let is_free = value.is_unchecked(Origin::Input);
    Value {
        range: Range { lo: if keeps_sign { -top } else { 0 }, hi },
        high: if is_free { Bound::Open } else { Bound::Checked },
        wrap: Wrap::None,
        ..mixed(value, &Value::number(top, 0))
    }
}

/// What a value of the type `from` is once it is cast or assigned to the type `to`.
pub(super) fn converted(mut value: Value, from: Type, to: Type, at: u32) -> Value {
    let Some(bits) = to.plain().bits() else {
        if to.is_float() && !value.is_zero() {
            return Value { joined: value.joined, ..Value::UNKNOWN };
        }
        if !to.is_known() && value.range.lo < 0 && !value.has_buffer() {
            // The type may be unsigned.
            value.low = Bound::Checked;
        }
        return value;
    };
    if value.has_buffer() || from.is_float() {
        return Value::any(to, Origin::Opaque, at);
    }
    let limits = Range::of(to);
    if let Some(number) = value.exact() {
        return match convert(number, to) {
            Some(converted) if converted == number => value,
            Some(converted) => Value::number(converted, at),
            None => Value { nonzero: bits >= 32, ..Value::any(to, Origin::Opaque, at) },
        };
    }
    if value.range.meet(limits) == Some(value.range) {
        return value;
    }
    let is_cut = from.plain().bits().is_some_and(|from| from > bits);
    let loses_bits = value.is_unchecked(Origin::Parameter) && value.range.hi > limits.hi;
    if bits >= 32 {
        // A negative number stays so, to be seen if it is used as a size.
        if value.range.lo == i64::MIN && value.low == Bound::Checked {
            value.range.lo = limits.lo;
        }
        value.range.hi = value.range.hi.min(limits.hi).max(value.range.lo);
        return value;
    }
    let high = if value.high == Bound::Open { Bound::Open } else { Bound::Checked };
    let wrap = if is_cut && loses_bits && bits == 16 { Wrap::Narrowed } else { Wrap::None };
    Value { range: limits, high, wrap, at, ..mixed(&value, &Value::number(0, at)) }
}
