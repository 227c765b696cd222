//! Reads the types that typify made. Asking it for their tokens would take a fifth of the macro's
//! time, mostly for impls that the bindings leave out.

use typify::{TypeDetails, TypeEnumVariant, TypeId, TypeSpace};

use super::subset;
use crate::schema::{Kind, Shape};

/// A type as typify lays it out.
pub(super) enum Layout {
    /// A shape with nothing inside it.
    Leaf(Shape),
    /// What closes a cycle.
    Boxed(Box<Layout>),
    Nullable(Box<Layout>),
    List(Box<Layout>),
    Map(Box<Layout>),
    Tuple(Vec<Layout>),
}

/// The type of each of [`Kind::shapes`], or `None` if typify made something else of `kind`.
pub(super) fn members(space: &TypeSpace, id: &TypeId, kind: &Kind) -> Option<Vec<Layout>> {
    let declared = space.get_type(id).ok()?;
    let members: Option<Vec<_>> = match (declared.details(), kind) {
        (TypeDetails::Struct(it), Kind::Struct(_)) => {
            it.properties().map(|(_, id)| of(space, &id)).collect()
        }
        (TypeDetails::Enum(_), Kind::Enum(_)) => Some(Vec::new()),
        (TypeDetails::Enum(it), Kind::Union(union)) => {
            let arms = it.variants().zip(&union.arms);
            let payloads = arms.map(|((_, variant), arm)| match (variant, &arm.shape) {
                // typify spreads a tuple out over the variant.
                (TypeEnumVariant::Tuple(ids), Shape::Tuple(_)) => tuple(space, ids),
                (TypeEnumVariant::Tuple(ids), _) => of(space, ids.first()?),
                _ => None,
            });
            payloads.collect()
        }
        _ => None,
    };
    members.filter(|members| members.len() == kind.shapes().len())
}

pub(super) fn of(space: &TypeSpace, id: &TypeId) -> Option<Layout> {
    let it = space.get_type(id).ok()?;
    let inner = |id| of(space, &id).map(Box::new);
    Some(match it.details() {
        TypeDetails::Box(id) => Layout::Boxed(inner(id)?),
        TypeDetails::Option(id) => Layout::Nullable(inner(id)?),
        TypeDetails::Vec(id) => Layout::List(inner(id)?),
        TypeDetails::Map(_, id) => Layout::Map(inner(id)?),
        TypeDetails::Tuple(ids) => tuple(space, ids)?,
        TypeDetails::Struct(_) | TypeDetails::Enum(_) => {
            Layout::Leaf(Shape::Named(subset::id_of(&it.name())?))
        }
        TypeDetails::String => Layout::Leaf(Shape::String),
        TypeDetails::Builtin("bool") => Layout::Leaf(Shape::Bool),
        TypeDetails::Builtin("i64") => Layout::Leaf(Shape::Integer),
        TypeDetails::Builtin("u64") => Layout::Leaf(Shape::Unsigned),
        TypeDetails::Builtin("f64") => Layout::Leaf(Shape::Number),
        _ => Layout::Leaf(Shape::Any(None)),
    })
}

fn tuple(space: &TypeSpace, ids: impl IntoIterator<Item = TypeId>) -> Option<Layout> {
    let items = ids.into_iter().map(|id| of(space, &id));
    items.collect::<Option<_>>().map(Layout::Tuple)
}
