//! For the board: sets the memory map, and puts the chosen model where the programs include it.

use std::env::var;
use std::path::Path;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=memory.x");
    if var("CARGO_CFG_TARGET_OS")? == "none" {
        let model = var("VULNGATE_MODEL").unwrap_or("../core/models/builtin.vgm".into());
        std::fs::write(Path::new(&var("OUT_DIR")?).join("model.vgm"), std::fs::read(&model)?)?;
        println!("cargo::rerun-if-env-changed=VULNGATE_MODEL\ncargo::rerun-if-changed={model}");
        println!("cargo::rustc-link-search={}", var("CARGO_MANIFEST_DIR")?);
        println!("cargo::rustc-link-arg-bins=-Tlink.x");
        // The compiler's library holds the same memory routine under several names.
        println!("cargo::rustc-link-arg-bins=--icf=all");
    }
    Ok(())
}
