use std::collections::BTreeMap;

use mcp_bindgen_manifest::{Manifest, Tool};
use quote::ToTokens;
use serde_json::{Value, json};
use syn::{FnArg, ImplItem, Item};

use crate::declaration::Declaration;
use crate::emit;
use crate::plan::Plan;
use crate::schema::TypeOptions;

/// Each public name in the code that is really generated, with its types.
type Emitted = BTreeMap<String, String>;

fn rust_changes(old: &Manifest, new: &Manifest, tool: &str) -> Option<[Vec<String>; 2]> {
    TypeOptions::default().rust_changes(old, new, tool)
}

fn manifest(key: &str, schema: Value) -> Manifest {
    Manifest::new(vec![
        Tool::from_json(json!({ "name": "t", key: schema })).unwrap(),
    ])
}

fn object(properties: Value, required: &[&str]) -> Value {
    json!({ "type": "object", "properties": properties, "required": required })
}

fn schemas() -> Vec<Value> {
    let of = |name: &str| json!({ "type": name });
    let list = |items| json!({ "type": "array", "items": items });
    vec![
        json!({}),
        of("string"),
        of("integer"),
        of("number"),
        of("boolean"),
        of("object"),
        json!({ "type": "integer", "format": "uint64" }),
        json!({ "type": ["string", "null"] }),
        json!({ "enum": ["a"] }),
        json!({ "enum": ["a", "b"] }),
        json!({ "enum": ["a", "b", "B"] }),
        json!({ "anyOf": [{ "enum": ["a", "b"] }, of("string")] }),
        json!({ "anyOf": [of("string"), of("integer")] }),
        json!({ "anyOf": [of("string"), of("integer"), list(of("string"))] }),
        list(of("string")),
        list(json!({ "type": ["string", "null"] })),
        list(object(json!({ "a": of("string") }), &[])),
        json!({ "type": "array", "prefixItems": [of("string"), of("integer")], "minItems": 2, "maxItems": 2 }),
        json!({ "type": "object", "additionalProperties": of("integer") }),
        json!({ "type": "object", "properties": { "a": of("string") }, "additionalProperties": of("integer") }),
        object(json!({ "a": of("string") }), &[]),
        object(json!({ "a": of("string") }), &["a"]),
        object(json!({ "a": { "type": ["string", "null"] } }), &[]),
        object(json!({ "a": { "type": ["string", "null"] } }), &["a"]),
        object(json!({ "a": of("string"), "b": of("string") }), &[]),
        object(json!({ "a": of("string"), "b": of("string") }), &["b"]),
        object(json!({ "a": of("string"), "A": of("string") }), &[]),
    ]
}

#[test]
fn the_model_and_the_generated_code_agree_on_what_breaks() {
    let places = [
        ("inputSchema", "x", false),
        ("inputSchema", "x", true),
        ("outputSchema", "x", false),
        ("outputSchema", "x", true),
        ("outputSchema", "result", true),
    ];
    for (key, name, required) in places {
        let versions = schemas().into_iter().map(|schema| {
            let root = object(json!({ name: schema }), &[name][..usize::from(required)]);
            let manifest = manifest(key, root);
            (schema, emitted(&manifest), manifest)
        });
        let versions: Vec<_> = versions.collect();
        for (from, before, old) in &versions {
            for (to, after, new) in &versions {
                let broken = before.iter().find(|&(name, was)| match after.get(name) {
                    Some(now) if name.ends_with("::build()") => {
                        (now.split(' ')).any(|it| it.starts_with("Has") && !was.contains(it))
                    }
                    now => now != Some(was),
                });
                let found = rust_changes(old, new, "t").unwrap().concat();
                assert_eq!(
                    found.is_empty(),
                    broken.is_none(),
                    "{key} {name} {required}: {from} to {to}: {found:?}, {broken:?}"
                );
            }
        }
    }
}

#[test]
fn each_item_is_named_once_on_its_own_side() {
    let changes = |key, [old, new]: [Value; 2]| {
        rust_changes(&manifest(key, old), &manifest(key, new), "t").unwrap()
    };
    let state = [json!({ "enum": ["a"] }), json!({ "type": "string" })];
    let [input, output] = changes(
        "inputSchema",
        state.map(|it| object(json!({ "state": it }), &[])),
    );
    assert_eq!(
        input,
        [
            "`Builder::state()` was `State`, and is `String`",
            "`State` is gone"
        ]
    );
    assert!(output.is_empty());
    let [input, output] = changes("outputSchema", [Value::Null, json!({ "type": "integer" })]);
    assert_eq!(output, ["`Output` was `Reply`, and is `i64`"]);
    assert!(input.is_empty());
}

#[test]
fn a_new_required_field_is_named() {
    let [old, new] = [&["a"][..], &["a", "b"]].map(|keys| {
        let fields = keys.iter().map(|key| (*key, json!({ "type": "string" })));
        manifest(
            "inputSchema",
            object(json!({ "x": object(fields.collect(), keys) }), &[]),
        )
    });
    let changes = rust_changes(&old, &new, "t").unwrap().concat();
    assert_eq!(changes, ["`XBuilder::build` needs `b` first"]);
}

fn emitted(manifest: &Manifest) -> Emitted {
    let bound = Declaration::configured("s", None)
        .select(manifest)
        .unwrap()
        .remove(0);
    let plan = Plan::new(bound, manifest, &Default::default());
    let module: syn::ItemMod = syn::parse2(emit::tool_module(&plan)).unwrap();
    let aliases = plan.types.names.values();
    let aliases = aliases.flat_map(|own| own[1..].iter().map(|it| (it.clone(), own[0].clone())));
    let mut surface = Emitted::from_iter(aliases);
    for item in module.content.unwrap().1 {
        record(&item, &mut surface);
    }
    surface
}

fn is_struct_builder(name: &dyn ToString) -> bool {
    let name = name.to_string();
    name.ends_with("Builder") && name != "Builder"
}

fn record(item: &Item, surface: &mut Emitted) {
    let text = |rust: &dyn ToTokens| rust.to_token_stream().to_string();
    let list = |types: Vec<&syn::Type>| {
        let types: Vec<_> = types.into_iter().map(|rust| text(rust)).collect();
        format!("({})", types.join(", "))
    };
    match item {
        // Its default only counts the required arguments.
        Item::Type(alias) if alias.ident == "Builder" => {}
        Item::Type(alias) => drop(surface.insert(alias.ident.to_string(), text(&alias.ty))),
        // A struct's builder follows from its fields, and programs do not name its type.
        Item::Struct(it) if is_struct_builder(&it.ident) => {}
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
        }
        // `text_enum!` makes a closed enum `Copy`.
        Item::Macro(it) => {
            let words = Vec::from_iter(it.mac.tokens.clone().into_iter().map(|it| it.to_string()));
            if words[0] == "closed" {
                surface.insert(format!("{}::<Copy>", words[1]), String::new());
            }
        }
        Item::Impl(it) => {
            let owner = text(&it.self_ty);
            let owner = owner.split('<').next().unwrap_or_default().trim();
            for member in &it.items {
                let ImplItem::Fn(function) = member else {
                    continue;
                };
                let parameters = function.sig.inputs.iter().filter_map(|input| match input {
                    FnArg::Typed(typed) => Some(&*typed.ty),
                    FnArg::Receiver(_) => None,
                });
                let name = format!("{owner}::{}()", function.sig.ident);
                if function.sig.ident == "build" {
                    // A struct with no required field is its own builder.
                    let name = name.replace("Builder::", "::");
                    surface.insert(name, text(&function.sig.generics.where_clause));
                    continue;
                } else if is_struct_builder(&owner) {
                    continue;
                }
                // `ListArg` takes all that `Arg` does.
                let parameters = list(parameters.collect()).replace("ListArg", "Arg");
                surface.insert(name, parameters.replace(" , _H >", " >"));
            }
        }
        _ => {}
    }
}
