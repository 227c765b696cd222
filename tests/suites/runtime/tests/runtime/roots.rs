//! The first call waits for a server that asks for its roots after the handshake.
#![expect(deprecated, reason = "rmcp marks roots so, and servers still use them")]

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use mcp_bindgen::{Connection, Era, Server};
use rmcp::model::{CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock};
use rmcp::service::{NotificationContext, RequestContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use test_servers::Act;

use crate::support::*;

/// As the reference filesystem server does, it serves calls while it asks and checks the answer.
#[derive(Default)]
struct Files(Arc<OnceLock<String>>);

impl ServerHandler for Files {
    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        let root = Arc::clone(&self.0);
        tokio::spawn(async move {
            tokio::time::sleep(Duration::from_millis(100)).await;
            let mut roots = context.peer.list_roots().await.unwrap().roots;
            tokio::time::sleep(Duration::from_millis(20)).await;
            root.set(roots.remove(0).uri).unwrap();
        });
    }

    async fn call_tool(
        &self,
        _: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let root = self.0.get().map_or("access denied", String::as_str);
        Ok(CallToolResult::success(vec![ContentBlock::text(root)]).into())
    }
}

#[tokio::test]
async fn the_first_call_of_each_session_finds_the_roots_taken_in() {
    let server = Server::in_process(Files::default).era(Era::Legacy);
    let connection = Connection::new(server.roots(["file:///notes"]));
    for _ in 0..3 {
        assert_eq!(write(&connection).await.unwrap().text(), "file:///notes");
        connection.close().await;
    }
}

#[tokio::test]
async fn a_server_that_never_asks_is_called_all_the_same() {
    each(
        &pairs(LEGACY, &[Act::Normal, Act::Hang]),
        async |(setup, ping)| {
            let rig = setup.start(spec().on("ping", [ping]));
            works(&Connection::new(rig.server().roots(["."]))).await;
        },
    )
    .await;
}

#[tokio::test]
async fn nothing_waits_without_roots_or_in_the_modern_era() {
    each(STDIO, async |setup| {
        let rig = setup.start(spec());
        let server = match setup.1 {
            test_servers::Era::Modern => rig.server().era(Era::Modern).roots(["."]),
            _ => rig.server().era(Era::Legacy),
        };
        works(&Connection::new(server)).await;
        assert_eq!(rig.received("ping"), []);
    })
    .await;
}
