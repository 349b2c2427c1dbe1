//! The one place that starts git.

use super::ObjectId;
use bstr::ByteSlice;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};
use vulngate_host::text::plain;

/// Why a repository cannot be read.
#[derive(Debug, thiserror::Error)]
pub enum GitError {
    /// Git is not installed, or the pipe to it broke.
    #[error("cannot run git: {0}")]
    Io(#[from] io::Error),
    /// Git found no repository there, or would not trust it.
    #[error("cannot open {} as a git repository: {reason}", plain(folder.as_os_str().as_encoded_bytes()))]
    NotARepository {
        /// Where it looked.
        folder: PathBuf,
        /// In git's words.
        reason: String,
    },
    /// Git gave up, in these words.
    #[error("git failed: {0}")]
    Failed(String),
    /// Git printed something that its manual does not describe.
    #[error("cannot understand git's output")]
    Garbled,
    /// The job's [`Progress`](vulngate_host::Progress) asked for it.
    #[error("stopped")]
    Stopped,
}

/// What points git at one repository, as it does for a hook.
pub(super) const LOCATING_VARIABLES: [&str; 6] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
];

/// How git is to find the repository.
#[derive(Clone, Debug)]
pub(super) enum Location {
    /// From this process's own folder and environment.
    Inherited,
    /// From this folder alone.
    Folder(PathBuf),
}

impl Location {
    pub(super) fn git(&self, arguments: &[&str]) -> Command {
        let mut git = Command::new("git");
        if let Self::Folder(folder) = self {
            git.arg("-C").arg(folder);
            for name in LOCATING_VARIABLES {
                git.env_remove(name);
            }
        }
        // The file monitor and lazy fetching are the only ways in which the commands that are used
        // here start another program. Old gits ignore the first variable, and obey the second.
        git.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "");
        git.args(["--no-pager", "--no-optional-locks", "-c", "core.fsmonitor="]);
        // Mapped packs count as memory, and by default git maps them whole.
        git.args(["-c", "core.packedGitWindowSize=16m", "-c", "core.packedGitLimit=128m"]);
        git.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        git
    }

    /// What a command prints when it is given `input`.
    pub(super) fn run(&self, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>, GitError> {
        succeeded(self.output(arguments, input)?)
    }

    /// The one id that a command prints, unless it exits with 1 to say that there is none.
    pub(super) fn find(&self, arguments: &[&str]) -> Result<Option<ObjectId>, GitError> {
        let output = self.output(arguments, b"")?;
        if output.status.code() == Some(1) {
            return Ok(None);
        }
        Ok(ObjectId::from_hex(succeeded(output)?.trim()))
    }

    fn output(&self, arguments: &[&str], input: &[u8]) -> io::Result<Output> {
        let mut child = self.git(arguments).spawn()?;
        let stdin = child.stdin.take();
        std::thread::scope(|scope| {
            // If git stops reading, its exit status says why.
            scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(input)));
            child.wait_with_output()
        })
    }
}

fn succeeded(output: Output) -> Result<Vec<u8>, GitError> {
    if output.status.success() {
        return Ok(output.stdout);
    }
    let lines = output.stderr.lines().filter(|line| !line.trim().is_empty());
    let lines = lines.map(|line| plain(line.strip_prefix(b"fatal: ").unwrap_or(line).trim()));
    Err(GitError::Failed(lines.collect::<Vec<_>>().join(" ")))
}

pub(super) fn parse_id(hex: &[u8]) -> Result<ObjectId, GitError> {
    ObjectId::from_hex(hex).ok_or(GitError::Garbled)
}
