//! The server's own tests, through the client that its users would generate.

use calculator::Calculator;
use mcp_bindgen::{Error, ErrorKind, Server, assert_manifest_is_current, mcp_server};

mcp_server!("calc", shared = false);

fn server() -> Server {
    Server::in_process(|| Calculator)
}

#[tokio::test]
async fn the_manifest_is_current() {
    assert_manifest_is_current(server(), "mcp/calc.json").await;
}

#[tokio::test]
async fn it_adds_and_refuses_to_divide_by_zero() -> Result<(), Error> {
    let calc = calc::Client::new(server());
    assert_eq!(calc.add().a(1).b(2).call().await?.value, 3);

    let error = calc.divide().a(1).b(0).call().await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Tool);
    assert_eq!(error.message(), "cannot divide by 0");
    Ok(())
}
