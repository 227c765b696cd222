//! What cargo knows of the workspace. It needs neither the network nor code that compiles.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Deserialize;

use crate::error::{Error, Result};

#[derive(Debug, Deserialize)]
pub(super) struct Workspace {
    pub(super) packages: Vec<Package>,
    pub(super) workspace_root: PathBuf,
    pub(super) target_directory: PathBuf,
}

#[derive(Debug, Deserialize)]
pub(super) struct Package {
    pub(super) name: String,
    manifest_path: PathBuf,
    pub(super) targets: Vec<Target>,
}

#[derive(Debug, Deserialize)]
pub(super) struct Target {
    kind: Vec<String>,
    pub(super) src_path: PathBuf,
}

impl Workspace {
    /// The workspace that holds `folder`. Outside any, the folder stands alone.
    pub(super) fn around(folder: &Path) -> Result<Self> {
        let mut manifests = folder.ancestors().map(|folder| folder.join("Cargo.toml"));
        let Some(manifest) = manifests.find(|path| path.is_file()) else {
            return Ok(Self::alone(folder));
        };
        let output = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
            .args([
                "metadata",
                "--no-deps",
                "--offline",
                "--format-version=1",
                "--color=never",
                "--manifest-path",
            ])
            .arg(manifest)
            .current_dir(folder)
            .output()
            .map_err(|error| Error::new(format!("cannot run cargo: {error}")))?;
        if !output.status.success() {
            let said = String::from_utf8_lossy(&output.stderr);
            let said = said.trim().trim_start_matches("error: ");
            return Err(Error::new(format!(
                "cargo cannot read this workspace: {said}"
            )));
        }
        serde_json::from_slice(&output.stdout)
            .map_err(|error| Error::new(format!("cannot read cargo's metadata: {error}")))
    }

    fn alone(folder: &Path) -> Self {
        Self {
            packages: Vec::new(),
            workspace_root: folder.into(),
            target_directory: folder.join("target"),
        }
    }
}

impl Package {
    pub(super) fn folder(&self) -> &Path {
        self.manifest_path.parent().unwrap_or(&self.manifest_path)
    }
}

impl Target {
    /// Whether this is a test, an example or the like, which may point at a stand-in server.
    pub(super) fn is_auxiliary(&self) -> bool {
        self.kind
            .iter()
            .any(|kind| matches!(kind.as_str(), "test" | "example" | "bench" | "custom-build"))
    }
}
