//! Finds `mcp_server!` in a crate's module tree.
//!
//! It reads tokens, not syntax, so that half-written code and other macros hide nothing.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};

const MACRO: &str = "mcp_server";

/// How many closing brackets are tried as the end of a declaration, in a file that does not lex.
const SALVAGE_TRIES: usize = 64;

/// One use of the macro.
#[derive(Debug)]
pub(super) struct Invocation {
    pub(super) file: PathBuf,
    pub(super) line: usize,
    /// What to add to the line of a token to get its line in the file.
    pub(super) line_offset: usize,
    /// `None` if the brackets are never closed.
    pub(super) tokens: Option<TokenStream>,
    /// Whether it is in the body of a `macro_rules!`, where it may be only a template.
    pub(super) in_template: bool,
}

#[derive(Default)]
pub(super) struct Scanner {
    visited: HashSet<PathBuf>,
    found: Vec<Invocation>,
}

#[derive(Clone)]
struct Scope<'a> {
    file: &'a Path,
    /// Where `mod name;` looks for its file.
    modules: PathBuf,
    /// Where a `#[path]` starts.
    paths: PathBuf,
    line_offset: usize,
    /// The macro's own name, and any that `use … as` gave it.
    names: Vec<String>,
    in_template: bool,
}

impl Scanner {
    /// The invocations under a crate root, leaving out files that an earlier root reached.
    pub(super) fn scan(&mut self, root: &Path) -> Vec<Invocation> {
        self.file(root, folder_of(root));
        std::mem::take(&mut self.found)
    }

    fn file(&mut self, file: &Path, modules: PathBuf) {
        // A module that is not there yet is the compiler's to complain about.
        let is_new =
            file.is_file() && fs::canonicalize(file).is_ok_and(|real| self.visited.insert(real));
        let Some(bytes) = is_new.then(|| fs::read(file).ok()).flatten() else {
            return;
        };
        let text = String::from_utf8_lossy(&bytes);
        if ![MACRO, "mod", "include"]
            .iter()
            .any(|word| text.contains(word))
        {
            return;
        }
        let scope = Scope {
            file,
            modules,
            paths: folder_of(file),
            line_offset: 0,
            names: vec![MACRO.into()],
            in_template: false,
        };
        match text.parse::<TokenStream>() {
            Ok(tokens) => self.tokens(tokens, scope),
            Err(_) => self.salvage(&text, &scope),
        }
    }

    fn tokens(&mut self, tokens: TokenStream, mut scope: Scope<'_>) {
        use TokenTree::{Group, Ident, Punct};

        let tokens: Vec<_> = tokens.into_iter().collect();
        scope.names.extend(aliases(&tokens));
        let (mut rest, mut paths) = (tokens.as_slice(), Vec::new());
        while let [_, after @ ..] = rest {
            rest = match rest {
                [Punct(hash), Group(attribute), after @ ..] if hash.as_char() == '#' => {
                    paths.extend(path_attributes(attribute));
                    after
                }
                [Ident(keyword), Ident(name), body, after @ ..] if keyword == "mod" => {
                    self.module(
                        name.to_string().trim_start_matches("r#"),
                        body,
                        std::mem::take(&mut paths),
                        &scope,
                    );
                    after
                }
                [Ident(name), Punct(bang), Group(input), after @ ..] if bang.as_char() == '!' => {
                    self.macro_call(name, input, &scope);
                    after
                }
                [Ident(name), Punct(_), Ident(_), Group(body), after @ ..]
                    if name == "macro_rules" =>
                {
                    self.tokens(
                        body.stream(),
                        Scope {
                            in_template: true,
                            ..scope.clone()
                        },
                    );
                    after
                }
                [Group(group), ..] => {
                    self.tokens(group.stream(), scope.clone());
                    after
                }
                _ => after,
            };
        }
    }

    fn macro_call(&mut self, name: &proc_macro2::Ident, input: &Group, scope: &Scope<'_>) {
        match name.to_string().as_str() {
            known if scope.names.iter().any(|name| name == known) => self.found.push(Invocation {
                file: scope.file.into(),
                line: scope.line_offset + name.span().start().line,
                line_offset: scope.line_offset,
                tokens: Some(input.stream()),
                in_template: scope.in_template,
            }),
            "include" => {
                if let Ok(path) = syn::parse2::<syn::LitStr>(input.stream()) {
                    let file = folder_of(scope.file).join(path.value());
                    self.file(&file, folder_of(&file));
                }
            }
            // These hold code that is not compiled here.
            "quote" | "quote_spanned" | "parse_quote" | "stringify" => {}
            _ => self.tokens(input.stream(), scope.clone()),
        }
    }

    fn module(&mut self, name: &str, body: &TokenTree, paths: Vec<String>, scope: &Scope<'_>) {
        let folder = scope.modules.join(name);
        if let TokenTree::Group(body) = body {
            let folder = paths.first().map_or(folder, |path| scope.paths.join(path));
            return self.tokens(
                body.stream(),
                Scope {
                    modules: folder.clone(),
                    paths: folder,
                    ..scope.clone()
                },
            );
        }
        for file in paths.iter().map(|path| scope.paths.join(path)) {
            self.file(&file, folder_of(&file));
        }
        // Under `cfg_attr`, the usual places may apply as well.
        for file in [
            scope.modules.join(format!("{name}.rs")),
            folder.join("mod.rs"),
        ] {
            self.file(&file, folder.clone());
        }
    }

    /// Reads what it can, line by line, of a file with a bracket or a quote left open.
    fn salvage(&mut self, text: &str, scope: &Scope<'_>) {
        let mut start = 0;
        for (line_offset, line) in text.split_inclusive('\n').enumerate() {
            let scope = Scope {
                line_offset,
                ..scope.clone()
            };
            let call = line.find(&format!("{MACRO}!"));
            match call
                .filter(|&column| !line[..column].contains("//") && !line[..column].contains('"'))
            {
                Some(column) => {
                    let rest = &text[start + column..];
                    let mut ends = rest.match_indices([')', '}', ']']).take(SALVAGE_TRIES);
                    match ends.find_map(|(end, _)| rest[..=end].parse().ok()) {
                        Some(tokens) => self.tokens(tokens, scope),
                        None => self.found.push(Invocation {
                            file: scope.file.into(),
                            line: line_offset + 1,
                            line_offset,
                            tokens: None,
                            in_template: false,
                        }),
                    }
                }
                None if line.contains("mod ") => {
                    self.tokens(line.parse().unwrap_or_default(), scope)
                }
                None => {}
            }
            start += line.len();
        }
    }
}

fn folder_of(file: &Path) -> PathBuf {
    file.parent().unwrap_or(file).into()
}

/// The names after `mcp_server as`, in these tokens or in a `use` list among them.
fn aliases(tokens: &[TokenTree]) -> Vec<String> {
    let named = tokens.windows(3).flat_map(|window| match window {
        [TokenTree::Ident(name), TokenTree::Ident(word), alias]
            if name == MACRO && word == "as" =>
        {
            vec![alias.to_string()]
        }
        [TokenTree::Punct(colon), TokenTree::Group(list), _]
            if colon.as_char() == ':' && list.delimiter() == Delimiter::Brace =>
        {
            aliases(&Vec::from_iter(list.stream()))
        }
        _ => Vec::new(),
    });
    named.collect()
}

/// The files that `#[path = "…"]` or `#[cfg_attr(…, path = "…")]` names.
fn path_attributes(attribute: &Group) -> Vec<String> {
    match Vec::from_iter(attribute.stream()).as_slice() {
        [TokenTree::Ident(name), TokenTree::Group(inner)] if name == "cfg_attr" => {
            path_attributes(inner)
        }
        [.., TokenTree::Ident(name), TokenTree::Punct(_), path] if name == "path" => {
            Vec::from_iter(syn::parse2::<syn::LitStr>(path.clone().into()).map(|path| path.value()))
        }
        _ => Vec::new(),
    }
}
