//! For the board: sets the memory map.

use std::env::{VarError, var};

fn main() -> Result<(), VarError> {
    println!("cargo::rerun-if-changed=memory.x");
    if var("CARGO_CFG_TARGET_OS")? == "none" {
        println!("cargo::rustc-link-search={}", var("CARGO_MANIFEST_DIR")?);
        println!("cargo::rustc-link-arg-bins=-Tlink.x");
    }
    Ok(())
}
