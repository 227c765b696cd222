//! The mock, as a user's test would use it.

use mcp_bindgen::mock::Mock;
use mcp_bindgen::{Connection, ErrorKind, Reply, Value, json, mcp_server};
use test_bindings::cases::{result_wrapper, schema_nested_inputs, schema_odd_shapes};

mcp_server!(
    "tracker",
    manifest = "../../../examples/quickstart/mcp/tracker.json"
);

use tracker::Client;
use tracker::get_issue::{Output, Priority, State};

fn issue(id: i64) -> Output {
    let issue = Output::builder().id(id).labels([]).priority(Priority::High);
    issue.state(State::Open).title("Leak").build()
}

#[test]
fn a_stub_gives_a_typed_output_and_the_call_is_recorded() {
    let mock = Mock::<Client>::new();
    mock.on(Client::get_issue).returns(issue(7));
    mock.on(Client::summary)
        .returns(Reply::from_text("all quiet"));
    let client = mock.client();

    let call = client.get_issue().id(7).call().intent("triage");
    assert_eq!(call.blocking().unwrap(), issue(7));
    assert_eq!(
        client.summary().call().blocking().unwrap().text(),
        "all quiet"
    );

    let calls = mock.calls();
    assert_eq!(
        calls.iter().map(|it| it.tool()).collect::<Vec<_>>(),
        ["get_issue", "summary"]
    );
    assert_eq!(calls[0].arguments(), &json!({ "id": 7 }));
    assert_eq!(calls[0].meta()["intent"], "triage");
    assert_eq!(mock.calls_to(Client::summary), calls[1..]);
}

#[test]
fn a_closure_answers_from_the_arguments_and_a_later_stub_replaces_it() {
    let mock = Mock::<Client>::new();
    mock.on(Client::get_issue)
        .answers(|arguments| match arguments["id"].as_i64() {
            Some(id @ 1..) => Ok(issue(id)),
            _ => Err("no such issue".into()),
        });
    let get = |id| mock.client().get_issue().id(id).call().blocking();
    assert_eq!(get(3).unwrap().id, 3);
    let error = get(0).unwrap_err();
    assert_eq!(
        (error.kind(), error.message()),
        (ErrorKind::Tool, "no such issue")
    );

    mock.on(Client::get_issue).fails("down");
    assert_eq!(get(3).unwrap_err().message(), "down");
    mock.on(Client::get_issue)
        .replies(Reply::from_text("prose"));
    assert_eq!(get(3).unwrap_err().kind(), ErrorKind::Decode);
}

#[test]
#[should_panic(expected = "the stub's own assertion")]
fn a_panic_in_a_closure_reaches_the_test() {
    let mock = Mock::<Client>::new();
    mock.on(Client::summary)
        .answers(|_| panic!("the stub's own assertion"));
    drop(mock.client().summary().call().blocking());
}

#[test]
fn an_unstubbed_tool_fails_by_name() {
    let error = Mock::<Client>::new()
        .client()
        .summary()
        .call()
        .blocking()
        .unwrap_err();
    assert_eq!(
        (error.kind(), error.server()),
        (ErrorKind::Protocol, "tracker")
    );
    assert!(
        error.message().contains(r#"no stub for "summary""#),
        "{error}"
    );
}

#[test]
fn arguments_are_validated_against_the_manifest() {
    let mock = Mock::<Client>::new();
    mock.on(Client::list_issues).fails("not reached");
    let error = mock
        .client()
        .list_issues()
        .limit(-1)
        .call()
        .blocking()
        .unwrap_err();
    assert_eq!(
        (error.kind(), error.code()),
        (ErrorKind::Protocol, Some(-32602))
    );
    assert!(error.message().contains("`/limit`"), "{error}");
    let error = mock
        .client()
        .get_issue()
        .with_json(json!({}))
        .call()
        .blocking()
        .unwrap_err();
    assert!(error.message().contains(r#""id" is a required"#), "{error}");
}

#[test]
fn a_sloppy_schema_still_validates() {
    let mock = Mock::<schema_odd_shapes::Client>::new();
    mock.on_tool("list_stations")
        .returns(Reply::from_text("ok"));
    let list = |region: Value| {
        mock.client()
            .list_stations()
            .with_extra("region", region)
            .call()
    };
    assert!(list(json!("coast")).blocking().is_ok());
    assert!(list(json!(1)).blocking().is_err());

    let mock = Mock::<schema_nested_inputs::Client>::new();
    mock.on_tool("edit").returns(Reply::from_text("ok"));
    assert!(mock.client().edit().null_old().call().blocking().is_ok());
    assert!(
        mock.client()
            .edit()
            .with_extra("old", 1)
            .call()
            .blocking()
            .is_err()
    );
}

#[test]
fn a_schema_with_a_remote_reference_is_validated_in_its_other_parts() {
    use test_bindings::cases::schema_local_pointers::{Client, route::From};
    let mock = Mock::<Client>::new();
    mock.on(Client::route).fails("reached");
    let route = mock
        .client()
        .route()
        .from(From::builder().city("a").build())
        .to(From::builder().city("b").build());
    assert_eq!(
        route.clone().call().blocking().unwrap_err().message(),
        "reached"
    );
    let error = route.with_extra("from", 1).call().blocking().unwrap_err();
    assert!(error.message().contains("`/from`"), "{error}");
}

#[test]
fn a_wrapped_result_is_wrapped_on_the_wire() {
    let mock = Mock::<result_wrapper::Client>::new();
    mock.on(result_wrapper::Client::get_motto)
        .returns("Read".into());
    let motto = mock.client().get_motto();
    assert_eq!(motto.clone().call().blocking().unwrap(), "Read");
    let reply = motto.call().raw().blocking().unwrap();
    assert_eq!(reply.structured(), Some(&json!({ "result": "Read" })));
}

#[test]
fn the_free_functions_can_be_pointed_at_a_mock_once() {
    let mock = Mock::<Client>::new();
    mock.on(Client::get_issue).returns(issue(1));
    Client::set_shared(mock.client()).unwrap();
    assert_eq!(
        tracker::get_issue().id(1).call().blocking().unwrap(),
        issue(1)
    );
    assert_eq!(
        Client::set_shared(mock.server()).unwrap_err().kind(),
        ErrorKind::Config
    );
}

#[test]
fn it_lists_the_manifest_and_reopens_after_a_close() {
    let connection = Connection::new(Mock::<Client>::new().server());
    for _ in 0..2 {
        assert_eq!(pollster::block_on(connection.tools()).unwrap().len(), 5);
        pollster::block_on(connection.close());
    }
}
