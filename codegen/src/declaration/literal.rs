//! The value of a key about the server: literals in lists and tables, as JSON with their spans.

use std::collections::HashMap;

use mcp_bindgen_manifest::spec::Fault;
use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
use serde_json::{Map, Value};
use syn::Lit;

use super::values::{is_punct, name_of};
use crate::report::Report;

pub(super) struct Literal {
    /// What is not a literal is null here, so that its key says what it takes.
    pub(super) json: Value,
    span: Span,
    /// By name or by index: the span of the name, and the value.
    parts: HashMap<String, (Span, Literal)>,
}

impl Literal {
    /// A value that is missing is blamed on `before`.
    pub(super) fn parse(tokens: TokenStream, before: Span, report: &mut Report) -> Self {
        let tokens = Vec::from_iter(tokens);
        let mut literal = Self {
            json: Value::Null,
            span: tokens.first().map_or(before, TokenTree::span),
            parts: HashMap::new(),
        };
        match tokens.first() {
            Some(TokenTree::Group(group)) => match group.delimiter() {
                Delimiter::Bracket => literal.read_list(group.stream(), report),
                Delimiter::Brace => literal.read_table(group.stream(), report),
                // What `macro_rules!` puts around a fragment.
                Delimiter::None => literal = Self::parse(group.stream(), group.span(), report),
                Delimiter::Parenthesis => {}
            },
            Some(token) => literal.json = scalar(token).unwrap_or_default(),
            None => {}
        }
        if let Some(more) = tokens.get(1).filter(|_| !literal.json.is_null()) {
            report.add(more.span(), "expected `,`");
        }
        literal
    }

    fn read_list(&mut self, tokens: TokenStream, report: &mut Report) {
        let mut items = Vec::new();
        for piece in pieces(tokens) {
            let mut item = Self::parse(TokenStream::from_iter(piece), self.span, report);
            items.push(item.json.take());
            self.parts
                .insert((items.len() - 1).to_string(), (item.span, item));
        }
        self.json = items.into();
    }

    fn read_table(&mut self, tokens: TokenStream, report: &mut Report) {
        let mut members = Map::new();
        for piece in pieces(tokens) {
            let span = piece[0].span();
            let has_equals = piece.get(1).is_some_and(|it| is_punct(it, '='));
            match name_of(&piece[0]).filter(|_| has_equals) {
                None => report.add(span, "expected `key = value`"),
                Some(name) if members.contains_key(&name) => {
                    report.add(span, format!("{name:?} is given twice; remove one"));
                }
                Some(name) => {
                    let mut value = Self::parse(piece.into_iter().skip(2).collect(), span, report);
                    members.insert(name.clone(), value.json.take());
                    self.parts.insert(name, (span, value));
                }
            }
        }
        self.json = members.into();
    }

    /// The names in a table, in order, each with its span.
    pub(super) fn names(&self) -> Vec<(String, Span)> {
        let names = self.json.as_object().into_iter().flat_map(Map::keys);
        names.map(|it| (it.clone(), self.parts[it].0)).collect()
    }

    pub(super) fn span_of(&self, fault: &Fault) -> Span {
        let (mut name, mut value) = (self.span, self);
        for step in &fault.path {
            let Some((span, part)) = value.parts.get(step) else {
                break;
            };
            (name, value) = (*span, part);
        }
        if fault.is_in_name { name } else { value.span }
    }
}

/// What stands between commas. None is empty.
fn pieces(tokens: TokenStream) -> Vec<Vec<TokenTree>> {
    let tokens = Vec::from_iter(tokens);
    let pieces = tokens.split(|token| is_punct(token, ','));
    pieces.filter(|it| !it.is_empty()).map(Vec::from).collect()
}

fn scalar(token: &TokenTree) -> Option<Value> {
    Some(match syn::parse2(token.clone().into()).ok()? {
        Lit::Str(text) => text.value().into(),
        Lit::Bool(flag) => flag.value.into(),
        Lit::Int(number) => number.base10_parse::<u64>().ok()?.into(),
        _ => return None,
    })
}
