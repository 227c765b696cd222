//! Gathers the changes of one tool, or of a server's own text.

use serde_json::{Map, Value};

use super::change::{Change, Reach, Verdict};
use super::json;
use super::walk::{self, Role};
use crate::Tool;

#[derive(Default)]
pub(super) struct Changes(pub(super) Vec<Change>);

impl Changes {
    pub(super) fn add(
        &mut self,
        path: &str,
        summary: &str,
        before: Option<&Value>,
        after: Option<&Value>,
        verdict: Verdict,
    ) {
        let reach = match path {
            "" if before.is_none() => Reach::Addition,
            "" | "output" | "learned" => Reach::Types,
            _ => Reach::Values,
        };
        self.0.push(Change {
            tool: None,
            path: path.to_owned(),
            summary: summary.to_owned(),
            before: before.map(json::sorted),
            after: after.map(json::sorted),
            verdict,
            reach,
        });
    }

    pub(super) fn value(
        &mut self,
        path: &str,
        old: Option<&Value>,
        new: Option<&Value>,
        verdict: Verdict,
    ) {
        let [old, new] = [old, new].map(|value| value.filter(|value| !value.is_null()));
        if old != new && old.map(json::canonical) != new.map(json::canonical) {
            self.add(
                path,
                json::verb(old.is_some(), new.is_some()),
                old,
                new,
                verdict,
            );
        }
    }

    pub(super) fn text(&mut self, path: &str, old: Option<&String>, new: Option<&String>) {
        let [old, new] = [old, new].map(|text| text.cloned().map(Value::from));
        self.value(path, old.as_ref(), new.as_ref(), Verdict::Wording);
    }

    pub(super) fn schemas(&mut self, role: Role, old: Option<&Value>, new: Option<&Value>) {
        if old != new {
            let anything = &Value::Bool(true);
            self.0.extend(walk::compare(
                role,
                old.unwrap_or(anything),
                new.unwrap_or(anything),
            ));
        }
    }

    pub(super) fn outputs(
        &mut self,
        old: &Tool,
        new: &Tool,
        learned: Option<&Value>,
        relearned: Option<&Value>,
    ) {
        let kept = relearned.or(learned);
        // The learned types that the program decodes with, before and after.
        let used = learned.filter(|learned| old.is_refined_by(learned));
        let still_used = kept.filter(|kept| new.is_refined_by(kept));
        match (old.output_schema(), new.output_schema()) {
            (old, new) if still_used.is_some() && (used.is_some() || old == new) => {
                if old.is_some() && new.is_some() {
                    self.schemas(Role::Output, old, new);
                } else {
                    self.value("outputSchema", old, new, Verdict::Compatible);
                }
                self.value("learned", used, still_used, Verdict::Compatible);
            }
            (old @ Some(_), new @ Some(_)) => self.schemas(Role::Output, used.or(old), new),
            (old @ Some(_), None) if relearned.is_some() => {
                self.add(
                    "output",
                    "schema replaced by a learned one",
                    None,
                    None,
                    Verdict::Compatible,
                );
                self.schemas(Role::Output, old, relearned);
            }
            (old @ Some(_), None) => {
                self.add("output", "schema removed", old, None, Verdict::Breaking)
            }
            (None, new @ Some(_)) => {
                self.add("output", "schema added", None, new, Verdict::Compatible);
                // The program decodes with what was learned, so that is what must still hold.
                if learned.is_some() {
                    self.schemas(Role::Output, learned, new);
                }
            }
            (None, None) => {}
        }
    }

    pub(super) fn other_keys(&mut self, old: &Tool, new: &Tool) {
        let (old, new) = (old.as_json(), new.as_json());
        for key in json::keys_of_either(old, new) {
            let verdict = match key {
                "inputSchema" | "outputSchema" | "annotations" => continue,
                "description" | "title" | "icons" => Verdict::Wording,
                _ => Verdict::Compatible,
            };
            self.value(key, old.get(key), new.get(key), verdict);
        }
        let none = Map::new();
        let [old, new] = [old, new].map(|tool| {
            tool.get("annotations")
                .and_then(Value::as_object)
                .unwrap_or(&none)
        });
        for key in json::keys_of_either(old, new) {
            let (path, old, new) = (json::child("annotations", key), old.get(key), new.get(key));
            let promised = |hint: Option<&Value>| hint.and_then(Value::as_bool) == Some(true);
            match key {
                "readOnlyHint" | "idempotentHint" if promised(old) && !promised(new) => {
                    self.add(&path, "withdrawn", old, new, Verdict::Breaking);
                }
                "title" => self.value(&path, old, new, Verdict::Wording),
                _ => self.value(&path, old, new, Verdict::Compatible),
            }
        }
    }
}
