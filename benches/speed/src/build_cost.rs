//! What `cargo check` of a crate that declares a server costs, beside typify's own output.

use std::fs;
use std::ops::Range;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::program::{Program, ROOT};
use crate::{Result, baseline};

/// Times the compiler of the measured crate alone.
const WRAPPER: &str = r#"#!/usr/bin/env bash
TIMEFORMAT='%U %S'
{ time "$@" 2>&3; } 3>&2 2>seconds
"#;

#[derive(clap::Args)]
pub(crate) struct Options {
    /// A folder of manifests, with github-official.json and gitlab.json among them
    corpus: PathBuf,
    /// Also times the whole folder, here and at this commit
    #[arg(long, value_name = "COMMIT")]
    against: Option<String>,
    /// How many turns each case gets; the largest get half as many
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u8).range(1..))]
    runs: u8,
}

struct Case {
    label: String,
    /// The items of the program.
    items: String,
    /// The folder of the workspace that it takes `mcp-bindgen` from.
    workspace: PathBuf,
}

impl Case {
    fn new(label: impl Into<String>, items: String) -> Self {
        Self {
            label: label.into(),
            items,
            workspace: ROOT.into(),
        }
    }
}

/// CPU seconds.
#[derive(Clone, Copy)]
struct Cost {
    clean: f64,
    edited: f64,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let (corpus, runs) = (options.corpus.canonicalize()?, options.runs);
    let bench = Bench::new()?;
    println!("{:<28} clean s  edited s", "");
    for name in ["github-official", "gitlab"] {
        against_typify(&bench, &corpus, name, runs)?;
    }
    by_size(&bench, &corpus.join("gitlab.json"), runs)?;
    match &options.against {
        Some(commit) => against_commit(&bench, &corpus, commit, (runs / 2).max(1)),
        None => Ok(()),
    }
}

fn against_typify(bench: &Bench, corpus: &Path, name: &str, runs: u8) -> Result<()> {
    let manifest = corpus.join(name).with_extension("json");
    let cases = [
        ("typify", format!("raw_typify::types_of!({manifest:?});")),
        ("ours", declaration(&manifest, "")),
    ];
    let cases = cases.map(|(side, items)| Case::new(format!("{name}, {side}"), items));
    let [raw, ours] = bench.compare(cases, runs)?;
    verdict("cheaper clean", raw.clean / ours.clean, 5.0..f64::MAX);
    verdict("cheaper edited", raw.edited / ours.edited, 2.5..f64::MAX);
    Ok(())
}

/// The cost must follow the number of tools that are bound.
fn by_size(bench: &Bench, gitlab: &Path, runs: u8) -> Result<()> {
    let mut manifest: Value = serde_json::from_slice(&fs::read(gitlab)?)?;
    let tools: Vec<Value> = serde_json::from_value(manifest["tools"].take())?;
    let names = Value::from_iter(tools[..3].iter().map(|tool| tool["name"].clone()));
    let picked = declaration(gitlab, &format!("tools = {names}"));
    let picked = Case::new("3 tools of gitlab's", picked);
    let [picked, alone] = bench.compare([picked, bench.copies(&tools[..3], 1)?], runs)?;
    verdict("the cost", picked.clean / alone.clean, 0.0..1.5);

    let sizes = [bench.copies(&tools, 1)?, bench.copies(&tools, 10)?];
    let [once, tenfold] = bench.compare(sizes, (runs / 2).max(1))?;
    verdict("the cost", tenfold.clean / once.clean, 0.0..12.0);
    Ok(())
}

fn against_commit(bench: &Bench, corpus: &Path, commit: &str, runs: u8) -> Result<()> {
    let mut manifests = Vec::new();
    for entry in fs::read_dir(corpus)? {
        manifests.push(entry?.path());
    }
    manifests.retain(|path| path.extension().is_some_and(|it| it == "json"));
    let whole = String::from_iter(manifests.iter().map(|path| declaration(path, "")));
    let earlier = Case {
        workspace: baseline::source(commit)?,
        ..Case::new(format!("the corpus at {commit}"), whole.clone())
    };
    let ours = Case::new("the corpus", whole);
    let [earlier, ours] = bench.compare([earlier, ours], runs)?;
    verdict("the cost", ours.clean / earlier.clean, 0.0..1.0);
    Ok(())
}

fn declaration(manifest: &Path, keys: &str) -> String {
    let name = manifest.file_stem().unwrap_or_default();
    format!("mcp_bindgen::mcp_server!({name:?}, manifest = {manifest:?}, {keys});")
}

/// The last three are for typify's patterns and formats.
fn dependencies(workspace: &Path) -> String {
    let runtime = workspace.join("runtime");
    format!(
        r#"mcp-bindgen = {{ path = {runtime:?}, default-features = false }}
           raw-typify.path = '{ROOT}/benches/raw-typify'
           serde = {{ version = "1", features = ["derive"] }}
           serde_json = "1"
           chrono = {{ version = "0.4", features = ["serde"] }}
           regress = "0"
           uuid = {{ version = "1", features = ["serde"] }}"#
    )
}

fn verdict(what: &str, ratio: f64, target: Range<f64>) {
    let word = match target.contains(&ratio) {
        true => "meets",
        false => "MISSES",
    };
    println!("    {ratio:.2}x {what}: {word} the target");
}

struct Bench(Program);

impl Bench {
    fn new() -> Result<Self> {
        let program = Program::new("")?;
        let wrapper = program.path("timed");
        fs::write(&wrapper, WRAPPER)?;
        fs::set_permissions(&wrapper, fs::Permissions::from_mode(0o755))?;
        fs::create_dir(program.path(".cargo"))?;
        let config = format!("build.rustc-workspace-wrapper = {wrapper:?}");
        fs::write(program.path(".cargo/config.toml"), config)?;
        Ok(Self(program))
    }

    /// A server that has these tools, several times over.
    fn copies(&self, tools: &[Value], copies: usize) -> Result<Case> {
        let count = tools.len() * copies;
        let copy = |(index, tool): (usize, &Value)| {
            let mut tool = tool.clone();
            tool["name"] = format!("{}_{index}", tool["name"].as_str().unwrap_or_default()).into();
            tool
        };
        let all = tools.iter().cycle().take(count);
        let all = Value::from_iter(all.enumerate().map(copy));
        let path = self.0.path(&format!("{count}.json"));
        fs::write(&path, json!({ "tools": all }).to_string())?;
        Ok(Case::new(format!("{count} tools"), declaration(&path, "")))
    }

    /// Prints and gives the best times. The cases take turns, so that a busy spell hits all.
    fn compare<const N: usize>(&self, cases: [Case; N], runs: u8) -> Result<[Cost; N]> {
        let (clean, edited) = (f64::MAX, f64::MAX);
        let mut best = [Cost { clean, edited }; N];
        for _ in 0..runs {
            for (
                Case {
                    items, workspace, ..
                },
                best,
            ) in cases.iter().zip(&mut best)
            {
                self.0.depend_on(&dependencies(workspace))?;
                _ = fs::remove_dir_all(self.0.path("target/debug/incremental"));
                best.clean = best.clean.min(self.check(items, 0)?);
                best.edited = best.edited.min(self.check(items, 1)?);
            }
        }
        for (Case { label, .. }, Cost { clean, edited }) in cases.iter().zip(best) {
            println!("{label:<28} {clean:>7.2} {edited:>9.2}");
        }
        Ok(best)
    }

    fn check(&self, items: &str, edit: usize) -> Result<f64> {
        let source = format!("{items}\nfn main() {{ println!(\"{edit}\"); }}\n");
        fs::write(self.0.path("src/main.rs"), source)?;
        self.0.cargo(&["check", "--target-dir=target"])?;
        let seconds = fs::read_to_string(self.0.path("seconds"))?;
        let seconds = seconds.split_whitespace().map(|it| Ok(it.parse::<f64>()?));
        seconds.sum()
    }
}
