//! The prompts and resource templates of a manifest, and their Rust names.
//!
//! Both are a builder with text arguments, so one description serves for the two.

use mcp_bindgen_manifest::{Manifest, Prompt, ResourceTemplate, UriTemplate};
use proc_macro2::Ident;
use syn::ext::IdentExt;

use crate::names::{self, Ladder, Style};
use crate::schema::{Field, Notes, Shape};
use crate::select::BoundTool;
use crate::spelling::Setters;

/// All that `Prompts` and `Resources` will ever reserve.
const RESERVED: &[&str] = &["shared", "new", "connection"];

/// All that their builders will.
const RESERVED_SETTERS: &[&str] = &["call", "uri", "with_extra", "with_json"];

const EXPLODED: &str = "Text, a list or a map.";

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Prompt,
    Resource,
}

/// All the prompts of a server, or all its resource templates.
pub(crate) struct Group<'a> {
    pub(crate) kind: Kind,
    /// `Prompts` or `Resources`, unless a tool has that name.
    pub(crate) client: Ident,
    /// The module that holds a module for each offer.
    pub(crate) module: Ident,
    pub(crate) offers: Vec<Offer<'a>>,
}

/// One prompt, or one resource template.
pub(crate) struct Offer<'a> {
    pub(crate) name: &'a str,
    /// What a request is made from: the prompt's name, or the URI template.
    pub(crate) wire: &'a str,
    pub(crate) description: Option<&'a str>,
    pub(crate) ident: Ident,
    pub(crate) arguments: Vec<Field>,
    /// For each of the arguments.
    pub(crate) setters: Vec<Setters>,
}

/// The groups that have something in them. Their names yield to those of `tools`.
pub(crate) fn groups<'a>(manifest: &'a Manifest, tools: &[BoundTool]) -> Vec<Group<'a>> {
    let free = |name: &str| {
        let mut name = name.to_owned();
        while tools.iter().any(|tool| tool.ident.unraw() == name) {
            name.push('_');
        }
        names::ident(&name)
    };
    let prompts = prompts(manifest.prompts().unwrap_or_default());
    let templates = templates(manifest.resource_templates().unwrap_or_default());
    let groups = [
        (Kind::Prompt, "Prompts", prompts),
        (Kind::Resource, "Resources", templates),
    ];
    let group = |(kind, name, offers): (_, &str, _)| Group {
        kind,
        client: free(name),
        module: free(&name.to_lowercase()),
        offers,
    };
    let groups = groups.into_iter().map(group);
    groups.filter(|group| !group.offers.is_empty()).collect()
}

fn prompts(prompts: &[Prompt]) -> Vec<Offer<'_>> {
    let ladders = prompts
        .iter()
        .map(|it| Ladder::new(it.name(), Style::Snake));
    let offers = prompts.iter().zip(allocate(ladders, RESERVED));
    let offers = offers.map(|(prompt, ident)| {
        let listed = prompt.arguments().into_iter();
        let arguments = Vec::from_iter(listed.map(|it| {
            argument(
                it.name(),
                it.is_required(),
                Shape::String,
                it.description().or(it.title()),
            )
        }));
        Offer {
            name: prompt.name(),
            wire: prompt.name(),
            description: prompt.description().or(prompt.title()),
            ident,
            setters: setters(&arguments),
            arguments,
        }
    });
    offers.collect()
}

/// A malformed template gives no URI, and so no builder.
fn templates(templates: &[ResourceTemplate]) -> Vec<Offer<'_>> {
    let parsed = templates.iter().filter_map(|template| {
        Some((
            template,
            UriTemplate::parse(template.uri_template())?.variables(),
        ))
    });
    let parsed: Vec<_> = parsed.collect();
    // Two may have one name, and then only their templates tell them apart.
    let ladders = parsed.iter().map(|(it, _)| {
        Ladder::new(it.name(), Style::Snake).or_hashed(it.uri_template(), Style::Snake)
    });
    let idents = allocate(ladders, RESERVED);
    let offers = parsed
        .into_iter()
        .zip(idents)
        .map(|((template, listed), ident)| {
            let arguments = Vec::from_iter(listed.iter().map(|it| match it.is_exploded {
                true => argument(it.name, it.is_required, Shape::Any(None), Some(EXPLODED)),
                false => argument(it.name, it.is_required, Shape::String, None),
            }));
            Offer {
                name: template.name(),
                wire: template.uri_template(),
                description: template.description().or(template.title()),
                ident,
                setters: setters(&arguments),
                arguments,
            }
        });
    offers.collect()
}

fn argument(wire: &str, required: bool, shape: Shape, description: Option<&str>) -> Field {
    Field {
        wire: wire.into(),
        name: String::new(),
        shape,
        required,
        nullable: false,
        is_tag: false,
        notes: Notes {
            description: description.map(String::from),
            facts: Vec::new(),
        },
    }
}

fn setters(arguments: &[Field]) -> Vec<Setters> {
    let mut ladders = Vec::new();
    for Field { wire, required, .. } in arguments {
        ladders.push(Ladder::new(wire, Style::Snake));
        let maybe = format!("maybe {wire}");
        ladders.extend((!required).then(|| Ladder::new(&maybe, Style::Snake)));
    }
    let idents = allocate(ladders.into_iter(), RESERVED_SETTERS);
    Setters::deal(arguments, idents.into_iter())
}

fn allocate(ladders: impl Iterator<Item = Ladder>, reserved: &[&str]) -> Vec<Ident> {
    let ladders = Vec::from_iter(ladders.map(|ladder| ladder.avoiding(reserved)));
    let names = names::allocate(&ladders);
    names.iter().map(|name| names::ident(name)).collect()
}
