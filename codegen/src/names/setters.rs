//! The methods that set each field of a builder or an input struct.

use proc_macro2::Ident;

use super::{Ladder, Style, allocate, ident};
use crate::schema::Field;

pub(crate) struct Setters {
    pub(crate) plain: Ident,
    /// `maybe_x`, for an optional field.
    pub(crate) maybe: Option<Ident>,
    /// `null_x`, for a nullable one.
    pub(crate) null: Option<Ident>,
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
    let names = allocate(&ladders);
    let mut names = names.iter().map(|name| ident(name));
    let setters = fields.iter().filter_map(|field| {
        Some(Setters {
            plain: names.next()?,
            maybe: (!field.required).then(|| names.next()).flatten(),
            null: field.nullable.then(|| names.next()).flatten(),
        })
    });
    setters.collect()
}
