//! Finds the source files under the given paths.

use anyhow::{Context, Result};
use ignore::WalkBuilder;
use ignore::gitignore::GitignoreBuilder;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
pub use vulngate_host::source::has_source_name;

#[derive(Default)]
pub struct Tree {
    /// Sorted, each once.
    pub files: Vec<PathBuf>,
    /// What may hold source and will not be read, with the reason.
    pub skipped: Vec<(PathBuf, String)>,
}

impl Tree {
    /// A file that is named outright is taken whatever its extension.
    pub fn walk(roots: &[PathBuf], excludes: &[String], honour_ignores: bool) -> Result<Self> {
        let (mut tree, mut seen) = (Self::default(), HashSet::new());
        for root in roots {
            root.metadata().with_context(|| root.display().to_string())?;
            let real_root = root.canonicalize().unwrap_or_else(|_| root.clone());
            let mut excluded = GitignoreBuilder::new("");
            for pattern in excludes {
                excluded.add_line(None, pattern).context("--exclude")?;
            }
            let (excluded, base) = (excluded.build()?, root.clone());
            if root.is_file()
                && root.is_relative()
                && excluded.matched_path_or_any_parents(tidy(root), false).is_ignore()
            {
                continue;
            }
            let mut walk = WalkBuilder::new(root);
            // Outside a repository, the .gitignore of some distant parent is not about this tree.
            let in_repository = real_root.ancestors().any(|folder| folder.join(".git").exists());
            walk.standard_filters(honour_ignores).hidden(false).git_global(false);
            walk.require_git(in_repository).parents(honour_ignores && in_repository);
            walk.filter_entry(move |entry| {
                // A pattern may start from the root, or from the current folder.
                let paths =
                    [tidy(entry.path()), entry.path().strip_prefix(&base).unwrap_or(entry.path())];
                let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
                entry.file_name() != ".git"
                    && !paths.iter().any(|path| excluded.matched(path, is_folder).is_ignore())
            });
            for entry in walk.build() {
                let entry = match entry {
                    Ok(entry) => entry,
                    Err(error) => {
                        tree.skipped.push((root.clone(), error.to_string()));
                        continue;
                    }
                };
                let (path, is_named) = (entry.path(), entry.depth() == 0);
                let is = |test: fn(&std::fs::FileType) -> bool| {
                    entry.file_type().is_some_and(|kind| test(&kind))
                };
                if is(std::fs::FileType::is_symlink) && !is_named {
                    if has_source_name(path) || path.is_dir() {
                        tree.skipped.push((tidy(path).into(), "a symbolic link".into()));
                    }
                } else if (is_named && !path.is_dir())
                    || (has_source_name(path) && is(std::fs::FileType::is_file))
                {
                    if roots.len() == 1 || seen.insert(real_root.join(path.strip_prefix(root)?)) {
                        tree.files.push(tidy(path).into());
                    }
                } else if has_source_name(path) && !is(std::fs::FileType::is_dir) {
                    tree.skipped.push((tidy(path).into(), "not a regular file".into()));
                }
            }
        }
        tree.files.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
        Ok(tree)
    }
}

fn tidy(path: &Path) -> &Path {
    path.strip_prefix(".").unwrap_or(path)
}
