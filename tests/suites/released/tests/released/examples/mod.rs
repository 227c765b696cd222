//! The examples as they were released. The quickstart is in `src/bin`.

mod github;
mod history_report;

#[test]
fn the_quickstart_runs() {
    let program = env!("CARGO_BIN_EXE_released-quickstart");
    let output = std::process::Command::new(program).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(
        text.starts_with("Opened #4: Typos reach production"),
        "{text}"
    );
    assert!(text.contains("there is no issue 99"), "{text}");
}
