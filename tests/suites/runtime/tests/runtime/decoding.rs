//! Numbers and odd blocks, which serde_json's optional features are known to upset.
//!
//! The feature `serde-json-extras` turns those on, and nothing here may change.

use mcp_bindgen::{ErrorKind, json};
use test_servers::Act;

use crate::support::*;

#[test]
fn the_extras_are_on_when_asked_for() {
    let text = r#"{"b":1.50,"a":2}"#;
    let kept = serde_json::from_str::<serde_json::Value>(text)
        .unwrap()
        .to_string();
    assert!(kept == text || !cfg!(feature = "serde-json-extras"));
}

#[tokio::test]
async fn numbers_decode_the_same_from_structured_content_and_from_text() {
    let output = r#"{"samples":[1,2.5,1e2],"ratio":0.1,"either":0.25,"count":3.0,"unknown":1.5}"#;
    let blocks = r#"[
        {"type":"text","text":"see above","annotations":{"priority":0.5,"audience":["operator"]}},
        {"type":"hologram","depth":0.75},
        {"type":"text"}
    ]"#
    .replace('\n', "");
    let results = [
        Act::Raw(format!(
            r#"{{"content":{blocks},"structuredContent":{output}}}"#
        )),
        Act::text(output),
    ];
    each(&pairs(ALL, &results), async |(setup, result)| {
        let rig = setup.start(spec().on("measure", [result]));
        let output = rig.client().measure().call().await.unwrap();
        assert_eq!((output.count, output.ratio), (3, 0.1));
        assert_eq!(output.samples.as_deref(), Some(&[1.0, 2.5, 100.0][..]));
        assert_eq!(json!(output.either).as_f64(), Some(0.25));
    })
    .await;
}

#[tokio::test]
async fn numbers_cross_the_wire_exactly() {
    each(ALL, async |setup| {
        let rig = setup.start(spec());
        let output = rig
            .client()
            .measure()
            .count(i64::MAX)
            .ratio(7.0)
            .call()
            .await
            .unwrap();
        assert_eq!((output.count, output.ratio), (i64::MAX, 7.0));
        let call = &rig.calls("measure")[0];
        let sent = ["count", "ratio"].map(|name| call.arguments()[name].to_string());
        assert_eq!(sent, ["9223372036854775807", "7"]);
    })
    .await;
}

#[tokio::test]
async fn a_fraction_is_no_integer_and_a_number_no_object() {
    let outputs = [
        (json!({"count": 2.5, "ratio": 1}), "count"),
        (json!(1.5), "measure"),
    ];
    each(&pairs(ALL, &outputs), async |(setup, (output, place))| {
        let rig = setup.start(spec().on("measure", [Act::structured(output.clone())]));
        let error = fails(
            rig.client().measure().call().await,
            ErrorKind::Decode,
            &[place],
        );
        assert_eq!(error.reply().unwrap().structured(), Some(&output));
        assert_eq!(rig.runs("measure"), 1);
    })
    .await;
}

#[tokio::test]
async fn fractions_survive_in_replies_and_errors() {
    #[derive(serde::Deserialize)]
    struct Own {
        ratio: f32,
    }
    each(ALL, async |setup| {
        let result = json!({"content": [{"type": "hologram", "depth": 0.75}], "structuredContent": {"ratio": 0.5}});
        let error = json!({"code": -32603, "message": "too hot", "data": {"celsius": 99.5}});
        let rig = setup.start(spec().on("echo", [Act::result(result)]).on("write", [Act::Error(error)]));
        let client = rig.client();
        let reply = client.echo().call().await.unwrap();
        assert_eq!((reply.content().len(), reply.json::<Own>().unwrap().ratio), (1, 0.5));
        assert_eq!(client.echo().call().decode::<Own>().await.unwrap().ratio, 0.5);
        let error = fails(client.write().call().await, ErrorKind::Protocol, &["too hot"]);
        assert_eq!(error.data(), Some(&json!({"celsius": 99.5})));
    })
    .await;
}
