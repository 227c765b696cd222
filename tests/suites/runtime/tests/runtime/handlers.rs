//! Roots, sampling and log messages, and the capabilities that announce them.

use mcp_bindgen::{
    Answer, Capability, Connection, Error, ErrorKind, LogLevel, SamplingReply, Server, Value, json,
};
use test_servers::{Act, eventually};

use crate::support::*;

fn sampling() -> Act {
    let message = json!({"role": "user", "content": {"type": "text", "text": "2 + 2?"}});
    let params = json!({"messages": [message], "maxTokens": 9, "systemPrompt": "Be brief."});
    Act::Ask(json!({"method": "sampling/createMessage", "params": params}))
}

fn log(level: &str, data: &str) -> Act {
    let params = json!({"level": level, "logger": "db", "data": data});
    Act::Send(
        json!({"jsonrpc": "2.0", "method": "notifications/message", "params": params}).to_string(),
    )
}

/// The capabilities that a new connection to `server` announces, other than extensions.
async fn announced(rig: &Rig, server: Server) -> Vec<String> {
    write(&Connection::new(server)).await.unwrap();
    let call = rig.calls("write").pop().unwrap();
    let offer = match rig.received("initialize").pop() {
        Some(opening) => opening.params()["capabilities"].clone(),
        None => call.meta()["io.modelcontextprotocol/clientCapabilities"].clone(),
    };
    let names = offer.as_object().unwrap().keys();
    names
        .filter(|name| *name != "extensions")
        .cloned()
        .collect()
}

#[tokio::test]
async fn only_what_has_a_handler_or_is_asked_for_is_announced() {
    each(ALL, async |setup| {
        let rig = setup.start(spec());
        assert!(announced(&rig, rig.server()).await.is_empty());
        assert_eq!(announced(&rig, rig.server().roots(["."])).await, ["roots"]);
        let server = rig.server().on_sampling(async |_| Ok("4".into()));
        assert_eq!(announced(&rig, server).await, ["sampling"]);
        let server = rig.server().capabilities([Capability::Elicitation]);
        assert_eq!(announced(&rig, server).await, ["elicitation"]);
    })
    .await;
}

#[cfg(unix)]
#[tokio::test]
async fn roots_are_given_as_file_uris() {
    each(ALL, async |setup| {
        let rig = setup.start(spec().on("write", [Act::Ask(json!({"method": "roots/list"}))]));
        let connection = Connection::new(rig.server().roots(["/srv/a b#1", "file:///c", "mcp"]));
        let roots: Value = write(&connection).await.unwrap().json().unwrap();
        assert_eq!(
            roots["roots"][0],
            json!({"uri": "file:///srv/a%20b%231", "name": "a b#1"})
        );
        assert_eq!(roots["roots"][1]["uri"], "file:///c");
        assert!(
            roots["roots"][2]["uri"]
                .as_str()
                .unwrap()
                .ends_with("/tests/suites/runtime/mcp")
        );
    })
    .await;
}

#[tokio::test]
async fn the_sampling_handler_answers() {
    each(ALL, async |setup| {
        let rig = setup.start(spec().on("write", [sampling()]));
        let connection = Connection::new(rig.server().on_sampling(async |request| {
            let (prompt, tokens) = (
                request.system_prompt().unwrap(),
                request.max_tokens().unwrap(),
            );
            let text = format!("{prompt} {tokens} {}", request.messages()[0].text());
            Ok(SamplingReply::text(text).model("scripted"))
        }));
        let answer: Value = write(&connection).await.unwrap().json().unwrap();
        assert_eq!(answer["content"]["text"], "Be brief. 9 2 + 2?");
        assert_eq!(
            (&answer["model"], &answer["role"]),
            (&json!("scripted"), &json!("assistant"))
        );
    })
    .await;
}

#[tokio::test]
async fn a_refused_sampling_request_fails_its_call_with_the_reason() {
    each(ALL, async |setup| {
        let rig = setup.start(spec().on("write", [sampling()]));
        let refuse = async |_| Err(Error::new(ErrorKind::Config, "over budget"));
        let outcome = write(&Connection::new(rig.server().on_sampling(refuse))).await;
        fails(outcome, ErrorKind::Protocol, &["over budget"]);
        fails(
            write(&rig.connection()).await,
            ErrorKind::Protocol,
            &["sampling"],
        );
    })
    .await;
}

#[tokio::test]
async fn a_log_message_displays_as_one_safe_line() {
    each(ALL, async |setup| {
        let rig = setup.start(spec().on("write", [log("warning", "key k-12345678\u{1b}[2J")]));
        let heard = Heard::new();
        let sink = heard.clone();
        let server = match setup.0 {
            Wire::Stdio => rig.server().env("KEY", "k-12345678"),
            _ => rig.server().bearer("k-12345678"),
        };
        write(&Connection::new(server.on_log(move |it| sink.push(it))))
            .await
            .unwrap();
        let [message] = &heard.all()[..] else {
            panic!("heard {:?}", heard.all());
        };
        assert_eq!(
            (message.level(), message.logger()),
            (LogLevel::Warning, Some("db"))
        );
        let line = message.to_string();
        assert!(
            line.starts_with("[warning] db: key [hidden]") && !line.contains('\u{1b}'),
            "{line}"
        );
    })
    .await;
}

#[tokio::test]
async fn without_a_handler_log_messages_go_to_tracing() {
    if !in_own_process() {
        let output = rerun(without_a_handler_log_messages_go_to_tracing, &[]);
        let is_logged = |line: &&str| line.contains("ERROR") && line.contains("db: disk is full");
        return assert_eq!(
            output.lines().filter(is_logged).count(),
            STDIO.len(),
            "{output}"
        );
    }
    log_everything();
    for setup in STDIO {
        let rig = setup.start(spec().on("write", [log("error", "disk is full")]));
        write(&rig.connection()).await.unwrap();
    }
}

#[tokio::test]
async fn a_question_that_either_of_two_calls_could_have_caused_goes_to_neither() {
    let rig = STDIO[1].start(spec().on("echo", [Act::Hold]).on("write", [Act::Elicit]));
    let connection = Connection::new(rig.server().capabilities([Capability::Elicitation]));
    let accept = async |_| Answer::Accept(json!({"name": "Ada"}));
    let action = async || {
        let reply = write(&connection).on_elicitation(accept).await.unwrap();
        reply.structured().unwrap()["action"].clone()
    };
    assert_eq!(action().await, "accept");
    let _other = tokio::spawn(connection.call("echo", ()).on_elicitation(accept));
    eventually("the other call", || rig.runs("echo") == 1).await;
    assert_eq!(action().await, "decline");
}

#[tokio::test]
async fn a_page_that_must_be_opened_first_reaches_the_caller() {
    each(ALL, async |setup| {
        let page = json!({"mode": "url", "url": "https://pay.example/7", "message": "Pay first"});
        let error = json!({"code": -32042, "message": "Not yet", "data": {"elicitations": [page]}});
        let rig = setup.start(spec().on("write", [Act::Error(error)]));
        let error = fails(
            write(&rig.connection()).await,
            ErrorKind::Protocol,
            &["https://pay.example/7"],
        );
        let page = &error.elicitations()[0];
        assert_eq!(
            (page.url(), page.message()),
            (Some("https://pay.example/7"), "Pay first")
        );
        assert!(!error.may_have_run());
    })
    .await;
}
