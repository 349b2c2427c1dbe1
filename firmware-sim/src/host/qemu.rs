//! Builds the board's programs, and boots them in QEMU.

use anyhow::{Context, Result, bail, ensure};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const TARGET: &str = "thumbv6m-none-eabi";
const QEMU: &str = "qemu-system-arm";

/// With `-icount shift=6` an instruction takes 64 ns, and the board's SysTick runs at 16 MHz.
pub const TICKS_PER_INSTRUCTION: f64 = 1.024;

/// The programs' ELF files.
pub struct Images {
    pub scanner: PathBuf,
    pub float_baseline: PathBuf,
}

pub fn build(model: Option<&Path>, cues: bool) -> Result<Images> {
    let is_installed = Command::new(QEMU).arg("--version").output().is_ok();
    ensure!(
        is_installed,
        "{QEMU} is missing: run `apt-get install qemu-system-arm` or `brew install qemu`"
    );
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    let folder = package.join("../target/board");
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.current_dir(package).args(["build", "--quiet", "--profile=firmware", "--features=board"]);
    cargo
        .args(["--bin=scanner", "--bin=float-baseline", "--target", TARGET, "--target-dir"])
        .arg(&folder);
    cargo.args(cues.then_some("--features=cues"));
    match model {
        Some(model) => cargo.env("VULNGATE_MODEL", model.canonicalize()?),
        None => cargo.env_remove("VULNGATE_MODEL"),
    };
    let sysroot =
        Command::new("rustc").args(["--print", "sysroot"]).output().context("rustc")?.stdout;
    let libraries = Path::new(String::from_utf8_lossy(&sysroot).trim()).join("lib/rustlib");
    if !libraries.join(TARGET).exists() {
        // Without a network rustup cannot add targets, but the library's source builds one.
        ensure!(
            libraries.join("src").exists(),
            "the target is missing: run `rustup target add {TARGET}`"
        );
        cargo.env("RUSTC_BOOTSTRAP", "1").arg("-Zbuild-std=core");
    }
    ensure!(cargo.status()?.success(), "the firmware did not build");
    let built = folder.join(TARGET).join("firmware");
    Ok(Images { scanner: built.join("scanner"), float_baseline: built.join("float-baseline") })
}

/// Boots a program on some frames. Returns what it sent, and its stack's peak in bytes.
pub fn boot(image: &Path, frames: &[u8]) -> Result<(Vec<u8>, u32)> {
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("input"), frames)?;
    let mut qemu = Command::new(QEMU);
    qemu.args(["-machine", "microbit", "-display", "none", "-monitor", "none", "-serial", "none"]);
    qemu.args([
        "-icount",
        "shift=6,sleep=off",
        "-semihosting-config",
        "enable=on,target=native",
        "-kernel",
    ]);
    let run = qemu.arg(image).current_dir(&folder).stdin(Stdio::null()).output()?;
    let mut sent = std::fs::read(folder.path().join("output")).unwrap_or_default();
    let Some(&stack) = sent.last_chunk().filter(|_| run.status.success()) else {
        bail!("the firmware stopped early: {}", String::from_utf8_lossy(&run.stderr));
    };
    sent.truncate(sent.len() - 4);
    Ok((sent, u32::from_le_bytes(stack)))
}
