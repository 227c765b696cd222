//! Works out a caller's view from its rules and from what the servers list.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use mcp_bindgen::{Manifest, Map, Value};
use mcp_bindgen_manifest::{Patterns, Prompt};

use super::locked;
use super::rules::Rules;
use crate::gateway::route::source::{Source, UI_POINTERS};
use crate::gateway::route::view::{Entry, View};
use crate::gateway::route::{compact, loops, schemas};
use crate::gateway::upstream::Upstreams;
use crate::names::Naming;
use crate::registry::Mounted;
use crate::{Tool, address};

/// What the rules admit, by address.
#[derive(Default)]
struct Offer {
    tools: BTreeMap<String, Entry>,
    prompts: BTreeMap<String, (Prompt, Arc<Source>)>,
    broken: HashMap<String, String>,
    sources: Vec<Arc<Source>>,
}

pub(super) fn view(rules: &Rules, upstreams: &Upstreams) -> View {
    let (options, mut offer) = (&rules.options, Offer::default());
    let (catalog, servers) = (options.registry.catalog(), options.registry.servers());
    let mounted: HashSet<_> = servers.iter().map(|(address, _)| &**address).collect();
    let is_local = |tool: &&Tool| {
        let groups = address::with_groups(tool.address());
        !groups.iter().any(|group| mounted.contains(group))
    };
    let local = catalog.tools().iter().filter(is_local);
    for tool in (rules.management_tools()).chain(local.filter(|tool| rules.admits_tool(tool))) {
        offer.add_tool(tool.clone(), None);
    }
    for (address, server) in servers.into_iter().filter(|it| rules.may_reach(&it.0)) {
        offer.add_server(rules, upstreams.listed(&address, &server), address, server);
    }
    let mut view = View {
        options: Arc::clone(options),
        sources: offer.sources,
        tools: by_name(&options.naming, offer.tools),
        prompts: by_name(&options.naming, offer.prompts),
        broken: offer.broken,
        stand_ins: Vec::new(),
        lists: Default::default(),
    };
    if options.is_compact {
        let tools = compact::tools(&view, rules.is_read_only).into_iter();
        view.stand_ins = tools.map(|tool| Entry::new(tool, None)).collect();
    }
    view
}

impl Offer {
    /// Of two tools with one address, the first is kept.
    fn add_tool(&mut self, tool: Tool, source: Option<&Arc<Source>>) {
        let entry = self.tools.entry(tool.address().to_owned());
        entry.or_insert(Entry::new(tool, source));
    }

    fn add_server(
        &mut self,
        rules: &Rules,
        listed: Arc<Mounted>,
        group: String,
        server: Arc<Mounted>,
    ) {
        let (options, listing) = (&rules.options, listed.listing());
        let (category, nothing) = (server.options.category.as_deref(), Manifest::default());
        let reviewed = (options.manifests.as_ref())
            .map(|all| all.get(&group).or(all.get(server.connection.name())));
        let is_whole = rules.admits_server(&group, category) && !matches!(reviewed, Some(None));
        let reviewed = reviewed.map(|manifest| manifest.unwrap_or(&nothing));
        let live = listing.manifest.as_deref().unwrap_or(&nothing);

        let (mut tools, mut is_offered) = (Vec::new(), is_whole);
        for tool in &listing.tools {
            let checked = match reviewed {
                Some(reviewed) => locked::review(rules, &server, tool, reviewed, live),
                None => Some((tool.clone(), None)),
            };
            let checked = checked.map(|(tool, breaks)| (tool.within(&group), breaks));
            match checked.filter(|(tool, _)| rules.admits_tool(tool)) {
                Some((tool, None)) => tools.push(tool),
                Some((tool, Some(breaks))) => {
                    (self.broken).insert(options.naming.name(tool.address()), breaks);
                }
                None => continue,
            }
            is_offered = true;
        }
        let prompts = reviewed
            .unwrap_or(live)
            .prompts()
            .unwrap_or_default()
            .iter();
        let prompts = prompts.map(|prompt| (address::join(&group, prompt.name()), prompt));
        let prompts = Vec::from_iter(prompts.filter(|(address, prompt)| {
            (reviewed.is_none() || live.prompt(prompt.name()).is_some())
                && rules.admits(address, category)
                && !loops::has_listed(options, prompt.as_json())
        }));

        let has_resources = is_whole && listing.capabilities["resources"].is_object();
        let resources = has_resources.then(|| listed.resources().or_else(|| server.resources()));
        let resources = resources.flatten().unwrap_or_default();
        let templates = match reviewed {
            Some(manifest) if has_resources => manifest.resource_templates().unwrap_or_default(),
            _ => &resources.templates,
        };
        // An inner gateway's schemas would repeat ours, and show those of hidden tools.
        let is_new = |uri: &str, entry: &Map<String, Value>| {
            !schemas::is_schema(uri) && !loops::has_listed(options, entry)
        };
        let source = Arc::new(Source {
            templates: (templates.iter())
                .filter(|it| is_new(it.uri_template(), it.as_json()))
                .map(|it| (it.clone(), pattern(it.uri_template())))
                .collect(),
            uris: (resources.listed.iter())
                .filter(|it| is_new(it.uri(), it.as_json()))
                .map(|it| it.uri().to_owned())
                .collect(),
            ui_uris: tools.iter().flat_map(ui_uris).collect(),
            resources,
            instructions: reviewed.unwrap_or(live).instructions.clone(),
            is_typed: options.is_typed,
            is_hidden: rules.hides_server(&group),
            is_whole,
            is_offered: is_offered || !prompts.is_empty(),
            listing: Arc::clone(&listing),
            address: group,
            server,
            listed,
        });
        for tool in tools {
            self.add_tool(tool, Some(&source));
        }
        for (address, prompt) in prompts {
            (self.prompts.entry(address)).or_insert((prompt.clone(), Arc::clone(&source)));
        }
        self.sources.push(source);
    }
}

fn by_name<T>(naming: &Naming, by_address: BTreeMap<String, T>) -> BTreeMap<String, T> {
    let names = naming.assign(&Vec::from_iter(by_address.keys().map(String::as_str)));
    names.into_iter().zip(by_address.into_values()).collect()
}

fn ui_uris(tool: &Tool) -> impl Iterator<Item = String> {
    let meta = tool.as_json().get("_meta");
    let uri = move |pointer| Some(meta?.pointer(pointer)?.as_str()?.to_owned());
    UI_POINTERS.into_iter().filter_map(uri)
}

/// Matches at least every URI that the template can expand to.
fn pattern(template: &str) -> Patterns {
    let literals = template
        .split('{')
        .map(|it| it.split_once('}').map_or(it, |(_, text)| text));
    Patterns::from_iter([Vec::from_iter(literals).join("*")])
}
