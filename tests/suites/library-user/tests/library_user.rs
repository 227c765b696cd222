//! This crate cannot name `mcp_bindgen`.

use serde_json::json;
use test_servers::{Act, Spec, TestServer};

#[test]
fn a_librarys_bindings_work_for_its_users() {
    let tool = json!({ "name": "create_issue", "inputSchema": { "type": "object" } });
    let created = Act::structured(json!({ "number": 7, "url": "/7" }));
    let server = TestServer::http(Spec::new().tools([tool]).on("create_issue", [created]));
    let client = tracker_library::connect(&server.url());
    let issue = client.create_issue().repo("a").title("b").labels(["bug"]);
    assert_eq!(issue.call().blocking().unwrap().number, 7);
    assert_eq!(
        server.calls("create_issue")[0].params()["arguments"],
        json!({ "repo": "a", "title": "b", "labels": ["bug"] })
    );
}
