//! Whether a result would decode as a tool's generated `Output`.

use std::collections::{BTreeSet, HashMap};

use serde_json::{Map, Value};

use crate::schema::{DefId, Kind, Model, Shape, Struct, Union};

/// One result names no more misfits than this.
const MOST_MISFITS: usize = 10;

/// Above this, the runtime takes no float for an integer.
const LARGEST_EXACT_FLOAT: f64 = (1_u64 << 53) as f64;

/// The type that an output schema gives.
#[allow(missing_debug_implementations, reason = "the model has none")]
pub struct OutputType {
    model: Model,
    shape: Shape,
    is_wrapped: bool,
}

/// The kind of JSON that an output is, which decides where a result is searched for it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum OutputForm<'a> {
    /// One value.
    One(Leaf),
    /// An object with these fields.
    Struct(Vec<&'a str>),
    /// A list of these.
    List(Leaf),
}

/// A value that is no list, or an item of one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Leaf {
    /// A string.
    Text,
    /// A string, or something else.
    Any,
    /// Never a string.
    Other,
}

impl OutputType {
    /// The type for this schema.
    pub fn new(output_schema: &Value) -> Self {
        let mut model = Model::new(None, Some(output_schema), &Default::default());
        let output = model.output.take().expect("a schema was given");
        Self {
            model,
            shape: output.shape,
            is_wrapped: output.wrapped,
        }
    }

    /// Whether it travels as the only property, `result`, of an object.
    pub fn is_wrapped(&self) -> bool {
        self.is_wrapped
    }

    /// The kind of JSON that it is.
    pub fn form(&self) -> OutputForm<'_> {
        let leaf = |shape| match (without_null(shape), self.model.kind(without_null(shape))) {
            (Shape::String | Shape::Format(_), _) | (_, Some(Kind::Enum(_))) => Leaf::Text,
            (Shape::Any(_), _) | (_, Some(Kind::Union(_))) => Leaf::Any,
            _ => Leaf::Other,
        };
        let shape = without_null(&self.shape);
        match (shape, self.model.kind(shape)) {
            (Shape::List(item), _) => OutputForm::List(leaf(item)),
            (_, Some(Kind::Struct(it))) if it.free.is_none() => {
                OutputForm::Struct(it.fields.iter().map(|field| &*field.wire).collect())
            }
            _ => OutputForm::One(leaf(shape)),
        }
    }

    /// Each place where `output` would not decode, and why. No message quotes a value.
    pub fn misfits(&self, output: &Value) -> Vec<String> {
        let mut check = Check::new(&self.model);
        check.value(&self.shape, output, "$");
        check.misfits.into_iter().take(MOST_MISFITS).collect()
    }
}

struct Check<'a> {
    model: &'a Model,
    misfits: BTreeSet<String>,
    /// Without these, look-alike arms of a recursive union would double the work at each level.
    verdicts: HashMap<(DefId, *const Value), bool>,
}

impl<'a> Check<'a> {
    fn new(model: &'a Model) -> Self {
        Self {
            model,
            misfits: BTreeSet::new(),
            verdicts: HashMap::new(),
        }
    }

    fn fits(&mut self, shape: &Shape, value: &Value) -> bool {
        let earlier = std::mem::take(&mut self.misfits);
        self.value(shape, value, "");
        std::mem::replace(&mut self.misfits, earlier).is_empty()
    }

    fn value(&mut self, shape: &Shape, value: &Value, path: &str) {
        let is_whole = |float: f64| float.fract() == 0.0 && float.abs() < LARGEST_EXACT_FLOAT;
        let whole = value.as_f64().filter(|&float| is_whole(float));
        let fits = match (shape, value) {
            (Shape::Any(_), _)
            | (Shape::Nullable(_) | Shape::List(_) | Shape::Map(_), Value::Null) => true,
            (Shape::Nullable(inner), _) => return self.value(inner, value, path),
            (Shape::Bool, _) => value.is_boolean(),
            (Shape::Integer, _) => value.is_i64() || whole.is_some(),
            (Shape::Unsigned, _) => value.is_u64() || whole.is_some_and(|whole| whole >= 0.0),
            (Shape::Number, _) => value.is_number(),
            (Shape::String | Shape::Format(_), _) => value.is_string(),
            (Shape::List(shape), Value::Array(items)) => {
                let path = format!("{path}[]");
                return items.iter().for_each(|item| self.value(shape, item, &path));
            }
            (Shape::Tuple(shapes), Value::Array(items)) if shapes.len() == items.len() => {
                for (index, (shape, item)) in shapes.iter().zip(items).enumerate() {
                    self.value(shape, item, &format!("{path}[{index}]"));
                }
                true
            }
            (Shape::Map(shape), Value::Object(entries)) => {
                let path = format!("{path}.*");
                return entries.values().for_each(|it| self.value(shape, it, &path));
            }
            (Shape::Map(_), Value::Array(items)) => items.is_empty(),
            (Shape::Named(id), _) => match (&self.model.defs[*id].kind, value) {
                (Kind::Enum(_) | Kind::Checked(..), _) => value.is_string(),
                (Kind::Struct(it), Value::Object(object)) => return self.object(it, object, path),
                (Kind::Struct(it), Value::Array(items)) if items.is_empty() => {
                    return self.object(it, &Map::new(), path);
                }
                (Kind::Struct(_), _) => false,
                (Kind::Union(it), _) => self.union(*id, it, value),
            },
            _ => false,
        };
        if !fits {
            let (found, wanted) = (found_text(value), kind_text(self.model, shape));
            let misfit = format!("at `{path}`: found {found}, expected {wanted}");
            self.misfits.insert(misfit);
        }
    }

    fn object(&mut self, it: &Struct, object: &Map<String, Value>, path: &str) {
        for field in &it.fields {
            let path = format!("{path}.{}", field.wire);
            match object.get(&field.wire) {
                None | Some(Value::Null) if !field.required => {}
                Some(Value::Null) if field.nullable => {}
                None => {
                    _ = self
                        .misfits
                        .insert(format!("at `{path}`: the field is missing"))
                }
                Some(value) => self.value(&field.shape, value, &path),
            }
        }
        let Some(free) = &it.free else { return };
        for (key, value) in object {
            if !it.fields.iter().any(|field| field.wire == *key) {
                self.value(free, value, &format!("{path}.*"));
            }
        }
    }

    fn union(&mut self, id: DefId, union: &Union, value: &Value) -> bool {
        if let Some(&verdict) = self.verdicts.get(&(id, value)) {
            return verdict;
        }
        let tags = || union.arms.iter().filter_map(|arm| arm.tag.as_ref());
        let is_picked = |(key, tags): &(String, Vec<String>)| {
            value
                .get(key)
                .is_none_or(|tag| tags.iter().any(|known| tag == known))
        };
        // A string or a tag that the manifest does not list is kept as it came.
        let is_new_tag = tags().any(|(key, _)| value[key].is_string()) && !tags().any(is_picked);
        let mut arms = union
            .arms
            .iter()
            .filter(|arm| arm.tag.as_ref().is_none_or(is_picked));
        let verdict = (value.is_string() && !union.literals.is_empty())
            || is_new_tag
            || arms.any(|arm| self.fits(&arm.shape, value));
        self.verdicts.insert((id, value), verdict);
        verdict
    }
}

fn found_text(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "a boolean",
        Value::Number(number) if number.is_f64() => "a float",
        Value::Number(_) => "an integer",
        Value::String(_) => "a string",
        Value::Array(_) => "a list",
        Value::Object(_) => "an object",
    }
}

/// What a value must be, in the words of JSON.
fn kind_text(model: &Model, shape: &Shape) -> String {
    // A recursive union could go on for ever.
    fn text(model: &Model, shape: &Shape, depth: usize) -> String {
        let inner = |shape| text(model, shape, depth + 1);
        match shape {
            _ if depth > 4 => "JSON".into(),
            Shape::Bool => "boolean".into(),
            Shape::Integer | Shape::Unsigned => "integer".into(),
            Shape::Number => "number".into(),
            Shape::String | Shape::Format(_) => "string".into(),
            Shape::Nullable(shape) => inner(shape) + " | null",
            Shape::List(item) => format!("[{}]", inner(item)),
            Shape::Tuple(items) => {
                format!("[{}]", Vec::from_iter(items.iter().map(inner)).join(", "))
            }
            Shape::Map(_) => "object".into(),
            Shape::Any(_) => "JSON".into(),
            Shape::Named(id) => {
                let quoted = |wire: &str| Value::from(wire).to_string();
                let mut options: Vec<_> = match &model.defs[*id].kind {
                    Kind::Struct(_) => vec!["object".into()],
                    Kind::Checked(..) => vec!["string".into()],
                    Kind::Enum(it) => {
                        let values = it.values.iter().map(|value| quoted(&value.wire));
                        values.chain(it.open.then(|| "string".into())).collect()
                    }
                    Kind::Union(it) => {
                        let values = it.literals.iter().map(|value| quoted(&value.wire));
                        values
                            .chain(it.arms.iter().map(|arm| inner(&arm.shape)))
                            .collect()
                    }
                };
                options.dedup();
                options.join(" | ")
            }
        }
    }
    text(model, shape, 0)
}

fn without_null(shape: &Shape) -> &Shape {
    match shape {
        Shape::Nullable(inner) => inner,
        _ => shape,
    }
}
