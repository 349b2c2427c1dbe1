//! The contents of files, from `git cat-file` processes that stay open.

use super::command::Location;
use super::{GitError, ObjectId, Repository};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};
use std::sync::{Mutex, PoisonError};
use vulngate_host::source::MAX_BYTES;
use vulngate_host::text::plain;

impl Repository {
    /// A blob's bytes, or `None` if a partial clone lacks it. Each thread keeps one git process
    /// busy, so a call costs microseconds.
    ///
    /// A blob past [`MAX_BYTES`] is cut one byte after that, and so still too large to decode.
    pub fn blob(&self, id: ObjectId) -> Result<Option<Vec<u8>>, GitError> {
        self.object(id.to_string().as_bytes())
    }

    /// The same, for the file that a commit has at this path.
    pub(crate) fn file(&self, commit: ObjectId, path: &[u8]) -> Result<Option<Vec<u8>>, GitError> {
        if path.contains(&b'\n') {
            return Ok(None);
        }
        self.object(&[format!("{commit}:").as_bytes(), path].concat())
    }

    fn object(&self, name: &[u8]) -> Result<Option<Vec<u8>>, GitError> {
        let idle = || self.readers.0.lock().unwrap_or_else(PoisonError::into_inner);
        let reader = idle().pop();
        let mut reader = reader.map_or_else(|| Reader::start(&self.location), Ok)?;
        let blob = reader.read(name)?;
        idle().push(reader);
        Ok(blob)
    }
}

/// The processes that no thread is using.
#[derive(Debug, Default)]
pub(super) struct Readers(Mutex<Vec<Reader>>);

#[derive(Debug)]
struct Reader {
    child: Child,
    requests: ChildStdin,
    replies: BufReader<ChildStdout>,
}

impl Reader {
    fn start(location: &Location) -> Result<Self, GitError> {
        let mut child = location.git(&["cat-file", "--batch"]).stderr(Stdio::null()).spawn()?;
        let requests = child.stdin.take().ok_or(GitError::Garbled)?;
        let replies = BufReader::new(child.stdout.take().ok_or(GitError::Garbled)?);
        Ok(Self { child, requests, replies })
    }

    fn read(&mut self, name: &[u8]) -> Result<Option<Vec<u8>>, GitError> {
        let corrupt = || GitError::Failed(format!("object {} cannot be read", plain(name)));
        self.requests.write_all(&[name, b"\n"].concat())?;
        let mut header = Vec::new();
        self.replies.read_until(b'\n', &mut header)?;
        let header = String::from_utf8_lossy(&header);
        let size: u64 = match header.split_whitespace().last().ok_or_else(corrupt)? {
            "missing" => return Ok(None),
            size => size.parse().map_err(|_| GitError::Garbled)?,
        };
        let kept = size.min(MAX_BYTES + 1);
        let mut blob = Vec::with_capacity(kept as usize);
        self.replies.by_ref().take(kept).read_to_end(&mut blob)?;
        // A line end follows the blob.
        let rest = io::copy(&mut self.replies.by_ref().take(size - kept + 1), &mut io::sink())?;
        if rest == 0 { Err(corrupt()) } else { Ok(Some(blob)) }
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        // It only reads, so nothing is lost.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
