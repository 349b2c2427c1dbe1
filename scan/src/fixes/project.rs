//! The upstream of some signatures.

use serde::{Deserialize, Serialize};
use vulngate_history::{Date, Time};

/// A project whose fixes are covered.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Project {
    /// What reports call it.
    pub name: String,
    /// The web address of its repository, if it has one.
    pub address: Option<String>,
    /// The newest commit that was read, in hexadecimal.
    pub revision: String,
    /// That commit's time, in seconds since 1970.
    pub time: i64,
}

impl Project {
    /// The day of its newest commit that was read. Later fixes are unknown.
    pub fn date(&self) -> Date {
        Time(self.time).date()
    }

    /// A commit's page. Only a plain web address gives one, since reports show it as a link.
    pub(super) fn link(&self, commit: &str) -> Option<String> {
        let address = self.address.as_deref()?;
        let is_web = address.starts_with("https://") || address.starts_with("http://");
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-._~:/%+".contains(&byte);
        (is_web && address.bytes().all(is_plain)).then(|| format!("{address}/commit/{commit}"))
    }
}
