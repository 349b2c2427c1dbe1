//! Python writes a missing value as a bare `NaN`, which is not JSON. This makes it an empty string
//! of the same width, so that columns in messages stay right.

use std::io::{Read, Result};

#[derive(Clone, Copy, Default)]
pub(super) enum Place {
    #[default]
    Outside,
    String,
    Escape,
    /// After `N`, and after `Na`.
    N,
    Na,
}

impl Place {
    /// Any other word that starts with `N` is still left as broken JSON.
    pub(super) fn blank_out(&mut self, bytes: &mut [u8]) {
        for byte in bytes {
            (*self, *byte) = match (*self, *byte) {
                (Self::Outside, b'"') | (Self::Escape, _) => (Self::String, *byte),
                (Self::String, b'"') => (Self::Outside, b'"'),
                (Self::String, b'\\') => (Self::Escape, b'\\'),
                (Self::Outside, b'N') => (Self::N, b' '),
                (Self::N, b'a') => (Self::Na, b'"'),
                (Self::Na, b'N') => (Self::Outside, b'"'),
                (Self::N | Self::Na, _) => (Self::Outside, 0),
                unchanged => unchanged,
            };
        }
    }
}

pub(super) struct WithoutNan<R>(pub R, pub Place);

impl<R: Read> Read for WithoutNan<R> {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize> {
        self.0.read(buffer).inspect(|&len| self.1.blank_out(&mut buffer[..len]))
    }
}
