//! C's types, as far as sizes and ranges need them.

/// A position in the tree's nodes.
#[cfg(target_pointer_width = "64")]
pub(crate) type NodeId = u32;
#[cfg(not(target_pointer_width = "64"))]
pub(crate) type NodeId = u16;

/// No node.
pub(crate) const NO_NODE: NodeId = 0;
/// The one node for every expression of which nothing is known.
pub(crate) const UNKNOWN_NODE: NodeId = 1;

/// What is left of a type without its pointers and arrays.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Scalar {
    /// A name with no known definition. It may stand for a pointer or an array.
    #[default]
    Unknown,
    Void,
    Record,
    // The numbers, in the order of C's conversions.
    Bool,
    Char,
    I8,
    U8,
    I16,
    U16,
    Wide,
    I32,
    U32,
    /// As wide as a pointer: 32 or 64 bits.
    Long,
    Size,
    I64,
    U64,
    Float,
    Double,
}

impl Scalar {
    /// The most bits that it has, if it is an integer.
    pub(crate) fn bits(self) -> Option<u32> {
        match self {
            Self::Bool | Self::Char | Self::I8 | Self::U8 => Some(8),
            Self::I16 | Self::U16 => Some(16),
            Self::Wide | Self::I32 | Self::U32 => Some(32),
            Self::Long | Self::Size | Self::I64 | Self::U64 => Some(64),
            _ => None,
        }
    }

    pub(crate) fn is_unsigned(self) -> bool {
        matches!(self, Self::Bool | Self::U8 | Self::U16 | Self::U32 | Self::Size | Self::U64)
    }

    /// Its least and greatest values on any platform. `i64::MAX` stands for anything greater too.
    pub(crate) fn limits(self) -> (i64, i64) {
        match self {
            Self::Bool => (0, 1),
            Self::Char => (-128, 255),
            Self::I8 => (-128, 127),
            Self::U8 => (0, 255),
            Self::I16 => (i16::MIN.into(), i16::MAX.into()),
            Self::U16 => (0, u16::MAX.into()),
            Self::I32 => (i32::MIN.into(), i32::MAX.into()),
            Self::U32 => (0, u32::MAX.into()),
            Self::Size | Self::U64 => (0, i64::MAX),
            _ => (i64::MIN, i64::MAX),
        }
    }

    pub(crate) fn unsigned(self) -> Self {
        match self {
            Self::Char => Self::U8,
            Self::I16 => Self::U16,
            Self::Long => Self::Size,
            Self::I64 => Self::U64,
            _ => Self::U32,
        }
    }
}

/// A size that depends on the platform or on a record's layout is counted in a unit of its own,
/// which compares only with itself.
pub(crate) type Unit = u32;

pub(crate) const BYTES: Unit = 0;
pub(crate) const POINTERS: Unit = 1;
pub(crate) const WIDE_CHARACTERS: Unit = 2;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Type {
    /// The hash of a record's tag or of an unknown type's name, or 0.
    pub name: u32,
    /// An array's lengths, outermost first.
    pub lengths: [NodeId; 2],
    pub scalar: Scalar,
    /// The levels of pointer under any arrays.
    pub pointers: u8,
    pub is_const: bool,
}

impl Type {
    pub(crate) const UNKNOWN: Self = Self::of(Scalar::Unknown);
    pub(crate) const INT: Self = Self::of(Scalar::I32);
    pub(crate) const SIZE: Self = Self::of(Scalar::Size);

    pub(crate) const fn of(scalar: Scalar) -> Self {
        Self { name: 0, lengths: [NO_NODE; 2], scalar, pointers: 0, is_const: false }
    }

    #[inline]
    pub(crate) fn is_array(self) -> bool {
        self.lengths[0] != NO_NODE
    }

    /// Whether it is a pointer, or an array that decays to one.
    #[inline]
    pub(crate) fn points(self) -> bool {
        self.pointers > 0 || self.is_array()
    }

    /// Its scalar, if it is nothing more.
    #[inline]
    pub(crate) fn plain(self) -> Scalar {
        if self.points() { Scalar::Unknown } else { self.scalar }
    }

    pub(crate) fn is_integer(self) -> bool {
        self.plain().bits().is_some()
    }

    pub(crate) fn is_float(self) -> bool {
        self.plain() >= Scalar::Float
    }

    pub(crate) fn is_known(self) -> bool {
        self.points() || self.scalar != Scalar::Unknown
    }

    /// What it points to.
    pub(crate) fn element(self) -> Self {
        match (self.lengths, self.pointers) {
            ([NO_NODE, _], 0) => Self::UNKNOWN,
            ([NO_NODE, _], pointers) => Self { pointers: pointers - 1, ..self },
            ([_, inner], _) => Self { lengths: [inner, NO_NODE], ..self },
        }
    }

    pub(crate) fn pointer(self) -> Self {
        let target = if self.is_array() { Self::UNKNOWN } else { self };
        Self { pointers: target.pointers.saturating_add(1), ..target }
    }

    /// The pointer that an array becomes.
    pub(crate) fn decayed(self) -> Self {
        if self.is_array() { self.element().pointer() } else { self }
    }

    /// An array of this type.
    pub(crate) fn array(self, length: NodeId) -> Self {
        match self.lengths {
            [inner, NO_NODE] => Self { lengths: [length, inner], ..self },
            _ => Self { lengths: [length, UNKNOWN_NODE], ..Self::UNKNOWN },
        }
    }

    /// The size of one of its innermost elements.
    pub(crate) fn element_size(self) -> Option<(i64, Unit)> {
        match self.scalar {
            _ if self.pointers > 0 => Some((1, POINTERS)),
            Scalar::Long | Scalar::Size => Some((1, POINTERS)),
            Scalar::Wide => Some((1, WIDE_CHARACTERS)),
            Scalar::Unknown | Scalar::Record => (self.name != 0).then_some((1, self.name)),
            Scalar::Void => Some((1, BYTES)),
            Scalar::Float => Some((4, BYTES)),
            Scalar::Double => Some((8, BYTES)),
            integer => integer.bits().map(|bits| ((bits / 8).into(), BYTES)),
        }
    }

    /// The type of arithmetic on two operands.
    pub(crate) fn common(self, other: Self) -> Self {
        match self.plain().min(other.plain()) {
            least if least >= Scalar::Bool => {
                Self::of(self.scalar.max(other.scalar).max(Scalar::I32))
            }
            _ if self.is_float() || other.is_float() => Self::of(Scalar::Double),
            _ => Self::UNKNOWN,
        }
    }
}
