//! The lines that a patch touches.

use anyhow::{Result, bail};
use bstr::ByteSlice;
use diffy::Line;
use diffy::patch_set::{FileOperation, ParseOptions, PatchSet};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use vulngate_host::source;

/// Twice the number of each added line; a removal is the odd number between its neighbours.
#[derive(Default)]
pub struct Lines(Vec<u64>);

impl Lines {
    pub fn touch(&self, first: u32, last: u32) -> bool {
        let next = self.0.partition_point(|&place| place < 2 * u64::from(first));
        self.0.get(next).is_some_and(|&place| place <= 2 * u64::from(last))
    }
}

/// By canonical path.
pub struct Diff(HashMap<PathBuf, Lines>);

impl Diff {
    pub fn read(path: &Path, roots: &[PathBuf]) -> Result<Self> {
        let text = match path.as_os_str() == "-" {
            true => source::decode(std::io::stdin(), 0, None)?,
            false => source::read(path, None)?,
        };
        let line_end = if text.contains(&b'\n') { "\r\n" } else { "\r" };
        let (text, mut files) = (text.replace(line_end, "\n"), HashMap::<_, Lines>::new());
        if text.trim().is_empty() {
            return Ok(Self(files));
        }
        // A patch's paths start at the top of its repository, which may be above the scanned paths.
        let starts: Vec<_> =
            roots.iter().chain([&".".into()]).filter_map(|root| root.canonicalize().ok()).collect();
        let mut bases: Vec<_> = starts.iter().flat_map(|start| start.ancestors()).collect();
        bases.sort_by_cached_key(|base| !base.join(".git").exists());
        bases.dedup();
        let is_git = text.lines().any(|line| line.starts_with(b"diff --git "));
        for file in PatchSet::parse_bytes(
            &text,
            if is_git { ParseOptions::gitdiff() } else { ParseOptions::unidiff() },
        ) {
            let file = file?;
            let (FileOperation::Create(name)
            | FileOperation::Modify { modified: name, .. }
            | FileOperation::Rename { to: name, .. }
            | FileOperation::Copy { to: name, .. }) = file.operation()
            else {
                continue;
            };
            let (name, Some(patch)) = (name.to_path_lossy(), file.patch().as_text()) else {
                continue;
            };
            let without_prefix: PathBuf = name.iter().skip(1).collect();
            let names = if name.starts_with("b") {
                [&*without_prefix, &name]
            } else {
                [&*name, &without_prefix]
            };
            let found = names
                .iter()
                .flat_map(|name| bases.iter().map(move |base| base.join(name)))
                .find(|path| path.is_file());
            let Some(found) = found else {
                // Passing it over would let a change through unscanned.
                if super::tree::has_source_name(&name) {
                    bail!(
                        "the patch changes {}, which is not here: scan the patched tree",
                        name.display()
                    );
                }
                continue;
            };
            let Lines(places) = files.entry(found.canonicalize()?).or_default();
            for hunk in patch.hunks() {
                // An empty range names the line before it.
                let mut line =
                    (hunk.new_range().start() + usize::from(hunk.new_range().is_empty())) as u64;
                for change in hunk.lines() {
                    match change {
                        Line::Context(_) => {}
                        Line::Insert(_) => places.push(2 * line),
                        Line::Delete(_) => places.push((2 * line).saturating_sub(1)),
                    }
                    line += u64::from(!matches!(change, Line::Delete(_)));
                }
            }
            places.sort_unstable();
        }
        Ok(Self(files))
    }

    pub fn lines(&self, file: &Path) -> Option<&Lines> {
        self.0.get(&file.canonicalize().ok()?)
    }
}
