//! One server of the project: a manifest, and the declarations that use it.

use std::fs;
use std::hash::Hash;
use std::path::{Path, PathBuf};

use mcp_bindgen::__private::DeclaredServer;
use mcp_bindgen::{ConfigFile, Server};
use mcp_bindgen_codegen::Declaration;
use mcp_bindgen_manifest::spec::{ServerSpec, Text};
use mcp_bindgen_manifest::text::Results;
use mcp_bindgen_manifest::{Manifest, ManifestError};

use super::paths::normalised;
use crate::error::{Error, Result};
use crate::options::Options;
use crate::terminal::shown;

/// A declaration, and where it stands.
#[derive(Debug, Clone)]
pub(crate) struct Site {
    pub(crate) declaration: Declaration,
    pub(crate) crate_dir: PathBuf,
    /// `file:line`; `None` for a server that is only in a config file.
    pub(crate) location: Option<String>,
    /// The config file of such a server.
    pub(super) listed_in: Option<PathBuf>,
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
    /// Its keys as they were written.
    pub(crate) fn spec(&self) -> ServerSpec {
        self.declaration.spec(Path::new(""))
    }

    /// Where the user wrote it.
    pub(crate) fn place(&self) -> String {
        let file = || self.listed_in.as_deref().map(shown);
        self.location.clone().or_else(file).unwrap_or_default()
    }

    /// Mistakes in this declaration that show only beside its manifest.
    pub(crate) fn fault(&self, errors: syn::Error) -> Error {
        let place = self.place();
        Error::new(
            Vec::from_iter(errors.into_iter().map(|error| format!("{place}: {error}"))).join("\n"),
        )
    }

    /// Lower is a better guide to the real server.
    fn rank(&self) -> (bool, bool) {
        (self.declaration.no_config(), self.auxiliary)
    }

    /// The config file that the command has chosen, over any that the declaration would find.
    fn chosen_config(&self, options: &Options) -> Option<PathBuf> {
        options
            .config
            .as_deref()
            .map(normalised)
            .or_else(|| self.listed_in.clone())
    }

    /// Leaves out credentials: a second account does not make a second server.
    pub(super) fn same_address(&self, other: &Self) -> bool {
        let (a, b) = (self.spec(), other.spec());
        let both_configured = !a.has_address();
        (&a.url, &a.command, &a.args, &a.cwd, &a.config)
            == (&b.url, &b.command, &b.args, &b.cwd, &b.config)
            && (!both_configured || self.declaration.name() == other.declaration.name())
            && (self.listed_in.is_none()
                || other.listed_in.is_none()
                || self.listed_in == other.listed_in)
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

    /// Something that changes when the server's address does.
    pub(crate) fn address(&self, options: &Options) -> impl Hash {
        let spec = self.site().spec();
        let file = self
            .server(options)
            .ok()
            .and_then(|server| server.config_path());
        (
            format!("{spec:?}"),
            file.and_then(|file| fs::read(file).ok()),
        )
    }

    /// The manifest as it is on disk, which must be there.
    pub(crate) fn manifest(&self) -> Result<Manifest> {
        Manifest::read(&self.manifest_path).map_err(|error| self.unreadable(&error))
    }

    pub(crate) fn unreadable(&self, error: &ManifestError) -> Error {
        let remedy = match error {
            ManifestError::TooNew(_) => "upgrade the command from its repository, with `cargo install --locked --git URL cargo-mcp-bindgen`".into(),
            ManifestError::Missing | ManifestError::Empty => {
                format!("run `{}`", self.sync_command())
            }
            _ => format!("mend it, or delete it and run `{}`", self.sync_command()),
        };
        Error::new(format!("{}: {error}; {remedy}", shown(&self.manifest_path)))
    }

    /// The keys `results` and `fails`: the declaration's, over the config entry's.
    pub(crate) fn results(&self, options: &Options) -> Results {
        let declared = |_| self.declaration().results().clone();
        (self.server(options)).map_or_else(declared, |server| server.text_results())
    }

    /// The server to connect to, as the command line adjusts it.
    pub(crate) fn server(&self, options: &Options) -> Result<Server> {
        let site = self.site();
        if let Some(rival) = self
            .sites
            .iter()
            .find(|other| other.rank() == site.rank() && !other.same_address(site))
        {
            let [here, there] = [site, rival].map(Site::place);
            return Err(Error::new(format!(
                "{here} and {there} declare different servers for {}; give one another name, or its own `manifest = \"…\"`",
                shown(&self.manifest_path)
            )));
        }
        // The runtime looks in the crate's folder only under `cargo run`, so it is told the file.
        let usual = || ConfigFile::find(Some(&site.crate_dir)).map(|path| normalised(&path));
        // A declaration's paths start at its crate's folder, wherever the command is run.
        let mut spec = site.declaration.spec(&site.crate_dir);
        if spec.command.is_some() {
            spec.cwd
                .get_or_insert_with(|| Text::literal(&site.crate_dir));
        }
        let config = (site.chosen_config(options)).or_else(|| spec.config.is_none().then(usual)?);
        spec.config = config.map(Text::literal).or(spec.config);
        // `verify` and `shared = false` are about the program; the command is how both are served.
        spec.verify = None;
        let declared = DeclaredServer {
            name: self.name(),
            spec: spec.into(),
            crate_dir: Some(&site.crate_dir),
            ..Default::default()
        };
        Ok(options.adjusted(declared.server_for_command()))
    }
}
