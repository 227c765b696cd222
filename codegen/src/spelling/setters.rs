//! The methods that set each field of a builder or an input struct.

use proc_macro2::Ident;

use crate::names::{Ladder, Style, allocate, ident};
use crate::schema::{Field, Side};

pub(crate) struct Setters {
    pub(crate) plain: Ident,
    /// `maybe_x`, for an optional field.
    pub(crate) maybe: Option<Ident>,
    /// `null_x`, for a nullable one.
    pub(crate) null: Option<Ident>,
}

impl Setters {
    /// Takes each field's setters from `names`, in the order of this struct.
    pub(crate) fn deal(fields: &[Field], mut names: impl Iterator<Item = Ident>) -> Vec<Self> {
        let setters = fields.iter().filter_map(|field| {
            Some(Self {
                plain: names.next()?,
                maybe: (!field.required).then(|| names.next()).flatten(),
                null: field.nullable.then(|| names.next()).flatten(),
            })
        });
        setters.collect()
    }
}

/// Those of an input struct itself, which has them for its optional fields only.
pub(crate) fn struct_setters(fields: &[Field]) -> Vec<Setters> {
    setters(fields, &["new", "with_extra"])
}

/// Those of a struct's builder.
pub(crate) fn builder_setters(fields: &[Field]) -> Vec<Setters> {
    setters(fields, &["new", "with_extra", "build"])
}

/// The function that starts a struct's builder: `builder`, unless an input has such a setter.
pub(crate) fn builder_start(fields: &[Field], side: Side) -> Ident {
    let mut name = String::from("builder");
    if side == Side::Input && fields.iter().any(|it| it.name.starts_with(&name)) {
        let setters = struct_setters(fields);
        while setters
            .iter()
            .any(|it| it.maybe.is_some() && it.plain == name)
        {
            name.push('_');
        }
    }
    ident(&name)
}

/// All of them share one namespace: an argument may itself be called `null_value`.
pub(crate) fn setters(fields: &[Field], reserved: &[&str]) -> Vec<Setters> {
    let mut ladders = Vec::new();
    for field in fields {
        let mut plain = Ladder::new(&field.wire, Style::Snake);
        plain.0[0].clone_from(&field.name);
        ladders.push(plain.avoiding(reserved));
        for (prefix, wanted) in [("maybe", !field.required), ("null", field.nullable)] {
            if wanted {
                let name = format!("{prefix}_{}", field.name.trim_matches('_'));
                ladders.push(Ladder(vec![name.clone(), name + "_"]));
            }
        }
    }
    Setters::deal(fields, allocate(&ladders).iter().map(|name| ident(name)))
}
