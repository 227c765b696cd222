//! A seeded property: drift reports each change of a schema that changes the generated types.

use std::collections::{BTreeSet, HashMap};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use fastrand::Rng;
use mcp_bindgen::{Manifest, Tool, Value, Verdict, json};
use mcp_bindgen_codegen::{Declaration, TypeOptions};
use quote::ToTokens;

use crate::arbitrary;

const SEEDS: std::ops::Range<u64> = 200..225;
const EDITS_PER_TOOL: usize = 12;

/// Keywords to set, in every dialect.
fn edits() -> Vec<Value> {
    let pasted = |kind| json!({ "$defs": { "In": { "type": kind } }, "$ref": "#/$defs/In" });
    let mut edits = vec![
        json!({ "nullable": true }),
        json!({ "x-nullable": true }),
        json!({ "required": true }),
        json!({ "required": ["a"] }),
        json!({ "enum": ["a", "b"] }),
        json!({ "const": "a" }),
        json!({ "format": "uint64" }),
        json!({ "minimum": 0, "maximum": u64::MAX }),
        json!({ "minLength": 1 }),
        json!({ "items": { "type": "str" } }),
        json!({ "items": [{ "type": "int" }] }),
        json!({ "maxItems": 1 }),
        json!({ "additionalProperties": true }),
        json!({ "additionalProperties": false }),
        json!({ "unevaluatedProperties": { "type": "int" } }),
        json!({ "patternProperties": { "^a": { "type": "int" } } }),
        json!({ "then": { "properties": { "z": { "type": "int" } } } }),
        json!({ "properties": { "p": pasted("int") } }),
        json!({ "properties": { "p": pasted("str") } }),
        json!({ "$id": "inner.json", "$defs": { "A": { "type": "bool" } } }),
        json!({ "$ref": "#/$defs/A" }),
        json!({ "$dynamicRef": "#/$defs/Option" }),
    ];
    let types = "int str float bool dict list string integer number null";
    edits.extend(types.split(' ').map(|name| json!({ "type": name })));
    edits
}

/// The pointer of each schema object inside `schema`.
fn places(schema: &Value, pointer: String, found: &mut Vec<String>) {
    let Value::Object(keywords) = schema else {
        return;
    };
    for (keyword, value) in keywords {
        let pointer = format!("{pointer}/{keyword}");
        match (keyword.as_str(), value) {
            ("properties" | "$defs", Value::Object(entries)) => {
                for (key, inner) in entries {
                    let key = key.replace('~', "~0").replace('/', "~1");
                    places(inner, format!("{pointer}/{key}"), found);
                }
            }
            ("allOf" | "anyOf" | "oneOf" | "prefixItems", Value::Array(all)) => {
                for (index, inner) in all.iter().enumerate() {
                    places(inner, format!("{pointer}/{index}"), found);
                }
            }
            ("items" | "additionalProperties", _) => places(value, pointer, found),
            _ => {}
        }
    }
    found.push(pointer);
}

/// Sets or removes keywords at one place, and says what it did.
fn edit(tool: &mut Value, rng: &mut Rng) -> String {
    let mut found = Vec::new();
    for side in ["inputSchema", "outputSchema"] {
        places(&tool[side], format!("/{side}"), &mut found);
    }
    found.sort();
    let pointer = rng.choice(found).unwrap();
    let keywords = tool.pointer_mut(&pointer).unwrap().as_object_mut().unwrap();
    let before = json!(keywords);
    let mut keys: Vec<_> = keywords.keys().cloned().collect();
    keys.sort();
    match rng.choice(keys).filter(|_| rng.u8(..4) == 0) {
        Some(key) => drop(keywords.remove(&key)),
        None => keywords.extend(rng.choice(edits()).unwrap().as_object().unwrap().clone()),
    }
    format!("{pointer}: {before} became {}", json!(keywords))
}

fn manifest(tool: &Value) -> Manifest {
    Manifest::new(vec![Tool::from_json(tool.clone()).unwrap()])
}

/// What the generated tool takes and gives, whatever its types are called.
fn fingerprint(manifest: &Manifest) -> [u64; 2] {
    let source = Declaration::configured("s", None).source(manifest, "s.json");
    let items = syn::parse_file(&source.unwrap()).unwrap().items.into_iter();
    let modules = items.filter_map(|item| match item {
        syn::Item::Mod(it) if matches!(it.vis, syn::Visibility::Public(_)) => it.content,
        _ => None,
    });
    let text = |tokens: &dyn ToTokens| tokens.to_token_stream().to_string();
    let mut members = HashMap::<String, Vec<String>>::new();
    let mut aliases = HashMap::new();
    for item in modules.flat_map(|(_, items)| items) {
        let (name, own): (_, Vec<_>) = match &item {
            syn::Item::Use(it) => {
                let text = text(&it.tree);
                let renames = text
                    .split(['{', ',', '}'])
                    .filter_map(|it| it.trim().split_once(" as "));
                aliases.extend(renames.map(|(shared, own)| (own.to_owned(), shared.to_owned())));
                continue;
            }
            syn::Item::Type(it) => (text(&it.ident), vec![text(&it.ty)]),
            syn::Item::Struct(it) => {
                let field = |it: &syn::Field| format!("{} {}", text(&it.ident), text(&it.ty));
                (text(&it.ident), it.fields.iter().map(field).collect())
            }
            syn::Item::Enum(it) => {
                let variant = |it: &syn::Variant| match it.fields.iter().next() {
                    Some(payload) => text(&payload.ty),
                    None => format!("::{}", it.ident),
                };
                (text(&it.ident), it.variants.iter().map(variant).collect())
            }
            syn::Item::Impl(it) if text(&it.self_ty).starts_with("Builder <") => {
                let signatures = it.items.iter().filter_map(|item| match item {
                    syn::ImplItem::Fn(it) => {
                        Some(format!("{} {}", it.sig.ident, text(&it.sig.inputs)))
                    }
                    _ => None,
                });
                ("Builder".into(), signatures.collect())
            }
            _ => continue,
        };
        members.entry(name).or_default().extend(own);
    }
    // The tool's module has names of its own for the types.
    members
        .entry("Output".into())
        .or_insert(vec!["Output".into()]);
    for name in ["Builder", "Output"] {
        for member in members.get_mut(name).unwrap() {
            let words = member
                .split_inclusive([' ', '(', ')', '<', '>', ','])
                .map(|piece| {
                    let word = piece.trim_end_matches([' ', '(', ')', '<', '>', ',']);
                    aliases
                        .get(word)
                        .map_or(piece.into(), |shared| piece.replacen(word, shared, 1))
                });
            *member = words.collect();
        }
    }
    // Each round puts the hash of a type's members in the place of its name.
    let mut hashes: HashMap<_, _> = members.keys().map(|name| (name.as_str(), 0)).collect();
    for _ in 0..8 {
        let blind = |member: &String| {
            let member = member
                .replace("__rt :: ", "::")
                .replace(":: std :: prelude :: v1 :: ", "");
            let words = member.split([' ', '(', ')', '<', '>', ',']);
            let words = words.filter(|word| !["", "Box"].contains(word));
            Vec::from_iter(words.map(|word| hashes.get(word).map_or(word.into(), u64::to_string)))
        };
        let hasher = BuildHasherDefault::<DefaultHasher>::default();
        let hash = |own: &Vec<_>| hasher.hash_one(BTreeSet::from_iter(own.iter().map(blind)));
        hashes = members
            .iter()
            .map(|(name, own)| (name.as_str(), hash(own)))
            .collect();
    }
    [hashes["Builder"], hashes["Output"]]
}

#[test]
fn a_change_of_the_generated_types_is_never_missed() {
    let (mut altered, mut missed) = (0, Vec::new());
    for seed in SEEDS {
        let mut rng = Rng::with_seed(seed);
        for tool in arbitrary::manifest(seed).tools() {
            let mut json = json!(tool);
            for _ in 0..EDITS_PER_TOOL {
                let old = manifest(&json);
                let what = edit(&mut json, &mut rng);
                let new = manifest(&json);
                let items = [(&old, &new), (&new, &old)].map(|(from, to)| {
                    TypeOptions::default()
                        .rust_changes(from, to, tool.name())
                        .unwrap()
                        .concat()
                });
                if items.iter().all(Vec::is_empty) {
                    continue;
                }
                altered += 1;
                let changes = old.changes_to(&new);
                let is_reported = changes.iter().any(|it| it.verdict() != Verdict::Wording);
                // Which definition a type is named after is the command's to report.
                if !is_reported && fingerprint(&old) != fingerprint(&new) {
                    missed.push(format!("seed {seed}, {what}: {items:?}"));
                }
            }
        }
    }
    assert!(
        missed.is_empty(),
        "{} of {altered}:\n{}",
        missed.len(),
        missed.join("\n")
    );
    assert!(altered > 300, "only {altered} edits changed a type");
}
