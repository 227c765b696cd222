//! The public names of a tool's module, with their types.
//!
//! They are read from the model, since generating the code takes many times as long. The tests
//! hold the two to the same answers.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::plan::RESERVED;
use crate::schema::{
    Def, Field, Kind, Model, Shape, Side, Struct, TypeOptions, UNKNOWN_VARIANT, Union,
};
use crate::spelling::{self, Setters, TypeNames};

#[derive(Default)]
pub(super) struct Surface {
    /// By path within the module.
    pub(super) items: BTreeMap<String, (Side, String)>,
    /// For the function that ends each builder, the setters that it needs, by their wire names.
    pub(super) needs: BTreeMap<String, (Side, BTreeMap<String, String>)>,
}

impl Surface {
    pub(super) fn new(
        input: Option<&Value>,
        output: Option<&Value>,
        options: &TypeOptions,
    ) -> Self {
        let model = Model::new(input, output, options);
        let names = spelling::type_names(&model);
        let mut surface = Self::default();
        surface.add_builder(&model.arguments, &names);
        let output = model
            .output
            .as_ref()
            .map(|it| rust_type(&it.shape, Side::Output, &names));
        surface.add(
            "Output".into(),
            Side::Output,
            output.unwrap_or_else(|| "Reply".into()),
        );
        for (&id, own) in &names {
            surface.add_type(&model.defs[id], own, &names);
        }
        surface
    }

    pub(super) fn text(&self, name: &str) -> Option<&String> {
        self.items.get(name).map(|(_, text)| text)
    }

    fn add(&mut self, name: String, side: Side, text: String) {
        self.items.insert(name, (side, text));
    }

    fn add_builder(&mut self, arguments: &[Field], names: &TypeNames) {
        let all = spelling::setters(arguments, RESERVED);
        self.add_needs("Builder::call".into(), Side::Input, arguments, &all);
        for (argument, setters) in arguments.iter().zip(all) {
            let rust = rust_type(&argument.shape, Side::Input, names);
            self.add(format!("Builder::{}()", setters.plain), Side::Input, rust);
            for setter in setters.maybe.iter().chain(&setters.null) {
                self.add(format!("Builder::{setter}()"), Side::Input, String::new());
            }
        }
    }

    fn add_needs(&mut self, end: String, side: Side, fields: &[Field], setters: &[Setters]) {
        let needed = fields.iter().zip(setters).filter(|(it, _)| it.is_needed());
        let needed = needed.map(|(it, names)| (it.wire.clone(), names.plain.to_string()));
        self.needs.insert(end, (side, needed.collect()));
    }

    /// `own` is the name that it is declared with, then its aliases.
    fn add_type(&mut self, def: &Def, own: &[String], names: &TypeNames) {
        let Some((name, aliases)) = own.split_first() else {
            return;
        };
        let side = def.side();
        if let Kind::Struct(it) = &def.kind {
            let setters = spelling::builder_setters(&it.fields);
            self.add_needs(format!("{name}Builder::build"), side, &it.fields, &setters);
        }
        let unit = |name: &str| (name.to_owned(), String::new());
        let members = match &def.kind {
            Kind::Struct(it) => struct_members(it, side, names),
            Kind::Enum(it) => {
                let extra = if it.open || def.is_output {
                    UNKNOWN_VARIANT
                } else {
                    "<Copy>"
                };
                let values = it.values.iter().map(|value| value.name.as_str());
                values.chain([extra]).map(unit).collect()
            }
            Kind::Checked(..) => Vec::new(),
            Kind::Union(it) => {
                let arms = it
                    .arms
                    .iter()
                    .map(|arm| (arm.name.clone(), rust_type(&arm.shape, side, names)));
                let units = it.literals.iter().map(|value| value.name.as_str());
                let units = units.chain(accessors(it, side).unwrap_or_default());
                arms.chain(units.map(unit)).collect()
            }
        };
        for (member, text) in members {
            self.add(format!("{name}::{member}"), side, text);
        }
        let keyword = match def.kind {
            Kind::Struct(_) => "struct",
            Kind::Checked(..) => "checked string",
            Kind::Enum(_) | Kind::Union(_) => "enum",
        };
        self.add(name.clone(), side, keyword.into());
        for alias in aliases {
            self.add(alias.clone(), side, name.clone());
        }
    }
}

/// `None` unless all its arms are scalars.
fn accessors(union: &Union, side: Side) -> Option<Vec<&'static str>> {
    let has_text = !union.literals.is_empty() || union.keeps_unknown(side);
    let mut methods = Vec::from_iter(has_text.then_some("as_str()"));
    for arm in &union.arms {
        match arm.shape {
            Shape::String => methods.push("as_str()"),
            Shape::Bool => methods.push("as_bool()"),
            Shape::Integer | Shape::Unsigned | Shape::Number => {
                methods.extend(["as_i64()", "as_f64()"]);
            }
            _ => return None,
        }
    }
    Some(methods)
}

fn struct_members(it: &Struct, side: Side, names: &TypeNames) -> Vec<(String, String)> {
    let field_type = |field: &Field| {
        let options = field.options(side);
        let inner = rust_type(&field.shape, side, names);
        (0..options).fold(inner, |inner, _| format!("Option<{inner}>"))
    };
    let mut members: Vec<_> = it
        .fields
        .iter()
        .map(|field| (field.name.clone(), field_type(field)))
        .collect();
    if let Some(values) = &it.free {
        members.push((
            it.own_field("extra"),
            format!("BTreeMap<String, {}>", rust_type(values, side, names)),
        ));
    }
    members
}

fn rust_type(shape: &Shape, side: Side, names: &TypeNames) -> String {
    let inner = |shape| rust_type(shape, side, names);
    match (shape, side) {
        (Shape::Any(_), _) => "Value".into(),
        (Shape::Bool, _) => "bool".into(),
        (Shape::Integer | Shape::Unsigned, Side::Input) => "Integer".into(),
        (Shape::Number, Side::Input) => "Number".into(),
        (Shape::Integer, _) => "i64".into(),
        (Shape::Unsigned, _) => "u64".into(),
        (Shape::Number, _) => "f64".into(),
        (Shape::String, _) => "String".into(),
        (Shape::Format(stem), Side::Input) => format!("{stem}Arg"),
        (Shape::Format(stem), _) => stem.clone(),
        (Shape::Nullable(raw), _) if raw.is_raw() => inner(raw),
        (Shape::Nullable(value), _) => format!("Option<{}>", inner(value)),
        (Shape::List(items), _) => format!("Vec<{}>", inner(items)),
        (Shape::Map(values), Side::Input) if values.is_raw() => "Object".into(),
        (Shape::Map(values), _) if values.is_raw() => "Map<String, Value>".into(),
        (Shape::Map(values), _) => format!("BTreeMap<String, {}>", inner(values)),
        (Shape::Tuple(items), _) => {
            format!("({})", Vec::from_iter(items.iter().map(inner)).join(", "))
        }
        (Shape::Named(id), _) => names
            .get(id)
            .and_then(|own| own.first())
            .cloned()
            .unwrap_or_default(),
    }
}
