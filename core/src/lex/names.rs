//! Keywords and library functions, in a perfect hash table built by the compiler.

use super::token::{Kind, Symbol};
use crate::Count;

/// The middle column feeds stored models and is frozen: a new spelling takes `Count::Names`.
const SPELLINGS: &[(Kind, Count, &str)] = &[
    (Kind::If, Count::Ifs, "if"),
    (Kind::If, Count::Names, "switch"),
    (Kind::Else, Count::Elses, "else"),
    (Kind::Loop, Count::Fors, "for"),
    (Kind::Loop, Count::Whiles, "while"),
    (Kind::Loop, Count::Names, "do"),
    (Kind::Case, Count::Cases, "case"),
    (Kind::Case, Count::Names, "default"),
    (Kind::Goto, Count::Gotos, "goto"),
    (Kind::Return, Count::Returns, "return"),
    (Kind::Break, Count::Breaks, "break continue"),
    (Kind::Try, Count::Names, "try"),
    (Kind::Catch, Count::Names, "catch"),
    (Kind::Sizeof, Count::Sizeofs, "sizeof"),
    (Kind::Null, Count::Nulls, "NULL nullptr"),
    (Kind::Type, Count::SignedTypes, "int long short ssize_t off_t int16_t int32_t int64_t"),
    (Kind::Type, Count::UnsignedTypes, "unsigned size_t uint16_t uint32_t uint64_t u16 u32 u64"),
    (Kind::Type, Count::ByteTypes, "char uint8_t u8 u_char"),
    (Kind::Type, Count::Voids, "void"),
    (Kind::Type, Count::Names, "bool float double signed auto"),
    (Kind::Qualifier, Count::Consts, "const"),
    (Kind::Qualifier, Count::Names, "volatile noexcept throw"),
    (Kind::Attribute, Count::Names, "__attribute__ __attribute __declspec alignas _Alignas asm"),
    (Kind::Attribute, Count::Names, "__asm__ decltype typeof __typeof__ _Pragma explicit"),
    (Kind::Specifier, Count::Statics, "static"),
    (Kind::Specifier, Count::Names, "inline virtual friend constexpr"),
    (Kind::Extern, Count::Names, "extern"),
    (Kind::Typedef, Count::Names, "typedef"),
    (Kind::Class, Count::Structs, "struct"),
    (Kind::Class, Count::Names, "class union"),
    (Kind::Enum, Count::Names, "enum"),
    (Kind::Namespace, Count::Names, "namespace"),
    (Kind::Template, Count::Names, "template"),
    (Kind::Operator, Count::Names, "operator"),
    (Kind::Requires, Count::Names, "requires"),
    (Kind::Access, Count::Names, "public private protected"),
    (Kind::Delete, Count::Names, "delete"),
    (Kind::Std, Count::Names, "std"),
    (Kind::Copy, Count::UnboundedCalls, "strcpy strcat stpcpy wcscpy wcscat"),
    (Kind::Sprintf, Count::UnboundedCalls, "sprintf vsprintf"),
    (Kind::Gets, Count::UnboundedCalls, "gets"),
    (Kind::Scanf, Count::Names, "scanf sscanf fscanf"),
    (Kind::Name, Count::BoundedCalls, "strncpy strncat strlcpy strlcat strscpy fgets vsnprintf"),
    (Kind::Print3, Count::BoundedCalls, "snprintf"),
    (Kind::Name, Count::MemoryCalls, "memcpy memmove"),
    (Kind::Allocate, Count::Allocations, "malloc alloca xmalloc g_malloc kmalloc kzalloc vmalloc"),
    (Kind::Reallocate, Count::Allocations, "realloc xrealloc g_realloc krealloc"),
    (Kind::ArrayAllocate, Count::ArrayAllocations, "calloc reallocarray kcalloc kmalloc_array"),
    (Kind::Release, Count::Releases, "free kfree vfree kvfree g_free"),
    (Kind::Command, Count::Commands, "system popen"),
    (Kind::Print1, Count::Prints, "printf printk"),
    (Kind::Print2, Count::Prints, "fprintf dprintf syslog"),
    (Kind::Strlen, Count::Lengths, "strlen strnlen wcslen"),
    (Kind::Exit, Count::Names, "exit _exit abort longjmp panic BUG"),
];

/// The first 16 bytes of a word, padded with zeros.
#[derive(Clone, Copy)]
#[repr(align(4))]
pub(super) struct Key(pub [u8; 16]);

impl Key {
    #[inline]
    const fn lanes(&self) -> [u32; 4] {
        let all = u128::from_le_bytes(self.0);
        [all as u32, (all >> 32) as u32, (all >> 64) as u32, (all >> 96) as u32]
    }

    /// Feeds `Count::DistinctNames`, so it is frozen too.
    #[inline]
    pub(super) const fn hash(&self) -> u32 {
        let [a, b, c, d] = self.lanes();
        let low = a.wrapping_mul(0x9e37_79b1) ^ b.wrapping_mul(0x85eb_ca6b).rotate_left(16);
        let high = c.wrapping_mul(0xc2b2_ae35).rotate_left(8) ^ d.rotate_left(5);
        let mixed = low ^ high;
        (mixed ^ mixed >> 15).wrapping_mul(0x2c1b_3c6d)
    }
}

const GROUPS: usize = 64;
const SLOTS: usize = 256;
const ENTRIES: usize = 160;

#[derive(Clone, Copy)]
struct Entry {
    key: Key,
    symbol: Symbol,
}

struct Table {
    /// Per group of hashes, the shift that moves all its names to free slots.
    shifts: [u8; GROUPS],
    slots: [u8; SLOTS],
    entries: [Entry; ENTRIES],
}

const PLAIN: Symbol = Symbol(Kind::Name, Count::Names);

const fn group(hash: u32) -> usize {
    (hash >> 26) as usize
}

const fn slot(hash: u32, shift: u8) -> usize {
    (hash >> 17).wrapping_add(shift as u32) as usize % SLOTS
}

#[expect(clippy::indexing_slicing, reason = "evaluated by the compiler")]
const fn build() -> Table {
    let empty = Entry { key: Key([0; 16]), symbol: PLAIN };
    let mut table = Table { shifts: [0; GROUPS], slots: [0; SLOTS], entries: [empty; ENTRIES] };
    // Entry 0 stays empty, for the free slots.
    let (mut row, mut used) = (0, 1);
    while row < SPELLINGS.len() {
        let (kind, count, text) = SPELLINGS[row];
        let (mut at, mut len) = (0, 0);
        while at <= text.len() {
            if at == text.len() || text.as_bytes()[at] == b' ' {
                assert!(len < 16, "a key must end in a zero to differ from longer words");
                table.entries[used].symbol = Symbol(kind, count);
                (used, len) = (used + 1, 0);
            } else {
                table.entries[used].key.0[len] = text.as_bytes()[at];
                len += 1;
            }
            at += 1;
        }
        row += 1;
    }
    let mut current = 0;
    while current < GROUPS {
        let (mut slots, mut entry) = (table.slots, 1);
        while entry < used {
            let hash = table.entries[entry].key.hash();
            if group(hash) == current {
                let at = slot(hash, table.shifts[current]);
                if slots[at] != 0 {
                    break;
                }
                slots[at] = entry as u8;
            }
            entry += 1;
        }
        if entry == used {
            (table.slots, current) = (slots, current + 1);
        } else {
            assert!(table.shifts[current] < u8::MAX, "two names collide: change `slot`");
            table.shifts[current] += 1;
        }
    }
    table
}

static TABLE: Table = build();

/// The meaning of a word, given its key and the key's hash.
#[inline]
pub(super) fn lookup(key: &Key, hash: u32) -> Symbol {
    let shift = TABLE.shifts.get(group(hash)).copied().unwrap_or(0);
    let entry = TABLE.slots.get(slot(hash, shift)).copied().unwrap_or(0);
    let Some(entry) = TABLE.entries.get(usize::from(entry)) else { return PLAIN };
    let same = u128::from_le_bytes(entry.key.0) == u128::from_le_bytes(key.0);
    core::hint::select_unpredictable(same, entry.symbol, PLAIN)
}
