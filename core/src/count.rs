//! The structural counts that a model can take as inputs.
//!
//! A model names its counts by number. A released number never changes its meaning: add a new
//! count at the end instead.

macro_rules! counts {
    ($($name:ident $doc:literal,)*) => {
        /// One measurement of a function's structure.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(u8)]
        pub enum Count {
            $(#[doc = $doc] $name,)*
        }

        impl Count {
            /// Every count, in the order of its number.
            pub const ALL: &[Count] = &[$(Count::$name,)*];

            /// What is counted, in a few words.
            pub fn describe(self) -> &'static str {
                match self {
                    $(Count::$name => $doc,)*
                }
            }
        }
    };
}

counts! {
    RawLength "characters",
    RawOpenBraces "`{` characters",
    RawCloseBraces "`}` characters",
    RawSemicolons "`;` characters",
    RawRisky "risky substrings",
    RawSafer "safer substrings",

    Numbers "numbers",
    Strings "string literals",
    Characters "character literals",
    Conversions "format conversions",
    Hashes "`#` marks",
    Blocks "`{`",
    BlockEnds "`}`",
    Parens "`(`",
    ParenEnds "`)`",
    Indexes "`[`",
    Statements "`;`",
    Commas "commas",
    Assignments "`=`",
    Updates "compound assignments",
    Steps "`++` and `--`",
    Orderings "`<`, `>`, `<=` and `>=`",
    Equalities "`==` and `!=`",
    Logic "`&&` and `||`",
    Negations "`!`",
    Choices "`?`",
    Sums "`+` and `-`",
    Stars "`*`",
    Divisions "`/` and `%`",
    BitOperators "`<<`, `|`, `^` and `~`",
    Ampersands "`&`",
    Arrows "`->`",
    Dots "`.`",
    Scopes "`::`",
    OtherMarks "other punctuation",

    Ifs "`if`",
    Elses "`else`",
    Fors "`for`",
    Whiles "`while`",
    Cases "`case`",
    Gotos "`goto`",
    Returns "`return`",
    Breaks "`break` and `continue`",
    Sizeofs "`sizeof`",
    Nulls "null pointers",
    SignedTypes "signed integer types",
    UnsignedTypes "unsigned integer types",
    ByteTypes "byte types",
    Voids "`void`",
    Consts "`const`",
    Statics "`static`",
    Structs "`struct`",

    Names "other names",
    UnboundedCalls "unbounded string functions",
    BoundedCalls "bounded string functions",
    MemoryCalls "memory copies",
    Allocations "allocations",
    ArrayAllocations "array allocations",
    Releases "releases of memory",
    Commands "shell commands",
    Prints "formatted output",
    Lengths "string lengths",

    Tokens "tokens",
    Depth "deepest nesting",
    DepthSum "nesting summed over statements",
    Calls "calls",
    DistinctNames "distinct names",
    Parameters "commas before the body",
    AllocationProducts "`*` in allocation arguments",
    BarePrints "formatted output without a literal",
    ReleasedNames "mentions of a released name",
}

impl Count {
    /// The count with this number, if this release knows it.
    pub fn from_id(id: u8) -> Option<Self> {
        Self::ALL.get(usize::from(id)).copied()
    }

    /// Whether this count tallies identifiers, as opposed to keywords, literals or punctuation.
    pub(crate) const fn is_name(self) -> bool {
        (self as u8).wrapping_sub(Count::Names as u8) <= Count::Lengths as u8 - Count::Names as u8
    }
}

/// The value of every [`Count`] for one function. Values saturate.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tally([u32; Count::ALL.len()]);

impl Default for Tally {
    fn default() -> Self {
        Self([0; Count::ALL.len()])
    }
}

impl Tally {
    /// The value of one count.
    #[inline]
    pub fn get(&self, count: Count) -> u32 {
        self.0.get(count as usize).copied().unwrap_or(0)
    }

    #[inline]
    pub(crate) fn add(&mut self, count: Count, amount: u32) {
        self.set(count, self.get(count).saturating_add(amount));
    }

    #[inline]
    pub(crate) fn set(&mut self, count: Count, value: u32) {
        if let Some(slot) = self.0.get_mut(count as usize) {
            *slot = value;
        }
    }
}
