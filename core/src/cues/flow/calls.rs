//! Calls: of functions whose effect is known, and of the rest.

use super::event::Event;
use super::machine::Flow;
use super::value::{Bound, Danger, Form, Hazard, Origin, Range, Storage, Text, Value};
use crate::cues::base::behaviour::{Argument, Effect, Ending};
use crate::cues::base::facts::Usage;
use crate::cues::base::library::library_function;
use crate::cues::syntax::tree::{NO_PLACE, Node, PlaceKind, Syntax};
use crate::cues::syntax::types::{NO_NODE, NodeId, Scalar, Type, UNKNOWN_NODE};

/// A call whose arguments have been evaluated.
#[derive(Clone, Copy)]
pub(super) struct Call {
    callee: NodeId,
    first: NodeId,
    /// Where its arguments start in the stack of them.
    start: usize,
    pub count: usize,
    pub at: u32,
}

impl Flow<'_, '_> {
    pub(super) fn call(&mut self, node: &Node) -> Value {
        let Syntax::Call { callee, arguments, behaviour } = node.syntax else {
            return Value::UNKNOWN;
        };
        let value = match behaviour.effect {
            Effect::Unknown | Effect::Macro => {
                self.unknown_call(callee, arguments, behaviour.effect == Effect::Macro, node.at)
            }
            Effect::Asserts => {
                let failed = self.test_as(true, arguments);
                self.states.discard(failed);
                Value::UNKNOWN
            }
            effect => {
                let start = self.arguments.len();
                let tree = self.tree;
                for argument in tree.list(arguments) {
                    let value = self.evaluate(argument);
                    self.arguments.push(value);
                }
                let count = self.arguments.len() - start;
                let call = Call { callee, first: arguments, start, count, at: node.at };
                self.allow_for_side_effects(call, effect);
                let value = self.apply(effect, call);
                self.arguments.truncate(start);
                value
            }
        };
        if behaviour.ending == Ending::Never {
            self.summary.may_not_return = true;
            self.end_path();
        }
        value
    }

    /// A function with a known effect may still write through its other arguments, and one that is
    /// not a library's may change anything that it can reach.
    fn allow_for_side_effects(&mut self, call: Call, effect: Effect) {
        let Syntax::Function(name) = self.tree.node(call.callee).syntax else { return };
        if matches!(effect, Effect::Measures(_) | Effect::Reads(_) | Effect::Compares) {
            return;
        }
        let tree = self.tree;
        let is_own = library_function(name).is_none();
        for (position, argument) in tree.list(call.first).enumerate() {
            let is_spared = !is_own
                || matches!(
                    effect,
                    Effect::Prints { .. } | Effect::Releases(_) | Effect::Clears(_)
                );
            match tree.uncast(argument).syntax {
                Syntax::Address(target) => self.forget(tree.node(target).place),
                _ if is_spared => {}
                _ => self.lend(argument, &self.argument(call, position), true),
            }
        }
        if is_own {
            self.forget_after_call(false);
        }
    }

    pub(super) fn argument(&self, call: Call, position: impl Into<usize>) -> Value {
        let position = position.into();
        if position < call.count {
            self.arguments.get(call.start + position)
        } else {
            Value::UNKNOWN
        }
    }

    pub(super) fn argument_node(&self, call: Call, position: impl Into<usize>) -> NodeId {
        self.tree.list(call.first).nth(position.into()).unwrap_or(UNKNOWN_NODE)
    }

    /// An argument that the callee reads or writes through.
    pub(super) fn pointer_argument(&mut self, call: Call, position: Argument) -> Value {
        let pointer = self.argument(call, position);
        self.dereference(&pointer, self.argument_node(call, position), call.at);
        pointer
    }

    fn apply(&mut self, effect: Effect, call: Call) -> Value {
        match effect {
            Effect::Passes(position) => self.argument(call, position),
            Effect::Constant(number) => Value::number(number.into(), call.at),
            Effect::Least => {
                let [a, b] = [2, 1].map(|back| self.argument(call, call.count.wrapping_sub(back)));
                Self::least(&a, &b)
            }
            Effect::Reads(pointers) => {
                for position in (0..8).filter(|position| pointers >> position & 1 == 1) {
                    self.pointer_argument(call, position);
                }
                self.result_of(call)
            }
            Effect::Finds => {
                let text = self.pointer_argument(call, 0).text;
                let text = Text { min: 0, examined: true, ..text };
                self.mark_examined(call.first);
                Value { text: Text { high: Bound::Checked, ..text }, ..Value::UNKNOWN }
            }
            Effect::Inputs { bits, signed } => self.input(call, bits, signed),
            Effect::Parses => {
                let text = self.pointer_argument(call, 0).text;
                let is_foreign = text.origin > Origin::Opaque;
                let origin = if is_foreign { Origin::Input } else { Origin::Opaque };
                let ty = if call.count == 1 { Type::INT } else { Type::of(Scalar::Long) };
                Value::any(ty, origin, call.at)
            }
            Effect::InputsText => {
                Value { text: Text::from(Origin::Input), at: call.at, ..Value::UNKNOWN }
            }
            Effect::Runs => {
                self.tell_of(&self.argument(call, 0u8), |command| Event::Command(command), call.at);
                Value::UNKNOWN
            }
            Effect::Executes => self.execute_program(call),
            Effect::ReturnsTwice => {
                self.forget_all();
                self.reads = self.clock;
                Value::UNKNOWN
            }
            Effect::Prints { .. } => self.print(effect, call),
            Effect::Scans { format, from_text } => self.scan(call, format, from_text),
            _ => self.manage_heap(effect, call).unwrap_or_else(|| self.handle_text(effect, call)),
        }
    }

    /// A number from outside. `ntohl(x)` is checked once `x` is, and the other way round.
    fn input(&mut self, call: Call, bits: u8, signed: bool) -> Value {
        let hi = i64::MAX >> 63u8.saturating_sub(bits.saturating_sub(signed.into()));
        let mut value = Value::any(Type::INT, Origin::Input, call.at);
        value.range = Range { lo: if signed { -hi - 1 } else { 0 }, hi };
        let source = self.argument(call, 0u8);
        if call.count == 1 && !self.tree.node(call.first).ty.points() {
            value.parts = [source.form.symbol, 0];
            if source.high != Bound::Open {
                value.mark_checked();
            }
        }
        if self.tested_input
            == Some((self.tree.node(call.callee).syntax, self.base_place(call.first)))
        {
            value.mark_checked();
        }
        value
    }

    /// A result that says something of the arguments, so that a test of it checks them.
    fn result_of(&self, call: Call) -> Value {
        let parts = [0u8, 1].map(|position| self.argument(call, position).form.symbol);
        Value { parts, ..Value::UNKNOWN }
    }

    fn unknown_call(&mut self, callee: NodeId, first: NodeId, is_macro: bool, at: u32) -> Value {
        let tree = self.tree;
        let name = match tree.node(callee).syntax {
            Syntax::Function(name) => Some(name),
            _ => None,
        };
        if name.is_none() && callee != NO_NODE {
            self.evaluate(callee);
            // A method may change its object.
            if let Syntax::Member { base, .. } = tree.node(callee).syntax {
                self.lend(base, &Value::UNKNOWN, false);
            }
        }
        let mut result = Value { at, ..Value::UNKNOWN };
        for (position, argument) in (0..=Argument::MAX).zip(tree.list(first)) {
            // A macro may not evaluate its argument at all.
            if is_macro {
                self.mark_involved(argument);
                self.forget_assigned(argument);
                continue;
            }
            let value = self.evaluate(argument);
            if let Some(name) = name {
                self.hand_over(name, position, &value, argument, at);
            }
            if value.origin.max(value.text.origin) >= Origin::Stored {
                result.parts = [value.form.symbol, result.parts[0]];
            }
            self.lend(argument, &value, name.is_some());
        }
        self.forget_after_call(is_macro);
        if is_macro || first == NO_NODE {
            self.reads = self.clock;
        }
        // It may test something, and return.
        if is_macro {
            self.note_test();
        }
        result
    }

    /// Allows for whatever a macro does with an argument that is not evaluated here.
    fn forget_assigned(&mut self, id: NodeId) {
        let node = self.tree.uncast(id);
        let tree = self.tree;
        self.forget(node.place);
        self.nested(|flow| match node.syntax {
            Syntax::Address(inner) | Syntax::Not(inner) | Syntax::Update { target: inner, .. } => {
                flow.forget_assigned(inner);
            }
            Syntax::Assign { target: left, value: right }
            | Syntax::Binary(_, left, right)
            | Syntax::Comma(left, right) => {
                flow.forget_assigned(left);
                flow.forget_assigned(right);
            }
            Syntax::Call { arguments, .. } => {
                tree.list(arguments).for_each(|argument| flow.forget_assigned(argument));
            }
            Syntax::Garbled | Syntax::Block(_) | Syntax::List(_) | Syntax::Lambda(_) => {
                flow.forget_all()
            }
            _ => {}
        });
    }

    /// Asks the facts what the callee does with a doubtful pointer.
    fn hand_over(&mut self, name: u32, position: Argument, value: &Value, node: NodeId, at: u32) {
        if matches!(value.hazard.danger, Danger::None | Danger::Used) {
            return;
        }
        match self.facts.map(|facts| facts.usage(name, position)) {
            Some(Usage::Always) => self.dereference(value, node, at),
            Some(Usage::Sometimes) => self.tell_of(value, |value| Event::Handover(value), at),
            _ => {}
        }
    }

    /// Allows for what an unknown function can do with one argument.
    fn lend(&mut self, id: NodeId, value: &Value, is_named: bool) {
        let node = self.tree.uncast(id);
        if let Syntax::Address(target) = node.syntax {
            let place = self.tree.node(target).place;
            self.forget(place);
            // The callee can find the record from its member.
            return self.forget_dependants(self.tree.place(place).parent, false);
        }
        // C++ passes by reference with no sign of it, and a macro may be spelled as a function.
        if node.place != NO_PLACE && (value.exact().is_some() || (!is_named && !node.ty.is_known()))
        {
            return self.forget(node.place);
        }
        if node.ty.is_integer() {
            return;
        }
        self.forget_dependants(self.base_place(id), false);
        let is_writable =
            value.has_buffer() && value.buffer.storage != Storage::Literal && !node.ty.is_const;
        let may_be_tested = matches!(value.hazard.danger, Danger::Untested | Danger::Null);
        if is_writable
            || may_be_tested
            || (!value.text.examined && value.text.origin >= Origin::Stored)
        {
            self.update(value.form.symbol, |alias| {
                if is_writable && alias.text.origin < Origin::Stored {
                    alias.text = Text::from(Origin::Stored);
                }
                alias.text.min = 0;
                alias.text.examined = true;
                if may_be_tested {
                    alias.hazard = Hazard::NONE;
                }
            });
        }
    }

    /// Forgets what a function can change unseen. A macro can assign to locals too.
    pub(super) fn forget_after_call(&mut self, is_macro: bool) {
        let tree = self.tree;
        self.forget_certainties(|id, place, value| {
            let is_released = value.hazard.danger == Danger::Released;
            let mut root = *place;
            for _ in 0..8 {
                if root.parent != NO_PLACE {
                    root = tree.place(root.parent);
                }
            }
            match place.kind {
                PlaceKind::Constant | PlaceKind::Shadow => false,
                _ if is_released => !root.kind.is_automatic(),
                _ => is_macro || !tree.owner(id).kind.is_automatic(),
            }
        });
    }

    /// `execl(shell, name, "-c", command, ...)` runs a command as `system` does.
    fn execute_program(&mut self, call: Call) -> Value {
        let is_option = |position: &usize| {
            let option = self.tree.uncast(self.argument_node(call, *position)).syntax;
            let Syntax::Text { start, .. } = option else { return false };
            let characters = self.tree.words.get(start as usize).characters();
            matches!(self.tree.bytes.slice(characters), b"-c" | b"/c")
        };
        if let Some(option) = (1..call.count.min(4)).find(is_option) {
            for position in option + 1..call.count {
                let command = Value { form: Form::NONE, ..self.argument(call, position) };
                self.tell(Event::Command(&command), call.at);
            }
        }
        Value::UNKNOWN
    }
}
