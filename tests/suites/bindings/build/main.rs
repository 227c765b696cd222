//! Declares a server for each case, for arbitrary schemas, and for each file of the corpus.

mod arbitrary;

use std::path::{Path, PathBuf};
use std::{env, fs};

use mcp_bindgen_codegen::{Declaration, ToolGuide};
use mcp_bindgen_manifest::{Manifest, Tool};
use proc_macro2::TokenStream;
use quote::quote;
use serde_json::json;

/// Compiling a tool costs far more than generating it, so the property tests try many more.
const COMPILED_SEEDS: std::ops::Range<u64> = 0..8;
const MIRRORED_SEEDS: std::ops::Range<u64> = 8..11;

fn main() {
    let package = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").unwrap());
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap());
    println!("cargo::rerun-if-env-changed=MCP_BINDGEN_CORPUS");

    let cases = manifests_in(&package.join("cases"));
    let corpus = env::var_os("MCP_BINDGEN_CORPUS");
    let corpus = corpus.map(|folder| manifests_in(&package.join("../../..").join(folder)));
    let arbitrary = COMPILED_SEEDS.map(|seed| {
        let path = out.join(format!("seed_{seed}.json"));
        arbitrary::manifest(seed).write(&path).unwrap();
        path
    });
    let arbitrary: Vec<_> = arbitrary.collect();

    let mirrored = MIRRORED_SEEDS.map(|seed| {
        let path = out.join(format!("mirrored_{seed}.json"));
        mirrored(&arbitrary::manifest(seed)).write(&path).unwrap();
        path
    });
    let arbitrary = [arbitrary, mirrored.collect()].concat();
    let (corpus, apart) = (corpus.unwrap_or_default(), quote!(unify_types = false));
    // The judge then shows that no valid value of the corpus is refused.
    let checked = quote!(constraints = true);
    let all_keys = quote!(#apart, #checked, derive = [Copy, Default, Hash, Ord]);
    let unused = cases
        .iter()
        .chain(&arbitrary[8..])
        .map(|path| macro_input(path, &all_keys));
    let unused = unused.chain(corpus.iter().map(|path| macro_input(path, &quote!())));
    let unmerged = [&arbitrary[0], &arbitrary[1], &arbitrary[8], &arbitrary[9]].map(PathBuf::clone);

    let files = cases.iter().chain(&arbitrary[..8]);
    let files: TokenStream = files.map(|path| as_file(path, &out)).collect();
    for (name, tokens) in [
        ("cases", declared(&cases, &quote!())),
        ("corpus", declared(&corpus, &checked)),
        ("arbitrary", declared(&arbitrary, &quote!())),
        ("unmerged", declared(&unmerged, &apart)),
        ("unused", quote!(#(mcp_bindgen::mcp_server!(#unused);)*)),
        ("files", files),
    ] {
        fs::write(out.join(format!("{name}.rs")), tokens.to_string()).unwrap();
    }
}

fn manifests_in(folder: &Path) -> Vec<PathBuf> {
    println!("cargo::rerun-if-changed={}", folder.display());
    let entries = fs::read_dir(folder).unwrap_or_else(|error| panic!("{folder:?}: {error}"));
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|it| it == "json"));
    assert!(!paths.is_empty(), "{folder:?} holds no manifest");
    paths.sort();
    paths
}

/// Each tool gives what it takes, so that outputs convert to inputs.
fn mirrored(manifest: &Manifest) -> Manifest {
    let tools = manifest.tools().iter().flat_map(|tool| {
        let mut tool = json!(tool);
        tool["outputSchema"] = tool["inputSchema"].clone();
        Tool::from_json(tool)
    });
    Manifest::new(tools.collect())
}

fn macro_input(path: &Path, keys: &TokenStream) -> TokenStream {
    let (name, path) = (path.file_stem().unwrap().to_str(), path.to_str());
    quote!(#name, manifest = #path, #keys)
}

fn load(path: &Path, keys: &TokenStream) -> (Declaration, Manifest) {
    (
        Declaration::parse(macro_input(path, keys)).unwrap(),
        Manifest::read(path).unwrap(),
    )
}

fn code(text: &str) -> TokenStream {
    text.parse().unwrap()
}

/// The module as `generate` writes it.
fn as_file(path: &Path, out: &Path) -> TokenStream {
    let (declaration, manifest) = load(path, &quote!());
    let source = declaration.source(&manifest, path.to_str().unwrap());
    let file = out.join(format!("{}.rs", declaration.name()));
    fs::write(&file, source.unwrap()).unwrap();
    let (module, file) = (code(&declaration.module()), file.to_str());
    quote!(#[path = #file] pub mod #module;)
}

fn declared(paths: &[PathBuf], keys: &TokenStream) -> TokenStream {
    let mut tokens = TokenStream::new();
    let mut servers = Vec::new();
    for path in paths {
        let (declaration, manifest) = load(path, keys);
        let (module, input) = (code(&declaration.module()), macro_input(path, keys));
        let guides = declaration.describe(&manifest).unwrap();
        let examples = guides.iter().map(|guide| code(&guide.example));
        let drivers = guides.iter().map(|guide| driver(&module, guide));
        tokens.extend(quote! {
            mcp_bindgen::mcp_server!(#input);
            #(const _: () = {
                async fn _example() -> Result<impl Sized, mcp_bindgen::Error> {
                    #examples
                    Ok(output)
                }
            };)*
        });
        servers.push(quote!(crate::Bound::of::<#module::Client>(&[#(#drivers),*])));
    }
    quote! {
        #tokens
        /// Each of the servers above.
        pub const ALL: &[crate::Bound] = &[#(#servers),*];
    }
}

/// A `Driver`: it reads each argument as its generated type, and gives that to its setter.
fn driver(module: &TokenStream, guide: &ToolGuide) -> TokenStream {
    let method = code(guide.path.rsplit("::").next().unwrap());
    let setters = guide.arguments.iter().map(|argument| {
        let (name, setter, rust) = (
            &argument.name,
            code(&argument.setter),
            code(&argument.rust_type),
        );
        let null = argument.null_setter.as_deref().map(code);
        let null = null.map(|null| quote!(#name if value.is_null() => builder.#null(),));
        quote!(#null #name => builder.#setter(crate::typed::<#rust>(key, value)),)
    });
    let name = &guide.name;
    quote! {
        (#name, |connection, arguments| {
            let mut builder = #module::Client::new(connection).#method().with_json(());
            for (key, value) in arguments {
                builder = match key.as_str() {
                    #(#setters)*
                    _ => builder.with_extra(key, value),
                };
            }
            crate::finish(builder.call())
        })
    }
}
