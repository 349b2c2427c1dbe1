//! What the firmware costs, measured from its ELF file and its run.

use crate::qemu::{self, TICKS_PER_INSTRUCTION};
use crate::wire::{self, Results};
use anyhow::Result;
use firmware_sim::float::{self, Real};
use object::{Object, ObjectSection, ObjectSymbol};
use serde::Serialize;
use std::collections::BTreeMap;
use std::path::Path;
use vulngate_core::text::Reader;
use vulngate_core::{Counter, Model, Scanner, TableCounter};

const FLASH_BUDGET: u64 = 64 * 1024;
const RAM_BUDGET: u64 = 4 * 1024;
const INSTRUCTION_BUDGET: f64 = 200.0;
/// Parts of the names of the soft-float routines, the allocator and panic formatting.
const FORBIDDEN: &[&str] =
    &["__aeabi_f", "__aeabi_d", "sf3", "df3", "sisf", "sidf", "__rust_alloc", "panic", "4core3fmt"];
/// Float arithmetic is slow to emulate, so it is timed on at most so many functions.
const BASELINE_FUNCTIONS: usize = 2000;

#[derive(Serialize)]
pub struct Measurements {
    pub flash_bytes: u64,
    pub flash_sections: BTreeMap<String, u64>,
    pub ram_bytes: u64,
    pub static_ram_bytes: u64,
    pub stack_peak_bytes: u64,
    pub instructions_per_byte: f64,
    pub instructions_per_function: Spread,
    /// At 48 MHz and one cycle per instruction, which a real Cortex-M0 does not quite reach.
    pub estimated_milliseconds_per_function: Spread,
    /// Files with any result that differs from the host's.
    pub mismatches: usize,
    /// The places of those files among the sources.
    #[serde(skip)]
    pub differing_files: Vec<usize>,
    pub forbidden_symbols: Vec<String>,
    pub integer_arithmetic: Arithmetic,
    pub micromath_arithmetic: Arithmetic,
}

#[derive(Serialize)]
pub struct Spread {
    pub median: f64,
    pub p99: f64,
}

/// From counts to a logit.
#[derive(Serialize)]
pub struct Arithmetic {
    pub instructions: Spread,
    /// Against the same model in `f64`.
    pub logit_error: Spread,
}

impl Spread {
    fn of(values: impl Iterator<Item = f64>) -> Self {
        let mut values: Vec<_> = values.collect();
        values.sort_by(f64::total_cmp);
        let at =
            |percent: usize| values.get(values.len() * percent / 100).copied().unwrap_or(f64::NAN);
        Self { median: at(50), p99: at(99) }
    }
}

fn instructions(ticks: u32) -> f64 {
    (f64::from(ticks) / TICKS_PER_INSTRUCTION).round()
}

impl Measurements {
    /// Runs `files` on the board, and compares the results with the host's.
    pub fn take(
        model: &Model<'_>,
        images: &qemu::Images,
        files: &[Vec<u8>],
        host: &Results,
    ) -> Result<Self> {
        let (sent, stack) =
            qemu::boot(&images.scanner, &wire::frames(files.iter().map(Vec::as_slice)))?;
        let (board, image) = (Results::decode(&sent)?, std::fs::read(&images.scanner)?);
        let elf = object::File::parse(&*image)?;
        let size = |name: &str| elf.section_by_name(name).map_or(0, |section| section.size());
        let in_flash = [".vector_table", ".text", ".rodata", ".data"]
            .map(|name| (name.to_owned(), size(name)));
        let static_ram_bytes = [".data", ".bss", ".uninit"].map(size).iter().sum();
        let symbols = elf
            .symbols()
            .filter(|symbol| symbol.kind() == object::SymbolKind::Text)
            .filter_map(|symbol| symbol.name().ok());
        let differing_files = board.differing_files(host);
        let bytes: usize = files.iter().map(Vec::len).sum();
        let per_function = || board.ticks.iter().copied().map(instructions);
        let [integer_arithmetic, micromath_arithmetic] =
            compare_arithmetic(model, &images.float_baseline, files)?;
        Ok(Self {
            flash_bytes: in_flash.iter().map(|(_, size)| size).sum(),
            flash_sections: in_flash.into(),
            ram_bytes: static_ram_bytes + u64::from(stack),
            static_ram_bytes,
            stack_peak_bytes: stack.into(),
            instructions_per_byte: board.total_ticks as f64
                / TICKS_PER_INSTRUCTION
                / bytes.max(1) as f64,
            instructions_per_function: Spread::of(per_function()),
            estimated_milliseconds_per_function: Spread::of(
                per_function().map(|count| count / 48e3),
            ),
            mismatches: differing_files.len(),
            differing_files,
            forbidden_symbols: symbols
                .filter(|name| FORBIDDEN.iter().any(|part| name.contains(part)))
                .map(Into::into)
                .collect(),
            integer_arithmetic,
            micromath_arithmetic,
        })
    }

    /// The budgets that are broken.
    pub fn breaches(&self) -> Vec<String> {
        let checks = [
            (self.flash_bytes > FLASH_BUDGET, format!("flash is over {FLASH_BUDGET} bytes")),
            (self.ram_bytes > RAM_BUDGET, format!("RAM is over {RAM_BUDGET} bytes")),
            (
                self.instructions_per_byte > INSTRUCTION_BUDGET,
                format!("over {INSTRUCTION_BUDGET} instructions per byte"),
            ),
            (
                !self.forbidden_symbols.is_empty(),
                format!("linked: {}", self.forbidden_symbols.join(", ")),
            ),
        ];
        checks.into_iter().filter_map(|(is_broken, breach)| is_broken.then_some(breach)).collect()
    }
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Exact(f64);

macro_rules! operators {
    ($($name:ident $method:ident),*) => {$(
        impl std::ops::$name for Exact {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }
    )*};
}

operators!(Add add, Sub sub, Mul mul, Div div);

impl Real for Exact {
    fn of(value: i32) -> Self {
        Self(value.into())
    }

    fn log(self) -> Self {
        Self(self.0.ln())
    }

    fn power(self) -> Self {
        Self(self.0.exp())
    }

    fn root(self) -> Self {
        Self(self.0.sqrt())
    }
}

fn compare_arithmetic(
    model: &Model<'_>,
    image: &Path,
    files: &[Vec<u8>],
) -> Result<[Arithmetic; 2]> {
    let (mut functions, mut scanner) = (Vec::new(), Scanner::new(model));
    for file in files {
        scanner.scan(file, &mut |function| functions.push(&file[function.definition.bytes]));
    }
    let stride = functions.len().div_ceil(BASELINE_FUNCTIONS).max(1);
    let functions: Vec<_> = functions.into_iter().step_by(stride).collect();
    let (sent, _) = qemu::boot(image, &wire::frames(functions.iter().copied()))?;
    let (mut sent, mut rows) = (&*sent, Vec::new());
    let mut reader = Reader::new(model.text_mode(), TableCounter::new(model));
    for code in functions {
        reader.push(code);
        let Exact(exact) =
            reader.finish(|counter, tally| float::logit(model, counter.counts(), tally));
        let [integer, integer_ticks, real, real_ticks] = wire::words(&mut sent)?;
        let (integer, real) =
            (f64::from(integer as i32) / 65536.0, f64::from(f32::from_bits(real)));
        rows.push([(integer_ticks, integer - exact), (real_ticks, real - exact)]);
    }
    Ok([0, 1].map(|path| Arithmetic {
        instructions: Spread::of(rows.iter().map(|row| instructions(row[path].0))),
        logit_error: Spread::of(rows.iter().map(|row| row[path].1.abs())),
    }))
}
