//! Follows each path in a crate's source, through re-exports, to the file that defines it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use proc_macro2::{Spacing, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Item, ItemMod, UseTree, Visibility};

/// The names in `a::b::c`.
type Names = Vec<String>;

/// One file's use of what another defines. Each is named by its module, such as `pool::slot`.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Import {
    /// The module that uses it.
    pub from: String,
    /// The module that defines it.
    pub to: String,
}

#[derive(Debug, Default)]
struct Module {
    /// The module whose file holds this one.
    file: Names,
    defined: BTreeSet<String>,
    aliases: BTreeMap<String, Names>,
    globs: Vec<Names>,
    /// The paths in its code. A re-export is not among them.
    used: BTreeSet<Names>,
}

/// The modules of a library, without its tests.
#[derive(Debug, Default)]
pub struct Crate {
    modules: BTreeMap<Names, Module>,
}

impl Crate {
    /// Reads the library whose `lib.rs` is in `folder`.
    pub fn read(folder: &Path) -> Self {
        let mut this = Self::default();
        this.add_file(&folder.join("lib.rs"), folder, Names::new());
        this
    }

    /// Every import between two of its files.
    pub fn imports(&self) -> BTreeSet<Import> {
        let mut imports = BTreeSet::new();
        for (name, module) in &self.modules {
            let targets = module.used.iter();
            for target in targets.filter_map(|path| self.resolve(name, path, 0)) {
                let file = &self.modules[&target].file;
                if *file != module.file {
                    let (from, to) = (module.file.join("::"), file.join("::"));
                    imports.insert(Import { from, to });
                }
            }
        }
        imports
    }

    /// The modules that define an item called `name`.
    pub fn definitions(&self, name: &str) -> Vec<String> {
        let modules = self.modules.iter();
        let defining = modules.filter(|(_, module)| module.defined.contains(name));
        defining.map(|(path, _)| path.join("::")).collect()
    }

    /// The modules that have `name` in one of their paths.
    pub fn modules_naming(&self, name: &str) -> Vec<String> {
        let naming = self.modules.iter().filter(|(_, module)| {
            let aliases = module.aliases.values();
            let paths = module.used.iter().chain(aliases).chain(&module.globs);
            paths.flatten().any(|part| part == name)
        });
        naming.map(|(path, _)| path.join("::")).collect()
    }

    fn add_file(&mut self, file: &Path, folder: &Path, name: Names) {
        let text = fs::read_to_string(file).unwrap_or_else(|error| panic!("{file:?}: {error}"));
        let items = syn::parse_file(&text).expect("Rust source").items;
        self.add_items(items, folder, name.clone(), name);
    }

    fn add_items(&mut self, items: Vec<Item>, folder: &Path, name: Names, file: Names) {
        let mut module = Module::default();
        for item in items {
            match item {
                Item::Mod(child) => self.add_child(child, folder, &name, &file),
                Item::Use(item) => {
                    let is_private = matches!(item.vis, Visibility::Inherited);
                    module.add_use(&item.tree, Names::new(), is_private);
                }
                item => {
                    module.defined.extend(defined_name(&item));
                    add_paths(item.into_token_stream(), &mut module.used);
                }
            }
        }
        self.modules.insert(name, Module { file, ..module });
    }

    fn add_child(&mut self, child: ItemMod, folder: &Path, parent: &[String], file: &[String]) {
        let mut attributes = child.attrs.iter().map(|it| it.meta.to_token_stream());
        if attributes.any(|it| it.to_string().replace(' ', "") == "cfg(test)") {
            return;
        }
        let folder = folder.join(child.ident.to_string());
        let name = [parent, &[child.ident.to_string()]].concat();
        if let Some((_, items)) = child.content {
            return self.add_items(items, &folder, name, file.to_vec());
        }
        // A module with `#[path]` has neither file, and is left out.
        let files = [folder.with_extension("rs"), folder.join("mod.rs")];
        if let Some(file) = files.iter().find(|file| file.exists()) {
            self.add_file(file, &folder, name);
        }
    }

    /// The module that defines what `path` names in `scope`, unless that is another crate's.
    fn resolve(&self, scope: &[String], path: &[String], depth: usize) -> Option<Names> {
        // `use a::a` and globs can lead back to themselves.
        const DEEPEST: usize = 16;
        let (first, rest) = path.split_first().filter(|_| depth < DEEPEST)?;
        let module = self.modules.get(scope)?;
        let child = [scope, &path[..1]].concat();
        let through =
            |prefix: &[String], rest| self.resolve(scope, &[prefix, rest].concat(), depth + 1);
        match first.as_str() {
            "crate" => self.resolve(&[], rest, depth),
            "self" => self.resolve(scope, rest, depth),
            "super" => self.resolve(scope.split_last()?.1, rest, depth),
            _ if !rest.is_empty() && self.modules.contains_key(&child) => {
                self.resolve(&child, rest, depth)
            }
            _ if module.defined.contains(first) => Some(scope.to_vec()),
            _ => match module.aliases.get(first) {
                Some(alias) => through(alias, rest),
                None if depth < 3 => module.globs.iter().find_map(|glob| through(glob, path)),
                None => None,
            },
        }
    }
}

impl Module {
    fn add_use(&mut self, tree: &UseTree, mut path: Names, is_private: bool) {
        let (name, alias) = match tree {
            UseTree::Path(tree) => {
                path.push(tree.ident.to_string());
                return self.add_use(&tree.tree, path, is_private);
            }
            UseTree::Group(group) => {
                let trees = group.items.iter();
                return trees.for_each(|tree| self.add_use(tree, path.clone(), is_private));
            }
            UseTree::Glob(_) => return self.globs.push(path),
            UseTree::Name(tree) => (&tree.ident, None),
            UseTree::Rename(tree) => (&tree.ident, Some(tree.rename.to_string())),
        };
        if name != "self" {
            path.push(name.to_string());
        }
        // A trait is used without being named.
        if is_private {
            self.used.insert(path.clone());
        }
        self.aliases
            .extend(alias.or(path.last().cloned()).zip(Some(path)));
    }
}

fn defined_name(item: &Item) -> Option<String> {
    let name = match item {
        Item::Const(item) => &item.ident,
        Item::Enum(item) => &item.ident,
        Item::Fn(item) => &item.sig.ident,
        Item::Macro(item) => item.ident.as_ref()?,
        Item::Static(item) => &item.ident,
        Item::Struct(item) => &item.ident,
        Item::Trait(item) => &item.ident,
        Item::Type(item) => &item.ident,
        _ => return None,
    };
    Some(name.to_string())
}

/// Adds each path in `code` that could name an item of this crate.
fn add_paths(code: TokenStream, paths: &mut BTreeSet<Names>) {
    let tokens = Vec::from_iter(code);
    let text = |at: usize| match tokens.get(at) {
        Some(TokenTree::Group(_)) | None => String::new(),
        Some(token) => token.to_string(),
    };
    let separates = |at: usize| matches!(tokens.get(at), Some(TokenTree::Punct(it)) if it.as_char() == ':' && it.spacing() == Spacing::Joint);
    let mut at = 0;
    while let Some(token) = tokens.get(at) {
        let (start, before) = (at, |steps| text(at.wrapping_sub(steps)));
        match token {
            // What `quote!` holds is compiled in a user's crate, as a path from `$crate` is.
            TokenTree::Group(_) if before(1) == "!" && before(2).contains("quote") => {}
            TokenTree::Group(group) => add_paths(group.stream(), paths),
            TokenTree::Ident(_) => {
                let is_item =
                    !["$", ".", "fn"].contains(&&*before(1)) && !separates(start.wrapping_sub(2));
                let mut path = vec![text(at)];
                while separates(at + 1) && matches!(tokens.get(at + 3), Some(TokenTree::Ident(_))) {
                    at += 3;
                    path.push(text(at));
                }
                // A lone name in lower case that is not called is a variable or a field.
                let is_called = matches!(tokens.get(at + 1), Some(TokenTree::Group(_)));
                if is_item
                    && (path.len() > 1 || is_called || path[0].starts_with(char::is_uppercase))
                {
                    paths.insert(path);
                }
            }
            _ => {}
        }
        at += 1;
    }
}
