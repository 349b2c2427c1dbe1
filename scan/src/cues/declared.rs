//! What a project says of its own functions, where their definitions do not tell.

use rustc_hash::FxHashMap;
use serde::Deserialize;
use vulngate_core::cues::{Argument, Behaviour, Effect, NO_ARGUMENT};
use vulngate_core::spelling_hash;

/// What a project declares about its own functions and macros. This outranks their definitions.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Declarations {
    /// The argument is the size of a new block, or null is returned.
    allocates: Vec<Declared>,
    /// The same, but null is never returned.
    always_allocates: Vec<Declared>,
    releases: Vec<Declared>,
    /// The argument is released and set to null.
    clears: Vec<Declared>,
    /// The length of the argument's text is returned.
    measures: Vec<Declared>,
    /// The argument is a format of `printf`.
    formats: Vec<Declared>,
    /// A number from outside the program is returned.
    inputs: Vec<Declared>,
    never_returns: Vec<Declared>,
    /// Nothing is to be assumed, whatever the name or the definition.
    opaque: Vec<Declared>,
}

/// `name`, or `name:2` for its second argument.
#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
struct Declared {
    name: u32,
    argument: Argument,
}

#[derive(Debug, thiserror::Error)]
#[error(
    "{0:?} is not a function's name, or a name and an argument's position as in \"pool_free:2\""
)]
struct Malformed(String);

impl TryFrom<String> for Declared {
    type Error = Malformed;

    fn try_from(text: String) -> Result<Self, Malformed> {
        let (name, position) = text.split_once(':').unwrap_or((&text, "1"));
        let name = name.trim();
        let is_name = name.starts_with(|first: char| !first.is_numeric())
            && name.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
        match position.trim().parse::<Argument>() {
            Ok(position @ 1..) if is_name => {
                Ok(Self { name: spelling_hash(name.as_bytes()), argument: position - 1 })
            }
            _ => Err(Malformed(text)),
        }
    }
}

impl Declarations {
    pub(super) fn behaviours(&self) -> FxHashMap<u32, Behaviour> {
        let mut behaviours = FxHashMap::default();
        let mut add = |list: &[Declared], behaviour: &dyn Fn(Argument) -> Behaviour| {
            behaviours.extend(list.iter().map(|it| (it.name, behaviour(it.argument))));
        };
        let allocates = |size, may_fail| {
            Behaviour::of(Effect::Allocates { size, count: NO_ARGUMENT, may_fail })
        };
        add(&self.allocates, &|size| allocates(size, true));
        add(&self.always_allocates, &|size| allocates(size, false));
        add(&self.releases, &|block| Behaviour::of(Effect::Releases(block)));
        add(&self.clears, &|block| Behaviour::of(Effect::Clears(block)));
        add(&self.measures, &|text| Behaviour::of(Effect::Measures(text)));
        add(&self.formats, &|format| {
            Behaviour::of(Effect::Prints { format, buffered: false, listed: false, wide: false })
        });
        add(&self.inputs, &|_| Behaviour::of(Effect::Inputs { bits: 32, signed: false }));
        add(&self.never_returns, &|_| Behaviour::NEVER_RETURNS);
        add(&self.opaque, &|_| Behaviour { effect: Effect::Macro, ..Behaviour::default() });
        behaviours
    }
}
