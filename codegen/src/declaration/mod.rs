//! What stands between the parentheses of `mcp_server!`.

mod bindings;
mod check;
mod keys;
mod parse;
mod settings;
mod values;

use std::path::{Path, PathBuf};

use mcp_bindgen_manifest::{Patterns, file_stem};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::LitStr;
use syn::parse::Parser;

pub(crate) use parse::declaration as parse_declaration;
pub use settings::{Settings, Verify};

use crate::names::{self, Style};
use crate::schema::TypeOptions;

/// A parsed `mcp_server!` declaration.
#[derive(Debug, Clone)]
pub struct Declaration {
    name: String,
    pub(crate) name_span: Span,
    connection_keys: Vec<(String, String)>,
    settings: Settings,
    pub(crate) manifest: Option<(String, Span)>,
    pub(crate) tools: Option<Vec<ToolEntry>>,
    /// Where `read_only = true` stands.
    pub(crate) read_only: Option<Span>,
    pub(crate) shared: bool,
    /// Whether schemas of one shape become one Rust type.
    pub(crate) unify_types: bool,
    /// The user's type for each string `format`, as it was written.
    pub(crate) formats: Vec<(String, TokenStream)>,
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
    fn new(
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
    /// Parses the macro's input. The error holds every mistake, each at its own token.
    pub fn parse(tokens: TokenStream) -> syn::Result<Self> {
        parse::declaration(tokens).map_err(|(_, error)| error)
    }

    /// What `mcp_server!(name)` or `mcp_server!(name, config = path)` declares.
    pub fn configured(name: &str, config: Option<&str>) -> Self {
        let mut declaration = Self::named(&LitStr::new(name, Span::call_site()));
        declaration.set_connection_keys(Vec::from_iter(
            config.map(|path| ("config".into(), path.into())),
        ));
        declaration
    }

    fn named(name: &LitStr) -> Self {
        Self {
            name: name.value(),
            name_span: name.span(),
            connection_keys: Vec::new(),
            settings: Settings::default(),
            manifest: None,
            tools: None,
            read_only: None,
            shared: true,
            unify_types: true,
            formats: Vec::new(),
            visibility: quote!(pub),
            module: module_for(&name.value()),
            runtime: quote!(::mcp_bindgen),
        }
    }

    fn set_connection_keys(&mut self, keys: Vec<(String, String)>) {
        self.settings = Settings::new(&keys, self.shared);
        self.connection_keys = keys;
    }

    /// Sets where generated code finds the runtime, as the `crate` key does.
    pub fn with_runtime(mut self, path: &str) -> syn::Result<Self> {
        self.runtime = syn::Path::parse_mod_style
            .parse_str(path)?
            .into_token_stream();
        Ok(self)
    }

    /// Names the module after `name`, in snake case, and not after the server.
    pub fn with_module(mut self, name: &str) -> Self {
        self.module = module_for(name);
        self
    }

    /// What it says about types.
    pub fn type_options(&self) -> TypeOptions {
        let formats = self.formats.iter().map(|(name, _)| name.clone());
        TypeOptions::new(formats.collect())
    }

    /// The server's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The name of the generated module as it is typed, with `r#` before a keyword.
    pub fn module(&self) -> String {
        self.module.to_string()
    }

    /// How to reach the server.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Every key about the connection, as the pairs of name and text that the runtime takes.
    ///
    /// A list gives a pair for each item, a table gives names such as `env.HOME`, and a time is in
    /// seconds. All text still holds its `${VAR}`s.
    pub fn connection_keys(&self) -> impl Iterator<Item = (&str, &str)> {
        let keys = self.connection_keys.iter();
        keys.map(|(key, text)| (key.as_str(), text.as_str()))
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

#[cfg(test)]
mod tests;
