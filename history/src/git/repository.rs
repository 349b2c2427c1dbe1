//! Opening a repository, and naming its commits.

use super::blobs::Readers;
use super::command::{LOCATING_VARIABLES, Location};
use super::{GitError, ObjectId};
use bstr::ByteSlice;
use std::path::{Path, PathBuf};

/// A work tree or a bare git directory. Any number of threads may read it at once.
#[derive(Debug)]
pub struct Repository {
    pub(super) location: Location,
    pub(super) readers: Readers,
    git_dir: PathBuf,
    work_tree: Option<PathBuf>,
    shallow: bool,
}

impl Repository {
    /// Opens the repository that holds this file or folder. `GIT_DIR` and `GIT_INDEX_FILE`, which
    /// git sets for hooks, are obeyed if the path is in the work tree that they describe.
    pub fn open(path: &Path) -> Result<Self, GitError> {
        let refuse = |reason| GitError::NotARepository { folder: path.into(), reason };
        let mut folder = path.canonicalize().map_err(|error| refuse(error.to_string()))?;
        if !folder.is_dir() {
            folder.pop();
        }
        let own = Self::at(Location::Folder(folder.clone()));
        if let Some(inherited) = Self::inherited()
            && let Some(top) = inherited.work_tree()
            && folder.starts_with(top)
            && !own.as_ref().is_ok_and(|own| own.is_below(top))
        {
            return Ok(inherited);
        }
        own.map_err(|error| match error {
            GitError::Failed(reason) => refuse(reason),
            error => error,
        })
    }

    fn inherited() -> Option<Self> {
        let is_set = LOCATING_VARIABLES.iter().any(|name| std::env::var_os(name).is_some());
        is_set.then(|| Self::at(Location::Inherited).ok())?
    }

    fn is_below(&self, top: &Path) -> bool {
        self.root() != top && self.root().starts_with(top)
    }

    fn at(location: Location) -> Result<Self, GitError> {
        let questions =
            ["rev-parse", "--is-inside-work-tree", "--is-shallow-repository", "--absolute-git-dir"];
        let answers = location.run(&questions, b"")?;
        let [inside, shallow, git_dir] = answers.splitn_str(3, "\n").collect::<Vec<_>>()[..] else {
            return Err(GitError::Garbled);
        };
        let work_tree = match inside {
            b"true" => Some(folder(&location.run(&["rev-parse", "--show-toplevel"], b"")?)?),
            _ => None,
        };
        // Some commands see only what is below the folder that they start in.
        let location = match (location, &work_tree) {
            (Location::Folder(_), Some(top)) if top.join(".git").exists() => {
                Location::Folder(top.clone())
            }
            (location, _) => location,
        };
        Ok(Self {
            git_dir: folder(git_dir)?,
            work_tree,
            shallow: shallow == b"true",
            location,
            readers: Readers::default(),
        })
    }

    /// The canonical path of the work tree's top folder, unless the repository is bare.
    pub fn work_tree(&self) -> Option<&Path> {
        self.work_tree.as_deref()
    }

    /// The canonical path of the git directory.
    pub fn git_dir(&self) -> &Path {
        &self.git_dir
    }

    /// Whether the clone was cut off at some depth.
    pub fn is_shallow(&self) -> bool {
        self.shallow
    }

    /// The commit that is checked out, unless there is none yet.
    pub fn head(&self) -> Result<Option<ObjectId>, GitError> {
        self.resolve("HEAD")
    }

    /// The commit that a branch, tag, hash or expression names, if it names one.
    pub fn resolve(&self, revision: &str) -> Result<Option<ObjectId>, GitError> {
        let verify = |name: &str| {
            self.location.find(&["rev-parse", "--verify", "--quiet", "--end-of-options", name])
        };
        // In two steps, because `:/text` would take the suffix as part of its text.
        verify(revision)?.map_or(Ok(None), |object| verify(&format!("{object}^{{commit}}")))
    }

    /// The object that each name stands for, if the clone has it. No name may hold a line end.
    pub(crate) fn look_up(
        &self,
        names: impl Iterator<Item = String>,
    ) -> Result<Vec<Option<ObjectId>>, GitError> {
        let input: String = names.map(|name| name + "\n").collect();
        let arguments = ["cat-file", "--batch-check=%(objectname)", "--buffer"];
        let found = self.location.run(&arguments, input.as_bytes())?;
        Ok(found.lines().map(ObjectId::from_hex).collect())
    }

    /// The commits that tags name, in order of tag.
    pub fn tags(&self) -> Result<Vec<ObjectId>, GitError> {
        self.commits_of(&["refs/tags"])
    }

    /// The commits at the ends of local and remote branches.
    pub fn branches(&self) -> Result<Vec<ObjectId>, GitError> {
        self.commits_of(&["refs/heads", "refs/remotes"])
    }

    fn commits_of(&self, prefixes: &[&str]) -> Result<Vec<ObjectId>, GitError> {
        let arguments = [&["for-each-ref", "--format=%(objectname)^{commit}"], prefixes].concat();
        let names = self.location.run(&arguments, b"")?;
        let commits = self.look_up(names.lines().map(|name| name.to_str_lossy().into()))?;
        Ok(commits.into_iter().flatten().collect())
    }

    /// The address that it was cloned from, if it keeps one. It may hold a password.
    pub fn address(&self) -> Result<Option<String>, GitError> {
        let url =
            self.location.run(&["config", "--default=", "--get", "remote.origin.url"], b"")?;
        Ok(Some(url.trim().to_str_lossy().into_owned()).filter(|url| !url.is_empty()))
    }

    /// A name for the project: that of its folder, or of the one above a folder such as `.git`.
    pub fn name(&self) -> String {
        let folders = self.root().iter().rev();
        let names = folders.map(|name| name.to_string_lossy().trim_end_matches(".git").to_owned());
        names.into_iter().find(|name| !matches!(&**name, "" | "repo")).unwrap_or_default()
    }

    /// A name for each, which is its path where two would have the same.
    pub fn distinct_names(repositories: &[Self]) -> Vec<String> {
        let names: Vec<_> = repositories.iter().map(Self::name).collect();
        let distinct = repositories.iter().zip(&names).map(|(repository, name)| {
            match names.iter().filter(|&other| other == name).count() {
                1 => name.clone(),
                _ => repository.root().display().to_string(),
            }
        });
        distinct.collect()
    }

    fn root(&self) -> &Path {
        self.work_tree().unwrap_or(&self.git_dir)
    }

    /// The best common ancestor. A shallow clone may lack it.
    pub fn merge_base(&self, one: ObjectId, other: ObjectId) -> Result<Option<ObjectId>, GitError> {
        self.location.find(&["merge-base", &one.to_string(), &other.to_string()])
    }
}

fn folder(line: &[u8]) -> Result<PathBuf, GitError> {
    let path = line.strip_suffix(b"\n").unwrap_or(line).to_path().map_err(|_| GitError::Garbled)?;
    Ok(path.canonicalize()?)
}
