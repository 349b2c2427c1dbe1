//! What the firmware costs, measured from its ELF file and its run.

use crate::qemu::{self, instructions};
use crate::setup::Budget;
use crate::spread::Spread;
use crate::wire::{self, Results};
use anyhow::Result;
use object::{Object, ObjectSection, ObjectSymbol, SymbolKind};
use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

/// Parts of the names of the soft-float routines, the allocator and panic formatting.
const FORBIDDEN: &[&str] =
    &["__aeabi_f", "__aeabi_d", "sf3", "df3", "sisf", "sidf", "__rust_alloc", "panic", "4core3fmt"];
/// The micro:bit's clock.
const CYCLES_PER_MILLISECOND: f64 = 16e3;

#[derive(serde::Serialize)]
pub struct Measurements {
    flash_bytes: u64,
    flash_sections: BTreeMap<&'static str, u64>,
    ram_bytes: u64,
    static_ram_bytes: u64,
    stack_peak_bytes: u64,
    instructions_per_byte: f64,
    instructions_per_function: Spread,
    /// At one cycle per instruction, which a real Cortex-M0 does not reach.
    estimated_milliseconds_per_function: Spread,
    /// Those that did not fit in the board's memory for cues.
    functions_without_cues: usize,
    /// Inputs with any result that differs from the host's.
    mismatches: usize,
    /// The places of those among the inputs.
    #[serde(skip)]
    pub differing_inputs: Vec<usize>,
    forbidden_symbols: Vec<String>,
}

impl Measurements {
    /// Runs `inputs` on the board, and compares the results with the host's.
    pub fn take(image: &Path, model: &[u8], inputs: &[&[u8]], host: &Results) -> Result<Self> {
        let (sent, stack) = qemu::boot(image, model, &wire::frames(inputs))?;
        let board = Results::decode(&sent)?;
        let image = std::fs::read(image)?;
        let elf = object::File::parse(&*image)?;
        let size = |name: &str| elf.section_by_name(name).map_or(0, |section| section.size());
        let mut flash_sections = BTreeMap::from(
            [".vector_table", ".text", ".rodata", ".data"].map(|name| (name, size(name))),
        );
        flash_sections.insert("model", model.len() as u64);
        let static_ram_bytes = [".data", ".bss", ".uninit"].map(size).iter().sum();
        let forbidden_symbols = elf
            .symbols()
            .filter(|symbol| symbol.kind() == SymbolKind::Text)
            .filter_map(|symbol| symbol.name().ok())
            .filter(|name| FORBIDDEN.iter().any(|part| name.contains(part)));
        let differing_inputs = board.differing_files(host);
        let bytes: usize = inputs.iter().map(|input| input.len()).sum();
        let per_function = || board.ticks.iter().map(|&ticks| instructions(ticks.into()));
        Ok(Self {
            flash_bytes: flash_sections.values().sum(),
            flash_sections,
            ram_bytes: static_ram_bytes + u64::from(stack),
            static_ram_bytes,
            stack_peak_bytes: stack.into(),
            instructions_per_byte: instructions(board.total_ticks) / bytes.max(1) as f64,
            instructions_per_function: Spread::of(per_function()),
            estimated_milliseconds_per_function: Spread::of(
                per_function().map(|count| count / CYCLES_PER_MILLISECOND),
            ),
            functions_without_cues: board.functions.iter().filter(|f| f.lacks_cues()).count(),
            mismatches: differing_inputs.len(),
            differing_inputs,
            forbidden_symbols: forbidden_symbols.map(Into::into).collect(),
        })
    }

    /// The budgets that are broken.
    pub fn breaches(&self, budget: &Budget) -> Vec<String> {
        let Budget { flash_bytes, ram_bytes, instructions_per_byte } = *budget;
        let checks = [
            (self.flash_bytes > flash_bytes, format!("flash is over {flash_bytes} bytes")),
            (self.ram_bytes > ram_bytes, format!("RAM is over {ram_bytes} bytes")),
            (
                self.instructions_per_byte > instructions_per_byte,
                format!("over {instructions_per_byte} instructions per byte"),
            ),
            (
                !self.forbidden_symbols.is_empty(),
                format!("linked: {}", self.forbidden_symbols.join(", ")),
            ),
        ];
        checks.into_iter().filter_map(|(is_broken, breach)| is_broken.then_some(breach)).collect()
    }
}

impl fmt::Display for Measurements {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { flash_bytes, ram_bytes, static_ram_bytes, stack_peak_bytes, .. } = self;
        let sections: Vec<_> =
            self.flash_sections.iter().map(|(name, size)| format!("{name} {size}")).collect();
        let milliseconds = &self.estimated_milliseconds_per_function;
        writeln!(f, "flash         {flash_bytes} bytes ({})", sections.join(", "))?;
        write!(f, "RAM           {ram_bytes} bytes ")?;
        writeln!(f, "(static {static_ram_bytes}, stack peak {stack_peak_bytes})")?;
        writeln!(f, "instructions  {:.1} per source byte", self.instructions_per_byte)?;
        writeln!(f, "  a function  {}", self.instructions_per_function)?;
        writeln!(f, "  ms          {milliseconds:.1} (at least: 16 MHz, one cycle each)")?;
        if self.functions_without_cues > 0 {
            writeln!(f, "cues          {} functions did not fit", self.functions_without_cues)?;
        }
        writeln!(f, "mismatches    {} against the host", self.mismatches)
    }
}
