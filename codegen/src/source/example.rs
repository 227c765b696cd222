//! A call that compiles, with a placeholder for each required argument.

use proc_macro2::TokenStream;
use quote::quote;

use super::outside::Outside;
use super::pretty::formatted;
use crate::emit::MAX_CHECKED;
use crate::names::ident;
use crate::schema::{DefId, Field, Kind, Shape, Side};
use crate::spelling::{self, Setters};

/// An example that needs more values than this uses `with_json` in their place.
const MAX_VALUES: usize = MAX_CHECKED;

pub(super) fn example(outside: &Outside, start: &TokenStream) -> String {
    let mut writer = Writer {
        outside,
        ancestors: Vec::new(),
        budget: MAX_VALUES,
    };
    let (plan, runtime) = (outside.plan, outside.runtime);
    let arguments = plan.model.arguments.iter().zip(&plan.setters);
    let setters = arguments.filter(|(it, _)| it.required).map(|(it, names)| {
        let (name, value) = (&names.plain, writer.value(&it.shape)?);
        Some(quote!(.#name(#value)))
    });
    let setters: Option<TokenStream> = setters.collect();
    let setters = setters.unwrap_or_else(|| quote!(.with_json(#runtime::json!({}))));
    let function = quote!(fn f() { let output = #start #setters.call().await?; });
    let body = formatted(function, "fn f() {\n", "\n}");
    let lines = body
        .lines()
        .map(|line| line.strip_prefix("    ").unwrap_or(line));
    lines.collect::<Vec<_>>().join("\n")
}

struct Writer<'a> {
    outside: &'a Outside<'a>,
    ancestors: Vec<DefId>,
    budget: usize,
}

impl Writer<'_> {
    /// What a setter would take. `None` if there is no end to such a value.
    fn value(&mut self, shape: &Shape) -> Option<TokenStream> {
        self.budget = self.budget.checked_sub(1)?;
        let runtime = self.outside.runtime;
        Some(match shape {
            Shape::Any(_) => quote!(#runtime::json!({})),
            Shape::Map(_) if shape.is_free_object() => quote!(#runtime::json!({})),
            Shape::Bool => quote!(true),
            Shape::Integer | Shape::Unsigned | Shape::Number => quote!(1),
            Shape::String | Shape::Format(_) => quote!("…"),
            Shape::Nullable(inner) if matches!(**inner, Shape::Any(_)) => self.value(inner)?,
            Shape::Nullable(inner) => self.optional(inner),
            Shape::List(items) => {
                let item = self.value(items);
                quote!([#item])
            }
            Shape::Map(values) => {
                let entry = self.value(values).map(|value| quote!(("key", #value)));
                quote!([#entry])
            }
            Shape::Tuple(items) => {
                let items = items.iter().map(|item| self.value(item));
                let items = items.collect::<Option<Vec<_>>>()?;
                quote!((#(#items,)*))
            }
            Shape::Named(id) if self.ancestors.contains(id) => return None,
            Shape::Named(id) => {
                self.ancestors.push(*id);
                let value = self.named(*id);
                self.ancestors.pop();
                value?
            }
        })
    }

    fn optional(&mut self, shape: &Shape) -> TokenStream {
        let value = self.value(shape);
        value.map_or_else(|| quote!(None), |value| quote!(Some(#value)))
    }

    fn named(&mut self, id: DefId) -> Option<TokenStream> {
        let plan = self.outside.plan;
        let (module, name) = (&self.outside.module, plan.types.ident(id));
        let name = quote!(#module::#name);
        let literals = match &plan.model.defs[id].kind {
            Kind::Struct(it) => {
                let fields = it.fields.iter().zip(spelling::builder_setters(&it.fields));
                let given = fields.filter(|(field, _)| field.is_needed());
                let setters = given.map(|(field, names)| self.setter(field, &names));
                let setters = setters.collect::<Option<TokenStream>>()?;
                let start = spelling::builder_start(&it.fields, Side::Input);
                return Some(quote!(#name::#start() #setters.build()));
            }
            Kind::Checked(..) => return Some(quote!("…")),
            Kind::Enum(it) => &it.values,
            Kind::Union(union) if union.literals.is_empty() => {
                let shapes = union.arms.iter().map(|arm| &arm.shape);
                // The arms that a setter takes as they are.
                let mut direct = shapes.filter(|shape| match shape {
                    Shape::List(_) => union.has_one_list(),
                    Shape::Map(_) => shape.is_free_object(),
                    Shape::Tuple(_) | Shape::Any(_) => false,
                    _ => true,
                });
                return direct.find_map(|shape| self.value(shape));
            }
            Kind::Union(union) => &union.literals,
        };
        let variant = ident(&literals.first()?.name);
        Some(quote!(#name::#variant))
    }

    fn setter(&mut self, field: &Field, names: &Setters) -> Option<TokenStream> {
        let (plain, null) = (&names.plain, names.null.as_ref());
        let set = self
            .value(&field.shape)
            .map(|value| quote!(.#plain(#value)));
        set.or_else(|| null.map(|null| quote!(.#null())))
    }
}
