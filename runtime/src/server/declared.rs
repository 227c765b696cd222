//! From an `mcp_server!` declaration to a [`Server`].

use std::path::Path;
use std::sync::LazyLock;

use mcp_bindgen_manifest::spec::ServerSpec;
use mcp_bindgen_manifest::text::Results;
use serde_json::Value;

use super::{ConfigEntry, Expected, Server, Target};

/// Has a method for each key.
pub type SpecBuilder = mcp_bindgen_manifest::spec::SpecBuilder<ServerSpec>;

/// A declaration's `results` and `fails`, read on their first use.
pub type DeclaredResults = LazyLock<Results>;

/// Reads them. [`DeclaredServer`] reports a fault in them.
pub fn declared_results(keys: SpecBuilder) -> Results {
    keys.finish().unwrap_or_default().text_results()
}

/// A list in a key's value. It is not generic, so that a user's crate has less to compile.
pub fn json_list(items: &mut [Value]) -> Value {
    items.iter_mut().map(Value::take).collect()
}

/// The same for a table.
pub fn json_table(members: &mut [(&str, Value)]) -> Value {
    Value::from_iter(
        members
            .iter_mut()
            .map(|(name, value)| (*name, value.take())),
    )
}

/// A server as it was declared.
#[derive(Default)]
#[allow(missing_debug_implementations, reason = "a value may be a secret")]
pub struct DeclaredServer<'a> {
    /// The server's name.
    pub name: &'a str,
    /// Its keys, with their variables unexpanded.
    pub spec: SpecBuilder,
    /// A library's declaration with no address, which must not look at its user's config file.
    pub no_config: bool,
    /// Where the search for a config file starts.
    pub crate_dir: Option<&'a Path>,
    /// The manifest file, and the tools that are bound.
    pub expected: Option<(&'static [u8], &'static [&'static str])>,
}

impl DeclaredServer<'_> {
    /// The server that was declared. A program announces only the capabilities that it has a
    /// handler for.
    pub fn server(self) -> Server {
        self.describe(false).capabilities([])
    }

    /// The same, announcing the `capabilities` of the declaration or its config entry.
    pub fn server_for_command(self) -> Server {
        self.describe(true)
    }

    fn describe(self, is_for_command: bool) -> Server {
        let unusable = |reason: String| Server::at(Target::Unusable(reason)).name(self.name);
        let spec = match self.spec.finish() {
            Ok(spec) => spec,
            Err(fault) => return unusable(format!("{fault}; generate its bindings again")),
        };
        let otherwise = match self.no_config {
            true => Target::Unusable(
                "its declaration gives no address; pass a `Server` to `Client::new`".into(),
            ),
            false => Target::Config(ConfigEntry {
                name: self.name.to_owned(),
                file: spec.config.clone(),
                crate_dir: self.crate_dir.map(Path::to_owned),
                is_for_command,
            }),
        };
        let mut server = Server::of(self.name, spec, otherwise);
        let expected = |(manifest, bound)| Expected::declared(manifest, bound);
        server.options.expected = self.expected.map(expected);
        server
    }
}
