//! Times `diff` from start to exit, on lists of 260 and of 2,600 tools.
//!
//! `cargo bench -p drift-speed --bench diff`

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::{Map, Value, json};

const RUNS: usize = 5;

/// About 4 KB, which is more than most real tools have.
fn tool(index: usize, changed: bool) -> Value {
    let text = |what: &str| {
        format!("The {what} of tool {index}, described at the length that servers use.")
    };
    let mut arguments: Map<_, _> = (0..8)
        .map(|n| {
            (
                format!("argument_{n}"),
                json!({ "type": "string", "description": text("argument") }),
            )
        })
        .collect();
    arguments.insert(
        "state".into(),
        if changed {
            json!({ "type": "string" })
        } else {
            json!({ "enum": ["open", "closed"] })
        },
    );
    arguments.insert(
        "limit".into(),
        json!({ "type": "integer", "maximum": if changed { 50 } else { 100 } }),
    );
    let fields: Map<_, _> = (0..8)
        .map(|n| {
            (
                format!("field_{n}"),
                json!({ "type": ["string", "null"], "description": text("field") }),
            )
        })
        .collect();
    json!({
        "name": format!("tool_{index}"),
        "description": text(if changed { "aim" } else { "purpose" }),
        "inputSchema": { "type": "object", "properties": arguments, "required": ["argument_0"] },
        "outputSchema": {
            "$defs": { "Item": { "type": "object", "properties": fields } },
            "type": "object",
            "properties": { "items": { "type": "array", "items": { "$ref": "#/$defs/Item" } }, "total": { "type": if changed { "integer" } else { "number" } } },
        },
    })
}

/// The best time of several, with one tool in `every` changed.
fn time(folder: &Path, tools: usize, every: usize) -> Duration {
    for (name, changes) in [("old.json", false), ("new.json", true)] {
        let tools = (0..tools).map(|index| tool(index, changes && index % every == 0));
        fs::write(
            folder.join(name),
            format!("{:#}", json!({ "tools": Vec::from_iter(tools) })),
        )
        .expect("a temporary file");
    }
    let run = |_| {
        let start = Instant::now();
        let mut command = Command::new(env!("CARGO_BIN_EXE_command-under-bench"));
        let output = command
            .args(["diff", "old.json", "new.json"])
            .current_dir(folder)
            .output()
            .expect("the command");
        let elapsed = start.elapsed();
        let found = String::from_utf8_lossy(&output.stdout)
            .matches("maximum tightened")
            .count();
        assert_eq!(found, tools / every, "every change is reported");
        elapsed
    };
    (0..RUNS).map(run).min().expect("at least one run")
}

fn main() {
    let folder = tempfile::tempdir().expect("a temporary folder");
    println!("| Tools changed | 260 tools | 2,600 tools | Ratio |\n|---|---|---|---|");
    for (label, every) in [("one in ten", 10), ("all", 1)] {
        let [small, large] = [260, 2600].map(|tools| time(folder.path(), tools, every));
        println!(
            "| {label} | {} ms | {} ms | {:.1}× |",
            small.as_millis(),
            large.as_millis(),
            large.div_duration_f64(small)
        );
    }
}
