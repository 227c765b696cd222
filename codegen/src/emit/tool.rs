//! A tool's function, its method on `Client`, and its module.

use mcp_bindgen_manifest::Tool;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;

use super::builder;
use super::docs::{Docs, code};
use super::paths::from_inside;
use super::required::Requirements;
use crate::plan::Plan;
use crate::schema::Side;

/// The method on `Client`, and the free function that calls it on the shared one.
pub(super) fn starters(plan: &Plan, has_results: bool) -> (TokenStream, TokenStream) {
    let (name, state) = (
        &plan.bound.ident,
        builder::fresh_state(&plan.model.arguments),
    );
    let docs = docs(plan).into_token_stream();
    let tool = plan.bound.tool;
    let wire = tool.name();
    let hints = hints_setter(tool);
    let headers = tool
        .has_header_arguments()
        .then(|| quote!(.header_arguments()));
    let output = output_setters(plan, has_results);
    let method = quote! {
        #docs
        pub fn #name(&self) -> #name::Builder #state {
            Builder(__rt::Draft::new(&self.0, __rt::ToolSpec::new(#wire) #hints #headers #output))
        }
    };
    let function = quote! {
        #docs
        pub fn #name() -> #name::Builder #state {
            Client::#name(&Client::shared())
        }
    };
    (method, function)
}

/// What the runtime needs to find the output in a result.
fn output_setters(plan: &Plan, has_results: bool) -> TokenStream {
    let wrapped = plan.wrapped.then(|| quote!(.wrapped_result()));
    let own = plan.bound.result.as_ref().map(|_| quote!(.own_type()));
    let results = has_results.then(|| quote!(.results(&__RESULTS)));
    quote!(#wrapped #own #results)
}

fn hints_setter(tool: &Tool) -> Option<TokenStream> {
    let hints = [
        tool.read_only_hint(),
        tool.destructive_hint(),
        tool.idempotent_hint(),
        tool.open_world_hint(),
    ];
    let values = hints.map(|hint| hint.map_or(quote!(None), |hint| quote!(Some(#hint))));
    let is_hinted = hints.iter().any(Option::is_some);
    is_hinted.then(|| quote!(.hints(#(#values),*)))
}

fn docs(plan: &Plan) -> Docs {
    let tool = plan.bound.tool;
    let description = tool.description().or(tool.title());
    let mut docs = Docs::describe(description, || format!("Calls {}.", code(tool.name())));
    if let Some(requires) = builder::requires(&plan.model.arguments, &plan.setters) {
        docs = docs.own(requires);
    }
    match hints(tool).as_slice() {
        [] => docs,
        hints => docs.own(format!("The server says: {}.", hints.join(", "))),
    }
}

fn hints(tool: &Tool) -> Vec<&'static str> {
    // The protocol gives the two middle hints no meaning on a read-only tool.
    let on_write = |hint: Option<bool>| hint.filter(|_| tool.read_only_hint() != Some(true));
    let hints = [
        (tool.read_only_hint(), "read-only", "makes changes"),
        (
            on_write(tool.destructive_hint()),
            "may destroy data",
            "only adds",
        ),
        (
            on_write(tool.idempotent_hint()),
            "idempotent",
            "not idempotent",
        ),
        (
            tool.open_world_hint(),
            "reaches outside systems",
            "stays within its own data",
        ),
    ];
    let worded = |(hint, yes, no): (Option<bool>, _, _)| Some(if hint? { yes } else { no });
    hints.into_iter().filter_map(worded).collect()
}

/// The type after `->` and the parser after `with`, declared where the user's own names are in scope.
pub(super) fn own_result(plan: &Plan) -> Option<TokenStream> {
    let name = plan.bound.result_alias();
    let result = from_inside(plan.bound.result.clone()?, &quote!(super::super));
    let parser = plan.bound.parser.clone().map(|parser| {
        let span = Span::call_site().located_at(parser.span());
        let parser = from_inside(parser, &quote!(super::super));
        let call = quote_spanned!(span=> call.parse_with(#parser));
        quote! {
            #[allow(non_snake_case)]
            pub fn #name(call: super::__rt::Call<super::__rt::Reply>) -> super::__rt::Call<#name> {
                #call
            }
        }
    });
    Some(quote! {
        #[allow(non_camel_case_types)]
        pub type #name = #result;
        #parser
    })
}

/// `types` imports the types that the tool uses.
pub(super) fn module(
    plan: &Plan,
    types: &TokenStream,
    requirements: &mut Requirements,
) -> TokenStream {
    let name = &plan.bound.ident;
    let docs = format!(
        "The builder and the types of {}.",
        code(plan.bound.tool.name())
    );
    let docs = Docs::default().own(docs);
    let parts = builder::Parts {
        arguments: &plan.model.arguments,
        setters: &plan.setters,
        types: &plan.types,
        call: call(plan),
        limits: plan.limits.as_deref(),
        has_uri: false,
    };
    let builder = builder::builder(&parts, requirements);
    let output = output(plan);
    quote! {
        #docs
        pub mod #name {
            use super::__rt;
            #builder
            #output
            #types
        }
    }
}

/// The body of the builder's `call`.
fn call(plan: &Plan) -> TokenStream {
    match (&plan.bound.result, &plan.model.output) {
        _ if plan.bound.parser.is_some() => {
            let parsed = plan.bound.result_alias();
            quote!(super::__results::#parsed(draft.call_untyped()))
        }
        (Some(own), _) => {
            // A result type that cannot be decoded is reported once, where the user wrote it.
            let span = Span::call_site().located_at(own.span());
            let output = quote_spanned!(span=> Output);
            quote!(draft.call::<#output>())
        }
        (None, Some(_)) => quote!(draft.call()),
        (None, None) => quote!(draft.call_untyped()),
    }
}

fn output(plan: &Plan) -> TokenStream {
    if plan.bound.result.is_some() {
        let alias = plan.bound.result_alias();
        return quote! {
            /// The tool's result, as the declaration gives it.
            pub type Output = super::__results::#alias;
        };
    }
    let Some(output) = &plan.model.output else {
        return quote! {
            /// The reply as it comes, since the tool has no output schema.
            pub type Output = __rt::Reply;
        };
    };
    if plan.types.names.values().any(|names| names[0] == "Output") {
        return TokenStream::new();
    }
    let description = output.notes.description.as_deref();
    let docs = Docs::describe(description, || "The tool's result.".into());
    let docs = docs.facts(&output.notes, &output.shape);
    let rust = plan.types.spell(&output.shape, Side::Output);
    quote!(#docs pub type Output = #rust;)
}
