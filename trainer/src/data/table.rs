//! Small tables beside a data set, such as folds, predictions and claims.

use super::formats::{self, Cells, Input, Slot, Wanted};
use super::{Cause, DataError, Field, parse_label};
use std::borrow::Cow;
use std::ops::ControlFlow;
use std::path::Path;

/// A column's names, best first.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Heading(pub &'static [&'static str]);

impl Heading {
    pub const LABEL: Self = Self(Field::Label.names());

    fn name(self) -> &'static str {
        if self == Self::LABEL { Field::Label.name() } else { self.0[0] }
    }
}

/// One row. Its methods fail with a sentence about it.
pub(crate) struct Line<'a> {
    pub number: u64,
    headings: &'a [Heading],
    slots: &'a [Slot],
}

impl Line<'_> {
    pub fn text(&self, heading: Heading) -> Option<Cow<'_, str>> {
        let is_under = |slot: &&Slot| slot.wanted.is_some_and(|at| self.headings[at] == heading);
        self.slots.iter().filter(is_under).find_map(|slot| slot.value.as_ref()?.text())
    }

    pub fn whole(&self, heading: Heading) -> Result<Option<u64>, String> {
        let parse = |text: Cow<'_, str>| {
            let digits = text.strip_suffix(".0").unwrap_or(&text);
            let why = |_| format!("the {} {text:?} is not a whole number", heading.name());
            digits.parse().map_err(why)
        };
        self.text(heading).map(parse).transpose()
    }

    pub fn truth(&self, heading: Heading) -> Result<Option<bool>, String> {
        let text = self.text(heading).unwrap_or_default();
        parse_label(text.as_bytes()).map_err(|cause| cause.to_string())
    }
}

/// Reads a whole file through `parse`. A header is recognised by the first required column.
pub(crate) fn read<T>(
    path: &Path,
    required: &[Heading],
    optional: &[Heading],
    parse: impl Fn(&Line<'_>) -> Result<T, String>,
) -> Result<Vec<T>, DataError> {
    let headings = [required, optional].concat();
    let wanted = headings.iter().map(|heading| Wanted {
        holds: heading.name(),
        names: heading.0.iter().map(|&name| name.into()).collect(),
        required: required.contains(heading),
        is_code: false,
    });
    let mut cells = Cells::new(wanted.collect(), false);
    let mut rows = Vec::new();
    formats::read(path, Input::File { is_kept: true }, &mut cells, |slots, number| {
        rows.push(parse(&Line { number, headings: &headings, slots }).map_err(Cause::Value)?);
        Ok(ControlFlow::Continue(()))
    })?;
    Ok(rows)
}
