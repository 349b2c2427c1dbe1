//! Comments that take a function out of the findings.

use bstr::ByteSlice;
use std::ops::Range;

/// The offsets of a file's comments, and whether each holds the marker.
pub struct Suppressions<'a> {
    text: &'a [u8],
    comments: Vec<(Range<usize>, bool)>,
}

fn has_marker(text: &[u8]) -> bool {
    text.find_iter("vulngate:").any(|at| {
        let rest = text[at + "vulngate:".len()..].trim_ascii_start().strip_prefix(b"ignore");
        rest.is_some_and(|rest| !rest.first().is_some_and(u8::is_ascii_alphanumeric))
    })
}

impl<'a> Suppressions<'a> {
    pub fn find(text: &'a [u8]) -> Self {
        let mut comments = Vec::new();
        if has_marker(text) {
            vulngate_core::text::comments(text, |comment| {
                comments.push((comment.clone(), has_marker(&text[comment])))
            });
        }
        Self { text, comments }
    }

    /// Whether a marked comment is inside a function, directly above it or after its last brace.
    pub fn cover(&self, function: &Range<usize>) -> bool {
        let (above, rest) = self
            .comments
            .split_at(self.comments.partition_point(|(comment, _)| comment.start < function.start));
        let blank_length = |from: usize| {
            self.text[from..].iter().take_while(|byte| b" \t;".contains(byte)).count()
        };
        let end = function.end + blank_length(function.end);
        if rest.iter().take_while(|(comment, _)| comment.start <= end).any(|&(_, marked)| marked) {
            return true;
        }
        let mut start = function.start;
        for (comment, marked) in above.iter().rev() {
            // One that trails other code belongs to that code.
            let before = self.text[..comment.start].trim_end_with(|c| c == ' ' || c == '\t');
            if !self.text[comment.end..start].trim_ascii_start().is_empty()
                || matches!(before.last(), Some(b'}' | b';'))
            {
                return false;
            } else if *marked {
                return true;
            }
            start = comment.start;
        }
        false
    }
}
