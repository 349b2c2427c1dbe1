//! Reading, writing and forgetting places.

use super::machine::Flow;
use super::state::{Content, State};
use super::value::{Buffer, Danger, Form, Origin, Size, Storage, Symbol, Text, Value};
use crate::cues::syntax::tree::{NO_PLACE, Place, PlaceId, PlaceKind};
use crate::cues::syntax::types::{BYTES, Scalar, Type, UNKNOWN_NODE};

/// The origin of a member or an element, of this type, of something from `outer`.
pub(super) fn inner_origin(outer: Origin, ty: Type, is_element: bool) -> Origin {
    match (outer, ty.plain()) {
        (Origin::Constant, _) => outer,
        _ if !ty.is_known() => Origin::Opaque,
        (Origin::Input, _) => outer,
        (Origin::Parameter, Scalar::U8) if is_element => Origin::Input,
        (Origin::Parameter, Scalar::Char | Scalar::Wide | Scalar::Unknown) if is_element => outer,
        _ => Origin::Stored,
    }
}

impl Flow<'_, '_> {
    #[inline]
    pub(super) fn value_in(&self, state: State, id: PlaceId) -> Value {
        match self.states.get(state, id) {
            Content::Value(at) => self.values.get(at),
            content => self.unwritten(state, id, content),
        }
    }

    fn unwritten(&self, state: State, id: PlaceId, content: Content) -> Value {
        let place = self.tree.place(id);
        let (symbol, origin) = match content {
            Content::Initial(symbol) => (symbol, self.first_origin(state, &place, 2)),
            Content::Changed(symbol) => (symbol, Origin::Opaque),
            _ => (id.into(), Origin::Opaque),
        };
        let mut value = match place.ty.is_array() {
            true => Value::pointer(self.buffer_of(id, place.ty), Text::from(origin)),
            false => Value::any(place.ty, origin, place.at),
        };
        value.form = Form::of(symbol);
        value.joined = if symbol as usize >= self.tree.places.len() { symbol } else { 0 };
        value
    }

    /// The origin of what a place holds before the function writes to it.
    fn first_origin(&self, state: State, place: &Place, steps: u8) -> Origin {
        match place.kind {
            PlaceKind::Parameter | PlaceKind::Shadow => Origin::Parameter,
            PlaceKind::Constant => Origin::Constant,
            PlaceKind::Static if place.ty.is_const && place.ty.is_array() => Origin::Constant,
            // A pointer to constant text is seldom changed.
            PlaceKind::Static if place.ty.is_const => Origin::Opaque,
            PlaceKind::Static if place.ty.is_known() => Origin::Stored,
            PlaceKind::Field | PlaceKind::Member | PlaceKind::Element => {
                let outer = match self.states.get(state, place.parent) {
                    Content::Value(at) => self.values.get(at).text.origin,
                    Content::Initial(_) if steps > 0 => {
                        self.first_origin(state, &self.tree.place(place.parent), steps - 1)
                    }
                    _ => Origin::Opaque,
                };
                inner_origin(outer, place.ty, place.kind == PlaceKind::Element)
            }
            _ => Origin::Opaque,
        }
    }

    /// The memory of an object of this type, which may be a place.
    pub(super) fn buffer_of(&self, id: PlaceId, ty: Type) -> Buffer {
        let storage = match self.tree.owner(id).kind {
            PlaceKind::Local | PlaceKind::Parameter => Storage::Stack,
            PlaceKind::Static => Storage::Static,
            _ => Storage::Inner,
        };
        let (size, unit) = match self.tree.size(ty) {
            Some((size, unit)) => (u32::try_from(size).map_or(Size::Unknown, Size::Exact), unit),
            None if ty.is_array() && ty.lengths[0] != UNKNOWN_NODE => {
                (Size::Fixed, ty.element_size().map_or(BYTES, |(_, unit)| unit))
            }
            None => (Size::Unknown, BYTES),
        };
        // A member's declaration is in another file.
        let is_declared_here = self.tree.place(id).kind == PlaceKind::Local;
        Buffer {
            storage,
            size,
            unit,
            at: if is_declared_here { self.tree.place(id).at } else { 0 },
        }
    }

    /// Whether a place may change with no sign of it in the function.
    fn escapes(&self, place: &Place) -> bool {
        (place.escapes && !place.ty.is_array())
            || (place.kind == PlaceKind::Field && self.tree.place(place.parent).escapes)
    }

    #[inline]
    pub(super) fn read(&mut self, id: PlaceId) -> Value {
        let place = self.tree.place(id);
        if self.escapes(&place) {
            self.reads = self.clock;
            return Value::any(place.ty, Origin::Opaque, place.at);
        }
        let value = self.value_in(self.now, id);
        // A test of a released pointer cannot tell that it is released.
        if value.hazard.danger != Danger::Released {
            self.reads = self.reads.max(value.joined);
        }
        value
    }

    #[inline]
    pub(super) fn put(&mut self, id: PlaceId, value: Value) {
        if id != NO_PLACE && !self.is_dead() {
            let at = self.values.push(value);
            self.states.set(self.now, id, Content::Value(at));
        }
    }

    /// Assigns to a place, and returns the value with the symbol that it has there.
    pub(super) fn write(&mut self, id: PlaceId, mut value: Value) -> Value {
        if value.form.symbol == 0 {
            value.form = Form::of(self.fresh(1));
        }
        if id != NO_PLACE {
            self.forget_dependants(id, true);
            self.forget_namesakes(id);
            self.put(id, value);
        }
        value
    }

    /// Forgets what a place holds, and all that is reached through it.
    pub(super) fn forget(&mut self, id: PlaceId) {
        if id == NO_PLACE || self.tree.place(id).kind == PlaceKind::Constant {
            return;
        }
        self.forget_dependants(id, false);
        if self.tree.place(id).ty.is_array() {
            let symbol = self.value_in(self.now, id).form.symbol;
            return self.update(symbol, |alias| alias.text = Text::from(Origin::Opaque));
        }
        let symbol = self.fresh(1);
        self.states.set(self.now, id, Content::Changed(symbol));
    }

    /// If the place now names another object, its members are as yet untouched.
    pub(super) fn forget_dependants(&mut self, id: PlaceId, is_new_object: bool) {
        if !self.tree.place(id).has_dependants {
            return;
        }
        for other in self.places(id.saturating_add(1)) {
            if self.tree.depends(other, id) {
                let symbol = self.fresh(1);
                let content = match self.states.get(self.now, other) {
                    Content::Initial(_) => Content::Initial(symbol),
                    _ if is_new_object => Content::Initial(symbol),
                    _ => Content::Changed(symbol),
                };
                self.states.set(self.now, other, content);
            }
        }
    }

    /// `a->next` may be `b->next`, and `a[i]` may be `a[0]`.
    pub(super) fn forget_namesakes(&mut self, id: PlaceId) {
        let written = self.tree.place(id);
        match written.kind {
            PlaceKind::Member | PlaceKind::Field => self.forget_certainties(|other, place, _| {
                other != id && place.key == written.key && place.parent != NO_PLACE
            }),
            PlaceKind::Element => self.forget_certainties(|other, place, _| {
                let is_apart = place.index == NO_PLACE && written.index == NO_PLACE;
                other != id && place.parent == written.parent && !is_apart
            }),
            _ => {}
        }
    }

    /// Forgets, of the places that are chosen, those that hold one number or a hazard.
    pub(super) fn forget_certainties(&mut self, chosen: impl Fn(PlaceId, &Place, &Value) -> bool) {
        let mut next = self.places(1).start;
        while let Some(id) = self.find_cell(next, |content| match content {
            Content::Value(at) => self.values.all().get(at).is_some_and(Value::is_certainty),
            _ => false,
        }) {
            if chosen(id, &self.tree.place(id), &self.value_in(self.now, id)) {
                self.forget(id);
            }
            next = id.saturating_add(1);
        }
    }

    /// The first place from `first` on whose content is wanted.
    #[inline(always)]
    fn find_cell(&self, first: PlaceId, is_wanted: impl Fn(Content) -> bool) -> Option<PlaceId> {
        let row = self.states.row(self.now).get(first.into()..)?;
        Some(first + row.iter().position(|cell| is_wanted(cell.content()))? as PlaceId)
    }

    pub(super) fn forget_all(&mut self) {
        for id in self.places(1) {
            if self.tree.place(id).kind != PlaceKind::Constant {
                let symbol = self.fresh(1);
                self.states.set(self.now, id, Content::Changed(symbol));
            }
        }
    }

    /// Changes every value that has this symbol.
    pub(super) fn update(&mut self, symbol: Symbol, change: impl Fn(&mut Value)) {
        self.update_related(symbol, false, &change);
    }

    /// With `derived`, those that it is a part or the guard of are changed too.
    pub(super) fn update_related(
        &mut self,
        symbol: Symbol,
        derived: bool,
        change: &dyn Fn(&mut Value),
    ) {
        if symbol == 0 || self.is_dead() {
            return;
        }
        let mut next = self.places(1).start;
        while let Some(id) = self.find_cell(next, |content| match content {
            Content::Value(at) => self.values.all().get(at).is_some_and(|value| {
                let is_derived = value.parts.contains(&symbol) | (value.hazard.guard == symbol);
                (value.form.symbol == symbol) | (derived & is_derived)
            }),
            Content::Initial(own) | Content::Changed(own) => own == symbol,
            Content::Unset => false,
        }) {
            let old = self.value_in(self.now, id);
            let mut new = old;
            change(&mut new);
            if new != old {
                self.put(id, new);
            }
            next = id.saturating_add(1);
        }
    }
}
