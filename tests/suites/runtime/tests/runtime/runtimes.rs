//! One connection, used from many runtimes and from none.

use mcp_bindgen::{Connection, ErrorKind, json};
use test_servers::Act;
use tokio::runtime::{Builder, Runtime};

use crate::support::*;

/// What `#[tokio::test]` builds.
fn runtime() -> Runtime {
    Builder::new_current_thread().enable_all().build().unwrap()
}

#[test]
fn a_connection_outlives_the_runtime_that_opened_it() {
    for setup in ALL {
        let rig = setup.start(spec());
        let (dropped, idle) = (rig.connection(), rig.connection());
        runtime().block_on(works(&dropped));
        let idle_runtime = runtime();
        idle_runtime.block_on(works(&idle));
        runtime().block_on(works(&dropped));
        runtime().block_on(works(&idle));
        assert!(
            rig.starts() <= 2 && rig.received("initialize").len() <= 2,
            "{setup:?}"
        );
    }
}

#[test]
fn a_runtime_that_ends_mid_call_cancels_only_that_call() {
    for setup in ALL {
        let rig = setup.start(spec().on("write", [Act::Hang]));
        let (connection, ending) = (rig.connection(), runtime());
        ending.spawn(write(&connection));
        ending.block_on(rig.has_run("write", 1));
        drop(ending);
        runtime().block_on(rig.has_cancelled("write"));
        runtime().block_on(works(&connection));
    }
}

mcp_bindgen::mcp_server!("faulty", module = shared_faulty);

#[test]
fn the_shared_client_serves_many_short_lived_runtimes_at_once() {
    let rig = STDIO[0].start(spec());
    shared_faulty::Client::set_shared(rig.server()).unwrap();
    std::thread::scope(|scope| {
        for thread in 0..8 {
            scope.spawn(move || {
                for count in thread * 10..thread * 10 + 10 {
                    let call = shared_faulty::measure().count(count).ratio(0.5).call();
                    assert_eq!(runtime().block_on(call).unwrap().count, count);
                }
            });
        }
    });
    assert_eq!(rig.starts(), 1);
    shared_faulty::Client::set_shared(rig.server()).unwrap_err();
    runtime().block_on(shared_faulty::Client::shared().connection().close());
}

fn times_out_and_works(
    wait: impl Fn(
        mcp_bindgen::Call<mcp_bindgen::Reply>,
    ) -> Result<mcp_bindgen::Reply, mcp_bindgen::Error>,
) {
    for setup in ALL {
        let rig = setup.start(spec().on("write", [Act::Hang]));
        let connection: Connection = rig.connection();
        let reply = wait(connection.call("echo", json!({"n": 1}))).unwrap();
        assert_eq!(reply.structured(), Some(&json!({"n": 1})));
        fails(
            wait(write(&connection).timeout(SHORT / 20)),
            ErrorKind::Timeout,
            &[],
        );
    }
}

#[test]
fn a_call_blocks_where_there_is_no_runtime() {
    times_out_and_works(|call| call.blocking());
}

#[tokio::test]
async fn a_blocking_call_inside_a_runtime_neither_panics_nor_deadlocks() {
    times_out_and_works(|call| call.blocking());
}

#[test]
fn a_call_needs_neither_tokios_timers_nor_its_reactor() {
    let bare = Builder::new_current_thread().build().unwrap();
    times_out_and_works(|call| bare.block_on(call));
}
