//! Results as servers really send them: JSON in strings, fences and prose, and binary blocks.

use std::collections::BTreeMap;

use mcp_bindgen::{ErrorKind, Reply, Value, json};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use test_servers::Act;

use crate::support::*;

#[derive(Debug, PartialEq, Deserialize)]
struct Score {
    score: i64,
}

#[derive(Debug, PartialEq, Deserialize)]
struct Sparse {
    score: Option<f64>,
}

fn blocks(texts: &[&str]) -> Reply {
    let block = |text| json!({"type": "text", "text": text});
    Reply::from_json(json!({"content": Vec::from_iter(texts.iter().map(block))}))
}

fn structured(content: Value) -> Reply {
    Reply::from_json(json!({"content": [], "structuredContent": content}))
}

fn refusal<T: DeserializeOwned + std::fmt::Debug>(reply: &Reply) -> String {
    let error = reply.json::<T>().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Decode);
    error.to_string()
}

const HOLDERS: [&str; 14] = [
    "```json\n{\"score\": 9}\n```",
    "Here it is:\r\n\r\n```\r\n{\"score\": 9}\r\n```\r\nAnything else?",
    "~~~JSON\n{\"score\": 9}\n~~~",
    "Found it: {\"score\": 9} \r\n(cached)",
    "[INFO] see [1], [docs](x) and {name}\n{\"score\": 9}",
    "Sad :-[ but\n{\"score\": 9}",
    "Pass {} or {\"query\": 1}:\n```json\n{\"score\": 9}\n```",
    r#"{"score": 9, "spread": NaN, "range": [-Infinity, Infinity], "note": "} NaN \" ["}"#,
    r#""{\"score\": 9}""#,
    r#"{"result": "{\"score\": 9}"}"#,
    "\u{feff}{\"score\": 9}",
    "{'score': 9, 'best': None, 'range': (-inf, True)}",
    "```python\n{'score': 9}\n```",
    r#"{"content": "{'score': 9}"}"#,
];

#[test]
fn json_is_found_wherever_a_server_puts_it() {
    for text in HOLDERS {
        for reply in [
            blocks(&[text]),
            blocks(&["A heading", text]),
            structured(json!(text)),
            structured(json!({"result": text})),
            structured(json!({"content": text})),
        ] {
            let found = reply.json::<Score>();
            assert_eq!(found.unwrap(), Score { score: 9 }, "{reply}");
        }
    }
}

#[tokio::test]
async fn a_call_finds_it_too() {
    let results = [
        Act::text(HOLDERS[1]),
        Act::structured(json!({"result": HOLDERS[7]})),
    ];
    each(&pairs(STDIO, &results), async |(setup, result)| {
        let rig = setup.start(spec().on("echo", [result]));
        let found = rig.client().echo().call().decode::<Score>().await;
        assert_eq!(found.unwrap(), Score { score: 9 });
    })
    .await;
}

#[test]
fn a_type_that_would_take_the_wrapper_gets_what_is_in_it() {
    let nine = Sparse { score: Some(9.0) };
    for reply in [
        structured(json!({"result": {"score": 9}})),
        structured(json!({"result": "{\"score\": 9}"})),
        blocks(&[r#"{"result": {"score": 9}}"#]),
    ] {
        assert_eq!(reply.json::<Sparse>().unwrap(), nine);
    }
    for text in ["```json\n[\"a\", \"b\"]\n```", "Files: [\"a\", \"b\"]"] {
        assert_eq!(blocks(&[text]).json::<Vec<String>>().unwrap(), ["a", "b"]);
    }
}

#[test]
fn what_decodes_as_it_stands_is_not_searched() {
    #[derive(Deserialize)]
    struct Wrapper {
        result: String,
    }
    let boxed = structured(json!({"result": "[1]"}));
    assert_eq!(boxed.json::<Value>().unwrap(), json!({"result": "[1]"}));
    assert_eq!(boxed.json::<Wrapper>().unwrap().result, "[1]");
    assert_eq!(boxed.json::<String>().unwrap(), "[1]");
    assert_eq!(boxed.json::<Vec<i64>>().unwrap(), [1]);
    assert_eq!(blocks(&[HOLDERS[0]]).json::<String>().unwrap(), HOLDERS[0]);
    let other = structured(json!({"other": "words"}));
    assert_eq!(other.json::<Sparse>().unwrap(), Sparse { score: None });
}

#[test]
fn nan_is_null_outside_strings() {
    let reply = blocks(&[r#"{"a": NaN, "b": [-Infinity, -1], "NaN": "Infinity"}"#]);
    let expected = json!({"a": null, "b": [null, -1], "NaN": "Infinity"});
    assert_eq!(reply.json::<Value>().unwrap(), expected);
    let items = blocks(&["Two:", r#"{"score": NaN}"#, r#"{"score": 1}"#]).json::<Vec<Sparse>>();
    assert_eq!(
        items.unwrap(),
        [None, Some(1.0)].map(|score| Sparse { score })
    );
}

#[test]
fn nothing_is_guessed() {
    let fence = HOLDERS[0];
    for (text, why) in [
        (
            r#"Before {"score": 1}, after {"score": 2}"#,
            "2 JSON values",
        ),
        (r#"One {"score": 1}, and {"other": 2}"#, "2 JSON values"),
        (&format!("{fence}\n{fence}"), "2 JSON values"),
        (&format!("Was {{\"score\": 1}}\n{fence}"), "2 JSON values"),
        (r#"Top: [{"score": 1}, {"score": "#, "EOF"),
        (r#"{'best': {"score": 1}}"#, "missing field"),
        (r#"{best: {"score": 1}}"#, "not JSON"),
        (r#"Got {"score": "nine"}"#, "`$.score`"),
        ("No score today", "not JSON"),
        (r#"Send {"score": 9} to vote"#, "not JSON"),
    ] {
        let refusal = refusal::<Score>(&blocks(&[text]));
        assert!(refusal.contains(why), "{text}: {refusal}");
    }
    assert!(refusal::<Score>(&blocks(&[fence, fence])).contains("2 text blocks"));
    for text in [
        "- [ ]",
        "use items[0]",
        "see [1](x)",
        "status: [200] OK",
        "Boils at 100 C [1].",
    ] {
        refusal::<Vec<i64>>(&blocks(&[text]));
    }
    refusal::<Vec<Score>>(&blocks(&[fence, "it failed", fence]));
    refusal::<Vec<Score>>(&blocks(&[r#"Error: {"score": 1}"#]));
}

#[test]
fn a_type_that_takes_anything_takes_only_records_from_prose() {
    for text in ["Use [1, 2]", "Tags: []", "See [\"a\"]"] {
        refusal::<Value>(&blocks(&[text]));
    }
    let rows = blocks(&["Rows: [{\"a\": 1}]\nSee [1]"]).decode::<Value>();
    assert_eq!(rows.unwrap(), json!([{"a": 1}]));
}

#[tokio::test]
async fn a_python_literal_is_never_taken_for_a_string() {
    let rig = STDIO[0].start(spec().on("echo", [Act::text("[('a', None)]")]));
    let found = rig.connection().call("echo", ()).decode::<Value>().await;
    assert_eq!(found.unwrap(), json!([["a", null]]));
    let rows = blocks(&["{'a': 1}", "{'a': 2}"]).decode::<Vec<Value>>();
    assert_eq!(rows.unwrap(), [json!({"a": 1}), json!({"a": 2})]);
    let names = blocks(&["['a', \"b's\"]"]).decode::<Vec<String>>();
    assert_eq!(names.unwrap(), ["a", "b's"]);
}

#[test]
fn a_text_of_nothing_but_brackets_is_searched_once() {
    for piece in ["[", "[a\n", "{a}", "[1] ", "\"["] {
        refusal::<Score>(&blocks(&[&piece.repeat(200_000)]));
    }
}

#[test]
fn null_and_an_empty_list_are_an_empty_map() {
    #[derive(Debug, Deserialize)]
    struct Labels {
        go: BTreeMap<String, i64>,
        php: BTreeMap<String, i64>,
        record: Sparse,
    }
    let reply = structured(json!({"go": null, "php": [], "record": []}));
    let labels: Labels = reply.json().unwrap();
    assert!(labels.go.is_empty() && labels.php.is_empty() && labels.record.score.is_none());
    for misfit in [json!([1]), json!(1.5)] {
        let reply = structured(json!({"go": misfit, "php": [], "record": {}}));
        assert!(refusal::<Labels>(&reply).contains("`$.go"));
    }
    assert!(refusal::<Score>(&structured(json!([]))).contains("invalid type: sequence"));
}

#[tokio::test]
async fn keys_keep_their_order_both_ways() {
    each(ALL, async |setup| {
        let (rig, text) = (
            setup.start(spec()),
            r#"{"sort":{"year":-1,"author":1},"a":0}"#,
        );
        let arguments: Value = serde_json::from_str(text).unwrap();
        let reply = rig.connection().call("echo", arguments).await.unwrap();
        assert_eq!(rig.calls("echo")[0].arguments().to_string(), text);
        assert_eq!(reply.json::<Value>().unwrap().to_string(), text);
    })
    .await;
}

#[tokio::test]
async fn an_integer_past_64_bits_is_exact_or_an_error() {
    const WEI: u128 = 123_456_789_012_345_678_901_234;
    let result = format!(r#"{{"content":[],"structuredContent":{{"score":{WEI}}}}}"#);
    let rig = STDIO[0].start(spec().on("echo", [Act::Raw(result)]));
    let connection = rig.connection();
    let reply = connection.call("echo", ()).await.unwrap();
    assert_eq!(
        reply.json::<BTreeMap<String, u128>>().unwrap()["score"],
        WEI
    );
    assert!(refusal::<Score>(&reply).contains("`$.score`"));
    assert!(
        serde_json::to_string(&reply)
            .unwrap()
            .contains(&WEI.to_string())
    );
    match reply.json::<Value>() {
        Ok(value) => assert_eq!(value["score"].to_string(), WEI.to_string()),
        Err(error) => assert!(error.to_string().contains("`$.score`: an integer past 64")),
    }
    match connection
        .call("write", BTreeMap::from([("wei", WEI)]))
        .await
    {
        Ok(reply) => assert!(reply.as_json().contains(&WEI.to_string())),
        Err(error) => assert!(!error.may_have_run() && rig.runs("write") == 0),
    }
}

#[test]
fn a_deep_result_decodes_up_to_the_limit() {
    #[derive(Debug, Deserialize)]
    struct Node {
        children: Vec<Node>,
    }
    let tree = |depth| blocks(&[&(r#"{"children":["#.repeat(depth) + &"]}".repeat(depth))]);
    let root = tree(250).json::<Node>().unwrap();
    let nodes = std::iter::successors(Some(&root), |node| node.children.first());
    assert_eq!(nodes.count(), 250);
    assert!(refusal::<Node>(&tree(5000)).contains("over 512 levels"));
}

#[test]
fn a_reply_displays_every_block_and_gives_its_bytes() {
    let of = |blocks: &[&Value]| Reply::from_json(json!({ "content": blocks }));
    let image = |data| json!({"type": "image", "mimeType": "image/png", "data": data});
    let text = json!({"type": "text", "text": "Done"});
    let file = json!({"type": "resource", "resource": {"uri": "file:///a", "text": "A"}});
    let link = json!({"type": "resource_link", "uri": "file:///b", "name": "b"});

    let all = of(&[&text, &image("AA=="), &file, &link]);
    assert_eq!(
        all.to_string(),
        "Done\n[image image/png]\nA\n[resource_link file:///b]"
    );
    assert_eq!(all.text(), "Done");
    assert_eq!(structured(json!([1])).to_string(), "[1]");

    for data in [
        "+/8=",
        "+/8",
        "-_8",
        "+/\r\n8=",
        "data:image/png;base64,+/8=",
    ] {
        assert_eq!(of(&[&text, &image(data)]).bytes().unwrap(), [0xfb, 0xff]);
    }
    assert_eq!(of(&[&text, &file]).bytes().unwrap(), b"A");
    assert_eq!(of(&[&text]).bytes().unwrap(), b"Done");
    for (reply, why) in [
        (all, "2 blocks"),
        (of(&[&text, &link]), "a link"),
        (of(&[&image("no!")]), "not base64"),
    ] {
        assert!(reply.bytes().unwrap_err().to_string().contains(why));
    }
}
