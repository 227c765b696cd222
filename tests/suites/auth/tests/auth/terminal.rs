//! The default step through the browser, in a process of its own.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};

use mcp_bindgen_auth_tests::{Rules, approve, visit};
use rustix::pty::{self, OpenptFlags};

use crate::support::{PROGRAM, Setup, assert_says, call_once, run};

/// Reads the program's messages up to the first that has `text`.
fn wait_for(messages: &mut impl BufRead, text: &str) -> String {
    let mut lines = messages.lines().map(Result::unwrap);
    lines
        .find(|line| line.contains(text))
        .expect(text)
        .trim()
        .to_owned()
}

fn start_login(setup: &Setup) -> Child {
    setup
        .project
        .program("login")
        .stdin(Stdio::piped())
        .spawn()
        .unwrap()
}

#[test]
fn a_program_with_no_terminal_never_opens_a_browser() {
    let setup = Setup::new(Rules::default());
    let error = run(setup.project.program("call").env("BROWSER", PROGRAM)).unwrap_err();
    assert_says(
        error,
        "it needs a login; run `cargo mcp-bindgen login demo`",
    );
    assert_eq!(setup.provider.seen().registrations, 0);
}

#[test]
fn the_browser_opens_when_asked_for_and_the_address_is_printed() {
    for verb in ["login", "call-interactive"] {
        let setup = Setup::new(Rules::default());
        let output = setup
            .project
            .program(verb)
            .env("BROWSER", PROGRAM)
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
        assert_says(String::from_utf8_lossy(&output.stderr), "/authorize?");
        run(&mut setup.project.program("call")).unwrap();
    }
}

#[tokio::test]
async fn the_redirect_can_be_pasted() {
    let setup = Setup::new(Rules::default());
    let mut program = start_login(&setup);
    let mut messages = BufReader::new(program.stderr.take().unwrap());
    let redirect = approve(&wait_for(&mut messages, "/authorize?")).unwrap();
    let wrong = redirect.replace("state=", "state=x");
    write!(
        program.stdin.as_ref().unwrap(),
        "\n{wrong}\n {redirect}\r\nnext\n"
    )
    .unwrap();
    wait_for(&mut messages, "not the answer to this login");
    let output = program.wait_with_output().unwrap();
    assert_eq!(
        String::from_utf8_lossy(&output.stdout),
        "logged in\nthen read: next\n"
    );
    call_once(setup.unattended()).await.unwrap();
}

#[test]
fn a_login_that_the_browser_finished_leaves_the_programs_input_alone() {
    let setup = Setup::new(Rules::default());
    let mut program = start_login(&setup);
    let mut messages = BufReader::new(program.stderr.take().unwrap());
    let mut printed = BufReader::new(program.stdout.take().unwrap());
    assert_eq!(
        visit(&wait_for(&mut messages, "/authorize?"))
            .unwrap()
            .status,
        200
    );
    wait_for(&mut printed, "logged in");
    writeln!(program.stdin.take().unwrap(), "next").unwrap();
    assert_eq!(wait_for(&mut printed, "then read"), "then read: next");
    assert!(program.wait().unwrap().success());
}

#[test]
fn at_a_terminal_a_call_logs_in_by_itself() {
    let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
    let keyboard = pty::openpt(flags).unwrap();
    pty::unlockpt(&keyboard).unwrap();
    let terminal = || pty::ioctl_tiocgptpeer(&keyboard, flags).unwrap();
    let setup = Setup::new(Rules::default());
    let mut program = setup.project.program("call");
    program.env("BROWSER", PROGRAM).stdin(terminal());
    // As in a build: cargo keeps the messages, so nobody would see the address.
    assert_says(run(&mut program).unwrap_err(), "it needs a login");
    run(program.stderr(terminal())).unwrap();
    assert_eq!(setup.provider.seen().logins.len(), 1);
}
