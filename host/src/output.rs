//! Files that appear whole or not at all.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

/// Files that are written beside their places, and renamed only once all are whole. A failure before
/// that leaves what was there untouched.
#[derive(Default)]
pub struct Staged(Vec<(tempfile::TempPath, PathBuf)>);

impl Staged {
    /// Writes a file beside `path`.
    pub fn add(
        &mut self,
        path: &Path,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        // Renaming would replace a link or a device such as /dev/stdout, not write to it.
        let path = path.canonicalize().unwrap_or_else(|_| path.into());
        if path.metadata().is_ok_and(|existing| !existing.is_file()) {
            let mut out = BufWriter::new(std::fs::File::create(path)?);
            return fill(&mut out).and_then(|()| out.flush());
        }
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(match path.metadata() {
            Ok(existing) => existing.permissions(),
            Err(_) => std::os::unix::fs::PermissionsExt::from_mode(0o666),
        });
        let (file, temporary) =
            builder.prefix(".vulngate").tempfile_in(folder(&path))?.into_parts();
        let mut out = BufWriter::new(file);
        fill(&mut out)?;
        out.into_inner()?.sync_all()?;
        self.0.push((temporary, path));
        Ok(())
    }

    /// Puts every file in its place.
    pub fn commit(self) -> io::Result<()> {
        self.0.into_iter().try_for_each(|(temporary, path)| Ok(temporary.persist(path)?))
    }
}

/// Writes beside `path` and then renames, so a failure leaves what was there untouched.
pub fn write_atomically(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut file = Staged::default();
    file.add(path, fill)?;
    file.commit()
}

/// Fails now if `path` could not be written later, before minutes of work are lost.
pub fn check_writable(path: &Path) -> io::Result<()> {
    match path.metadata() {
        Ok(existing) if existing.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
        Ok(existing) if !existing.is_file() => Ok(()),
        _ => tempfile::tempfile_in(folder(path)).map(drop),
    }
}

fn folder(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
