//! A user's crate in a temporary folder, with this workspace's versions.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

use crate::Result;

pub(crate) const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

pub(crate) struct Program(TempDir);

impl Program {
    /// An empty program with these lines under `[dependencies]`.
    pub(crate) fn new(dependencies: &str) -> Result<Self> {
        let program = Self(tempfile::tempdir()?);
        program.depend_on(dependencies)?;
        fs::create_dir(program.path("src"))?;
        fs::write(program.path("src/main.rs"), "fn main() {}\n")?;
        Ok(program)
    }

    /// Replaces the lines under `[dependencies]`.
    pub(crate) fn depend_on(&self, dependencies: &str) -> Result<()> {
        let package = "[package]\nname = \"program\"\nedition = \"2024\"";
        let manifest = format!("{package}\n[dependencies]\n{dependencies}\n");
        fs::write(self.path("Cargo.toml"), manifest)?;
        fs::copy(format!("{ROOT}/Cargo.lock"), self.path("Cargo.lock"))?;
        Ok(())
    }

    pub(crate) fn path(&self, file: &str) -> PathBuf {
        self.0.path().join(file)
    }

    pub(crate) fn cargo(&self, args: &[&str]) -> Result<String> {
        let mut cargo = Command::new("cargo");
        // A compiler cache would make the build warm.
        cargo
            .args(args)
            .current_dir(&self.0)
            .env("RUSTC_WRAPPER", "");
        let output = cargo.output()?;
        if !output.status.success() {
            return Err(String::from_utf8_lossy(&output.stderr).into());
        }
        Ok(String::from_utf8(output.stdout)?)
    }
}
