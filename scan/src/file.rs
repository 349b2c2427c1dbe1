//! A source file, split into scored functions.

use crate::tree::{Place, Source};
use bstr::ByteSlice;
use std::ops::Range;
use std::sync::OnceLock;
use vulngate_core::{Damage, Fraction, Score};
use vulngate_host::source::{qualified_name, source_lines};

/// Names a function among the files of one scan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FunctionId {
    /// Which file.
    pub file: u32,
    /// Which of its functions.
    pub index: u32,
}

/// One function. A tree may have millions, so its text and names stay with its [`File`].
#[derive(Clone, Debug)]
pub struct Function {
    /// The line of its name, from 1.
    pub line: u32,
    /// The line of its first specifier.
    pub start_line: u32,
    /// The line of its last brace.
    pub end_line: u32,
    /// The model's opinion of it.
    pub score: Score,
    bytes: Range<u32>,
    /// Where [`File::names`] has its qualified name.
    names_start: usize,
    qualified_len: u16,
    /// Where the qualified name has the plain one.
    name: Range<u16>,
}

impl Function {
    /// Its offsets in the file.
    pub fn bytes(&self) -> Range<usize> {
        self.bytes.start as usize..self.bytes.end as usize
    }

    /// How many lines it has.
    pub fn lines(&self) -> u32 {
        self.end_line - self.start_line + 1
    }
}

/// A source file and its functions.
pub struct File {
    /// Where it is.
    pub place: Place,
    /// Its text.
    pub text: Vec<u8>,
    /// In order.
    pub functions: Vec<Function>,
    /// The places where it is unbalanced.
    pub damage: Vec<Damage>,
    names: String,
    line_starts: OnceLock<Vec<u32>>,
}

/// Collects a file's functions while a scanner borrows its text.
pub(crate) struct FileBuilder {
    functions: Vec<Function>,
    names: String,
    threshold: Option<Fraction>,
}

impl FileBuilder {
    /// A threshold takes the place of the model's own.
    pub(crate) fn new(threshold: Option<Fraction>) -> Self {
        Self { functions: Vec::new(), names: String::new(), threshold }
    }

    /// Adds the next function, and returns its index.
    pub(crate) fn add(&mut self, function: &vulngate_core::Function<'_>, text: &[u8]) -> u32 {
        let at = &function.definition;
        let qualified = qualified_name(at, text);
        let shown_len = |part: &[u8]| part.to_str_lossy().len();
        let name_start = shown_len(at.scope) + shown_len(at.qualifier);
        let qualified = &qualified[..qualified.floor_char_boundary(u16::MAX.into())];
        let mut score = function.score;
        if let Some(threshold) = self.threshold {
            score.flagged = score.probability >= threshold;
        }
        self.functions.push(Function {
            line: at.line,
            start_line: at.start_line,
            end_line: at.end_line,
            score,
            bytes: at.bytes.start as u32..at.bytes.end as u32,
            names_start: self.names.len(),
            qualified_len: qualified.len() as u16,
            name: name_start as u16..(name_start + shown_len(at.name)) as u16,
        });
        self.names.push_str(qualified);
        self.functions.len() as u32 - 1
    }

    pub(crate) fn finish(mut self, source: Source, is_damaged: bool) -> File {
        self.functions.shrink_to_fit();
        let damage = if is_damaged { self.damage(&source.text) } else { Vec::new() };
        let Self { functions, names, .. } = self;
        let Source { place, text } = source;
        File { place, text, functions, damage, names, line_starts: OnceLock::new() }
    }

    /// One function that was missed shows in each of its statements, and is listed once.
    fn damage(&self, text: &[u8]) -> Vec<Damage> {
        let mut places = Vec::new();
        vulngate_core::damaged_places(text, &mut |damage| places.push(damage));
        places.sort_by_key(|damage| damage.line);
        places.dedup_by_key(|damage| {
            let next =
                self.functions.partition_point(|function| function.start_line <= damage.line);
            (damage.kind, next)
        });
        places
    }
}

impl File {
    /// A function's name with its scopes, such as `Shelf::size`.
    pub fn qualified_name(&self, function: &Function) -> &str {
        &self.names[function.names_start..][..function.qualified_len.into()]
    }

    /// The last part of that, such as `size`.
    pub fn name(&self, function: &Function) -> &str {
        let qualified = self.qualified_name(function);
        qualified.get(function.name.start.into()..function.name.end.into()).unwrap_or(qualified)
    }

    /// A function's text.
    pub fn code(&self, function: &Function) -> &[u8] {
        &self.text[function.bytes()]
    }

    /// The index of the function that holds this offset.
    pub fn function_at(&self, offset: usize) -> Option<usize> {
        let next = self.functions.partition_point(|function| function.bytes().end <= offset);
        self.functions.get(next).filter(|function| function.bytes().start <= offset).map(|_| next)
    }

    /// The offsets of a line, counted from 1, with its line end. Past the last line they are empty.
    pub fn line_bytes(&self, line: u32) -> Range<usize> {
        let start = |index: u32| {
            self.line_starts().get(index as usize).map_or(self.text.len(), |&at| at as usize)
        };
        start(line.saturating_sub(1))..start(line)
    }

    /// The text of a line, counted from 1.
    pub fn line(&self, line: u32) -> &[u8] {
        self.text[self.line_bytes(line)].trim_ascii_end()
    }

    /// The line that holds this offset, from 1.
    pub fn line_at(&self, offset: usize) -> u32 {
        self.line_starts().partition_point(|&start| start as usize <= offset) as u32
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let start = |next: &mut u32, line: &[u8]| {
                Some(std::mem::replace(next, *next + line.len() as u32))
            };
            source_lines(&self.text).scan(0, start).collect()
        })
    }
}
