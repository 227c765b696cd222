//! Finds the tags of unions, and names variants. This waits until every type is whole, since an
//! arm may be the very struct that contains its union.

use std::collections::HashSet;

use super::model::{Def, Field, Kind, Literal, Shape, Struct, UNKNOWN_VARIANT, Union, kind_of};
use crate::names::{self, Ladder, Style};

pub(super) fn label_arms(defs: &mut [Def]) {
    for id in 0..defs.len() {
        match &mut defs[id].kind {
            Kind::Enum(it) => drop(name_variants(&mut it.values, Vec::new())),
            Kind::Union(union) => {
                let mut union = union.clone();
                label(&mut union, defs);
                defs[id].kind = Kind::Union(union);
            }
            Kind::Struct(_) | Kind::Checked(..) => {}
        }
    }
}

/// Names the literals, and returns the names of the arms that share an enum with them.
fn name_variants(literals: &mut [Literal], mut ladders: Vec<Ladder>) -> Vec<String> {
    let arms = ladders.len();
    ladders.extend(
        literals
            .iter()
            .map(|it| Ladder::new(&it.wire, Style::Variant)),
    );
    let ladders = ladders
        .into_iter()
        .map(|it| it.avoiding(&[UNKNOWN_VARIANT]));
    let mut names = names::allocate(&ladders.collect::<Vec<_>>());
    for (literal, name) in literals.iter_mut().zip(names.drain(arms..)) {
        literal.name = name;
    }
    names
}

fn label(union: &mut Union, defs: &mut [Def]) {
    let key = shared_tag(union, defs);
    for arm in &mut union.arms {
        let Some(it) = as_struct(defs, &arm.shape) else {
            continue;
        };
        let field = match &key {
            Some(key) => it.fields.iter().find(|field| field.wire == *key),
            None => candidates(it, defs, None).find(|field| {
                field.required && values(field, defs).is_some_and(|values| values.len() == 1)
            }),
        };
        arm.tag = field.and_then(|field| Some((field.wire.clone(), values(field, defs)?)));
        if let (Some((key, values)), Shape::Named(id)) = (&arm.tag, &arm.shape)
            && let Kind::Struct(it) = &mut defs[*id].kind
        {
            let tags = it.fields.iter_mut().filter(|field| field.wire == *key);
            tags.for_each(|field| field.is_tag |= values.len() == 1);
        }
    }
    let ladders = union.arms.iter().map(|arm| {
        let tag = arm.tag.as_ref().map(|(_, values)| values.as_slice());
        let mut ladder = match tag {
            Some([value]) => vec![names::plain(value, Style::Variant)],
            _ => Vec::new(),
        };
        ladder.extend(arm_names(&arm.shape, defs));
        let identity = format!("{tag:?} {}", outline(&arm.shape, defs, 2));
        Ladder(ladder).or_hashed(&identity, Style::Variant)
    });
    let names = name_variants(&mut union.literals, ladders.collect());
    for (arm, name) in union.arms.iter_mut().zip(names) {
        arm.name = name;
    }
}

/// The property whose listed values differ in every struct arm.
fn shared_tag(union: &Union, defs: &[Def]) -> Option<String> {
    let structs = union.arms.iter();
    let structs: Vec<_> = structs
        .filter_map(|arm| as_struct(defs, &arm.shape))
        .collect();
    if structs.len() < 2 && union.discriminator.is_none() {
        return None;
    }
    let tells_apart = |key: &&Field| {
        let mut seen = HashSet::new();
        structs.iter().all(|it| {
            let field = it.fields.iter().find(|field| field.wire == key.wire);
            // An optional list of values is a setting, however much it differs.
            let listed = field.and_then(|field| Some((field.required, values(field, defs)?)));
            listed.is_some_and(|(required, values)| {
                (required || values.len() == 1) && values.into_iter().all(|it| seen.insert(it))
            })
        })
    };
    let mut keys = candidates(structs.first()?, defs, union.discriminator.as_deref());
    keys.find(tells_apart).map(|field| field.wire.clone())
}

/// The fields that could be a tag, likeliest first.
fn candidates<'a>(
    it: &'a Struct,
    defs: &[Def],
    discriminator: Option<&str>,
) -> impl Iterator<Item = &'a Field> + use<'a> {
    let fields = it
        .fields
        .iter()
        .filter(|field| values(field, defs).is_some());
    let mut fields: Vec<_> = fields.collect();
    let usual = [discriminator, Some("type"), Some("kind")];
    fields.sort_by_key(|field| {
        let place = usual.iter().position(|key| *key == Some(&field.wire));
        (place.unwrap_or(usual.len()), !field.required)
    });
    fields.into_iter()
}

fn values(field: &Field, defs: &[Def]) -> Option<Vec<String>> {
    match kind_of(defs, &field.shape)? {
        Kind::Enum(it) if !it.open && !field.nullable => {
            Some(it.values.iter().map(|value| value.wire.clone()).collect())
        }
        _ => None,
    }
}

fn as_struct<'a>(defs: &'a [Def], shape: &Shape) -> Option<&'a Struct> {
    match kind_of(defs, shape)? {
        Kind::Struct(it) => Some(it),
        _ => None,
    }
}

/// Names for an arm, best first. They depend on that arm alone, and the first of them on none of
/// its optional fields.
fn arm_names(shape: &Shape, defs: &[Def]) -> Vec<String> {
    let of = |inner: &Shape, kind: &str| {
        let inner = arm_names(inner, defs).swap_remove(0);
        vec![kind.into(), format!("{inner}{kind}")]
    };
    let name = match shape {
        Shape::Any(_) => "Json",
        Shape::Bool => "Bool",
        Shape::Integer | Shape::Unsigned => "Integer",
        Shape::Number => "Number",
        Shape::String | Shape::Format(_) => "String",
        Shape::Nullable(inner) => return arm_names(inner, defs),
        Shape::List(items) => return of(items, "List"),
        Shape::Map(_) if shape.is_free_object() => "Object",
        Shape::Map(values) => return of(values, "Map"),
        Shape::Tuple(items) => return of(&items[0], "Tuple"),
        Shape::Named(id) => return def_names(&defs[*id]),
    };
    vec![name.into()]
}

fn def_names(def: &Def) -> Vec<String> {
    let mut names: Vec<String> = def.source_name.iter().cloned().collect();
    match &def.kind {
        Kind::Struct(it) => {
            let keys = |all: bool| {
                let fields = it.fields.iter().filter(|field| all || field.required);
                let keys: Vec<_> = fields.map(|field| field.wire.as_str()).collect();
                keys.join(" ")
            };
            let required = Some(keys(false)).filter(|keys| !keys.is_empty());
            names.extend([required.unwrap_or("fields".into()), keys(true)]);
        }
        Kind::Enum(_) => names.push("keyword".into()),
        Kind::Checked(..) => return vec!["String".into()],
        Kind::Union(_) => names.push("mixed".into()),
    }
    let names = names.iter().map(|name| names::plain(name, Style::Type));
    names.collect()
}

/// Text that differs between arms whose names do not.
fn outline(shape: &Shape, defs: &[Def], levels: usize) -> String {
    let own = arm_names(shape, defs).join(" ");
    let inner = match kind_of(defs, shape) {
        _ if levels == 0 => return own,
        Some(Kind::Enum(it)) => return it.values.iter().map(|it| it.wire.as_str()).collect(),
        Some(kind) => kind.shapes(),
        None => shape.inner().iter().collect(),
    };
    let inner = inner.iter().map(|it| outline(it, defs, levels - 1));
    format!("{own}({})", inner.collect::<Vec<_>>().join(","))
}
