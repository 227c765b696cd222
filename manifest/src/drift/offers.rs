//! What changed in a server's prompts and resource templates.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde_json::{Map, Value};

use super::changes::Changes;
use super::{Verdict, json};
use crate::{Manifest, Prompt, PromptArgument, ResourceTemplate, UriTemplate};

impl Changes {
    /// A list that either side did not record cannot be compared, and is no change.
    pub(super) fn offers(&mut self, old: &Manifest, new: &Manifest) {
        if let (Some(before), Some(after)) = (old.prompts(), new.prompts()) {
            let names: BTreeSet<_> = before.iter().chain(after).map(Prompt::name).collect();
            for name in names {
                let path = json::child("prompts", name);
                match (old.prompt(name), new.prompt(name)) {
                    (Some(old), Some(new)) => self.prompt(&path, old, new),
                    (Some(_), None) => self.note(&path, "prompt removed", Verdict::Breaking),
                    (None, _) => self.note(&path, "prompt added", Verdict::Compatible),
                }
            }
        }
        if let (Some(old), Some(new)) = (old.resource_templates(), new.resource_templates()) {
            self.templates(old, new);
        }
    }

    fn prompt(&mut self, path: &str, old: &Prompt, new: &Prompt) {
        self.descriptive_keys(path, old.as_json(), new.as_json(), "arguments");
        let mut arguments = BTreeMap::<_, [Option<PromptArgument>; 2]>::new();
        for (side, prompt) in [old, new].into_iter().enumerate() {
            for argument in prompt.arguments() {
                arguments.entry(argument.name()).or_default()[side] = Some(argument);
            }
        }
        for (name, [old, new]) in arguments {
            let path = json::child(&format!("{path}.arguments"), name);
            if let (Some(old), Some(new)) = (old, new) {
                self.descriptive_keys(&path, old.as_json(), new.as_json(), "required");
            }
            let (summary, verdict) = match [old, new].map(|it| Some(it?.is_required())) {
                [Some(_), None] => ("removed", Verdict::Breaking),
                [None, Some(true)] => ("added, and required", Verdict::Breaking),
                [None, Some(false)] => ("added", Verdict::Compatible),
                [Some(false), Some(true)] => ("now required", Verdict::Breaking),
                [Some(true), Some(false)] => ("now optional", Verdict::Compatible),
                _ => continue,
            };
            self.note(&path, summary, verdict);
        }
    }

    /// Names need not be unique, so two are the same template if their URIs are, or else their names.
    fn templates(&mut self, old: &[ResourceTemplate], new: &[ResourceTemplate]) {
        let path = |it: &ResourceTemplate| json::child("resourceTemplates", it.name());
        let (mut old, mut new) = (Vec::from_iter(old), Vec::from_iter(new));
        let identities: [fn(&ResourceTemplate) -> [&str; 2]; 3] = [
            |it| [it.name(), it.uri_template()],
            |it| ["", it.uri_template()],
            |it| [it.name(), ""],
        ];
        for identity in identities {
            let indexed = new.iter().enumerate();
            let mut places: HashMap<_, _> = indexed.map(|(at, &it)| (identity(it), at)).collect();
            let mut unpaired = Vec::from_iter(new.into_iter().map(Some));
            old.retain(|&before| {
                let after = places
                    .remove(&identity(before))
                    .and_then(|at| unpaired[at].take());
                after
                    .inspect(|after| self.template(&path(before), before, after))
                    .is_none()
            });
            new = unpaired.into_iter().flatten().collect();
        }
        let uri = |it: &ResourceTemplate| Value::from(it.uri_template());
        for it in old {
            self.add(
                &path(it),
                "template removed",
                Some(&uri(it)),
                None,
                Verdict::Breaking,
            );
        }
        for it in new {
            self.add(
                &path(it),
                "template added",
                None,
                Some(&uri(it)),
                Verdict::Compatible,
            );
        }
    }

    fn template(&mut self, path: &str, old: &ResourceTemplate, new: &ResourceTemplate) {
        let key = "uriTemplate";
        let verdict = match gives_same_uris(old.uri_template(), new.uri_template()) {
            Some(true) => Verdict::Compatible,
            _ => Verdict::Breaking,
        };
        let (old, new) = (old.as_json(), new.as_json());
        self.value(&json::child(path, key), old.get(key), new.get(key), verdict);
        self.descriptive_keys(path, old, new, key);
    }

    /// Compares every key but one, which the caller judges.
    fn descriptive_keys(
        &mut self,
        path: &str,
        old: &Map<String, Value>,
        new: &Map<String, Value>,
        except: &str,
    ) {
        for key in json::keys_of_either(old, new) {
            let verdict = match key {
                _ if key == except => continue,
                "description" | "title" | "icons" => Verdict::Wording,
                // A program reads the resource by its type.
                "mimeType" if old.contains_key(key) && new.contains_key(key) => Verdict::Breaking,
                _ => Verdict::Compatible,
            };
            self.value(&json::child(path, key), old.get(key), new.get(key), verdict);
        }
    }

    fn note(&mut self, path: &str, summary: &str, verdict: Verdict) {
        self.add(path, summary, None, None, verdict);
    }
}

/// Whether the new template makes the same URIs from the old one's variables, and needs no others.
fn gives_same_uris(old: &str, new: &str) -> Option<bool> {
    let (old, new) = (UriTemplate::parse(old)?, UriTemplate::parse(new)?);
    let sample = |name: &str| (name.to_owned(), Value::from(vec![format!("{name}/"); 2]));
    let values = Map::from_iter(old.variables().iter().map(|it| sample(it.name)));
    let required = |template: &UriTemplate| {
        let required = template.variables().into_iter().filter(|it| it.is_required);
        BTreeSet::from_iter(required.map(|it| it.name.to_owned()))
    };
    Some(old.expand(&values) == new.expand(&values) && required(&new) == required(&old))
}
