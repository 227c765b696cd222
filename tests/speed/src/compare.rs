//! Running every client on each row, and printing the ratios.

use std::env::current_exe;
use std::process::{Command, Stdio};

use crate::measure::Sample;
use crate::rows::{self, Figure, Load, ROWS, Row};
use crate::{Result, usage};

const CLIENTS: [&str; 3] = ["floor", "rmcp", "typed"];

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
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let matches_nothing = |part: &&String| !ROWS.iter().any(|row| row.name.contains(*part));
    if let Some(part) = options.rows.iter().find(matches_nothing) {
        return Err(rows::unknown(part));
    }
    if cfg!(debug_assertions) {
        eprintln!("warning: these figures mean nothing without --release");
    }
    println!("row         client   calls/s  client CPU µs  server CPU µs  peak MB  against rmcp");
    for row in ROWS {
        if options.rows.is_empty() || options.rows.iter().any(|part| row.name.contains(part)) {
            print_row(row, &medians(row, options)?);
        }
    }
    Ok(())
}

/// The clients take turns, so that a change in the machine's load hits them alike.
fn medians(row: &Row, options: &Options) -> Result<[Sample; 3]> {
    let mut samples = CLIENTS.map(|_| Vec::new());
    for _ in 0..options.runs {
        for (client, samples) in CLIENTS.iter().zip(&mut samples) {
            samples.push(sample(row, client, options.millis)?);
        }
    }
    Ok(samples.map(|samples| {
        let median = |figure: fn(&Sample) -> f64| {
            let mut figures: Vec<f64> = samples.iter().map(figure).collect();
            figures.sort_by(f64::total_cmp);
            figures[figures.len() / 2]
        };
        Sample {
            calls_per_second: median(|sample| sample.calls_per_second),
            client_cpu: median(|sample| sample.client_cpu),
            server_cpu: median(|sample| sample.server_cpu),
            peak_megabytes: median(|sample| sample.peak_megabytes),
        }
    }))
}

fn sample(row: &Row, client: &str, millis: u64) -> Result<Sample> {
    let mut command = match row.load {
        // Across cores, a small call's time is mostly the luck of where each wake-up lands.
        Load::Small { .. } => {
            let mut pinned = Command::new("taskset");
            pinned
                .args(["-c", &usage::first_core()?.to_string()])
                .arg(current_exe()?);
            pinned
        }
        Load::Large { .. } => Command::new(current_exe()?),
    };
    command.args(["measure", row.name, client, "--millis", &millis.to_string()]);
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.map_err(|error| format!("cannot run {command:?}: {error}"))?;
    if !output.status.success() {
        return Err(format!("{client} failed on {}: {}", row.name, output.status).into());
    }
    Ok(serde_json::from_slice(&output.stdout)?)
}

fn print_row(row: &Row, samples: &[Sample; 3]) {
    let [_, plain, _] = samples;
    for (client, sample) in CLIENTS.into_iter().zip(samples) {
        let (ratio, unit) = match row.figure {
            Figure::CallsPerSecond => (sample.calls_per_second / plain.calls_per_second, "calls/s"),
            Figure::ClientCpu => (plain.client_cpu / sample.client_cpu, "less CPU"),
            Figure::PeakMemory => (plain.peak_megabytes / sample.peak_megabytes, "less memory"),
        };
        let mut remarks = format!("{ratio:.2}x {unit}");
        if let Load::Small { millis: 0, .. } = row.load {
            // What the ratio would be with the core to ourselves, if neither side ever waits.
            let total = |sample: &Sample| sample.client_cpu + sample.server_cpu;
            remarks += &format!(" ({:.2}x by CPU)", total(plain) / total(sample));
        }
        match (client, row.target) {
            ("rmcp", _) => remarks.clear(),
            ("typed", Some(target)) if ratio >= target => remarks += &format!(", meets {target}x"),
            ("typed", Some(target)) => remarks += &format!(", MISSES {target}x"),
            _ => {}
        }
        println!(
            "{:<11} {client:<6} {:>9.0} {:>14.1} {:>14.1} {:>8.1}  {remarks}",
            row.name,
            sample.calls_per_second,
            sample.client_cpu,
            sample.server_cpu,
            sample.peak_megabytes,
        );
    }
}
