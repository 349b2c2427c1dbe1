//! Where paths meet.

use super::machine::Flow;
use super::state::{Content, State};
use super::value::{
    Bound, Buffer, Danger, Form, Hazard, Origin, Range, Size, Symbol, Text, Time, Value, Wrap,
};
use crate::cues::syntax::tree::PlaceId;

/// A value whose signs tell two paths apart: its symbol once they have met, and its signs on each.
type Guard = (Symbol, [u8; 2]);

impl Flow<'_, '_> {
    /// Makes another state part of the current one.
    pub(super) fn absorb(&mut self, other: State) {
        self.now = self.join(self.now, other);
    }

    /// Uses up both states.
    pub(super) fn join(&mut self, first: State, second: State) -> State {
        if first == State::DEAD || second == State::DEAD {
            return if first == State::DEAD { second } else { first };
        }
        let mut next = self.places(1).start;
        let time = self.fresh(self.tree.places.len() as u32);
        let guard = self.last_release.and_then(|_| self.guard([first, second], time));
        while let Some(id) = self.next_difference([first, second], next) {
            let content = self.join_place([first, second], id, time, guard);
            self.states.set(first, id, content);
            next = id.saturating_add(1);
        }
        let doubt = self.states.doubt(first).max(self.states.doubt(second));
        self.states.set_doubt(first, doubt);
        let is_unsure = self.states.is_unsure(first) && self.states.is_unsure(second);
        self.states.set_unsure(first, is_unsure);
        self.states.discard(second);
        first
    }

    fn next_difference(&self, states: [State; 2], from: PlaceId) -> Option<PlaceId> {
        let [first, second] = states.map(|state| self.states.row(state).get(from.into()..));
        let found = first?.iter().zip(second?).position(|(first, second)| first != second)?;
        Some(from + found as PlaceId)
    }

    fn guard(&self, states: [State; 2], time: Time) -> Option<Guard> {
        let mut next = 1;
        loop {
            let id = self.next_difference(states, next)?;
            if let [Content::Value(a), Content::Value(b)] = states.map(|s| self.states.get(s, id)) {
                let [a, b] = [a, b].map(|at| self.values.get(at));
                if a.signs() & b.signs() == 0 {
                    let form = merged_form(&a, &b, time + Symbol::from(id));
                    return Some((form.symbol, [a.signs(), b.signs()]));
                }
            }
            next = id.checked_add(1)?;
        }
    }

    fn join_place(
        &mut self,
        states: [State; 2],
        id: PlaceId,
        time: Time,
        guard: Option<Guard>,
    ) -> Content {
        let symbol = time + Symbol::from(id);
        match states.map(|state| self.states.get(state, id)) {
            [Content::Unset, content] | [content, Content::Unset] => return content,
            [Content::Initial(_), Content::Initial(_)] => return Content::Initial(symbol),
            [Content::Value(_), _] | [_, Content::Value(_)] => {}
            _ => return Content::Changed(symbol),
        }
        let [a, b] = states.map(|state| {
            let mut value = self.value_in(state, id);
            if self.states.is_unsure(state) || value.hazard.since <= self.states.doubt(state) {
                value.hazard = Hazard::NONE;
            }
            value
        });
        let mut merged = merge(&a, &b, symbol);
        merged.joined = time;
        merged.hazard = merge_hazards([&a, &b], time, guard);
        Content::Value(self.values.push(merged))
    }
}

fn merged_form(a: &Value, b: &Value, fresh: Symbol) -> Form {
    match (a.has_buffer(), b.has_buffer()) {
        _ if a.form == b.form => a.form,
        (true, _) if b.is_zero() => a.form,
        (_, true) if a.is_zero() => b.form,
        _ if a.form.symbol == b.form.symbol => Form { scale: 0, shift: 0, ..a.form },
        _ => Form::of(fresh),
    }
}

/// What is known of a value that is one of two. Its hazard is left to the caller.
pub(super) fn merge(a: &Value, b: &Value, fresh: Symbol) -> Value {
    let form = merged_form(a, b, fresh);
    let nonzero = (a.signs() | b.signs()) & 0b010 == 0;
    if a.has_buffer() && b.is_zero() {
        return Value { nonzero, form, ..*a };
    }
    if b.has_buffer() && a.is_zero() {
        return Value { nonzero, form, ..*b };
    }
    let is_same = a.form.symbol == b.form.symbol;
    let text = merge_texts(a.text, b.text, is_same);
    if a.buffer != b.buffer || a.unit != b.unit {
        let storage = if a.buffer.storage == b.buffer.storage { a.buffer } else { Buffer::UNKNOWN };
        let buffer = Buffer { size: Size::Unknown, ..storage };
        return Value { nonzero, form, text, buffer, ..Value::UNKNOWN };
    }
    let wider = if a.origin >= b.origin { a } else { b };
    let wrap = match (a.wrap, b.wrap) {
        (Wrap::None, _) | (_, Wrap::None) if is_same => Wrap::None,
        _ => wider.wrap,
    };
    let lows = [a, b].map(|value| (value.range.negated().hi, value.low));
    let highs = [a, b].map(|value| (value.range.hi, value.high));
    let own_ends = if a.origin >= b.origin { 0 } else { 1 };
    let own = |ends: [(i64, Bound); 2], bound| match bound {
        // The open end must be the untrusted value's own.
        Bound::Open if ends.get(own_ends).is_some_and(|end| end.1 != Bound::Open) => Bound::Checked,
        bound => bound,
    };
    Value {
        range: a.range.hull(b.range),
        low: own(lows, merge_bounds(lows, is_same, -1)),
        high: own(highs, merge_bounds(highs, is_same, 1)),
        nonzero,
        wrap,
        form,
        limit: if a.limit == b.limit { a.limit } else { Form::NONE },
        text,
        ..*wider
    }
}

/// The bound of the greater of two ends. A value that one path limits was tested on both, unless
/// the test was only for an end at or under `trivial`.
fn merge_bounds([a, b]: [(i64, Bound); 2], is_same: bool, trivial: i64) -> Bound {
    let (outer, inner) = if a.0 >= b.0 { (a, b) } else { (b, a) };
    match (outer.1, inner.1) {
        (first, second) if first == second && outer.0 == inner.0 => first,
        (Bound::Open | Bound::Runaway, Bound::Open | Bound::Runaway) => outer.1,
        (Bound::Open, Bound::Stated) if !is_same || inner.0 <= trivial => Bound::Open,
        _ => Bound::Checked,
    }
}

fn merge_texts(a: Text, b: Text, is_same: bool) -> Text {
    let ends = [a, b].map(|text| (i64::from(text.max), text.high));
    let origin = a.origin.max(b.origin);
    Text {
        min: a.min.min(b.min),
        max: a.max.max(b.max),
        high: merge_bounds(ends, is_same && a.origin.min(b.origin) > Origin::Constant, 1),
        origin,
        measured: a.measured || b.measured,
        examined: a.examined || b.examined,
    }
}

fn merge_hazards(values: [&Value; 2], time: Time, guard: Option<Guard>) -> Hazard {
    let [a, b] = values;
    if a.hazard.danger == b.hazard.danger {
        return if a.hazard.since <= b.hazard.since { a.hazard } else { b.hazard };
    }
    let rank = |value: &Value| match value.hazard.danger {
        Danger::None | Danger::Used => 0,
        Danger::Untested => 1,
        Danger::Null => 2,
        Danger::Released => 3,
    };
    let is_first = rank(a) > rank(b);
    let (hazard, other) = if is_first { (a.hazard, b) } else { (b.hazard, a) };
    match hazard.danger {
        Danger::None | Danger::Used => Hazard::NONE,
        Danger::Untested if a.form.symbol == b.form.symbol => Hazard::NONE,
        // Releasing null does nothing, so a release that null skips is as good as certain.
        Danger::Released if other.range == Range::exactly(0) && !other.has_buffer() => hazard,
        _ => {
            let is_guarded = hazard.danger == Danger::Released && hazard.since == Hazard::CERTAIN;
            let (guard, [first, second]) = guard.filter(|_| is_guarded).unwrap_or_default();
            let signs = if is_first { first } else { second };
            Hazard { since: hazard.since.min(time), guard, signs, ..hazard }
        }
    }
}
