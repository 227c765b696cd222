//! Warns of patterns that match nothing, and of tools that no longer match their manifest.

use super::rules;
use super::settings::Settings;
use crate::address;

/// To be called once the servers have started.
pub(crate) fn report(settings: &Settings) {
    let options = &settings.options;
    let tools = options.registry.tools();
    let all = tools.iter().chain(&*settings.management);
    let mut addresses = Vec::from_iter(all.map(|tool| tool.address().to_owned()));
    let mut silent = Vec::new();
    for (group, server) in options.registry.servers() {
        let listing = server.listing();
        let prompts = listing.manifest.as_ref().and_then(|it| it.prompts());
        let prompts = prompts.unwrap_or_default().iter();
        addresses.extend(prompts.map(|prompt| address::join(&group, prompt.name())));
        addresses.push(format!("{group}."));
        silent.extend(listing.manifest.is_none().then_some(group));
    }
    let caveat = match silent.join(", ") {
        none if none.is_empty() => none,
        silent => format!(" (no list has come from {silent})"),
    };
    let check = |owner: &str, pattern: &String, takes_own_names: bool| {
        let patterns = rules::compile(&[pattern.strip_prefix('!').unwrap_or(pattern).to_owned()]);
        let is_named =
            |address: &String| rules::matches(options, &patterns, address, takes_own_names);
        if !addresses.iter().any(is_named) {
            let example = options.naming.plain("SERVER.TOOL");
            tracing::warn!(
                "the pattern {pattern:?} {owner} matches nothing; tools are named {example}{caveat}"
            );
        }
    };
    (options.exposed.iter()).for_each(|it| check("to expose", it, false));
    (options.hidden.iter()).for_each(|it| check("to hide", it, false));
    for client in options.clients() {
        let owner = format!("of client {:?}", client.name);
        (client.patterns()).for_each(|it| check(&owner, it, client.servers.is_some()));
    }
    for category in &options.categories {
        if !tools.iter().any(|it| it.category() == Some(category)) {
            tracing::warn!("the category {category:?} to expose has no tools{caveat}");
        }
    }
    for (name, changes) in &settings.operator().view().broken {
        tracing::warn!(
            "{name:?} is withheld, since it no longer matches its manifest: {changes:?}"
        );
    }
}
