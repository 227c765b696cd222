//! What other hosts' settings forbid.

use mcp_bindgen::{ConfigFile, ConfiguredServer, Value, json};

use crate::support::{Project, assert_says};

/// The server `db` with these keys, in a file that also has the keys of `around`.
fn db(file: &str, mut entry: Value, mut around: Value) -> ConfiguredServer {
    (entry["command"], entry["args"]) = (json!("db-server"), json!(["-v"]));
    around["mcpServers"] = json!({ "db": entry });
    let project = Project::new();
    let file = ConfigFile::read(project.write(file, around.to_string()));
    file.unwrap().servers()[0].clone()
}

fn allowed(server: &ConfiguredServer) -> String {
    let tools = ["get", "drop_one", "drop_all"].into_iter();
    Vec::from_iter(tools.filter(|tool| server.allows_tool(tool))).join(" ")
}

const ALL: &str = "get drop_one drop_all";

#[test]
fn each_hosts_lists_of_tools_are_applied() {
    for (entry, expected) in [
        (json!({ "allowedTools": ["get"] }), "get"),
        (json!({ "allowedTools": [] }), ""),
        (json!({ "available_tools": ["get"] }), "get"),
        (json!({ "available_tools": [] }), ALL),
        (
            json!({ "includeTools": ["get(id)", "*_one"] }),
            "get drop_one",
        ),
        (json!({ "tools": "*" }), ALL),
        (
            json!({ "tools": { "get": { "approval_mode": "approve" } } }),
            ALL,
        ),
        (json!({ "disabledTools": ["d*"] }), "get"),
        (
            json!({ "blockedTools": ["db.get", "mcp__db__drop_?ne"] }),
            "drop_all",
        ),
        (
            json!({ "excludeTools": ["get"], "blockedTools": ["drop_all"] }),
            "drop_one",
        ),
        (
            json!({ "enabled_tools": ["get", "drop_one"], "tools": ["drop_*"] }),
            "drop_one",
        ),
        (
            json!({ "alwaysAllow": ["get"], "autoApproveTools": ["get"], "toolsets": ["a"], "roots": ["."] }),
            ALL,
        ),
        (
            json!({ "_excludeTools": ["get"], "disabledTools": "", "tool_timeout_sec": 5 }),
            ALL,
        ),
    ] {
        let server = db("a.json", entry.clone(), json!({}));
        server.check_limits().unwrap();
        assert_eq!(allowed(&server), expected, "{entry}");
    }
    for (file, around, expected) in [
        ("a.json", json!({ "excludeTools": ["db__drop_*"] }), "get"),
        (
            "a.json",
            json!({ "tools": { "exclude": ["mcp_db_get"], "db": false } }),
            "drop_one drop_all",
        ),
        (
            "a.json",
            json!({ "amp.tools.disable": ["drop_all", "builtin:*"] }),
            "get drop_one",
        ),
        (
            "a.json",
            json!({ "permissions": { "deny": ["Bash(rm *)", "mcp__db2"] } }),
            ALL,
        ),
        (
            "a.json",
            json!({ "permissions": { "deny": ["mcp__db"] } }),
            "",
        ),
        (
            "opencode.json",
            json!({ "tools": { "db*": false, "db_get": true } }),
            "get",
        ),
        (
            "opencode.json",
            json!({ "permission": { "*": "ask", "db_drop_*": "deny" } }),
            "get",
        ),
    ] {
        let server = db(file, json!({}), around.clone());
        server.check_limits().unwrap();
        assert_eq!(allowed(&server), expected, "{around}");
    }
}

#[test]
fn a_limit_that_cannot_be_applied_is_named_and_allows_nothing() {
    let in_entry = [
        (
            json!({ "disabledTools": "drop_all" }),
            "`disabledTools` must be a list",
        ),
        (
            json!({ "includeTools": [1] }),
            "`includeTools` must be a list",
        ),
        (
            json!({ "tools": { "exclude": ["drop_all"] } }),
            "`tools` must be a list",
        ),
        (json!({ "excludeTools": ["^drop_.*"] }), "only `*` and `?`"),
        (
            json!({ "excludeTools": ["drop_one, drop_all"] }),
            "must be one name",
        ),
        (
            json!({ "excludeTols": ["get"] }),
            "`excludeTols` is not a key; did you mean `excludeTools`?",
        ),
        (
            json!({ "readOnly": true }),
            "`readOnly` is a key of declarations",
        ),
        (json!({ "disable": true }), "did you mean `disabled`?"),
        (
            json!({ "denyTools": ["get"] }),
            "`denyTools` looks like a limit",
        ),
        (
            json!({ "blocklist": ["get"] }),
            "`blocklist` looks like a limit",
        ),
    ];
    let around = [
        (
            json!({ "mcp": { "excluded": "db" } }),
            "`mcp.excluded` must be a list",
        ),
        (
            json!({ "mcp": { "exclude": ["db"] } }),
            "did you mean `mcp.excluded`?",
        ),
        (
            json!({ "deniedMcpServers": [{ "name": "db" }] }),
            "`deniedMcpServers` must be",
        ),
    ];
    let in_entry = in_entry.map(|(entry, said)| (db("a.json", entry, json!({})), said));
    let around = around.map(|(around, said)| (db("a.json", json!({}), around), said));
    for (server, said) in in_entry.into_iter().chain(around) {
        assert_says(server.check_limits().expect_err(said), said);
        assert_eq!(allowed(&server), "", "{said}");
    }
}

#[test]
fn a_repeated_key_drops_no_limit() {
    let (open, limited) = (r#""command": "db""#, r#""excludeTools": ["drop_*"]"#);
    let in_entry = |keys: &str| format!(r#"{{ "mcpServers": {{ "db": {{ {open}, {keys} }} }} }}"#);
    let project = Project::new();
    let read = |text: &str| {
        ConfigFile::read(project.write("a.json", text))
            .unwrap()
            .servers()[0]
            .clone()
    };
    for (text, said) in [
        (
            in_entry(&format!(r#"{limited}, "excludeTools": []"#)),
            "a.json:1: `excludeTools`",
        ),
        (
            in_entry(r#""disabled": true, "disabled": false"#),
            "`disabled`",
        ),
        (
            format!(
                r#"{{ "mcpServers": {{ "db": {{ {open}, {limited} }}, "db": {{ {open} }} }} }}"#
            ),
            "`excludeTools`",
        ),
        (
            format!(
                r#"{{ "mcp": {{ "excluded": ["db"] }}, "mcp": {{}}, "mcpServers": {{ "db": {{ {open} }} }} }}"#
            ),
            "`excluded`",
        ),
    ] {
        let server = read(&text);
        assert_says(server.check_limits().expect_err(&text), said);
        assert_eq!(allowed(&server), "", "{text}");
    }
    let harmless = in_entry(&format!(
        r#""//": "one", "//": "two", {limited}, {limited}"#
    ));
    assert_eq!(allowed(&read(&harmless)), "get");
}

#[test]
fn a_server_is_switched_off_outside_its_entry() {
    let line = json!({ "serverCommand": ["db-server", "-v"] });
    for (around, is_enabled) in [
        (json!({ "mcp": { "excluded": ["DB"] } }), false),
        (
            json!({ "mcp": { "excluded": ["other"], "allowed": [] } }),
            true,
        ),
        (json!({ "mcp": { "allowed": ["other"] } }), false),
        (json!({ "mcp": { "allowed": ["db"] } }), true),
        (json!({ "excludeMCPServers": ["db"] }), false),
        (json!({ "disabledMcpjsonServers": ["db"] }), false),
        (json!({ "enabledMcpjsonServers": ["other"] }), true),
        (json!({ "deniedMcpServers": [line] }), false),
        (json!({ "allowedMcpServers": [] }), false),
        (
            json!({ "allowedMcpServers": [{ "serverName": "db" }] }),
            true,
        ),
        (
            json!({ "allowedMcpServers": [{ "serverName": "db" }, { "serverCommand": ["x"] }] }),
            false,
        ),
        (
            json!({ "projects": { ".": { "disabledMcpServers": ["db"] } } }),
            false,
        ),
        (
            json!({ "projects": { "src": { "disabledMcpServers": ["db"] } } }),
            true,
        ),
    ] {
        let server = db("a.json", json!({}), around.clone());
        server.check_limits().unwrap();
        assert_eq!(server.is_enabled(), is_enabled, "{around}");
    }
}
