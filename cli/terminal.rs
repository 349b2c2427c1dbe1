//! Writes for people and pipes. Text from users' files never reaches a terminal raw.

use anstyle::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::io::{self, BufWriter, Write};
pub use vulngate_host::text::{counted, csv_line, excerpt, json_document, json_line, plain};
use vulngate_host::{Progress, Step};
pub use vulngate_scan::format::{ALERT, FAINT, HEADING, ScoreFields, decimal, percent};

pub const CALM: Style = AnsiColor::Green.on_default();

/// Standard output, without the styles unless it is a terminal that wants them.
pub fn styled_stdout() -> impl Write {
    BufWriter::new(anstream::AutoStream::auto(io::stdout().lock()))
}

pub fn stdout() -> impl Write {
    BufWriter::with_capacity(1 << 16, io::stdout().lock())
}

/// A line each on standard output. A reader that leaves early changes nothing else.
pub fn write_sentences(sentences: &[String]) -> io::Result<()> {
    match sentences.iter().try_for_each(|sentence| writeln!(io::stdout(), "{}", plain(sentence))) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}

/// A message on standard error.
pub fn note(message: impl AsRef<[u8]>) {
    let _ = writeln!(io::stderr(), "{}", plain(message));
}

/// A bar on standard error, if that is a terminal. It clears itself when dropped.
pub fn progress_bar() -> Progress {
    let style = ProgressStyle::with_template("{msg:28} {wide_bar} {percent:>3}%  {elapsed}");
    let style = style.unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::new(1).with_style(style).with_finish(ProgressFinish::AndClear);
    Progress::new(move |step| match step {
        Step::Stage { name, steps } => {
            bar.set_length(steps as u64);
            bar.set_position(0);
            bar.set_message(name);
        }
        Step::Done(steps) => bar.inc(steps as u64),
    })
}
