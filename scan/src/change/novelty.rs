//! Narrows the report of a tree to what a change has brought.

use super::versions::Changed;
use crate::accept::known_before;
use crate::file::{File, FunctionId};
use crate::report::{Cause, Report};
use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;
use vulngate_host::source::digest;

/// `earlier` is the report of the whole tree before the change, and `before` its files that differ.
pub(crate) fn keep_new(
    report: &mut Report,
    earlier: &Report,
    before: &[Arc<File>],
    changed: &Changed,
) {
    let old_code = before.iter().flat_map(|file| file.functions.iter().map(|at| file.code(at)));
    let old_code: HashSet<_> = old_code.map(digest).collect();
    let mut touched = HashSet::new();
    let mut listed = HashSet::new();
    for (number, file) in (0..).zip(&report.files) {
        let Some(ranges) = changed.get(&file.place.real) else { continue };
        for (index, function) in (0..).zip(&file.functions) {
            let id = FunctionId { file: number, index };
            if touches(ranges, function.bytes()) {
                touched.insert(id);
            } else if !old_code.contains(&digest(file.code(function))) {
                listed.insert(id);
            }
        }
    }
    let mut known = known_before(earlier, report).into_iter();
    report.findings.retain(|finding| {
        let is_new = known.next() == Some(false) && finding.is_active();
        let is_edited = listed.contains(&finding.function);
        is_new || touched.contains(&finding.function) || (is_edited && !finding.is_active())
    });
    // Only the skipped files that have changed are listed at all.
    report.gaps.retain(|gap| known.next() == Some(false) || matches!(gap.cause, Cause::Skipped(_)));
    listed.extend(touched);
    listed.extend(report.findings.iter().map(|finding| finding.function));
    report.order.retain(|id| listed.contains(id));
    report.is_change = true;
}

/// The ranges are in order. An empty one is a removal, and touches only what is on both its sides.
fn touches(ranges: &[Range<usize>], function: Range<usize>) -> bool {
    let next = ranges.partition_point(|range| range.end <= function.start);
    ranges.get(next).is_some_and(|range| range.start < function.end)
}
