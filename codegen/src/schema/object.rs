//! Objects: structs, maps, and the roots of the two schemas.

use std::collections::{BTreeMap, BTreeSet};

use mcp_bindgen_manifest::schema::{self, Alternative, Expander, Focus, Json, Part, forbids_all};
use serde_json::Value;

use super::lower::{Lowering, Options, STRUCT_COST, expand};
use super::model::{Field, Kind, Output, Shape, Side, Struct};
use crate::names::{self, Ladder, Style};

/// The named keys of an object. Each has lists of schemas, as in [`Options`].
#[derive(Default)]
struct Properties<'a> {
    schemas: BTreeMap<&'a str, Vec<Vec<&'a Value>>>,
    required: BTreeSet<&'a str>,
}

impl<'a> Properties<'a> {
    fn of(parts: &[Part<'a>]) -> Self {
        let schema::Properties {
            declared,
            conditional,
            required,
        } = schema::Properties::of(parts);
        let mut schemas = BTreeMap::from_iter(required.iter().map(|key| (*key, vec![vec![]])));
        let any_of = |all: Vec<_>| all.into_iter().map(|schema| vec![schema]).collect();
        schemas.extend(conditional.into_iter().map(|(key, all)| (key, any_of(all))));
        schemas.extend(declared.into_iter().map(|(key, all)| (key, vec![all])));
        Self { schemas, required }
    }

    /// The keys of either, which are required only if both require them.
    fn or(mut self, other: Self) -> Self {
        self.required.retain(|key| other.required.contains(key));
        for (key, options) in other.schemas {
            self.schemas.entry(key).or_default().extend(options);
        }
        self
    }
}

/// What a whole schema may be. This has its own fuel, so that a root which explodes leaves some for
/// its properties.
fn roots(schema: &Value) -> Vec<Alternative<'_>> {
    let mut expander = Expander::new(schema, Focus::Types);
    let root = expander.conjunction(&[schema]);
    expand(&mut expander, vec![root]).unwrap_or_default()
}

/// Whether an input schema says that the arguments are an object, or names any.
pub fn describes_object(schema: &Value) -> bool {
    let has_properties = schema["properties"]
        .as_object()
        .is_some_and(|it| !it.is_empty());
    has_properties || roots(schema).iter().any(|it| it.json == Some(Json::Object))
}

/// The schemas of `result`, where that is required and is the only property.
pub(super) fn lone_result(schema: &Value) -> Option<Vec<Vec<&Value>>> {
    let [only] = <[_; 1]>::try_from(roots(schema)).ok()?;
    let mut properties = Properties::of(&only.parts);
    let result = properties.schemas.remove("result")?;
    let is_alone = only.json == Some(Json::Object) && properties.schemas.is_empty();
    (is_alone && properties.required.contains("result")).then_some(result)
}

impl<'a> Lowering<'a, '_> {
    /// One field for each property of each object that the root may be.
    pub(super) fn arguments(mut self) -> Vec<Field> {
        let roots = roots(self.root);
        let objects = roots.iter().filter(|it| it.json == Some(Json::Object));
        let properties = objects.map(|it| Properties::of(&it.parts));
        let properties = properties.reduce(Properties::or).unwrap_or_else(|| {
            Properties::of(&self.expander.conjunction(&[self.root]).as_object().parts)
        });
        self.fields(properties)
    }

    pub(super) fn output(mut self) -> Output {
        let result = lone_result(self.root);
        let wrapped = result.is_some();
        let options = self.conjunctions(&result.unwrap_or(vec![vec![self.root]]));
        let (shape, notes) = self.lower(options);
        Output {
            shape,
            wrapped,
            notes,
        }
    }

    pub(super) fn object(&mut self, it: &Alternative<'a>) -> Shape {
        let others = schema::other_keys(&it.parts);
        let is_closed = others.iter().any(|schema| forbids_all(schema));
        let patterns = schema::entries(&it.parts, "patternProperties");
        let mut free: Vec<_> = patterns.into_values().collect();
        let says_open = !is_closed && !others.is_empty();
        if says_open {
            free.push(others);
        }
        let is_empty_struct = is_closed && free.is_empty();
        if schema::Properties::of(&it.parts).is_empty() && !is_empty_struct {
            let anything = [Vec::new()];
            let values: &Options = if free.is_empty() { &anything } else { &free };
            return self.collection(it, Shape::Map, values);
        }
        self.named(std::slice::from_ref(it), STRUCT_COST, |this| {
            let fields = this.fields(Properties::of(&it.parts));
            let free = match (this.side, free.is_empty()) {
                (Side::Input, true) => (!is_closed).then_some(Shape::Any(None)),
                (Side::Output, true) => None,
                // A key that no pattern matches may hold anything, and must not fail the reply.
                (Side::Output, false) if !says_open => Some(Shape::Any(None)),
                (_, false) => this
                    .collection(it, Shape::Map, &free)
                    .inner()
                    .first()
                    .cloned(),
            };
            Kind::Struct(Struct { fields, free })
        })
    }

    fn fields(&mut self, properties: Properties<'a>) -> Vec<Field> {
        let outer = std::mem::take(&mut self.property);
        let mut fields = Vec::new();
        for (wire, options) in properties.schemas {
            let required = properties.required.contains(wire);
            let options = self.conjunctions(&options);
            if options.is_empty() && !required {
                continue;
            }
            self.property = wire.into();
            let (shape, mut notes) = self.lower(options);
            if let Some(pattern) = self.bad_pattern.take() {
                notes.add(
                    "This is a plain string, since Rust cannot compile its pattern",
                    pattern,
                );
            }
            let (shape, nullable) = match shape {
                Shape::Nullable(shape) => (*shape, true),
                shape => (shape, false),
            };
            fields.push(Field {
                wire: wire.into(),
                name: String::new(),
                shape,
                required,
                nullable,
                is_tag: false,
                notes,
            });
        }
        self.property = outer;
        let ladders = fields.iter().map(|it| Ladder::new(&it.wire, Style::Snake));
        let ladders: Vec<_> = ladders.collect();
        let named = fields.into_iter().zip(names::allocate(&ladders));
        let mut named: Vec<_> = named.zip(&ladders).collect();
        // By plain name, so that neither a clash nor the server's order moves a field.
        named.sort_by_key(|(_, ladder)| &ladder.0[0]);
        let fields = named.into_iter().map(|(named, _)| named);
        fields
            .map(|(field, name)| Field { name, ..field })
            .collect()
    }
}
