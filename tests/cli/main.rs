//! Drives the real executable.

mod accepting;
mod changes;
mod config;
mod data;
mod files;
mod fixes;
mod formats;
mod history;
mod reports;
mod scan;
mod tables;
mod train;

use serde_json::Value;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const FLAWED: &str = "void greet(const char *name)\n{\n\tchar line[8];\n\tstrcpy(line, name);\n}\n";
const HARMLESS: &str = "int one(void)\n{\n\treturn 1;\n}\n";

fn cases(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases").join(name)
}

/// A scratch folder to run in.
struct Folder(tempfile::TempDir);

struct Ran {
    code: i32,
    out: String,
    err: String,
}

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> &Self {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
        self
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn run(&self, arguments: &str) -> Ran {
        run_in(self.0.path(), arguments, b"")
    }
}

fn run_in(folder: &Path, arguments: &str, input: &[u8]) -> Ran {
    let mut command = Command::new(env!("CARGO_BIN_EXE_vulngate"));
    command.current_dir(folder).args(arguments.split(' ')).env_remove("CLICOLOR_FORCE");
    command.env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"));
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Ran { code: output.status.code().unwrap(), out, err }
}

impl Ran {
    #[track_caller]
    fn ok(self) -> Self {
        assert_eq!(self.code, 0, "{}", self.err);
        self
    }

    #[track_caller]
    fn fails_with(self, cause: &str) {
        assert!(self.code == 2 && self.err.contains(cause), "exit {}: {}", self.code, self.err);
    }

    #[track_caller]
    fn lines(self) -> Vec<Value> {
        self.ok().out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    #[track_caller]
    fn json(self) -> Value {
        serde_json::from_str(&self.ok().out).unwrap()
    }

    /// The line of every cue, sorted.
    #[track_caller]
    fn cue_lines(self) -> Vec<u64> {
        let cues =
            self.lines().into_iter().flat_map(|line| line["cues"].as_array().unwrap().clone());
        let mut lines: Vec<_> = cues.map(|cue| cue["line"].as_u64().unwrap()).collect();
        lines.sort_unstable();
        lines
    }

    /// One text field of every line, sorted.
    #[track_caller]
    fn field(self, name: &str) -> Vec<String> {
        let mut values: Vec<_> =
            self.lines().iter().map(|line| line[name].as_str().unwrap().to_owned()).collect();
        values.sort();
        values
    }
}
