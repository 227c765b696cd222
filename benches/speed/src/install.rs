//! What the README's install command costs, from an empty target folder to a first manifest.

use std::env::current_exe;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use crate::program::ROOT;
use crate::{Result, baseline, usage};

const TARGET_RATIO: f64 = 1.0 / 3.0;

/// Installs what is committed, and then the commit `against`.
pub(crate) fn run(against: Option<&str>) -> Result<()> {
    println!("commit    CPU s  wall s  program");
    let ours = install("HEAD")?;
    if let Some(revision) = against {
        let ratio = ours / install(revision)?;
        let verdict = if ratio <= TARGET_RATIO {
            "meets"
        } else {
            "MISSES"
        };
        println!("{ratio:.2}x the CPU time, {verdict} {TARGET_RATIO:.2}x");
    }
    Ok(())
}

/// Gives the CPU seconds. The program stays under `target`, for the gateway's benchmark.
fn install(revision: &str) -> Result<f64> {
    let source = baseline::source(revision)?;
    baseline::run(&source, "cargo", &["fetch", "--locked"])?;
    let root = Path::new(ROOT)
        .canonicalize()?
        .join(format!("target/installed-{revision}"));
    let program = root.join("bin/cargo-mcp-bindgen");
    let (target, project) = (tempfile::tempdir()?, tempfile::tempdir()?);
    let server = serde_json::json!({ "command": current_exe()?, "args": ["serve-stdio"] });
    let config = serde_json::json!({ "mcpServers": { "fast": server } });
    fs::write(project.path().join(".mcp.json"), config.to_string())?;

    let (start, cpu_before) = (Instant::now(), usage::cpu_of_ended_children()?);
    let mut cargo = Command::new("cargo");
    cargo.args(["install", "--quiet", "--locked", "--force", "--path=cli"]);
    if fs::read_to_string(source.join("README.md"))?.contains("--profile quick") {
        cargo.arg("--profile=quick");
    }
    cargo
        .arg("--root")
        .arg(&root)
        .arg("--target-dir")
        .arg(target.path())
        .current_dir(&source)
        .env("RUSTC_WRAPPER", "");
    if !cargo.status()?.success() {
        return Err(format!("{revision} did not install").into());
    }
    let command = program.display().to_string();
    baseline::run(&project, &command, &["mcp-bindgen", "sync", "fast"])?;
    fs::metadata(project.path().join("mcp/fast.json"))?;
    let cpu = (usage::cpu_of_ended_children()? - cpu_before).as_secs_f64();
    println!(
        "{revision:<8} {cpu:>6.1} {:>7.1}  {command}",
        start.elapsed().as_secs_f64()
    );
    Ok(cpu)
}
