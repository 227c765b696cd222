//! Whether code that was written against one version of a tool still compiles against another.

use std::collections::BTreeMap;

use mcp_bindgen_manifest::Manifest;
use quote::{ToTokens, quote};
use syn::{FnArg, ImplItem, Item, UseTree};

use super::type_text;
use crate::declaration::Declaration;
use crate::emit;
use crate::plan::Plan;

/// Each public name of a tool's module, with the types that go with it.
type Surface = BTreeMap<String, String>;

/// The generated items of `tool` that are gone or have other types in `new`, in words.
///
/// Additions and wording are not listed, so an empty list means that existing code still compiles.
pub fn rust_changes(old: &Manifest, new: &Manifest, tool: &str) -> Vec<String> {
    let (Some(before), Some(after)) = (plan(old, tool), plan(new, tool)) else {
        let is_gone = old.tool(tool).is_some() && new.tool(tool).is_none();
        return Vec::from_iter(is_gone.then(|| "the tool's function and module are gone".into()));
    };
    let (old_surface, new_surface) = (surface(&before), surface(&after));
    let changed = old_surface.iter().filter_map(|(name, was)| {
        let owner = name.split_once("::").map(|(owner, _)| owner);
        let owner_changed = |owner| old_surface.get(owner) != new_surface.get(owner);
        match new_surface.get(name) {
            _ if owner.is_some_and(owner_changed) => None,
            None => Some(format!("`{name}` is gone")),
            Some(now) if now != was => Some(format!("`{name}` was `{was}`, and is `{now}`")),
            Some(_) => None,
        }
    });
    let mut changes: Vec<_> = changed.collect();
    for (argument, setters) in after.model.arguments.iter().zip(&after.setters) {
        let mut earlier = before.model.arguments.iter();
        if argument.required && !earlier.any(|it| it.wire == argument.wire && it.required) {
            changes.push(format!("`Builder::call` needs `{}` first", setters.plain));
        }
    }
    changes
}

fn plan<'a>(manifest: &'a Manifest, tool: &str) -> Option<Plan<'a>> {
    let bound = crate::select::BoundTool {
        tool: manifest.tool(tool)?,
        ident: Declaration::configured(tool, None).module,
        result: None,
    };
    Some(Plan::new(bound, manifest))
}

/// Read from the generated code itself, so that it cannot disagree with it.
fn surface(plan: &Plan) -> Surface {
    let module = syn::parse2::<syn::ItemMod>(emit::tool_module(plan)).ok();
    let items = module.and_then(|module| module.content);
    let mut surface = Surface::new();
    for item in items.map(|(_, items)| items).unwrap_or_default() {
        record(&item, &mut surface);
    }
    surface
}

fn record(item: &Item, surface: &mut Surface) {
    let text = |rust: &dyn ToTokens| type_text(&rust.to_token_stream()).replace("__rt::", "");
    let list = |types: Vec<&syn::Type>| {
        let types: Vec<_> = types.into_iter().map(|rust| text(rust)).collect();
        format!("({})", types.join(", "))
    };
    match item {
        Item::Type(alias) => drop(surface.insert(alias.ident.to_string(), text(&alias.ty))),
        Item::Use(syn::ItemUse {
            tree: UseTree::Path(path),
            ..
        }) => {
            if let UseTree::Rename(it) = &*path.tree {
                surface.insert(it.rename.to_string(), it.ident.to_string());
            }
        }
        Item::Struct(it) => {
            surface.insert(it.ident.to_string(), "struct".into());
            let fields = it.fields.iter();
            let fields = fields.filter_map(|field| Some((field.ident.as_ref()?, &field.ty)));
            surface.extend(fields.map(|(name, ty)| (format!("{}::{name}", it.ident), text(ty))));
        }
        Item::Enum(it) => {
            surface.insert(it.ident.to_string(), "enum".into());
            for variant in &it.variants {
                let payload = list(variant.fields.iter().map(|field| &field.ty).collect());
                surface.insert(format!("{}::{}", it.ident, variant.ident), payload);
            }
            let derives = it.attrs.iter().map(|attr| quote!(#attr).to_string());
            if derives
                .into_iter()
                .any(|attr| attr.contains("derive") && attr.contains("Copy"))
            {
                surface.insert(format!("{}::<Copy>", it.ident), String::new());
            }
        }
        Item::Impl(it) => {
            let owner = text(&it.self_ty);
            let owner = owner.split('<').next().unwrap_or_default();
            for member in &it.items {
                let ImplItem::Fn(function) = member else {
                    continue;
                };
                let parameters = function.sig.inputs.iter().filter_map(|input| match input {
                    FnArg::Typed(typed) => Some(&*typed.ty),
                    FnArg::Receiver(_) => None,
                });
                let name = format!("{owner}::{}()", function.sig.ident);
                surface.insert(name, list(parameters.collect()));
            }
        }
        _ => {}
    }
}
