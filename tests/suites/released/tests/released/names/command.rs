//! The names of the command's library.

use std::fmt::Debug;
use std::path::PathBuf;
use std::time::Duration;

use cargo_mcp_bindgen::*;

implement!(Send + Sync + Clone + Debug + Default: Options, Outcome);
implement!(Send + Sync + Clone + std::error::Error + From<mcp_bindgen::Error>: Error);

type Verb = fn(&Options) -> Result<Outcome, Error>;
const VERBS: [Verb; 2] = [generate, ensure];

fn outcome_written(it: &Outcome) -> &[PathBuf] {
    Outcome::written(it)
}
fn outcome_removed(it: &Outcome) -> &[PathBuf] {
    Outcome::removed(it)
}
fn outcome_stale(it: &Outcome) -> &[PathBuf] {
    Outcome::stale(it)
}
fn outcome_unreachable(it: &Outcome) -> &[String] {
    Outcome::unreachable(it)
}

fn options_new() -> Options {
    Options::new()
}
fn options_for_build_script() -> Options {
    Options::for_build_script()
}
fn options_manifest_path(it: Options, cargo_toml: impl Into<PathBuf>) -> Options {
    Options::manifest_path(it, cargo_toml)
}
fn options_package(it: Options, name: impl Into<String>) -> Options {
    Options::package(it, name)
}
fn options_config(it: Options, path: impl Into<PathBuf>) -> Options {
    Options::config(it, path)
}
fn options_timeout(it: Options, timeout: Duration) -> Options {
    Options::timeout(it, timeout)
}
fn options_no_interactive(it: Options) -> Options {
    Options::no_interactive(it)
}
fn options_callback_port(it: Options, port: u16) -> Options {
    Options::callback_port(it, port)
}
fn options_oauth_store(it: Options, folder: impl Into<PathBuf>) -> Options {
    Options::oauth_store(it, folder)
}
fn options_offline(it: Options) -> Options {
    Options::offline(it)
}
fn options_max_age(it: Options, age: Duration) -> Options {
    Options::max_age(it, age)
}
fn options_no_regenerate(it: Options) -> Options {
    Options::no_regenerate(it)
}
fn options_output(it: Options, folder: impl Into<PathBuf>) -> Options {
    Options::output(it, folder)
}
fn options_no_bindings(it: Options) -> Options {
    Options::no_bindings(it)
}
fn options_runtime_import(it: Options, path: impl Into<String>) -> Options {
    Options::runtime_import(it, path)
}
fn options_skills(it: Options, folder: impl Into<PathBuf>) -> Options {
    Options::skills(it, folder)
}
fn options_no_skill(it: Options) -> Options {
    Options::no_skill(it)
}
fn options_quiet(it: Options) -> Options {
    Options::quiet(it)
}
