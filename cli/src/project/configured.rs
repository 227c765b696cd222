//! The servers that no source file declares, but a config file lists.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use mcp_bindgen::ConfigFile;
use mcp_bindgen_codegen::Declaration;

use super::{Entry, Project, Site, normalised, relative};
use crate::options::Options;
use crate::terminal::shown;

impl Project {
    /// An entry belongs to each crate that has its manifest, or else to the crate that the command
    /// runs in. So the folder that it is run from does not move a server's files.
    pub(super) fn read_configs(&mut self, options: &Options) {
        let given = options.config.as_deref().map(normalised);
        let usual = || ConfigFile::find(Some(&self.home)).map(|path| normalised(&path));
        let in_force = given.clone().or_else(usual);
        let beside = |folder: &Path| {
            Some(folder.join(".mcp.json")).filter(|path| given.is_none() && path.is_file())
        };
        let mut files = BTreeMap::new();
        for folder in self.crates.clone().into_iter().chain([self.home.clone()]) {
            let own = beside(&folder).filter(|_| folder != self.home);
            for path in [own, in_force.clone(), beside(&self.root)]
                .into_iter()
                .flatten()
            {
                let read = |path: &PathBuf| {
                    ConfigFile::read(path).map_err(|error| self.faults.push(error.into()))
                };
                if let Ok(file) = files.entry(path).or_insert_with_key(read) {
                    self.adopt(file, &folder, given.is_some(), |entry| {
                        entry.manifest_path.exists()
                    });
                }
            }
        }
        if let Some(Ok(file)) = in_force.and_then(|path| files.get(&path)) {
            if file.servers().is_empty() {
                let text = mcp_bindgen_manifest::read_text(file.path()).unwrap_or_default();
                let state = match text.contains(char::is_alphanumeric) {
                    true => "lists no servers",
                    false => "is empty",
                };
                self.no_servers = format!(" ({} {state})", shown(file.path()));
            }
            let known: Vec<_> = self
                .entries
                .iter()
                .flat_map(Entry::sites)
                .map(|site| site.declaration.name().to_owned())
                .collect();
            self.adopt(file, &self.home.clone(), given.is_some(), |entry| {
                !known.iter().any(|name| name == entry.name())
            });
        }
    }

    /// Gives a crate those of a file's servers that it lacks and that are `wanted`.
    fn adopt(
        &mut self,
        file: &ConfigFile,
        crate_dir: &Path,
        is_given: bool,
        wanted: impl Fn(&Entry) -> bool,
    ) {
        // Generated code finds the usual file by itself, and must be told of any other.
        let key = is_given.then(|| match file.path().starts_with(&self.root) {
            true => literal(&relative(file.path(), crate_dir)),
            false => literal(&file.path().to_string_lossy()),
        });
        for server in file.servers() {
            let declaration = Declaration::configured(server.name(), key.as_deref());
            let entry = Entry::new(Site {
                declaration: declaration.with_results(server.text_results()),
                crate_dir: crate_dir.into(),
                location: None,
                listed_in: Some(file.path().into()),
                auxiliary: false,
            });
            let is_same = |known: &Entry| {
                known.manifest_path == entry.manifest_path
                    || (known.is_named(server.name()) && known.site().crate_dir == crate_dir)
            };
            if !wanted(&entry) || self.entries.iter().chain(&self.disabled).any(is_same) {
                continue;
            }
            match server.is_enabled() {
                true => self.entries.push(entry),
                false => self.disabled.push(entry),
            }
        }
    }
}

/// A declaration's value that expands to exactly `text`.
fn literal(text: &str) -> String {
    text.replace("${", "$${")
}
