//! Servers that stop answering, and listings that are slow or fail.

use futures::future::join_all;
use mcp_bindgen::{Connection, ErrorKind};
use test_servers::{Act, eventually};

use crate::support::*;

#[tokio::test]
async fn a_stuck_child_is_replaced_and_fails_no_later_call() {
    each(&pairs(STDIO, &[1, 4]), async |(setup, children)| {
        let rig = setup.start(spec().on("write", [Act::Freeze]));
        let connection = Connection::new(rig.server().children(children));
        works(&connection).await;
        fails(
            write(&connection).timeout(SHORT).await,
            ErrorKind::Timeout,
            &[],
        );
        for _ in 0..8 {
            works(&connection).await;
        }
        assert_eq!(rig.runs("write"), 1);
        #[cfg(target_os = "linux")]
        eventually("the stuck child to end", || {
            process_state(rig.pids()[0]).is_none()
        })
        .await;
    })
    .await;
}

#[tokio::test]
async fn a_silent_event_stream_is_replaced() {
    let silent = ["write", "ping", "tools/list"];
    let rig = ALL[6].start(
        silent
            .into_iter()
            .fold(spec(), |spec, it| spec.on(it, [Act::Hang])),
    );
    let connection = rig.connected().await;
    fails(
        write(&connection).timeout(SHORT).await,
        ErrorKind::Timeout,
        &[],
    );
    works(&connection).await;
    assert_eq!(connection.metrics().sessions_opened(), 2);
}

#[tokio::test]
async fn a_child_that_still_answers_keeps_its_state() {
    each(STDIO, async |setup| {
        let rig = setup.start(spec().on("write", [Act::Hang]));
        let connection = rig.connected().await;
        let outcome = write(&connection).timeout(SHORT * 5).on_progress(drop);
        let call = tokio::spawn(outcome);
        rig.has_run("write", 1).await;
        call.abort();
        eventually("a probe", || !rig.received("ping").is_empty()).await;
        works(&connection).await;
        assert_eq!(rig.starts(), 1);
    })
    .await;
}

#[cfg(unix)]
#[tokio::test]
async fn a_child_whose_probe_waits_behind_another_call_keeps_its_state() {
    let connection = Connection::new(shell_server("sleep 2.2; answer '{}'"));
    connection.capabilities().await.unwrap();
    let (given_up, slow) = tokio::join!(write(&connection).timeout(SHORT), write(&connection));
    fails(given_up, ErrorKind::Timeout, &[]);
    slow.unwrap();
    write(&connection).await.unwrap();
    assert_eq!(connection.metrics().sessions_opened(), 1);
}

#[tokio::test]
async fn untyped_calls_share_one_listing_however_it_goes() {
    let listings = [Act::Normal, Act::Hang, Act::error(-32603, "broken")];
    each(&pairs(MODERN_HTTP, &listings), async |(setup, listing)| {
        let rig = setup.start(spec().on("tools/list", [listing]));
        let connection = rig.connection();
        join_all((0..100).map(|_| works(&connection))).await;
        assert_eq!(rig.received("tools/list").len(), 1);
    })
    .await;
}

#[tokio::test]
async fn a_listing_outlives_the_call_that_began_it() {
    let rig = MODERN_HTTP[0].start(spec().on("tools/list", [Act::Hold]));
    let connection = rig.connection();
    let first = tokio::spawn(write(&connection));
    eventually("a listing", || rig.received("tools/list").len() == 1).await;
    first.abort();
    rig.release();
    works(&connection).await;
    assert_eq!(rig.received("tools/list").len(), 1);
}

#[tokio::test]
async fn cancellations_do_not_wait_for_each_other() {
    const CALLS: usize = 40;
    // None of them is answered, so each must have been sent without waiting for another.
    let held = axum::middleware::from_fn(
        async |request: axum::extract::Request, next: axum::middleware::Next| {
            let (head, body) = request.into_parts();
            let body = axum::body::to_bytes(body, usize::MAX).await.unwrap();
            let is_cancellation =
                String::from_utf8_lossy(&body).contains("notifications/cancelled");
            let response = next
                .run(axum::extract::Request::from_parts(head, body.into()))
                .await;
            if is_cancellation {
                std::future::pending::<()>().await;
            }
            response
        },
    );
    let spec = spec()
        .era(test_servers::Era::Legacy)
        .on("write", [Act::Hang]);
    let server =
        test_servers::TestServer::http_with(spec, move |router| router.layer(held.clone()));
    let connection = Connection::new(mcp_bindgen::Server::http(server.url()).timeout(PATIENCE * 2));
    let calls = Vec::from_iter((0..CALLS).map(|_| tokio::spawn(write(&connection))));
    eventually("every call", || server.runs("write") == CALLS).await;
    calls.iter().for_each(|call| call.abort());
    eventually("every cancellation", || {
        server.cancellations("write") == CALLS
    })
    .await;
    works(&connection).await;
}
