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
    (Kind::Null, Count::OtherKeywords, "NULL nullptr"),
    (Kind::Type, Count::SignedTypes, "int long short ssize_t off_t int16_t int32_t int64_t"),
    (Kind::Type, Count::UnsignedTypes, "unsigned size_t uint16_t uint32_t uint64_t u16 u32 u64"),
    (Kind::Type, Count::ByteTypes, "char uint8_t u8 u_char"),
    (Kind::Type, Count::OtherKeywords, "void"),
    (Kind::Type, Count::Names, "bool float double signed auto"),
    (Kind::Qualifier, Count::OtherKeywords, "const"),
    (Kind::Qualifier, Count::Names, "volatile noexcept throw"),
    (Kind::Attribute, Count::Names, "__attribute__ __attribute __declspec alignas _Alignas asm"),
    (Kind::Attribute, Count::Names, "__asm__ decltype typeof __typeof__ _Pragma explicit"),
    (Kind::Specifier, Count::OtherKeywords, "static"),
    (Kind::Specifier, Count::Names, "inline virtual friend constexpr"),
    (Kind::Extern, Count::Names, "extern"),
    (Kind::Typedef, Count::Names, "typedef"),
    (Kind::Class, Count::OtherKeywords, "struct"),
    (Kind::Class, Count::Names, "class union"),
    (Kind::Enum, Count::Names, "enum"),
    (Kind::Namespace, Count::Names, "namespace"),
    (Kind::Template, Count::Names, "template"),
    (Kind::Operator, Count::Names, "operator"),
    (Kind::Requires, Count::Names, "requires"),
    (Kind::Access, Count::Names, "public private protected"),
    (Kind::Delete, Count::Names, "delete"),
    (Kind::Name, Count::UnboundedCalls, "strcpy strcat stpcpy wcscpy wcscat sprintf vsprintf gets"),
    (Kind::Name, Count::BoundedCalls, "strncpy strncat strlcpy strlcat strscpy fgets"),
    (Kind::Name, Count::BoundedCalls, "snprintf vsnprintf"),
    (Kind::Name, Count::MemoryCalls, "memcpy memmove"),
    (Kind::Name, Count::Allocations, "malloc alloca xmalloc g_malloc kmalloc kzalloc vmalloc"),
    (Kind::Name, Count::Allocations, "realloc xrealloc g_realloc krealloc"),
    (Kind::Name, Count::ArrayAllocations, "calloc reallocarray kcalloc kmalloc_array"),
    (Kind::Name, Count::Releases, "free kfree vfree kvfree g_free"),
    (Kind::Name, Count::Commands, "system popen"),
    (Kind::Name, Count::Prints, "printf printk fprintf dprintf syslog"),
    (Kind::Name, Count::Lengths, "strlen strnlen wcslen"),
];

const GROUPS: usize = 64;
const SLOTS: usize = 256;
/// All spellings, and 16 bytes so that a host can load any of them whole.
const POOL: usize = {
    let (mut row, mut len) = (0, 16);
    while let Some((_, [(.., text), ..])) = SPELLINGS.split_at_checked(row) {
        (row, len) = (row + 1, len + text.len());
    }
    len
};

#[derive(Clone, Copy)]
#[repr(C, align(4))]
struct Entry {
    /// The spelling's offset in the pool times 16, plus its length; 0 for a free slot.
    place: u16,
    symbol: Symbol,
}

#[repr(C)]
struct Table {
    multiplier: u32,
    /// Per group of hashes, the shift that moves all its names to free slots.
    shifts: [u8; GROUPS],
    slots: [Entry; SLOTS],
    pool: [u8; POOL],
}

const LAST_MULTIPLIER: u32 = 0x9e37_79b1u32.wrapping_add(0x3c6e_f372u32.wrapping_mul(12));
const PLAIN: Symbol = Symbol(Kind::Name, Count::Names);

/// Five bytes and the length tell the spellings apart, so no loop is needed.
#[inline(always)]
const fn sample(word: &[u8]) -> u32 {
    let ([first, second, ..], [.., last], Some(([.., left], [right, ..]))) =
        (word, word, word.split_at_checked(word.len() / 2))
    else {
        return 0;
    };
    u32::from_le_bytes([*first, *second, *right, *last])
        ^ (word.len() as u32) << 5
        ^ (*left as u32) << 12
}

const fn group(hash: u32) -> usize {
    (hash >> 26) as usize
}

const fn slot(hash: u32, shift: u8) -> usize {
    (hash >> 18).wrapping_add(shift as u32) as usize % SLOTS
}

#[expect(clippy::indexing_slicing, reason = "evaluated by the compiler")]
const fn build() -> Table {
    let free = Entry { place: 0, symbol: PLAIN };
    let mut table = Table {
        multiplier: 0x9e37_79b1,
        shifts: [0; GROUPS],
        slots: [free; SLOTS],
        pool: [0; POOL],
    };
    let (mut entries, mut used) = ([(0, free); SLOTS], 0);
    let (mut row, mut filled) = (0, 0);
    while row < SPELLINGS.len() {
        let (kind, count, text) = SPELLINGS[row];
        let (mut at, mut len) = (0, 0);
        while at <= text.len() {
            if at == text.len() || text.as_bytes()[at] == b' ' {
                assert!(len > 1 && len < 16);
                let word = table.pool.split_at(filled).0.split_at(filled - len).1;
                let place = ((filled - len) * 16 + len) as u16;
                entries[used] = (sample(word), Entry { place, symbol: Symbol(kind, count) });
                (used, len) = (used + 1, 0);
            } else {
                table.pool[filled] = text.as_bytes()[at];
                (filled, len) = (filled + 1, len + 1);
            }
            at += 1;
        }
        row += 1;
    }
    let mut current = 0;
    while current < GROUPS {
        let (mut slots, mut next) = (table.slots, 0);
        while next < used {
            let (hash, entry) = (entries[next].0.wrapping_mul(table.multiplier), entries[next].1);
            if group(hash) == current {
                let at = slot(hash, table.shifts[current]);
                if slots[at].place != 0 {
                    break;
                }
                slots[at] = entry;
            }
            next += 1;
        }
        if next == used {
            (table.slots, current) = (slots, current + 1);
        } else if table.shifts[current] < 24 {
            table.shifts[current] += 1;
        } else {
            assert!(table.multiplier != LAST_MULTIPLIER, "two spellings have the same sample");
            table.multiplier = table.multiplier.wrapping_add(0x3c6e_f372);
            (table.shifts, table.slots, current) = ([0; GROUPS], [free; SLOTS], 0);
        }
    }
    table
}

static TABLE: Table = build();

/// The meaning of the word of `len` bytes that `source` starts with.
#[inline(always)]
pub(super) fn lookup(source: &[u8], len: usize) -> Symbol {
    let word = source.get(..len).unwrap_or_default();
    let hash = sample(word).wrapping_mul(TABLE.multiplier);
    let shift = TABLE.shifts.get(group(hash)).copied().unwrap_or(0);
    let Some(entry) = TABLE.slots.get(slot(hash, shift)) else { return PLAIN };
    let (offset, known_len) = (usize::from(entry.place / 16), usize::from(entry.place % 16));
    let known = || TABLE.pool.get(offset..).unwrap_or_default();
    #[cfg(feature = "std")]
    if let (Some(known), Some(source)) = (known().first_chunk(), source.first_chunk()) {
        let same = (len == known_len) & (super::runs::vector::common_prefix(known, source) >= len);
        return core::hint::select_unpredictable(same, entry.symbol, PLAIN);
    }
    let same = len == known_len && word.iter().zip(known()).all(|(a, b)| a == b);
    if same { entry.symbol } else { PLAIN }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_is_found_and_no_near_miss_is() {
        for &(kind, count, words) in SPELLINGS {
            for word in words.split(' ') {
                for tail in ["", " with room for a vector load"] {
                    let text = [word, tail].concat();
                    assert_eq!(lookup(text.as_bytes(), word.len()), Symbol(kind, count));
                    for at in 0..word.len() {
                        let mut changed = text.clone().into_bytes();
                        changed[at] = b'Q';
                        assert_eq!(lookup(&changed, word.len()), PLAIN);
                    }
                }
            }
        }
    }
}
