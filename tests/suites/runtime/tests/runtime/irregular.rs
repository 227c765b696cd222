//! Results that depart from the protocol: with no `content`, or with its keys in snake case.

use mcp_bindgen::{Content, ErrorKind, Value, json};
use test_servers::Act;

use crate::support::*;

#[tokio::test]
async fn a_result_with_no_content_keeps_what_it_has() {
    let full = json!({"reason": "full", "mime_type": "a"});
    let blocks = json!([{"type": "text", "text": "full"}]);
    let own = json!({"Content": [{"Type": "page"}]});
    for (result, text, structured) in [
        (full.clone(), full.to_string(), Some(&full)),
        (
            json!({"content": [], "reason": "full", "mime_type": "a", "_meta": {}}),
            full.to_string(),
            Some(&full),
        ),
        (json!({"toolResult": full}), full.to_string(), Some(&full)),
        (
            json!({"content": [], "toolResult": "full"}),
            "full".into(),
            None,
        ),
        (
            json!({"toolResult": {"content": blocks}}),
            "full".into(),
            None,
        ),
        (json!({"content": "full"}), "full".into(), None),
        (
            json!({"Content": [{"Type": "text", "Text": "full"}]}),
            "full".into(),
            None,
        ),
        (own.clone(), own.to_string(), Some(&own)),
        (
            json!({"content": [], "isError": false}),
            String::new(),
            None,
        ),
    ] {
        let rig = STDIO[0].start(spec().on("echo", [Act::Raw(result.to_string())]));
        let reply = rig.connection().call("echo", ()).await.unwrap();
        assert_eq!(
            (reply.text(), reply.structured()),
            (text, structured),
            "{result}"
        );
    }
}

#[tokio::test]
async fn a_failure_is_one_however_it_is_flagged() {
    let blocks = json!([{"type": "text", "text": "full"}]);
    for result in [
        json!({"content": blocks, "is_error": true}),
        json!({"content": blocks, "is_error": true, "isError": false}),
        json!({"content": blocks, "is_error": false, "isError": true}),
        json!({"toolResult": {"content": blocks, "isError": true}}),
        json!({"toolResult": "full", "is_error": true}),
        json!({"content": "full", "isError": true}),
        json!({"Content": [{"Type": "text", "Text": "full"}], "IsError": true}),
    ] {
        let rig = STDIO[0].start(spec().on("echo", [Act::Raw(result.to_string())]));
        let error = rig.connection().call("echo", ()).await.unwrap_err();
        assert_eq!(
            (error.kind(), error.message()),
            (ErrorKind::Tool, "full"),
            "{result}"
        );
        assert!(
            error
                .reply()
                .unwrap()
                .as_json()
                .contains(r#""isError":true"#)
        );
    }
}

#[tokio::test]
async fn an_odd_flag_block_or_result_is_not_passed_over() {
    let content = json!([{"text": "full"}, {"type": "json", "json": [1]}]);
    let odd = [json!("True"), json!(1), json!("false")];
    let odd = odd.map(|flag| json!({"content": content, "isError": flag}).to_string());
    let acts = odd.into_iter().chain([r#""full""#.into()]).map(Act::Raw);
    let rig = STDIO[0].start(spec().on("echo", acts));
    let connection = rig.connection();
    let call = || connection.call("echo", ());
    for _ in 0..2 {
        let error = call().await.unwrap_err();
        assert_eq!((error.kind(), error.message()), (ErrorKind::Tool, "full"));
    }
    let shown = call().await.unwrap().to_string();
    assert_eq!(shown, format!("full\n{}", content[1]));
    assert!(
        call()
            .await
            .unwrap_err()
            .message()
            .contains("expected an object")
    );
}

#[tokio::test]
async fn keys_in_snake_case_are_read_and_a_server_s_own_data_keeps_its_spelling() {
    let data = json!({"is_error": true, "content": {"mime_type": "a"}});
    let image = json!({"type": "image", "data": "AA==", "mime_type": "image/png"});
    let result = json!({"content": [image], "structured_content": data});
    let schema = json!({"type": "object", "properties": {"next_cursor": {"type": "string"}}});
    let tool =
        json!({"name": "echo", "input_schema": schema, "annotations": {"read_only_hint": true}});
    each(ALL, async |setup| {
        let server = spec().tools([tool.clone()]);
        let rig = setup.start(server.on("echo", [Act::Raw(result.to_string())]));
        let connection = rig.connection();
        let reply = connection.call("echo", ()).await.unwrap();
        assert_eq!(reply.decode::<Value>().unwrap(), data);
        assert!(matches!(reply.content(), [Content::Image { mime_type, .. }] if mime_type == "image/png"));
        let tools = connection.tools().await.unwrap();
        assert_eq!((tools[0].input_schema(), tools[0].read_only_hint()), (Some(&schema), Some(true)));
    })
    .await;
}
