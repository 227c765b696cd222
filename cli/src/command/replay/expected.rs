//! What a program needs of one tool's results.

use mcp_bindgen::__private::dynamic;
use mcp_bindgen::{Manifest, Reply, Tool};
use mcp_bindgen_codegen::BoundTool;
use mcp_bindgen_manifest::text::{Reading, Results};
use serde_json::Value;

use super::shape::Comparison;
use super::summary::{Finding, Remedy};
use crate::learn::json_of;
use crate::output::Output;
use crate::project::Entry;

pub(super) struct Expected {
    template: Option<Reading>,
    /// The generated type, if the program uses that.
    output: Option<Output>,
    is_learned: bool,
    /// Its schema names no field, or only boxes text, so nearly any result would pass for it.
    is_open: bool,
    /// A declaration names a type for it, which the command cannot see into.
    has_own_type: bool,
}

impl Expected {
    pub(super) fn new(entry: &Entry, manifest: &Manifest, tool: &Tool, results: &Results) -> Self {
        let name = tool.name();
        let is_own = |it: BoundTool<'_>| it.tool().name() == name && it.has_own_type();
        let declarations = entry.sites().iter().map(|site| &site.declaration);
        let mut bound = declarations.flat_map(|it| it.select(manifest).unwrap_or_default());
        let template = results.reading(name).cloned();
        let gives_type = template.as_ref().is_some_and(Reading::has_template);
        let has_own_type = bound.any(is_own);
        let is_learned = (manifest.learned.get(name)).is_some_and(|it| tool.is_refined_by(it));
        Self {
            template,
            output: Output::of(manifest, tool, results).filter(|_| !has_own_type),
            is_learned,
            is_open: tool.leaves_output_open() && !is_learned && !gives_type,
            has_own_type,
        }
    }

    pub(super) fn has_template(&self) -> bool {
        self.template.as_ref().is_some_and(Reading::has_template)
    }

    pub(super) fn is_typed(&self) -> bool {
        self.has_own_type || !self.is_open
    }

    /// Why the tool's entry in `results` does not read a reply.
    pub(super) fn misfit(&self, reply: &Reply) -> Option<String> {
        dynamic::read(reply, self.template.as_ref()?).err()
    }

    /// What to keep of a recorded reply, where the type alone would miss a field that has gone.
    pub(super) fn to_compare(&self, recorded: &Reply) -> Option<Value> {
        let is_needed = (self.has_own_type || self.is_learned) && !self.has_template();
        is_needed.then(|| json_of(recorded))?
    }

    /// Whether a live reply was seen to fit. It is false where there was nothing to hold it to.
    pub(super) fn judge(&self, reply: &Reply, recorded: Option<&Value>) -> Result<bool, Finding> {
        if let Some(misfit) = self.misfit(reply) {
            return Err(Finding::new(misfit, Remedy::Template));
        }
        let is_empty = |it: &Reading| it.means_empty(&reply.text());
        if self.has_template() || self.template.as_ref().is_some_and(is_empty) {
            return Ok(true);
        }
        if let Some(Err(misfit)) = self.output.as_ref().map(|it| it.find(reply)) {
            return Err(match self.is_learned {
                true => Finding::new(misfit, Remedy::Learned),
                false => Finding::new(misfit, Remedy::Schema),
            });
        }
        let Some(recorded) = recorded else {
            return Ok(!self.has_own_type && !self.is_open);
        };
        let live = json_of(reply).unwrap_or(reply.text().into());
        let found = Comparison::new(recorded, &live);
        // A learned type has judged the kinds, and allows a field to be missing now and then.
        let changes = match self.has_own_type {
            true => [found.gone, found.others].concat(),
            false => found.gone,
        };
        match &changes[..] {
            [] => Ok(!self.has_own_type || found.is_whole),
            changes => {
                let message = format!("the result is not as recorded {}", changes.join("; "));
                Err(Finding::new(message, Remedy::Shape))
            }
        }
    }
}
