//! Questions, logs and tasks: each reaches the caller that it is for, and no other.

use std::sync::{Arc, Mutex};

use mcp_bindgen::{Answer, Connection, Era, Server, Value, json};
use mcp_bindgen_bridge::{Client, Gateway};
use test_servers::{Act, Spec, TestServer, eventually};

use crate::support::*;

/// A client that answers with its own name, and notes all that it is asked and told.
struct Person {
    client: Connection,
    heard: Arc<Mutex<Vec<String>>>,
}

impl Person {
    fn new(name: &'static str, server: Server) -> Self {
        let heard = Arc::<Mutex<Vec<_>>>::default();
        let (asked, told) = (Arc::clone(&heard), Arc::clone(&heard));
        let server = server
            .on_log(move |message| {
                told.lock()
                    .unwrap()
                    .push(message.data().as_str().unwrap().into())
            })
            .on_elicitation(move |question| {
                asked.lock().unwrap().push(question.message().to_owned());
                async move { Answer::Accept(json!({ "name": name })) }
            });
        Self {
            client: Connection::new(server),
            heard,
        }
    }

    async fn call(&self, tool: &str) -> Value {
        self.client
            .call(tool, ())
            .await
            .unwrap()
            .structured()
            .unwrap()
            .clone()
    }

    fn heard(&self) -> Vec<String> {
        self.heard.lock().unwrap().clone()
    }
}

fn accepted(name: &str) -> Value {
    json!({ "action": "accept", "content": { "name": name } })
}

#[tokio::test]
async fn questions_and_logs_pass_in_every_pair_of_eras_and_transports() {
    for upstream_era in UPSTREAM_ERAS {
        let spec = Spec::new()
            .era(upstream_era)
            .on("write", [Act::Elicit])
            .on("echo", [logs("info", "working")]);
        let (local, remote) = (child(spec.clone()), TestServer::http(spec));
        let registry = relaying([("local", stdio(&local)), ("remote", http(&remote))]).await;
        let gateway = serve(Gateway::new(registry)).await;
        for era in ERAS {
            for server in ["local", "remote"] {
                let ann = Person::new("Ann", gateway.server(era, TOKEN));
                ann.call(&format!("{server}.echo")).await;
                assert_eq!(ann.call(&format!("{server}.write")).await, accepted("Ann"));
                assert_eq!(
                    ann.heard(),
                    ["working", "Who is asking?"],
                    "{upstream_era:?} {era:?} {server}"
                );
            }
        }
    }
}

#[tokio::test]
async fn two_clients_see_neither_each_others_state_nor_questions_nor_logs() {
    for (upstream_era, era) in UPSTREAM_ERAS
        .into_iter()
        .flat_map(|it| ERAS.map(|era| (it, era)))
    {
        let spec = Spec::new()
            .era(upstream_era)
            .tools(["who", "ann", "bob"].map(listed));
        let script = |text| [Act::Hold.then(logs("info", text)).then(Act::Elicit)];
        let server = child(
            spec.on("who", [Act::Describe])
                .on("ann", script("for Ann"))
                .on("bob", script("for Bob")),
        );
        let clients = [
            Client::new("ann", "ann-token"),
            Client::new("bob", "bob-token"),
        ];
        let gateway =
            serve(Gateway::new(relaying([("up", stdio(&server))]).await).clients(clients)).await;
        let ann = Person::new("Ann", gateway.server(era, "ann-token"));
        let bob = Person::new("Bob", gateway.server(era, "bob-token"));
        let pids = [&ann, &bob, &ann].map(async |it| it.call("up.who").await["pid"].clone());
        let pids = futures::future::join_all(pids).await;
        assert!(pids[0] == pids[2] && pids[0] != pids[1], "{pids:?}");

        // With two of Ann's calls on one pipe the call is not known, but the caller is.
        let release = async {
            eventually("the calls", || {
                server.runs("ann") == 2 && server.runs("bob") == 1
            })
            .await;
            server.release();
        };
        let answers = tokio::join!(
            ann.call("up.ann"),
            ann.call("up.ann"),
            bob.call("up.bob"),
            release
        );
        assert_eq!(
            answers,
            (accepted("Ann"), accepted("Ann"), accepted("Bob"), ())
        );
        let count = |person: &Person, text| person.heard().iter().filter(|it| *it == text).count();
        assert_eq!(
            [count(&ann, "Who is asking?"), count(&bob, "Who is asking?")],
            [2, 1]
        );
        assert_eq!([count(&ann, "for Bob"), count(&bob, "for Ann")], [0, 0]);
        assert!(count(&ann, "for Ann") > 0 && count(&bob, "for Bob") > 0);
    }
}

#[tokio::test]
async fn on_a_shared_pipe_a_question_that_may_be_either_callers_goes_to_neither() {
    let spec = Spec::new()
        .era(test_servers::Era::Legacy)
        .on("echo", [Act::Hang]);
    let server = child(spec.on("write", [logs("error", "whose?").then(Act::Elicit)]));
    let shared = stdio(&server).share_session(true);
    let gateway = serve(Gateway::new(relaying([("up", shared)]).await)).await;
    let [ann, bob] =
        ["Ann", "Bob"].map(|name| Person::new(name, gateway.server(Era::Legacy, TOKEN)));
    let waiting = tokio::spawn(bob.client.call("up.echo", ()));
    eventually("Bob's call", || server.runs("echo") == 1).await;
    assert_eq!(ann.call("up.write").await, json!({ "action": "cancel" }));
    assert!(ann.heard().is_empty() && bob.heard().is_empty());
    waiting.abort();
}

#[tokio::test]
async fn a_paused_call_is_resumed_only_by_its_own_caller_and_request() {
    let server = child(
        Spec::new()
            .era(test_servers::Era::Legacy)
            .on("write", [Act::Elicit]),
    );
    let clients = [
        Client::new("ann", "ann-token"),
        Client::new("bob", "bob-token"),
    ];
    let gateway =
        serve(Gateway::new(relaying([("up", stdio(&server))]).await).clients(clients)).await;
    let send = async |token, params: &Value| {
        let client = Connection::new(gateway.server(Era::Modern, token));
        let call = client
            .request("tools/call", params)
            .pass_through(json!({ "elicitation": {} }));
        call.await.map(|reply| json!(reply))
    };
    let asked = send("ann-token", &json!({ "name": "up.write" }))
        .await
        .unwrap();
    let key = asked["inputRequests"]
        .as_object()
        .unwrap()
        .keys()
        .next()
        .unwrap();
    let again = |name| json!({ "name": name, "requestState": asked["requestState"], "inputResponses": { key: accepted("A") } });
    assert_has(
        send("bob-token", &again("up.write")).await.unwrap_err(),
        "has expired",
    );
    assert_has(
        send("ann-token", &again("up.echo")).await.unwrap_err(),
        "has expired",
    );
    assert_eq!(
        send("ann-token", &again("up.write")).await.unwrap()["structuredContent"],
        accepted("A")
    );
    assert_eq!((server.runs("write"), server.runs("echo")), (1, 0));
}

#[tokio::test]
async fn a_client_gets_only_the_log_levels_that_it_chose() {
    let server = TestServer::http(Spec::new().on(
        "echo",
        [logs("info", "chatter").then(logs("error", "trouble"))],
    ));
    let gateway = serve(Gateway::new(relaying([("up", http(&server))]).await)).await;
    let call = request("tools/call", json!({ "name": "up.echo" }));
    assert!(post(&gateway.url, &[], &call).await.json()["result"].is_object());
    let session = [("mcp-session-id", "one")];
    post(
        &gateway.url,
        &session,
        request("logging/setLevel", json!({ "level": "warning" })),
    )
    .await;
    let events = post(&gateway.url, &session, &call).await.body;
    assert!(
        events.contains("trouble") && !events.contains("chatter"),
        "{events}"
    );
    assert_has(
        post(&gateway.url, &[("mcp-session-id", "two")], &call)
            .await
            .body,
        "chatter",
    );
    let modern = gateway
        .ask_modern("tools/call", json!({ "name": "up.echo" }), json!({}))
        .await;
    assert!(modern.json()["result"].is_object());
}

#[tokio::test]
async fn a_modern_task_is_handed_to_its_caller_or_else_seen_through() {
    let server = TestServer::http(
        Spec::new()
            .on("write", [Act::Task(Act::Elicit.into())])
            .on("echo", [Act::Task(Act::Normal.into())]),
    );
    let registry = relaying([("up", http(&server))]).await;
    let clients = [
        Client::new("ann", "ann-token"),
        Client::new("bob", "bob-token"),
    ];
    let gateway = serve(Gateway::new(registry.clone()).clients(clients)).await;
    for era in ERAS {
        let ann = Person::new("Ann", gateway.server(era, "ann-token"));
        assert_eq!(ann.call("up.write").await, accepted("Ann"));
    }
    let [ann, bob] =
        ["ann-token", "bob-token"].map(|it| Connection::new(gateway.server(Era::Modern, it)));
    let takes_tasks = json!({ "extensions": { "io.modelcontextprotocol/tasks": {} } });
    let task = json!(
        ann.call("up.echo", ())
            .pass_through(takes_tasks)
            .await
            .unwrap()
    );
    assert_eq!(task["resultType"], "task");
    let id = json!({ "taskId": task["taskId"] });
    assert_eq!(
        json!(ann.request("tasks/get", &id).await.unwrap())["taskId"],
        task["taskId"]
    );
    for method in ["tasks/get", "tasks/cancel"] {
        assert_has(bob.request(method, &id).await.unwrap_err(), "unknown task");
    }

    let open = serve(Gateway::new(registry)).await;
    let plain = open
        .ask_modern(
            "tools/call",
            json!({ "name": "up.echo", "arguments": { "a": 1 } }),
            json!({}),
        )
        .await;
    assert_eq!(
        plain.json()["result"]["structuredContent"],
        json!({ "a": 1 })
    );
}

#[tokio::test]
async fn a_legacy_task_passes_under_an_id_that_names_its_server() {
    let task = |status| json!({ "taskId": "t1", "status": status, "pollInterval": 10 });
    let related = json!({ "io.modelcontextprotocol/related-task": { "taskId": "t1" } });
    let mut tool = listed("slow");
    tool["execution"] = json!({ "taskSupport": "required" });
    let spec = capable(
        test_servers::Era::Legacy,
        json!({ "tasks": { "requests": { "tools": { "call": {} } } } }),
    )
    .tools([tool])
    .on("slow", [Act::result(json!({ "task": task("working") }))])
    .on("tasks/get", [Act::result(task("completed"))])
    .on(
        "tasks/result",
        [Act::result(
            json!({ "content": [], "structuredContent": { "done": 1 }, "_meta": related }),
        )],
    );
    let server = TestServer::http(spec);
    let shared = http(&server).share_session(true);
    let gateway = serve(Gateway::new(relaying([("up", shared)]).await)).await;
    let tools = gateway.ask("tools/list", json!({})).await;
    assert_eq!(
        tools["result"]["tools"][0]["execution"]["taskSupport"],
        "optional"
    );
    let created = gateway
        .ask(
            "tools/call",
            json!({ "name": "up.slow", "task": { "ttl": 5 } }),
        )
        .await;
    let id = json!({ "taskId": created["result"]["task"]["taskId"] });
    assert_eq!(
        (&id["taskId"], &server.calls("slow")[0].params()["task"]),
        (&json!("up:t1"), &json!({ "ttl": 5 }))
    );
    assert_eq!(
        gateway.ask("tasks/get", id.clone()).await["result"]["taskId"],
        "up:t1"
    );
    let result = gateway.ask("tasks/result", id.clone()).await;
    assert_eq!(
        result["result"]["_meta"]["io.modelcontextprotocol/related-task"],
        id
    );
    assert_eq!(server.received("tasks/result")[0].params()["taskId"], "t1");
    assert_eq!(
        gateway.ask("tasks/list", json!({})).await["result"]["tasks"],
        json!([]),
        "it may be another's"
    );
    let plain = gateway
        .client(Era::Modern)
        .call("up.slow", ())
        .await
        .unwrap();
    assert_eq!(plain.structured(), Some(&json!({ "done": 1 })));
}

#[tokio::test]
async fn the_operator_too_stays_off_the_session_whose_lists_clients_see() {
    let server = child(Spec::new().on("echo", [Act::Describe]));
    let gateway = Gateway::new(relaying([("up", stdio(&server))]).await).token(TOKEN);
    let gateway = serve(gateway.clients([Client::new("ann", "ann-token")])).await;
    let listing = server.pids()[0];
    let operator = Person::new("Operator", gateway.server(Era::Modern, TOKEN));
    assert_ne!(operator.call("up.echo").await["pid"], listing);
}
