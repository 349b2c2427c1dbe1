//! What is reported.

/// A fix that a function needs and does not have.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
pub struct MissingFix {
    /// The upstream project.
    pub project: String,
    /// The advisory, or else the commit's first twelve digits.
    pub id: String,
    /// The commit that made it.
    pub commit: String,
    /// Where to read that commit.
    pub link: Option<String>,
}
