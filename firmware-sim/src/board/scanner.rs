//! The scanner, on the board.
#![no_std]
#![no_main]

mod support;

#[cfg(feature = "cues")]
use vulngate_core::WithCues as Rules;
#[cfg(not(feature = "cues"))]
use vulngate_core::WithoutCues as Rules;

#[cortex_m_rt::entry]
fn main() -> ! {
    support::run(firmware_sim::serve::<Rules>)
}
