//! Seeded properties of the generator, on arbitrary names and schemas.

use std::collections::{HashMap, HashSet};

use mcp_bindgen::{Manifest, Tool, Value, json};
use mcp_bindgen_codegen::Declaration;
use pulldown_cmark::{Event, Options, Parser, Tag};
use syn::visit::{self, Visit};

use crate::arbitrary;

const SEEDS: std::ops::Range<u64> = 100..160;

fn source(manifest: &Manifest) -> String {
    let declaration = Declaration::configured("s", None);
    declaration.source(manifest, "s.json").unwrap()
}

#[test]
fn the_output_parses_with_unique_names_and_inert_docs() {
    for seed in SEEDS {
        let manifest = arbitrary::manifest(seed);
        let file = syn::parse_file(&source(&manifest)).unwrap_or_else(|e| panic!("{seed}: {e}"));
        Inspector { seed }.visit_file(&file);
        let guides = Declaration::configured("s", None)
            .describe(&manifest)
            .unwrap();
        assert_eq!(guides.len(), manifest.tools().len(), "{seed}");
        for guide in guides {
            syn::parse_str::<syn::Stmt>(&guide.example).unwrap_or_else(|e| panic!("{seed}: {e}"));
        }
    }
}

#[test]
fn the_output_is_the_same_every_time() {
    for seed in SEEDS.take(5) {
        let manifest = arbitrary::manifest(seed);
        assert_eq!(source(&manifest), source(&manifest), "{seed}");
    }
}

#[test]
fn a_new_tool_never_takes_over_the_name_of_another() {
    let names = |tools: &[Tool]| -> HashMap<String, String> {
        let manifest = Manifest::new(tools.to_vec());
        let bound = Declaration::configured("s", None)
            .select(&manifest)
            .unwrap();
        bound
            .iter()
            .map(|it| (it.rust_name(), it.tool().name().into()))
            .collect()
    };
    let (mut tools, mut owners) = (Vec::new(), HashMap::new());
    for seed in SEEDS {
        for tool in arbitrary::manifest(seed).tools() {
            tools.extend(Tool::from_json(json!({ "name": tool.name() })));
        }
        for (rust, wire) in names(&tools) {
            assert_eq!(*owners.entry(rust).or_insert(wire.clone()), wire, "{seed}");
        }
    }
}

struct Inspector {
    seed: u64,
}

impl Inspector {
    fn unique<'a>(&self, names: impl Iterator<Item = &'a syn::Ident>) {
        let mut seen = HashSet::new();
        for name in names {
            assert!(seen.insert(name.to_string()), "{}: {name} twice", self.seed);
        }
    }

    fn inert(&self, attributes: &[syn::Attribute]) {
        let lines = attributes.iter().filter_map(|attribute| {
            match &attribute.meta.require_name_value().ok()?.value {
                syn::Expr::Lit(syn::ExprLit {
                    lit: syn::Lit::Str(text),
                    ..
                }) => Some(text.value()),
                _ => None,
            }
        });
        let docs = lines.collect::<Vec<_>>().join("\n");
        for event in Parser::new_ext(&docs, Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES) {
            let is_live = match event {
                Event::Start(tag) => !matches!(tag, Tag::Paragraph | Tag::List(_) | Tag::Item),
                Event::End(_) | Event::Text(_) | Event::Code(_) | Event::SoftBreak => false,
                _ => true,
            };
            assert!(!is_live, "{}: {docs:?}", self.seed);
        }
    }
}

impl Visit<'_> for Inspector {
    fn visit_file(&mut self, file: &syn::File) {
        self.inert(&file.attrs);
        visit::visit_file(self, file);
    }

    fn visit_item_mod(&mut self, module: &syn::ItemMod) {
        let items = module.content.iter().flat_map(|(_, items)| items);
        self.unique(items.filter_map(|item| match item {
            syn::Item::Struct(it) => Some(&it.ident),
            syn::Item::Enum(it) => Some(&it.ident),
            syn::Item::Type(it) => Some(&it.ident),
            syn::Item::Trait(it) => Some(&it.ident),
            _ => None,
        }));
        self.inert(&module.attrs);
        visit::visit_item_mod(self, module);
    }

    fn visit_item_struct(&mut self, it: &syn::ItemStruct) {
        self.unique(it.fields.iter().filter_map(|field| field.ident.as_ref()));
        self.inert(&it.attrs);
        it.fields.iter().for_each(|field| self.inert(&field.attrs));
    }

    fn visit_item_enum(&mut self, it: &syn::ItemEnum) {
        self.unique(it.variants.iter().map(|variant| &variant.ident));
        self.inert(&it.attrs);
        it.variants
            .iter()
            .for_each(|variant| self.inert(&variant.attrs));
    }

    fn visit_item_impl(&mut self, it: &syn::ItemImpl) {
        let functions = it.items.iter().filter_map(|item| match item {
            syn::ImplItem::Fn(function) => Some(function),
            _ => None,
        });
        self.unique(functions.clone().map(|function| &function.sig.ident));
        functions.for_each(|function| self.inert(&function.attrs));
    }
}

#[test]
fn the_order_of_a_manifests_keys_changes_nothing() {
    fn reversed(value: &Value) -> Value {
        match value {
            Value::Object(map) => map
                .iter()
                .rev()
                .map(|(key, it)| (key, reversed(it)))
                .collect(),
            Value::Array(items) => items.iter().map(reversed).collect(),
            scalar => scalar.clone(),
        }
    }

    let cases = test_bindings::cases::ALL.iter().map(|it| it.manifest());
    for manifest in cases.chain(SEEDS.take(10).map(arbitrary::manifest)) {
        let tools = manifest.tools().iter();
        let tools = tools.flat_map(|tool| Tool::from_json(reversed(&json!(tool))));
        let mut other = Manifest::new(tools.collect());
        let learned = manifest.learned.iter();
        other.learned = learned
            .map(|(tool, it)| (tool.clone(), reversed(it)))
            .collect();
        (other.server, other.instructions) =
            (manifest.server.clone(), manifest.instructions.clone());
        assert_eq!(source(&manifest), source(&other));
    }
}
