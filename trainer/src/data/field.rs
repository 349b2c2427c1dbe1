//! What the columns of a data set can hold, and what they are usually called.

/// Big-Vul's and MegaVul's name for the code before the fix.
pub(crate) const BEFORE_FIX: &str = "func_before";

/// What a column of a data set can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Field {
    /// The function's source.
    Code,
    /// Whether it is vulnerable.
    Label,
    /// The project that it comes from.
    Project,
    /// The commit that fixed it, or its neighbours.
    Commit,
    /// The CVE of that commit.
    Cve,
    /// The kind of weakness.
    Cwe,
    /// When it was published.
    Date,
    /// Shared by a vulnerable function and its fix.
    Pair,
    /// Shared by generated functions from one template.
    Lineage,
    /// The lines that the fix removed, counted from 1.
    FlawLines,
    /// LineVul's numbers of those lines, counted from 0.
    FlawIndices,
    /// LineVul's text of those lines.
    FlawText,
    /// Its owner's name for the row.
    Id,
}

impl Field {
    /// Those that are found by their usual names.
    pub(super) const USUAL: &[Self] = &[
        Self::Code,
        Self::Label,
        Self::Project,
        Self::Commit,
        Self::Cve,
        Self::Cwe,
        Self::Date,
        Self::Pair,
        Self::Lineage,
        Self::FlawLines,
        Self::FlawIndices,
        Self::FlawText,
    ];

    /// What messages call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Code => "code",
            Self::Label => "label",
            Self::Project => "project",
            Self::Commit => "commit",
            Self::Cve => "cve",
            Self::Cwe => "cwe",
            Self::Date => "date",
            Self::Pair => "pair",
            Self::Lineage => "lineage",
            Self::FlawLines | Self::FlawIndices | Self::FlawText => "flaw lines",
            Self::Id => "id",
        }
    }

    /// The usual names of its column, best first.
    pub const fn names(self) -> &'static [&'static str] {
        match self {
            Self::Code => {
                &[BEFORE_FIX, "func", "code", "function", "processed_func", "source_code"]
            }
            Self::Label => &["target", "vul", "is_vul", "label", "vulnerable", "is_vulnerable"],
            Self::Project => &["project", "repo_name"],
            Self::Commit => &["commit_id", "commit_hash", "commit"],
            Self::Cve => &["cve", "cve_id"],
            Self::Cwe => &["cwe", "cwe_id", "cwe_ids"],
            Self::Date => &["publish_date", "commit_date", "date"],
            Self::Pair => &["pair_id"],
            Self::Lineage => &["lineage"],
            Self::FlawLines => &["flaw_lines"],
            Self::FlawIndices => &["flaw_line_index"],
            Self::FlawText => &["flaw_line"],
            Self::Id => &["id"],
        }
    }
}

impl std::fmt::Display for Field {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(self.name())
    }
}
