//! Each call of `cases/`, through the typed setters to a server on loopback.

use mcp_bindgen::{Connection, Server, Value};
use test_bindings::{Bound, cases};
use test_servers::{Act, Spec, TestServer};

#[test]
fn every_case_sends_and_decodes_what_it_says() {
    assert!(cases::ALL.len() >= 30);
    cases::ALL.iter().for_each(run);
}

fn run(bound: &Bound) {
    let case: Value = serde_json::from_slice(bound.file).unwrap();
    let (tools, calls) = (
        case["tools"].as_array().unwrap(),
        case["calls"].as_array().unwrap(),
    );
    let mut spec = Spec::new().tools(tools.clone());
    for (tool, _) in bound.drivers {
        let own = calls.iter().filter(|call| call["tool"] == *tool);
        spec = spec.on(tool, own.map(|call| Act::result(call["result"].clone())));
    }
    let server = TestServer::http(spec);
    let connection = Connection::new(Server::http(server.url()));
    for (index, call) in calls.iter().enumerate() {
        let (tool, place) = (
            call["tool"].as_str().unwrap(),
            format!("{} #{index}", bound.name),
        );
        let outcome = bound.driver(tool)(&connection, call["arguments"].as_object().unwrap());
        // `Value` tells 7 from 7.0.
        let sent = server.received("tools/call");
        assert_eq!(sent.len(), index + 1, "{place}: {outcome:?}");
        assert_eq!(sent[index].tool(), Some(tool), "{place}");
        assert_eq!(sent[index].arguments(), &call["arguments"], "{place}");
        match (outcome, &call["expect"]) {
            (Ok(reply), Value::Null) => {
                assert_eq!(reply["content"], call["result"]["content"], "{place}");
            }
            (Ok(output), expect) => assert_eq!(Some(&output), expect.get("ok"), "{place}"),
            (Err(error), expect) => {
                let kind = serde_json::to_value(error.kind()).unwrap();
                assert_eq!(kind, expect["error"], "{place}: {error}");
            }
        }
    }
}
