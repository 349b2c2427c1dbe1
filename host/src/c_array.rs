//! A model as source code, for C and C++ programs to link.

use crate::output::Kind;
use std::io::{self, Write};

/// The source and the header.
pub const KIND: Kind = Kind { name: "model in C", beginnings: &[b"/* A vulngate model"] };

const PREAMBLE: &str = "/* A vulngate model, written by `vulngate export`. */";

/// The keywords of C23 and C++26, and what compilers and `vulngate.h`'s includes define.
const TAKEN: &str = "alignas alignof and and_eq asm auto bitand bitor bool break case catch char \
    char8_t char16_t char32_t class co_await co_return co_yield compl concept const const_cast \
    consteval constexpr constinit continue contract_assert decltype default delete do double \
    dynamic_cast else enum explicit export extern false float for friend goto if inline int long \
    mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public \
    register reinterpret_cast requires restrict return short signed sizeof static static_assert \
    static_cast struct switch template this thread_local throw true try typedef typeid typename \
    typeof typeof_unqual union unsigned using virtual void volatile wchar_t while xor xor_eq \
    _Alignas _Alignof _Atomic _BitInt _Bool _Complex _Decimal32 _Decimal64 _Decimal128 _Generic \
    _Imaginary _Noreturn _Pragma _Static_assert _Thread_local \
    NULL linux main max_align_t nullptr_t offsetof ptrdiff_t size_t std unix intptr_t uintptr_t \
    int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t";

/// A name that an array can have in both languages.
#[derive(Clone, Debug)]
pub struct Name(String);

/// Why an array cannot have a name.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum NameError {
    /// It is not spelled as one.
    #[error("not a C identifier")]
    NotAnIdentifier,
    /// It already means something.
    #[error("a keyword or a reserved name in C or C++")]
    Taken,
}

impl std::str::FromStr for Name {
    type Err = NameError;

    fn from_str(name: &str) -> Result<Self, NameError> {
        let is_identifier = name.starts_with(|first: char| !first.is_ascii_digit())
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        if !is_identifier {
            Err(NameError::NotAnIdentifier)
        } else if name.starts_with("__") || TAKEN.split(' ').any(|taken| taken == name) {
            Err(NameError::Taken)
        } else {
            Ok(Self(name.into()))
        }
    }
}

/// The array `name`, and its size `name_size`. Both have C's linkage in either language.
pub struct CArray<'a> {
    /// The array's name.
    pub name: &'a Name,
    /// Its contents.
    pub bytes: &'a [u8],
}

impl CArray<'_> {
    /// Writes their definitions, which need no header.
    pub fn write_source(&self, out: &mut dyn Write) -> io::Result<()> {
        let Name(name) = self.name;
        let len = self.bytes.len();
        writeln!(out, "{PREAMBLE}")?;
        self.write_declarations(out)?;
        writeln!(out, "\nconst size_t {name}_size = {len};")?;
        writeln!(out, "const unsigned char {name}[{len}] = {{")?;
        for row in self.bytes.chunks(16) {
            let numbers: String = row.iter().map(|byte| format!(" 0x{byte:02x},")).collect();
            writeln!(out, "   {numbers}")?;
        }
        writeln!(out, "}};")
    }

    /// Writes their declarations.
    pub fn write_header(&self, out: &mut dyn Write) -> io::Result<()> {
        let guard = format!("VULNGATE_EXPORT_{}_H", self.name.0);
        writeln!(out, "{PREAMBLE}\n#ifndef {guard}\n#define {guard}\n")?;
        self.write_declarations(out)?;
        writeln!(out, "\n#endif")
    }

    fn write_declarations(&self, out: &mut dyn Write) -> io::Result<()> {
        let Name(name) = self.name;
        writeln!(out, "#include <stddef.h>\n\n#ifdef __cplusplus\nextern \"C\" {{\n#endif")?;
        writeln!(out, "extern const unsigned char {name}[{}];", self.bytes.len())?;
        writeln!(out, "extern const size_t {name}_size;")?;
        writeln!(out, "#ifdef __cplusplus\n}}\n#endif")
    }
}
