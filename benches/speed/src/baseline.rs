//! This benchmark as it was at an earlier commit, to run beside the working tree's.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::Result;
use crate::program::ROOT;

/// Unpacks a commit under `target`, once, and gives its folder.
pub(crate) fn source(revision: &str) -> Result<PathBuf> {
    let commit = format!("{revision}^{{commit}}");
    let commit = run(
        ROOT,
        "git",
        &["rev-parse", "--verify", "--short=7", &commit],
    )?;
    let folder = Path::new(ROOT).join(format!("target/speed-{commit}"));
    if !folder.join("Cargo.toml").exists() {
        fs::create_dir_all(&folder)?;
        let archive = folder.join("source.tar").display().to_string();
        run(ROOT, "git", &["archive", "--output", &archive, &commit])?;
        run(&folder, "tar", &["-xf", &archive])?;
    }
    Ok(folder)
}

/// Builds the benchmark of a commit, once, and gives its program.
pub(crate) fn program(revision: &str) -> Result<PathBuf> {
    let folder = source(revision)?;
    let program = folder.join("target/release/speed");
    if !program.exists() {
        eprintln!("building {revision}, which takes a few minutes");
        let build = [
            "build",
            "--release",
            "--locked",
            "-pspeed",
            "--target-dir=target",
        ];
        run(&folder, "cargo", &build)?;
    }
    Ok(program)
}

pub(crate) fn run(folder: impl AsRef<Path>, program: &str, args: &[&str]) -> Result<String> {
    let output = Command::new(program)
        .args(args)
        .current_dir(folder)
        .output();
    let output = output.map_err(|error| format!("cannot run {program}: {error}"))?;
    if !output.status.success() {
        let cause = String::from_utf8_lossy(&output.stderr);
        return Err(format!("`{program} {}` failed: {}", args.join(" "), cause.trim()).into());
    }
    Ok(String::from_utf8(output.stdout)?.trim().to_owned())
}
