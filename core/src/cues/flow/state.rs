//! States: what every place holds at one point of a function.
//!
//! A state is a row of small cells. Values are never changed in place, so states share them, and
//! two states can be copied or compared without reading any.

use super::value::{Symbol, Time};
use crate::cues::base::stack::Stack;
use crate::cues::syntax::tree::PlaceId;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Cell(u32);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Content {
    /// A variable that has not been given a value.
    Unset,
    /// A position among the values.
    Value(usize),
    /// Whatever a place of its kind holds when the function starts.
    Initial(Symbol),
    /// Something has changed it in a way that is not understood.
    Changed(Symbol),
}

/// Symbols fit under the two bits that tell a cell's content.
pub(super) const MAX_SYMBOL: Symbol = (1 << 30) - 1;

impl Cell {
    #[inline]
    pub(super) fn new(content: Content) -> Self {
        Self(match content {
            Content::Unset => 0,
            Content::Value(at) => 1 << 30 | at as u32 & MAX_SYMBOL,
            Content::Initial(symbol) => 2 << 30 | symbol & MAX_SYMBOL,
            Content::Changed(symbol) => 3 << 30 | symbol & MAX_SYMBOL,
        })
    }

    #[inline]
    pub(super) fn content(self) -> Content {
        let rest = self.0 & MAX_SYMBOL;
        match self.0 >> 30 {
            0 => Content::Unset,
            1 => Content::Value(rest as usize),
            2 => Content::Initial(rest),
            _ => Content::Changed(rest),
        }
    }
}

/// Where a state's row starts. Whoever holds one must join it or discard it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct State(u32);

impl State {
    /// No path leads here.
    pub(super) const DEAD: Self = Self(0);
}

/// The cells of a row that come before its places'.
const DOUBT: usize = 0;
const UNSURE: usize = 1;
const HEADER: usize = 2;

pub(super) struct States<'m> {
    /// For each place, the state of the jumps to it if it is a label; then the rows.
    pub cells: Stack<'m, Cell>,
    places: usize,
    /// The last row that was discarded. Its first cell names the one before.
    free: State,
}

impl<'m> States<'m> {
    pub(super) fn new(mut cells: Stack<'m, Cell>, places: usize) -> Self {
        for _ in 0..places.max(1) {
            cells.push(Cell(0));
        }
        Self { cells, places, free: State::DEAD }
    }

    /// A state whose cells are yet to be filled.
    pub(super) fn allocate(&mut self) -> State {
        let state = match self.free {
            State::DEAD => State(self.cells.grow(HEADER + self.places).unwrap_or(0) as u32),
            free => core::mem::replace(&mut self.free, State(self.cells.get(free.0 as usize).0)),
        };
        self.set_doubt(state, 0);
        self.set_unsure(state, false);
        state
    }

    pub(super) fn discard(&mut self, state: State) {
        if state != State::DEAD {
            self.put(state, DOUBT, Cell(self.free.0));
            self.free = state;
        }
    }

    pub(super) fn copy(&mut self, state: State) -> State {
        if state == State::DEAD {
            return state;
        }
        let copy = self.allocate();
        let len = HEADER + self.places;
        let (from, to) = (state.0 as usize, copy.0 as usize);
        if copy != State::DEAD
            && let Ok([from, to]) =
                self.cells.all_mut().get_disjoint_mut([from..from + len, to..to + len])
        {
            to.iter_mut().zip(from).for_each(|(to, from)| *to = *from);
        }
        copy
    }

    /// The cells of its places. A dead state has none.
    #[inline]
    pub(super) fn row(&self, state: State) -> &[Cell] {
        let start = state.0 as usize + HEADER;
        if state == State::DEAD { &[] } else { self.cells.slice(start..start + self.places) }
    }

    #[inline]
    pub(super) fn get(&self, state: State, place: PlaceId) -> Content {
        self.at(state, HEADER + usize::from(place)).content()
    }

    #[inline]
    pub(super) fn set(&mut self, state: State, place: PlaceId, content: Content) {
        self.put(state, HEADER + usize::from(place), Cell::new(content));
    }

    /// The latest `joined` of the values that were tested on the way here.
    pub(super) fn doubt(&self, state: State) -> Time {
        self.at(state, DOUBT).0
    }

    pub(super) fn set_doubt(&mut self, state: State, doubt: Time) {
        self.put(state, DOUBT, Cell(doubt));
    }

    /// Whether the last thing done was a call that may not have returned.
    pub(super) fn is_unsure(&self, state: State) -> bool {
        self.at(state, UNSURE).0 != 0
    }

    pub(super) fn set_unsure(&mut self, state: State, is_unsure: bool) {
        self.put(state, UNSURE, Cell(is_unsure.into()));
    }

    /// Exchanges the state that waits at a label.
    pub(super) fn swap_waiting(&mut self, label: PlaceId, state: State) -> State {
        let waiting = State(self.cells.get(label.into()).0);
        self.cells.edit(label.into(), |cell| *cell = Cell(state.0));
        waiting
    }

    #[inline]
    fn at(&self, state: State, offset: usize) -> Cell {
        if state == State::DEAD { Cell(0) } else { self.cells.get(state.0 as usize + offset) }
    }

    #[inline]
    fn put(&mut self, state: State, offset: usize, cell: Cell) {
        if state != State::DEAD {
            self.cells.edit(state.0 as usize + offset, |slot| *slot = cell);
        }
    }
}
