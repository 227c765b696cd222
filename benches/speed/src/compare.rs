//! Running every client on each row, and printing the ratios.

use std::env::current_exe;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use crate::measure::Sample;
use crate::rows::{self, Figure, Load, ROWS, Row};
use crate::servers::Wire;
use crate::{Result, baseline, usage};

/// A client, and the build of this benchmark that has it.
#[derive(Clone)]
struct Contender {
    label: String,
    client: &'static str,
    program: PathBuf,
}

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Only the rows whose names contain one of these, such as `stdio` or `json-64`
    rows: Vec<String>,
    /// How many fresh processes each figure is the median of
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..))]
    runs: u16,
    /// How long each process makes small calls for, after warming up
    #[arg(long, default_value_t = 1000)]
    millis: u64,
    /// Also runs the typed client of this commit, such as the last release
    #[arg(long, value_name = "COMMIT")]
    against: Option<String>,
    /// Also runs the typed client of another build of this benchmark, such as one with more features
    #[arg(long, value_name = "PROGRAM")]
    beside: Option<PathBuf>,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let matches_nothing = |part: &&String| !ROWS.iter().any(|row| row.name.contains(*part));
    if let Some(part) = options.rows.iter().find(matches_nothing) {
        return Err(rows::unknown(part));
    }
    if cfg!(debug_assertions) {
        eprintln!("warning: these figures mean nothing without --release");
    }
    let mut contenders = Vec::new();
    let mut add = |label: &str, client, program| {
        let label = label.to_owned();
        contenders.push(Contender {
            label,
            client,
            program,
        });
    };
    for client in ["floor", "rmcp", "typed"] {
        add(client, client, current_exe()?);
    }
    if let Some(revision) = &options.against {
        add(revision, "typed", baseline::program(revision)?);
    }
    if let Some(program) = &options.beside {
        add("beside", "typed", program.clone());
    }
    println!("row         client    calls/s  client CPU µs  server CPU µs  peak MB  typed is");
    for row in ROWS {
        if options.rows.is_empty() || options.rows.iter().any(|part| row.name.contains(part)) {
            let mut contenders = contenders.clone();
            // There is no floor in process, and an earlier commit may not have that wire.
            contenders.retain(|it| {
                row.wire != Wire::InProcess || ["rmcp", "typed"].contains(&&*it.label)
            });
            print_row(row, &contenders, &rounds(row, &contenders, options)?);
        }
    }
    Ok(())
}

/// Each contender's samples. They take turns, so that a change in the machine's load hits them alike.
fn rounds(row: &Row, contenders: &[Contender], options: &Options) -> Result<Vec<Vec<Sample>>> {
    let mut samples = Vec::from_iter(contenders.iter().map(|_| Vec::new()));
    for _ in 0..options.runs {
        for (contender, samples) in contenders.iter().zip(&mut samples) {
            samples.push(sample(row, contender, options.millis)?);
        }
    }
    Ok(samples)
}

fn median(figures: impl Iterator<Item = f64>) -> f64 {
    let mut figures: Vec<f64> = figures.collect();
    figures.sort_by(f64::total_cmp);
    figures[figures.len() / 2]
}

fn sample(row: &Row, contender: &Contender, millis: u64) -> Result<Sample> {
    let Contender {
        label,
        client,
        program,
    } = contender;
    let mut command = match row.load {
        // Across cores, a small call's time is mostly the luck of where each wake-up lands.
        Load::Small { .. } => {
            let mut pinned = Command::new("taskset");
            pinned
                .args(["-c", &usage::first_core()?.to_string()])
                .arg(program);
            pinned
        }
        Load::Large { .. } => Command::new(program),
    };
    command.args(["measure", row.name, client, "--millis", &millis.to_string()]);
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.map_err(|error| format!("cannot run {command:?}: {error}"))?;
    if !output.status.success() {
        return Err(format!("{label} failed on {}: {}", row.name, output.status).into());
    }
    Ok(serde_json::from_slice(&output.stdout)?)
}

/// Each other client's line says how the typed client compares with it.
fn print_row(row: &Row, contenders: &[Contender], samples: &[Vec<Sample>]) {
    let lines = || contenders.iter().map(|it| it.label.as_str()).zip(samples);
    let Some((_, typed)) = lines().find(|(label, _)| *label == "typed") else {
        return;
    };
    for (label, other) in lines() {
        // A ratio is taken within each round, since the machine's speed drifts between rounds.
        let over = |figure: fn(&Sample) -> f64| {
            let rounds = other.iter().zip(typed);
            median(rounds.map(|(other, typed)| figure(other) / figure(typed)))
        };
        let (ratio, unit) = match row.figure {
            Figure::CallsPerSecond => (1.0 / over(|it| it.calls_per_second), "calls/s"),
            Figure::ClientCpu => (over(|it| it.client_cpu), "less CPU"),
            Figure::PeakMemory => (over(|it| it.peak_megabytes), "less memory"),
        };
        let mut remarks = format!("{ratio:.2}x {unit}");
        if let Load::Small { millis: 0, .. } = row.load {
            // What the ratio would be with the core to ourselves, if neither side ever waits.
            remarks += &format!(" ({:.2}x by CPU)", over(|it| it.client_cpu + it.server_cpu));
        }
        match (label, row.target) {
            ("typed", _) => remarks.clear(),
            ("rmcp", Some(target)) if ratio >= target => remarks += &format!(", meets {target}x"),
            ("rmcp", Some(target)) => remarks += &format!(", MISSES {target}x"),
            _ => {}
        }
        println!(
            "{:<11} {label:<7} {:>9.0} {:>14.1} {:>14.1} {:>8.1}  {remarks}",
            row.name,
            median(other.iter().map(|it| it.calls_per_second)),
            median(other.iter().map(|it| it.client_cpu)),
            median(other.iter().map(|it| it.server_cpu)),
            median(other.iter().map(|it| it.peak_megabytes)),
        );
    }
}
