//! The core as a C library. It never allocates: the caller provides all memory.
#![cfg_attr(target_os = "none", no_std)]
#![deny(missing_docs)]

mod memory;
mod model;
mod scanner;
mod scorer;
mod status;
#[cfg(test)]
mod tests;
#[cfg(feature = "cues")]
mod workspace;

pub use memory::*;
pub use model::*;
pub use scanner::*;
pub use scorer::*;
pub use status::*;

/// The core has no panics, but a static library must name a handler.
#[cfg(target_os = "none")]
#[panic_handler]
fn halt(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {
        core::hint::spin_loop();
    }
}
