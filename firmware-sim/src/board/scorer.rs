//! The scorer alone, on the board.
#![no_std]
#![no_main]

mod support;

#[cortex_m_rt::entry]
fn main() -> ! {
    support::run(firmware_sim::serve_scores)
}
