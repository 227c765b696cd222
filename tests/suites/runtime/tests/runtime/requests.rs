//! Resources, prompts, completion and requests of any other method.

use mcp_bindgen::{CompletionTarget, ErrorKind, Value, json};
use test_servers::{Act, eventually};

use crate::support::*;

fn two_pages(key: &str, first: Value, second: Value) -> [Act; 2] {
    [
        Act::result(json!({key: [first], "nextCursor": "more"})),
        Act::result(json!({key: [second]})),
    ]
}

fn contents(part: Value) -> Act {
    Act::result(json!({"contents": [part]}))
}

#[tokio::test]
async fn each_list_is_read_to_its_last_page() {
    each(ALL, async |setup| {
        let resources = two_pages(
            "resources",
            json!({"uri": "x://1"}),
            json!({"uri": "x://2"}),
        );
        let prompts = two_pages("prompts", json!({"name": "a"}), json!({"name": "b"}));
        let template = |uri| json!({"name": "t", "uriTemplate": uri});
        let templates = two_pages(
            "resourceTemplates",
            template("x://{a}"),
            template("y://{b}"),
        );
        let spec = spec()
            .on("resources/list", resources)
            .on("prompts/list", prompts);
        let rig = setup.start(spec.on("resources/templates/list", templates));
        let connection = rig.connection();
        let resources = connection.resources().await.unwrap();
        assert_eq!(
            Vec::from_iter(resources.iter().map(|it| it.uri())),
            ["x://1", "x://2"]
        );
        let prompts = connection.prompts().await.unwrap();
        assert_eq!(
            Vec::from_iter(prompts.iter().map(|it| it.name())),
            ["a", "b"]
        );
        assert_eq!(connection.resource_templates().await.unwrap().len(), 2);
        assert_eq!(rig.received("prompts/list")[1].params()["cursor"], "more");
    })
    .await;
}

#[tokio::test]
async fn a_server_that_has_no_such_list_gives_an_empty_one() {
    each(ALL, async |setup| {
        let rig = setup.start(spec());
        assert!(rig.connection().resources().await.unwrap().is_empty());
        assert!(rig.connection().prompts().await.unwrap().is_empty());
    })
    .await;
}

#[tokio::test]
async fn a_resource_gives_its_text_bytes_and_json() {
    each(ALL, async |setup| {
        let script = [
            contents(json!({"uri": "x://1", "text": "[1, 2]", "mimeType": "application/json"})),
            contents(json!({"uri": "x://2", "blob": "AP8="})),
            Act::error(-32002, "Resource not found"),
        ];
        let rig = setup.start(spec().on("resources/read", script));
        let connection = rig.connection();
        let text = connection.read_resource("x://1").await.unwrap();
        assert_eq!(
            (&*text.text(), text.mime_type()),
            ("[1, 2]", Some("application/json"))
        );
        assert_eq!(text.json::<Vec<u8>>().unwrap(), [1, 2]);
        let blob = connection.read_resource("x://2").await.unwrap();
        assert_eq!(blob.bytes().unwrap(), [0, 255]);
        let missing = fails(
            connection.read_resource("x://3").await,
            ErrorKind::Protocol,
            &["not found"],
        );
        assert_eq!(
            (missing.code(), missing.may_have_run()),
            (Some(-32002), false)
        );
        let request = &rig.received("resources/read")[0];
        assert_eq!(request.params()["uri"], "x://1");
        assert_eq!(
            request.header("mcp-name"),
            MODERN_HTTP.contains(&setup).then_some("x://1")
        );
    })
    .await;
}

#[tokio::test]
async fn a_prompt_sends_its_arguments_as_text() {
    each(ALL, async |setup| {
        let message = json!({"role": "assistant", "content": {"type": "text", "text": "Pay."}});
        let rig =
            setup.start(spec().on("prompts/get", [Act::result(json!({"messages": [message]}))]));
        let arguments = json!({"order": 7, "tone": "kind", "note": null});
        let prompt = rig.connection().prompt("dunning", arguments).await.unwrap();
        assert_eq!(
            (prompt.messages()[0].role(), &*prompt.text()),
            ("assistant", "Pay.")
        );
        let request = &rig.received("prompts/get")[0];
        assert_eq!(request.params()["name"], "dunning");
        assert_eq!(request.arguments(), &json!({"order": "7", "tone": "kind"}));
    })
    .await;
}

#[tokio::test]
async fn completion_names_its_target_and_what_is_chosen() {
    each(ALL, async |setup| {
        let result = json!({"completion": {"values": ["Bonn"], "total": 4, "hasMore": true}});
        let rig = setup.start(spec().on("completion/complete", [Act::result(result)]));
        let target = CompletionTarget::resource("x://{land}/{city}").with_argument("land", "DE");
        let found = rig
            .connection()
            .complete(target, "city", "B")
            .await
            .unwrap();
        assert_eq!(
            (found.values(), found.total(), found.has_more()),
            (&["Bonn".to_owned()][..], Some(4), true)
        );
        let request = &rig.received("completion/complete")[0];
        assert_eq!(
            request.params()["ref"],
            json!({"type": "ref/resource", "uri": "x://{land}/{city}"})
        );
        assert_eq!(
            request.params()["argument"],
            json!({"name": "city", "value": "B"})
        );
        assert_eq!(
            request.params()["context"],
            json!({"arguments": {"land": "DE"}})
        );
    })
    .await;
}

#[tokio::test]
async fn any_method_can_be_sent() {
    each(ALL, async |setup| {
        let rig = setup.start(spec().on("acme/reindex", [Act::result(json!({"queued": 3}))]));
        let connection = rig.connection();
        let params = json!({"full": true, "_meta": {"acme/by": "ada"}});
        let reply = connection.request("acme/reindex", params).await.unwrap();
        assert_eq!(reply.as_json(), r#"{"queued":3}"#);
        let request = &rig.received("acme/reindex")[0];
        assert_eq!(
            (&request.params()["full"], &request.meta()["acme/by"]),
            (&json!(true), &json!("ada"))
        );
        assert_eq!(request.is_modern(), MODERN.contains(&setup));
        fails(
            connection.request("acme/reindex", [1]).await,
            ErrorKind::Config,
            &["object"],
        );
    })
    .await;
}

#[tokio::test]
async fn a_read_is_repeated_and_an_unknown_method_is_not() {
    each(ALL, async |setup| {
        let read = [Act::Exit(1), contents(json!({"text": "again"}))];
        let spec = spec()
            .on("resources/read", read)
            .on("acme/reindex", [Act::Exit(1)]);
        let rig = setup.start(spec);
        let connection = rig.connection();
        assert_eq!(
            connection.read_resource("x://1").await.unwrap().text(),
            "again"
        );
        let outcome = connection.request("acme/reindex", ()).await;
        assert!(fails(outcome, ErrorKind::Transport, &[]).may_have_run());
        assert_eq!(rig.received("acme/reindex").len(), 1);
    })
    .await;
}

#[tokio::test]
async fn a_request_that_times_out_is_cancelled() {
    each(&[STDIO, LEGACY_HTTP].concat(), async |setup| {
        let rig = setup.start(spec().on("prompts/get", [Act::Hang]));
        let connection = rig.connected().await;
        fails(
            connection.prompt("a", ()).timeout(SHORT).await,
            ErrorKind::Timeout,
            &[],
        );
        let cancellations = || rig.received("notifications/cancelled");
        eventually("a cancellation", || !cancellations().is_empty()).await;
        let id = &rig.received("prompts/get")[0].message["id"];
        assert_eq!(&cancellations()[0].params()["requestId"], id);
    })
    .await;
}
