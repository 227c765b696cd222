//! One server of the project: a manifest, and the declarations that use it.

use std::path::{Path, PathBuf};

use mcp_bindgen::__private::Declared;
use mcp_bindgen::Server;
use mcp_bindgen_codegen::{Declaration, Settings};
use mcp_bindgen_manifest::{Manifest, ManifestError};

use crate::Options;
use crate::error::{Error, Result};
use crate::terminal::shown;

/// A declaration, and where it stands.
#[derive(Debug, Clone)]
pub(crate) struct Site {
    pub(crate) declaration: Declaration,
    pub(crate) crate_dir: PathBuf,
    /// `file:line`; `None` for a server that is only in a config file.
    pub(crate) location: Option<String>,
    /// Whether it is in a test or an example.
    pub(super) auxiliary: bool,
}

#[derive(Debug, Clone)]
pub(crate) struct Entry {
    pub(crate) manifest_path: PathBuf,
    /// Never empty. The first says how to reach the server.
    sites: Vec<Site>,
}

impl Site {
    fn settings(&self) -> &Settings {
        self.declaration.settings()
    }

    /// Mistakes in this declaration that show only beside its manifest.
    pub(crate) fn fault(&self, errors: syn::Error) -> Error {
        let place = self.location.as_deref().unwrap_or(self.declaration.name());
        Error::new(
            Vec::from_iter(errors.into_iter().map(|error| format!("{place}: {error}"))).join("\n"),
        )
    }

    /// Lower is a better guide to the real server.
    fn rank(&self) -> (bool, bool) {
        (self.settings().no_config, self.auxiliary)
    }

    /// Leaves out credentials: a second account does not make a second server.
    pub(super) fn same_address(&self, other: &Self) -> bool {
        let (a, b) = (self.settings(), other.settings());
        let both_configured = a.url.is_none() && a.command.is_none();
        (&a.url, &a.command, &a.args, &a.cwd, &a.config)
            == (&b.url, &b.command, &b.args, &b.cwd, &b.config)
            && (!both_configured || self.declaration.name() == other.declaration.name())
    }
}

impl Entry {
    pub(super) fn new(site: Site) -> Self {
        Self {
            manifest_path: normalised(&site.declaration.manifest_path(&site.crate_dir)),
            sites: vec![site],
        }
    }

    pub(super) fn join(&mut self, other: Self) {
        self.sites.extend(other.sites);
        self.sites.sort_by_key(Site::rank);
    }

    pub(crate) fn site(&self) -> &Site {
        &self.sites[0]
    }

    pub(crate) fn declaration(&self) -> &Declaration {
        &self.site().declaration
    }

    pub(crate) fn sites(&self) -> &[Site] {
        &self.sites
    }

    pub(crate) fn name(&self) -> &str {
        self.declaration().name()
    }

    pub(crate) fn is_named(&self, name: &str) -> bool {
        self.sites
            .iter()
            .any(|site| site.declaration.name() == name)
    }

    pub(crate) fn is_declared(&self) -> bool {
        self.site().location.is_some()
    }

    pub(crate) fn sync_command(&self) -> String {
        self.declaration().sync_command()
    }

    /// Text that changes when the server's address does.
    pub(crate) fn address(&self, options: &Options) -> String {
        format!("{:?} {:?}", self.site().settings(), options.config)
    }

    /// The manifest as it is on disk, which must be there.
    pub(crate) fn manifest(&self) -> Result<Manifest> {
        Manifest::read(&self.manifest_path).map_err(|error| self.unreadable(&error))
    }

    pub(crate) fn unreadable(&self, error: &ManifestError) -> Error {
        let remedy = match error {
            ManifestError::TooNew(_) => "upgrade with `cargo install cargo-mcp-bindgen`".into(),
            ManifestError::Missing | ManifestError::Empty => {
                format!("run `{}`", self.sync_command())
            }
            _ => format!("mend it, or delete it and run `{}`", self.sync_command()),
        };
        Error::new(format!("{}: {error}; {remedy}", shown(&self.manifest_path)))
    }

    /// The server to connect to, as the command line adjusts it.
    pub(crate) fn server(&self, options: &Options) -> Result<Server> {
        let site = self.site();
        if let Some(rival) = self
            .sites
            .iter()
            .find(|other| other.rank() == site.rank() && !other.same_address(site))
        {
            let [here, there] =
                [site, rival].map(|site| site.location.as_deref().unwrap_or_default());
            return Err(Error::new(format!(
                "{here} and {there} declare different servers for {}; give one another name, or its own `manifest = \"…\"`",
                shown(&self.manifest_path)
            )));
        }
        fn pairs(pairs: &[(String, String)]) -> Vec<(&str, &str)> {
            pairs
                .iter()
                .map(|(key, value)| (key.as_str(), value.as_str()))
                .collect()
        }
        let settings = site.settings();
        let config = options
            .config
            .as_deref()
            .map(|path| normalised(path).to_string_lossy().into_owned());
        let (headers, env, oauth) = (
            pairs(&settings.headers),
            pairs(&settings.env),
            settings.oauth.as_deref().map(pairs),
        );
        let args: Vec<_> = settings.args.iter().map(String::as_str).collect();
        // `verify` and `shared = false` are about the program; the command is how both are served.
        let declared = Declared {
            name: self.name(),
            url: settings.url.as_deref(),
            headers: &headers,
            bearer: settings.bearer.as_deref(),
            sse: settings.sse,
            oauth: oauth.as_deref(),
            command: settings.command.as_deref(),
            args: &args,
            env: &env,
            cwd: settings.cwd.as_deref(),
            inherit_env: settings.inherit_env,
            config: config.as_deref().or(settings.config.as_deref()),
            crate_dir: Some(&site.crate_dir),
            timeout: settings.timeout,
            reconnect: settings.reconnect,
            ..Default::default()
        };
        Ok(match options.timeout {
            Some(timeout) => declared.server().timeout(timeout).connect_timeout(timeout),
            None => declared.server(),
        })
    }
}

/// An absolute path with no `..`, so that two spellings of one file are equal before it exists.
pub(crate) fn normalised(path: &Path) -> PathBuf {
    let mut result = PathBuf::new();
    for part in std::path::absolute(path)
        .unwrap_or_else(|_| path.into())
        .components()
    {
        if part != std::path::Component::ParentDir || result.is_symlink() || !result.pop() {
            result.push(part);
        }
    }
    result
}
