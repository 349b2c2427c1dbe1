//! What every stage of the analyser stands on: bounded storage, and knowledge of other code.

pub(super) mod behaviour;
pub(super) mod facts;
pub(super) mod library;
pub(super) mod stack;
pub(super) mod table;
