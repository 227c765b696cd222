//! Finding out which era of the protocol a server speaks.

use mcp_bindgen::{Connection, Era as Spoken, ErrorKind, json};
use test_servers::{Act, Era};

use crate::support::*;

const WIRES: [Wire; 3] = [Wire::Stdio, Wire::Json, Wire::Events];

#[tokio::test]
async fn each_era_is_found_and_the_newer_is_preferred() {
    let eras = [
        (Era::Modern, Spoken::Modern),
        (Era::Legacy, Spoken::Legacy),
        (Era::Both, Spoken::Modern),
    ];
    each(&pairs(&WIRES, &eras), async |(wire, (era, expected))| {
        let rig = Setup(wire, era).start(spec());
        assert_eq!(rig.connected().await.era(), Some(expected));
        assert_eq!(rig.calls("put")[0].is_modern(), expected == Spoken::Modern);
        assert_eq!(rig.starts(), 1);
    })
    .await;
}

#[tokio::test]
async fn a_legacy_server_is_reached_however_it_takes_the_probe_and_is_not_probed_again() {
    let data = json!({"requested": "2026-07-28", "supported": ["2025-11-25", "2025-06-18"]});
    let anywhere = [
        Act::error(-32601, "Method not found"),
        Act::error(-32602, "Invalid request parameters"),
        Act::error(-32002, "Server not initialized"),
        Act::Error(
            json!({"code": -32022, "message": "Unsupported protocol version", "data": data}),
        ),
        Act::result(json!({})),
        Act::Hang,
        Act::Exit(1),
    ];
    let over_http = [400, 404, 405, 406, 500, 202].map(Act::status);
    let cases = [pairs(&WIRES, &anywhere), pairs(&WIRES[1..2], &over_http)].concat();
    each(&cases, async |(wire, reaction)| {
        let rig = Setup(wire, Era::Legacy).start(spec().on("server/discover", [reaction]));
        let connection = rig.connected().await;
        assert_eq!(connection.era(), Some(Spoken::Legacy));
        assert_eq!(
            rig.received("initialize")[0].params()["protocolVersion"],
            "2025-11-25"
        );
        let probes = rig.received("server/discover").len();
        connection.close().await;
        works(&connection).await;
        assert_eq!(rig.received("initialize").len(), 2);
        assert_eq!(rig.received("server/discover").len(), probes);
    })
    .await;
}

#[tokio::test]
async fn a_modern_server_that_is_slow_to_start_is_still_reached() {
    // As under `npx` or `uvx` on a cold cache: longer than a probe is waited for.
    let rig = STDIO[0].start(spec().on_start([Act::Sleep(11_000), Act::Sleep(0)]));
    assert_eq!(rig.connected().await.era(), Some(Spoken::Modern));
}

#[tokio::test]
async fn a_passing_failure_of_the_probe_does_not_lose_a_modern_server() {
    each(&[503, 500, 429], async |status| {
        let rig =
            MODERN_HTTP[0].start(spec().on("server/discover", [Act::status(status), Act::Normal]));
        let connection = rig.connection();
        _ = write(&connection).await;
        works(&connection).await;
    })
    .await;
}

#[tokio::test]
async fn a_remembered_era_is_given_up_when_the_server_is_upgraded() {
    each(&WIRES, async |wire| {
        let unknown = Act::error(-32601, "Method not found");
        let spec = spec().on("server/discover", [unknown.clone(), Act::Normal]);
        let rig = Setup(wire, Era::Both).start(spec.on("initialize", [Act::Normal, unknown]));
        let connection = rig.connected().await;
        assert_eq!(connection.era(), Some(Spoken::Legacy));
        connection.close().await;
        works(&connection).await;
        assert_eq!(connection.era(), Some(Spoken::Modern));
    })
    .await;
}

#[tokio::test]
async fn a_chosen_era_is_the_only_one_tried() {
    each(&WIRES, async |wire| {
        let rig = Setup(wire, Era::Both).start(spec());
        works(&Connection::new(rig.server().era(Spoken::Legacy))).await;
        assert_eq!(rig.received("server/discover"), []);

        let rig = Setup(wire, Era::Legacy).start(spec());
        let connection = Connection::new(rig.server().era(Spoken::Modern));
        fails(write(&connection).await, ErrorKind::Connect, &[]);
        assert_eq!(rig.received("initialize"), []);
    })
    .await;
}

#[tokio::test]
async fn the_oldest_revisions_are_spoken() {
    each(&pairs(&WIRES, &["2024-11-05", "2025-03-26", "2025-06-18"]), async |(wire, version)| {
        let info = json!({"name": "old", "version": "0.1"});
        let result = json!({"protocolVersion": version, "capabilities": {"tools": {}}, "serverInfo": info});
        let rig = Setup(wire, Era::Legacy).start(spec().on("initialize", [Act::result(result)]));
        rig.connected().await;
        let header = rig.calls("put")[0].header("mcp-protocol-version").map(str::to_owned);
        assert!(header.is_none_or(|header| header == version));
    })
    .await;
}
