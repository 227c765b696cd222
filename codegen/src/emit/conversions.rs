//! `From` between an output and an input of one shape, and the same for their setters.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use crate::names::ident;
use crate::schema::{DefId, Field, Kind, Side, Struct, UNKNOWN_VARIANT, Union};
use crate::spelling::RustType;
use crate::unify::Unified;

pub(super) fn all(unified: &Unified) -> TokenStream {
    let pairs = unified.conversions.pairs();
    let arms = unified.conversions.to_unions(&unified.model).into_iter();
    let arms = arms.map(|(output, input, union)| {
        let [output, input, union] = [output, input, union].map(|id| unified.types.ident(id));
        let body = quote!(__rt::Arg::<#union>::into_arg(__rt::Arg::<#input>::into_arg(self)));
        argument(&output, &union, &body)
    });
    pairs
        .map(|it| conversion(unified, it))
        .chain(arms)
        .collect()
}

fn argument(from: &Ident, to: &Ident, body: &TokenStream) -> TokenStream {
    quote! {
        #[diagnostic::do_not_recommend]
        impl __rt::Arg<#to> for #from {
            fn into_arg(self) -> #to {
                #body
            }
        }
    }
}

fn conversion(unified: &Unified, (from, to): (DefId, DefId)) -> TokenStream {
    let (defs, name) = (&unified.model.defs, unified.types.ident(to));
    let side = defs[from].side();
    let pair = Pair {
        unified,
        from,
        to,
        side,
    };
    let body = match (&defs[from].kind, &defs[to].kind) {
        (Kind::Struct(from), Kind::Struct(to)) => {
            let fields = pair.fields(from, to);
            quote!(#name { #fields })
        }
        (Kind::Union(from), Kind::Union(to)) => {
            let arms = pair.arms(from, to);
            quote!(match self { #arms })
        }
        _ => quote!(self.as_str().into()),
    };
    let from = unified.types.ident(from);
    let argument = argument(&from, &name, &body);
    quote!(#argument __rt::conversion!(#from => #name);)
}

struct Pair<'a> {
    unified: &'a Unified,
    from: DefId,
    to: DefId,
    /// That of `from`.
    side: Side,
}

impl Pair<'_> {
    fn fields(&self, from: &Struct, to: &Struct) -> TokenStream {
        let types = &self.unified.types;
        let fields = from.fields.iter().zip(&to.fields).map(|(from, to)| {
            let (name, value) = (ident(&to.name), self.field(from, to));
            quote!(#name: #value)
        });
        let extra = to.free.as_ref().map(|values| {
            let name = ident(&to.own_field("extra"));
            let map = types.map_of(&types.spell(values, self.side.other()));
            match from.free {
                Some(_) => quote!(#name: __rt::Arg::<#map>::into_arg(self.#name),),
                None => quote!(#name: ::std::collections::BTreeMap::new(),),
            }
        });
        let order = ident(&to.own_field("key_order"));
        let order = (self.side == Side::Output).then(|| quote!(#order: __rt::KeyOrder::default()));
        quote!(#(#fields,)* #extra #order)
    }

    fn field(&self, from: &Field, to: &Field) -> TokenStream {
        let (types, name) = (&self.unified.types, ident(&from.name));
        let is_boxed = types.field(self.from, &from.shape, self.side).boxed;
        let target = types.field(self.to, &to.shape, self.side.other());
        let convert = |value| self.converted(value, is_boxed, &target);
        let value = convert(quote!(it));
        match (from.options(self.side), to.options(self.side.other())) {
            (0, options) => {
                (0..options).fold(convert(quote!(self.#name)), |it, _| quote!(Some(#it)))
            }
            (2, _) => quote!(self.#name.flatten().map(|it| #value)),
            (_, 2) if from.required => quote!(Some(self.#name.map(|it| #value))),
            (_, 2) => quote!(self.#name.map(|it| Some(#value))),
            _ => quote!(self.#name.map(|it| #value)),
        }
    }

    fn arms(&self, from: &Union, to: &Union) -> TokenStream {
        let Unified {
            model,
            types,
            conversions,
            ..
        } = self.unified;
        let name = types.ident(self.to);
        let literals = from.literals.iter().zip(&to.literals).map(|(from, to)| {
            let (from, to) = (ident(&from.name), ident(&to.name));
            quote!(Self::#from => #name::#to)
        });
        let arms = from.arms.iter().filter_map(|from| {
            let to = conversions.arm_for(model, from, to)?;
            let is_boxed = types.arm(self.from, &from.shape, Side::Output).boxed;
            let target = types.arm(self.to, &to.shape, Side::Input);
            let value = self.converted(quote!(it), is_boxed, &target);
            let (from, to) = (ident(&from.name), ident(&to.name));
            Some(quote!(Self::#from(it) => #name::#to(#value)))
        });
        let unknown = from.may_grow().then(|| {
            let unknown = ident(UNKNOWN_VARIANT);
            quote!(Self::#unknown(it) => #name::#unknown(it))
        });
        quote!(#(#literals,)* #(#arms,)* #unknown)
    }

    fn converted(&self, value: TokenStream, is_boxed: bool, target: &RustType) -> TokenStream {
        let (rust, unbox) = (&target.tokens, is_boxed.then(|| quote!(*)));
        let value = quote!(__rt::Arg::<#rust>::into_arg(#unbox #value));
        let boxed = self.unified.types.prelude("Box");
        match target.boxed {
            true => quote!(#boxed::new(#value)),
            false => value,
        }
    }
}
