//! How fast a template reads a long log.

use std::fmt::Write;
use std::time::{Duration, Instant};

use mcp_bindgen_manifest::text::{Entry, Reading};
use serde::Deserialize;
use serde_json::json;

use crate::Result;

const RUNS: usize = 9;

#[derive(Deserialize)]
struct Commit {
    hash: String,
    author: String,
    time: i64,
    message: String,
}

pub(crate) fn run(records: usize) -> Result<()> {
    let mut log = String::from("Commit history:\n");
    for index in 0..records {
        let (author, time) = (index % 97, 1_700_000_000 + index);
        let head = format!("Commit: {index:016x}\nAuthor: Writer {author}\nDate: {time}");
        writeln!(log, "{head}\nMessage: Mend \"part\" {index} of the log\n")?;
    }
    let (cut_off, last_line) = (log.clone() + "(3 more)", log.lines().count() + 1);
    let (line, lines) = (reading("{message}")?, reading("{message:lines}")?);
    let commits: Vec<Commit> = serde_json::from_str(&line.read(&log)?)?;
    let is_whole = |it: &Commit| {
        it.hash.len() == 16
            && it.author.starts_with('W')
            && it.time > 0
            && it.message.ends_with("log")
    };
    assert_eq!(commits.iter().filter(|it| is_whole(it)).count(), records);
    assert_eq!(line.read(&log)?, lines.read(&log)?);

    let megabytes = log.len() as f64 / 1e6;
    println!("{records} records, {megabytes:.1} MB, median of {RUNS} runs");
    let row = |name: &str, work: &dyn Fn() -> bool| {
        let speed = megabytes / median(work).as_secs_f64();
        println!("{name:<28}{speed:>6.0} MB/s");
    };
    row("to JSON", &|| line.read(&log).is_ok());
    row("to JSON, with `:lines`", &|| lines.read(&log).is_ok());
    row("to structs, with `:lines`", &|| {
        (lines.read(&log)).is_ok_and(|json| serde_json::from_str::<Vec<Commit>>(&json).is_ok())
    });
    row("fails on its last line", &|| {
        line.read(&cut_off).is_err_and(|it| it.line() == last_line)
    });
    Ok(())
}

fn reading(message: &str) -> Result<Reading> {
    let each =
        format!("Commit: {{hash}}\nAuthor: {{author}}\nDate: {{time:i64}}\nMessage: {message}");
    let entry = Entry::from_json(&json!({ "under": "Commit history:", "each": each }));
    let entry = entry.map_err(|mut errors| errors.remove(0))?;
    Ok(entry.reading().ok_or("it has no template")?.clone())
}

fn median(work: &dyn Fn() -> bool) -> Duration {
    let mut times = [(); RUNS].map(|()| {
        let start = Instant::now();
        assert!(work(), "the log gave the wrong outcome");
        start.elapsed()
    });
    times.sort();
    times[RUNS / 2]
}
