//! The rules, one to a file. Help, SARIF and the docs draw their words from here.

mod allocation_overflow;
mod command;
mod double_free;
mod format;
mod gets;
mod unbounded_copy;
mod use_after_free;

use super::Level;

/// What a rule says of itself.
struct Rule {
    id: &'static str,
    cwe: u16,
    level: Level,
    summary: &'static str,
    reason: &'static str,
    remedy: &'static str,
}

macro_rules! kinds {
    ($($(#[$doc:meta])* $kind:ident => $module:ident,)*) => {
        /// The rules.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum CueKind {
            $($(#[$doc])* $kind,)*
        }

        impl CueKind {
            /// Every rule.
            pub const ALL: &[Self] = &[$(Self::$kind,)*];

            /// Its number in the Common Weakness Enumeration. Rules may share one.
            // Not through `rule`, so that a device links none of the prose.
            pub fn cwe(self) -> u16 {
                match self {
                    $(Self::$kind => $module::RULE.cwe,)*
                }
            }

            /// How sure its cues are.
            pub fn level(self) -> Level {
                match self {
                    $(Self::$kind => $module::RULE.level,)*
                }
            }

            fn rule(self) -> &'static Rule {
                match self {
                    $(Self::$kind => &$module::RULE,)*
                }
            }
        }
    };
}

kinds! {
    /// `strcpy`, `sprintf` or `scanf` of text whose length was not accounted for.
    UnboundedCopy => unbounded_copy,
    /// `system` or `popen` of a command that is not a literal.
    Command => command,
    /// `gets`.
    Gets => gets,
    /// A pointer is used after it was released.
    UseAfterFree => use_after_free,
    /// A pointer is released twice.
    DoubleFree => double_free,
    /// An allocation's size may wrap.
    AllocationOverflow => allocation_overflow,
    /// A format that is not a literal, with no arguments.
    Format => format,
}

impl CueKind {
    /// Its name in reports and settings, such as `double-free`.
    pub fn id(self) -> &'static str {
        self.rule().id
    }

    /// The rule of this name.
    pub fn from_id(id: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|kind| kind.id() == id)
    }

    /// What is wrong, in a few words.
    pub fn describe(self) -> &'static str {
        self.rule().summary
    }

    /// When the rule fires and why that matters, in whole sentences.
    pub fn reason(self) -> &'static str {
        self.rule().reason
    }

    /// What to do about it, in whole sentences.
    pub fn remedy(self) -> &'static str {
        self.rule().remedy
    }
}
