//! Lets the setter of an input take an output of its shape.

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

fn argument(output: &Ident, input: &Ident, body: &TokenStream) -> TokenStream {
    quote! {
        #[diagnostic::do_not_recommend]
        impl __rt::Arg<#input> for #output {
            fn into_arg(self) -> #input {
                #body
            }
        }
    }
}

fn conversion(unified: &Unified, (output, input): (DefId, DefId)) -> TokenStream {
    let pair = Pair {
        unified,
        output,
        input,
    };
    let (defs, name) = (&unified.model.defs, unified.types.ident(input));
    let body = match (&defs[output].kind, &defs[input].kind) {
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
    argument(&unified.types.ident(output), &name, &body)
}

struct Pair<'a> {
    unified: &'a Unified,
    output: DefId,
    input: DefId,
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
            let map = types.map_of(&types.spell(values, Side::Input));
            match from.free {
                Some(_) => quote!(#name: __rt::Arg::<#map>::into_arg(self.#name),),
                None => quote!(#name: ::std::collections::BTreeMap::new(),),
            }
        });
        let order = ident(&to.own_field("key_order"));
        quote!(#(#fields,)* #extra #order: __rt::KeyOrder::default())
    }

    fn field(&self, from: &Field, to: &Field) -> TokenStream {
        let (types, name) = (&self.unified.types, ident(&from.name));
        let is_boxed = types.field(self.output, &from.shape, Side::Output).boxed;
        let target = types.field(self.input, &to.shape, Side::Input);
        let convert = |value| self.converted(value, is_boxed, &target);
        let options = usize::from(to.nullable) + usize::from(!to.required);
        if from.required && !from.holds_null(Side::Output) {
            let value = convert(quote!(self.#name));
            return (0..options).fold(value, |inner, _| quote!(Some(#inner)));
        }
        let value = convert(quote!(it));
        match (options, from.required) {
            (2, true) => quote!(Some(self.#name.map(|it| #value))),
            (2, false) => quote!(self.#name.map(|it| Some(#value))),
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
        let name = types.ident(self.input);
        let literals = from.literals.iter().zip(&to.literals).map(|(from, to)| {
            let (from, to) = (ident(&from.name), ident(&to.name));
            quote!(Self::#from => #name::#to)
        });
        let arms = from.arms.iter().filter_map(|from| {
            let to = conversions.arm_for(model, from, to)?;
            let is_boxed = types.arm(self.output, &from.shape, Side::Output).boxed;
            let target = types.arm(self.input, &to.shape, Side::Input);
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
