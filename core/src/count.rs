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
    SignedTypes "signed integer types",
    UnsignedTypes "unsigned integer types",
    ByteTypes "byte types",

    OtherKeywords "`void`, `const`, `static`, `struct` and null",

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

const RAW_COUNTS: usize = Count::Numbers as usize;

/// The value of every [`Count`] for one function. Those of raw text saturate at 32 bits, and
/// those of tokens at 16.
#[derive(Clone, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Tally {
    tokens: [u16; (Count::ALL.len() - RAW_COUNTS).next_multiple_of(2)],
    raw: [u32; if cfg!(feature = "raw-text") { RAW_COUNTS } else { 0 }],
}

impl Default for Tally {
    #[inline(always)]
    fn default() -> Self {
        Self { tokens: [0; _], raw: [0; _] }
    }
}

impl Tally {
    /// The value of one count.
    #[inline]
    pub fn get(&self, count: Count) -> u32 {
        self.of_id(count as u8)
    }

    #[inline(always)]
    pub(crate) fn of_id(&self, id: u8) -> u32 {
        match self.tokens.get(usize::from(id).wrapping_sub(RAW_COUNTS)) {
            Some(&value) => value.into(),
            None => self.raw.get(usize::from(id)).copied().unwrap_or(0),
        }
    }

    #[inline(always)]
    pub(crate) fn add_raw(&mut self, count: Count, amount: u32) {
        if let Some(value) = self.raw.get_mut(count as usize) {
            *value = value.saturating_add(amount);
        }
    }

    #[inline(always)]
    pub(crate) fn increment(&mut self, count: Count) {
        if let Some(value) = self.tokens.get_mut((count as usize).wrapping_sub(RAW_COUNTS))
            && *value != u16::MAX
        {
            *value += 1;
        }
    }

    pub(crate) fn raise(&mut self, count: Count, to: u32) {
        if let Some(value) = self.tokens.get_mut((count as usize).wrapping_sub(RAW_COUNTS)) {
            *value = to.clamp((*value).into(), u16::MAX.into()) as u16;
        }
    }

    /// The number of tokens of all classes.
    pub(crate) fn sum_of_classes(&self) -> u32 {
        self.tokens
            .iter()
            .take(Count::Tokens as usize - RAW_COUNTS)
            .map(|&value| u32::from(value))
            .sum()
    }
}
