//! A declaration, once it is parsed.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use mcp_bindgen_manifest::spec::{ServerSpec, Source};
use mcp_bindgen_manifest::text::Results;
use mcp_bindgen_manifest::{Patterns, file_stem};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use serde_json::{Map, Value};
use syn::LitStr;
use syn::parse::Parser;

use crate::names::{self, Style};
use crate::schema::{Derive, TypeOptions};

/// A parsed `mcp_server!` declaration.
#[derive(Debug, Clone)]
pub struct Declaration {
    name: String,
    pub(crate) name_span: Span,
    /// The keys about the server, with their values as they were written. All have been checked.
    pub(crate) server_keys: Map<String, Value>,
    /// The keys `results` and `fails`, which shape the generated code too.
    pub(crate) results: Results,
    /// Where each tool is named under `results`.
    pub(crate) result_names: Vec<(String, Span)>,
    pub(crate) manifest: Option<(String, Span)>,
    pub(crate) tools: Option<Vec<ToolEntry>>,
    /// Where `read_only = true` stands.
    pub(crate) read_only: Option<Span>,
    pub(crate) shared: bool,
    /// Whether schemas of one shape become one Rust type.
    pub(crate) unify_types: bool,
    /// The user's type for each string `format`, as it was written.
    pub(crate) formats: Vec<(String, TokenStream)>,
    /// The traits that each type gets if its fields allow it.
    pub(crate) derive: BTreeSet<Derive>,
    /// Where `constraints = true` stands.
    pub(crate) constraints: Option<Span>,
    pub(crate) visibility: TokenStream,
    pub(crate) module: Ident,
    pub(crate) runtime: TokenStream,
}

/// One entry of `tools = […]`.
#[derive(Debug, Clone)]
pub(crate) struct ToolEntry {
    /// As it was written.
    pub(crate) pattern: String,
    /// The pattern alone in a list.
    pub(crate) matcher: Patterns,
    pub(crate) span: Span,
    pub(crate) alias: Option<Ident>,
    /// The type after `->`.
    pub(crate) result: Option<TokenStream>,
    /// The path after `with`.
    pub(crate) parser: Option<TokenStream>,
}

impl ToolEntry {
    pub(super) fn new(
        pattern: &LitStr,
        alias: Option<Ident>,
        result: Option<TokenStream>,
        parser: Option<TokenStream>,
    ) -> Self {
        Self {
            pattern: pattern.value(),
            matcher: Patterns::from_iter([pattern.value()]),
            span: pattern.span(),
            alias,
            result,
            parser,
        }
    }
}

impl Declaration {
    /// What `mcp_server!(name)` or `mcp_server!(name, config = path)` declares.
    pub fn configured(name: &str, config: Option<&str>) -> Self {
        let mut declaration = Self::named(&LitStr::new(name, Span::call_site()));
        declaration
            .server_keys
            .extend(config.map(|path| ("config".into(), path.into())));
        declaration
    }

    pub(super) fn named(name: &LitStr) -> Self {
        Self {
            name: name.value(),
            name_span: name.span(),
            server_keys: Map::new(),
            results: Results::default(),
            result_names: Vec::new(),
            manifest: None,
            tools: None,
            read_only: None,
            shared: true,
            unify_types: true,
            formats: Vec::new(),
            derive: BTreeSet::new(),
            constraints: None,
            visibility: quote!(pub),
            module: module_for(&name.value()),
            runtime: quote!(::mcp_bindgen),
        }
    }

    /// Sets where generated code finds the runtime, as the `crate` key does.
    pub fn with_runtime(mut self, path: &str) -> syn::Result<Self> {
        self.runtime = syn::Path::parse_mod_style
            .parse_str(path)?
            .into_token_stream();
        Ok(self)
    }

    /// Sets the keys `results` and `fails`, for a server that is only in a config file.
    #[doc(hidden)]
    pub fn with_results(mut self, results: Results) -> Self {
        let keys = results.to_json().as_object().cloned();
        self.server_keys.extend(keys.unwrap_or_default());
        Self { results, ..self }
    }

    /// Its keys `results` and `fails`.
    #[doc(hidden)]
    pub fn results(&self) -> &Results {
        &self.results
    }

    /// Names the module after `name`, in snake case, and not after the server.
    pub fn with_module(mut self, name: &str) -> Self {
        self.module = module_for(name);
        self
    }

    /// What it says about types.
    pub fn type_options(&self) -> TypeOptions {
        let formats = self.formats.iter().map(|(name, _)| name.clone());
        TypeOptions::new(formats.collect(), self.constraints.is_some())
    }

    /// The server's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The name of the generated module as it is typed, with `r#` before a keyword.
    pub fn module(&self) -> String {
        self.module.to_string()
    }

    /// What it says about the server, with relative paths that start at `folder`.
    #[doc(hidden)]
    pub fn spec(&self, folder: &Path) -> ServerSpec {
        let (mut spec, source) = (ServerSpec::default(), Source::declaration_in(folder));
        for key in ServerSpec::KEYS {
            if let Some(value) = self.server_keys.get(key.name) {
                // Parsing has refused any value that has a fault.
                _ = key.read(&mut spec, key.name, value, &source);
            }
        }
        spec
    }

    /// Whether it gives no address and none may be looked up, as under `shared = false`.
    pub fn no_config(&self) -> bool {
        let spec = self.spec(Path::new(""));
        !(self.shared || spec.has_address() || spec.config.is_some())
    }

    /// Whether there are free functions and a shared client.
    pub fn shared(&self) -> bool {
        self.shared
    }

    /// Where the manifest is, for the crate whose `Cargo.toml` is in `crate_dir`.
    ///
    /// In the default path, what a file name cannot hold is percent-encoded, so that no server's
    /// name leads out of `mcp/`.
    pub fn manifest_path(&self, crate_dir: &Path) -> PathBuf {
        if let Some((path, _)) = &self.manifest {
            return crate_dir.join(path);
        }
        crate_dir.join("mcp").join(file_stem(&self.name) + ".json")
    }
}

fn module_for(name: &str) -> Ident {
    names::ident(&names::plain(name, Style::Snake))
}
