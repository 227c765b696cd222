//! The keys that shape the generated code.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::parse::ParseStream;
use syn::{LitStr, Result, Token};

use super::model::{Declaration, ToolEntry};
use super::values::{Entry, separated};
use crate::report::Report;
use crate::schema::Derive;

syn::custom_keyword!(with);

type Setter = fn(&mut Declaration, &Entry) -> Result<()>;

/// These hold Rust types and paths, so only a declaration has them. The keys about the server are
/// in the manifest crate's `spec`.
pub(super) const KEYS: &[(&str, Setter)] = &[
    ("manifest", manifest),
    ("tools", tools),
    ("read_only", read_only),
    ("shared", shared),
    ("unify_types", unify_types),
    ("formats", formats),
    ("derive", derive),
    ("constraints", constraints),
    ("module", module),
    ("crate", runtime),
];

fn manifest(declaration: &mut Declaration, entry: &Entry) -> Result<()> {
    declaration.manifest = Some((entry.text()?, entry.value_span()));
    Ok(())
}

fn tools(declaration: &mut Declaration, entry: &Entry) -> Result<()> {
    let expected = r#"a list, as in `["search_*", "!drop_*", "list_issues" as issues, "get_me" -> User with parse_user]`"#;
    declaration.tools = Some(entry.value(expected, |input| {
        let body;
        syn::bracketed!(body in input);
        separated(&body, tool_entry)
    })?);
    Ok(())
}

fn tool_entry(input: ParseStream) -> Result<ToolEntry> {
    let pattern: LitStr = input.parse()?;
    let alias = input.parse::<Option<Token![as]>>()?;
    let alias = alias.map(|_| input.parse()).transpose()?;
    let result = input.parse::<Option<Token![->]>>()?;
    let result = result.map(|_| tokens_of::<syn::Type>(input)).transpose()?;
    let parser = input.parse::<Option<with>>()?;
    let parser = parser.map(|_| tokens_of::<syn::ExprPath>(input));
    Ok(ToolEntry::new(&pattern, alias, result, parser.transpose()?))
}

fn tokens_of<T: syn::parse::Parse + ToTokens>(input: ParseStream) -> Result<TokenStream> {
    Ok(input.parse::<T>()?.into_token_stream())
}

fn read_only(declaration: &mut Declaration, entry: &Entry) -> Result<()> {
    declaration.read_only = entry.flag()?.then(|| entry.key.span());
    Ok(())
}

fn shared(declaration: &mut Declaration, entry: &Entry) -> Result<()> {
    declaration.shared = entry.flag()?;
    Ok(())
}

fn unify_types(declaration: &mut Declaration, entry: &Entry) -> Result<()> {
    declaration.unify_types = entry.flag()?;
    Ok(())
}

fn formats(declaration: &mut Declaration, entry: &Entry) -> Result<()> {
    declaration.formats = entry.types()?;
    Ok(())
}

fn derive(declaration: &mut Declaration, entry: &Entry) -> Result<()> {
    let paths = entry.value("a list of traits, as in `[Eq, Hash]`", |input| {
        let body;
        syn::bracketed!(body in input);
        separated(&body, syn::Path::parse_mod_style)
    })?;
    let mut report = Report::default();
    for name in paths
        .iter()
        .filter_map(|path| Some(&path.segments.last()?.ident))
    {
        match Derive::named(&name.to_string()) {
            Some(traits) => declaration.derive.extend(traits),
            None => report.add(name.span(), format!(
                "`derive` cannot tell which types allow `{name}`; it takes Copy, Default, Eq, Hash, Ord and PartialOrd"
            )),
        }
    }
    report.finish()
}

fn constraints(declaration: &mut Declaration, entry: &Entry) -> Result<()> {
    declaration.constraints = entry.flag()?.then(|| entry.key.span());
    Ok(())
}

fn module(declaration: &mut Declaration, entry: &Entry) -> Result<()> {
    let (visibility, module) = entry.value("a name, as in `pub(crate) gh`", |input| {
        Ok((input.parse::<syn::Visibility>()?, input.parse()?))
    })?;
    if !matches!(visibility, syn::Visibility::Inherited) {
        declaration.visibility = visibility.into_token_stream();
    }
    declaration.module = module;
    Ok(())
}

fn runtime(declaration: &mut Declaration, entry: &Entry) -> Result<()> {
    let path = entry.value("a path, as in `::mcp_bindgen`", syn::Path::parse_mod_style)?;
    declaration.runtime = path.into_token_stream();
    Ok(())
}
