//! Builds the board's programs.

use crate::setup::{Language, Program, Setup};
use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};
use std::process::Command;
use vulngate_core::text::TextMode;

const TARGET: &str = "thumbv6m-none-eabi";
const PACKAGE: &str = env!("CARGO_MANIFEST_DIR");

/// Builds programs with the features that a setup and a model need.
pub struct Images {
    /// Each of Cargo's features, and whether it is on.
    features: [(&'static str, bool); 3],
    folder: PathBuf,
}

impl Images {
    pub fn new(setup: &Setup, mode: TextMode) -> Self {
        let features = [
            ("cues", setup.cues),
            ("raw-text", setup.both_modes || mode == TextMode::Raw),
            ("token-text", setup.both_modes || mode == TextMode::Tokens),
        ];
        Self { features, folder: Path::new(PACKAGE).join("../target/board") }
    }

    /// The ELF file of the setup's own program.
    pub fn main(&self, setup: &Setup) -> Result<PathBuf> {
        let name = match setup.program {
            Program::Scanner => "scanner",
            Program::Scorer => "scorer",
        };
        match setup.language {
            Language::Rust => self.rust(name),
            Language::C => self.c(name),
        }
    }

    /// The ELF file of a program in `src/board`.
    pub fn rust(&self, name: &str) -> Result<PathBuf> {
        let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
        cargo.current_dir(PACKAGE).args(["build", "--profile=firmware", "--features=board"]);
        cargo.args(["--bin", name, "--target", TARGET, "--target-dir"]).arg(&self.folder);
        for (feature, _) in self.features.iter().filter(|(_, is_on)| *is_on) {
            cargo.args(["--features", feature]);
        }
        let sysroot = run(Command::new("rustc").args(["--print", "sysroot"]))?;
        let libraries = Path::new(sysroot.trim()).join("lib/rustlib");
        if !libraries.join(TARGET).exists() {
            // Without a network rustup cannot add targets, but the library's source builds one.
            ensure!(
                libraries.join("src").exists(),
                "the target is missing: run `rustup target add {TARGET}`"
            );
            cargo.env("RUSTC_BOOTSTRAP", "1").arg("-Zbuild-std=core");
        }
        run(&mut cargo)?;
        Ok(self.folder.join(TARGET).join("firmware").join(name))
    }

    /// The ELF file of a program in `c`.
    pub fn c(&self, name: &str) -> Result<PathBuf> {
        let built = self.folder.join("c");
        let mut configure = Command::new("cmake");
        configure.current_dir(PACKAGE).args(["-S", "c", "-B"]).arg(&built);
        configure.arg(format!("-DCMAKE_TOOLCHAIN_FILE={PACKAGE}/../capi/cmake/cortex-m0.cmake"));
        configure.arg(format!("-DVULNGATE_CARGO_DIR={}", self.folder.display()));
        for (feature, is_on) in self.features {
            let option = feature.to_uppercase().replace('-', "_");
            configure.arg(format!("-DVULNGATE_{option}={is_on}"));
        }
        run(&mut configure)?;
        run(Command::new("cmake").arg("--build").arg(&built).args(["--target", name]))?;
        Ok(built.join(name))
    }
}

/// Returns what the command printed.
fn run(command: &mut Command) -> Result<String> {
    let name = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("cannot run {name}"))?;
    ensure!(output.status.success(), "{name} failed:\n{}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8_lossy(&output.stdout).into())
}
