//! However a program ends, it does so by itself and leaves no process behind.

use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use mcp_bindgen::{Connection, Era, Server};
use test_servers::{Act, eventually};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::Command;

use crate::support::*;

/// Signals a process that a test started, or with a negative id its group.
pub(crate) fn signal(name: &str, id: i64) {
    let mut shell = std::process::Command::new("sh");
    let status = shell
        .args(["-c", &format!("kill -s {name} -- {id}")])
        .status();
    assert!(status.unwrap().success());
}

/// Runs the program against a child and a grandchild that ignore both EOF and SIGTERM.
async fn leave(way: &str, once_called: impl Fn(i64)) -> ExitStatus {
    let stubborn = Act::Stubborn.then(Act::Grandchild);
    let rig = STDIO[0].start(spec().on_start([stubborn]).on("write", [Act::Hang]));
    // A shell's background job, such as a CI run, passes on an ignored SIGINT.
    let mut program = Command::new("env")
        .args(["--default-signal", env!("CARGO_BIN_EXE_leaving-program")])
        .args([way, rig.command()])
        .args(rig.args())
        .process_group(0)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .kill_on_drop(true)
        .spawn()
        .unwrap();
    let _open_stdin = program.stdin.take();
    let mut lines = BufReader::new(program.stdout.take().unwrap()).lines();
    assert_eq!(lines.next_line().await.unwrap().unwrap(), "called");
    assert_eq!(rig.pids().len(), 2);
    once_called(program.id().unwrap().into());
    let status = program.wait().await.unwrap();
    all_ended(&rig).await;
    // Whoever reads the program's output, such as a shell, is not kept waiting either.
    assert_eq!(lines.next_line().await.unwrap(), None);
    status
}

#[tokio::test]
async fn no_process_outlives_a_program_that_ends() {
    let ways = [
        ("return", 0),
        ("return-mid-call", 0),
        ("leak", 0),
        ("drop-runtime-first", 0),
        ("panic", 101),
        ("exit", 7),
    ];
    each(&ways, async |(way, code)| {
        assert_eq!(leave(way, |_| {}).await.code(), Some(code));
    })
    .await;
}

#[tokio::test]
async fn no_process_outlives_a_program_that_is_signalled() {
    // A terminal and most supervisors signal the whole group, where a reaper must not be.
    let (process, group) = (1, -1);
    let signals = [("INT", 2), ("TERM", 15), ("KILL", 9)];
    each(
        &pairs(&signals, &[process, group]),
        async |((name, number), sign)| {
            let status = leave("wait", |pid| signal(name, sign * pid)).await;
            assert_eq!(
                status.signal(),
                Some(number),
                "the library handled the signal"
            );
        },
    )
    .await;
}

/// A server that takes this long to write a file once its input has ended.
fn saving(seconds: &str, file: &Path) -> String {
    let serving = shell_script("answer '{\"content\":[]}'");
    format!("{serving}; sleep {seconds}; : >'{}'", file.display())
}

#[tokio::test]
async fn a_closed_child_has_its_exit_timeout_to_save() {
    let cases = [
        ("1.2", None, true),
        ("3.5", Some(30), true),
        ("30", Some(1), false),
    ];
    each(&cases, async |(needed, allowed, is_saved)| {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("saved");
        let mut server = Server::stdio("sh").args(["-c", &saving(needed, &file)]);
        if let Some(seconds) = allowed {
            server = server.exit_timeout(Duration::from_secs(seconds));
        }
        let connection = Connection::new(server.era(Era::Legacy));
        write(&connection).await.unwrap();
        connection.close().await;
        assert_eq!(file.exists(), is_saved);
    })
    .await;
}

#[tokio::test]
async fn a_child_has_time_to_save_when_the_program_exits_without_closing_it() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("saved");
    let mut program = Command::new(env!("CARGO_BIN_EXE_leaving-program"));
    program.args(["exit", "sh", "-c", &saving("1.2", &file)]);
    assert_eq!(program.output().await.unwrap().status.code(), Some(7));
    eventually("the child to save", || file.exists()).await;
}
