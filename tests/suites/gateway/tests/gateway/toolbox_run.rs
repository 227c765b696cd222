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

fn crowded() -> Registry {
    let registry = math();
    registry.add(constant("zoo.feed_zebra")).unwrap();
    for n in 0..200 {
        let tool = Tool::local(format!("t{n}"), |_: Value, _| async { Ok(()) });
        registry.add(tool).unwrap();
    }
    registry
}

fn offered(request: &Value) -> Vec<&str> {
    let tools = request["tools"].as_array().unwrap().iter();
    tools.map(|tool| tool["name"].as_str().unwrap()).collect()
}

#[tokio::test]
async fn found_tools_are_called_through_one_generic_tool_and_the_list_never_changes() {
    let generic = |arguments| calling("call_tool", arguments);
    let script = [
        calling("search_tools", json!({ "query": "zebra" })),
        generic(json!({ "name": "zoo__feed_zebra" })),
        generic(json!({ "name": "math__add", "arguments": r#"{"first": 2}"# })),
        generic(json!({ "name": "math__add", "arguments": { "first": 13 } })),
        generic(json!({ "name": "math__add", "arguments": { "frist": 1 } })),
        generic(json!({ "name": "math__add", "first": 1 })),
        done(),
    ];
    let toolbox = Toolbox::new(crowded()).approve(|_, arguments| ready(arguments["first"] != 13));
    let (run, requests) = scripted(&toolbox, Provider::Anthropic, script).await;
    assert_eq!(
        offered(&requests[0]),
        ["search_tools", "call_tool", "math__add"]
    );
    assert!(
        requests
            .iter()
            .all(|it| it["tools"] == requests[0]["tools"])
    );
    let run = run.unwrap();
    let expected = [
        (
            "search_tools",
            r#"{"name":"zoo__feed_zebra","description":"zoo.feed_zebra","input_schema":{"#,
        ),
        ("zoo__feed_zebra", "zoo.feed_zebra"),
        ("math__add", "2"),
        ("math__add", "declined"),
        ("math__add", "did you mean `first`"),
        ("call_tool", "`first` is not a key"),
    ];
    assert_eq!(run.calls().len(), expected.len());
    for (call, (name, text)) in run.calls().iter().zip(expected) {
        assert_eq!(call.name(), name);
        assert_has(call.text(), text);
    }

    let mut later = Value::Null;
    let model = |body| {
        later = body;
        ready(Ok(done()))
    };
    let next = toolbox
        .follow_up(&run, "Feed the zebra", model)
        .await
        .unwrap();
    assert_eq!(later["tools"], requests[0]["tools"]);
    assert_eq!(next.messages()[..run.messages().len()], *run.messages());
    assert_eq!(next.messages().len(), run.messages().len() + 2);
}

#[tokio::test]
async fn the_list_holds_when_the_registry_changes_during_a_run() {
    let registry = math();
    let grown = registry.clone();
    let grow = move |_: Value, _| ready(grown.add(constant("late")).map_err(Into::into));
    registry.add(Tool::local("grow", grow)).unwrap();
    let script = [calling("grow", json!({})), done()];
    let (_, requests) = scripted(&Toolbox::new(registry), Provider::Anthropic, script).await;
    assert_eq!(offered(&requests[1]), ["grow", "math__add"]);
}

/// A response with the text `Let me` and a whole, valid call, which ended for this reason.
fn ending(provider: Provider, reason: &str) -> Value {
    let (name, sum, text) = ("math__add", json!({ "first": 1 }), "Let me");
    match provider {
        Provider::OpenAi => {
            let call =
                json!({ "id": "c", "function": { "name": name, "arguments": sum.to_string() } });
            let message = json!({ "role": "assistant", "content": text, "refusal": null, "tool_calls": [call] });
            json!({ "choices": [{ "message": message, "finish_reason": reason }] })
        }
        Provider::OpenAiResponses => {
            let is_status = ["completed", "cancelled"].contains(&reason);
            json!({
                "status": if is_status { reason } else { "incomplete" },
                "incomplete_details": (!is_status).then(|| json!({ "reason": reason })),
                "output": [
                    { "type": "message", "content": [{ "type": "output_text", "text": text }] },
                    { "type": "function_call", "call_id": "c", "name": name, "arguments": sum.to_string() },
                ],
            })
        }
        Provider::Anthropic => json!({ "stop_reason": reason, "content": [
            { "type": "text", "text": text },
            { "type": "tool_use", "id": "c", "name": name, "input": sum },
        ] }),
        _ => {
            json!({ "candidates": [{ "finishReason": reason, "content": { "role": "model", "parts": [
            { "text": text },
            { "functionCall": { "name": name, "args": sum } },
        ] } }] })
        }
    }
}

#[tokio::test]
async fn only_a_finished_response_has_its_calls_made() {
    use Provider::*;
    use Stop::*;
    for (provider, stop, reasons) in [
        (OpenAi, RepeatedCall, "tool_calls stop"),
        (OpenAi, CutOff, "length"),
        (OpenAi, Refused, "content_filter"),
        (OpenAi, Failed, "error"),
        (OpenAiResponses, RepeatedCall, "completed"),
        (
            OpenAiResponses,
            CutOff,
            "max_output_tokens max_messages reasoning_deadline_exceeded",
        ),
        (OpenAiResponses, Refused, "content_filter"),
        (OpenAiResponses, Failed, "cancelled"),
        (Anthropic, RepeatedCall, "tool_use pause_turn"),
        (
            Anthropic,
            CutOff,
            "max_tokens model_context_window_exceeded",
        ),
        (Anthropic, Refused, "refusal"),
        (
            Anthropic,
            Failed,
            "schema_enforcement_failed a_later_reason",
        ),
        (Gemini, RepeatedCall, "STOP"),
        (Gemini, CutOff, "MAX_TOKENS CONTINUATION"),
        (
            Gemini,
            Refused,
            "SAFETY RECITATION BLOCKLIST PROHIBITED_CONTENT SPII",
        ),
        (
            Gemini,
            Failed,
            "MALFORMED_FUNCTION_CALL UNEXPECTED_TOOL_CALL OTHER",
        ),
    ] {
        for reason in reasons.split(' ') {
            let registry = math();
            let toolbox = Toolbox::new(registry.clone()).max_repeats(0);
            let script = vec![ending(provider, reason); 2];
            let run = scripted(&toolbox, provider, script).await.0.unwrap();
            assert_eq!(
                (run.stop(), run.reason()),
                (stop, Some(reason)),
                "{provider:?}"
            );
            assert_eq!((run.answer(), run.text()), (None, "Let me"));
            let is_finished = stop == RepeatedCall;
            assert_eq!(
                registry.describe("math").unwrap().calls(),
                u64::from(is_finished)
            );
            assert_eq!(run.messages().len() > 1, is_finished);
        }
    }
}

#[tokio::test]
async fn a_refusal_or_an_empty_turn_is_not_kept() {
    use Provider::*;
    use Stop::*;
    let chat = |message| json!({ "choices": [{ "message": message, "finish_reason": "stop" }] });
    let output = |item| json!({ "status": "completed", "output": [item] });
    let said = |part| output(json!({ "type": "message", "content": [part] }));
    let blocks = |content| json!({ "stop_reason": "end_turn", "content": content });
    let candidate = |candidate| json!({ "candidates": [candidate] });
    let half = json!({ "type": "function_call", "name": "math__add", "arguments": "", "status": "incomplete" });
    for (provider, body, stop, text) in [
        (
            OpenAi,
            chat(json!({ "content": null, "refusal": "No" })),
            Refused,
            "No",
        ),
        (
            OpenAi,
            chat(json!({ "content": null, "tool_calls": [] })),
            Answered,
            "",
        ),
        (
            OpenAiResponses,
            said(json!({ "type": "refusal", "refusal": "No" })),
            Refused,
            "No",
        ),
        (
            OpenAiResponses,
            said(json!({ "type": "output_text", "text": "" })),
            Answered,
            "",
        ),
        (
            OpenAiResponses,
            output(json!({ "type": "reasoning" })),
            Answered,
            "",
        ),
        (OpenAiResponses, output(half), CutOff, ""),
        (Anthropic, blocks(json!([])), Answered, ""),
        (
            Anthropic,
            blocks(json!([{ "type": "text", "text": "\n" }])),
            Answered,
            "\n",
        ),
        (
            Gemini,
            json!({ "promptFeedback": { "blockReason": "OTHER" } }),
            Refused,
            "",
        ),
        (
            Gemini,
            candidate(json!({ "finishReason": "SAFETY" })),
            Refused,
            "",
        ),
        (
            Gemini,
            candidate(json!({ "finishReason": "STOP", "content": { "role": "model" } })),
            Answered,
            "",
        ),
    ] {
        let (run, _) = scripted(&Toolbox::new(math()), provider, [body.clone()]).await;
        let run = run.unwrap();
        assert_eq!(
            (run.stop(), run.text(), run.messages().len()),
            (stop, text, 1),
            "{body}"
        );
    }
}

#[tokio::test]
async fn a_paused_turn_is_resumed_until_the_step_limit() {
    let blocks = json!([
        { "type": "text", "text": "Looking. " },
        { "type": "server_tool_use", "id": "s", "name": "web_search", "input": {} },
    ]);
    let paused = json!({ "stop_reason": "pause_turn", "content": blocks });
    let toolbox = Toolbox::new(math());
    let (run, requests) = scripted(&toolbox, Provider::Anthropic, [paused.clone(), done()]).await;
    let (run, turn) = (
        run.unwrap(),
        json!({ "role": "assistant", "content": blocks }),
    );
    assert_eq!(
        requests[1]["messages"].as_array().unwrap()[1..],
        *std::slice::from_ref(&turn)
    );
    assert_eq!(
        (run.answer(), run.messages().len()),
        (Some("Looking. Done"), 2)
    );

    let (run, _) = scripted(&toolbox.clone().max_steps(1), Provider::Anthropic, [paused]).await;
    let run = run.unwrap();
    assert_eq!(
        (run.stop(), run.answer(), &run.messages()[1]),
        (Stop::Paused, None, &turn)
    );

    let mut paused = ending(Provider::Gemini, "CONTINUATION");
    paused["candidates"][0]["continuationToken"] = "dG9rZW4=".into();
    let rest = json!({ "candidates": [{ "finishReason": "STOP", "content": { "parts": [{ "text": "." }] } }] });
    let (run, requests) = scripted(&toolbox, Provider::Gemini, [paused, rest.clone(), rest]).await;
    assert_eq!(requests[1]["continuationToken"], "dG9rZW4=");
    assert_eq!(requests[1]["contents"], requests[0]["contents"]);
    assert_eq!(requests[2]["contents"][1]["parts"][2]["text"], ".");
    assert!(requests[2].get("continuationToken").is_none());
    assert_eq!(run.unwrap().calls()[0].text(), "1");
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
