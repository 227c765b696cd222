//! Which tools of a manifest a declaration binds, and under which names.

use mcp_bindgen_manifest::spec::nearest;
use mcp_bindgen_manifest::text::Reading;
use mcp_bindgen_manifest::{Manifest, Tool};
use proc_macro2::{Ident, TokenStream};
use syn::ext::IdentExt;
use syn::spanned::Spanned;

use crate::declaration::{Declaration, ToolEntry};
use crate::names::{self, Ladder, Style};
use crate::report::Report;

/// All that `Client` will ever reserve.
const RESERVED: &[&str] = &["shared", "set_shared", "new", "declared", "connection"];

/// A tool that a declaration binds.
#[derive(Debug, Clone)]
pub struct BoundTool<'a> {
    pub(crate) tool: &'a Tool,
    pub(crate) ident: Ident,
    /// The type after `->`.
    pub(crate) result: Option<TokenStream>,
    /// The path after `with`, which gives that type.
    pub(crate) parser: Option<TokenStream>,
    /// What `results` says of its text.
    pub(crate) reading: Option<Reading>,
}

impl<'a> BoundTool<'a> {
    /// The tool, as the manifest has it.
    pub fn tool(&self) -> &'a Tool {
        self.tool
    }

    /// The name of its function and module as it is typed, with `r#` before a keyword.
    pub fn rust_name(&self) -> String {
        self.ident.to_string()
    }

    /// Whether the declaration names a type for its result, after `->`.
    pub fn has_own_type(&self) -> bool {
        self.result.is_some()
    }

    /// The name of its own result type, and of its parser, in the module `__results`.
    pub(crate) fn result_alias(&self) -> Ident {
        quote::format_ident!("__{}", self.ident)
    }
}

impl Declaration {
    /// Whether `tools` and `read_only` let this tool through.
    pub fn binds(&self, tool: &Tool) -> bool {
        self.lists(tool) && self.permits(tool)
    }

    /// Whether they let every tool through, whatever the server lists.
    pub fn binds_all(&self) -> bool {
        let lists_all = |entries: &Vec<ToolEntry>| {
            let is_star = |entry: &ToolEntry| entry.pattern == "*";
            entries.iter().any(is_star) && !entries.iter().any(ToolEntry::is_exclusion)
        };
        self.read_only.is_none() && self.tools.as_ref().is_none_or(lists_all)
    }

    /// The tools that are bound, in the manifest's order.
    ///
    /// Fails as the macro does, such as when an entry of `tools` matches nothing.
    pub fn select<'a>(&self, manifest: &'a Manifest) -> syn::Result<Vec<BoundTool<'a>>> {
        self.check_selection(manifest)?;
        let tools = manifest.tools().iter().filter(|tool| self.binds(tool));
        let tools: Vec<_> = tools.map(|tool| (tool, self.entries_of(tool))).collect();
        let ladders = tools.iter().map(|(tool, entries)| {
            let exact = entries.iter().find(|entry| entry.names(tool));
            match exact.and_then(|entry| entry.alias.as_ref()) {
                Some(alias) => Ladder(vec![alias.unraw().to_string()]),
                None => Ladder::new(tool.name(), Style::Snake).avoiding(RESERVED),
            }
        });
        let names = names::allocate(&ladders.collect::<Vec<_>>());
        let bind = |((tool, entries), name): ((_, Vec<&ToolEntry>), String)| {
            let typed = entries.iter().find(|entry| entry.result.is_some());
            BoundTool {
                tool,
                ident: names::ident(&name),
                result: typed.and_then(|entry| entry.result.clone()),
                parser: typed.and_then(|entry| entry.parser.clone()),
                reading: self.results.reading(tool.name()).cloned(),
            }
        };
        Ok(tools.into_iter().zip(names).map(bind).collect())
    }

    pub(crate) fn lists(&self, tool: &Tool) -> bool {
        let Some(entries) = &self.tools else {
            return true;
        };
        let only_excludes = !entries.is_empty() && entries.iter().all(ToolEntry::is_exclusion);
        (only_excludes || !self.entries_of(tool).is_empty()) && self.exclusion_of(tool).is_none()
    }

    fn exclusion_of(&self, tool: &Tool) -> Option<&ToolEntry> {
        let mut entries = self.tools.iter().flatten();
        entries.find(|entry| entry.is_exclusion() && entry.matches(tool) && !entry.names(tool))
    }

    fn permits(&self, tool: &Tool) -> bool {
        self.read_only.is_none() || tool.read_only_hint() == Some(true)
    }

    /// The entries that match a tool, with the one that names it exactly first.
    fn entries_of(&self, tool: &Tool) -> Vec<&ToolEntry> {
        let entries = self.tools.iter().flatten();
        let mut entries: Vec<_> = entries.filter(|entry| entry.matches(tool)).collect();
        entries.sort_by_key(|entry| !entry.names(tool));
        entries
    }

    fn check_selection(&self, manifest: &Manifest) -> syn::Result<()> {
        let entries = self.tools.as_deref().unwrap_or_default();
        let mut report = Report::default();
        // Many servers give no hints at all, and an empty module would not say why.
        if let Some(span) = self.read_only
            && manifest.tools().iter().any(|tool| self.lists(tool))
            && entries.iter().all(ToolEntry::is_exclusion)
            && !manifest.tools().iter().any(|tool| self.permits(tool))
        {
            let message = "the server marks none of its tools as read-only; \
                remove `read_only`, and list the tools that you trust in `tools = [...]`";
            report.add(span, message);
        }
        for (name, span) in &self.result_names {
            if manifest.tool(name).is_none() {
                report.add(*span, self.no_match(name, manifest));
            }
        }
        for (index, entry) in entries.iter().enumerate() {
            let (pattern, earlier) = (&entry.pattern, &entries[..index]);
            if let Some(message) = self.pattern_fault(entry, earlier, manifest) {
                report.add(entry.span, message);
            }
            if let (Some(parser), None) = (&entry.parser, &entry.result) {
                let message =
                    "`with` needs the type that the parser gives; put `-> Type` before it";
                report.add(parser.span(), message);
            }
            let Some(alias) = &entry.alias else { continue };
            let name = alias.unraw();
            let mut taken = earlier.iter().filter_map(|other| other.alias.as_ref());
            let fault = if pattern.contains(['*', '?']) && manifest.tool(pattern).is_none() {
                "renames one tool; give that tool's whole name"
            } else if RESERVED.iter().any(|reserved| name == reserved)
                || name == "Client"
                || name == "Builder"
            {
                "is a name that `Client` needs; choose another"
            } else if taken.any(|other| other.unraw() == name) {
                "is given twice; choose another name"
            } else {
                continue;
            };
            report.add(alias.span(), format!("`as {alias}` {fault}"));
        }
        report.finish()
    }

    fn pattern_fault(
        &self,
        entry: &ToolEntry,
        earlier: &[ToolEntry],
        manifest: &Manifest,
    ) -> Option<String> {
        let pattern = &entry.pattern;
        let matched = Vec::from_iter(manifest.tools().iter().filter(|tool| entry.matches(tool)));
        let excludes = entry.is_exclusion() && manifest.tool(pattern).is_none();
        let exclusions = matched.iter().map(|tool| self.exclusion_of(tool));
        let exclusions: Option<Vec<_>> = exclusions.collect();
        Some(if matched.is_empty() {
            self.no_match(pattern, manifest)
        } else if earlier.iter().any(|other| other.pattern == *pattern) {
            format!("{pattern:?} is given twice; remove one")
        } else if excludes {
            if entry.alias.is_none() && entry.result.is_none() {
                return None;
            }
            format!("{pattern:?} leaves tools out, so it takes no `as` or `->`; remove that")
        } else if let Some([exclusion, ..]) = exclusions.as_deref() {
            let exclusion = &exclusion.pattern;
            format!("{exclusion:?} leaves out all that {pattern:?} matches; remove one")
        } else if !matched.iter().any(|tool| self.permits(tool)) {
            format!("the server does not mark {pattern:?} as read-only; remove it, or `read_only`")
        } else {
            return None;
        })
    }

    fn no_match(&self, pattern: &str, manifest: &Manifest) -> String {
        let sync = self.sync_command();
        let wanted = pattern.trim_start_matches('!');
        match nearest(wanted, manifest.tools().iter().map(Tool::name)) {
            Some((near, _)) => format!(
                "no tool matches {pattern:?}; the nearest is {near:?}\nif the tool is new, run `{sync}`"
            ),
            None => format!("no tool matches {pattern:?}: the manifest lists none; run `{sync}`"),
        }
    }

    /// The command that fetches this server's manifest, ready to paste into a shell.
    pub fn sync_command(&self) -> String {
        let name = self.name();
        let is_bare = |c: char| c.is_alphanumeric() || "-_./@:".contains(c);
        match name.chars().all(is_bare) {
            true => format!("cargo mcp-bindgen sync {name}"),
            false => format!("cargo mcp-bindgen sync '{}'", name.replace('\'', r"'\''")),
        }
    }
}

impl ToolEntry {
    fn is_exclusion(&self) -> bool {
        self.pattern.starts_with('!')
    }

    /// Whether it is the tool's very name, which binds the tool even if that starts with `!`.
    fn names(&self, tool: &Tool) -> bool {
        self.pattern == tool.name()
    }

    /// Whether the entry is about this tool, to bind it or to leave it out.
    fn matches(&self, tool: &Tool) -> bool {
        self.names(tool) || self.matcher.matches(tool.name()) != self.is_exclusion()
    }
}

#[cfg(test)]
mod tests {
    use quote::quote;
    use serde_json::json;

    use super::*;

    fn selected(tokens: TokenStream) -> Result<Vec<String>, String> {
        let tools = ["get-a", "get_a", "list_issues", "new", "type"].map(|name| {
            let annotations = json!({"readOnlyHint": name != "new"});
            Tool::from_json(json!({"name": name, "annotations": annotations})).unwrap()
        });
        let manifest = Manifest::new(tools.into());
        let bound = Declaration::parse(tokens).unwrap().select(&manifest);
        let names = bound.map(|bound| bound.iter().map(BoundTool::rust_name).collect());
        names.map_err(|error| error.to_string())
    }

    #[test]
    fn every_tool_gets_a_name_of_its_own() {
        let names = selected(quote!("s")).unwrap().join(" ");
        assert_eq!(
            names,
            "get_minus_a get_underscore_a list_issues new_ r#type"
        );
    }

    #[test]
    fn globs_aliases_and_read_only_narrow_the_list() {
        let tokens = quote!("s", tools = ["*_*", "list_issues" as issues, "t*p*"]);
        assert_eq!(selected(tokens).unwrap(), ["get_a", "issues", "r#type"]);
        let tokens = quote!("s", tools = ["*e", "*w", "*e*"], read_only = true);
        assert!(selected(tokens).unwrap_err().contains(r#"mark "*w" as"#));
    }

    #[test]
    fn an_exclusion_wins_wherever_it_stands() {
        let bound = |tokens| selected(quote!("s", tools = #tokens)).map(|names| names.join(" "));
        assert_eq!(
            bound(quote!(["*", "!get*"])).unwrap(),
            "list_issues new_ r#type"
        );
        assert_eq!(
            bound(quote!(["!get*", "!new"])).unwrap(),
            "list_issues r#type"
        );
        assert_eq!(bound(quote!(["!*-*", "get*"])).unwrap(), "get_a");
        assert_eq!(bound(quote!([])).unwrap(), "");
        let binds_all = |tokens| Declaration::parse(tokens).unwrap().binds_all();
        assert!(binds_all(quote!("s")) && binds_all(quote!("s", tools = ["*", "a" as b])));
        assert!(!binds_all(quote!("s", tools = ["*", "!new"])));
    }

    #[test]
    fn read_only_on_a_server_without_hints_is_refused() {
        let declaration = Declaration::parse(quote!("s", read_only = true)).unwrap();
        let unmarked = Manifest::new(vec![Tool::from_json(json!({"name": "log"})).unwrap()]);
        let error = declaration.select(&unmarked).unwrap_err().to_string();
        assert!(error.contains("none of its tools as read-only"), "{error}");
        let no_tools = Manifest::new(Vec::new());
        assert!(declaration.select(&no_tools).unwrap().is_empty());
    }

    #[test]
    fn a_misspelt_tool_gets_the_nearest_name() {
        let error = selected(quote!("s", tools = ["list_isues"])).unwrap_err();
        assert!(error.contains(r#"the nearest is "list_issues""#), "{error}");
    }
}
