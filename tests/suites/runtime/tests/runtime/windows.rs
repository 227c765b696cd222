//! A server that is started as `npx` starts one on Windows: by a batch file, among other processes.

use std::fs::{self, File};

use mcp_bindgen::{Connection, Server, json};
use test_servers::{Act, eventually};

use crate::support::*;

#[tokio::test]
async fn a_batch_file_is_found_on_the_entrys_path_and_its_whole_tree_is_ended() {
    let folder = tempfile::Builder::new()
        .prefix("Program Files")
        .tempdir()
        .unwrap();
    let program = folder.path().join("server.exe");
    fs::copy(SERVER, &program).unwrap();
    // npm installs both, and only the second can run here.
    fs::write(folder.path().join("launcher"), "#!/bin/sh\n").unwrap();
    fs::write(
        folder.path().join("launcher.cmd"),
        "@\"%~dp0server.exe\" %*\r\n",
    )
    .unwrap();

    let stubborn = Act::Stubborn.then(Act::Grandchild);
    let rig = STDIO[0].start(spec().on_start([stubborn]).on("write", [Act::Describe]));
    let server = Server::stdio("launcher").env("Path", folder.path());
    let connection = Connection::new(
        server
            .args(rig.args())
            .args(["two words"])
            .timeout(PATIENCE),
    );
    let reply = write(&connection).await.unwrap();
    let args = reply.structured().unwrap()["args"].as_array().unwrap();
    assert_eq!(args.last(), Some(&json!("two words")));

    // A program's file cannot be written while any process runs it.
    let is_running = || File::options().write(true).open(&program).is_err();
    assert!(rig.pids().len() == 2 && is_running());
    connection.close().await;
    eventually("the server's processes to end", || !is_running()).await;
}
