//! Keeps the benchmark runnable. Its figures are not judged here.

#![cfg(target_os = "linux")]

use std::process::Command;

fn speed(args: &[&str]) -> String {
    let output = Command::new(env!("CARGO_BIN_EXE_speed"))
        .args(args)
        .output()
        .unwrap();
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success(), "{text}");
    text
}

#[test]
fn every_client_gets_right_answers_on_every_wire() {
    let table = speed(&["one", "stall", "1mb", "--runs", "1", "--millis", "20"]);
    let clients = table.lines().map(|line| line.split_whitespace().nth(1));
    let typed = clients.filter(|client| *client == Some("typed"));
    assert_eq!(typed.count(), 8, "{table}");
}

#[test]
fn a_short_soak_mixes_up_no_replies() {
    let table = speed(&["soak", "--calls", "12000"]);
    assert!(table.contains("    12000     30 "), "{table}");
}

#[test]
fn every_log_is_read_whole_or_refused_at_its_last_line() {
    let table = speed(&["text", "--records", "50"]);
    assert_eq!(table.matches("MB/s").count(), 4, "{table}");
}
