//! What a program's first `cargo build` costs with mcp-bindgen, and with plain rmcp.

use std::collections::HashSet;
use std::fs;
use std::time::Instant;

use crate::program::{Program, ROOT};
use crate::{Result, baseline, usage};

/// A feature set of ours, and rmcp's features for the same abilities.
struct Pair {
    name: &'static str,
    ours: &'static str,
    rmcp: &'static str,
    /// The most that ours may take, as a share of rmcp's time.
    target: f64,
}

const PAIRS: [Pair; 2] = [
    Pair {
        name: "stdio",
        ours: r#"default-features = false, features = ["stdio"]"#,
        rmcp: r#""transport-child-process""#,
        target: 1.0,
    },
    Pair {
        name: "default",
        ours: "default-features = true",
        rmcp: r#""transport-child-process", "transport-streamable-http-client-reqwest", "reqwest", "auth", "server""#,
        target: 0.8,
    },
];

struct Cost {
    crates: usize,
    cpu_seconds: f64,
    seconds: f64,
}

pub(crate) fn run(only: Option<&str>, against: Option<&str>) -> Result<()> {
    println!("features  library      crates  CPU s  wall s  against rmcp");
    let is_wanted = |pair: &Pair| only.is_none_or(|name| name == pair.name);
    // From git, as a user has it. Cargo lints a path dependency, and builds it incrementally.
    let url = format!("file://{}", fs::canonicalize(ROOT)?.display());
    for Pair {
        name,
        ours,
        rmcp,
        target,
    } in PAIRS.into_iter().filter(is_wanted)
    {
        // Whoever uses rmcp by hand also derives serde's traits for the results.
        let plain = build(&format!(
            "rmcp = {{ version = \"3.16\", default-features = false, features = [{rmcp}] }}\n\
             serde = {{ version = \"1\", features = [\"derive\"] }}\n\
             serde_json = \"1\""
        ))?;
        print_row(name, "rmcp", &plain, "");
        for label in ["HEAD"].into_iter().chain(against) {
            let commit = baseline::run(ROOT, "git", &["rev-parse", label])?;
            let source = format!("git = {url:?}, rev = {commit:?}");
            let typed = build(&format!("mcp-bindgen = {{ {source}, {ours} }}"))?;
            let (cpu, wall) = (
                typed.cpu_seconds / plain.cpu_seconds,
                typed.seconds / plain.seconds,
            );
            let verdict = if wall <= target { "meets" } else { "MISSES" };
            let remarks = format!("{wall:.2}x ({cpu:.2}x by CPU), {verdict} {target}x");
            print_row(name, label, &typed, &remarks);
        }
    }
    Ok(())
}

fn print_row(features: &str, library: &str, cost: &Cost, remarks: &str) {
    println!(
        "{features:<9} {library:<12} {:>6} {:>6.1} {:>7.1}  {remarks}",
        cost.crates, cost.cpu_seconds, cost.seconds
    );
}

/// Builds an empty program that has these dependencies and an executor.
fn build(dependencies: &str) -> Result<Cost> {
    let executor = r#"tokio = { version = "1", features = ["macros", "rt-multi-thread"] }"#;
    let program = Program::new(&format!("{dependencies}\n{executor}"))?;
    // The workspace's lock file holds it back for the command's sake. A user gets the newest.
    program.cargo(&["update", "idna_adapter"])?;
    // This also downloads, which is then not timed.
    let tree = program.cargo(&["tree", "--edges=no-dev", "--prefix=none"])?;
    let crates: HashSet<_> = tree
        .lines()
        .map(|line| line.trim_end_matches(" (*)"))
        .collect();

    let (start, cpu_before) = (Instant::now(), usage::cpu_of_ended_children()?);
    program.cargo(&["build", "--target-dir=target"])?;
    Ok(Cost {
        crates: crates.len() - 1,
        cpu_seconds: (usage::cpu_of_ended_children()? - cpu_before).as_secs_f64(),
        seconds: start.elapsed().as_secs_f64(),
    })
}
