//! The emulated board: semihosting stands in for a UART, and SysTick counts instructions.

use core::ffi::CStr;
use cortex_m::peripheral::SYST;
use cortex_m::peripheral::syst::SystClkSource;
use cortex_m_semihosting::{debug, nr, syscall};
use firmware_sim::Port;
use vulngate_core::Model;

const TICK_MASK: u32 = (1 << 24) - 1;
const PAINT: u32 = 0xc5c5_c5c5;

unsafe extern "C" {
    /// The end of static data, and the top of the stack, from cortex-m-rt's linker script.
    static mut __sheap: u32;
    static _stack_start: u32;
    /// The flash slot that holds the model, from `memory.x`.
    static _model_start: u8;
    static _model_end: u8;
}

pub struct Board {
    input: usize,
    output: usize,
    counter: u32,
    ticks: u32,
}

/// Runs `program` with the model in flash, sends the stack's peak in bytes, and stops.
#[inline(always)]
pub fn run(program: impl FnOnce(&Model<'_>, &mut Board)) -> ! {
    let (bottom, top) = (&raw mut __sheap, &raw const _stack_start);
    let free = (cortex_m::register::msp::read() as usize - bottom as usize) / 4;
    for word in 0..free {
        // SAFETY: between static data and the stack pointer lies only unused stack.
        unsafe { bottom.add(word).write_volatile(PAINT) };
    }
    // SAFETY: nothing else takes the peripherals.
    let mut timer = unsafe { cortex_m::Peripherals::steal() }.SYST;
    timer.set_clock_source(SystClkSource::Core);
    timer.set_reload(TICK_MASK);
    timer.enable_counter();
    let (input, output) =
        (open(c"input", nr::open::R_BINARY), open(c"output", nr::open::W_TRUNC_BINARY));
    let mut board = Board { input, output, counter: 0, ticks: 0 };
    let Ok(model) = &Model::from_bytes(model_slot()) else { stop(debug::EXIT_FAILURE) };
    board.clock();
    board.ticks = 0;
    program(model, &mut board);
    // SAFETY: the same words as were painted.
    let untouched =
        (0..free).take_while(|&word| unsafe { bottom.add(word).read_volatile() } == PAINT);
    board.send_word((top as usize - bottom as usize - 4 * untouched.count()) as u32);
    stop(debug::EXIT_SUCCESS)
}

fn model_slot() -> &'static [u8] {
    let start = &raw const _model_start;
    let len = (&raw const _model_end).addr() - start.addr();
    // SAFETY: the slot is flash, which nothing writes.
    unsafe { core::slice::from_raw_parts(start, len) }
}

fn open(name: &CStr, mode: usize) -> usize {
    // SAFETY: the name is a C string of this length.
    unsafe { syscall!(OPEN, name.as_ptr(), mode, name.count_bytes()) }
}

fn stop(status: debug::ExitStatus) -> ! {
    loop {
        debug::exit(status);
    }
}

impl Port for Board {
    #[inline(never)]
    fn receive(&mut self, buffer: &mut [u8]) -> bool {
        // SAFETY: the host writes at most the buffer's length. It returns how much is missing.
        buffer.is_empty()
            || unsafe { syscall!(READ, self.input, buffer.as_mut_ptr(), buffer.len()) } == 0
    }

    fn send(&mut self, bytes: &[u8]) {
        // SAFETY: the host only reads these bytes.
        unsafe { syscall!(WRITE, self.output, bytes.as_ptr(), bytes.len()) };
    }

    /// SysTick counts down in 24 bits, so this must be called before it goes round.
    #[inline(never)]
    fn clock(&mut self) -> u32 {
        let before = core::mem::replace(&mut self.counter, SYST::get_current());
        self.ticks = self.ticks.wrapping_add(before.wrapping_sub(self.counter) & TICK_MASK);
        self.ticks
    }
}

#[panic_handler]
fn halt(_: &core::panic::PanicInfo<'_>) -> ! {
    stop(debug::EXIT_FAILURE)
}

#[cortex_m_rt::exception]
unsafe fn HardFault(_: &cortex_m_rt::ExceptionFrame) -> ! {
    stop(debug::EXIT_FAILURE)
}
