//! Makes a documented module of each page, so that a new page is tested without being listed.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use quote::{format_ident, quote};

fn main() -> io::Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    println!("cargo::rerun-if-changed=../../docs");
    let mut pages = vec![root.join("README.md")];
    for entry in fs::read_dir(root.join("docs"))? {
        pages.push(entry?.path());
    }
    pages.retain(|page| page.extension().is_some_and(|extension| extension == "md"));
    let modules = pages.iter().map(|page| {
        let stem = page.file_stem().unwrap_or_default().to_string_lossy();
        let name = format_ident!("{}", stem.to_lowercase().replace('-', "_"));
        let path = page.to_string_lossy();
        quote!(#[doc = include_str!(#path)] mod #name {})
    });
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    fs::write(out.join("pages.rs"), quote!(#(#modules)*).to_string())
}
