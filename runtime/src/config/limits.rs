//! What a host's settings forbid: a whole server, or some of its tools.
//!
//! A setting that is meant to forbid something either does, or is a fault that names it.

use std::path::Path;

use mcp_bindgen_manifest::Patterns;
use mcp_bindgen_manifest::spec::{folded, nearest};
use serde_json::{Map, Value};

use super::fields::Fault;

#[derive(Clone, Copy, PartialEq)]
enum List {
    AllowsTools,
    DeniesTools,
    AllowsServers,
    DeniesServers,
}

const IN_ENTRY: &[(&str, List)] = &[
    ("includeTools", List::AllowsTools),
    ("enabled_tools", List::AllowsTools),
    ("allowedTools", List::AllowsTools),
    ("available_tools", List::AllowsTools),
    ("tools", List::AllowsTools),
    ("excludeTools", List::DeniesTools),
    ("disabled_tools", List::DeniesTools),
    ("blockedTools", List::DeniesTools),
];

const AROUND_ENTRY: &[(&str, List)] = &[
    ("mcp.allowed", List::AllowsServers),
    ("allowMCPServers", List::AllowsServers),
    ("allowedMcpServers", List::AllowsServers),
    ("mcp.excluded", List::DeniesServers),
    ("excludeMCPServers", List::DeniesServers),
    ("deniedMcpServers", List::DeniesServers),
    ("disabledMcpServers", List::DeniesServers),
    ("disabledMcpjsonServers", List::DeniesServers),
    ("excludeTools", List::DeniesTools),
    ("disabledTools", List::DeniesTools),
    ("tools.exclude", List::DeniesTools),
    ("permissions.deny", List::DeniesTools),
    ("amp.tools.disable", List::DeniesTools),
];

/// Their hosts read an empty one as no limit.
const OPEN_IF_EMPTY: &[&str] = &["available_tools", "mcp.allowed"];

/// Beside `tool` in the name of a key, each of these suggests a limit.
const LIMITING_WORDS: &[&str] = &[
    "allow", "black", "block", "deni", "deny", "disabl", "enabl", "exclud", "filter", "forbid",
    "hid", "includ", "reject", "white",
];

/// A list with one of these in its name says what needs no confirmation, and forbids nothing.
const APPROVING_WORDS: &[&str] = &["always", "approv", "auto", "enabledmcp"];

/// What settings may know a server by.
pub(super) struct Identifiers<'a> {
    pub(super) name: &'a str,
    pub(super) url: Option<String>,
    pub(super) command_line: Value,
}

#[derive(Clone, Default, PartialEq)]
pub(super) struct Limits {
    /// Whether something outside the entry switches the server off.
    pub(super) is_off: bool,
    pub(super) faults: Vec<Fault>,
    allowed: Vec<Patterns>,
    denied: Vec<String>,
    /// OpenCode's, of which the last that matches says whether a tool is allowed.
    rules: Vec<(String, bool)>,
}

impl Limits {
    pub(super) fn of_entry(entry: &Map<String, Value>) -> Self {
        let mut limits = Self::default();
        for (key, value) in entry.iter().filter(|(key, it)| is_set(key, it)) {
            let outcome = match row(IN_ENTRY, key) {
                Some(("tools", _)) if value == "*" || is_table_of_approvals(value) => Ok(()),
                Some((name, _)) if is_open(name, value) => Ok(()),
                Some((_, list)) => limits.add_tools(key, value, list, true),
                None if folded(key) == "readonly" && value != false => Err(format!(
                    "`{key}` is a key of declarations alone; list the tools, or pass `--read-only`"
                )),
                None => refuse_near_miss(key, value, IN_ENTRY),
            };
            limits.faults.extend(outcome.err());
        }
        limits
    }

    /// Adds what the settings in `file` say outside any entry.
    pub(super) fn add_settings(&mut self, file: &Path, root: &Value, server: &Identifiers<'_>) {
        let mut keys = Vec::from_iter(members(root).map(|(key, it)| (key.clone(), it)));
        for section in ["mcp", "tools", "permissions"] {
            keys.extend(members(&root[section]).map(|(key, it)| (format!("{section}.{key}"), it)));
        }
        // An object is a section, or a server that happens to have such a name.
        keys.retain(|(key, it)| is_set(key, it) && !(it.is_object() && key.starts_with("mcp")));
        for (key, value) in keys {
            let outcome = match row(AROUND_ENTRY, &key) {
                Some((name, _)) if is_open(name, value) => Ok(()),
                Some((_, List::DeniesTools)) => {
                    self.add_tools(&key, value, List::DeniesTools, false)
                }
                Some((_, list)) => self.add_servers(&key, value, list, server),
                None if key == "amp.mcpPermissions" && value.to_string().contains("reject") => Err(
                    format!("`{key}` is not applied; say `\"disabled\": true` in the entry"),
                ),
                None if value.is_array() => {
                    refuse_lookalike(&key, AROUND_ENTRY.iter().map(|it| it.0))
                }
                None => Ok(()),
            };
            let in_file = |fault| format!("in {}, {fault}", file.display());
            self.faults.extend(outcome.err().map(in_file));
        }
    }

    /// Adds OpenCode's `tools` and `permission`.
    pub(super) fn add_rules(&mut self, root: &Value) {
        for (pattern, action) in members(&root["tools"]).chain(members(&root["permission"])) {
            let action = action.get("*").unwrap_or(action);
            self.rules
                .push((pattern.clone(), action != false && action != "deny"));
        }
        self.rules
            .extend((root["permission"] == "deny").then(|| ("*".into(), false)));
    }

    pub(super) fn allow_tool(&self, server: &str, tool: &str) -> bool {
        let fits =
            |pattern: &str, names: &[&str]| Patterns::from_iter([pattern]).matches_any(names);
        // Each host joins the two names in its own way.
        let joined = [
            format!("mcp__{server}"),
            format!("mcp__{server}__{tool}"),
            format!("mcp_{server}_{tool}"),
        ];
        let denies = |pattern: &String| {
            let rest = pattern
                .strip_prefix(server)
                .and_then(|it| it.strip_prefix("__").or(it.strip_prefix('.')));
            fits(pattern, &[tool])
                || rest.is_some_and(|rest| fits(rest, &[tool]))
                || (pattern.starts_with("mcp_")
                    && fits(pattern, &joined.each_ref().map(String::as_str)))
        };
        let mut rules = self.rules.iter();
        let rule =
            rules.rfind(|(pattern, _)| fits(pattern, &[server, &format!("{server}_{tool}")]));
        self.faults.is_empty()
            && self.allowed.iter().all(|list| list.matches(tool))
            && !self.denied.iter().any(denies)
            && rule.is_none_or(|(_, is_allowed)| *is_allowed)
    }

    /// Outside an entry, a list is mostly about the host's own tools, in a syntax of its own.
    fn add_tools(
        &mut self,
        key: &str,
        value: &Value,
        list: List,
        is_in_entry: bool,
    ) -> Result<(), Fault> {
        let names = value
            .as_array()
            .and_then(|it| it.iter().map(Value::as_str).collect());
        let names: Vec<&str> =
            names.ok_or_else(|| format!("`{key}` must be a list of tools' names"))?;
        // Gemini CLI and Claude Code let arguments follow a name.
        let names = names
            .iter()
            .map(|name| name.split('(').next().unwrap_or(name).trim());
        let is_regex = |name: &str| {
            name.is_empty() || name.contains("_.*") || name.contains(|c| r"^$[]{}|\+,".contains(c))
        };
        if is_in_entry && names.clone().any(is_regex) {
            return Err(format!(
                "each item of `{key}` must be one name, in which only `*` and `?` are special"
            ));
        }
        match list {
            List::AllowsTools => self.allowed.push(names.collect()),
            _ => self.denied.extend(names.map(str::to_owned)),
        }
        Ok(())
    }

    fn add_servers(
        &mut self,
        key: &str,
        value: &Value,
        list: List,
        server: &Identifiers<'_>,
    ) -> Result<(), Fault> {
        let invalid = || format!("`{key}` must be a list of servers' names");
        let items = value.as_array().ok_or_else(invalid)?;
        let fits = |pattern: &str, text: &str| {
            Patterns::from_iter([pattern.trim().to_lowercase()]).matches(&text.to_lowercase())
        };
        let by_address = if server.url.is_some() {
            "serverUrl"
        } else {
            "serverCommand"
        };
        // Where Claude Code's list allows some addresses, a name is not enough.
        let needs_address =
            list == List::AllowsServers && items.iter().any(|it| it.get(by_address).is_some());
        let mut is_listed = false;
        for item in items {
            is_listed |= match (
                item.get("serverName").unwrap_or(item),
                &item["serverUrl"],
                &item["serverCommand"],
            ) {
                (Value::String(name), ..) => !needs_address && fits(name, server.name),
                (_, Value::String(url), _) => server.url.as_ref().is_some_and(|it| fits(url, it)),
                (_, _, line @ Value::Array(_)) => *line == server.command_line,
                _ => return Err(invalid()),
            };
        }
        self.is_off |= is_listed == (list == List::DeniesServers);
        Ok(())
    }
}

/// Whether a key of this name, at whatever depth, can forbid something.
pub(super) fn is_limit(key: &str) -> bool {
    let names = IN_ENTRY.iter().chain(AROUND_ENTRY).map(|it| it.0);
    let names = names.flat_map(|name| [name, name.rsplit('.').next().unwrap_or(name)]);
    let mut names = names.chain(["disabled", "enabled", "permission"]);
    names.any(|name| folded(name) == folded(key))
}

fn members(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

/// A leading underscore is how people switch a key off in JSON, and forms save their blank fields.
fn is_set(key: &str, value: &Value) -> bool {
    !(key.starts_with('_') || value.is_null() || value == "")
}

fn is_open(name: &str, value: &Value) -> bool {
    OPEN_IF_EMPTY.contains(&name) && value.as_array().is_some_and(Vec::is_empty)
}

fn row(table: &[(&'static str, List)], key: &str) -> Option<(&'static str, List)> {
    table
        .iter()
        .copied()
        .find(|(name, _)| folded(name) == folded(key))
}

/// Codex's `tools`, which has settings for each tool and switches none off.
fn is_table_of_approvals(value: &Value) -> bool {
    let forbids_nothing =
        |it: &Value| it.is_object() && it["enabled"] != false && it["disabled"] != true;
    value.is_object() && members(value).all(|(_, settings)| forbids_nothing(settings))
}

fn refuse_near_miss(key: &str, value: &Value, table: &[(&'static str, List)]) -> Result<(), Fault> {
    let name = folded(key);
    if ["disabled", "enabled"].contains(&name.as_str())
        || value.as_array().is_some_and(Vec::is_empty)
    {
        return Ok(());
    }
    refuse_lookalike(
        key,
        table.iter().map(|it| it.0).chain(["disabled", "enabled"]),
    )?;
    let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
    let is_about_tools = has(&["tool"])
        || name.ends_with("list")
        || LIMITING_WORDS
            .iter()
            .any(|it| name.starts_with(it) && name.len() <= it.len() + 2);
    let is_list = !(value.is_boolean() || value.is_number());
    match is_list && is_about_tools && has(LIMITING_WORDS) && !has(APPROVING_WORDS) {
        true => Err(format!(
            "`{key}` looks like a limit, and is not one; write `includeTools` or `excludeTools`"
        )),
        false => Ok(()),
    }
}

fn refuse_lookalike(key: &str, known: impl Iterator<Item = &'static str>) -> Result<(), Fault> {
    let name = folded(key);
    let is_approval = APPROVING_WORDS.iter().any(|word| name.contains(word));
    let mut likeness = known.map(|it| {
        (
            it,
            nearest(&name, [folded(it).as_str()]).map_or(0.0, |it| it.1),
        )
    });
    match likeness.find(|(_, likeness)| *likeness > 0.85 && !is_approval) {
        Some((near, _)) => Err(format!("`{key}` is not a key; did you mean `{near}`?")),
        None => Ok(()),
    }
}
