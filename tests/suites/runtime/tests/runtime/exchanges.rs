//! What passes between a request and its answer: `_meta`, progress, questions and tasks.

use std::sync::{Arc, Mutex};

use futures::StreamExt;
use futures::future::join_all;
use mcp_bindgen::{Answer, Connection, ErrorKind, Server, json};
use test_servers::{Act, eventually};

use crate::support::*;

#[tokio::test]
async fn intent_comes_from_the_call_or_else_the_connection() {
    each(ALL, async |setup| {
        let rig = setup.start(spec());
        let fixed = Connection::new(rig.server().intent("tidy up"));
        let derived = rig
            .server()
            .intent_with(|tool, args| Some(format!("{tool} {}", args.get("n")?)));
        let derived = Connection::new(derived);
        write(&rig.connection()).await.unwrap();
        write(&fixed).await.unwrap();
        write(&fixed).intent("just this").await.unwrap();
        derived.call("write", json!({"n": 5})).await.unwrap();
        write(&derived).await.unwrap();
        let calls = rig.calls("write");
        let intents = Vec::from_iter(calls.iter().map(|call| call.meta()["intent"].as_str()));
        assert_eq!(
            intents,
            [
                None,
                Some("tidy up"),
                Some("just this"),
                Some("write 5"),
                None
            ]
        );
    })
    .await;
}

#[tokio::test]
async fn meta_reaches_the_server_beside_the_protocols_own() {
    each(ALL, async |setup| {
        let rig = setup.start(spec());
        let call = write(&rig.connection()).meta("com.example/trace", json!({"id": 7}));
        call.await.unwrap();
        let call = &rig.calls("write")[0];
        assert_eq!(call.meta()["com.example/trace"], json!({"id": 7}));
        assert_eq!(call.params().get("arguments"), Some(&json!({})));
        assert_eq!(call.is_modern(), MODERN.contains(&setup));
    })
    .await;
}

#[tokio::test]
async fn each_call_hears_all_of_its_own_progress_in_order_before_it_ends() {
    each(ALL, async |setup| {
        let rig = setup.start(
            spec()
                .on("write", [Act::Progress(30)])
                .on("echo", [Act::Progress(20)]),
        );
        let connection = rig.connection();
        let calls = [("write", 30), ("echo", 20), ("write", 30)].map(async |(tool, total)| {
            let heard = Arc::new(Mutex::new(Vec::new()));
            let sink = heard.clone();
            let call = connection.call(tool, json!({})).on_progress(move |report| {
                let message = report.message().map(str::to_owned);
                sink.lock()
                    .unwrap()
                    .push((report.progress(), report.total(), message));
            });
            call.await.unwrap();
            let step = |n: i32| (n.into(), Some(total.into()), Some(format!("step {n}")));
            assert_eq!(
                *heard.lock().unwrap(),
                Vec::from_iter((1..=total).map(step))
            );
        });
        join_all(calls).await;
    })
    .await;
}

#[tokio::test]
async fn progress_is_a_live_stream_that_ends_with_the_call() {
    each(ALL, async |setup| {
        let rig = setup.start(spec().on("write", [Act::Progress(3).then(Act::Hold)]));
        let (call, progress) = write(&rig.connection()).with_progress();
        let call = tokio::spawn(call);
        let mut progress = std::pin::pin!(progress);
        for step in [1.0, 2.0, 3.0] {
            assert_eq!(progress.next().await.unwrap().progress(), step);
        }
        rig.release();
        call.await.unwrap().unwrap();
        assert!(progress.next().await.is_none());
    })
    .await;
}

#[tokio::test]
async fn a_callback_that_panics_spoils_no_other_call() {
    each(ALL, async |setup| {
        let rig = setup.start(spec().on("write", [Act::Progress(1), Act::Elicit]));
        let server = rig
            .server()
            .on_elicitation(async |_| panic!("in the handler"));
        let connection = Connection::new(server);
        let with_progress = write(&connection).on_progress(|_| panic!("in the callback"));
        for call in [with_progress, write(&connection)] {
            if let Ok(Err(error)) = tokio::spawn(call).await {
                assert_ne!(error.kind(), ErrorKind::Timeout, "{error}");
            }
            works(&connection).await;
        }
    })
    .await;
}

fn answering(server: Server, answer: Answer) -> Connection {
    Connection::new(server.on_elicitation(move |request| {
        assert_eq!(request.message(), "Who is asking?");
        assert_eq!(request.schema().unwrap()["required"], json!(["name"]));
        std::future::ready(answer.clone())
    }))
}

#[tokio::test]
async fn the_handler_answers_a_servers_question() {
    let ada = json!({"name": "Ada"});
    let answers = [
        (
            Answer::Accept(ada.clone()),
            json!({"action": "accept", "content": ada}),
        ),
        (Answer::Decline, json!({"action": "decline"})),
        (Answer::Cancel, json!({"action": "cancel"})),
    ];
    let in_task = pairs(MODERN, &[Act::Task(Box::new(Act::Elicit))]);
    let questions = [pairs(ALL, &[Act::Elicit]), in_task].concat();
    each(
        &pairs(&questions, &answers),
        async |((setup, question), (answer, sent))| {
            let rig = setup.start(spec().on("write", [question]));
            let reply = write(&answering(rig.server(), answer)).await.unwrap();
            assert_eq!(reply.structured(), Some(&sent));
            assert_eq!(rig.runs("write"), 1);
        },
    )
    .await;
}

#[tokio::test]
async fn without_a_handler_a_question_is_never_accepted() {
    each(ALL, async |setup| {
        let rig = setup.start(spec().on("write", [Act::Elicit]));
        match write(&rig.connection()).await {
            Ok(reply) => assert_eq!(reply.structured(), Some(&json!({"action": "decline"}))),
            Err(error) => assert_eq!(error.kind(), ErrorKind::Protocol, "{error}"),
        }
    })
    .await;
}

#[tokio::test]
async fn a_question_that_waits_for_its_user_holds_up_no_other_call() {
    each(ALL, async |setup| {
        let rig = setup.start(spec().on("write", [Act::Elicit]));
        let (asked, mut questions) = tokio::sync::mpsc::unbounded_channel();
        let connection = Connection::new(rig.server().on_elicitation(move |_| {
            let (answer, answered) = tokio::sync::oneshot::channel();
            asked.send(answer).unwrap();
            async { answered.await.unwrap() }
        }));
        let waiting = tokio::spawn(write(&connection));
        let answer = questions.recv().await.unwrap();
        works(&connection).await;
        answer.send(Answer::Decline).unwrap();
        waiting.await.unwrap().unwrap();
    })
    .await;
}

#[tokio::test]
async fn rounds_carry_the_state_under_new_ids_until_the_deadline() {
    each(MODERN, async |setup| {
        let rig = setup.start(
            spec()
                .on("put", [Act::Rounds(3)])
                .on("write", [Act::Rounds(u32::MAX)]),
        );
        let connection = rig.connected().await;
        let calls = rig.calls("put");
        let states = Vec::from_iter(
            calls
                .iter()
                .map(|call| call.params()["requestState"].as_str()),
        );
        assert_eq!(states, [None, Some("1"), Some("2"), Some("3")]);
        assert!(
            calls
                .windows(2)
                .all(|pair| pair[0].message["id"] != pair[1].message["id"])
        );
        let endless = write(&connection).timeout(SHORT).await;
        assert!(fails(endless, ErrorKind::Timeout, &[]).may_have_run());
    })
    .await;
}

#[tokio::test]
async fn rounds_that_ask_for_nothing_go_on_and_those_that_ask_are_counted() {
    let question = json!({"method": "roots/list"});
    let asking = json!({"resultType": "input_required", "inputRequests": {"r": question}, "requestState": "s"});
    each(MODERN, async |setup| {
        let spec = spec().on("put", [Act::Rounds(15)]);
        let rig = setup.start(spec.on("write", [Act::result(asking.clone())]));
        let connection = Connection::new(rig.server().roots(["."]));
        works(&connection).await;
        assert_eq!(rig.calls("put").len(), 16);
        fails(
            write(&connection).await,
            ErrorKind::Protocol,
            &["10 rounds"],
        );
        assert_eq!(rig.calls("write").len(), 10);
    })
    .await;
}

fn task(work: Act) -> Act {
    Act::Task(Box::new(work))
}

#[tokio::test]
async fn a_task_is_polled_to_its_end() {
    each(MODERN, async |setup| {
        let done = Act::Hold.then(Act::structured(json!({"count": 3, "ratio": 0.5})));
        let script = [
            done,
            Act::tool_error("no luck"),
            Act::error(-32603, "broke"),
        ]
        .map(task);
        let rig = setup.start(spec().on("measure", script));
        let measure = rig.client().measure();
        let call = tokio::spawn(measure.clone().call());
        eventually("two polls", || rig.received("tasks/get").len() >= 2).await;
        rig.release();
        assert_eq!(call.await.unwrap().unwrap().count, 3);
        fails(measure.clone().call().await, ErrorKind::Tool, &["no luck"]);
        assert_eq!(
            fails(measure.call().await, ErrorKind::Protocol, &["broke"]).code(),
            Some(-32603)
        );
        assert_eq!(rig.runs("measure"), 3);
    })
    .await;
}

#[tokio::test]
async fn a_task_is_cancelled_when_its_call_is_dropped_or_times_out() {
    each(MODERN, async |setup| {
        let rig = setup.start(
            spec()
                .on("write", [task(Act::Hang)])
                .on("echo", [task(Act::Hang)]),
        );
        let connection = rig.connection();
        let call = tokio::spawn(write(&connection));
        eventually("a poll", || !rig.received("tasks/get").is_empty()).await;
        call.abort();
        rig.has_cancelled("write").await;

        let result = connection.call("echo", json!({})).timeout(SHORT).await;
        assert!(fails(result, ErrorKind::Timeout, &[]).may_have_run());
        rig.has_cancelled("echo").await;
    })
    .await;
}

#[tokio::test]
async fn a_failed_poll_does_not_run_the_tool_again() {
    let failures = [Act::status(429), Act::status(503), Act::Disconnect];
    each(&pairs(MODERN_HTTP, &failures), async |(setup, failure)| {
        let spec = spec()
            .on("write", [task(Act::Normal)])
            .on("tasks/get", [failure, Act::Normal]);
        let rig = setup.start(spec);
        if let Err(error) = write(&rig.connection()).await {
            assert!(error.may_have_run(), "{error}");
        }
        assert_eq!(rig.runs("write"), 1);
    })
    .await;
}
