//! Files that appear whole or not at all, and never in the place of something that would be missed.

use std::io::{self, BufWriter, Read, Write};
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
        if is_stream(path) {
            let mut out: BufWriter<Box<dyn Write>> = BufWriter::new(match is_stdout(path) {
                true => Box::new(io::stdout()),
                false => Box::new(std::fs::File::options().append(true).open(path)?),
            });
            return fill(&mut out).and_then(|()| out.flush());
        }
        // Renaming would replace a link, not write to it.
        let path = path.canonicalize().unwrap_or_else(|_| path.into());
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

/// A kind of file that vulngate writes.
#[derive(Clone, Copy)]
pub struct Kind {
    /// What to call it.
    pub name: &'static str,
    /// Every such file starts with one of these.
    pub beginnings: &'static [&'static [u8]],
}

impl Kind {
    /// A model, of any format.
    pub const MODEL: Self = Self { name: "model", beginnings: &[b"VGM\x1a"] };
}

/// Why a file will not be written.
#[derive(Debug, thiserror::Error)]
#[error("cannot write {}: {refusal}", path.display())]
pub struct OutputError {
    /// The file.
    pub path: PathBuf,
    /// The reason.
    pub refusal: Refusal,
}

/// The reasons not to write a file.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    /// The job also reads it.
    #[error("it is an input and would be overwritten")]
    Input,
    /// Its owner has protected it.
    #[error("it is read-only")]
    ReadOnly,
    /// It holds something else than a file of this kind.
    #[error("it exists and is not a {0}; remove it first if it should go")]
    OtherKind(&'static str),
    /// The system will not allow it.
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// The check that every command makes before its work: `path` can be written, and doing so
/// destroys no input, no read-only file and no file of another kind.
pub fn check_output(
    path: &Path,
    kind: Kind,
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
) -> Result<(), OutputError> {
    let check = || {
        match path.metadata() {
            Ok(existing) if existing.is_dir() => Err(io::Error::from(io::ErrorKind::IsADirectory))?,
            Ok(existing) if existing.is_file() => {
                let is_same = |input: &Path| same_file::is_same_file(input, path).unwrap_or(false);
                // Opening a pipe to compare it would wait, or use it up.
                if inputs
                    .into_iter()
                    .any(|input| input.as_ref().is_file() && is_same(input.as_ref()))
                {
                    return Err(Refusal::Input);
                } else if existing.permissions().readonly() {
                    return Err(Refusal::ReadOnly);
                } else if !is_stream(path) && existing.len() > 0 && !holds(path, kind)? {
                    return Err(Refusal::OtherKind(kind.name));
                }
            }
            _ => {}
        }
        if !is_stream(path) {
            tempfile::tempfile_in(folder(path))?;
        }
        Ok(())
    };
    check().map_err(|refusal| OutputError { path: path.into(), refusal })
}

fn holds(path: &Path, kind: Kind) -> io::Result<bool> {
    let mut head = Vec::new();
    crate::source::decoder(std::fs::File::open(path)?, None).take(4096).read_to_end(&mut head)?;
    Ok(kind.beginnings.iter().any(|beginning| head.starts_with(beginning)))
}

/// Whether it names standard output.
pub fn is_stdout(path: &Path) -> bool {
    ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"].iter().any(|name| path == Path::new(name))
}

/// Whether it is a device or a pipe, or a name for an open file, which a shell may be appending to.
pub fn is_stream(path: &Path) -> bool {
    ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"].iter().any(|name| path.starts_with(name))
        || path.metadata().is_ok_and(|existing| !existing.is_file())
}

fn folder(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
