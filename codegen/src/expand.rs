//! The macro's whole job: parse, read the manifest, emit.

use std::path::Path;

use mcp_bindgen_manifest::{Manifest, ManifestError};
use proc_macro2::TokenStream;
use quote::quote;

use crate::declaration::{Declaration, parse_declaration};
use crate::emit;

/// Expands `mcp_server!(input)` for the crate whose `Cargo.toml` is in `crate_dir`.
///
/// If the manifest is missing, `fetch` has one chance to write it, or to say why it could not.
/// Mistakes come back as `compile_error!`s.
pub fn expand(
    input: TokenStream,
    crate_dir: &Path,
    fetch: impl FnOnce() -> Result<(), String>,
) -> TokenStream {
    let (module, error) = match parse_declaration(input) {
        Ok(declaration) => match declaration.module_tokens(crate_dir, fetch) {
            Ok(tokens) => return tokens,
            Err(error) => (Some(declaration.module), error),
        },
        Err(refusal) => refusal,
    };
    let errors = error.into_compile_error();
    // rustc keeps quiet about names that are missing from a module which holds an error.
    match module {
        Some(module) => quote!(pub mod #module { #errors }),
        None => errors,
    }
}

impl Declaration {
    fn module_tokens(
        &self,
        crate_dir: &Path,
        fetch: impl FnOnce() -> Result<(), String>,
    ) -> syn::Result<TokenStream> {
        let span = self.manifest.as_ref().map_or(self.name_span, |at| at.1);
        let refuse = |message: String| syn::Error::new(span, message);
        let path = self.manifest_path(crate_dir);
        let manifest = match Manifest::read(&path) {
            Err(ManifestError::Missing) => {
                fetch().map_err(refuse)?;
                Manifest::read(&path)
            }
            read => read,
        };
        let manifest = manifest.map_err(|error| refuse(self.advice(&error)))?;
        let path = path.to_str();
        let path = path.ok_or_else(|| refuse("the manifest's path is not UTF-8".into()))?;
        let body = emit::server(self, &manifest, path)?;
        let (visibility, module) = (&self.visibility, &self.module);
        Ok(quote!(#visibility mod #module { #body }))
    }

    fn advice(&self, error: &ManifestError) -> String {
        let sync = self.sync_command();
        let remedy = match error {
            ManifestError::Missing => format!("run `{sync}` to fetch it, and commit it"),
            ManifestError::TooNew(_) => "upgrade mcp-bindgen to read it".into(),
            ManifestError::TooLarge | ManifestError::TooManyTools(_) => {
                "remove the tools that you do not need from the file".into()
            }
            ManifestError::Io(_) => "check the path, and the file's permissions".into(),
            _ => format!("restore it from version control, or delete it and run `{sync}`"),
        };
        let path = self.manifest_path(Path::new(""));
        format!("cannot read `{}`: {error}\n{remedy}", path.display())
    }
}
