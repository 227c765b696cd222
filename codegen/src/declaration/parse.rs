//! Reads the name and each key, carrying on past a mistake.

use mcp_bindgen_manifest::spec::{Key, Scope, ServerSpec, Source};
use proc_macro2::{Ident, TokenStream};
use syn::LitStr;
use syn::parse::{ParseStream, Parser};

use super::bindings;
use super::literal::Literal;
use super::model::Declaration;
use super::values::{self, Entry};
use crate::report::Report;

impl Declaration {
    /// Parses the macro's input. The error holds every mistake, each at its own token.
    pub fn parse(tokens: TokenStream) -> syn::Result<Self> {
        declaration(tokens).map_err(|(_, error)| error)
    }
}

/// The errors, and the module that was meant, if the name could be read.
pub(crate) type Refusal = (Option<Ident>, syn::Error);

pub(crate) fn declaration(tokens: TokenStream) -> Result<Declaration, Refusal> {
    let (name, rest) = name_and_rest.parse2(tokens).map_err(|e| (None, e))?;
    let mut declaration = Declaration::named(&name);
    let mut report = Report::default();
    let names = ServerSpec::KEYS.iter().map(|key| key.name);
    let names = Vec::from_iter(names.chain(bindings::KEYS.iter().map(|(name, _)| *name)));
    let entries = values::entries(rest, &names, &mut report);
    let mut spec = ServerSpec::default();
    for entry in &entries {
        if let Some((_, set)) = bindings::KEYS.iter().find(|(name, _)| *name == entry.name) {
            set(&mut declaration, entry).unwrap_or_else(|error| report.push(error));
        } else if let Some(key) = server_key(entry) {
            let value = Literal::parse(entry.tokens.clone(), entry.key.span(), &mut report);
            let source = Source::declaration();
            let outcome = key.read(&mut spec, key.name, &value.json, &source);
            for fault in outcome.err().into_iter().flatten() {
                report.add(value.span_of(&fault), fault);
            }
            if key.name == "results" {
                declaration.result_names = value.names();
            }
            declaration.server_keys.insert(key.name.into(), value.json);
        }
    }
    declaration.results = spec.text_results();
    check_combination(&entries, &mut report);
    match report.finish() {
        Ok(()) => Ok(declaration),
        Err(error) => Err((Some(declaration.module), error)),
    }
}

fn name_and_rest(input: ParseStream) -> syn::Result<(LitStr, TokenStream)> {
    let usage = r#"expected the server's name, as in `mcp_server!("github", url = "…")`"#;
    let span = input.span();
    let name = input.parse::<LitStr>().ok();
    let name = name.filter(|name| !name.value().trim().is_empty());
    let name = name.ok_or_else(|| syn::Error::new(span, usage))?;
    if !input.is_empty() {
        input.parse::<syn::Token![,]>()?;
    }
    Ok((name, input.parse()?))
}

fn server_key(entry: &Entry) -> Option<&'static Key<ServerSpec>> {
    ServerSpec::KEYS.iter().find(|key| key.name == entry.name)
}

/// Refuses keys that cannot work together.
fn check_combination(entries: &[Entry], report: &mut Report) {
    let among = |scope| {
        let is_wanted = move |entry: &&Entry| server_key(entry).is_some_and(|it| it.scope == scope);
        entries.iter().filter(is_wanted)
    };
    let addresses: Vec<_> = among(Scope::Address).collect();
    let (misplaced, address) = match addresses.as_slice() {
        [] => return,
        [only] if only.name == "url" => (Scope::Stdio, "url"),
        [only] if only.name == "command" => (Scope::Http, "command"),
        [_] => return,
        [first, second, ..] => {
            let (a, b) = (&first.name, &second.name);
            let message = format!("`{a}` and `{b}` both say where the server is; remove one");
            return report.add(second.key.span(), message);
        }
    };
    for entry in among(misplaced) {
        let name = &entry.name;
        let message = format!("`{name}` has no effect on a server with a `{address}`; remove it");
        report.add(entry.key.span(), message);
    }
}
