//! A repository to test on.

use std::path::Path;
use std::process::{Command, Output};
use vulngate_history::{Findings, History, ObjectId, Repository, Scope};
use vulngate_host::Progress;

pub struct Project(tempfile::TempDir);

impl Project {
    pub fn new() -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        project.git(&["init", "-q", "-b", "main"]);
        project
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn open(&self) -> Repository {
        Repository::open(self.path()).unwrap()
    }

    pub fn try_git(&self, date: &str, arguments: &[&str]) -> Output {
        let mut git = Command::new("git");
        git.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1");
        for role in ["AUTHOR", "COMMITTER"] {
            git.env(format!("GIT_{role}_NAME"), "test");
            git.env(format!("GIT_{role}_EMAIL"), "test@example.org");
            git.env(format!("GIT_{role}_DATE"), format!("{date}T12:00:00Z"));
        }
        git.current_dir(self.path()).args(arguments).output().unwrap()
    }

    pub fn git_on(&self, date: &str, arguments: &[&str]) -> String {
        let output = self.try_git(date, arguments);
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim().into()
    }

    pub fn git(&self, arguments: &[&str]) -> String {
        self.git_on("2020-01-01", arguments)
    }

    pub fn write(&self, path: &str, text: impl AsRef<[u8]>) -> &Self {
        let path = self.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
        self
    }

    pub fn commit(&self, date: &str, message: &str) -> ObjectId {
        self.git(&["add", "-A"]);
        self.git_on(date, &["commit", "-q", "--allow-empty", "-m", message]);
        ObjectId::from_hex(self.git(&["rev-parse", "HEAD"]).as_bytes()).unwrap()
    }
}

pub fn read<'r>(repository: &'r Repository, scope: Scope<'_>) -> (History<'r>, Findings) {
    let history = History::read(repository, scope, &Progress::hidden()).unwrap();
    let findings = history.fixes(&Progress::hidden()).unwrap();
    (history, findings)
}

/// Six lines that copy at most `limit` bytes, and are unlike those of another `limit`.
pub fn copier(name: &str, limit: &str) -> String {
    format!(
        "int {name}(char *to, const char *from, int size)\n{{\n    int count = size;\n    \
         memcpy(to, from, {limit});\n    return count + 1;\n}}\n"
    )
}
