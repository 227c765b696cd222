//! What `learn` proposes for text, pasted back unchanged.

use serde_json::{Value, json};
use test_servers::{Act, Spec, TestServer};

use crate::learning::{offline, recorded, text};
use crate::project::{Project, http_declaration, tool};

fn recording() -> String {
    let order = |item: &str, reply: &str| recorded("order", json!({ "item": item }), text(reply));
    let plain = |tool, reply| recorded(tool, json!({}), text(reply));
    [
        order("green tea", "Ordered green tea, total 2.5 EUR"),
        order("007", "Ordered 007, total 12 EUR"),
        order("rye", "Error: out of stock"),
        plain(
            "list_orders",
            "Found 2 orders:\nId: 1\nItem: tea\n\nId: 2\nItem: rye",
        ),
        plain("list_orders", "No orders found"),
        plain("stock", r#"{"left": 1}"#),
        plain("stock", r#"{"left": 2}"#),
        plain("stock", r#"{"error": "closed"}"#),
        plain("read_note", "Dear all,\nthe shop is closed."),
    ]
    .concat()
}

const TOOLS: [&str; 4] = ["order", "list_orders", "stock", "read_note"];

#[test]
fn proposals_read_later_replies_whether_pasted_into_a_declaration_or_a_config_file() {
    let spec = Spec::new()
        .tools(TOOLS.map(|name| tool(name, &[])))
        .on("order", [Act::text("Ordered 42, total 3 EUR")])
        .on(
            "list_orders",
            [Act::text("Found 1 order:\nId: 9\nItem: oat")],
        )
        .on("stock", [Act::text(r#"{"error": "gone"}"#)])
        .on("read_note", [Act::text("Error: in my last note")]);
    let server = TestServer::http(spec);
    let project = Project::synced(&server, "");
    project.write("s.jsonl", recording());
    let said = project
        .run(&["learn", "s.jsonl", "--proposals", "p.json"])
        .exits(0)
        .says("order: proposed a template for 2 replies")
        .says("learned nothing from 1 likely failure; proposed as `fails`")
        .says("stock: learned from 2 samples: { left: integer }")
        .says("no template: its text may be a user's own")
        .stdout;
    let reads_them = || {
        let call = |tool| project.run(&["call", "s", tool, "--json"]);
        assert_eq!(call("order").json(), json!({ "item": "42", "total": 3 }));
        assert_eq!(
            call("list_orders").json(),
            json!([{ "id": 9, "item": "oat" }])
        );
        call("stock").exits(1);
        call("read_note").exits(0);
        let again = project.run(&["learn", "s.jsonl"]).exits(0);
        again.says("its template reads 2 of 2").never_says("paste");
    };

    let keys = said
        .split_once("paste")
        .unwrap()
        .1
        .split_once('\n')
        .unwrap()
        .1;
    project.write("src/lib.rs", http_declaration("s", &server, keys));
    reads_them();

    let mut config = project.json("p.json");
    config["s"]["url"] = server.url().into();
    project.write(".mcp.json", json!({ "mcpServers": config }).to_string());
    project.write("src/lib.rs", r#"mcp_server!("s");"#);
    reads_them();
}

#[test]
fn a_template_reads_every_reply_however_late_an_odd_one_comes() {
    let project = offline([tool("save", &[])]);
    let line = |reply: String| recorded("save", json!({}), text(reply));
    let lines = String::from_iter((0..200).map(|n| line(format!("Saved as item {n}"))));
    project.write("s.jsonl", lines + &line("Saved as item 007".into()));
    project
        .run(&["learn", "s.jsonl", "--proposals", "p.json"])
        .exits(0);
    let entry: &Value = &project.json("p.json")["s"]["results"]["save"];
    assert_eq!(*entry, json!({ "text": "Saved as item {item}" }));
}

#[test]
fn proposals_never_replace_a_recording() {
    let project = offline(TOOLS.map(|name| tool(name, &[])));
    project.write("s.jsonl", recording());
    let before = project.files();
    let ran = project.run(&["learn", "s.jsonl", "--proposals", "./s.jsonl"]);
    ran.exits(2).says("would overwrite the recording");
    assert_eq!(project.files(), before);
}
