//! The few forms of a schema that have a good Rust type.

use mcp_bindgen_manifest::schema::Loss;

use super::constraints::Rules;
use super::notes::Notes;

/// An index into [`Model::defs`].
pub(crate) type DefId = usize;

/// One tool's arguments and result, and the types that they need.
#[derive(Default)]
pub(crate) struct Model {
    pub(crate) arguments: Vec<Field>,
    /// `None` where there is no output schema.
    pub(crate) output: Option<Output>,
    pub(crate) defs: Vec<Def>,
}

pub(crate) struct Output {
    pub(crate) shape: Shape,
    /// Whether it travels as the only property, `result`, of an object.
    pub(crate) wrapped: bool,
    pub(crate) notes: Notes,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Shape {
    /// Any JSON, and why, if the schema asked for more than that.
    Any(Option<Loss>),
    Bool,
    Integer,
    /// An integer that may be too large for `i64`.
    Unsigned,
    Number,
    String,
    /// A string whose format has a type of the user's, by that format's stem.
    Format(String),
    Nullable(Box<Shape>),
    List(Box<Shape>),
    Map(Box<Shape>),
    Tuple(Vec<Shape>),
    Named(DefId),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Side {
    Input,
    Output,
}

/// A type that has a name.
#[derive(Clone)]
pub(crate) struct Def {
    pub(crate) kind: Kind,
    /// Both are set for an enum that an argument and the result have in common.
    pub(crate) is_input: bool,
    pub(crate) is_output: bool,
    /// Its key under `$defs`.
    pub(crate) source_name: Option<String>,
    pub(crate) notes: Notes,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Struct(Struct),
    Enum(Enum),
    Union(Union),
    /// A string that is checked, and the property that its errors name.
    Checked(Rules, String),
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Struct {
    /// In the order of their plain names.
    pub(crate) fields: Vec<Field>,
    /// The values of other keys, where those are kept.
    pub(crate) free: Option<Shape>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Field {
    pub(crate) wire: String,
    pub(crate) name: String,
    /// Never [`Shape::Nullable`].
    pub(crate) shape: Shape,
    pub(crate) required: bool,
    pub(crate) nullable: bool,
    /// Whether its one value picks an arm of a union, so that the builder fills it in.
    pub(crate) is_tag: bool,
    pub(crate) notes: Notes,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Enum {
    pub(crate) values: Vec<Literal>,
    /// Whether the schema allows any other string too.
    pub(crate) open: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Literal {
    pub(crate) wire: String,
    pub(crate) name: String,
    pub(crate) notes: Notes,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Union {
    pub(crate) literals: Vec<Literal>,
    /// In the order in which decoding tries them.
    pub(crate) arms: Vec<Arm>,
    /// The property that the schema names as its `discriminator`.
    pub(crate) discriminator: Option<String>,
    /// Whether it is an input that an output converts to.
    pub(crate) takes_output: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Arm {
    pub(crate) name: String,
    pub(crate) shape: Shape,
    /// The property that picks this arm, and the values of it that do.
    pub(crate) tag: Option<(String, Vec<String>)>,
}

/// The variant that keeps a value which the schema does not list.
pub(crate) const UNKNOWN_VARIANT: &str = "UnknownValue";

impl Model {
    pub(crate) fn kind(&self, shape: &Shape) -> Option<&Kind> {
        kind_of(&self.defs, shape)
    }
}

pub(super) fn kind_of<'a>(defs: &'a [Def], shape: &Shape) -> Option<&'a Kind> {
    match shape {
        Shape::Named(id) => Some(&defs[*id].kind),
        _ => None,
    }
}

impl Shape {
    /// The shapes directly inside this one, short of a named type's.
    pub(crate) fn inner(&self) -> &[Shape] {
        match self {
            Self::Nullable(inner) | Self::List(inner) | Self::Map(inner) => {
                std::slice::from_ref(inner)
            }
            Self::Tuple(items) => items,
            _ => &[],
        }
    }

    /// Visits this shape, or if it holds others, each of those that holds none.
    pub(crate) fn for_each_leaf(&mut self, visit: &mut dyn FnMut(&mut Self)) {
        match self {
            Self::Nullable(inner) | Self::List(inner) | Self::Map(inner) => {
                inner.for_each_leaf(visit)
            }
            Self::Tuple(items) => items.iter_mut().for_each(|it| it.for_each_leaf(visit)),
            leaf => visit(leaf),
        }
    }

    /// Whether a type of the user's is inside, short of a named type.
    pub(crate) fn has_format(&self) -> bool {
        matches!(self, Self::Format(_)) || self.inner().iter().any(Self::has_format)
    }

    /// Why this, or something inside it, is untyped.
    pub(crate) fn loss(&self) -> Option<Loss> {
        match self {
            Self::Any(loss) => *loss,
            _ => self.inner().iter().find_map(Self::loss),
        }
    }

    /// Whether the Rust type is `Value`, which holds null too.
    pub(crate) fn is_raw(&self) -> bool {
        match self {
            Self::Nullable(inner) => inner.is_raw(),
            shape => matches!(shape, Self::Any(_)),
        }
    }

    /// Whether this is an object of which nothing more is known.
    pub(crate) fn is_free_object(&self) -> bool {
        matches!(self, Self::Map(values) if matches!(**values, Self::Any(_)))
    }
}

impl Side {
    pub(crate) fn other(self) -> Self {
        match self {
            Self::Input => Self::Output,
            Self::Output => Self::Input,
        }
    }
}

impl Def {
    /// `Output` for an enum that both sides have.
    pub(crate) fn side(&self) -> Side {
        match self.is_output {
            true => Side::Output,
            false => Side::Input,
        }
    }
}

impl Struct {
    /// The name of a field of ours, such as `extra`, which yields to the server's.
    pub(crate) fn own_field(&self, name: &str) -> String {
        match self.fields.iter().any(|field| field.name == name) {
            true => format!("{name}_"),
            false => name.into(),
        }
    }
}

impl Field {
    /// Whether a caller must give it to make its struct.
    pub(crate) fn is_needed(&self) -> bool {
        self.required && !self.is_tag
    }

    /// How many `Option`s are around its type.
    pub(crate) fn options(&self, side: Side) -> usize {
        usize::from(self.holds_null(side)) + usize::from(!self.required)
    }

    /// Whether it has an `Option` for null, apart from any for being absent.
    pub(crate) fn holds_null(&self, side: Side) -> bool {
        let is_raw = matches!(self.shape, Shape::Any(_));
        self.nullable && (side == Side::Input || (self.required && !is_raw))
    }
}

impl Union {
    /// Whether a list can belong to just one arm.
    pub(crate) fn has_one_list(&self) -> bool {
        let lists = self
            .arms
            .iter()
            .filter(|it| matches!(it.shape, Shape::List(_)));
        lists.count() == 1
    }

    /// Whether it has `UnknownValue`.
    pub(crate) fn keeps_unknown(&self, side: Side) -> bool {
        (side == Side::Output || self.takes_output) && self.may_grow()
    }

    /// Whether a later version of the server could add a string or a tag to it.
    pub(crate) fn may_grow(&self) -> bool {
        !self.literals.is_empty() || self.arms.iter().any(|arm| arm.tag.is_some())
    }
}

impl Kind {
    /// The same as [`Self::shapes`], to change.
    pub(crate) fn shapes_mut(&mut self) -> Vec<&mut Shape> {
        match self {
            Self::Struct(it) => {
                let fields = it.fields.iter_mut().map(|field| &mut field.shape);
                fields.chain(&mut it.free).collect()
            }
            Self::Enum(_) | Self::Checked(..) => Vec::new(),
            Self::Union(union) => union.arms.iter_mut().map(|arm| &mut arm.shape).collect(),
        }
    }

    /// The shapes of the fields or arms.
    pub(crate) fn shapes(&self) -> Vec<&Shape> {
        match self {
            Self::Struct(it) => it.fields.iter().map(|f| &f.shape).chain(&it.free).collect(),
            Self::Enum(_) | Self::Checked(..) => Vec::new(),
            Self::Union(union) => union.arms.iter().map(|arm| &arm.shape).collect(),
        }
    }
}
