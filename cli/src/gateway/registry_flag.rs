//! `--registry`, which several verbs take.

use mcp_bindgen_bridge::Directory;

use crate::error::Result;
use crate::options::Options;

#[derive(Debug, clap::Args)]
pub(super) struct RegistryFlag {
    /// Ask this MCP Registry instead of the official one
    #[arg(long, value_name = "URL")]
    registry: Option<String>,
}

impl RegistryFlag {
    pub(super) fn directory(&self, options: &Options) -> Result<Directory> {
        let directory = self
            .registry
            .as_deref()
            .map(Directory::new)
            .transpose()?
            .unwrap_or_default();
        Ok(options
            .timeout
            .into_iter()
            .fold(directory, Directory::timeout))
    }
}
