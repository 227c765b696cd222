//! The loop, with a scripted model: fixed responses in each provider's format. No real model runs.

use std::future::ready;

use mcp_bindgen::{Error, ErrorKind, Value, json};
use mcp_bindgen_bridge::{Provider, Registry, Run, Stop, Tool, Toolbox};
use test_servers::{Act, Spec, TestServer};

use crate::support::*;
use crate::toolbox::add;

const REQUEST: &str = "Add two numbers";

/// Gives the run, and the requests that the scripted model got.
async fn scripted(
    toolbox: &Toolbox,
    provider: Provider,
    script: impl IntoIterator<Item = Value, IntoIter: Send>,
) -> (Result<Run, Error>, Vec<Value>) {
    fn sendable<F: Send>(future: F) -> F {
        future
    }

    let (mut script, mut requests) = (script.into_iter(), Vec::new());
    let model = |body| {
        requests.push(body);
        ready(script.next().ok_or("the script has ended".into()))
    };
    let run = sendable(toolbox.run(provider, REQUEST, model)).await;
    (run, requests)
}

fn calling(name: &str, input: Value) -> Value {
    json!({ "content": [{ "type": "tool_use", "id": "c", "name": name, "input": input }] })
}

fn adding(first: i64) -> Value {
    calling("math__add", json!({ "first": first }))
}

fn done() -> Value {
    json!({ "content": [{ "type": "text", "text": "Done" }] })
}

fn math() -> Registry {
    let registry = Registry::new();
    registry.add(add()).unwrap();
    registry
}

#[tokio::test]
async fn a_scripted_model_calls_a_local_and_a_remote_tool_in_each_format() {
    let spec = Spec::new()
        .tools([listed("t")])
        .on("t", [Act::tool_error("no")]);
    let (server, registry) = (TestServer::http(spec), math());
    registry.mount(named("up", &server)).await.unwrap();
    let toolbox = Toolbox::new(registry);
    let (user, sum) = (
        json!({ "role": "user", "content": REQUEST }),
        json!({ "first": 1, "second": 2 }),
    );

    let chat = json!({ "role": "assistant", "content": null, "tool_calls": [
        { "id": "a", "type": "function", "function": { "name": "math__add", "arguments": sum.to_string() } },
        { "id": "b", "type": "function", "function": { "name": "up__t", "arguments": "" } },
    ] });
    let items = json!([
        { "type": "reasoning", "id": "r", "summary": [] },
        { "type": "function_call", "call_id": "a", "name": "math__add", "arguments": sum.to_string() },
        { "type": "function_call", "call_id": "b", "name": "up__t", "arguments": "{}" },
    ]);
    let blocks = json!([
        { "type": "thinking", "thinking": "Hm", "signature": "s" },
        { "type": "tool_use", "id": "a", "name": "math__add", "input": sum },
        { "type": "tool_use", "id": "b", "name": "up__t", "input": {} },
    ]);
    let content = json!({ "role": "model", "parts": [
        { "functionCall": { "id": "a", "name": "math__add", "args": sum }, "thoughtSignature": "cw==" },
        { "functionCall": { "name": "up__t" } },
    ] });
    let cases = [
        (
            Provider::OpenAi,
            json!({ "choices": [{ "message": chat }] }),
            json!({ "choices": [{ "message": { "role": "assistant", "content": "Done" } }] }),
            json!({ "messages": [user, chat,
                { "role": "tool", "tool_call_id": "a", "content": "3" },
                { "role": "tool", "tool_call_id": "b", "content": "Error: no" },
            ] }),
        ),
        (
            Provider::OpenAiResponses,
            json!({ "output": items, "error": null }),
            json!({ "output": [{ "type": "message", "content": [{ "type": "output_text", "text": "Done" }] }] }),
            json!({ "input": [user, items[0], items[1], items[2],
                { "type": "function_call_output", "call_id": "a", "output": "3" },
                { "type": "function_call_output", "call_id": "b", "output": "Error: no" },
            ] }),
        ),
        (
            Provider::Anthropic,
            json!({ "content": blocks }),
            done(),
            json!({ "messages": [user, { "role": "assistant", "content": blocks }, { "role": "user", "content": [
                { "type": "tool_result", "tool_use_id": "a", "content": "3", "is_error": false },
                { "type": "tool_result", "tool_use_id": "b", "content": "Error: no", "is_error": true },
            ] }] }),
        ),
        (
            Provider::Gemini,
            json!({ "candidates": [{ "content": content }] }),
            json!({ "candidates": [{ "content": { "parts": [{ "text": "Hm", "thought": true }, { "text": "Done" }] } }] }),
            json!({ "contents": [{ "role": "user", "parts": [{ "text": REQUEST }] }, content, { "role": "user", "parts": [
                { "functionResponse": { "id": "a", "name": "math__add", "response": { "output": "3" } } },
                { "functionResponse": { "name": "up__t", "response": { "error": "Error: no" } } },
            ] }] }),
        ),
    ];
    for (provider, calls, answer, mut expected) in cases {
        let (run, requests) = scripted(&toolbox, provider, [calls, answer]).await;
        let run = run.unwrap();
        assert_eq!((run.stop(), run.answer()), (Stop::Answered, Some("Done")));
        assert_eq!(run.calls()[0].arguments(), &sum);
        expected["tools"] = toolbox.definitions(provider).unwrap().into();
        assert_eq!(requests[1], expected);
    }
}

#[tokio::test]
async fn among_many_tools_a_scripted_model_gets_those_that_fit_and_searches_for_more() {
    let registry = math();
    registry.add(constant("zoo.feed_zebra")).unwrap();
    for n in 0..200 {
        registry
            .add(Tool::local(format!("t{n}"), |_: Value, _| async { Ok(()) }))
            .unwrap();
    }
    let script = [
        calling("search_tools", json!({ "query": "zebra" })),
        calling("zoo__feed_zebra", json!({})),
        done(),
    ];
    let (run, requests) = scripted(&Toolbox::new(registry), Provider::Anthropic, script).await;
    let offered = |step: usize| {
        let tools = requests[step]["tools"].as_array().unwrap().iter();
        Vec::from_iter(tools.map(|tool| tool["name"].as_str().unwrap()))
    };
    assert_eq!(offered(0), ["search_tools", "math__add"]);
    assert_eq!(offered(1), ["search_tools", "math__add", "zoo__feed_zebra"]);
    let run = run.unwrap();
    assert_has(run.calls()[0].text(), "zoo__feed_zebra");
    assert_eq!(run.calls()[1].text(), "zoo.feed_zebra");
}

#[tokio::test]
async fn a_scripted_model_is_stopped_at_the_step_limit_or_when_it_goes_round() {
    for (firsts, max_repeats, stop, calls) in [
        (&[1, 2, 3, 4, 5, 6, 7, 8][..], 1, Stop::StepLimit, 7),
        (&[1, 1, 1], 1, Stop::RepeatedCall, 2),
        (&[1, 1], 0, Stop::RepeatedCall, 1),
        (&[1, 2, 1, 2, 1], 1, Stop::RepeatedCall, 4),
        (&[1, 2, 1, 3, 1, 4, 1], 1, Stop::Answered, 7),
    ] {
        let registry = math();
        let toolbox = Toolbox::new(registry.clone())
            .max_steps(8)
            .max_repeats(max_repeats);
        let script = firsts.iter().copied().map(adding).chain([done()]);
        let run = scripted(&toolbox, Provider::Anthropic, script)
            .await
            .0
            .unwrap();
        assert_eq!((run.stop(), run.calls().len()), (stop, calls), "{firsts:?}");
        assert_eq!(registry.describe("math").unwrap().calls(), calls as u64);
        let answers = usize::from(run.answer().is_some());
        assert_eq!(answers == 1, stop == Stop::Answered);
        assert_eq!(run.messages().len(), 1 + 2 * calls + answers);
    }
}

#[tokio::test]
async fn a_scripted_models_failure_says_whether_calls_were_made() {
    let toolbox = Toolbox::new(math());
    let error = scripted(&toolbox, Provider::Anthropic, [adding(1)])
        .await
        .0
        .unwrap_err();
    assert_eq!(
        (error.kind(), error.may_have_run()),
        (ErrorKind::Connect, true)
    );
    assert_has(error, "the script has ended");

    let refusal = json!({ "error": { "message": "the key is wrong" } });
    let error = scripted(&toolbox, Provider::OpenAi, [refusal])
        .await
        .0
        .unwrap_err();
    assert_eq!(
        (error.kind(), error.may_have_run()),
        (ErrorKind::Decode, false)
    );
    assert_has(error, "the key is wrong");
}
