//! One server, declared with and without `unify_types` and `formats`, in a child process.

use chrono::{DateTime, Utc};
use mcp_bindgen::{Bindings, Call, Connection, ErrorKind, Server, Value, json, mcp_server};
use serde::{Deserialize, Serialize};
use test_servers::{Spec, TestServer};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct OrderId(pub(crate) String);

mcp_server!("shop", module = pub(crate) plain, shared = false, unify_types = false);

mcp_server!(
    "shop",
    module = pub(crate) unified,
    shared = false,
    formats = {
        "order-id" = OrderId,
        "date-time" = DateTime<Utc>,
        "path" = std::path::PathBuf,
        "size" = u8,
    },
);

mcp_server!(
    "shop",
    module = pub(crate) formatted,
    shared = false,
    unify_types = false,
    formats = { "order-id" = self::OrderId },
);

pub(crate) struct Shop(TestServer);

impl Shop {
    pub(crate) fn start<C: Bindings>(spec: Spec) -> (Self, C) {
        let manifest: Value = serde_json::from_slice(C::MANIFEST).unwrap();
        let spec = spec.tools(manifest["tools"].as_array().unwrap().clone());
        let child = TestServer::stdio(env!("CARGO_BIN_EXE_bindings-test-server"), spec);
        let connection = Connection::new(Server::stdio(child.command()).args(child.args()));
        (Self(child), C::from_connection(connection))
    }

    /// The arguments as the server got them, with their keys in that order.
    pub(crate) fn sent<T>(&self, call: Call<T>) -> Value {
        call.raw().blocking().unwrap();
        let calls = self.0.received("tools/call");
        calls.last().unwrap().arguments().clone()
    }

    pub(crate) fn refusal<T>(&self, call: Call<T>) -> String {
        let before = self.0.received("tools/call").len();
        let error = call.raw().blocking().unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Config);
        assert_eq!(self.0.received("tools/call").len(), before);
        error.message().into()
    }
}

pub(crate) fn order() -> Value {
    json!({
        "id": "7", "status": "open", "lines": [{ "sku": "pen", "quantity": 2 }],
        "payment": { "kind": "cash", "change": 0.5 }, "placed": "2024-05-01T10:00:00Z",
        "scores": { "risk": 0.25 }, "meta": { "z": 1, "a": 2 },
        "parent": { "id": "6", "status": "shipped", "lines": [] },
    })
}
