//! The servers that a workspace declares in its sources or lists in its config file.

mod cargo;
mod configured;
mod dotenv;
mod entry;
mod paths;
mod sources;

use std::path::{Path, PathBuf};

use mcp_bindgen_codegen::Declaration;

use cargo::{Package, Workspace};
pub(crate) use entry::{Entry, Site};
pub(crate) use paths::{normalised, relative};
use sources::{Invocation, Scanner};

use crate::error::{Error, Result};
use crate::options::Options;
use crate::terminal::{Terminal, shown};

#[derive(Debug)]
pub(crate) struct Project {
    /// The workspace's folder.
    pub(crate) root: PathBuf,
    /// The crate that the command runs in, or else the root.
    pub(crate) home: PathBuf,
    /// The folders of the crates that were looked at.
    pub(crate) crates: Vec<PathBuf>,
    pub(crate) target: PathBuf,
    /// Declared servers first, then those that are only in the config file.
    pub(crate) entries: Vec<Entry>,
    /// The config entries that are switched off, which count only where they are named.
    disabled: Vec<Entry>,
    /// What a message adds if the config file in force has no servers.
    no_servers: String,
    /// Declarations and config files that could not be read, each of which may hide a server.
    pub(crate) faults: Vec<Error>,
}

impl Project {
    pub(crate) fn find(options: &Options) -> Result<Self> {
        let mut start = normalised(options.project.as_deref().unwrap_or(Path::new(".")));
        if !start.exists() {
            return Err(Error::new(format!("{} does not exist", shown(&start))));
        } else if start.is_file() {
            start.pop();
        }
        let workspace = Workspace::around(&start)?;
        let packages = chosen(&workspace.packages, &options.packages)?;
        let around = packages
            .iter()
            .map(|package| package.folder())
            .filter(|folder| start.starts_with(folder));
        let home = match packages[..] {
            [only] => Some(only.folder()),
            _ => around.max_by_key(|folder| folder.as_os_str().len()),
        };
        let home = home.unwrap_or(&workspace.workspace_root);
        let mut project = Self::at(&workspace, home, options);
        for package in packages {
            project.read_sources(package, options.terminal);
        }
        project.read_configs(options);
        Ok(project)
    }

    /// The crate in the working directory, with the one declaration that the macro gave as text.
    #[cfg(feature = "command")]
    pub(crate) fn of_declaration(text: &str, options: &Options) -> Result<Self> {
        let tokens = text
            .parse()
            .map_err(|_| Error::new("the declaration has an unclosed bracket or quote"))?;
        let declaration = Declaration::parse(tokens).map_err(Error::new)?;
        let crate_dir = normalised(Path::new("."));
        let mut project = Self::at(&Workspace::around(&crate_dir)?, &crate_dir, options);
        project.add(Site {
            declaration,
            crate_dir,
            location: Some("mcp_server!".into()),
            listed_in: None,
            auxiliary: false,
        });
        Ok(project)
    }

    /// A project with no servers yet.
    fn at(workspace: &Workspace, home: &Path, options: &Options) -> Self {
        if options.dotenv {
            let mut folders = vec![
                normalised(Path::new(".")),
                home.into(),
                workspace.workspace_root.clone(),
            ];
            folders.dedup();
            folders
                .iter()
                .for_each(|folder| dotenv::load(folder, options.terminal));
        }
        Self {
            root: workspace.workspace_root.clone(),
            home: home.into(),
            crates: Vec::new(),
            target: workspace.target_directory.clone(),
            entries: Vec::new(),
            disabled: Vec::new(),
            no_servers: String::new(),
            faults: Vec::new(),
        }
    }

    fn read_sources(&mut self, package: &Package, terminal: Terminal) {
        self.crates.push(package.folder().into());
        let mut targets: Vec<_> = package.targets.iter().collect();
        targets.sort_by_key(|target| target.is_auxiliary());
        let mut scanner = Scanner::default();
        for target in targets {
            for invocation in scanner.scan(&target.src_path) {
                let location = format!("{}:{}", shown(&invocation.file), invocation.line);
                match parse(&invocation, &location) {
                    Ok(declaration) => self.add(Site {
                        declaration,
                        crate_dir: package.folder().into(),
                        location: Some(location),
                        listed_in: None, auxiliary: target.is_auxiliary(),
                    }),
                    Err(_) if invocation.in_template => terminal.warn(format!(
                        "{location}: skipped a declaration that `macro_rules!` fills in; `MCP_BINDGEN_SYNC=missing cargo build` fetches its manifest"
                    )),
                    Err(error) => self.faults.push(error),
                }
            }
        }
    }

    fn add(&mut self, site: Site) {
        let entry = Entry::new(site);
        match self
            .entries
            .iter_mut()
            .find(|known| known.manifest_path == entry.manifest_path)
        {
            Some(known) => known.join(entry),
            None => self.entries.push(entry),
        }
    }

    /// The servers of these names. With no names, those that the project uses: a config file often
    /// lists others that are meant for an editor.
    #[cfg(feature = "command")]
    pub(crate) fn select(&self, names: &[String]) -> Result<Vec<&Entry>> {
        let named = self
            .disabled
            .iter()
            .filter(|it| names.iter().any(|name| it.is_named(name)));
        let entries = Vec::from_iter(self.entries.iter().chain(named));
        let unknown = names
            .iter()
            .filter(|name| !entries.iter().any(|entry| entry.is_named(name)));
        let unknown: Vec<_> = unknown.map(|name| self.unknown(name)).collect();
        if !unknown.is_empty() {
            // With nothing readable, the fault is the whole story.
            let is_explained = self.entries.is_empty() && !self.faults.is_empty();
            let unknown = unknown.into_iter().filter(|_| !is_explained);
            Error::if_any(self.faults.iter().cloned().chain(unknown))?;
        }
        if entries.is_empty() {
            self.expect_servers()?;
        }
        let any_declared = self.entries.iter().any(Entry::is_declared);
        let wanted = |entry: &&Entry| match names {
            [] => entry.is_declared() || !any_declared || entry.manifest_path.exists(),
            _ => names.iter().any(|name| entry.is_named(name)),
        };
        Ok(entries.into_iter().filter(wanted).collect())
    }

    /// The one server of this name. Crates that each keep a manifest of it give several entries.
    #[cfg(feature = "command")]
    pub(crate) fn named(&self, name: &str) -> Result<Vec<&Entry>> {
        let mut entries = self.select(&[name.into()])?;
        if entries
            .iter()
            .any(|entry| entry.site().crate_dir == self.home)
        {
            entries.retain(|entry| entry.site().crate_dir == self.home);
        }
        if entries
            .iter()
            .any(|entry| !entry.site().same_address(entries[0].site()))
        {
            let places: Vec<_> = entries.iter().map(|entry| entry.site().place()).collect();
            return Err(Error::new(format!(
                "{name:?} means different servers at {}; choose a crate with --package",
                places.join(" and ")
            )));
        }
        Ok(entries)
    }

    /// Fails if there is nothing to work on.
    pub(crate) fn expect_servers(&self) -> Result<()> {
        if self.entries.is_empty() {
            Error::if_any(self.faults.iter().cloned())?;
            return Err(Error::new(format!(
                "no server is declared or configured in {}{}; add `mcp_server!(\"name\", url = \"…\");` to a source file, or an entry to .mcp.json",
                self.root.display(),
                self.no_servers
            )));
        }
        Ok(())
    }

    #[cfg(feature = "command")]
    pub(crate) fn unknown(&self, name: &str) -> Error {
        let known: std::collections::BTreeSet<_> = self.entries.iter().map(Entry::name).collect();
        let known = if known.is_empty() {
            "none".into()
        } else {
            Vec::from_iter(known).join(", ")
        };
        Error::new(format!(
            "no server named {name:?} is declared or configured; known servers: {known}{}",
            self.no_servers
        ))
    }
}

fn chosen<'a>(packages: &'a [Package], names: &[String]) -> Result<Vec<&'a Package>> {
    let unknown = names
        .iter()
        .filter(|name| !packages.iter().any(|package| package.name == **name));
    Error::if_any(
        unknown.map(|name| Error::new(format!("the workspace has no package named {name:?}"))),
    )?;
    Ok(packages
        .iter()
        .filter(|package| names.is_empty() || names.contains(&package.name))
        .collect())
}

fn parse(invocation: &Invocation, location: &str) -> Result<Declaration> {
    let Some(tokens) = invocation.tokens.clone() else {
        return Err(Error::new(format!(
            "{location}: this declaration has an unclosed bracket or quote"
        )));
    };
    Declaration::parse(tokens).map_err(|errors| {
        let located = errors.into_iter().map(|error| {
            let line = (invocation.line_offset + error.span().start().line).max(invocation.line);
            format!("{}:{line}: {error}", shown(&invocation.file))
        });
        Error::new(located.collect::<Vec<_>>().join("\n"))
    })
}
