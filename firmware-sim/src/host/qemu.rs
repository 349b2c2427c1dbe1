//! Boots the board's programs in QEMU.

use anyhow::{Context, Result, bail};
use std::path::Path;
use std::process::{Command, Stdio};

const QEMU: &str = "qemu-system-arm";
/// Puts the file `model` in the slot of `memory.x`.
const LOADER: &str = "loader,file=model,addr=0x36000,force-raw=on";

/// With `-icount shift=6` an instruction takes 64 ns, and the board's SysTick runs at 16 MHz.
pub fn instructions(ticks: u64) -> f64 {
    (ticks as f64 / 1.024).round()
}

/// Boots a program on some frames. Returns what it sent, and its stack's peak in bytes.
pub fn boot(image: &Path, model: &[u8], frames: &[u8]) -> Result<(Vec<u8>, u32)> {
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("model"), model)?;
    std::fs::write(folder.path().join("input"), frames)?;
    let mut qemu = Command::new(QEMU);
    qemu.args(["-machine", "microbit", "-display", "none", "-monitor", "none", "-serial", "none"]);
    qemu.args(["-icount", "shift=6,sleep=off", "-semihosting-config", "enable=on,target=native"]);
    qemu.args(["-global", "nrf51-soc.sram-size=98304", "-device", LOADER, "-kernel"]).arg(image);
    let run = qemu.current_dir(&folder).stdin(Stdio::null()).output().with_context(|| {
        format!("cannot run {QEMU}: try `apt-get install qemu-system-arm` or `brew install qemu`")
    })?;
    let mut sent = std::fs::read(folder.path().join("output")).unwrap_or_default();
    let Some(&stack) = sent.last_chunk().filter(|_| run.status.success()) else {
        bail!("the firmware stopped early: {}", String::from_utf8_lossy(&run.stderr));
    };
    sent.truncate(sent.len() - 4);
    Ok((sent, u32::from_le_bytes(stack)))
}
